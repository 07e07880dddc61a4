"""/islands and /ranks: which demes are neighbours, and where each ran."""

from typing import Any

import numpy as np

from .datasets import Array, indices, numbers, optional, texts


class Islands:
    def __init__(self, file: Any, ranks: int) -> None:
        self.ranks = ranks
        self.rank_of: Array = indices(numbers(file, "islands/rank", None), ranks).astype(np.int32)
        self.demes = len(self.rank_of)
        self.edges: Array = indices(numbers(file, "islands/edges", None, 2), self.demes)
        self.weights = optional(file, "islands/weights", ranks)
        self.hosts, self.engines, self.cores, self.gpus = (
            texts(file["ranks"], key, ranks) for key in ("host", "engine", "cores", "gpu_uuid")
        )
        self.counts: Array = np.bincount(self.rank_of, minlength=ranks)
        # The number of ranks that have demes. Any later rank r helps rank r % deme_ranks.
        self.deme_ranks = int(self.rank_of.max()) + 1

    def demes_of(self, ranks: list[int]) -> Array:
        return np.flatnonzero(np.isin(self.rank_of, ranks))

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
