"""Where a study runs: the label of its runs, and all else there that bears on their times."""

import os
import re
import socket
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkerryError
from ..hardware import hardware
from . import launch, slurm
from .study import SlurmSettings, Study


@dataclass(frozen=True)
class Machine:
    label: str
    traits: object  # part of each run's identity
    cores: int | None  # None if ranks may be on other hosts


def as_label(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-")


def host_name() -> str:
    return socket.gethostname().partition(".")[0]


def this_host(study: Study, program: Path, label: str | None) -> Machine:
    launch.check(study)
    # Every run is given --threads, and this would hide the cores from the probe.
    os.environ.pop("OMP_NUM_THREADS", None)
    try:
        found = hardware(program)
    except (SkerryError, OSError) as failure:
        raise SkerryError(f"{program} cannot run a small job here: {failure}") from failure
    words = launch.given_words(study) if study.launcher else []
    cores = found["cores"] if launch.stays_here(study) else None
    return Machine(label or as_label(host_name()), [found, words, study.environment], cores)


def cluster(study: Study, site: SlurmSettings, label: str | None) -> Machine:
    """By default it is named for the cluster, since login nodes differ from day to day."""
    name = label or as_label(f"{slurm.cluster_name() or host_name()}-{site.partition}")
    nodes = [site.partition, site.gpus_per_node, site.gpu_type, site.ranks_per_node]
    return Machine(name, [nodes, site.options, site.setup, study.environment], None)
