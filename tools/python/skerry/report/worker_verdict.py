"""What limited a slow problem, whose ranks do little but wait for its workers."""

from ..reader.file import ResultFile
from ..reader.workers import Workers
from ..words import counted, duration, percent
from .time_profile import Finding, TimeProfile


def evaluations(workers: Workers) -> Finding:
    if not workers.busy:
        evidence = "No worker ended an evaluation in the latest start."
        if workers.reused:
            evidence += f" The log gave {counted(workers.reused, 'answer')}."
        return Finding("the evaluations", 0, evidence)
    who = counted(workers.count, "worker") if workers.count > 1 else "worker"
    return Finding(
        "the evaluations",
        workers.busy,
        f"The {who} spent {percent(workers.busy)} of the time evaluating.",
        "More workers would share that, given about three children a generation for each.",
    )


def starting_workers(result: ResultFile, workers: Workers, profile: TimeProfile | None) -> Finding:
    """The wait for the first evaluation to begin, unless the log gave the answers before it."""
    seconds = 0.0
    if result.timeline and not workers.reused:
        spans = result.timeline.spans([0])
        began, asked = spans["start"][spans["worker"] > 0], result.timeline.is_kind(spans, "score")
        if len(began) and asked.any():
            seconds = max(float(began.min() - spans["start"][asked].min()), 0)
    share = min(seconds / profile.wall, 1 - workers.busy) if profile else 0
    return Finding(
        "starting the workers",
        share,
        f"The first evaluation began after {duration(seconds)}, or {percent(share)} of the time.",
        "That cost does not grow with the evaluations, so it matters less in a longer run.",
    )


def idle_workers(workers: Workers, profile: TimeProfile | None, starting: float) -> Finding:
    share = 1 - workers.busy - starting if workers.busy else 0
    evidence = f"For {percent(share)} of the time a worker had nothing to evaluate"
    breeding = float(profile.work[0] - profile.of("score")[0]) if profile else 0
    if profile and breeding > share * profile.wall / 2:
        return Finding(
            "breeding between evaluations",
            share,
            f"{evidence}, while breeding and recording took {duration(breeding)}.",
            "Evaluations this quick are better made by a plug-in that is not slow.",
        )
    if workers.count == 1:
        return Finding(
            "passing points and answers",
            share,
            f"{evidence}, while its answers were read and logged.",
            "Evaluations this quick are better made by a plug-in that is not slow.",
        )
    return Finding(
        "idle workers",
        share,
        f"{evidence}: a deme breeds only when its generation's last evaluation has ended, and all "
        "demes wait for each other every few generations.",
        "Give the job more demes, a larger islands.size or a longer islands.interval; or use fewer "
        "workers.",
    )


def failed_evaluations(result: ResultFile, workers: Workers) -> Finding:
    """Its share is of the evaluations, since their times are not kept apart."""
    tried = workers.answered + workers.failed
    share = workers.failed / tried if tried else 0
    advice = "Mend the program, or narrow the parameters to where it works."
    return Finding(
        "failed evaluations",
        share,
        f"Of {counted(tried, 'evaluation')}, {workers.failed:,} ({percent(share)}) failed and "
        f"scored worst: {workers.failures}. The log beside the result, {result.label}.log, has "
        "each.",
        advice + " A longer problem.timeout lets slow ones end." * bool(workers.timeouts),
    )
