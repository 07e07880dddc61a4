"""Which ranks, and which period, a timeline shows."""

from dataclasses import dataclass

import numpy as np

from ..reader.datasets import Array
from ..reader.islands import Islands
from ..reader.timeline import Timeline, advances_in
from ..words import counted, ranges

ALL_RANKS_UP_TO, SOME_RANKS, MOST_RANKS = 8, 4, 64
EPOCHS, MOST_GENERATIONS, EVALUATIONS_A_WORKER = 3, 40, 60


@dataclass(frozen=True)
class Choice:
    """What the user asked for. An end that was left open is infinite."""

    ranks: list[range] | None = None
    seconds: tuple[float, float] | None = None
    generations: tuple[float, float] | None = None

    def ranks_among(self, ranks: int) -> list[int]:
        runs = self.ranks or [range(ranks)]
        return [rank for rank in range(ranks) if any(rank in run for run in runs)]


@dataclass(frozen=True)
class Window:
    ranks: list[int]
    spans: Array  # all that those ranks kept
    start: float
    end: float
    gaps: Array  # see Timeline.gaps

    def within(self, spans: Array) -> Array:
        return np.asarray(spans[(spans["end"] >= self.start) & (spans["start"] <= self.end)])


def default_ranks(timeline: Timeline, islands: Islands) -> list[int]:
    """All ranks, if they are few. Otherwise the one that waited least, since the others wait for
    it, with its main donors and some of its helpers."""
    if timeline.ranks <= ALL_RANKS_UP_TO:
        return list(range(timeline.ranks))
    busiest = int(timeline.total("wait")[: islands.deme_ranks].argmin())
    helpers = range(busiest + islands.deme_ranks, timeline.ranks, islands.deme_ranks)
    ranks = dict.fromkeys([busiest, *islands.donors_of(busiest), *range(SOME_RANKS)])
    return sorted({*list(ranks)[:SOME_RANKS], *helpers[:SOME_RANKS]})


def time_of(advances: Array, first: float, last: float) -> tuple[float, float]:
    """The period in which the demes ran the generations from `first` to `last`."""
    ends = advances["generation"]
    between = advances[(ends >= first) & (ends <= ends[ends >= last].min(initial=ends.max()))]
    return float(between["start"].min()), float(between["end"].max())


def missing_generations(advances: Array, interval: int, first: float, last: float) -> str:
    """Names the gap in the timeline that has all those generations, if any does."""
    ends = advances["generation"]
    before, after = ends[ends < first], ends[ends >= first]
    if len(before) and after.min() - interval >= last:
        return f"{before.max() + 1} to {after.min() - interval}"
    return ""


def generations_done(advances: Array) -> int:
    """The generation by which every rank has ended one of these."""
    firsts = np.unique(advances["rank"], return_index=True)[1]
    return int(advances["generation"][firsts].max())


def typical_epochs(advances: Array, interval: int, done: int) -> tuple[float, float]:
    """A few epochs that every rank kept, or the generations around the end of a long one. It takes
    the candidate of median length, to avoid both the warm-up and a pause for a checkpoint."""
    kept = min(
        int(advances["generation"][advances["rank"] == rank].max())
        for rank in set(advances["rank"].tolist())
    )
    whole_epochs = min(EPOCHS, MOST_GENERATIONS // interval)
    length = whole_epochs * interval if whole_epochs > 1 else MOST_GENERATIONS
    lead = 0 if whole_epochs > 1 else length // 2
    first = -(-(done + lead) // interval) * interval - lead
    starts = range(first, kept - length + 1, interval) or range(done, done + 1)
    tried = starts[:: -(-len(starts) // 9)]
    times = sorted(
        (time_of(advances, min(start + 1, kept), start + length) for start in tried),
        key=lambda time: time[1] - time[0],
    )
    return times[(len(times) - 1) // 2]


def few_evaluations(spans: Array, start: float, end: float) -> tuple[float, float]:
    """As much of a time as shows each evaluation, around the end of an advance near its middle."""
    evaluations = spans[(spans["worker"] > 0) & (spans["end"] >= start) & (spans["end"] <= end)]
    most = EVALUATIONS_A_WORKER * len(np.unique(evaluations["worker"]))
    if len(evaluations) <= most:
        return start, end
    length, ends = (end - start) * most / len(evaluations), advances_in(spans)["end"]
    middle = ends[abs(ends - (start + end) / 2).argmin()]
    first = float(np.clip(middle - length / 2, start, end - length))
    return first, first + length


def choose_window(
    timeline: Timeline, islands: Islands, interval: int, choice: Choice
) -> Window | str:
    """For a choice that holds no spans, it gives a reason that says what there is."""
    ranks = choice.ranks_among(timeline.ranks) if choice.ranks else default_ranks(timeline, islands)
    if not (ranks := ranks[:MOST_RANKS]):
        return f"it has {counted(timeline.ranks, 'rank')}, counted from 0, and --ranks names none"
    spans = timeline.spans(ranks)
    advances, done = advances_in(spans), timeline.resumed_from
    if min(ranks) >= islands.deme_ranks:
        advances = advances_in(timeline.spans({rank % islands.deme_ranks for rank in ranks}))
    if not len(advances) or not len(spans):
        return f"its timeline has no generations of rank {ranges(ranks)}"
    last, ended = int(advances["generation"].max()), float(spans["end"].max())
    gaps = timeline.gaps(ranks)
    if choice.generations:
        if choice.generations[0] > last or choice.generations[1] <= done:
            return f"--generations is outside its timeline, which has {done + 1} to {last}"
        if gap_there := missing_generations(advances, interval, *choice.generations):
            return f"its timeline keeps nothing of generations {gap_there}"
        start, end = time_of(advances, *choice.generations)
    elif choice.seconds:
        if choice.seconds[0] >= ended:
            return f"--seconds is outside its timeline, which has 0 to {ended:.4g}"
        start, end = max(choice.seconds[0], 0), min(choice.seconds[1], ended)
    else:
        whole = advances[advances["start"] >= gaps[:, 1].max(initial=-np.inf)]
        if len(gaps) and len(whole):
            advances, done = whole, generations_done(whole)
        start, end = few_evaluations(spans, *typical_epochs(advances, interval, done))
    if len(gap := gaps[(gaps[:, 0] <= start) & (end <= gaps[:, 1])]) and choice.seconds:
        return f"its timeline keeps nothing from {gap[0, 0]:.6g} to {gap[0, 1]:.6g} seconds"
    return Window(ranks, spans, start, max(end, start + 1e-9), gaps)
