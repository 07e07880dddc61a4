"""Spans as bars on a timeline."""

from typing import Any

import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.path import Path

from ..reader.datasets import Array


def draw_bars(axes: Any, spans: Array, y: Array, half: Any, colour: str, **style: Any) -> None:
    """Many bars in few paths, which keeps an SVG small."""
    x = np.column_stack([spans[key] for key in ("start", "end", "end", "start")])
    corners = np.stack([x, np.column_stack([y - half, y - half, y + half, y + half])], axis=2)
    paths = [
        Path.make_compound_path_from_polys(corners[first : first + 1000])
        for first in range(0, len(corners), 1000)
    ]
    style = {"linewidths": 0, "zorder": 2, "snap": False} | style
    axes.add_collection(PathCollection(paths, facecolors=colour, **style), autolim=False)
