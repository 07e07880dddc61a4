"""The part `genetic`: the pace of genetic algorithms, against device memory and against pagmo."""

import json
import tempfile
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from ..figures import Entry, significant
from .cells import Row, section
from .context import Context, can_import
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
    has_pagmo = can_import("pygmo", "pagmo")
    for name, (problem, size) in COMPARED.items():
        for backend in dict.fromkeys([context.backend, "cpu"]):
            race = partial(time_job, context, backend, problem, context.cores, size)
            yield f"race of {name} on {backend}", race
        if has_pagmo:
            yield f"race of {name} by pagmo", partial(time_pagmo, name, context.cores)


def against_memory(entries: Entry) -> str:
    speed = entries.get("ceilings on cuda", {}).get("copy_gigabytes_per_second")
    rows: list[Row] = []
    for name, counts in DEMES.items():
        for demes in counts:
            if entry := entries.get(f"{name} in {demes} demes"):
                copy = 2 * entry["genome_bytes"] / speed / 1e3 if speed else None
                took = entry["us_per_generation"]
                rows.append(
                    [name, demes * DEME, entry[PACE] / 1e6, took, copy, copy and took / copy]
                )
    note = (
        f"Over {GENERATIONS['cuda']:,} generations, in demes of {DEME:,}. A copy reads and writes "
    )
    note += "every genome once, at the measured ceiling. The knapsacks are generated."
    header = ["Job", "Individuals", "10⁶ evaluations/s", "µs a generation", "µs a copy", "Copies"]
    return section("Genetic algorithms against device memory", note, header, rows)


def beside_pagmo(entries: Entry) -> str:
    rows: list[Row] = []
    for name, (problem, size) in COMPARED.items():
        runs = [entries.get(f"race of {name} {how}") for how in ("on cuda", "on cpu", "by pagmo")]
        if any(runs):
            rows.append(
                [name, problem["dimensions"], size, *(run and run[PACE] / 1e6 for run in runs)]
            )
    note = "In 10⁶ evaluations a second. Each has a deme, or island, for every core."
    header = ["Problem", "Dimensions", "Size of a deme", "GPU", "CPU", "pagmo"]
    return section("Genetic algorithms beside pagmo", note, header, rows)


def sections(entries: Entry) -> list[str]:
    return [against_memory(entries), beside_pagmo(entries)]
