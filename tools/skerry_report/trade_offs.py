"""/front of a run with several objectives, all of which are minimised."""

from typing import Any

import numpy as np

from .datasets import Array, numbers, texts
from .words import list_start

MOST_OBJECTIVES, MOST_LISTED, LONGEST_SOLUTION = 8, 512, 100


class TradeOffs:
    """The points that no other beats in every objective, in the order of the first objective."""

    def __init__(self, group: Any) -> None:
        self.names = texts(group, "objective_names")
        self.points: Array = numbers(group, "objectives", None, len(self.names)).astype(float)
        if not 2 <= len(self.names) <= MOST_OBJECTIVES or not len(self.points):
            raise ValueError("/front has no trade-offs")
        stored, points = group["solution"], len(self.points)
        if stored.shape != (points,):
            raise ValueError("/front/solution has the wrong length")
        # One at a time, since each may be megabytes long.
        listed = np.linspace(0, points - 1, min(points, MOST_LISTED)).round().astype(int).tolist()
        self.solutions = {at: list_start(stored[at], LONGEST_SOLUTION) for at in listed}
