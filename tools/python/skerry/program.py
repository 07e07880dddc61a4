"""Finds and calls the `skerry` program."""

import os
import re
import shutil
import subprocess
import warnings

Path = str | os.PathLike[str]

BAD_INPUT = 2
NOTE, ERROR = "skerry: ", "skerry: error: "
# With these, the program would take itself for one of the ranks that a launcher started. Each
# Python process has its own data, and may have started MPI itself.
LAUNCHER_VARIABLES = re.compile(
    r"(OMPI_COMM_WORLD|MV2_COMM_WORLD|PMI|PMIX)_(RANK|SIZE)|SLURM_(PROCID|STEP_NUM_TASKS)"
)


class SkerryError(RuntimeError):
    """The program could not be started, or it failed."""


class SkerryInputError(SkerryError, ValueError):
    """The program refused its settings or its data."""


def find(program: Path | None) -> str:
    """`program`, or else $SKERRY, or else the one on the PATH."""
    name = os.fspath(program or os.environ.get("SKERRY") or "skerry")
    found = shutil.which(name)
    if not found:
        raise SkerryError(
            f"cannot find the program {name!r}; build it with `make`, and then pass "
            "program='build/skerry', set $SKERRY to it, or put it on the PATH"
        )
    return found


def call(program: Path | None, *words: Path) -> str:
    """What a command prints. Its notes become warnings."""
    command = [find(program), *(os.fspath(word) for word in words)]
    alone = {key: text for key, text in os.environ.items() if not LAUNCHER_VARIABLES.fullmatch(key)}
    try:
        done = subprocess.run(
            command, capture_output=True, stdin=subprocess.DEVNULL, env=alone, check=False
        )
    except OSError as failure:
        raise SkerryError(f"cannot start {command[0]}: {failure}") from failure
    said = done.stderr.decode(errors="replace").strip()
    if done.returncode:
        kind = SkerryInputError if done.returncode == BAD_INPUT else SkerryError
        raise kind(said.rpartition(ERROR)[2] or f"skerry ended with status {done.returncode}")
    for line in said.splitlines():
        if line.startswith(NOTE):
            warnings.warn(line.removeprefix(NOTE), stacklevel=3)
    return done.stdout.decode()
