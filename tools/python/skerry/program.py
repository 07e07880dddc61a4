"""Finds and runs the `skerry` program."""

import functools
import os
import pathlib
import re
import shutil
import signal
import subprocess
import sys
import warnings
from collections.abc import Iterable, Sequence

from .errors import SkerryError, SkerryInputError

Path = str | os.PathLike[str]

NOTE, ERROR = "skerry: ", "skerry: error: "
# With these, the program would take itself for one of the ranks that a launcher started. Each
# Python process has its own data, and may have started MPI itself.
LAUNCHER_VARIABLES = re.compile(
    r"(OMPI_COMM_WORLD|MV2_COMM_WORLD|PMI|PMIX)_(RANK|SIZE)|SLURM_(PROCID|STEP_NUM_TASKS)"
)
MPIRUN_AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


def companion(name: str) -> str | None:
    """A program that was built or installed together with this copy of the package, if any."""
    home = pathlib.Path(__file__).resolve().parents[3]
    if home.parts[-2:] == ("share", "skerry"):
        return shutil.which(name, path=home.parents[1] / "bin")
    is_source = (home / "tools" / "skerry-slurm").exists()
    return shutil.which(name, path=home / "build") if is_source else None


def bundled() -> str | None:
    """The program that pip installed inside this package, if any."""
    return shutil.which("skerry", path=pathlib.Path(__file__).parent / "bin")


def main() -> None:
    """The command `skerry` of a pip install. The process becomes the program."""
    program = bundled() or companion("skerry")
    if not program:
        sys.exit(f"{ERROR}this installation has lost its program; install it again")
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that
        signal.signal(number, signal.SIG_DFL)
    os.environ.setdefault("SKERRY_PYTHON", sys.executable)  # to read workbooks and the like
    os.execv(program, sys.argv)


def find(program: Path | None) -> str:
    """`program`, or else $SKERRY, or else the bundled one, or else the one on the PATH."""
    name = os.fspath(program or os.environ.get("SKERRY") or bundled() or "skerry")
    found = shutil.which(name)
    if not found:
        raise SkerryError(
            f"cannot find the program {name!r}; install Skerry's wheel, or run `make` and pass "
            "program='build/skerry', set $SKERRY to it, or put it on the PATH"
        )
    return found


def find_for_command(given: Path | None) -> pathlib.Path:
    """For the option --skerry, which may name a file in the current folder."""
    name = given or companion("skerry") or os.environ.get("SKERRY") or bundled() or "skerry"
    found = shutil.which(os.path.abspath(name)) or shutil.which(os.fspath(name))
    if not found:
        raise SkerryInputError(f"there is no program {name}; run `make`, or give --skerry")
    return pathlib.Path(found).absolute()


@functools.cache
def is_hydra(launcher: str) -> bool:
    """Whether an mpirun is MPICH's, or based on it, and so lacks Open MPI's options."""
    try:
        said = subprocess.run([launcher, "--version"], capture_output=True, check=False).stdout
    except OSError:
        return False
    return b"HYDRA" in said or b"Intel(R) MPI" in said


def oversubscribing(launcher: str) -> list[str]:
    """The options that let an mpirun start more ranks than there are physical cores."""
    return [] if is_hydra(launcher) else ["--oversubscribe"]


def set_options(settings: Iterable[str]) -> list[str]:
    return [word for setting in settings for word in ("--set", setting)]


def error_in(log: str) -> str:
    """The message of the first error in what the program printed; empty if there is none."""
    found = re.search(f"^{ERROR}(.*)", log, re.MULTILINE)
    return found[1] if found else ""


def environment_alone() -> dict[str, str]:
    return {key: text for key, text in os.environ.items() if not LAUNCHER_VARIABLES.fullmatch(key)}


def run(command: Sequence[Path], cwd: Path | None = None) -> tuple[str, str]:
    """Gives a command's standard output and error, or raises its message if it fails."""
    alone = environment_alone()
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, env=alone, cwd=cwd, check=False
        )
    except OSError as failure:
        raise SkerryError(f"cannot start {command[0]}: {failure}") from failure
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode:
        kind = SkerryInputError if done.returncode == SkerryInputError.status else SkerryError
        raise kind(said.rpartition(ERROR)[2] or f"{command[0]} ended with status {done.returncode}")
    return done.stdout.decode(errors="replace"), said


def output_of(command: Sequence[Path], cwd: Path | None = None) -> str:
    return run(command, cwd)[0]


def call(program: Path | None, *words: Path) -> str:
    """What a command of the program prints. Its notes become warnings."""
    printed, said = run([find(program), *words])
    for line in said.splitlines():
        if line.startswith(NOTE):
            warnings.warn(line.removeprefix(NOTE), stacklevel=3)
    return printed
