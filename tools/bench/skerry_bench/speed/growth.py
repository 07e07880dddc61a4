"""The part `growth`: on a CPU, large demes, large archives, and a time limit for a large QAP."""

import json
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

from ..figures import Entry, significant
from .cells import Row, section
from .context import Context
from .points import STEADY_SIZES, Plan

SIZES, GENERATIONS = [10**5, 10**6], 8
DEMES = {
    "onemax": ("genetic", ["problem={type: onemax}"]),
    "trees": ("tree-small", [*STEADY_SIZES, "problem.rows=64"]),
}
ARCHIVES = [256, 16_384]
QAP_SIZES, LIMIT = [100, 256], 3


def time_deme(context: Context, job: str, settings: list[str], size: int, threads: int) -> Entry:
    settings = [*settings, f"islands={{demes: 1, size: {size}}}", "backend=cpu"]
    settings += [f"stop={{generations: {GENERATIONS}}}"]
    with context.skerry.result(job, settings, threads) as (path, _):
        shown = context.skerry.show(path)
    return {
        "digest": shown["digest"],
        "ms_per_generation": significant(1e3 * shown["seconds"]["evolve"] / GENERATIONS),
        "points": len(shown["front"] or []),
    }


def time_archive(context: Context, places: int) -> Entry:
    settings = ["problem={type: function, name: zdt1}", f"selection.archive={places}"]
    return time_deme(context, "genetic", settings, 256, threads=1)


def time_qap(context: Context, size: int) -> Entry:
    """Both matrices are uniform from 0 to 99, as in Taillard's instances."""
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder) / "qap"
        matrices = np.random.default_rng(1).integers(0, 100, (2 * size, size))
        np.savetxt(data, matrices, "%d", header=str(size), comments="")
        settings = [f"problem={json.dumps({'type': 'qap', 'data': str(data)})}", "backend=cpu"]
        start = time.perf_counter()
        with context.skerry.result("genetic", [*settings, f"stop={{time: {LIMIT}s}}"], 2) as done:
            seconds, shown = time.perf_counter() - start, context.skerry.show(done[0])
    return {
        "seconds": significant(seconds),
        "generations": shown["generations"],
        "cost": shown["best"]["fitness"],
    }


def plan_growth(context: Context) -> Plan:
    for places in ARCHIVES:
        yield f"archive of {places}", partial(time_archive, context, places)
    for name, (job, settings) in DEMES.items():
        for threads in sorted({1, context.cores}):
            for size in SIZES:
                run = partial(time_deme, context, job, settings, size, threads)
                yield f"deme of {size} {name} on {threads}", run
    for size in QAP_SIZES:
        yield f"time limit of qap {size}", partial(time_qap, context, size)


def large_demes(entries: Entry) -> str:
    rows: list[Row] = []
    for name in DEMES:
        for threads in sorted({1, entries.get("machine", {}).get("cores", 1)}):
            small, large = (entries.get(f"deme of {size} {name} on {threads}") for size in SIZES)
            if small and large:
                low, high = small["ms_per_generation"], large["ms_per_generation"]
                rows.append([name, threads, low, high, high / low])
    note = f"One deme, in ms a generation, over {GENERATIONS} generations."
    header = ["Job", "Threads", *(f"{size:,}" for size in SIZES), "Times"]
    return section("Large demes on a CPU", note, header, rows)


def archives(entries: Entry) -> str:
    found = {places: entries.get(f"archive of {places}") for places in ARCHIVES}
    rows: list[Row] = [
        [places, run["points"], run["ms_per_generation"]] for places, run in found.items() if run
    ]
    note = f"ZDT1 in a deme of 256, on one thread, over {GENERATIONS} generations."
    return section("Archives on a CPU", note, ["Places", "Points", "ms a generation"], rows)


def time_limits(entries: Entry) -> str:
    found = {size: entries.get(f"time limit of qap {size}") for size in QAP_SIZES}
    rows: list[Row] = [
        [size, run["seconds"], run["generations"], run["cost"]]
        for size, run in found.items()
        if run
    ]
    note = f"Generated instances, with the defaults, on two threads and for {LIMIT} s."
    header = ["Size", "Seconds of the command", "Generations", "Cost"]
    return section("A time limit for large QAPs", note, header, rows)


def sections(entries: Entry) -> list[str]:
    return [large_demes(entries), archives(entries), time_limits(entries)]
