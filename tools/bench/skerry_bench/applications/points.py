"""What is measured: each point is a job, with its data and any settings."""

import functools
import json
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skerry.program import output_of, set_options

from ..figures import Entry, significant, speed
from ..program import HOME, Skerry
from . import pictures, references, tables

JOBS = HOME / "jobs" / "applications"


@dataclass(frozen=True)
class Sources:
    folder: Path
    pictures: Sequence[Path] | None
    series: Path | None
    wide_inputs: int


def write_data(name: str, sources: Sources, seed: int = 1) -> Path:
    """Gives the file, or the folder of the pictures. Only the wide table depends on the seed."""
    sources.folder.mkdir(parents=True, exist_ok=True)
    if name == "pictures":
        pictures.write_pairs(sources.folder, sources.pictures)
        return sources.folder
    writers: dict[str, Callable[[Path], None]] = {
        "tall": tables.write_tall,
        "tall-10": lambda path: tables.write_tall(path, 10 * tables.TALL_ROWS),
        "wide": lambda path: tables.write_wide(path, sources.wide_inputs, seed),
        "mackey-glass": tables.write_series,
    }
    path = sources.folder / f"{name}.{'npy' if name == 'wide' else 'csv'}"
    partial = path.with_name(f"{path.name}.tmp")
    writers[name](partial)
    return partial.replace(path)


@functools.cache
def written_once(name: str, sources: Sources) -> Path:
    return write_data(name, sources)


DATA = ["pictures", "tall", "tall-10", "wide", "mackey-glass"]


@dataclass(frozen=True)
class Point:
    job: str
    data: str = ""  # one of DATA, or "series"
    settings: list[str] = field(default_factory=list)
    for_gpu: bool = False  # it is left out of a CPU's measurements, unless it is named


# Small trees with no fitting, as Langdon's were.
PLAIN = [
    "genome={max_nodes: 15, linear_scaling: false, fit_constants: false}",
    "problem.standardize=false",
    "stop.generations=100",
]
POINTS = {
    "multiplexer-11": Point("multiplexer-11"),
    "multiplexer-20": Point("multiplexer-20"),
    "multiplexer-37": Point("multiplexer-37"),
    "multiplexer-37-large": Point("multiplexer-37", settings=["islands.size=32768"], for_gpu=True),
    "parity": Point("parity"),
    **{name: Point(name, "pictures") for name in pictures.FILTERS},
    "tall": Point("tall", "tall"),
    "tall-10": Point("tall", "tall-10"),
    "tall-whole": Point("tall", "tall", ["problem.sample=null"], for_gpu=True),
    "wide": Point("wide", "wide"),
    "mackey-glass": Point("mackey-glass", "mackey-glass"),
    "mackey-glass-plain": Point("mackey-glass", "mackey-glass", PLAIN),
    "given-series": Point("mackey-glass", "series"),
}


def data_settings(point: Point, path: Path) -> list[str]:
    if point.data != "pictures":
        return [f"problem.data={json.dumps(str(path))}"]
    return [
        f"problem.{role}={json.dumps([list(map(str, pictures.pair(path, role, point.job)))])}"
        for role in pictures.ROLES
    ]


def figures_of(shown: Entry) -> Entry:
    seconds = shown["seconds"]
    figures = {name: shown[name] for name in ("digest", "backend", "generations", "evaluations")}
    figures |= {name: shown["best"][name] for name in ("fitness", "size")}
    figures |= speed(shown["gp_ops"], seconds["evolve"], shown["generations"], shown["mean_size"])
    figures["evolve_seconds"] = significant(seconds["evolve"])
    return figures | {name: shown[name] for name in ("train", "test", "target_met") if shown[name]}


def measure(
    skerry: Skerry, point: Point, sources: Sources, seed: int, settings: list[str]
) -> Entry:
    """`seconds` is the whole command's, with reading the data and writing the result."""
    path = sources.series if point.data == "series" else None
    if point.data == "wide":
        path = write_data(point.data, sources, seed)
    elif point.data in DATA:
        path = written_once(point.data, sources)
    settings = [
        *(data_settings(point, path) if path else []),
        *point.settings,
        *settings,
        f"seed={seed}",
    ]
    with tempfile.TemporaryDirectory(dir=sources.folder) as scratch:
        result, start = Path(scratch) / "result.h5", time.monotonic()
        job = JOBS / f"{point.job}.yaml"
        output_of([skerry.path, "run", job, "--quiet", "-o", result, *set_options(settings)])
        figures = {"seconds": significant(time.monotonic() - start)}
        shown = skerry.show(result)
        if point.data == "pictures":
            figures |= references.filtered(skerry.path, result, sources.folder, point.job)
    if point.data == "wide":
        figures |= references.selected_inputs(shown["best"]["solution"], sources.wide_inputs, seed)
    if path and point.job == "mackey-glass":
        figures |= references.forecasts(path, shown["test"]["rows"])
    return figures | figures_of(shown)
