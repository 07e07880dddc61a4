"""Checks that runs which must give the same answer did."""

from collections import Counter
from dataclasses import dataclass, field

from ..words import counted
from .columns import Row
from .groups import grouped
from .messages import spelled
from .table import axes_of, distinct

TIMED = "stop.time ended each at a generation that no other run of its job reached"
FAST = "under math: fast, no other run of its job used the same model of GPU and evaluator"
ALONE = "no other run has the same job and seed"


@dataclass
class Verdict:
    compared: int = 0
    groups: int = 0
    differences: list[list[Row]] = field(default_factory=list)
    unchecked: Counter[str] = field(default_factory=Counter)  # runs, by the reason


def arithmetic(row: Row) -> str:
    """A CPU is always exact."""
    exact = not row["arithmetic"].startswith("fast") or row["device"] == "cpu"
    return "exact" if exact else f"{row['arithmetic']} on {row['device']}"


def check(rows: list[Row]) -> Verdict:
    verdict = Verdict()
    finished = [row for row in distinct(rows) if row["status"] == "finished"]
    for same_search in grouped(finished, ["search", "seed"]).values():
        for kind in dict.fromkeys(map(arithmetic, same_search)):
            alike = [row for row in same_search if arithmetic(row) == kind]
            # With no time limit, the generation at which a run ends is part of its answer.
            for group in grouped(alike, ["generations"] if alike[0]["time_limit"] else []).values():
                if len(group) == 1:
                    reason = ALONE if len(same_search) == 1 else FAST if len(alike) == 1 else TIMED
                    verdict.unchecked[reason] += 1
                    continue
                verdict.compared += len(group)
                verdict.groups += 1
                if len(grouped(group, ["digest", "generations"])) > 1:
                    verdict.differences.append(group)
    return verdict


def describe(group: list[Row]) -> list[str]:
    """A line for each answer, with the first run that gave it."""
    columns = ["machine", *axes_of(group), "ranks", "threads", "seed", "repeat"]
    columns += ["version", "build"] if len(grouped(group, ["build"])) > 1 else []
    return [
        f"{digest} at generation {generations}: "
        + spelled({column: runs[0].get(column, "") for column in columns})
        + (f", and {len(runs) - 1} more" if runs[1:] else "")
        for (digest, generations), runs in grouped(group, ["digest", "generations"]).items()
    ]


def summary(verdict: Verdict) -> list[str]:
    """Lines that read well both as they are and as Markdown."""
    groups = f"{counted(verdict.groups, 'group')} of runs that must give one answer"
    if verdict.differences:
        lines = [f"DIGESTS DIFFER in {len(verdict.differences)} of {groups}."]
    elif verdict.groups:
        lines = [f"Digests agree: {counted(verdict.compared, 'run')}, in {groups}."]
    else:
        lines = ["No digests could be compared."]
    for group in verdict.differences:
        first, *others = describe(group)
        lines += [f"- {first}", *(f"  - but {line}" for line in others)]
    for reason, count in verdict.unchecked.items():
        lines.append(f"- Not checked: {counted(count, 'run')}; {reason}.")
    return lines
