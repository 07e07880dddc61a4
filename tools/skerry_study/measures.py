"""The figures that a report takes from runs, and how two points compare in them."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from . import stats
from .folder import Row
from .groups import Units, units_for_outcomes, units_for_times

Measure = Callable[[Row], float]


def column(name: str) -> Measure:
    return lambda row: float(row[name])


def for_each_gpop(seconds: Measure) -> Measure:
    return lambda row: seconds(row) / float(row["gp_ops"])


def for_each_generation(seconds: Measure) -> Measure:
    return lambda row: seconds(row) / float(row["generations"])


def has_gpops(rows: list[Row]) -> bool:
    return all(float(row["gp_ops"]) > 0 for row in rows)


def score(name: str, worst: float) -> Measure:
    return lambda row: worst if math.isnan(value := float(row[name] or "nan")) else value


def to_target(name: str) -> Measure:
    return score(f"target_{name}", math.inf)


FITNESS, TEST_SCORE = score("fitness", math.inf), score("test_score", -math.inf)


def times_in(units: Units, measure: Measure) -> list[float]:
    return [statistics.geometric_mean(map(measure, unit)) for unit in units]


def outcomes_in(units: Units, measure: Measure) -> list[float]:
    return [statistics.median_high(map(measure, unit)) for unit in units]


@dataclass(frozen=True)
class Contrast:
    ratio: stats.Estimate
    p: float | None  # not yet corrected
    count: str  # of observations, in words


def count_of(first: Units, second: Units, paired: bool) -> str:
    return str(len(first)) if paired else f"{len(first)}, {len(second)} unpaired"


def contrast(above: list[Row], below: list[Row], measure: Measure) -> Contrast:
    first, second, paired = units = units_for_times(above, below)
    a, b = times_in(first, measure), times_in(second, measure)
    p = stats.rank_test_of_ratio(a, b, paired)
    return Contrast(stats.ratio(a, b, paired), p, count_of(*units))


def outcome_test(base: list[Row], other: list[Row], measure: Measure) -> float | None:
    first, second, paired = units_for_outcomes(base, other)
    return stats.rank_test(outcomes_in(first, measure), outcomes_in(second, measure), paired)
