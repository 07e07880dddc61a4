"""A study's folder. Each machine has a part of its own, so that several can share one.

MACHINE/STUDY.plan      the runs that the study had when it was last run there
MACHINE/STUDY.earlier   those that it had started before then, and no longer has
MACHINE/jobs/JOB.yaml   the resolved jobs
MACHINE/runs/RUN.*      .json, the record of a finished or failed run; .log; .h5; .slurm, its job;
                        .h5.log, the evaluations of a slow problem;
                        .h5.checkpoints, a folder of large populations
"""

import contextlib
import fcntl
import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ..errors import SkerryInputError
from ..files import write_whole
from .columns import ALWAYS_FILLED, MEASURED, Row, fault_of

EARLIER = "earlier.csv"


@dataclass(frozen=True)
class Run:
    name: str
    job: str
    values: dict[str, str]  # of each axis, with the seed and the repeat
    facts: Row  # the other columns that are known beforehand


@dataclass(frozen=True)
class Submission:
    """Where a run was last submitted."""

    job: str  # as in 12, or 12_3 for a task of an array
    cluster: str


def is_row(found: object) -> bool:
    return isinstance(found, dict) and all(isinstance(cell, str) for cell in found.values())


def is_valid(run: Run) -> bool:
    if not (is_row(run.values) and is_row(run.facts) and is_row({"": run.name, "job": run.job})):
        return False
    row = {"run": run.name} | run.values | run.facts
    named = run.name.isalnum() and {"study", "machine"} <= run.facts.keys()
    return named and not fault_of(row, [*ALWAYS_FILLED, "search"])


@dataclass(frozen=True)
class Folder:
    """One machine's part."""

    path: Path

    def file(self, run: str, suffix: str) -> Path:
        return self.path / "runs" / f"{run}{suffix}"

    def job(self, name: str) -> Path:
        return self.path / "jobs" / f"{name}.yaml"

    def record(self, run: str) -> Row:
        """Empty if there is none, or if it is damaged, as by a crash of the machine."""
        try:
            record: Row = json.loads(self.file(run, ".json").read_bytes())
        except (FileNotFoundError, ValueError, RecursionError):
            return {}
        if not is_row(record):
            return {}
        needed = MEASURED if record.get("status") == "finished" else ["status"]
        return {} if fault_of(record, needed) else record

    def submission(self, run: str) -> Submission | None:
        try:
            job, _, cluster = self.file(run, ".slurm").read_text().strip().partition(" ")
        except FileNotFoundError:
            return None
        return Submission(job, cluster) if job else None

    def save_submission(self, run: str, submission: Submission) -> None:
        write_whole(self.file(run, ".slurm"), f"{submission.job} {submission.cluster}\n")

    def has_finished(self, run: str) -> bool:
        return self.record(run).get("status") == "finished"

    def rows(self, runs: list[Run]) -> list[Row]:
        return [
            {"run": run.name} | run.values | run.facts | record
            for run in runs
            if (record := self.record(run.name))
        ]

    def save_plan(self, study: str, runs: list[Run], jobs: dict[str, str]) -> None:
        for part in ("jobs", "runs"):
            (self.path / part).mkdir(exist_ok=True)
        for name, text in jobs.items():
            write_whole(self.job(name), text)
        write_plan(self.plan(study), runs)

    def plan(self, study: str) -> Path:
        return self.path / f"{study}.plan"

    def earlier(self, study: str) -> Path:
        return self.path / f"{study}.earlier"

    def outdated(self, study: str, runs: list[Run]) -> list[Run]:
        """The study's runs that are not among `runs`, and have finished or may yet under Slurm."""
        known = read_earlier(self.earlier(study))
        with contextlib.suppress(FileNotFoundError, SkerryInputError):
            known += read_plan(self.plan(study))
        current = {run.name for run in runs}
        gone = {run.name: run for run in known if run.name not in current}
        return [
            run for name, run in gone.items() if self.has_finished(name) or self.submission(name)
        ]

    def replace_plan(self, study: str, runs: list[Run], jobs: dict[str, str]) -> None:
        """Saves the outdated runs before the new plan, so that an interruption loses none."""
        if outdated := self.outdated(study, runs):
            write_plan(self.earlier(study), outdated)
        self.save_plan(study, runs, jobs)
        if not outdated:
            self.earlier(study).unlink(missing_ok=True)

    @contextlib.contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with (self.path / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as failure:
                raise SkerryInputError(
                    f"another skerry-study is running in {self.path}"
                ) from failure
            except OSError:
                pass  # some cluster file systems have no locks
            yield


def read_plan(path: Path) -> list[Run]:
    try:
        entries: list[dict[str, Any]] = json.loads(path.read_bytes())
        runs = [Run(**entry) for entry in entries]
        if not runs or not all(map(is_valid, runs)):
            raise ValueError("not a list of runs")
        return runs
    except (ValueError, TypeError, RecursionError) as failure:
        raise SkerryInputError(
            f"{path} is damaged; `skerry-study run` writes it again"
        ) from failure


def write_plan(path: Path, runs: list[Run]) -> None:
    write_whole(path, json.dumps([asdict(run) for run in runs]))


def read_earlier(path: Path) -> list[Run]:
    try:
        return read_plan(path) if path.exists() else []
    except SkerryInputError as failure:
        raise SkerryInputError(f"{path} is damaged; move it and {EARLIER} aside") from failure


def earlier_rows_in(top: Path) -> list[Row]:
    paths = sorted(top.glob("*/*.earlier"))
    return [row for path in paths for row in Folder(path.parent).rows(read_earlier(path))]


def plans_in(top: Path) -> list[tuple[Folder, list[Run]]]:
    """Of a study's folder, or of one machine's part of it."""
    paths = sorted([*top.glob("*.plan"), *top.glob("*/*.plan")])
    if not paths:
        raise SkerryInputError(f"{top} is not the folder of a study: `skerry-study run` makes one")
    return [(Folder(path.parent), read_plan(path)) for path in paths]


def count_unrecorded(top: Path) -> int:
    return sum(not folder.record(run.name) for folder, runs in plans_in(top) for run in runs)


def rows_in(top: Path) -> list[Row]:
    return [row for folder, runs in plans_in(top) for row in folder.rows(runs)]
