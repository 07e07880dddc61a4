"""How points fared against their target, and how much sooner one met it than another.

A run that missed the target has no time to it. Leaving such runs out would flatter the point that
misses most, so speed-up is by expected cost: that of all seeds, for each success.
"""

import math

from . import stats
from .columns import Row
from .groups import Units, by_seed, units_for_outcomes
from .markdown import Cell, percent, with_interval
from .measures import to_target
from .section import Section

# For each unit, the columns of what it took to meet the target, and of what the whole run took
COSTS = {
    "seconds": ("target_seconds", "seconds_evolve"),
    "generations": ("target_generation", "generations"),
}


def median_repeats(seeds: Units) -> list[Row]:
    return [sorted(repeats, key=to_target("seconds"))[len(repeats) // 2] for repeats in seeds]


def costs_and_successes(seeds: Units, unit: str) -> tuple[list[float], list[bool]]:
    until_met, in_all = COSTS[unit]
    runs = median_repeats(seeds)
    spent = [float(run[until_met] or run[in_all]) for run in runs]
    return spent, [bool(run["target_seconds"]) for run in runs]


def line_of(section: Section, point: list[Row]) -> dict[str, Cell]:
    runs = median_repeats(by_seed(point))
    spent, met = costs_and_successes(by_seed(point), "seconds")
    return section.label(point) | {
        "met": f"{sum(met)} of {len(met)}",
        "success rate": with_interval(stats.proportion(sum(met), len(met)), percent),
        "median seconds": with_interval(stats.median([*map(to_target("seconds"), runs)])),
        "expected seconds": with_interval(stats.expected_cost(spent, met)),
        "median evaluations": with_interval(stats.median([*map(to_target("evaluations"), runs)])),
    }


def speed_up(base: list[Row], point: list[Row], unit: str) -> stats.Estimate | None:
    """None unless both have the same target, and either has met it."""
    if not base[0]["target"] or base[0]["target"] != point[0]["target"]:
        return None
    first, second, paired = units_for_outcomes(base, point)
    sides = costs_and_successes(first, unit), costs_and_successes(second, unit)
    found = stats.expected_cost_ratio(*sides, paired)
    return None if math.isnan(found.value) else found


def speed_up_cells(base: list[Row], point: list[Row]) -> dict[str, Cell]:
    found = {unit: speed_up(base, point, unit) for unit in COSTS}
    return {
        f"speed-up to target, in {unit}": with_interval(each) if each else ""
        for unit, each in found.items()
    }
