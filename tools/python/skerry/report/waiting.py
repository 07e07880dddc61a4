"""Why ranks waited: for a busier one, at a barrier, for messages, or for each other in turn."""

from itertools import islice

import numpy as np

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.timeline import advances_in
from ..words import counted, duration, percent, shorten
from .donations import transfers
from .time_profile import Finding, TimeProfile

SAMPLED_RANKS, SAMPLED_DONORS, SAMPLED_EPOCHS = 4, 16, 300
MORE_DEMES = "Give each rank more demes, so that it has others to work on meanwhile."


def busiest_rank(result: ResultFile, profile: TimeProfile, busy: Array, share: float) -> Finding:
    """Compares it with the ranks that were clearly less busy."""
    timeline, islands = result.timed
    rank = int(busy.argmax())
    others = busy < busy[rank] - (busy[rank] - busy.mean()) / 2
    name = f"rank {rank} ({shorten(islands.hosts[rank], 64)}; {shorten(islands.engines[rank], 64)})"
    evidence = (
        f"The ranks spent {percent(share)} of their time waiting for {name}, which was busy for "
        f"{duration(busy[rank])}, against {duration(busy[others].mean())} for the others."
    )
    if peers := int((~others).sum()) - 1:
        evidence += (
            f" {counted(peers, 'more rank')} {'was' if peers == 1 else 'were'} nearly as busy."
        )

    def ratio(values: Array) -> float:
        return float(values[rank] / values[others].mean()) if values[others].any() else 1.0

    def explains(values: Array) -> bool:
        return ratio(values) > 1 and ratio(values) ** 2 >= ratio(busy)

    collect = profile.of("collect")
    if collect[rank] - collect[others].mean() > (busy[rank] - busy[others].mean()) / 2:
        evidence += f" It spent {duration(collect[rank])} recording the ranks' reports."
        advice = "Use fewer and larger demes, which leave less to record."
        return Finding(f"rank {rank}, which records for all", share, evidence, advice)
    if islands.deme_ranks < islands.ranks:
        group_sizes = np.bincount(np.arange(islands.ranks) % islands.deme_ranks)
        if group_sizes[rank] < group_sizes[others].mean():
            evidence += (
                f" It had {counted(group_sizes[rank] - 1, 'helper')}, against "
                f"{group_sizes[others].mean() - 1:.3g}."
            )
            advice = "Make the ranks a multiple of islands.demes."
            return Finding(f"rank {rank}, which had fewer helpers", share, evidence, advice)
        advice = "With more demes than ranks, quick and slow demes even out."
        return Finding(f"rank {rank}, whose deme took longer", share, evidence, advice)
    generations = timeline.resumed_from, result.summary.generations
    work = demes = islands.by_rank(np.ones(islands.demes), *generations)
    if result.history and (done := result.history.work_after(timeline.resumed_from)).any():
        work = islands.by_rank(done, *generations)
    dynamic = result.summary.setting("islands.placement") == "dynamic"
    weighted = islands.weights is not None and np.ptp(islands.weights) > 0
    if explains(demes):
        evidence += (
            f" It had {counted(round(demes[rank]), 'deme')}, against {demes[others].mean():.3g}."
        )
        advice = (
            "Set islands.weights: measured, or give each rank more demes."
            if weighted
            else "Make islands.demes a multiple of the ranks, or give each rank more demes."
        )
    elif explains(work):
        evidence += f" Its demes' programs took {ratio(work):.2g} times the operations."
        advice = "Give each rank more demes, so that large and small programs even out."
        if demes[rank] > 1 and result.summary.setting("islands.placement") != "scattered":
            advice += " Neighbours grow alike, so islands.placement: scattered may also help."
    else:
        same = "as many evaluations" if result.summary.has_lists else "the same work"
        evidence += f" For {same} it took {ratio(busy) / (ratio(work) or 1):.2g} times as long."
        advice = "Set islands.placement: dynamic, so that slower ranks get fewer demes."
        if dynamic:
            advice = "Demes move off a rank that stays slow; islands.weights starts it with fewer."
        if demes[rank] < 4:
            advice += " That needs more demes a rank."
        return Finding(f"rank {rank}, which was slower", share, evidence, advice)
    return Finding(f"rank {rank}, which had more work", share, evidence, advice)


