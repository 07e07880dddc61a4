"""Runs a study's runs on this machine, one at a time."""

import contextlib
import os
import shlex
import signal
import subprocess
import time
from pathlib import Path

from ..words import counted
from . import launch, record
from .folder import Folder, Run
from .messages import say, spelled
from .study import Study

SECONDS_TO_END = 5


def command(study: Study, program: Path, folder: Folder, run: Run) -> list[str]:
    """An unfinished run starts again, because a resumed one's times would not be comparable."""
    ranks, threads = int(run.values["ranks"]), int(run.values["threads"])
    # A relative path that starts with a hyphen would be taken for an option.
    job, result = folder.job(run.job).absolute(), folder.file(run.name, ".h5").absolute()
    return [
        *launch.launcher(study, ranks, threads),
        *(str(program), "run", str(job), "--set", f"seed={run.values['seed']}"),
        *("--threads", str(threads), "-o", str(result), "--force"),
    ]


def print_commands(study: Study, program: Path, folder: Folder, runs: list[Run]) -> None:
    for name, value in launch.variables(study).items():
        print(f"export {name}={shlex.quote(value)}")
    for run in runs:
        print(f"# {spelled(run.values)}\n{shlex.join(command(study, program, folder, run))}")


def warn_of_oversubscription(runs: list[Run], cores: int | None) -> None:
    shapes = sorted({(int(run.values["ranks"]), int(run.values["threads"])) for run in runs})
    crowded = [
        f"{ranks} x {threads}" for ranks, threads in shapes if cores and ranks * threads > cores
    ]
    if cores and crowded:
        say(
            f"warning: too few cores: there {'is' if cores == 1 else 'are'} {cores}, and ranks x "
            f"threads is {', '.join(crowded)}. Those runs will share cores, so their digests are "
            "good but their times say little"
        )


def end(process: subprocess.Popen[bytes]) -> None:
    """mpirun needs a moment to take its ranks with it."""
    process.terminate()
    try:
        process.wait(SECONDS_TO_END)
    except (subprocess.TimeoutExpired, KeyboardInterrupt):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def execute(words: list[str], environment: dict[str, str], log: Path) -> int:
    with log.open("wb") as file:
        file.write(os.fsencode(f"$ {shlex.join(words)}\n"))
        file.flush()
        process = subprocess.Popen(
            words,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=file,
            stderr=file,
            start_new_session=True,  # so that Ctrl-C reaches it only through end()
        )
    try:
        return process.wait()
    except KeyboardInterrupt:
        end(process)
        raise


def run_all(study: Study, program: Path, folder: Folder, runs: list[Run], deadline: float) -> None:
    """No run starts after `deadline`, on the monotonic clock."""
    environment = dict(os.environ) | launch.variables(study)
    for done, run in enumerate(runs):
        if time.monotonic() >= deadline:
            left = counted(len(runs) - done, "run")
            say(f"the budget is spent, with {left} left; the same command goes on from here")
            return
        log = folder.file(run.name, ".log")
        status = execute(command(study, program, folder, run), environment, log)
        ranks = int(run.values["ranks"])
        row = record.keep(folder, run.name, run.job, program, status, study.keep_results, ranks)
        if row["status"] == "finished":
            news = f"{float(row['seconds_evolve']):.3f} s"
        else:
            news = f"FAILED: {row['error']}; see {log}"
        say(f"[{done + 1}/{len(runs)}] {spelled(run.values)}: {news}")
