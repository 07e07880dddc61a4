"""The study file, read and checked. docs/studies.md describes it."""

import math
import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkerryInputError
from . import durations
from .document import Node, parse

KEYS = ["job", "set", "sweep", "scaling", "launcher", "environment", "keep", "slurm"]
SLURM_KEYS = [
    *("account", "partition", "time", "gpus_per_node", "gpu_type", "ranks_per_node"),
    *("pack", "options", "setup"),
]
PER_RANK = "demes_per_rank"
SHAPE_AXES = [PER_RANK, "ranks", "threads"]
OWN_AXES = [*SHAPE_AXES, "seeds", "repeats"]
MAX_RUNS = 1_000_000
MAX_THREADS = 1024  # as `skerry run` has it


@dataclass(frozen=True)
class SlurmSettings:
    """The `slurm` section."""

    account: str
    partition: str
    minutes: int
    gpus_per_node: int
    gpu_type: str
    ranks_per_node: int  # 0 for all on one node
    pack: int
    options: list[str]
    setup: list[str]


@dataclass(frozen=True)
class Study:
    path: Path
    job: Path | None  # None if it is inline, and so among the settings
    settings: list[tuple[str, Node]]
    axes: dict[str, list[Node]]  # job keys
    shapes: dict[str, list[int]]  # ranks, threads and, if weak, demes_per_rank
    seeds: list[int] | None  # None for the job's own
    repeats: int
    launcher: Node | None
    environment: dict[str, str]
    keep_results: bool
    site: SlurmSettings | None


def words_of(node: Node) -> list[str]:
    """Of a list, or of a line as a shell would split it."""
    if isinstance(node.value, list):
        return [item.text() for item in node.value]
    try:
        return shlex.split(node.text())
    except ValueError as failure:
        raise node.error(f"cannot be split into words: {str(failure).lower()}") from failure


def one_line(node: Node) -> str:
    if "\n" in node.text():
        raise node.error("must be on one line")
    return node.text()


def read_minutes(node: Node) -> int:
    seconds = durations.with_units(node.text()) or durations.as_in_slurm(node.text())
    if not seconds:
        raise node.error(f"must be a time such as 30m or 04:00:00, not '{node.text()}'")
    return math.ceil(seconds / 60)


def read_site(section: Node) -> SlurmSettings:
    given = section.entries(SLURM_KEYS)
    names = {
        key: one_line(given[key]) if key in given else ""
        for key in ("account", "partition", "gpu_type")
    }
    gpus = given["gpus_per_node"].whole(0) if "gpus_per_node" in given else 0
    if names["gpu_type"] and not gpus:
        raise given["gpu_type"].error("needs gpus_per_node")
    options = words_of(given["options"]) if "options" in given else []
    for option in options:
        if not re.fullmatch(r"--\w[\w-]*(=.*)?", option):
            raise given["options"].error(f"write each as --name or --name=value, not '{option}'")
    setup = given["setup"].items() if "setup" in given else []
    return SlurmSettings(
        minutes=read_minutes(given["time"]) if "time" in given else 60,
        gpus_per_node=gpus,
        ranks_per_node=given["ranks_per_node"].whole() if "ranks_per_node" in given else gpus,
        pack=given["pack"].whole(0) if "pack" in given else 1,
        options=options,
        setup=[line.text().rstrip("\n") for line in setup],
        **names,
    )


def values_of(axis: Node, meaning: Callable[[Node], object] = Node.flow) -> list[Node]:
    if isinstance(axis.value, dict):
        raise axis.error("must be a list of values; name an inner key with dots, as islands.size")
    if not axis.value:
        raise axis.error("needs at least one value")
    seen = set()
    for node in axis.items():
        if meaning(node) in seen:
            raise node.error(f"{node.flow()} is listed twice")
        seen.add(meaning(node))
    return axis.items()


def read_seed(node: Node) -> int:
    return node.whole(0, 2**64 - 1)


def read_seeds(node: Node) -> list[int]:
    if isinstance(node.value, list):
        return [read_seed(seed) for seed in values_of(node, read_seed)]
    return list(range(1, node.whole() + 1))


def job_keys(entries: dict[str, Node]) -> dict[str, Node]:
    for key, node in entries.items():
        if not re.fullmatch(r"[^.=]+(\.[^.=]+)*", key):
            raise node.error("this is not a job key; write one such as islands.size")
    return entries


def read_shapes(sweep: dict[str, Node], scaling: Node | None) -> dict[str, list[int]]:
    weak = PER_RANK in sweep
    if scaling and (scaling.choice("strong", "weak") == "weak") != weak:
        raise scaling.error(f"a weak study has {PER_RANK} under sweep, and a strong one has not")
    if weak and "islands.demes" in sweep:
        raise sweep["islands.demes"].error(f"{PER_RANK} sets this; leave one of them out")
    most = dict.fromkeys(SHAPE_AXES, MAX_RUNS) | {"threads": MAX_THREADS}
    return {
        key: [node.whole(1, most[key]) for node in values_of(sweep[key])] if key in sweep else [1]
        for key in SHAPE_AXES
        if weak or key != PER_RANK
    }


def read_environment(section: Node) -> dict[str, str]:
    for name, node in section.entries().items():
        if not re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
            raise node.error("a variable's name has only letters, digits and _")
    return {name: node.text() for name, node in section.entries().items()}


def read_job(node: Node, folder: Path) -> tuple[Path | None, dict[str, Node]]:
    if isinstance(node.value, dict):
        return None, job_keys(node.entries())
    path = folder / node.text()
    if not path.is_file():
        raise node.error(f"there is no file {path}")
    return path.absolute(), {}


def load(path: Path) -> Study:
    root = parse(path.read_bytes(), str(path))
    if isinstance(root.value, dict) and "problem" in root.value and "job" not in root.value:
        raise SkerryInputError(f"{path} is a job; a study names one, as in `job: {path.name}`")
    given = root.entries(KEYS)
    if "job" not in given:
        raise root.error("a study needs a `job`: the path of one, or the job itself")
    nothing = Node(None, root.file, root.line, "")
    job, inline = read_job(given["job"], path.parent)
    fixed, sweep = (job_keys(given.get(key, nothing).entries()) for key in ("set", "sweep"))
    if "seed" in sweep:
        raise sweep["seed"].error("unknown key; the nearest is 'seeds'")
    for key, node in fixed.items():
        if key in sweep:
            raise node.error(f"this is also swept, on line {sweep[key].line}")
        if key in OWN_AXES:
            raise node.error("this belongs under sweep, even with one value")
    study = Study(
        path=path,
        job=job,
        settings=[*inline.items(), *fixed.items()],
        axes={key: values_of(node) for key, node in sweep.items() if key not in OWN_AXES},
        shapes=read_shapes(sweep, given.get("scaling")),
        seeds=read_seeds(sweep["seeds"]) if "seeds" in sweep else None,
        repeats=sweep["repeats"].whole() if "repeats" in sweep else 1,
        launcher=given.get("launcher"),
        environment=read_environment(given.get("environment", nothing)),
        keep_results="keep" not in given or given["keep"].choice("results", "records") == "results",
        site=read_site(given["slurm"]) if "slurm" in given else None,
    )
    lengths = [*map(len, study.axes.values()), *map(len, study.shapes.values())]
    runs = math.prod(lengths) * len(study.seeds or [1]) * study.repeats
    if runs > MAX_RUNS:
        raise given["sweep"].error(f"this makes {runs:,} runs; a study may have {MAX_RUNS:,}")
    return study
