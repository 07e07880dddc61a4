"""Several results side by side."""

from dataclasses import dataclass

import numpy as np

from . import drawing
from .datasets import Array
from .drawing import COLOURS, WIDE, Chart, drawable, missing, new_figure
from .result import Result
from .summary import Summary
from .words import shorten

DASHES = ["-", "--", ":"]
MOST_NAMED = len(COLOURS) * len(DASHES)


@dataclass(frozen=True)
class Entry:
    """What is kept of a result once its file is closed."""

    label: str
    summary: Summary
    cause: str
    curve: Array | None  # generations, seconds, and the best fitness so far


def make_entry(result: Result, cause: str) -> Entry:
    curve = None
    if history := result.history:
        best = np.fmin.accumulate(np.fmin.reduce(drawable(history.read("best")), axis=1))
        curve = np.stack([history.generations, history.seconds, best])[:, history.drawn]
    return Entry(result.label, result.summary, cause, curve)


def differing_settings(entries: list[Entry]) -> list[str]:
    keys = dict.fromkeys(key for entry in entries for key in entry.summary.settings)
    return [key for key in keys if len({entry.summary.setting(key) for entry in entries}) > 1]


def comparison_chart(entries: list[Entry]) -> Chart:
    curves = {
        at: entry.curve
        for at, entry in enumerate(entries)
        if entry.curve is not None and np.isfinite(entry.curve[2]).any()
    }
    if not curves:
        return missing("None of these results has a history of finite fitness.")
    names = dict.fromkeys(entries[at].summary.fitness_name for at in curves)
    named = len(curves) <= MOST_NAMED
    figure = new_figure(WIDE, 3.6 + 0.19 * named * -(-len(curves) // 3))
    panels = figure.subplots(1, 2, sharey=True)
    values = np.concatenate([curve[2] for curve in curves.values()])
    drawing.fitness_axis(panels[0], values, f"best {shorten(' or '.join(names), 30)} so far")
    for column, axes in enumerate(panels):
        for at, curve in curves.items():
            axes.plot(
                curve[column],
                curve[2],
                DASHES[at // len(COLOURS) % len(DASHES)] + "o" * (curve.shape[1] == 1),
                color=drawing.colour_of(at),
                lw=1.4 if named else 0.7,
                label=f"{at + 1}. {shorten(entries[at].label, 40)}" if column == 0 else None,
            )
        axes.set_xlabel(["generation", "seconds of evolution"][column])
        axes.grid(True)
    drawing.whole_ticks(panels[0].xaxis)
    if named:
        room = 3.5 / figure.get_figheight()
        figure.set_layout_engine("constrained", rect=(0, 1 - room, 1, room))
        figure.legend(loc="lower center", ncols=3)
    notes = ["The best fitness of any deme so far. Curves that are the same hide each other."]
    if len(names) > 1 or len({entries[at].summary.fingerprint for at in curves}) > 1:
        notes.append("These runs differ in their rows, topology file or loss: compare with care.")
    if absent := [str(at + 1) for at in range(len(entries)) if at not in curves]:
        notes.append(f"With no history of finite fitness, and so no curve: {', '.join(absent)}.")
    return Chart(figure, notes)
