"""The integrated equations drawn over the observations, with the residuals beside them."""

from typing import Any

import numpy as np

from ..reader.summary import Summary
from ..reader.trajectories import Trajectories
from ..words import counted, shorten
from .drawing import COLOURS, GREY, INK, WIDE, Chart, colour_of, drawable, new_figure
from .prediction_charts import MOST_POINTS


def draw_state(left: Any, right: Any, drawn: Trajectories, state: int, shown: list[int]) -> None:
    many = len(drawn.time) > MOST_POINTS
    style = {"ms": 2.4 if many else 4, "mew": 0, "alpha": 0.6, "rasterized": many}
    right.axhline(0, color=GREY, lw=0.8)
    for number in shown:
        rows, curve = drawn.trajectory == number, drawn.curves[drawn.curves[:, 0] == number]
        time, observed = drawable(drawn.time[rows]), drawable(drawn.observed[rows, state])
        colour, is_alone = colour_of(number), len(shown) == 1
        label = "observed" if is_alone else shorten(drawn.labels[number], 20)
        left.plot(time, observed, "o", c=colour, label=f" {label}", **style)  # _ would hide it
        line = {"color": INK, "label": "equations"} if is_alone else {"color": colour}
        left.plot(drawable(curve[:, 1]), drawable(curve[:, 2 + state]), lw=1.1, **line)
        right.plot(time, observed - drawable(drawn.fitted[rows, state]), "o", c=colour, **style)
    left.set_ylabel(shorten(drawn.states[state], 24))
    right.set_ylabel("residual")
    left.grid(True)
    right.grid(True)


def describe(drawn: Trajectories, summary: Summary, shown: int) -> list[str]:
    rows, segments = (int(summary.train.get(key, 0)) for key in ("rows", "segments"))
    notes = ["Each line is the equations' solution from a fitted start."]
    if segments > len(drawn.labels):
        notes.append(
            f"The lines break, since the data are fitted in {counted(segments, 'segment')}: from "
            "one start, the equations do not follow them to the end."
        )
    notes.append("A residual is the observed value less the solution.")
    if shown < len(drawn.labels):
        notes.append(f"These are the first {shown} of the {len(drawn.labels):,} trajectories.")
    elif len(drawn.time) < rows:
        notes.append(f"These are the first {len(drawn.time):,} of the {rows:,} rows.")
    return notes


def trajectory_chart(drawn: Trajectories, summary: Summary) -> Chart:
    states = len(drawn.states)
    shown = np.unique(drawn.trajectory)[: len(COLOURS)].tolist()
    figure = new_figure(WIDE, 1 + states * (2.4 if states < 4 else 1.6))
    panels = figure.subplots(states, 2, sharex=True, squeeze=False, width_ratios=[2, 1])
    for state, (left, right) in enumerate(panels):
        draw_state(left, right, drawn, state, shown)
    for axes in panels[-1]:
        axes.set_xlabel(shorten(drawn.time_name, 28))
    handles, labels = panels[0, 0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=6, markerscale=1.6)
    return Chart(figure, describe(drawn, summary, len(shown)))
