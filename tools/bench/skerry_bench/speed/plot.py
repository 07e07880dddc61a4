"""One picture of a file's entries: the workloads beside the peers, and the sweeps."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from ..figures import MEDIAN_RATE, RATE, Entry
from ..machine import describe
from . import sweeps
from .cells import cell
from .peers import ONE_THREAD
from .points import POINTS

UNIT = "10⁹ GPop/s"
EXACT, FAST, PEER = "#1f5fa8", "#6fb1e8", "#e08a2e"


def draw_bars(axes: Any, title: str, rates: dict[str, tuple[str, dict[str, float]]]) -> None:
    """`rates` has, for each program, its colour and its rate at each point."""
    points = list(dict.fromkeys(point for _, each in rates.values() for point in each))
    width = 0.8 / len(rates)
    for place, (label, (colour, each)) in enumerate(rates.items()):
        at = [points.index(point) - 0.4 + width * (place + 0.5) for point in each]
        bars = axes.bar(at, list(each.values()), width, label=label, color=colour)
        axes.bar_label(bars, list(map(cell, each.values())), fontsize=6)
    axes.set_xticks(range(len(points)), [point.replace("-waves", "\nsin, cos") for point in points])
    axes.set(title=title, ylabel=UNIT)
    axes.margins(y=0.25)
    axes.legend(frameon=False, fontsize=8, ncols=len(rates), loc="upper left")


def draw(entries: Entry, path: Path) -> bool:
    """Of the GPU, if anything ran there. Gives False if there is nothing to draw."""
    backend = "cuda" if any(" on cuda" in name for name in entries) else "cpu"
    whole = [("exact", EXACT, f"on {backend}"), ("fast", FAST, f"on {backend}, fast")]
    whole += [("EvoGP", PEER, "by evogp")] * (backend == "cuda")
    single = [("Skerry", EXACT, "on one thread"), ("Operon", PEER, "by operon")]
    panels: Entry = {}
    for title, programs in [(f"Whole loop on {backend}", whole), ("One CPU thread", single)]:
        for label, colour, suffix in programs:
            named = {point: entries.get(f"{point} {suffix}") for point in POINTS | ONE_THREAD}
            if rates := {point: entry[MEDIAN_RATE] for point, entry in named.items() if entry}:
                panels.setdefault(title, {})[label] = (colour, rates)
    swept = {axis: run for axis in sweeps.AXES if (run := sweeps.points_of(entries, axis, backend))}
    rows = bool(panels) + bool(swept)
    if not rows:
        return False
    figure = Figure(figsize=(11, 3.2 * rows), layout="constrained")
    bands = figure.subfigures(rows, squeeze=False)[:, 0]
    if panels:
        widths = [5, 2][: len(panels)]
        boxes = bands[0].subplots(1, len(panels), width_ratios=widths, squeeze=False)[0]
        for axes, (title, each) in zip(boxes, panels.items(), strict=True):
            draw_bars(axes, title, each)
    if swept:
        boxes = bands[-1].subplots(1, len(swept), sharey=True, squeeze=False)[0]
        for axes, (axis, runs) in zip(boxes, swept.items(), strict=True):
            axes.loglog(list(runs), [run[RATE] for run in runs.values()], "o-", color=EXACT, ms=4)
            axes.set_xlabel(axis)
            axes.grid(alpha=0.3)
        boxes[0].set_ylabel(UNIT)
    if "machine" in entries:
        figure.suptitle(describe(entries["machine"]), fontsize=10)
    figure.savefig(path, dpi=90, metadata={"Software": None})
    return True
