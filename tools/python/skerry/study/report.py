"""The report, in Markdown."""

from collections.abc import Iterator

from ..errors import SkerryInputError
from ..words import counted
from . import comparisons, digests, scaling, summaries, targets
from .columns import Row
from .markdown import code, escaped, table
from .messages import nearest, spelled
from .section import WORKERS, Section, devices_of
from .table import axes_of, distinct

METHOD = (
    "Seconds are `seconds_{clock}`, as geometric means; fitness and test scores are medians. "
    "Brackets hold 95% intervals. Each p is from a two-sided rank test on n pairs, with Holm's "
    "correction over its column."
)
CENSORING = (
    "A seed that never met the target counts as slower than any that did, so a median of ∞ means "
    "that half or more did not. Expected seconds are those of all seeds, for each success. "
    "A speed-up to the target is a ratio of those, or of expected generations. "
    "Seconds to the target count only the generations, even with `--seconds total`."
)
BY_GENERATION = (
    "Runs that are compared here ended at different generations, so speed-up, efficiency by time "
    "and p are from seconds a generation."
)
MIXED_DEVICES = (
    "**These runs used different devices. A line that mixes them has a note, and measures the "
    "hardware too.**"
)


def check_baselines(baselines: dict[str, str], rows: list[Row]) -> None:
    axes = axes_of(rows)
    for axis, value in baselines.items():
        if axis not in axes:
            hint = f"; the nearest is '{nearest(axis, axes)}'" if axes else ""
            raise SkerryInputError(f"--baseline: no job key '{axis}' was swept{hint}")
        values = dict.fromkeys(row[axis] for row in rows if row.get(axis))
        if value not in values:
            raise SkerryInputError(
                f"--baseline: {axis} was never '{value}', only {', '.join(values)}"
            )


def outline(section: Section) -> str:
    rows = section.rows
    axes = [*axes_of(rows), *WORKERS]
    fixed = spelled({axis: rows[0][axis] for axis in axes if axis not in section.shown})
    devices = ", ".join(devices_of(rows))
    seeds = counted(len({row["seed"] for row in rows}), "seed")
    text = f"{counted(len(rows), 'run')} of {seeds}, by Skerry {rows[0]['version']} on {devices}"
    return escaped(text) + (f", all with {code(fixed)}." if fixed else ".")


def blocks_along(section: Section, axis: str, baseline: str) -> Iterator[str]:
    pairs = list(comparisons.pairs_along(section, axis, baseline))
    if not pairs:
        return
    yield f"### {escaped(axis)}, against {code(baseline)}"
    yield table([comparisons.cost_line(section, axis, *pair) for pair in pairs])
    if differing := comparisons.with_distinct_outcomes(pairs):
        yield table([comparisons.outcome_line(section, axis, *pair) for pair in differing])


def blocks_of(section: Section, baselines: dict[str, str]) -> Iterator[str]:
    yield from (f"## {escaped(section.title)}", outline(section))
    if len(devices_of(section.rows)) > 1:
        yield MIXED_DEVICES
    yield table([summaries.point_line(section, point) for point in section.points()])
    if series := scaling.series_of(section):
        yield f"### {'Weak' if section.weak else 'Strong'} scaling"
        if series[0][0].by_generation:
            yield BY_GENERATION
        yield table([scaling.line_of(section, step) for steps in series for step in steps])
    if aimed := [point for point in section.points() if point[0]["target"]]:
        yield from ("### Time to target", CENSORING)
        yield table([targets.line_of(section, point) for point in aimed])
    for axis in section.axes:
        yield from blocks_along(section, axis, baselines.get(axis, section.rows[0].get(axis, "")))


def markdown(
    rows: list[Row],
    sections: list[Section],
    verdict: digests.Verdict,
    baselines: dict[str, str],
    clock: str,
) -> str:
    blocks = ["# " + escaped(", ".join(dict.fromkeys(row["study"] for row in rows)))]
    blocks.append(METHOD.format(clock=clock))
    if failed := sum(row["status"] == "failed" for row in distinct(rows)):
        blocks.append(f"**No figure includes the {counted(failed, 'run')} that failed.**")
    for section in sections:
        blocks += blocks_of(section, baselines)
    return "\n\n".join([*blocks, "## Digests", "\n".join(map(escaped, digests.summary(verdict)))])
