"""A line for each point: its speed and its answers, and how it fared against the target."""

import math
import statistics

from . import stats
from .columns import Row
from .groups import by_seed, units_of
from .markdown import Cell, figure, percent, with_interval
from .measures import TEST_SCORE, column, qualities_of, times_in, to_target, work_of
from .section import Section, note_on


def point_line(section: Section, point: list[Row]) -> dict[str, Cell]:
    units, seeds = units_of(point), by_seed(point)
    line = section.label(point) | {
        "runs": str(len(point)),
        "seconds": with_interval(stats.geometric_mean(times_in(units, section.seconds))),
    }
    if work := work_of(point):
        each = statistics.geometric_mean(times_in(units, work.for_each(section.seconds)))
        line[f"{work.multiple} {work.rate}"] = figure(1 / work.size / each)
    for heading, name in [("waiting", "wait_share"), ("transferring", "transfer_share")]:
        line[heading] = percent(statistics.fmean(map(column(name), point)))
    for quality in qualities_of(point):
        line[quality.name] = with_interval(stats.median(quality.by_seed(seeds)), quality.form)
    tested = any(row["test_score"] for row in point)
    line["test score"] = figure(statistics.median(TEST_SCORE.by_seed(seeds))) if tested else ""
    return line | {"note": note_on(point)}


def target_line(section: Section, point: list[Row]) -> dict[str, Cell]:
    """Each seed counts once, by its median repeat."""
    seconds = to_target("seconds")
    runs = [sorted(repeats, key=seconds)[len(repeats) // 2] for repeats in by_seed(point)]
    met = [math.isfinite(seconds(run)) for run in runs]
    spent = [float(run["target_seconds"] or run["seconds_evolve"]) for run in runs]
    evaluations = [*map(to_target("evaluations"), runs)]
    return section.label(point) | {
        "met": f"{sum(met)} of {len(met)}",
        "success rate": with_interval(stats.proportion(sum(met), len(met)), percent),
        "median seconds": with_interval(stats.median([*map(seconds, runs)])),
        "expected seconds": with_interval(stats.expected_cost(spent, met)),
        "median evaluations": with_interval(stats.median(evaluations)),
    }
