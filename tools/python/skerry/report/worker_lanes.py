"""The timeline's lanes for the workers of a slow problem."""

from typing import Any

import numpy as np
from matplotlib.patches import Patch

from .drawing import COLOURS, MOST_SHAPES, SLATE, draw_bars
from .timeline_rows import Rows
from .window import Window


def draw_evaluations(axes: Any, window: Window, rows: Rows) -> list[Any]:
    """In their demes' colours, which also mark the demes' rows. Gives the legend's keys."""
    spans = window.within(window.spans)
    spans = spans[(spans["worker"] > 0) & (spans["worker"] <= len(rows.of_worker))]
    if not len(spans):
        return []
    apart = np.bincount(spans["worker"]).max() <= 200  # or the edges would hide the bars
    style = {"edgecolors": "white", "linewidths": 0.4 * apart}
    for at, colour in enumerate(COLOURS):
        evaluations = spans[spans["deme"] % len(COLOURS) == at]
        y = rows.of_worker[evaluations["worker"] - 1]
        draw_bars(axes, evaluations, y, 0.42, colour, rasterized=len(spans) > MOST_SHAPES, **style)
    axes.scatter(
        np.zeros(len(rows.demes)),
        rows.of_deme[rows.demes],
        c=[COLOURS[deme % len(COLOURS)] for deme in rows.demes],
        s=36,
        marker="s",
        lw=0,
        zorder=6,
        clip_on=False,
        transform=axes.get_yaxis_transform(),
    )
    return [Patch(color=SLATE, label="an evaluation, in its deme's colour")]
