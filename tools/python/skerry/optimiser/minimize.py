"""Makes a job of a call, and a result or an exception of its run."""

import json
import os
import re
import secrets
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from .. import program as programs
from ..diagnostics import warn
from ..errors import SkerryError, SkerryInputError
from ..progress import Progress
from ..reader.evaluations import log_path, logged_evaluations
from ..words import counted
from . import launch, worker
from .fingerprint import fingerprint
from .space import Space, space_of

CODE = "the-function"  # a file with the fingerprint, which the program checks as the job's code
WARNING = f"{programs.NOTE}warning: "
REMEASURED = (16, 1024)  # the calls that the program adds for noise: a tenth, within these
ARGUMENTS = {
    "problem.parameters": "bounds",
    "problem.noisy": "noisy",
    "problem.start": "x0",
    "problem.workers": "workers",
    "stop.evaluations": "evaluations",
}


@dataclass(frozen=True, eq=False)
class Minimum:
    x: Any  # an array, or a dictionary of keywords
    fun: float
    nfev: int  # over all starts of the run
    seed: int
    error: float | None = None  # the standard error of `fun`, if f is noisy


def as_json(value: Any) -> str:
    def plain(other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return other.tolist()
        if isinstance(other, range):
            return list(other)
        raise SkerryInputError(f"a job holds numbers, text, lists and maps, but not {other!r:.200}")

    return json.dumps(value, default=plain, ensure_ascii=False)


def files_of(result: Path) -> tuple[Path, Path, Path]:
    """The result, its log and its seed. A run that ends early has no result to hold the seed."""
    return result, Path(log_path(result)), Path(f"{result}.seed")


def check_output(result: Path, resume: bool) -> None:
    if not result.parent.is_dir():
        raise SkerryInputError(f"there is no folder {result.parent} for the output")
    if not resume and (result.exists() or any(logged_evaluations(result))):
        raise SkerryInputError(
            f"{result} or its log holds an earlier run; pass resume=True to go on with it, or "
            "choose another output"
        )


def settle_seed(result: Path, seed: int | None) -> int:
    saved, _, path = files_of(result)
    has_begun = path.exists() and (saved.exists() or any(logged_evaluations(result)))
    if not has_begun:
        path.write_text(f"{secrets.randbits(32) if seed is None else seed}\n")
    elif seed not in (None, int(path.read_text())):
        raise SkerryInputError(f"cannot resume {result}: its seed is {int(path.read_text())}")
    return int(path.read_text())


def search_budget(evaluations: int, noisy: bool) -> int:
    """What is left once a noisy function's best has been measured afresh."""
    if not noisy:
        return evaluations
    least, most = REMEASURED
    if not isinstance(evaluations, int | float | np.number) or evaluations < 2 * least:
        raise SkerryInputError(f"noisy=True needs evaluations of {2 * least} or more")
    return int(evaluations - min(max(evaluations / 11, least), most))


def reworded(message: str, folder: Path) -> str:
    """A message of the program's, in the words of the call and without files that will be gone."""
    inside = rf"{re.escape(str(folder))}/\S*"
    message = re.sub(
        rf"^{inside} |, which only {inside} will show|, as {inside} shows", "", message
    )
    for key, argument in ARGUMENTS.items():
        message = message.replace(key, argument)
    return message


def tell(line: str, folder: Path, verbose: bool, progress: Progress) -> None:
    if progress.takes(line):
        return
    if verbose:
        print(line, file=sys.stderr)
    elif line.startswith(WARNING):
        warn(reworded(line.removeprefix(WARNING), folder))


def error_of(ending: launch.Ending, folder: Path) -> SkerryError:
    message = reworded(ending.said.partition(programs.ERROR)[2].strip(), folder)
    if f"{CODE} has changed" in message:
        message = (
            f"{message.partition(CODE)[0]}f, or a value that it uses, has changed since that run. "
            'If that alters no answer so far, add settings={"problem.code": []}'
        )
    kind = SkerryInputError if ending.status == SkerryInputError.status else SkerryError
    return kind(
        message or f"skerry ended with status {ending.status}\n{ending.said[-2000:]}".strip()
    )


def read_minimum(result: Path, shown: dict[str, Any], space: Space) -> Minimum:
    count = sum(1 for _ in logged_evaluations(result))
    best, seed = shown["best"], int(files_of(result)[2].read_text())
    return Minimum(
        space.point(best["solution"]), float(best["fitness"]), count, seed, best.get("error")
    )


def mention_saved(result: Path, space: Space) -> None:
    answers = [line for line in logged_evaluations(result) if "values" in line]
    if answers:
        best = min(answers, key=lambda line: line["values"])
        print(
            f"skerry: stopped after {counted(len(answers), 'evaluation')}. The least so far is "
            f"{best['values'][0]!r}, at {space.point(best['solution'])!r}. To go on, repeat the "
            f"call with output={str(result)!r}, resume=True",
            file=sys.stderr,
        )


def conclude(ending: launch.Ending, skerry: str, folder: Path, result: Path) -> dict[str, Any]:
    """What `skerry show --json` says of a run that has finished. It raises for any other."""
    if ending.was_interrupted:
        raise KeyboardInterrupt
    if failure := worker.take_failure(folder):
        raise failure
    if ending.status:
        raise error_of(ending, folder)
    shown: dict[str, Any] = json.loads(programs.output_of([skerry, "show", result, "--json"]))
    if shown["status"] != "finished":
        raise SkerryError("a signal stopped the run")
    return shown


def minimize(
    f: Callable[..., Any],
    bounds: Any,
    evaluations: int = 1000,
    workers: int = 1,
    seed: int | None = None,
    x0: Any = None,
    *,
    repeatable: bool = False,
    noisy: bool = False,
    output: programs.Path | None = None,
    resume: bool = False,
    settings: Mapping[str, Any] | None = None,
    verbose: bool = False,
    mpi: bool = True,
    program: programs.Path | None = None,
) -> Minimum:
    """Finds where `f` is least, and gives that point as `x` and the value as `fun`.

    f            takes an array if `bounds` is a list of pairs, and otherwise keywords. It returns a
                 number; one that is not finite counts as the worst. It runs in other processes
    bounds       [(low, high), ...], or a dictionary as in a job's `problem.parameters`
    evaluations  the most calls of `f`
    workers      how many processes call `f` at once, for each rank
    seed         makes the search repeatable; by default it is random
    x0           a point to start from, or a list of them
    repeatable   `f` always gives a point the same value, so none is evaluated twice
    noisy        it does not, so `fun` is the mean of fresh calls, with the standard `error`
    output       a file to keep the result in, with the log of evaluations beside it
    resume       goes on with the run in `output`, if there is one
    settings     any other keys of the job, as in {"problem.timeout": "10m"}
    verbose      prints the progress; otherwise a notebook shows it as a bar
    mpi          whether the ranks of mpirun or srun share one search
    program      the path of `skerry`
    """
    if not callable(f):
        raise SkerryInputError(f"f must be a function, not {f!r:.200}")
    if resume and output is None:
        raise SkerryInputError("resume=True needs the run's output, as in output='run.h5'")
    if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**64):
        raise SkerryInputError(f"seed must be None or a whole number from 0, not {seed!r:.200}")
    skerry, space, ranks = programs.find(program), space_of(bounds), launch.Ranks(mpi)
    packed = worker.pack(f, space)
    kept = None if output is None else Path(output).expanduser().absolute()
    if kept:
        check_output(kept, resume)
    problem = {
        "type": "command",
        "run": launch.WORKER,
        "folder": os.getcwd(),
        "parameters": space.parameters,
        "workers": workers,
        "confirm": False,  # its repeats would be calls beyond the budget
    } | ({} if x0 is None else {"start": space.starts(x0)})
    problem |= {key: True for key, said in [("repeatable", repeatable), ("noisy", noisy)] if said}
    job = as_json({"problem": problem, "stop": {"evaluations": search_budget(evaluations, noisy)}})
    changes = [f"{key}={as_json(value)}" for key, value in (settings or {}).items()]

    folder = ranks.make_folder(kept.parent if kept else Path.cwd())
    result, keep = kept or folder / "result.h5", list[Path]()
    try:
        if ranks.rank == 0:
            (folder / "job.yaml").write_text(job, encoding="utf-8")
            (folder / worker.FUNCTION).write_bytes(packed)
            (folder / CODE).write_text(fingerprint(f))
            code = as_json([str(folder / CODE)])
            changes[:0] = [f"seed={settle_seed(result, seed)}", f"problem.code={code}"]
        command = [skerry, "run", str(folder / "job.yaml"), "-o", str(result), "--threads", "1"]
        command += ["--resume"] * resume + programs.set_options(changes)
        with Progress(False if verbose else None) as progress:
            hear = partial(tell, folder=folder, verbose=verbose, progress=progress)
            ending = launch.run(command + progress.options, ranks, folder, hear)
        return read_minimum(result, conclude(ending, skerry, folder, result), space)
    except BaseException:
        if not kept and any("values" in line for line in logged_evaluations(result)):
            keep += files_of(result)
        if ranks.rank == 0:
            mention_saved(result, space)
        raise
    finally:
        ranks.leave(folder, keep)
