"""The part `genetic`: the pace of genetic algorithms, against device memory and against pagmo."""

import json
import tempfile
from functools import partial
from importlib import util
from pathlib import Path

import h5py
import numpy as np

from ..figures import Entry, significant
from .context import Context, skip
from .points import Plan

PACE = "evaluations_per_second"
ITEMS = 10_000
DEME = 1024
# Each job's problem, and the size of a deme. Both programs have these.
COMPARED: dict[str, tuple[Entry, int]] = {
    "rosenbrock": ({"type": "function", "name": "rosenbrock", "dimensions": 1000}, DEME),
    "rastrigin": ({"type": "function", "name": "rastrigin", "dimensions": 30}, DEME),
    "zdt1": ({"type": "function", "name": "zdt1", "dimensions": 30}, 256),
}
# A knapsack's capacity, as a share of all the weight. Pisinger's first instances have 1/101.
CAPACITIES = {"knapsack, 1% full": 1 / 101, "knapsack, half full": 1 / 2}
DEMES = {"rosenbrock": [8, 64]} | dict.fromkeys(CAPACITIES, [8, 64, 256])
# A knapsack's demes are to work as Rosenbrock's do.
PLAIN = ["genome.local_search=0", "selection.method=generational"]
GENERATIONS = {"cuda": 1000, "cpu": 40}


def write_knapsack(path: Path, share: float) -> None:
    """Uncorrelated values and weights, from 1 to 1,000."""
    items = np.random.default_rng(1).integers(1, 1001, (ITEMS, 2))
    heading = f"{ITEMS} {int(share * items[:, 1].sum())}"
    np.savetxt(path, items, "%d", header=heading, comments="")


def time_job(context: Context, backend: str, problem: Entry, demes: int, size: int) -> Entry:
    settings = [f"problem={json.dumps(problem)}", f"islands={{demes: {demes}, size: {size}}}"]
    settings += [f"backend={backend}", f"stop.generations={GENERATIONS[backend]}"]
    settings += PLAIN if problem["type"] == "knapsack" else []
    with context.skerry.result("genetic", settings) as (path, _), h5py.File(path) as result:
        seconds = result["seconds"].attrs["evolve"]
        return {
            "digest": result.attrs["digest"],
            PACE: significant(result.attrs["evaluations"] / seconds),
            "us_per_generation": significant(1e6 * seconds / result.attrs["generations"]),
            "genome_bytes": int(result["demes/genes"].nbytes),
        }


def time_against_memory(context: Context, name: str, demes: int) -> Entry:
    if name in COMPARED:
        return time_job(context, "cuda", COMPARED[name][0], demes, DEME)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "items"
        write_knapsack(path, CAPACITIES[name])
        return time_job(context, "cuda", {"type": "knapsack", "data": str(path)}, demes, DEME)


def time_pagmo(name: str, islands: int) -> Entry:
    from . import pagmo_peer

    problem, size = COMPARED[name]
    return {PACE: significant(pagmo_peer.pace(name, problem["dimensions"], islands, size))}


def plan_genetic(context: Context) -> Plan:
    for name, counts in DEMES.items() if context.on_gpu else []:
        for demes in counts:
            yield f"{name} in {demes} demes", partial(time_against_memory, context, name, demes)
    has_pagmo = util.find_spec("pygmo")
    if not has_pagmo:
        skip("pagmo", "Python cannot import pygmo")
    for name, (problem, size) in COMPARED.items():
        for backend in dict.fromkeys([context.backend, "cpu"]):
            race = partial(time_job, context, backend, problem, context.cores, size)
            yield f"race of {name} on {backend}", race
        if has_pagmo:
            yield f"race of {name} by pagmo", partial(time_pagmo, name, context.cores)
