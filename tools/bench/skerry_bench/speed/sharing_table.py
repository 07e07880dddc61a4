"""The Markdown tables of the part `sharing`."""

from ..figures import Entry, median
from .cells import Row, cell, section
from .sharing import ALONE, GENERATIONS, GUIDES, NESTINGS, PACED, PACES, SECONDS, THREADS, UNSOLVED

ROGERS_LIMIT = 1_000_000
STEPS = (
    "Steps are commitments, as the median over the seeds of one deme. Guided, each follows ten "
    "generations of sharing; unguided, it takes a random species. > marks a seed that was not "
    f"done in {SECONDS} s, and the steps that it had made."
)


def steps(entry: Entry | None, goal: int = 0) -> str:
    if not entry:
        return ""
    last = entry["seeds"][-1]
    if last["fitness"] != goal:
        return f"> {cell(last['steps'])}"
    return cell(median(entry["seeds"], "steps"))


def solved_by(name: str, entries: Entry) -> str:
    usual, unmatched = entries.get(f"{name}: defaults"), entries.get(f"{name}: guided")
    if not usual or not unmatched or usual["fitness"]:
        return ""
    empty = entries[name]["empty"]
    if unmatched["seeds"][0]["fixed_at_outset"] == empty:
        return "forcing"
    return "matching" if usual["fixed_at_outset"] == empty else "search"


def if_solved(entry: Entry | None, field: str) -> str:
    return "" if not entry else "no" if entry["fitness"] else cell(entry[field])


def puzzle_row(name: str, entries: Entry) -> Row:
    title, usual = name.removeprefix("sudoku "), entries.get(f"{name}: defaults")
    start = [title, str(entries[name]["side"])]
    rogers = "no" if UNSOLVED.match(title) else "yes"
    if "clash" in entries[name]:
        return [*start, None, rogers, *3 * ["no"], "its clues clash", None, None]
    return [
        *start,
        usual and usual["species"],
        rogers,
        *(if_solved(entries.get(f"{name}: {how}"), "generations") for how in ALONE),
        if_solved(usual, "seconds"),
        solved_by(name, entries),
        *(steps(entries.get(f"{name}: {how}")) for how in GUIDES),
    ]


def solved_within(limit: int, names: list[str], entries: Entry) -> int:
    runs = (entries.get(f"{name}: plain") for name in names)
    return sum(not run["fitness"] and run["generations"] <= limit for run in runs if run)


def puzzles(entries: Entry) -> str:
    names = [name for name in entries if name.startswith("sudoku ") and ":" not in name]
    rows = [puzzle_row(name, entries) for name in sorted(names, key=lambda n: entries[n]["side"])]
    counts = [f"**{sum(row[at] not in ('', 'no') for row in rows)}**" for at in range(3, 7)]
    note = (
        f"Rogers is his Table 13, for his parallel RFS in up to {ROGERS_LIMIT:,} generations. "
        "Plain is RFS as published, and momentum is our addition to it. Both are sharing alone, "
        f"in one deme, for up to {GENERATIONS:,} generations, extracting in every tenth. "
        f"Within Rogers's limit, plain solves {solved_within(ROGERS_LIMIT, names, entries)}. "
        f"The defaults ran on {THREADS} threads of the CPU, and their "
        f"seconds are the whole run's. {STEPS} Matching is off for both."
    )
    header = ["Puzzle", "Side", "Species", "Rogers", "Plain, generations"]
    header += ["With momentum, generations", "Defaults, s", "Defaults solve it by"]
    total: Row = ["**Solved**", None, None, *counts, None, None, None]
    return section(
        "Sudoku", note, [*header, "Steps, guided", "Steps, unguided"], rows and [*rows, total]
    )


def paces(entries: Entry) -> str:
    found = {how: entries.get(f"pace of sharing: {how}") for how in PACES}
    rows: list[Row] = [[how, run["us_per_generation"]] for how, run in found.items() if run]
    note = f"All the time of evolving, over {PACED:,} generations."
    return section("A generation of the 225×225 Sudoku", note, ["Job", "µs"], rows)


def covers(entries: Entry) -> str:
    rows: list[Row] = []
    for name, goal in {
        "pentominoes": 0,
        **{name: item[1] for name, item in NESTINGS.items()},
    }.items():
        runs = [entries.get(f"cover {name}: defaults on {backend}") for backend in ("cpu", "cuda")]
        if first := runs[0] or runs[1]:
            counts = (steps(entries.get(f"cover {name}: {how}"), goal) for how in GUIDES)
            seconds = (item and item["seconds"] for item in runs)
            rows.append([name, first["species"], goal, first["fitness"], *seconds, *counts])
    note = f"With defaults, until the optimum is met. Seconds are the whole run's. {STEPS}"
    header = ["Problem", "Species", "Optimum", "Found", f"{THREADS} threads, s", "GPU, s"]
    return section("Tiling and nesting", note, [*header, "Steps, guided", "Steps, unguided"], rows)


def sections(entries: Entry) -> list[str]:
    return [puzzles(entries), paces(entries), covers(entries)]
