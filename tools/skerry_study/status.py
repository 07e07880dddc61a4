"""Where each run of a study stands."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from . import slurm
from .folder import Folder, Run
from .messages import counted, spelled

FINISHED, FAILED, RUNNING, QUEUED, TO_DO = STATES = "finished failed running queued to-do".split()
LOG_LINES = 5


@dataclass(frozen=True)
class Standing:
    run: Run
    state: str
    job: str = ""  # in Slurm
    error: str = ""


def standings(folder: Folder, runs: list[Run]) -> list[Standing]:
    unfinished = [run.name for run in runs if not folder.has_finished(run.name)]
    tickets = {name: folder.file(name, ".slurm") for name in unfinished}
    jobs = {name: path.read_text().strip() for name, path in tickets.items() if path.exists()}
    queue = slurm.queue() if jobs else {}
    found = []
    # The records are read again after the queue, or a run that ended between would seem lost.
    for run in runs:
        record = folder.record(run.name) if run.name in tickets else {"status": FINISHED}
        job = jobs.get(run.name, "")
        if record.get("status") == FINISHED:
            found.append(Standing(run, FINISHED))
        elif job in queue:
            found.append(Standing(run, QUEUED if queue[job] == "PENDING" else RUNNING, job))
        elif record or job:
            error = record.get("error", f"Slurm's job {job} ended before the run did")
            found.append(Standing(run, FAILED, job, error))
        else:
            found.append(Standing(run, TO_DO))
    return found


def tally(all_runs: list[Standing]) -> str:
    counts = Counter(each.state for each in all_runs)
    parts = (f"{counts[state]} {state.replace('-', ' ')}" for state in STATES if counts[state])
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
