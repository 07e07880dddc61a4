"""From a study to its runs: each point checked, each run named, and the order to run them in."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkerryInputError
from . import check, identity
from .document import Node, parse
from .folder import Run
from .identity import hash_of
from .machine import Machine
from .messages import spelled
from .study import PER_RANK, Study

FROM_JOB = {"demes": "islands.demes", "target": "stop.target", "time_limit": "stop.time"}


@dataclass(frozen=True)
class Point:
    values: dict[str, str]  # of each axis
    job: str  # resolved


@dataclass(frozen=True)
class Plan:
    runs: list[Run]  # by point, in the order of the file
    jobs: dict[str, str]  # each resolved job, by its name


def lacks_folder(settings: check.Settings) -> bool:
    """A user's own problem works in its job's folder, which for an inline job is the study's."""
    kind, folder = (check.source_of(f"problem.{key}", settings) for key in ("type", "folder"))
    is_given = folder and folder.key.endswith("problem.folder") and folder.value is not None
    return bool(kind and kind.value in ("command", "plugin") and not is_given)


def settings_at(study: Study, chosen: dict[str, Node], shape: dict[str, int]) -> check.Settings:
    """A section goes in before the keys within it, which it would otherwise replace."""
    swept = dict(chosen)
    if PER_RANK in shape:
        demes = str(shape["ranks"] * shape[PER_RANK])
        swept["islands.demes"] = Node(demes, str(study.path), 0, "")
    settings = sorted([*study.settings, *swept.items()], key=lambda setting: setting[0].count("."))
    if not study.job and lacks_folder(settings):
        settings.append(("problem.folder", Node(".", str(study.path), 0, "")))
    return settings


def points_of(study: Study, program: Path, job: Path) -> Iterator[Point]:
    for nodes in itertools.product(*study.axes.values()):
        chosen = dict(zip(study.axes, nodes, strict=True))
        resolved: dict[tuple[int, int | None], str] = {}  # threads do not bear on a check
        for counts in itertools.product(*study.shapes.values()):
            shape = dict(zip(study.shapes, counts, strict=True))
            values = {key: node.flow() for key, node in chosen.items()}
            values |= {key: str(count) for key, count in shape.items()}
            size = (shape["ranks"], shape.get(PER_RANK))
            if size not in resolved:
                settings = settings_at(study, chosen, shape)
                resolved[size] = check.resolve(
                    study, program, job, settings, shape["ranks"], spelled(values)
                )
            yield Point(values, resolved[size])


def name_of_setup(study: Study, first: Point, machine: Machine, build: str) -> str:
    """All that the study holds fixed. Times are compared only within one set-up."""
    job = parse(study.job.read_bytes(), str(study.job)).flow() if study.job else None
    data = [
        value
        for key, value in identity.meaning_of(first.job).items()
        if identity.FILE in str(value) and not {key, key.partition(".")[0]} & set(study.axes)
    ]
    fixed = {key: node.flow() for key, node in study.settings}
    return hash_of(job, fixed, data, machine.traits, build)


def make(study: Study, program: Path, machine: Machine) -> Plan:
    with tempfile.NamedTemporaryFile(prefix="inline-", suffix=".yaml") as empty:
        points = list(points_of(study, program, study.job or Path(empty.name)))
    build = identity.hash_of_file(program)
    common = {
        "study": os.fsencode(study.path.stem).decode(errors="backslashreplace"),
        "machine": machine.label,
        "cores": str(machine.cores or ""),
        "build": build,
        "setup": name_of_setup(study, points[0], machine, build),
    }
    plan = Plan([], {})
    seen: dict[str, Point] = {}
    for point in points:
        job, keys = identity.name_of_job(point.job, program), identity.keys_of(point.job)
        plan.jobs[job] = point.job
        shape = [point.values["ranks"], point.values["threads"]]
        name = hash_of(job, shape, machine.label, machine.traits)
        if seen.setdefault(name, point) is not point:
            raise SkerryInputError(
                f"{study.path}: these points have the same job: "
                f"{spelled(seen[name].values)}, and {spelled(point.values)}"
            )
        facts = common | {"search": identity.name_of_search(point.job)}
        for column, key in FROM_JOB.items():
            facts[column] = keys[key].text() if key in keys else ""
        for seed in study.seeds or [int(keys["seed"].text())]:
            for repeat in range(1, study.repeats + 1):
                values = point.values | {"seed": str(seed), "repeat": str(repeat)}
                plan.runs.append(Run(hash_of(name, seed, repeat), job, values, facts))
    return plan


def in_fair_order(runs: list[Run]) -> list[Run]:
    """Every point takes a turn before any takes another, in a new order each time."""
    seeds = {seed: at for at, seed in enumerate(dict.fromkeys(run.values["seed"] for run in runs))}
    return sorted(
        runs,
        key=lambda run: (int(run.values["repeat"]), seeds[run.values["seed"]], hash_of(run.values)),
    )
