"""Speed-up and efficiency over ranks x threads, from the smallest point of each series."""

from dataclasses import dataclass

from .columns import Row
from .groups import grouped, units_for_times, varying
from .markdown import Cell, percent, with_interval
from .measures import Contrast, contrast, for_each_generation, work_of
from .section import WORKERS, Section, note_on, workers
from .stats import Estimate
from .targets import speed_up_cells


@dataclass(frozen=True)
class Step:
    """A point of a series, against the smallest."""

    point: list[Row]
    base: list[Row]
    by_generation: bool  # whether the times compared are those of one generation
    growth: float  # of ranks x threads
    speed_up: Estimate  # in a weak series, times the growth of the demes
    rate_gain: Estimate | None  # of work a second, where the work is not the same
    test: Contrast | None

    @property
    def efficiency(self) -> Estimate:
        return self.speed_up.times(1 / self.growth)

    @property
    def rate_efficiency(self) -> Estimate | None:
        return self.rate_gain and self.rate_gain.times(1 / self.growth)


def end_apart(base: list[Row], point: list[Row]) -> bool:
    """Whether runs that are set against each other ran different numbers of generations."""
    first, second, paired = units_for_times(base, point)
    if not paired:
        return bool(varying(base + point, ["generations"]))
    return any(varying(a + b, ["generations"]) for a, b in zip(first, second, strict=True))


def points_by_series(section: Section) -> list[list[list[Row]]]:
    """Each from its smallest point."""
    every = (grouped(rows, WORKERS) for rows in grouped(section.rows, section.axes).values())
    return [
        sorted(points.values(), key=lambda point: (workers(point), int(point[0]["ranks"])))
        for points in every
        if len(points) > 1
    ]


def series_of(section: Section) -> list[list[Step]]:
    # Under a time limit, a faster point does more in the same time.
    work_varies = section.weak or any(row["stopped_by"] == "time" for row in section.rows)
    work = work_of(section.rows) if work_varies else None
    series = points_by_series(section)
    apart = any(end_apart(base, point) for base, *larger in series for point in larger)
    seconds = for_each_generation(section.seconds) if apart else section.seconds
    found = []
    for base, *larger in series:
        steps = [Step(base, base, apart, 1, Estimate(1), Estimate(1) if work else None, None)]
        for point in larger:
            time = contrast(base, point, seconds)
            rate = contrast(base, point, work.for_each(section.seconds)).ratio if work else None
            demes = int(point[0]["ranks"]) / int(base[0]["ranks"]) if section.weak else 1
            growth = workers(point) / workers(base)
            steps.append(Step(point, base, apart, growth, time.ratio.times(demes), rate, time))
        found.append(steps)
    return found


def rate_title(section: Section) -> str:
    work = work_of(section.rows)
    return f"efficiency by {work.many}/s" if work else "efficiency by rate"


def line_of(section: Section, step: Step) -> dict[str, Cell]:
    by_rate = step.rate_efficiency
    return section.label(step.point) | {
        "n": step.test.count if step.test else "",
        "scaled speed-up" if section.weak else "speed-up": with_interval(step.speed_up),
        "efficiency by time" if by_rate else "efficiency": with_interval(step.efficiency, percent),
        rate_title(section): with_interval(by_rate, percent) if by_rate else "",
        "p": step.test.p if step.test else None,
        **(speed_up_cells(step.base, step.point) if step.test else {}),
        "note": note_on(step.point, step.base),
    }
