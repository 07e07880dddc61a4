"""A nesting's sheet, with the pieces where the best solution puts them."""

import json
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection

from .datasets import Array, numbers
from .drawing import BLUE, INK, WIDE, Chart, new_figure
from .words import count

ROUND = np.exp(2j * np.pi * np.arange(64) / 64)


def in_order(sides: Array) -> Array:
    """A ring's corners, as complex numbers. Its sides are in order, but may each run backwards."""
    return np.asarray(sides[:, 0] + 1j * sides[:, 1])


class Layout:
    def __init__(self, file: Any) -> None:
        self.sheet = numbers(file, "problem/sheet", None, 4).reshape(-1, 2, 2)
        (radius,) = numbers(file, "problem/radius", 1)
        piece = radius * ROUND if radius else in_order(numbers(file, "problem/piece", None, 4))
        x, y, degrees = np.array(json.loads(file["best"].attrs["solution"]), float).reshape(-1, 3).T
        placed = np.exp(1j * np.radians(degrees))[:, None] * piece + (x + 1j * y)[:, None]
        self.pieces = np.stack([placed.real, placed.imag], axis=-1)


def nesting_chart(layout: Layout) -> Chart:
    width, height = np.ptp(layout.sheet.reshape(-1, 2), axis=0)
    figure = new_figure(WIDE, 0.6 + min(max(WIDE * height / width, 1.5), 5))
    axes = figure.subplots()
    axes.add_collection(PolyCollection(list(layout.pieces), fc=BLUE, ec="white", lw=0.8))
    axes.add_collection(LineCollection(list(layout.sheet), colors=INK, lw=1.4))
    axes.autoscale()
    axes.set(aspect="equal", xlabel="x", ylabel="y")
    return Chart(figure, [f"The sheet's outline, and {count(len(layout.pieces), 'piece')}."])
