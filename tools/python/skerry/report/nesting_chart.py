"""A nesting's layout."""

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from ..reader.layout import Layout
from ..words import counted
from .drawing import BLUE, INK, WIDE, Chart, new_figure


def nesting_chart(layout: Layout) -> Chart:
    width, height = np.ptp(layout.sheet.reshape(-1, 2), axis=0)
    figure = new_figure(WIDE, 0.6 + min(max(WIDE * height / width, 1.5), 5))
    axes = figure.subplots()
    axes.add_collection(PolyCollection(list(layout.pieces), fc=BLUE, ec="white", lw=0.8))
    axes.add_collection(LineCollection(list(layout.sheet), colors=INK, lw=1.4))
    axes.autoscale()
    axes.set(aspect="equal", xlabel="x", ylabel="y")
    return Chart(figure, [f"The sheet's outline, and {counted(len(layout.pieces), 'piece')}."])
