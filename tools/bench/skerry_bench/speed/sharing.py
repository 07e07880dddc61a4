"""The part `sharing`: Rogers's puzzles, by sharing alone and with the search; tilings; nestings."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from skerry.errors import SkerryError

from ..figures import Entry, median, significant
from ..program import HOME
from . import recheck_covers
from .cells import Row, cell, section
from .context import Context, skip
from .points import Plan

Check = Callable[[Entry], bool]

EXAMPLES = HOME / "jobs" / "covers"
GENERATIONS, PACED, SECONDS, THREADS = 1_500_000, 20_000, 20, 2
GIANT = "enjoysudoku225"
UNTIL_SOLVED = f"stop={{target: 0, generations: {GENERATIONS}}}"
IN_TIME = f"stop={{target: 0, time: {SECONDS}s}}"
ALONE = {"plain": [], "with momentum": ["genome.momentum=1"]}
# With no guide, the search must not give the proportions time to find the solution themselves.
GUIDES = {
    "guided": ["selection.steps=1"],
    "unguided": ["selection.guided=false", "selection.steps=10000", "selection.settle=1"],
}
PACES = {
    "plain": ["selection.method=plain"],
    "plain, extracting every tenth generation": ["selection.method=plain", "selection.settle=10"],
    "plain, in 8 demes": ["selection.method=plain", "islands.demes=8"],
}
# Each has a proved optimum, or one that its area bounds.
NESTINGS: dict[str, tuple[Callable[[], str], int]] = {
    "circles": ((EXAMPLES / "circles.txt").read_text, 12),
    "brackets": ((EXAMPLES / "brackets.txt").read_text, 40),
    "pallet": (lambda: "sheet 0 0 22 0 22 16 0 16\npiece 0 0 5 0 5 3 0 3", 23),
    "triangles": (lambda: "sheet 0 0 8 0 0 4\npiece 0 0 2 0 0 1", 16),
}
# The puzzles that Rogers's Table 13 does not mark as solved.
UNSOLVED = re.compile(r"9x9Hard|16x16_|KDB|.*Evil|.*G36_171Diff|.*G(49|64|81)_|enjoy")


def run(context: Context, problem: Entry, more: list[str], check: Check) -> Entry:
    settings = [f"problem={json.dumps(problem)}", "stop=null", *more]
    threads = THREADS if "backend=cpu" in more else None
    with context.skerry.result("genetic", settings, threads) as (path, _):
        shown = context.skerry.show(path)
    if not check(shown["best"]):
        raise SkerryError(f"the solution of {problem['data']} is not what Skerry says it is")
    met = shown["target_met"]
    return {
        "digest": shown["digest"],
        "fitness": shown["best"]["fitness"],
        "generations": met["generation"] if met else shown["generations"],
        "seconds": significant(shown["seconds"]["total"]),
        "us_per_generation": significant(1e6 * shown["seconds"]["evolve"] / shown["generations"]),
    } | {name: shown["details"][name] for name in ("species", "steps", "fixed_at_outset")}


def run_seeds(context: Context, one: Callable[[list[str]], Entry], more: list[str]) -> Entry:
    """On one deme of a CPU. A seed that takes no step, or runs out of time, is the last."""
    runs: list[Entry] = []
    while len(runs) < context.seeds and all(
        run["steps"] and run["seconds"] < 0.9 * SECONDS for run in runs
    ):
        runs.append(one([f"seed={len(runs) + 1}", "backend=cpu", "islands.demes=1", *more]))
    return {"seeds": runs}


def describe(context: Context, path: Path) -> Entry:
    clues = recheck_covers.read_clues(path)
    entry = {"side": len(clues), "empty": int((clues == 0).sum())}
    try:
        context.skerry.check("genetic", [f"problem={json.dumps(sudoku(path))}"])
    except SkerryError as failure:
        if "clash" not in str(failure):
            raise
        return entry | {"clash": True}
    return entry


def sudoku(path: Path) -> Entry:
    return {"type": "sudoku", "data": str(path.absolute())}


def plan_puzzle(context: Context, path: Path) -> Plan:
    def check(best: Entry) -> bool:
        clues = recheck_covers.read_clues(path)
        return bool(recheck_covers.sudoku_violations(clues, best["solution"]) == best["fitness"])

    name, backend = f"sudoku {path.stem}", f"backend={context.backend}"
    one = partial(run, context, sudoku(path), check=check)
    yield name, partial(describe, context, path)
    if name not in context.entries or "clash" in context.entries[name]:
        return
    for how, more in ALONE.items():
        yield (
            f"{name}: {how}",
            partial(one, ["selection={method: plain, settle: 10}", UNTIL_SOLVED, backend, *more]),
        )
    yield f"{name}: defaults", partial(one, [IN_TIME, "backend=cpu"])
    for how, more in GUIDES.items():
        settings = [IN_TIME, "selection.matching=false", *more]
        yield f"{name}: {how}", partial(run_seeds, context, one, settings)
    for how, more in PACES.items() if path.stem == GIANT else []:
        yield f"pace of sharing: {how}", partial(one, [f"stop.generations={PACED}", backend, *more])


def nest(context: Context, name: str, more: list[str]) -> Entry:
    text, optimum = NESTINGS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "nesting"
        path.write_text(text())

        def check(best: Entry) -> bool:
            is_clear = recheck_covers.nesting_is_clear(path, best["solution"])
            return is_clear and len(best["solution"]) == best["fitness"]

        settings = [f"stop={{target: {optimum}, time: {SECONDS}s}}", *more]
        return run(context, {"type": "nesting", "data": str(path)}, settings, check)


def tile(context: Context, more: list[str]) -> Entry:
    path = EXAMPLES / "pentominoes.txt"

    def check(best: Entry) -> bool:
        return bool(recheck_covers.cover_violations(path, best["solution"]) == best["fitness"])

    return run(context, {"type": "exact-cover", "data": str(path)}, [IN_TIME, *more], check)


def plan_sharing(context: Context) -> Plan:
    cases = {"pentominoes": partial(tile, context)}
    cases |= {name: partial(nest, context, name) for name in NESTINGS}
    for name, one in cases.items():
        for backend in dict.fromkeys([context.backend, "cpu"]):
            yield f"cover {name}: defaults on {backend}", partial(one, [f"backend={backend}"])
        for how, more in GUIDES.items():
            yield f"cover {name}: {how}", partial(run_seeds, context, one, more)
    puzzles = sorted((context.instances / "sudoku").glob("*.txt")) if context.instances else []
    if not puzzles:
        skip("Rogers's puzzles", "--instances names no folder that has sudoku/*.txt")
    for path in puzzles:
        yield from plan_puzzle(context, path)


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
