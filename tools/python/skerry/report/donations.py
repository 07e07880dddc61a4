"""Donations, which follow from the edges, the interval and the demes' legs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..reader.datasets import Array


@dataclass(frozen=True)
class Transfer:
    """The donations after one generation. Each leaves as one leg ends, and is taken in as another
    starts; the arrays have those two spans for each."""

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


def transfers(legs: Array, edges: Array, interval: int) -> Iterator[Transfer]:
    """In order of generation, along those edges whose two legs were both recorded."""
    if not len(legs) or not len(edges):
        return
    legs = legs[np.lexsort((legs["start"], legs["deme"]))]
    # After a checkpoint a deme donates again, from an empty leg; that donation is the one taken.
    before, after = legs[:-1], legs[1:]
    goes_on = (before["deme"] == after["deme"]) & (after["generation"] > before["generation"])
    gives = np.append(goes_on | (before["deme"] != after["deme"]), True)
    places = np.flatnonzero(gives & (legs["generation"] % interval == 0) & (legs["generation"] > 0))
    places = places[np.argsort(legs["generation"][places], kind="stable")]
    generations, firsts = np.unique(legs["generation"][places], return_index=True)
    has_next = np.append(goes_on, False)
    demes = int(max(legs["deme"].max(), edges.max())) + 1
    for generation, own in zip(generations.tolist(), np.split(places, firsts[1:]), strict=False):
        place = np.full(demes, -1)
        place[legs["deme"][own]] = own
        donor, receiver = place[edges[:, 0]], place[edges[:, 1]]
        whole = (donor >= 0) & (receiver >= 0) & has_next[receiver]
        if whole.any():
            yield Transfer(generation, legs[donor[whole]], legs[receiver[whole] + 1])
