"""The Markdown tables of the part `compiling`."""

import statistics

from ..figures import RATE, Entry
from .cells import Row, cell, percent, section, size_of
from .compiling import (
    EVALUATORS,
    EVOLVED,
    JOB,
    LONGEST,
    OVERLAPS,
    SCORED,
    SERIES,
    SETTLED,
    scoring_name,
)


def middle_and_range(values: list[float]) -> str:
    return f"{cell(statistics.median(values))} ({cell(min(values))} to {cell(max(values))})"


def scoring(entries: Entry) -> str:
    rows: list[Row] = []
    for length, count, math in SCORED:
        if entry := entries.get(scoring_name(length, count, math)):
            interpreted, compiled = zip(*(run.values() for run in entry["runs"]), strict=True)
            figures = [
                [run["steps"] / run["programs"] for run in compiled],
                [run["programs"] / run["kernels"] for run in compiled],
                *([run[RATE] for run in runs] for runs in (interpreted, compiled)),
            ]
            rows.append([length, count, math, *map(middle_and_range, figures)])
    header = ["Instructions", "Rows", "Math", "Live", "In a kernel", "Interpreted", "Compiled"]
    note = (
        f"Generation {EVOLVED + 1} of `{JOB}`, in 10⁹ GPop/s of the `score` spans, and not of the "
        "whole loop: the median of the seeds, and their range."
    )
    return section("Scoring alone", note, header, rows)


def compiler(entries: Entry) -> str:
    rows: list[Row] = [
        [
            *way.replace("compile", "aligned").split(":"),
            run["programs"],
            run["kernels"],
            run["merged_steps"],
            1e3 * run["compiling_seconds"] / run["programs"],
            1e6 * run["compiling_seconds"] / run["steps"],
            run[RATE],
        ]
        for way, run in entries.get("compiler", {}).items()
    ]
    header = ["Programs are", "Threads", "Programs", "Kernels", "Instructions compiled"]
    header += ["ms a program", "ms for 1,000 live instructions", "Scoring, 10⁹ GPop/s"]
    note = f"Wall time for that generation, with {LONGEST:,} instructions and exact math."
    return section("Compiling", note, header, rows)


def loops(entries: Entry) -> str:
    rows: list[Row] = []
    for name, (_, _, counts) in SERIES.items():
        for count in counts:
            if entry := entries.get(f"loop of {name} on {count} rows"):
                rates = [entry[way][RATE] for way in EVALUATORS]
                shares = [entry["auto"]["compiled_share"], rates[2] / max(rates[:2])]
                rows.append(
                    [name, count, size_of(entry["auto"], name), *rates, *map(percent, shares)]
                )
    header = ["Programs", "Rows", "Mean size", *(f"`{way}`" for way in EVALUATORS)]
    header += ["Auto compiled", "Auto, of the better"]
    note = "In 10⁹ GPop/s, for 4 demes of 120 over 30 generations."
    return section("Whole loops by evaluator", note, header, rows)


def overlap(entries: Entry) -> str:
    rows: list[Row] = [
        [demes, entry["rows"], way, *(entry[way][key] for key in ("host", "device", "wall"))]
        + [entry["without"]["wall"] / entry[way]["wall"]]
        for name, demes in OVERLAPS.items()
        if (entry := entries.get(name))
        for way in ("without", "with")
    ]
    header = ["Demes", "Rows", "Overlap", "Host", "GPU", "Wall", "Times as fast"]
    note = f"Seconds after generation {SETTLED} of 30, for `{JOB}`."
    return section("Overlap", note, header, rows)


def sections(entries: Entry) -> list[str]:
    return [write(entries) for write in (scoring, compiler, loops, overlap)]
