"""What limited a run, in a few sentences."""

from collections import Counter

import numpy as np

from ..reader.file import ResultFile
from ..reader.islands import Islands
from ..reader.summary import Summary
from ..words import counted, duration, percent, series
from .cores import too_few_cores
from .time_profile import Finding, TimeProfile
from .waiting import explain_waiting
from .worker_verdict import evaluations, failed_evaluations, idle_workers, starting_workers

# The least share of the time at which a loss is the limit, and at which it is mentioned.
LIMITING, NOTABLE = 0.15, 0.05
# Every run must start and end, so that has to take more before it is blamed or mentioned.
LIMITING_OUTSIDE, NOTABLE_OUTSIDE = 0.5, 0.15

WORK = {
    "score": "scoring",
    "breed": "breeding",
    "improve": "improving programs",
    "record": "recording fitness",
    "receive": "taking in donations",
}
WORK_ADVICE = {
    "score": "Fewer rows or smaller programs make scoring cheaper, and more ranks share it.",
    "breed": "Programs are cheap to score here, so more rows would cost little.",
    "improve": "Improving is scaling and fitting constants; genome.fit_steps sets its cost.",
    "record": "Fewer and larger demes leave less to record.",
    "receive": "A longer islands.interval or fewer islands.migrants takes in less.",
}
LIST_WORK = WORK | {"improve": "local search"}
LIST_ADVICE = WORK_ADVICE | {
    "score": "More threads or ranks share the scoring.",
    "breed": "Breeding includes ranking, so more and smaller demes may make it cheaper.",
    "improve": "genome.local_search sets its cost.",
}
CIRCUIT_WORK = WORK | {"improve": "trying mutants"}
SHARING_WORK = WORK | {"breed": "updating proportions", "improve": "searching"}
SHARING_ADVICE = WORK_ADVICE | {
    "score": "Scoring sums the resources and extracts a solution; a larger selection.settle "
    "extracts less often.",
    "breed": "Fewer demes or fewer species make that cheaper.",
    "improve": "selection.steps bounds a turn of the search, which more demes share out.",
    "receive": "A longer islands.interval takes in less.",
}


def useful_work(profile: TimeProfile, summary: Summary) -> Finding:
    names, advice = (LIST_WORK, LIST_ADVICE) if summary.has_lists else (WORK, WORK_ADVICE)
    if summary.has_species:
        names, advice = SHARING_WORK, SHARING_ADVICE
    elif "mutants" in summary.details:
        names, advice = CIRCUIT_WORK, LIST_ADVICE
    elif summary.setting("genome.type") == "skeleton":
        advice = advice | {"improve": "Improving is fitting constants, on problem.sample rows."}
    shares = Counter({kind: profile.share(profile.of(kind)) for kind in profile.work_kinds})
    ranked = shares.most_common(3) or [("score", 0)]
    parts = [
        f"{names.get(kind, f'“{kind}”')} {percent(share)}"
        for place, (kind, share) in enumerate(ranked)
        if place == 0 or share >= 0.01
    ]
    kind, share = ranked[0]
    evidence = (
        f"During the generations, the search itself took {percent(profile.share(profile.work))} of "
        f"the ranks' time: {series(parts)}."
    )
    return Finding(names.get(kind, f"“{kind}”"), share, evidence, advice.get(kind, ""))


def start_and_end(result: ResultFile) -> Finding:
    """A result has only the totals of all its starts."""
    summary = result.summary
    starts = " its starts" if result.timeline and result.timeline.resumed_from else ""
    outside = max(summary.total - summary.evolve - summary.save, 0)
    share = outside / summary.total if summary.total > 0 else 0
    ending = "saving the result" if summary.has_lists else "polishing and saving the models"
    return Finding(
        "start-up and the final save",
        share,
        f"Of {duration(summary.total)} in all{starts}, {percent(share)} went outside the "
        f"generations: on reading the data and opening devices, and then on {ending}.",
        "That cost does not grow with the generations, so it matters less in a longer run.",
    )


def checkpoints(share: float) -> Finding:
    evidence = f"Writing checkpoints took {percent(share)} of the time."
    advice = "Raise checkpoint.every, or write the result to a faster disk."
    return Finding("saving checkpoints", share, evidence, advice)


def compiling(share: float) -> Finding:
    evidence = f"For {percent(share)} of the time a GPU waited for its host to compile programs."
    advice = "Give each rank more cores and at least two demes, or leave evaluator at auto."
    return Finding("compiling programs", share, evidence, advice)


