"""The words and the environment that start a run's ranks on this machine."""

import os
import re
import shutil
from pathlib import Path

from ..errors import SkerryInputError
from ..program import MPIRUN_AS_ROOT, is_hydra, oversubscribing
from .study import Study, words_of

BINDS = re.compile(r"--?(bind-to|cpu-set|cpu-list|rankfile|rf)\b|.*:pe=", re.IGNORECASE)
COUNTS_RANKS = re.compile(r"(--?np?|--ntasks)(=.*|[0-9]*)")
OTHER_HOSTS = ["-H", "-host", "--host", "-hostfile", "--hostfile", "-machinefile", "--machinefile"]
OTHER_HOSTS += ["-hosts", "--hosts", "-f"]


def given_words(study: Study) -> list[str]:
    """The study's launcher. If it has only options, they are for mpirun."""
    words = words_of(study.launcher) if study.launcher else []
    return ["mpirun", *words] if not words or words[0].startswith("-") else words


def is_mpirun(words: list[str]) -> bool:
    return Path(words[0]).name.partition(".")[0] == "mpirun"


def stays_here(study: Study) -> bool:
    """Whether all ranks are known to run on this host."""
    words = given_words(study)
    if not is_mpirun(words) or os.environ.get("SLURM_JOB_NUM_NODES", "1") != "1":
        return False
    return not set(words) & set(OTHER_HOSTS)


def check(study: Study) -> None:
    words = given_words(study)
    if not study.launcher:
        if max(study.shapes["ranks"]) > 1 and not shutil.which(words[0]):
            raise SkerryInputError(
                "there is no mpirun on the PATH; load an MPI, or give a `launcher`"
            )
        return
    if not shutil.which(words[0], path=study.environment.get("PATH")):
        raise study.launcher.error(f"there is no program {words[0]}")
    if not any("{ranks}" in word for word in words):
        for word in filter(COUNTS_RANKS.fullmatch, words):
            raise study.launcher.error(
                f"{word} would override the study's ranks; leave it out, or give it {{ranks}}"
            )
    line = " ".join(words).lower()
    to_one_core = re.search(r"-bind-to[ =](core|hwthread)", line) and ":pe=" not in line
    if to_one_core and max(study.shapes["threads"]) > 1:
        raise study.launcher.error(
            "this binds all of a rank's threads to one core; add --map-by slot:PE={threads}"
        )


def has_inherited_mpi_type(study: Study) -> bool:
    """srun exports SLURM_MPI_TYPE to the shell that it starts, and that says nothing of a run."""
    inherited = (
        os.environ.get("SLURM_MPI_TYPE", "pmix") if "SLURM_STEP_ID" in os.environ else "pmix"
    )
    return not inherited.startswith("pmix") and "SLURM_MPI_TYPE" not in study.environment


def launcher(study: Study, ranks: int, threads: int) -> list[str]:
    if ranks == 1 and not study.launcher:
        return []
    words = given_words(study)
    added = []
    if is_mpirun(words):
        added += [] if any(map(BINDS.match, words)) else ["--bind-to", "none"]
        # Open MPI gives a slot only to each physical core. The tool counts the cores itself.
        mpirun = shutil.which(words[0], path=study.environment.get("PATH")) or words[0]
        added += [] if any("oversubscribe" in word for word in words) else oversubscribing(mpirun)
        if not is_hydra(mpirun):  # which passes on every variable
            added += [word for name in study.environment for word in ("-x", name)]
    elif Path(words[0]).name == "srun" and has_inherited_mpi_type(study):
        added += [] if any(word.startswith("--mpi") for word in words) else ["--mpi=pmix"]
    if not any("{ranks}" in word for word in words):
        added += ["-n", "{ranks}"]
    return [
        word.replace("{ranks}", str(ranks)).replace("{threads}", str(threads))
        for word in (words[0], *added, *words[1:])
    ]


def variables(study: Study) -> dict[str, str]:
    """The environment variables to add for a run."""
    return (MPIRUN_AS_ROOT if os.geteuid() == 0 else {}) | study.environment
