"""Submits a study's runs to Slurm, and notes which job has each."""

import contextlib
import shutil
import signal
from collections.abc import Iterator

from ..errors import SkerryInputError
from ..files import write_whole
from ..program import companion
from ..words import counted
from . import slurm
from .folder import Folder, Run, Submission
from .messages import say
from .scripts import Script, Writer

ENDING_SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Defers SIGINT, SIGTERM and SIGHUP to the end of the block."""
    caught: list[int] = []
    handlers = {
        each: signal.signal(each, lambda number, _: caught.append(number))
        for each in ENDING_SIGNALS
    }
    try:
        yield
    finally:
        for each, handler in handlers.items():
            signal.signal(each, handler)
    for number in caught:
        signal.raise_signal(number)


def print_scripts(writer: Writer, runs: list[Run]) -> None:
    for script in writer.scripts(runs, slurm.most_array_tasks()):
        print(script.text)


def install_runner(writer: Writer) -> None:
    runner = writer.folder.path / writer.runner
    beside = shutil.which(runner.name, path=writer.program.resolve().parent)
    if not (source := beside or companion(runner.name) or shutil.which(runner.name)):
        raise SkerryInputError(f"there is no {runner.name} beside {writer.program} or on the PATH")
    runner.parent.mkdir(parents=True, exist_ok=True)
    draft = runner.with_suffix(".new")  # a job may be reading the present one
    shutil.copy(source, draft)
    draft.replace(runner)
    link = runner.with_name("skerry")
    if link.resolve() != writer.program.resolve():
        link.unlink(missing_ok=True)
        link.symlink_to(writer.program)


def submit_one(script: Script, folder: Folder) -> None:
    for run in (run for task in script.tasks for run in task):
        for suffix in (".json", ".log"):  # of an attempt that failed
            folder.file(run.name, suffix).unlink(missing_ok=True)
    with uninterrupted():
        job = slurm.submit(script.text, folder.path)
        for number, task in enumerate(script.tasks):
            submission = Submission(
                f"{job}_{number}" if script.is_array else job, slurm.cluster_name()
            )
            for run in task:
                folder.save_submission(run.name, submission)
        write_whole(folder.path / "slurm" / f"{job}.sbatch", script.text)
    runs = counted(sum(map(len, script.tasks)), "run")
    array = f" in an array of {counted(len(script.tasks), 'task')}" * script.is_array
    say(f"submitted job {job}: {runs}{array}")


def submit_all(writer: Writer, runs: list[Run]) -> None:
    install_runner(writer)
    for script in writer.scripts(runs, slurm.most_array_tasks()):
        submit_one(script, writer.folder)
