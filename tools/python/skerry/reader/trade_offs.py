"""/front of a run with several objectives, in the user's units."""

from typing import Any

import numpy as np

from ..words import list_start, named_start, series, shorten
from .datasets import Array, numbers, texts

MOST_OBJECTIVES, MOST_LISTED, LONGEST_SOLUTION, LONGEST_NAMED = 8, 512, 100, 300


class TradeOffs:
    """The points that no other beats in every objective, the best in the first objective first."""

    def __init__(self, group: Any, goals: list[str], has_names: bool) -> None:
        """One goal holds for all objectives, and with none they are minimised."""
        self.names = texts(group, "objective_names")
        self.points: Array = numbers(group, "objectives", None, len(self.names)).astype(float)
        if not 2 <= len(self.names) <= MOST_OBJECTIVES or not len(self.points):
            raise ValueError("/front has no trade-offs")
        self.maximised = [goal.startswith("max") for goal in goals] or [False]
        self.maximised *= len(self.names) if len(goals) < 2 else 1
        if len(self.maximised) != len(self.names):
            raise ValueError("/front has not the job's objectives")
        stored, points = group["solution"], len(self.points)
        if stored.shape != (points,):
            raise ValueError("/front/solution has the wrong length")
        # One at a time, since each may be megabytes long.
        listed = np.linspace(0, points - 1, min(points, MOST_LISTED)).round().astype(int).tolist()
        start, most = (named_start, LONGEST_NAMED) if has_names else (list_start, LONGEST_SOLUTION)
        self.solutions = {at: start(stored[at], most) for at in listed}

    def named(self, maximised: bool) -> list[str]:
        return [
            name for name, each in zip(self.names, self.maximised, strict=True) if each == maximised
        ]

    @property
    def directions(self) -> str:
        """Which way is better, as a sentence without its end."""
        higher, lower = (
            series([shorten(each, 30) for each in self.named(way)]) for way in (True, False)
        )
        if higher and lower:
            return f"Higher is better in {higher}, and lower in {lower}"
        return f"{'Higher' if higher else 'Lower'} is better"
