"""/timeline. A large run has tens of millions of spans, so they are read a rank at a time."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from .datasets import Array, dataset, indices, numbers, optional, texts
from .integrity import reading

SPAN = np.dtype(
    [("start", "f8"), ("end", "f8"), ("generation", "i8")]
    + [("rank", "i4"), ("kind", "i4"), ("deme", "i4"), ("worker", "i4"), ("on_device", "?")]
)
BLOCK, MOST_GAPS = 1 << 20, 1 << 15
UNTOTALLED = ("advance", "evaluate")  # spans of a deme or a worker, which overlap a rank's own


class Timeline:
    def __init__(self, group: Any, name: str, ranks: int, demes: int) -> None:
        self._name, self._demes = name, demes
        self.ranks = ranks
        self.kinds = texts(group, "kinds")
        self.seconds: Array = numbers(group, "seconds", ranks, len(self.kinds))
        self.dropped: Array = numbers(group, "dropped", ranks)
        self.clock_error = optional(group, "clock_error", ranks)
        self._windows = np.zeros((ranks, 3))
        if "windows" in group:
            self._windows = numbers(group, "windows", ranks, 3)
        length = len(dataset(group, "rank", None))
        keys = [key for key in SPAN.names or () if key != "worker" or key in group]
        self._columns = {key: dataset(group, key, length) for key in keys}
        if not (np.isfinite(self.seconds).all() and np.isfinite(self._windows).all()):
            raise ValueError("a total or a window is not finite")

    @cached_property
    def _offsets(self) -> Array:
        """Where each rank's spans begin; the file has them in the order of their ranks."""
        column, counts = self._columns["rank"], np.zeros(self.ranks, int)
        for first in range(0, len(column), BLOCK):
            block = indices(column[first : first + BLOCK], self.ranks)
            counts += np.bincount(block, minlength=self.ranks)
        return np.concatenate([[0], np.cumsum(counts)])

    def spans(self, ranks: Iterable[int]) -> Array:
        """All that those ranks kept, as SPANs."""
        parts = [np.empty(0, SPAN)]
        with reading(self._name):
            for rank in ranks:
                first, last = self._offsets[rank : rank + 2]
                spans = np.zeros(last - first, SPAN)
                for key, column in self._columns.items():
                    spans[key] = column[first:last]
                indices(spans["kind"], len(self.kinds))
                indices(spans["deme"] + 1, self._demes + 1)
                if (spans["rank"] != rank).any() or not np.isfinite(
                    spans["end"] - spans["start"]
                ).all():
                    raise ValueError("a span is out of order, or has no time")
                parts.append(spans)
        return np.concatenate(parts)

    def gaps(self, ranks: Iterable[int]) -> Array:
        """The start and end of each period in which one of those ranks lacks spans."""
        windows = self._windows[list(ranks)]
        period, length, whole_from = windows[(windows > 0).all(axis=1)].T
        if not len(period):
            return np.empty((0, 2))
        count = np.clip(np.ceil(whole_from.max() / period.max()), 1, MOST_GAPS)
        starts = np.arange(count) * period.max()
        ends = np.minimum(np.append(starts[1:], np.inf), whole_from.max())
        gaps = np.column_stack([starts + length.min(), ends])
        return np.asarray(gaps[gaps[:, 0] < gaps[:, 1]])

    def is_kind(self, spans: Array, kind: str) -> Array:
        return np.asarray(spans["kind"] == (self.kinds.index(kind) if kind in self.kinds else -1))

    def total(self, *kinds: str) -> Array:
        """Each rank's seconds in those of the kinds that the file has."""
        return np.asarray(self.seconds[:, [kind in kinds for kind in self.kinds]].sum(axis=1))

    @cached_property
    def resumed_from(self) -> int:
        """The generations that were done before the start that this timeline describes."""
        spans = self.spans([0])
        scored = spans["generation"][self.is_kind(spans, "score")]
        return max(int(scored.min()) - 1, 0) if len(scored) else 0


def advances_in(spans: Array) -> Array:
    """The spans of kind `advance`. In each, one deme runs the generations between two votes."""
    return np.asarray(spans[(spans["deme"] >= 0) & (spans["worker"] == 0)])
