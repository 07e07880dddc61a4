"""What a reader must know before trusting a result's times."""

from collections import Counter

import numpy as np

from ..reader.file import ResultFile
from ..words import counted, duration


def clocks(result: ResultFile) -> str:
    assert result.timeline and result.islands
    errors, hosts = result.timeline.clock_error, len(set(result.islands.hosts))
    if result.timeline.ranks == 1:
        return "There is one rank, and so one clock."
    if errors is not None and not errors.any():
        return "All ranks had one clock."
    if errors is not None and np.isfinite(errors).all():
        return (
            f"The clocks of {counted(hosts, 'host')} were aligned: all times are on rank 0's, to "
            f"within {duration(float(errors.max()))}."
        )
    return (
        f"The ranks' clocks, on {counted(hosts, 'host')}, were aligned only by a barrier at the "
        "start. They may differ by the time that a message takes"
        f"{', and drift apart' if hosts > 1 else ''}."
    )


def roles(result: ResultFile) -> list[str]:
    """How to read the spans, where not every rank simply evolves its own demes."""
    assert result.islands
    if result.summary.workers:
        others = " The other ranks only serve their own workers." * (result.summary.ranks > 1)
        return [f"Rank 0 holds all demes, and waits while the workers evaluate.{others}"]
    if result.islands.deme_ranks < result.islands.ranks:
        return ["A rank's scoring and improving include waiting for the ranks that help it."]
    return []


def timeline_caveats(result: ResultFile) -> list[str]:
    timeline, islands = result.timed
    notes = []
    if timeline.resumed_from:
        notes.append(
            f"The run was resumed after generation {timeline.resumed_from:,}. The timeline, the "
            "ranks and their shares of time cover only its last start."
        )
    if dropped := int(timeline.dropped.sum()):
        windows = len(timeline.gaps(range(timeline.ranks)))
        notes.append(
            f"The timeline keeps the run's end, and {counted(windows, 'window')} spread evenly "
            f"over the rest. It drops {counted(dropped, 'span')}, which the shares of time count."
            if windows
            else f"The timeline keeps the run's start. It drops {counted(dropped, 'later span')}, "
            "which the shares of time count."
        )
    if len(moves := islands.moves):
        notes.append(
            f"Demes made {counted(len(moves), 'move')} to faster ranks, the last after generation "
            f"{moves[-1, 0]:,}. Where a deme has the colour of a rank, that is its last."
        )
    sharers = max(Counter(filter(None, islands.gpus)).values(), default=0)
    if sharers > 1:
        notes.append(
            f"Up to {sharers} ranks shared a GPU, so a span there may include other ranks' turns."
        )
    return notes
