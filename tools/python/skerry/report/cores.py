"""Whether a host's ranks had more threads than cores, which distorts every other time."""

import re
from collections import Counter

from ..reader.islands import Islands
from ..words import counted, shorten
from .time_profile import Finding

LONGEST_LIST = 127  # Skerry cuts a list of cores short here
MOST_CORES = 1 << 16


def cores_in(listed: str) -> set[int] | None:
    """Of a list such as 0-3,8. None if it is not whole."""
    runs = [re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", part) for part in listed.split(",")]
    if len(listed) >= LONGEST_LIST or not all(runs):
        return None
    ends = [(int(run[1]), min(int(run[2] or run[1]), MOST_CORES)) for run in runs if run]
    return {core for first, last in ends for core in range(first, last + 1)} or None


def threads_of(engine: str) -> int:
    """One thread drives a GPU."""
    found = re.match(r"CPU, ([0-9]{1,9}) thread", engine)
    return int(found[1]) if found else 1


def too_few_cores(islands: Islands) -> Finding | None:
    threads: Counter[str] = Counter()
    lists: dict[str, set[str]] = {}
    for host, engine, listed in zip(islands.hosts, islands.engines, islands.cores, strict=True):
        threads[host] += threads_of(engine)
        lists.setdefault(host, set()).add(listed)
    crowded = {}
    for host, listed_cores in lists.items():
        sets = [*map(cores_in, listed_cores)]
        cores = len({core for each in sets for core in each or ()})
        if all(sets) and threads[host] > cores:
            crowded[host] = cores
    if not crowded:
        return None
    worst = min(crowded, key=lambda host: crowded[host] / threads[host])
    others = f", and {counted(len(crowded) - 1, 'other host')} had too few" * (len(crowded) > 1)
    return Finding(
        "too few cores",
        1 - crowded[worst] / threads[worst],
        f"On {shorten(worst, 40)}, {counted(threads[worst], 'thread')} shared "
        f"{counted(crowded[worst], 'core')}{others}. Every span there may include other threads' "
        "turns, so the shares of time say little.",
        "Use fewer ranks or threads on a host, or bind the ranks to more cores.",
    )
