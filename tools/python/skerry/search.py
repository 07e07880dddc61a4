"""Runs `skerry fit` for an estimator, in such a way that it can be interrupted and continued."""

import contextlib
import pathlib
import re
import signal
import subprocess
import tempfile
import traceback
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from . import program as programs
from . import tables
from .errors import SkerryError, SkerryInputError
from .progress import Progress
from .result import Result, load

SEED = "--set=seed="
USUAL_SECONDS = 30
LOOPS = ("joblib.", "sklearn.model_selection.")  # modules that fit one estimator after another


@dataclass(frozen=True)
class SavedRun:
    """A run with its populations."""

    file: bytes
    seed_option: str
    generations: int
    seconds: float

    def options(self, generations: int | None, time: float | str | None) -> list[str]:
        """Those that add so much to the run. The program's limits count all starts together."""
        options = ["--resume", self.seed_option]
        if generations is not None:
            options.append(f"--set=stop.generations={self.generations + generations}")
        if time is not None or generations is None:
            options.append(f"--set=stop.time={self.seconds + seconds_in(time):.6f}")
        return options


@dataclass(frozen=True)
class Search:
    result: Result
    saved: SavedRun
    was_interrupted: bool


def seconds_in(time: float | str | None) -> float:
    with contextlib.suppress(ValueError):
        return USUAL_SECONDS if time is None else float(time)
    try:
        return float(pd.Timedelta(str(time).replace("d", "D")).total_seconds())
    except ValueError:
        raise SkerryInputError(f'time must be seconds, or as in "1h30m", not {time!r}') from None


def is_in_loop() -> bool:
    """Whether this fit is one of many, as in cross-validation, which Ctrl-C should end too."""
    names = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(None))
    return any(name.startswith(LOOPS) for name in names)


def watch(command: Sequence[programs.Path], progress: Progress) -> tuple[int, str, bool]:
    """Gives the status, the other lines of standard error, and whether Ctrl-C came. That has the
    program save and stop; a second one kills it, and is raised."""
    said: list[str] = []
    try:
        process = subprocess.Popen(
            [*command, *progress.options],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=programs.environment_alone(),
            encoding="utf-8",
            errors="replace",
        )
    except OSError as failure:
        raise SkerryError(f"cannot start {command[0]}: {failure}") from failure

    def listen() -> int:
        for line in process.stderr or ():
            if not progress.takes(line):
                said.append(line)
        return process.wait()

    with process, progress:
        try:
            return listen(), "".join(said), False
        except KeyboardInterrupt:
            process.send_signal(signal.SIGUSR1)
            return listen(), "".join(said), True
        finally:
            process.kill()


def error_of(status: int, said: str) -> SkerryError:
    message = said.rpartition(programs.ERROR)[2].strip() or f"skerry ended with status {status}"
    if found := re.match(r"cannot resume .*?\.h5: (.*?)(\. Only these|; put it back)", message):
        cause = "the data has changed" if found[1].startswith("the data") else found[1]
        message = f"warm_start cannot go on with the last fit: {cause}. Set warm_start=False"
    return (SkerryInputError if status == SkerryInputError.status else SkerryError)(message)


def search(
    program: programs.Path | None,
    columns: dict[str, NDArray[Any]],
    options: list[str],
    earlier: SavedRun | None,
    progress: Progress,
) -> Search:
    with tempfile.TemporaryDirectory() as folder:
        data, output = pathlib.Path(folder, "X.csv"), pathlib.Path(folder, "result.h5")
        tables.write(data, columns)
        if earlier:
            output.write_bytes(earlier.file)
        command = [programs.find(program), "fit", str(data), "-o", str(output), "--quiet", *options]
        status, said, was_interrupted = watch(command, progress)
        if was_interrupted and (status or not output.exists()):
            raise KeyboardInterrupt
        if status:
            raise error_of(status, said)
        for line in said.splitlines():
            if line.startswith(programs.NOTE) and not was_interrupted:
                warnings.warn(line.removeprefix(programs.NOTE), stacklevel=3)
        result = load(output, program)
        seed_option = [each for each in options if each.startswith(SEED)][-1]
        done = int(result.summary["generations"]), float(result.seconds["total"])
        return Search(result, SavedRun(output.read_bytes(), seed_option, *done), was_interrupted)