def moving(share: float) -> Finding:
    evidence = f"Moving demes off slow ranks took {percent(share)} of the time."
    advice = "If the ranks' speeds are known, give them as islands.weights."
    return Finding("moving demes", share, evidence, advice)


def idle_helpers(islands: Islands, profile: TimeProfile) -> Finding:
    """While a rank waits or saves, its helpers' time is lost to that, and is not counted here."""
    helpers = np.arange(islands.deme_ranks, islands.ranks)
    held_up = (profile.of("wait") + profile.of("save"))[helpers % islands.deme_ranks]
    idle = np.maximum(profile.wall - profile.work[helpers] - held_up, 0)
    share = float(idle.sum()) / islands.ranks / profile.wall
    busy = float(profile.work[helpers].mean()) / profile.wall
    return Finding(
        "helpers left idle",
        share,
        f"The {counted(len(helpers), 'rank')} with no deme worked for {percent(busy)} of the time. "
        f"Waiting to be given work, or handing it back, took {percent(share)} of all ranks' time: "
        "helpers share only scoring and improving.",
        "Use as many demes as ranks"
        + ("; or a larger islands.size, so that each share is more work." if busy else "."),
    )


def losses(result: ResultFile, profile: TimeProfile) -> list[Finding]:
    islands = result.islands
    assert islands
    found = [idle_helpers(islands, profile)] if islands.deme_ranks < islands.ranks else []
    profile = profile.of_first(islands.deme_ranks)
    idle = profile.rest + profile.of("copy")
    found += [
        checkpoints(profile.share(profile.of("save"))),
        moving(profile.share(profile.of("move"))),
        compiling(profile.share(profile.of("compile"))),
    ]
    if islands.deme_ranks > 1 or result.summary.setting("islands.transfer") == "naive":
        found += explain_waiting(result, profile)
    else:
        idle = idle + profile.of("wait")
    if islands.deme_ranks == 1:
        idle = idle + profile.of("collect")
    on_gpus, on_hosts = (profile.share(idle * ranks) for ranks in (profile.on_gpu, ~profile.on_gpu))
    key = "islands.demes" if result.summary.has_species else "islands.size"
    advice = f"Raise {key}, so that each batch of demes is more work."
    return found + [
        Finding(
            "a GPU left idle between launches",
            on_gpus,
            f"For {percent(on_gpus)} of the time a GPU had nothing to run, though its rank was "
            "waiting for no other: the host did not queue work as fast as the GPU did it.",
            advice,
        ),
        Finding(
            "the host's work between batches",
            on_hosts,
            f"Scheduling, calls to MPI and record-keeping took {percent(on_hosts)} of the time.",
            advice,
        ),
    ]


def find_limits(result: ResultFile) -> list[Finding]:
    """What limited the run, and then whatever else took a notable share of it."""
    summary = result.summary
    outside = start_and_end(result)
    profile = TimeProfile(result) if result.timeline else None
    failures = []
    if workers := summary.workers:
        saving = checkpoints(summary.save / (summary.total or 1))
        failures = [failed_evaluations(result, workers)] if workers.failed else []
        starting = starting_workers(result, workers, profile)
        idle = idle_workers(workers, profile, starting.share)
        work, lost = evaluations(workers), [starting, idle, saving, *failures]
    elif profile:
        work, lost = useful_work(profile, summary), losses(result, profile)
    else:
        total = summary.total or 1
        evidence = (
            f"They took {duration(summary.evolve)} of {duration(summary.total)}. The result has no "
            "timeline to say how that was spent."
        )
        work = Finding("the generations", summary.evolve / total, evidence)
        lost = [checkpoints(summary.save / total)]
    lost = sorted(
        (finding for finding in lost if finding.share >= NOTABLE),
        key=lambda finding: -finding.share,
    )
    ranked = [*lost, work] if lost and lost[0].share >= LIMITING else [work, *lost]
    ranked += [finding for finding in failures if finding not in ranked]
    # A slow problem's threads are idle, and a result does not say how many cores a worker needs.
    if result.islands and not workers and (crowding := too_few_cores(result.islands)):
        ranked.insert(0, crowding)
    if outside.share >= LIMITING_OUTSIDE:
        return [outside, *ranked]
    return ranked + [outside] * (outside.share >= NOTABLE_OUTSIDE)
