"""Talking to Slurm: its settings, its queue, and submitting a script."""

import functools
import os
import re
import shutil
import subprocess
from pathlib import Path

from ..errors import SkerryError, SkerryInputError
from .messages import say

DEFAULT_ARRAY_SIZE = 1001  # Slurm's own


def require(labelled: bool) -> None:
    """`labelled` is whether the user named the machine."""
    for command in ("sbatch", "squeue"):
        if not shutil.which(command):
            raise SkerryInputError(
                f"there is no {command} on the PATH; to run the study here, add --local"
            )
    if configuration() is None and not labelled:
        # Under another label, the runs in the queue would be submitted again.
        raise SkerryError("Slurm does not answer; try again, or give --machine or --local")


def call(*words: str, script: str = "", cwd: Path | None = None) -> str:
    done = subprocess.run(
        words,
        input=script,
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        # These would filter the queue that squeue shows.
        env={name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")},
        start_new_session=True,  # Ctrl-C must not lose the number of a job that was accepted
    )
    if done.returncode:
        raise SkerryError(f"{words[0]} failed: {'; '.join(done.stderr.strip().splitlines())}")
    return done.stdout


@functools.cache
def configuration() -> str | None:
    """Empty where there is no Slurm, and None if it does not answer: a dry run works anywhere."""
    try:
        return call("scontrol", "show", "config") if shutil.which("scontrol") else ""
    except SkerryError as failure:
        say(f"warning: the cluster's name and limits are unknown: {failure}")
        return None


def setting(name: str) -> str:
    found = re.search(rf"^{name} *= *(\S+)", configuration() or "", re.MULTILINE)
    return found[1] if found else ""


def cluster_name() -> str:
    return setting("ClusterName")


def most_array_tasks() -> int:
    """0 if the site allows no arrays."""
    limits = re.findall(r"max_array_tasks=(\d+)", setting("SchedulerParameters"))
    return min(map(int, [setting("MaxArraySize") or DEFAULT_ARRAY_SIZE, *limits]))


def queue() -> dict[str, str]:
    """The state of each of this user's jobs and array tasks that has not ended."""
    options = ["--noheader", "--all", "--array", f"--user={os.getuid()}", "--format=%i %T"]
    lines = (line.split() for line in call("squeue", *options).splitlines())
    return {words[0]: words[1] for words in lines if len(words) == 2}


def submit(script: str, cwd: Path) -> str:
    """Gives the job's number."""
    said = call("sbatch", "--parsable", script=script, cwd=cwd)
    found = re.search(r"^(\d+)(;\S+)?$", said, re.MULTILINE)
    if not found:
        raise SkerryError(f"sbatch gave no job number, but: {said.strip()}")
    return found[1]
