"""The state of each run of a study."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..words import counted
from . import slurm
from .folder import Folder, Run, Submission
from .messages import spelled

STATES = ["finished", "failed", "running", "queued", "submitted elsewhere", "to do"]
FINISHED, FAILED, RUNNING, QUEUED, ELSEWHERE, TO_DO = STATES
LOG_LINES = 5


@dataclass(frozen=True)
class RunStatus:
    run: Run
    state: str
    job: str = ""  # in Slurm
    error: str = ""


def status_of(
    folder: Folder, run: Run, submission: Submission | None, queue: dict[str, str]
) -> RunStatus:
    record, job = folder.record(run.name), submission.job if submission else ""
    here = submission is not None and submission.cluster == slurm.cluster_name()
    if record.get("status") == FINISHED:
        return RunStatus(run, FINISHED)
    if here and job in queue:
        return RunStatus(run, QUEUED if queue[job] == "PENDING" else RUNNING, job)
    if record or here:
        error = record.get("error", f"Slurm's job {job} ended before the run did")
        return RunStatus(run, FAILED, job, error)
    return RunStatus(run, ELSEWHERE if submission else TO_DO, job)


def statuses(folder: Folder, runs: list[Run]) -> list[RunStatus]:
    unfinished = (run.name for run in runs if not folder.has_finished(run.name))
    submissions = {
        name: submission for name in unfinished if (submission := folder.submission(name))
    }
    asked = any(submission.cluster == slurm.cluster_name() for submission in submissions.values())
    queue = slurm.queue() if asked else {}
    # The records are read again after the queue, or a run that ended between would seem lost.
    return [status_of(folder, run, submissions.get(run.name), queue) for run in runs]


def count_states(all_runs: list[RunStatus]) -> str:
    counts = Counter(each.state for each in all_runs)
    parts = (f"{counts[state]} {state}" for state in STATES if counts[state])
    return f"{counted(len(all_runs), 'run')}: {', '.join(parts)}"


def logs_of(folder: Folder, status: RunStatus) -> list[Path]:
    paths = [folder.file(status.run.name, ".log"), folder.path / "slurm" / f"{status.job}.log"]
    return [path for path in paths if path.is_file() and path.stat().st_size]


def show(folder: Folder, all_runs: list[RunStatus]) -> None:
    facts = all_runs[0].run.facts
    print(f"{facts['study']} on {facts['machine']}, {count_states(all_runs)}")
    for state in (RUNNING, QUEUED):
        jobs = Counter(each.job.partition("_")[0] for each in all_runs if each.state == state)
        for job, count in jobs.items():
            print(f"{state}: Slurm's job {job}, {counted(count, 'run')}")
    for each in (each for each in all_runs if each.state == FAILED):
        print(f"failed: {spelled(each.run.values)}: {each.error}")
        for log in logs_of(folder, each):
            print(f"  {log}")
            for line in log.read_text(errors="replace").splitlines()[-LOG_LINES:]:
                print(f"    {line}")
