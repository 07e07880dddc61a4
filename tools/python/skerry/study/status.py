"""Where each run of a study stands."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..words import counted
from . import slurm
from .folder import Folder, Run, Ticket
from .messages import spelled

STATES = ["finished", "failed", "running", "queued", "submitted elsewhere", "to do"]
FINISHED, FAILED, RUNNING, QUEUED, ELSEWHERE, TO_DO = STATES
LOG_LINES = 5


@dataclass(frozen=True)
class Standing:
    run: Run
    state: str
    job: str = ""  # in Slurm
    error: str = ""


def standing_of(folder: Folder, run: Run, ticket: Ticket | None, queue: dict[str, str]) -> Standing:
    record, job = folder.record(run.name), ticket.job if ticket else ""
    here = ticket is not None and ticket.cluster == slurm.cluster_name()
    if record.get("status") == FINISHED:
        return Standing(run, FINISHED)
    if here and job in queue:
        return Standing(run, QUEUED if queue[job] == "PENDING" else RUNNING, job)
    if record or here:
        error = record.get("error", f"Slurm's job {job} ended before the run did")
        return Standing(run, FAILED, job, error)
    return Standing(run, ELSEWHERE if ticket else TO_DO, job)


def standings(folder: Folder, runs: list[Run]) -> list[Standing]:
    unfinished = (run.name for run in runs if not folder.has_finished(run.name))
    tickets = {name: ticket for name in unfinished if (ticket := folder.ticket(name))}
    asked = any(ticket.cluster == slurm.cluster_name() for ticket in tickets.values())
    queue = slurm.queue() if asked else {}
    # The records are read again after the queue, or a run that ended between would seem lost.
    return [standing_of(folder, run, tickets.get(run.name), queue) for run in runs]


def tally(all_runs: list[Standing]) -> str:
    counts = Counter(each.state for each in all_runs)
    parts = (f"{counts[state]} {state}" for state in STATES if counts[state])
    return f"{counted(len(all_runs), 'run')}: {', '.join(parts)}"


def logs_of(folder: Folder, standing: Standing) -> list[Path]:
    paths = [folder.file(standing.run.name, ".log"), folder.path / "slurm" / f"{standing.job}.log"]
    return [path for path in paths if path.is_file() and path.stat().st_size]


def show(folder: Folder, all_runs: list[Standing]) -> None:
    facts = all_runs[0].run.facts
    print(f"{facts['study']} on {facts['machine']}, {tally(all_runs)}")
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
