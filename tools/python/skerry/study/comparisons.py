"""Each value of an axis against its first, with the other axes held fixed."""

import statistics
from collections.abc import Iterator

from .columns import Row
from .groups import grouped, units_for_outcomes
from .markdown import Cell, excess, with_interval
from .measures import SECONDS_TO_TARGET, contrast, count_of, outcome_test, qualities_of, work_of
from .section import Section, note_on
from .targets import speed_up_cells

Pair = tuple[list[Row], list[Row]]  # the point with the baseline's value, and another


def pairs_along(section: Section, axis: str, baseline: str) -> Iterator[Pair]:
    others = [each for each in section.shown if each != axis]
    for rows in grouped(section.rows, others).values():
        points = grouped(rows, [axis])
        if base := points.pop((baseline,), None):
            yield from ((base, point) for point in points.values())


def label(section: Section, axis: str, point: list[Row]) -> dict[str, Cell]:
    return section.label(point, without=axis) | {axis: point[0].get(axis, "")}


def cost_line(section: Section, axis: str, base: list[Row], point: list[Row]) -> dict[str, Cell]:
    time = contrast(point, base, section.seconds)
    line = label(section, axis, point) | {
        "n": time.count,
        "cost in seconds": with_interval(time.ratio, excess),
        "p (seconds)": time.p,
    }
    if work := work_of(base + point):
        rate = contrast(point, base, work.for_each(section.seconds))
        line[f"cost in seconds {work.one}"] = with_interval(rate.ratio, excess)
        line[f"p ({work.one})"] = rate.p
    return line | {"note": note_on(point, base)}


def outcome_line(section: Section, axis: str, base: list[Row], point: list[Row]) -> dict[str, Cell]:
    first, second, _ = units = units_for_outcomes(base, point)
    line = label(section, axis, point) | {"seeds": count_of(*units)}
    outcomes = qualities_of(base + point)
    if base[0]["target"] and point[0]["target"]:
        outcomes.append(SECONDS_TO_TARGET)
    for outcome in outcomes:
        medians = (statistics.median(outcome.by_seed(side)) for side in (second, first))
        line[f"median {outcome.name}"] = " against ".join(map(outcome.form, medians))
        line[f"p ({outcome.name})"] = outcome_test(base, point, outcome)
    opposed = len({side[0]["goal"] == "maximise" for side in (base, point)}) > 1
    return line | speed_up_cells(base, point) | {"note": "goals differ" * opposed}


def with_distinct_outcomes(pairs: list[Pair]) -> list[Pair]:
    """Unless the clock has a part in the outcome, it is the same for all points of one search.

    So smart and naive transfers need no test, and one test serves every number of ranks.
    """
    kept, seen = [], set()
    for base, point in pairs:
        searches = base[0]["search"], point[0]["search"]
        timed = any(side[0]["target"] or side[0]["time_limit"] for side in (base, point))
        if timed or (searches[0] != searches[1] and searches not in seen):
            kept.append((base, point))
        seen.add(searches)
    return kept
