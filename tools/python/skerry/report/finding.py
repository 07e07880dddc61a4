"""One thing that took a run's time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    cause: str  # completes "Limited by"
    share: float  # of the time that it is a part of
    evidence: str
    advice: str = ""
