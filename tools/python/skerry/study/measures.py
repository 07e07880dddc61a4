"""The figures that a report takes from runs, and how two points compare in them."""

import math
import statistics
from collections.abc import Callable
from dataclasses import dataclass

from . import stats
from .columns import Row, number_in
from .groups import Units, units_for_outcomes, units_for_times
from .markdown import figure, long_figure

Measure = Callable[[Row], float]


def column(name: str) -> Measure:
    return lambda row: float(row[name])


def for_each_generation(seconds: Measure) -> Measure:
    return lambda row: seconds(row) / float(row["generations"])


@dataclass(frozen=True)
class Work:
    """What a rate counts."""

    column: str
    one: str
    many: str

    def for_each(self, seconds: Measure) -> Measure:
        return lambda row: seconds(row) / float(row[self.column])


GP_OPS = Work("gp_ops", "a GPop", "GPop")
EVALUATIONS = Work("evaluations", "an evaluation", "evaluations")


def runs_programs(row: Row) -> bool:
    return float(row["gp_ops"]) > 0


def work_of(rows: list[Row]) -> Work | None:
    """None if no one thing measures the work of all."""
    if any(map(runs_programs, rows)):
        return GP_OPS if all(map(runs_programs, rows)) else None
    counted = all(0 < (number_in(row["evaluations"]) or 0) < math.inf for row in rows)
    return EVALUATIONS if counted else None


def score(name: str, worst: float) -> Measure:
    return lambda row: worst if math.isnan(value := float(row[name] or "nan")) else value


def to_target(name: str) -> Measure:
    return score(f"target_{name}", math.inf)


@dataclass(frozen=True)
class Outcome:
    """Something that a run achieved."""

    name: str
    measure: Measure
    maximised: bool = False
    form: Callable[[float], str] = figure

    def by_seed(self, seeds: Units) -> list[float]:
        """Of each seed's median repeat, or of the worse of the two in the middle."""
        median = statistics.median_low if self.maximised else statistics.median_high
        return [median(map(self.measure, repeats)) for repeats in seeds]


TEST_SCORE = Outcome("test score", score("test_score", -math.inf), maximised=True)
SECONDS_TO_TARGET = Outcome("seconds to target", to_target("seconds"))


def qualities_of(rows: list[Row]) -> list[Outcome]:
    """The measures of quality that all these runs have, with the same goal."""
    # Searches for an optimum often differ only in the later digits.
    form = figure if any(map(runs_programs, rows)) else long_figure
    maximised, found = [row["goal"] == "maximise" for row in rows], []
    if all(maximised):
        found.append(Outcome("fitness, maximised", score("fitness", -math.inf), True, form))
    elif not any(maximised):
        found.append(Outcome("fitness", score("fitness", math.inf), False, form))
    if all(row["hypervolume"] for row in rows):
        found.append(Outcome("hypervolume", score("hypervolume", -math.inf), True, form))
    return found


def times_in(units: Units, measure: Measure) -> list[float]:
    return [statistics.geometric_mean(map(measure, unit)) for unit in units]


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


def outcome_test(base: list[Row], other: list[Row], outcome: Outcome) -> float | None:
    first, second, paired = units_for_outcomes(base, other)
    return stats.rank_test(outcome.by_seed(first), outcome.by_seed(second), paired)
