"""/predictions: what the chosen model gives on a sample of the rows, or on an image."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..words import text
from .datasets import Array, indices, numbers, optional

BANDS = ("band_low", "band_high", "curve_low", "curve_high")  # of a new row, then of the curve


@dataclass(frozen=True)
class Curve:
    name: str  # of the input
    sampled: Array  # the input on each sampled row
    at: Array  # rising values of it
    values: Array  # the model there, with the other inputs at their medians
    bands: Array | None  # its 95% intervals, as BANDS lists them


class Curves:
    """The model along each of the inputs that matter most."""

    def __init__(self, group: Any, names: list[str]) -> None:
        read = indices(numbers(group, "read", None), len(names))
        sampled = numbers(group, "inputs", None, len(group["actual"]))
        at = numbers(group, "curve_inputs", len(sampled), None)
        values = numbers(group, "curves", *at.shape)
        if not at.size or len(read) < len(sampled):
            raise ValueError("the curves do not match the inputs")
        self.inputs_read = len(read)
        bands: Any = [None] * len(at)
        if BANDS[0] in group:
            bands = np.stack([numbers(group, name, *at.shape) for name in BANDS], axis=1)
        self.each = list(map(Curve, (text(names[i]) for i in read), sampled, at, values, bands))
        # With groups: each row's, and the first groups' curves along the first input.
        self.group = optional(group, "group", len(group["actual"]))
        self.group_curves = optional(group, "group_curves", None, at.shape[1])


class Predictions:
    """The chosen model on a sample of the rows. A class is its number."""

    def __init__(self, group: Any, classes: int) -> None:
        self.actual: Array = numbers(group, "actual", None)
        self.predicted: Array = numbers(group, "predicted", len(self.actual))
        self.is_test: Array = numbers(group, "is_test", len(self.actual)) != 0
        self.row = optional(group, "row", len(self.actual))
        self.sigma = optional(group, "sigma", len(self.actual))
        if classes:
            self.actual = indices(self.actual.astype(int), classes)
            self.predicted = indices(self.predicted.astype(int), classes)

    def sets(self) -> dict[str, Array]:
        """Which rows are in each set that has any."""
        both = {"training": ~self.is_test, "test": self.is_test}
        return {name: each for name, each in both.items() if each.any()}


class Pictures:
    """The middle of one image, of what is wanted of it, and of what the chosen filter gives."""

    def __init__(self, group: Any) -> None:
        self.height, self.width, planes = numbers(group, "shape", 3).tolist()
        rows, length = numbers(group, "input", None, None).shape
        if planes not in (1, 3) or not rows * length:
            raise ValueError("a picture has no pixels")
        self.images: dict[str, Array] = {
            name: numbers(group, name, rows, length).astype("u1").reshape(rows, -1, planes)
            for name in ("input", "wanted", "evolved")
        }
