"""The part `own`: workers of a command, differential evolution beside pagmo's, and helper ranks."""

import json
import shutil
import statistics
import sys
from functools import partial
from pathlib import Path

import h5py
import numpy as np
from skerry.program import oversubscribing

from ..figures import RATE, Entry, significant
from ..program import read_result
from .cells import Row, percent, section
from .context import Context, can_import, skip
from .points import Plan
from .workloads import require_one_digest

BOUNDS = {"rosenbrock": [-5, 10], "rastrigin": [-5.12, 5.12]}  # as pagmo has them
DIMENSIONS, ISLANDS, SIZE = 10, 8, 12
BUDGETS = [2_000, 5_000, 20_000, 50_000, 100_000]
SEEDS = 11
WORKERS = 32
SPLITS = ["individuals", "rows"]
ONE_DEME = ["islands={demes: 1, size: 2048}", "stop.generations=30", "backend=cpu"]


def settings_for(name: str, evaluations: int, *behaviours: str, **keys: object) -> list[str]:
    run = [sys.executable, "-SI", str(Path(__file__).with_name("simulator.py")), name, *behaviours]
    parameters = {f"x{i}": BOUNDS[name] for i in range(DIMENSIONS)}
    problem = {"type": "command", "run": run, "parameters": parameters} | keys
    return [
        f"problem={json.dumps(problem)}",
        f"stop={{evaluations: {evaluations}}}",
        "selection.method=differential",
        "backend=cpu",
    ]


def run_workers(context: Context, settings: list[str]) -> Entry:
    """The timeline's share is of the time from the first evaluation's start to the last's end."""
    with context.skerry.result("genetic", settings) as (path, _), h5py.File(path) as result:
        figures = {name: significant(value) for name, value in result["workers"].attrs.items()}
        evaluating = result["timeline/worker"][:] > 0
        start, end = (result["timeline"][name][:][evaluating] for name in ("start", "end"))
        share = (end - start).sum() / WORKERS / (end.max() - start.min())
        return figures | {
            "busy_in_timeline": significant(share),
            "fitness": float(result["best"].attrs["fitness"]),
        }


def medians(runs: list[list[float]]) -> Entry:
    return {
        str(budget): statistics.median(bests) for budget, *bests in zip(BUDGETS, *runs, strict=True)
    }


def convergence(context: Context, name: str) -> Entry:
    runs = []
    for seed in range(1, SEEDS + 1):
        settings = [*settings_for(name, BUDGETS[-1], workers=2), f"seed={seed}"]
        with context.skerry.result("genetic", settings) as (path, _), h5py.File(path) as result:
            bests = np.minimum.accumulate(result["fitness/best"][:].min(axis=1))
        runs.append([float(bests[budget // (ISLANDS * SIZE) - 1]) for budget in BUDGETS])
    return medians(runs)


def convergence_by_pagmo(name: str) -> Entry:
    from . import pagmo_peer

    shape = (name, DIMENSIONS, ISLANDS, SIZE)
    return medians([pagmo_peer.convergence(*shape, BUDGETS, seed) for seed in range(1, SEEDS + 1)])


def share_one_deme(context: Context) -> Entry:
    runs = {}
    for ranks in sorted({1, 2, context.cores // 2 or 1, context.cores}):
        for split in SPLITS[: 1 + (ranks > 1)]:
            launcher = ["mpirun", *oversubscribing("mpirun"), "--bind-to", "none", "-n", str(ranks)]
            settings = [*ONE_DEME, f"split={split}"]
            with context.skerry.result("tree-tall", settings, 1, launcher) as (path, _):
                runs[f"{ranks} by {split}"] = read_result(path, "tree-tall", in_full=False)
    require_one_digest(list(runs.values()), "sharing the scoring")
    return runs


def plan_own(context: Context) -> Plan:
    sleeping = settings_for("rosenbrock", 10_000, "sleeps", workers=WORKERS)
    failing = settings_for("rastrigin", 30_000, "fails", workers=WORKERS, timeout="1s")
    yield "workers that sleep", partial(run_workers, context, sleeping)
    yield "workers that fail", partial(run_workers, context, failing)
    both = settings_for("rastrigin", 8_000, "sleeps", "fails", workers=WORKERS, timeout="1s")
    yield "workers that sleep and fail", partial(run_workers, context, [*both, "islands.demes=32"])
    for name in BOUNDS:
        yield f"descent of {name}", partial(convergence, context, name)
        if can_import("pygmo", "pagmo"):
            yield f"descent of {name} by pagmo", partial(convergence_by_pagmo, name)
    if shutil.which("mpirun"):
        yield "one deme on several ranks", partial(share_one_deme, context)
    else:
        skip("helper ranks", "there is no mpirun")


def workers(entries: Entry) -> str:
    rows: list[Row] = []
    for behaviour in ("sleep", "fail", "sleep and fail"):
        if entry := entries.get(f"workers that {behaviour}"):
            counts = [entry[name] for name in ("answered", "crashes", "timeouts", "fitness")]
            rows.append(
                [behaviour, percent(entry["busy"]), percent(entry["busy_in_timeline"]), *counts]
            )
    note = "They sleep for 10 to 100 ms; or crash on 5% of their inputs, and hang on 1%."
    note += " Those that do both have 32 demes."
    header = ["Workers that", "Busy", "In the timeline", "Answers", "Crashes", "Time-outs", "Best"]
    return section(f"{WORKERS} workers", note, header, rows)


def descents(entries: Entry) -> str:
    rows: list[Row] = []
    for name in BOUNDS:
        for program, suffix in [("Skerry", ""), ("pagmo", " by pagmo")]:
            if entry := entries.get(f"descent of {name}{suffix}"):
                rows.append([name, program, *entry.values()])
    note = f"The median best of {SEEDS} seeds by evaluations, in {DIMENSIONS} dimensions, on "
    note += f"{ISLANDS} islands of {SIZE}."
    return section("Differential evolution", note, ["Function", "Program", *BUDGETS], rows)


def helpers(entries: Entry) -> str:
    runs = entries.get("one deme on several ranks", {})
    rows: list[Row] = [
        [*name.split(" by "), run[RATE], run[RATE] / runs["1 by individuals"][RATE]]
        for name, run in runs.items()
    ]
    note = (
        "`tree-tall` with one deme of 2,048, and a CPU thread for each rank. The digests are equal."
    )
    return section("Helper ranks", note, ["Ranks", "By", "10⁹ GPop/s", "Times one rank"], rows)


def sections(entries: Entry) -> list[str]:
    return [workers(entries), descents(entries), helpers(entries)]
