"""/workers: how the evaluations of a slow problem went."""

from dataclasses import dataclass
from typing import Any

from ..words import counted, series
from .datasets import measures


@dataclass(frozen=True)
class Workers:
    count: int
    busy: float  # a share of their time, in the latest start
    answered: int
    crashes: int
    timeouts: int
    bad_answers: int
    reused: int
    abandoned: int = 0  # of the answers

    @property
    def failed(self) -> int:
        return self.crashes + self.timeouts + self.bad_answers

    @property
    def failures(self) -> str:
        """As in: 2 crashes and 1 timeout."""
        kinds = {
            f"{self.crashes:,} crash{'es' * (self.crashes != 1)}": self.crashes,
            counted(self.timeouts, "timeout"): self.timeouts,
            counted(self.bad_answers, "bad answer"): self.bad_answers,
        }
        return series([words for words, amount in kinds.items() if amount])


def read_workers(file: Any) -> Workers | None:
    if not (found := measures(file, "workers")):
        return None
    if not all(0 <= value < 2**63 for value in found.values()) or found["count"] < 1:
        raise ValueError("/workers has a figure that cannot be")
    outcomes = (found[key] for key in ("answered", "crashes", "timeouts", "bad_answers", "reused"))
    counts = map(int, (*outcomes, found.get("abandoned", 0)))
    return Workers(int(found["count"]), min(found["busy"], 1), *counts)
