"""/fitness: a row for each recorded generation, and a column for each deme."""

from functools import cached_property
from typing import Any

import numpy as np

from .datasets import Array, dataset, numbers
from .integrity import reading

MEASURES = ("best", "mean", "size", "diversity", "gp_ops", "seconds")
MOST_DRAWN = 400


class History:
    def __init__(self, group: Any, name: str, part: int = 0, parts: int = 1) -> None:
        """Of the demes of one target, if the run has several `parts`."""
        self._name = name
        self.generations: Array = numbers(group, "generation", None).astype(np.int64)
        rows = len(self.generations)
        columns: int = dataset(group, "best", rows, None).shape[1]
        self._tables = {key: dataset(group, key, rows, columns) for key in MEASURES}
        self.demes = columns // parts
        self.columns = slice(part * self.demes, (part + 1) * self.demes)
        if not rows or not columns or columns % parts:
            raise ValueError("/fitness is empty, or lacks demes")

    def read(self, measure: str, rows: slice | Array = slice(None)) -> Array:
        with reading(self._name):
            table = self._tables[measure]
            # HDF5 is far slower to pick scattered rows than to give them all.
            found = table[rows] if isinstance(rows, slice) else table[()][rows]
            return np.asarray(found[:, self.columns], float)

    @property
    def stride(self) -> int:
        """The generations between rows: more than 1 if the record was thinned."""
        return int(np.diff(self.generations).max(initial=1))

    @cached_property
    def drawn(self) -> Array:
        """As many rows as a figure can show, with the first and the last."""
        rows = len(self.generations)
        return np.linspace(0, rows - 1, min(rows, MOST_DRAWN)).round().astype(int)

    @cached_property
    def seconds(self) -> Array:
        """When the last deme scored each row, in seconds of evolution over all starts."""
        return np.asarray(np.maximum.accumulate(self.read("seconds").max(axis=1)))

    def work_after(self, generation: int) -> Array:
        """Each deme's GPops in the rows after a generation."""
        first = int(np.searchsorted(self.generations, generation, "right"))
        return np.asarray(self.read("gp_ops", slice(first, None)).sum(axis=0))
