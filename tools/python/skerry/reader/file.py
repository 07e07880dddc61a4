"""One result file, opened. Its populations are never read."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..words import text
from .history import History
from .integrity import open_checked, reading
from .islands import Islands
from .layout import Layout
from .predictions import Curves, Pictures, Predictions
from .summary import Summary
from .timeline import Timeline


class ResultFile:
    """Each part but the summary is None if the file lacks it."""

    def __init__(self, file: Any, location: str, label: str) -> None:
        self.hdf5, self.location, self.label = file, location, label
        self.path = text(location)  # for messages
        self.summary = summary = Summary(file)
        self.interval = int(summary.setting("islands.interval"))
        self.history = History(file["fitness"], self.path) if "fitness" in file else None
        self.islands = Islands(file, summary.ranks) if "islands" in file else None
        self.pictures, self.predictions, self.timeline = None, None, None
        self.layout = Layout(file) if "problem/sheet" in file else None
        if "predictions/evolved" in file:
            self.pictures = Pictures(file["predictions"])
        elif "predictions" in file:
            self.predictions = Predictions(file["predictions"], len(summary.classes))
        self.curves = Curves(file) if "predictions/curves" in file else None
        if self.islands and "timeline" in file:
            self.timeline = Timeline(file["timeline"], self.path, summary.ranks, self.islands.demes)
        if self.interval < 1 or (
            self.history and self.islands and self.history.demes != self.islands.demes
        ):
            raise ValueError("the parts disagree")

    @property
    def timed(self) -> tuple[Timeline, Islands]:
        """The timeline and the islands, for callers that need both."""
        if not (self.timeline and self.islands):
            raise ValueError("the result has no timeline")
        return self.timeline, self.islands

    @property
    def last_evolve(self) -> float:
        """The seconds of evolution in the start that the timeline describes; 0 if unknown."""
        if not self.timeline or not self.timeline.resumed_from:
            return self.summary.evolve
        if not self.history:
            return 0
        known = [0, *self.history.generations], [0, *self.history.seconds]
        return self.summary.evolve - float(np.interp(self.timeline.resumed_from, *known))


@contextmanager
def open_result(path: str | os.PathLike[str], label: str = "") -> Iterator[ResultFile]:
    """`label` is a short name for headings and legends."""
    name = text(os.fspath(path))
    with open_checked(path) as file:
        with reading(name):
            result = ResultFile(file, os.fspath(path), label)
        yield result
