"""A line for each point: its speed and its answers."""

import statistics

from ..words import rate
from . import stats
from .columns import Row
from .groups import by_seed, units_of
from .markdown import Cell, figure, percent, with_interval
from .measures import TEST_SCORE, column, qualities_of, times_in, work_of
from .section import Section, note_on


def point_line(section: Section, point: list[Row]) -> dict[str, Cell]:
    units, seeds = units_of(point), by_seed(point)
    line = section.label(point) | {
        "runs": str(len(point)),
        "seconds": with_interval(stats.geometric_mean(times_in(units, section.seconds))),
    }
    if work := work_of(point):
        each = statistics.geometric_mean(times_in(units, work.for_each(section.seconds)))
        line["rate"] = rate(1, each, work.many)
    for heading, name in [("waiting", "wait_share"), ("transferring", "transfer_share")]:
        line[heading] = percent(statistics.fmean(map(column(name), point)))
    for quality in qualities_of(point):
        line[quality.name] = with_interval(stats.median(quality.by_seed(seeds)), quality.form)
    tested = any(row["test_score"] for row in point)
    line["test score"] = figure(statistics.median(TEST_SCORE.by_seed(seeds))) if tested else ""
    return line | {"note": note_on(point)}
