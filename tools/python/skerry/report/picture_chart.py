"""Solutions that are pictures: what an image filter gives, and a nesting's layout."""

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from ..reader.layout import Layout
from ..reader.predictions import Pictures
from ..reader.summary import Summary
from ..words import counted
from .drawing import BLUE, INK, WIDE, Chart, new_figure


def picture_chart(pictures: Pictures, summary: Summary) -> Chart:
    height, width, planes = pictures.images["input"].shape
    figure = new_figure(WIDE, 0.4 + WIDE / 3 * min(max(height / width, 0.2), 1.5))
    for axes, (name, image) in zip(figure.subplots(1, 3), pictures.images.items(), strict=True):
        shown = image if planes > 1 else image[:, :, 0]
        axes.imshow(shown, cmap="gray", vmin=0, vmax=255, interpolation="none")
        axes.set_title(name)
        axes.set_axis_off()
    notes = [f"The first {'validation' if summary.test else 'training'} pair."]
    if (height, width) != (pictures.height, pictures.width):
        whole = f"{pictures.width} × {pictures.height}"
        notes.append(f"These are the middle {width} × {height} pixels of {whole}.")
    return Chart(figure, notes)


def nesting_chart(layout: Layout) -> Chart:
    width, height = np.ptp(layout.sheet.reshape(-1, 2), axis=0)
    figure = new_figure(WIDE, 0.6 + min(max(WIDE * height / width, 1.5), 5))
    axes = figure.subplots()
    axes.add_collection(PolyCollection(list(layout.pieces), fc=BLUE, ec="white", lw=0.8))
    axes.add_collection(LineCollection(list(layout.sheet), colors=INK, lw=1.4))
    axes.autoscale()
    axes.set(aspect="equal", xlabel="x", ylabel="y")
    return Chart(figure, [f"The sheet's outline, and {counted(len(layout.pieces), 'piece')}."])
