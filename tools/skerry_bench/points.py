"""The workloads, and where their jobs and the programs are, in the source tree or installed."""

from pathlib import Path
from typing import Any

Entry = dict[str, Any]

HOME = Path(__file__).resolve().parents[2]
JOBS = HOME / "jobs" / "bench"
INSTALLED = not (HOME / "Makefile").exists()  # HOME is then PREFIX/share/skerry
SKERRY = HOME.parents[1] / "bin" / "skerry" if INSTALLED else HOME / "build" / "skerry"

WAVES = "genome.functions=[add, sub, mul, div, sin, cos]"
POINTS: dict[str, tuple[str, list[str]]] = {
    "cgp-cyclic": ("cgp-cyclic", []),
    "tree-small": ("tree-small", []),
    "tree-wide": ("tree-wide", []),
    "tree-tall": ("tree-tall", []),
    "tree-wide-waves": ("tree-wide", [WAVES]),
    "tree-tall-waves": ("tree-tall", [WAVES]),
}


def significant(value: float) -> float:
    return float(f"{value:.4g}")


def speed(gp_ops: float, seconds: float, generations: int, mean_size: float) -> Entry:
    """The figures that Skerry and its peers have in common."""
    return {
        "giga_gpops_per_second": significant(gp_ops / seconds / 1e9),
        "ms_per_generation": significant(1e3 * seconds / generations),
        "mean_size": round(float(mean_size), 1),
    }
