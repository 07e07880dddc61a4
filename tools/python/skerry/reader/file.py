"""One result file, opened. Its populations are never read."""

import copy
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..words import text
from .circuit import Circuit
from .datasets import problem_names, target_groups
from .history import History
from .integrity import open_checked, reading
from .islands import Islands
from .layout import Layout
from .predictions import Curves, Pictures, Predictions
from .summary import Summary
from .timeline import Timeline
from .trajectories import Trajectories


class ResultFile:
    """Each part but the summary is None if the file lacks it."""

    def __init__(self, file: Any, location: str, label: str) -> None:
        self.hdf5, self.location, self.label = file, location, label
        self.path = text(location)  # for messages
        self.summary = summary = Summary(file)
        self.interval = int(summary.setting("islands.interval"))
        self.history = History(file["fitness"], self.path) if "fitness" in file else None
        self.islands = Islands(file, summary.ranks) if "islands" in file else None
        self.timeline = None
        self.layout = Layout(file) if "problem/sheet" in file else None
        self.circuit = (
            Circuit(file, summary) if summary.setting("problem.type") == "circuit" else None
        )
        self._read_predictions(file)
        if self.islands and "timeline" in file:
            self.timeline = Timeline(file["timeline"], self.path, summary.ranks, self.islands.demes)
        if self.interval < 1 or (
            self.history and self.islands and self.history.demes != self.islands.demes
        ):
            raise ValueError("the parts disagree")
        self.targets: list[ResultFile] = []  # if each has its own answer
        self.targets = [self._of_target(*each) for each in enumerate(target_groups(file))]

    def _read_predictions(self, group: Any) -> None:
        """`group` is the file, or a target's."""
        self.pictures, self.predictions, self.curves = None, None, None
        self.trajectories: Trajectories | None = None
        if "predictions/evolved" in group:
            self.pictures = Pictures(group["predictions"])
        elif "predictions/trajectories" in group:
            self.trajectories = Trajectories(group)
        elif "predictions" in group:
            self.predictions = Predictions(group["predictions"], len(self.summary.classes))
        if "predictions/curves" in group:
            self.curves = Curves(group["predictions"], problem_names(self.hdf5)[0])

    def _of_target(self, number: int, group: Any) -> "ResultFile":
        """The result with one target's answer, predictions and history."""
        alone = copy.copy(self)
        alone.summary = self.summary.targets[number]
        alone._read_predictions(group)
        if self.history and not self.summary.is_joint:
            parts = len(self.summary.targets)
            alone.history = History(self.hdf5["fitness"], self.path, number, parts)
        return alone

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
