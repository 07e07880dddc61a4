"""Donations. A timeline lacks them, but they follow from the edges and the demes' spans."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..reader.datasets import Array


@dataclass(frozen=True)
class Transfer:
    """The donations after one generation. For each, `donors` has the span at whose end it left,
    and `receivers` the span at whose start it was taken in."""

    generation: int
    donors: Array
    receivers: Array

    def came_last(self, among: Array) -> Array:
        """Marks, among those marked, each receiver's donation that was the last to be ready."""
        order = np.flatnonzero(among)
        order = order[np.argsort(-self.donors["end"][order], kind="stable")]
        last = np.zeros(len(among), bool)
        last[order[np.unique(self.receivers["deme"][order], return_index=True)[1]]] = True
        return last


def transfers(advances: Array, edges: Array, interval: int) -> Iterator[Transfer]:
    """In order of generation, along those edges whose two advances were both recorded."""
    if not len(advances) or not len(edges):
        return
    advances = advances[np.lexsort((advances["start"], advances["deme"]))]
    # After a checkpoint a deme donates again, from an empty span. The receiver takes that one.
    before, after = advances[:-1], advances[1:]
    goes_on = (before["deme"] == after["deme"]) & (after["generation"] > before["generation"])
    gives = np.append(goes_on | (before["deme"] != after["deme"]), True)
    places = np.flatnonzero(
        gives & (advances["generation"] % interval == 0) & (advances["generation"] > 0)
    )
    places = places[np.argsort(advances["generation"][places], kind="stable")]
    generations, firsts = np.unique(advances["generation"][places], return_index=True)
    # The next span may be from after a gap in the timeline.
    has_next = np.append(goes_on & (after["generation"] <= before["generation"] + interval), False)
    demes = int(max(advances["deme"].max(), edges.max())) + 1
    for generation, at_generation in zip(
        generations.tolist(), np.split(places, firsts[1:]), strict=False
    ):
        place = np.full(demes, -1)
        place[advances["deme"][at_generation]] = at_generation
        donor, receiver = place[edges[:, 0]], place[edges[:, 1]]
        whole = (donor >= 0) & (receiver >= 0) & has_next[receiver]
        if whole.any():
            yield Transfer(generation, advances[donor[whole]], advances[receiver[whole] + 1])
