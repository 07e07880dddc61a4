"""A figure as a PDF that fits a journal's page without scaling."""

import copy
from typing import Any

from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.text import Text

from .drawing import HALF

PAGE, COLUMN = 7.0, 3.4  # inches
# Words shrink less than the figure does, to about 7 points, which journals ask for.
LETTERS, MARKS = 0.8, 0.75


def wrap_legend(figure: Figure, legend: Legend) -> None:
    """One that has become too wide goes above the figure, in as few more rows as it needs."""
    handles = [each for each in legend.legend_handles if each]
    labels = [each.get_text() for each in legend.get_texts()]
    for rows in range(1, len(labels) + 1):
        if legend.get_window_extent().width <= 0.85 * figure.bbox.width:
            return
        size, columns = legend.get_texts()[0].get_fontsize(), -(-len(labels) // rows)
        legend.remove()
        style: dict[str, Any] = {"fontsize": size, "handlelength": 1.2, "columnspacing": 1}
        legend = figure.legend(handles, labels, loc="outside upper right", ncols=columns, **style)


def for_paper(original: Figure) -> Figure:
    """A copy at its printed size, with no layer rasterised."""
    figure = copy.deepcopy(original)
    width, height = figure.get_size_inches()
    printed = PAGE if width > HALF else COLUMN
    figure.set_size_inches(printed, height * max(printed / width, MARKS))
    for artist in set(figure.findobj()):
        if artist.get_rasterized():
            artist.set_rasterized(False)
        if isinstance(artist, Text):
            artist.set_fontsize(LETTERS * artist.get_fontproperties().get_size_in_points())
        elif isinstance(artist, Line2D):
            artist.set_markersize(MARKS * artist.get_markersize())
            artist.set_linewidth(MARKS * artist.get_linewidth())
        elif isinstance(artist, PathCollection):
            artist.set_sizes(artist.get_sizes() * (printed / width) ** 2)
    for legend in set(figure.findobj(Legend)):
        wrap_legend(figure, legend)
    return figure
