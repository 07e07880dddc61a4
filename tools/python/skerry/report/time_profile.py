"""Where each rank's time went, over the latest start of a run."""

import copy
from dataclasses import dataclass

import numpy as np

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.timeline import UNTOTALLED

NOT_WORK = ("wait", "save", "move", "advance", "copy", "donate", "collect", "compile")
BESIDE_A_GPU = ("copy", "collect", "compile")  # the GPU goes on computing during these


class TimeProfile:
    """Each array has seconds for each rank."""

    def __init__(self, result: ResultFile) -> None:
        timeline, islands = result.timed
        self.on_gpu: Array = np.array([bool(gpu) for gpu in islands.gpus])
        self.kinds: dict[str, Array] = {
            kind: timeline.total(kind) * (~self.on_gpu if kind in BESIDE_A_GPU else 1)
            for kind in timeline.kinds
            if kind not in UNTOTALLED
        }
        self.work_kinds = [kind for kind in self.kinds if kind not in NOT_WORK]
        self.work = timeline.total(*self.work_kinds)
        spent = np.sum([np.zeros(timeline.ranks), *self.kinds.values()], axis=0)
        self.wall = max(result.last_evolve + float(self.of("save").max()), float(spent.max()), 1e-9)
        self.rest: Array = self.wall - spent
        # The host compiles while its GPU scores, so only what the GPU waits for is counted.
        if "compile" in self.kinds:
            self.kinds["compile"] = np.minimum(timeline.total("compile"), self.rest)
            self.rest = self.rest - self.kinds["compile"]

    def of_first(self, ranks: int) -> "TimeProfile":
        part = copy.copy(self)
        part.on_gpu, part.work, part.rest = (
            self.on_gpu[:ranks],
            self.work[:ranks],
            self.rest[:ranks],
        )
        part.kinds = {kind: seconds[:ranks] for kind, seconds in self.kinds.items()}
        return part

    def of(self, kind: str) -> Array:
        return self.kinds.get(kind, np.zeros(len(self.on_gpu)))

    def share(self, seconds: Array) -> float:
        """Of all the ranks' time."""
        return float(seconds.mean()) / self.wall


@dataclass(frozen=True)
class Finding:
    """One thing that took a run's time."""

    cause: str  # completes "Limited by"
    share: float  # of the time that it is a part of
    evidence: str
    advice: str = ""
