"""The Markdown tables of the part `own`."""

from ..figures import RATE, Entry
from .cells import Row, percent, section
from .own import BOUNDS, BUDGETS, DIMENSIONS, ISLANDS, SEEDS, SIZE, WORKERS


def workers(entries: Entry) -> str:
    rows: list[Row] = []
    for behaviour in ("sleep", "fail"):
        if entry := entries.get(f"workers that {behaviour}"):
            counts = [entry[name] for name in ("answered", "crashes", "timeouts", "fitness")]
            rows.append(
                [behaviour, percent(entry["busy"]), percent(entry["busy_in_timeline"]), *counts]
            )
    note = "They sleep for 10 to 100 ms; or crash on 5% of their inputs, and hang on 1%."
    header = ["Workers that", "Busy", "In the timeline", "Answers", "Crashes", "Time-outs", "Best"]
    return section(f"{WORKERS} workers", note, header, rows)


def descents(entries: Entry) -> str:
    rows: list[Row] = []
    for name in BOUNDS:
        for program, suffix in [("Skerry", ""), ("pagmo", " by pagmo")]:
            if entry := entries.get(f"descent of {name}{suffix}"):
                rows.append([name, program, *entry.values()])
    note = f"The median best of {SEEDS} seeds by evaluations, in {DIMENSIONS} dimensions, on "
    note += f"{ISLANDS} islands of {SIZE}."
    return section("Differential evolution", note, ["Function", "Program", *BUDGETS], rows)


def helpers(entries: Entry) -> str:
    runs = entries.get("one deme on several ranks", {})
    rows: list[Row] = [
        [*name.split(" by "), run[RATE], run[RATE] / runs["1 by individuals"][RATE]]
        for name, run in runs.items()
    ]
    note = (
        "`tree-tall` with one deme of 2,048, and a CPU thread for each rank. The digests are equal."
    )
    return section("Helper ranks", note, ["Ranks", "By", "10⁹ GPop/s", "Times one rank"], rows)


def sections(entries: Entry) -> list[str]:
    return [workers(entries), descents(entries), helpers(entries)]
