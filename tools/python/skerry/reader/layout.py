"""A nesting's sheet, and the corners of each piece where the best solution puts it."""

import json
from typing import Any

import numpy as np

from .datasets import Array, numbers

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
