"""The rows of a timeline: each rank's host, any GPU, and the demes and workers that fit."""

from dataclasses import dataclass

import numpy as np

from ..reader.datasets import Array
from ..reader.islands import Islands
from ..words import shorten

MOST_DEMES = MOST_WORKERS = 64
RANK_ROW, DEME_ROW, GAP = 1.5, 1.0, 0.7  # heights


@dataclass(frozen=True)
class Row:
    y: float
    label: str
    is_rank: bool = False


def chosen_demes(islands: Islands, ranks: list[int]) -> Array:
    """If they are too many, those that border on another of the ranks come first."""
    demes = islands.demes_of(ranks)
    if len(demes) <= MOST_DEMES:
        return demes
    edges = islands.edges_between(demes, demes)
    borders = edges[islands.rank_of[edges[:, 0]] != islands.rank_of[edges[:, 1]]]
    demes = demes[np.argsort(~np.isin(demes, borders), kind="stable")]
    each = max(MOST_DEMES // 2 // len(ranks), 1)
    return np.sort(np.concatenate([demes[islands.rank_of[demes] == item][:each] for item in ranks]))


class Rows:
    """The arrays give the middle of a rank's or a deme's row, counting down; NaN if it has none.
    `of_worker` has only the workers that have one. A deme that moved has a row under each rank."""

    def __init__(self, islands: Islands, ranks: list[int], workers: int = 0) -> None:
        self.demes = chosen_demes(islands, ranks)
        self.edges = islands.edges_between(self.demes, self.demes)
        self.crossing = bool(np.diff(islands.rank_of[self.edges], axis=1).any())
        self.of_host, self.of_gpu = np.full((2, islands.ranks), np.nan)
        self.of_deme: Array = np.full(islands.demes, np.nan)
        self._of_moved: dict[tuple[int, int], float] = {}
        self.rows: list[Row] = []
        self.bands: list[tuple[float, float]] = []  # each rank's top and bottom
        self.height = 0.0
        for rank in ranks:
            top = self.height
            device = shorten(islands.engines[rank].split(" (")[0].split(",")[0], 10)
            name = f"rank {rank}" if islands.gpus[rank] else f"rank {rank}, {device}"
            if rank >= islands.deme_ranks and not workers:
                name = f"rank {rank}, helps {rank % islands.deme_ranks}"
            self.of_host[rank] = self._add(RANK_ROW, name, is_rank=True)
            if islands.gpus[rank]:
                self.of_gpu[rank] = self._add(RANK_ROW, device)
            for deme in self.demes[np.isin(self.demes, islands.demes_of([rank]))]:
                self.of_deme[deme] = self._add(DEME_ROW, f"deme {deme}")
                if deme in islands.moves[:, 1]:
                    self._of_moved[deme, rank] = self.of_deme[deme]
            self.bands.append((top, self.height))
            self.height += GAP
        top, lanes = self.height, min(workers, MOST_WORKERS) if 0 in ranks else 0
        self.of_worker: Array = np.array(
            [self._add(DEME_ROW, f"worker {at + 1}") for at in range(lanes)]
        )
        if lanes:
            self.bands.append((top, self.height))
            self.height += GAP

    def of(self, advances: Array) -> Array:
        """The row of each one's deme, under its rank."""
        y = self.of_deme[advances["deme"]]
        for (deme, rank), own in self._of_moved.items():
            y = np.where((advances["deme"] == deme) & (advances["rank"] == rank), own, y)
        return np.asarray(y)

    def _add(self, height: float, label: str, is_rank: bool = False) -> float:
        self.rows.append(Row(self.height + height / 2, label, is_rank))
        self.height += height
        return self.rows[-1].y
