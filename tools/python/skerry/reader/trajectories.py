"""/predictions/trajectories: observations of a system, and its equations' curves through them."""

from typing import Any

from ..words import text
from .datasets import Array, indices, numbers, packed_texts, problem_names


class Trajectories:
    def __init__(self, file: Any) -> None:
        group = file["predictions/trajectories"]
        inputs, derivatives = problem_names(file)
        self.states = [*map(text, inputs[: len(derivatives)])]
        (self.time_name,) = map(text, packed_texts(file, "problem/time"))
        self.labels = [*map(text, packed_texts(file, "problem/trajectory_groups")[1:])] or [""]
        self.time: Array = numbers(group, "time", None)
        rows, states = len(self.time), len(self.states)
        self.trajectory = indices(numbers(group, "trajectory", rows), len(self.labels))
        self.observed: Array = numbers(group, "observed", rows, states)
        self.fitted: Array = numbers(group, "fitted", rows, states)
        self.curves: Array = numbers(group, "curves", None, states + 2)  # trajectory, time, states
        if not rows or not states:
            raise ValueError("there are no trajectories")
