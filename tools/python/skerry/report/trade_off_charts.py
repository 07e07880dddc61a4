"""The front of several objectives, with a panel for each pair of them."""

from itertools import combinations
from typing import Any

import numpy as np

from ..reader.datasets import Array
from ..reader.trade_offs import TradeOffs
from ..words import counted, series, shorten
from . import drawing
from .comparison import MOST_NAMED, Entry, families_of
from .drawing import BLUE, HALF, RED, WIDE, Chart, drawable, missing, new_figure

MARKERS = "os^"
Panels = dict[tuple[int, int], Any]  # by the objectives along the bottom and up the side


def pair_panels(front: TradeOffs, width: float, height: float) -> tuple[Any, Panels]:
    """A figure with a triangle of panels, whose columns and rows each share an objective."""
    names = [
        shorten(name, 30) + " (maximised)" * maximised
        for name, maximised in zip(front.names, front.maximised, strict=True)
    ]
    side = len(names) - 1
    figure = new_figure(width, height)
    grid, panels = figure.add_gridspec(side, side), Panels()
    for x, y in combinations(range(len(names)), 2):
        shared = {"sharex": panels.get((x, x + 1)), "sharey": panels.get((0, y))}
        axes = panels[x, y] = figure.add_subplot(grid[y - 1, x], **shared)
        axes.set(xlabel=names[x], ylabel=names[y])
        axes.locator_params(nbins=max(8 // side, 3))
        axes.tick_params("x", labelrotation=45 * (side > 4))
        axes.label_outer()
        axes.grid(True)
    return figure, panels


def scatter(panels: Panels, points: Array, **style: Any) -> Any:
    """Gives a line for the legend."""
    many = len(points) * len(panels) > drawing.MOST_SHAPES
    lines = [
        axes.plot(points[:, x], points[:, y], ls="none", rasterized=many, **style)[0]
        for (x, y), axes in panels.items()
    ]
    return lines[0]


def corner(front: TradeOffs) -> str:
    """For a legend: beside a triangle of panels, or where both objectives are worst."""
    if len(front.names) > 2:
        return "upper right"
    return (
        f"{'lower' if front.maximised[1] else 'upper'} {'left' if front.maximised[0] else 'right'}"
    )


def pairs_note(names: list[str]) -> list[str]:
    note = "A panel shows two objectives, so a point that looks beaten there is better in another."
    return [note] * (len(names) > 2)


def trade_off_chart(front: TradeOffs) -> Chart:
    points, objectives = drawable(front.points), len(front.names)
    whole = np.isfinite(points).all(axis=1)
    if not whole.any():
        return missing("No point of the front is finite in every objective.")
    size = (HALF, 4.2) if objectives <= 3 else (WIDE, 3 + 0.9 * objectives)
    figure, panels = pair_panels(front, *size)
    dots = scatter(panels, points[whole], marker="o", color=BLUE, ms=3, mew=0, label="a point")
    ring = {"marker": "o", "color": RED, "mfc": "none", "ms": 10, "mew": 1.6}
    best = scatter(panels, points[:1], **ring, label=f"best in {shorten(front.names[0], 30)}")
    (figure if objectives > 2 else panels[0, 1]).legend(handles=[dots, best], loc=corner(front))
    notes = [
        f"The front has {counted(len(points), 'point')}. {front.directions}, and no point is as "
        "good as another in every objective.",
        *pairs_note(front.names),
    ]
    if gaps := int((~whole).sum()):
        notes.append(f"Left out, as not finite or too large to draw: {counted(gaps, 'point')}.")
    return Chart(figure, notes)


def fronts_chart(entries: list[Entry]) -> Chart | None:
    """Of the most results that have the same objectives; None unless two do."""
    fronts = {at: front for at, entry in enumerate(entries) if (front := entry.summary.trade_offs)}
    aims = {at: (front.names, front.maximised) for at, front in fronts.items()}
    groups = ([at for at in aims if aims[at] == front] for front in aims.values())
    alike = max(groups, key=len, default=[])
    if len(alike) < 2:
        return None
    first, families = fronts[alike[0]], families_of(entries)
    names = first.names
    figure, panels = pair_panels(first, WIDE, 3 + 0.9 * len(names))
    lines = [
        scatter(
            panels,
            drawable(fronts[at].points),
            marker=MARKERS[families[at][1] % len(MARKERS)],
            color=drawing.colour_of(families[at][0]),
            ms=3.5,
            mew=0,
            alpha=0.75,
            label=f"{at + 1}. {shorten(entries[at].label, 40)}",
        )
        for at in alike
    ]
    if len(lines) <= MOST_NAMED:
        holder = figure if len(names) > 2 else panels[0, 1]
        holder.legend(handles=lines, loc=corner(first), ncols=-(-len(lines) // 12), markerscale=1.6)
    every = " in every objective" * (len(set(first.maximised)) == 1)
    notes = [f"Each result's front. {first.directions}{every}.", *pairs_note(names)]
    if len({entries[at].summary.problem for at in alike}) > 1:
        notes.append("These runs differ in their problem: compare with care.")
    if others := [str(at + 1) for at in fronts if at not in alike]:
        notes.append(f"With other objectives, and so not shown: {series(others)}.")
    return Chart(figure, notes)
