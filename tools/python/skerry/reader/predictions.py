"""The chosen model's curve along each input that matters most, and the sampled rows' inputs."""

from dataclasses import dataclass
from typing import Any

from .datasets import Array, indices, numbers, packed_texts


@dataclass(frozen=True)
class Curve:
    name: str  # of the input
    sampled: Array  # the input on each sampled row
    at: Array  # rising values of it
    values: Array  # the model there, with the other inputs at their medians


class Curves:
    def __init__(self, file: Any) -> None:
        group, names = file["predictions"], packed_texts(file, "problem/names")[:-1]
        read = indices(numbers(group, "read", None), len(names))
        sampled = numbers(group, "inputs", None, len(group["actual"]))
        at = numbers(group, "curve_inputs", len(sampled), None)
        values = numbers(group, "curves", *at.shape)
        if not at.size or len(read) < len(sampled):
            raise ValueError("the curves do not match the inputs")
        self.inputs_read = len(read)
        self.each = list(map(Curve, (names[i] for i in read), sampled, at, values))
