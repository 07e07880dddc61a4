"""What the parts of one run share."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import util
from pathlib import Path

from skerry.command import Command

from ..figures import Entry
from ..program import Skerry

COMMAND = Command("skerry-bench")


@dataclass(frozen=True)
class Context:
    skerry: Skerry
    ceilings: Path
    backend: str
    points: list[str]
    seeds: int
    cores: int
    entries: Entry  # those measured so far
    instances: Path | None = None
    seconds: float | None = None  # for each run of `fit`
    earlier: Path | None = None  # a program to compare with, on the tables
    tables: Sequence[Path] = ()

    @property
    def on_gpu(self) -> bool:
        return self.backend == "cuda"

    @property
    def thread_counts(self) -> list[int]:
        return sorted({1, max(self.cores // 2, 1), self.cores})


def skip(what: str, why: str) -> None:
    COMMAND.say(f"skipped {what}: {why}")


def can_import(module: str, what: str) -> bool:
    """If not, says that `what` is skipped."""
    if not (found := util.find_spec(module)):
        skip(what, f"Python cannot import {module}")
    return bool(found)