def share_in_transit(result: ResultFile, profile: TimeProfile) -> float | None:
    """Of the waits for donations, the share that came after the last donor had ended its epoch.
    It looks at the ranks that waited most, and gives None if they never waited for a donation."""
    timeline, islands = result.timed
    waited = in_transit = 0.0
    for rank in np.argsort(-profile.of("wait"))[:SAMPLED_RANKS].tolist():
        donors = islands.donors_of(rank)[:SAMPLED_DONORS]
        spans = timeline.spans([rank, *donors])
        of_rank = spans[spans["rank"] == rank]
        waits, starts = (
            of_rank[timeline.is_kind(of_rank, "wait")],
            np.unique(advances_in(of_rank)["start"]),
        )
        edges = islands.edges_between(islands.demes_of(donors), islands.demes_of([rank]))
        ready = np.full(len(starts) + 1, np.nan)  # when each batch's last donor had ended
        for transfer in islice(
            transfers(advances_in(spans), edges, result.interval), SAMPLED_EPOCHS
        ):
            inward = (transfer.receivers["rank"] == rank) & (transfer.donors["rank"] != rank)
            batches = np.searchsorted(starts, transfer.receivers["start"][inward])
            np.fmax.at(ready, batches, transfer.donors["end"][inward])
        ready = ready[np.searchsorted(starts, waits["end"])]
        waits, ready = waits[np.isfinite(ready)], ready[np.isfinite(ready)]
        waited += (waits["end"] - waits["start"]).sum()
        in_transit += np.maximum(waits["end"] - np.maximum(waits["start"], ready), 0).sum()
    return float(in_transit / waited) if waited > 0 else None


def explain_waiting(result: ResultFile, profile: TimeProfile) -> list[Finding]:
    """Shares out the time that ranks spent waiting and sending."""
    waiting, sending = profile.share(profile.of("wait")), profile.share(profile.of("donate"))
    busy = profile.work + profile.of("collect")
    # However fast the network, all wait for as long as the busiest rank works beyond the mean.
    uneven = min(profile.share(busy.max() - busy), waiting)
    findings = [busiest_rank(result, profile, busy, uneven)] if uneven > 1e-3 else []
    waiting -= uneven
    if result.summary.setting("islands.transfer") == "naive":
        evidence = (
            f"Waiting for all demes to end each epoch took {percent(waiting)} of the ranks' time"
            f"{', beyond what their unequal loads explain' if uneven >= 0.05 else ''}."
        )
        advice = "Set islands.transfer: smart, which gives the same answer without the barrier."
        findings.append(Finding("the barrier of naive transfers", waiting, evidence, advice))
        waiting = 0
    in_transit = share_in_transit(result, profile) if waiting > 0.01 else 1
    if in_transit is None:
        evidence = (
            f"The ranks spent {percent(waiting)} of their time waiting for each other's votes on "
            "when to stop, which keep any from running far ahead."
        )
        advice = "Larger demes, or more of them, put more work between votes."
        findings.append(Finding("waiting for votes", waiting, evidence, advice))
        in_transit = waiting = 0
    messages, turns = sending + waiting * in_transit, waiting * (1 - in_transit)
    return findings + [
        Finding(
            "waiting for messages",
            messages,
            f"The ranks spent {percent(messages)} of their time sending donations, or waiting for "
            "messages after the donors had ended their epoch.",
            f"{MORE_DEMES} A longer islands.interval or fewer islands.migrants sends less.",
        ),
        Finding(
            "waiting for neighbours",
            turns,
            f"The ranks spent {percent(turns)} of their time waiting for donors that were still at "
            "work, now on one rank and now on another.",
            MORE_DEMES,
        ),
    ]
