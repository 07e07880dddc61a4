"""The workloads, and where their jobs and the programs are, in the source tree or installed."""

import statistics
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Entry = dict[str, Any]
Plan = Iterator[tuple[str, Callable[[], Entry]]]  # each entry's name, and how to measure it

HOME = Path(__file__).resolve().parents[2]
JOBS = HOME / "jobs" / "bench"
INSTALLED = not (HOME / "Makefile").exists()  # HOME is then PREFIX/share/skerry
SKERRY = HOME.parents[1] / "bin" / "skerry" if INSTALLED else HOME / "build" / "skerry"

WAVES = "genome.functions=[add, sub, mul, div, sin, cos]"
# With no selection the trees keep their first sizes.
STEADY_SIZES = ["selection.tournament=1", "genome.initial_depth=[6, 6]"]
POINTS: dict[str, tuple[str, list[str]]] = {
    "cgp-cyclic": ("cgp-cyclic", []),
    "tree-small": ("tree-small", []),
    "tree-wide": ("tree-wide", []),
    "tree-tall": ("tree-tall", []),
    "tree-wide-waves": ("tree-wide", [WAVES]),
    "tree-tall-waves": ("tree-tall", [WAVES]),
}
RATE = "giga_gpops_per_second"
MEDIAN_RATE = f"median_{RATE}"


class Failure(Exception):
    """Something could not be measured, or gave a wrong answer. The message is for the user."""


def significant(value: float) -> float:
    return float(f"{value:.4g}")


def speed(gp_ops: float, seconds: float, generations: int, mean_size: float) -> Entry:
    """The figures that Skerry and its peers have in common."""
    return {
        RATE: significant(gp_ops / seconds / 1e9),
        "ms_per_generation": significant(1e3 * seconds / generations),
        "mean_size": round(float(mean_size), 1),
    }


def over_seeds(runs: list[Entry]) -> Entry:
    return {MEDIAN_RATE: significant(median(runs, RATE)), "seeds": runs}


def median(runs: list[Entry], field: str) -> float:
    return float(statistics.median(run[field] for run in runs))
