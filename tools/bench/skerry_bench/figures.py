"""The figures that the benchmarks keep."""

import statistics
from typing import Any

Entry = dict[str, Any]

RATE = "giga_gpops_per_second"
MEDIAN_RATE = f"median_{RATE}"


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
