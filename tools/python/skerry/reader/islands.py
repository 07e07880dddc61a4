"""/islands and /ranks: which demes are neighbours, and where each ran."""

import copy
from typing import Any

import numpy as np

from .datasets import Array, indices, numbers, optional, texts


class Islands:
    def __init__(self, file: Any, ranks: int) -> None:
        self.ranks = ranks
        self.rank_of: Array = indices(numbers(file, "islands/rank", None), ranks).astype(np.int32)
        self.demes = len(self.rank_of)
        self.edges: Array = indices(numbers(file, "islands/edges", None, 2), self.demes)
        # The generation after which a deme moved, the deme, its old rank and its new one.
        self.moves: Array = np.empty((0, 4), int)
        if "islands/moves" in file:
            self.moves = numbers(file, "islands/moves", None, 4).astype(int)
            indices(self.moves[:, 1], self.demes)
            indices(self.moves[:, 2:], ranks)
        self.weights = optional(file, "islands/weights", ranks)
        self.hosts, self.engines, self.cores, self.gpus = (
            texts(file["ranks"], key, ranks) for key in ("host", "engine", "cores", "gpu_uuid")
        )
        self.counts: Array = np.bincount(self.rank_of, minlength=ranks)  # at the end
        # The number of ranks that have demes. Any later rank r helps rank r % deme_ranks.
        self.deme_ranks = int(self.rank_of.max()) + 1

    def during(self, first: int, last: int) -> "Islands":
        """As placed in generation `last`, with the moves since `first`."""
        then = copy.copy(self)
        then.rank_of = self.rank_of.copy()
        for _, deme, old, _ in self.moves[self.moves[:, 0] >= last][::-1]:
            then.rank_of[deme] = old
        then.moves = self.moves[(self.moves[:, 0] >= first) & (self.moves[:, 0] < last)]
        return then

    def demes_of(self, ranks: list[int]) -> Array:
        """Those that were ever on the ranks."""
        left = self.moves[np.isin(self.moves[:, 2], ranks), 1]
        return np.union1d(np.flatnonzero(np.isin(self.rank_of, ranks)), left)

    def by_rank(self, amounts: Array, done: int, last: int) -> Array:
        """Sums the demes' amounts. That of a deme that moved is shared out by the generations,
        after `done` and up to `last`, that it ran on each rank."""
        sums = np.bincount(self.rank_of, amounts, self.ranks)
        generation, deme, old, new = self.moves.T
        before = amounts[deme] * (generation - done) / max(last - done, 1)
        return sums + np.bincount(old, before, self.ranks) - np.bincount(new, before, self.ranks)

    def edges_between(self, donors: Array, receivers: Array) -> Array:
        gives, takes = np.zeros((2, self.demes), bool)
        gives[donors] = takes[receivers] = True
        return np.asarray(self.edges[gives[self.edges[:, 0]] & takes[self.edges[:, 1]]])

    def donors_of(self, rank: int) -> list[int]:
        """The other ranks that donate to one, those with the most edges to it first."""
        inward = self.edges[(self.rank_of == rank)[self.edges[:, 1]], 0]
        edges = np.bincount(self.rank_of[inward], minlength=self.ranks)
        return [
            int(each) for each in np.argsort(-edges, kind="stable") if edges[each] and each != rank
        ]
