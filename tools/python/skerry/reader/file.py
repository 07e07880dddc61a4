"""One result file, opened. Its populations are never read."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from skerry.integrity import BadResult, open_checked

from .curves import Curves
from .datasets import reading
from .errors import BadInput
from .history import History
from .islands import Islands
from .layout import Layout
from .summary import Pictures, Predictions, Summary
from .timeline import Timeline
from .words import text


class Result:
    """Each part but the summary is None if the file lacks it."""

    def __init__(self, file: Any, path: Path, label: str) -> None:
        self.label, self.path = label, text(path)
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
    def last_evolve(self) -> float:
        """The seconds of evolution in the start that the timeline describes; 0 if unknown."""
        if not self.timeline or not self.timeline.resumed_from:
            return self.summary.evolve
        if not self.history:
            return 0
        known = [0, *self.history.generations], [0, *self.history.seconds]
        return self.summary.evolve - float(np.interp(self.timeline.resumed_from, *known))


@contextmanager
def open_result(path: Path, label: str) -> Iterator[Result]:
    with ExitStack() as stack:
        try:
            file = stack.enter_context(open_checked(path))
        except BadResult as failure:
            raise BadInput(f"{text(path)} {failure}") from failure
        except OSError as failure:
            raise BadInput(f"cannot read {text(path)}: {failure.strerror or failure}") from failure
        with reading(text(path)):
            result = Result(file, path, label)
        yield result


def label_results(paths: list[Path]) -> dict[Path, str]:
    """Each file once, with as much of the end of its path as tells it from the others."""
    files: dict[str, Path] = {}
    for path in paths:
        files.setdefault(os.path.realpath(path), path)
    parts = {path: Path(os.path.abspath(path)).parts for path in files.values()}
    endings = Counter(own[first:] for own in parts.values() for first in range(len(own)))

    def label(path: Path) -> str:
        own = parts[path]
        unique = (own[at:] for at in reversed(range(len(own))) if endings[own[at:]] == 1)
        return text(Path(*next(unique, path.parts)))

    return {path: label(path) for path in parts}
