"""The scaling plot: for each section, speed-up and efficiency over ranks x threads."""

import math
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from ..errors import SkerryInputError
from .messages import spelled
from .scaling import Step, rate_title, series_of
from .section import Section, devices_of, is_oversubscribed, workers
from .stats import Estimate
from .targets import speed_up

MARKERS = "os^Dv"
COLOURS = 10  # in matplotlib's cycle
PANEL_INCHES = 3
LEGEND = {"frameon": False, "fontsize": 8}
RING = {"linestyle": "none", "marker": "o", "markersize": 10, "fillstyle": "none", "color": "black"}


def lines_of(section: Section, series: list[list[Step]]) -> dict[str, list[Step]]:
    """Where ranks and threads both vary, each number of threads has a line."""
    axes = section.axes + ["threads"] * ({"ranks", "threads"} <= set(section.shown))
    lines: dict[str, list[Step]] = {}
    for step in (step for steps in series for step in steps):
        label = spelled({axis: step.point[0].get(axis, "") for axis in axes})
        lines.setdefault(label, []).append(step)
    return lines


def draw_line(axes: Any, steps: list[Step], estimates: list[Estimate], **style: Any) -> None:
    at = [workers(step.point) for step in steps]
    axes.plot(at, [each.value for each in estimates], markersize=4, **style)
    ends = [each.interval or (each.value, each.value) for each in estimates]
    axes.vlines(at, *zip(*ends, strict=True), color=style["color"], linewidth=1)
    for step, x, estimate in zip(steps, at, estimates, strict=True):
        if is_oversubscribed(step.point):
            axes.plot(x, estimate.value, **RING)


def draw_speed_up_to_target(axes: Any, steps: list[Step], **style: Any) -> None:
    """Too few successes leave a speed-up or an end of its interval infinite, which is not drawn."""
    found = [(step, speed_up(step.base, step.point, "seconds")) for step in steps]
    if drawn := [(step, each) for step, each in found if each and 0 < each.value < math.inf]:
        draw_line(axes, [step for step, _ in drawn], [each for _, each in drawn], **style)


def title_of(section: Section, series: list[list[Step]]) -> str:
    notes = ["from seconds a generation"] * series[0][0].by_generation
    if len(devices := devices_of(section.rows)) > 1:
        notes.append(f"devices differ: {', '.join(devices)}")
    return f"{section.title} ({'; '.join(notes)})" if notes else section.title


def draw_section(band: Any, section: Section, series: list[list[Step]]) -> None:
    by_rate = series[0][0].rate_gain is not None
    titles = ["scaled speed-up" if section.weak else "speed-up", "efficiency by time, %"]
    titles += [f"{rate_title(section)}, %"] * by_rate
    is_aimed = any(row["target_seconds"] for row in section.rows)
    titles += ["speed-up to target"] * is_aimed
    heights = [PANEL_INCHES, key_inches(section, series)]
    grid = band.add_gridspec(2, len(titles), height_ratios=heights)
    panels = [band.add_subplot(grid[0, place]) for place in range(len(titles))]
    key = band.add_subplot(grid[1, :])
    lines = lines_of(section, series)
    for place, (label, steps) in enumerate(lines.items()):
        style = {"color": f"C{place}", "marker": MARKERS[place // COLOURS % len(MARKERS)]}
        draw_line(panels[0], steps, [step.speed_up for step in steps], label=label, **style)
        draw_line(panels[1], steps, [step.efficiency.times(100) for step in steps], **style)
        if rates := [step.rate_efficiency.times(100) for step in steps if step.rate_efficiency]:
            draw_line(panels[2], steps, rates, **style)
        if is_aimed:
            draw_speed_up_to_target(panels[-1], steps, **style)
    ticks = sorted({workers(step.point) for steps in series for step in steps})
    ideal = {"color": "grey", "linestyle": ":", "zorder": 0}
    panels[0].plot(ticks, [tick / ticks[0] for tick in ticks], label="ideal", **ideal)
    if any(is_oversubscribed(step.point) for steps in series for step in steps):
        panels[0].plot([], [], label="too few cores", **RING)
    panels[0].set_yscale("log", base=2)
    panels[0].yaxis.set_major_formatter("{x:g}")
    for panel in panels[1 : 2 + by_rate]:
        panel.axhline(100, **ideal)
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    for panel, title in zip(panels, titles, strict=True):
        panel.set_xscale("log", base=2)
        panel.set_xticks(ticks, map(str, ticks))
        panel.set(xlabel="ranks × threads", ylabel=title)
        panel.grid(alpha=0.3)
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", ncols=2, **LEGEND)
    key.set_axis_off()
    band.suptitle(title_of(section, series))


def key_inches(section: Section, series: list[list[Step]]) -> float:
    """For the legend, which has two columns and entries for the ideal and for too few cores."""
    return 0.1 + 0.18 * math.ceil((len(lines_of(section, series)) + 2) / 2)


def draw(sections: list[Section], path: Path) -> None:
    scaled = [(section, series) for section in sections if (series := series_of(section))]
    if not scaled:
        raise SkerryInputError(
            "--plot: there is no series with several numbers of ranks or threads"
        )
    heights = [PANEL_INCHES + 1 + key_inches(*each) for each in scaled]
    # Neither random names nor a date, so that the same runs give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "skerry", "text.parse_math": False}):
        figure = Figure(figsize=(11, sum(heights)), layout="constrained")
        bands = figure.subfigures(len(scaled), squeeze=False, height_ratios=heights)[:, 0]
        for band, each in zip(bands, scaled, strict=True):
            draw_section(band, *each)
        figure.savefig(path, dpi=100, metadata={"Date": None})
