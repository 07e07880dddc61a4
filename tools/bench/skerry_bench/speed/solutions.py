"""The part `solutions`: what genetic algorithms find in ten seconds, with their defaults."""

import json
import math
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from ..figures import Entry, median, significant
from ..program import HOME
from . import recheck
from .cells import Row, cell, section
from .context import Context, skip
from .points import Plan

SECONDS = 10
LINE = HOME / "jobs" / "optimise" / "silom-line.txt"
HEADWAYS = [3, 30]
LARGE = {"type": "scheduling", "tasks": 65536, "machines": 2048}
# Public instances, with the optimum, the best known cost, or for scheduling a lower bound.
KNOWN: dict[str, dict[str, float]] = {
    "knapsack": {
        "f5_l-d_kp_15_375": 481.069368,
        "knapPI_1_100_1000_1": 9147,
        "knapPI_1_1000_1000_1": 54503,
        "knapPI_1_10000_1000_1": 563647,
        "knapPI_3_10000_1000_1": 146919,
    },
    "qap": {
        "nug12.dat": 578,
        "nug30.dat": 6124,
        "tai20a.dat": 703482,
        "bur26a.dat": 5426670,
        "tai40a.dat": 3139370,
    },
    "scheduling": {"u_c_hihi.0": 7346524.0},
}
CHECKS: dict[str, Callable[[Path, list[int]], float]] = {
    "knapsack": recheck.knapsack_value,
    "qap": recheck.qap_cost,
    "scheduling": recheck.makespan,
}
METHODS = ["nsga2", "pddr"]


def solve(
    context: Context, problem: Entry, more: list[str], check: Callable[[Entry], Entry]
) -> Entry:
    """`check` verifies a result, and gives its `gap` among other figures."""
    runs = []
    for seed in range(1, context.seeds + 1):
        settings = [f"problem={json.dumps(problem)}", f"stop={{time: {SECONDS}s}}", *more]
        settings += [f"seed={seed}", f"backend={context.backend}"]
        with context.skerry.result("genetic", settings) as (path, _):
            shown = context.skerry.show(path)
        run = {name: shown[name] for name in ("digest", "generations", "evaluations")}
        run["seconds"] = significant(shown["seconds"]["total"])
        if shown["target_met"]:
            run["evolving_to_known"] = significant(shown["target_met"]["seconds"])
        runs.append(run | check(shown))
    return {"seeds": runs}


def check_instance(kind: str, path: Path, shown: Entry) -> Entry:
    fitness = CHECKS[kind](path, shown["best"]["solution"])
    recheck.require(fitness == shown["best"]["fitness"], f"its fitness is {fitness}")
    return {"fitness": fitness, "gap": significant(abs(fitness / KNOWN[kind][path.name] - 1))}


def check_large(shown: Entry) -> Entry:
    """Its times are in no file, so there is nothing to check it against."""
    fitness, bound = shown["best"]["fitness"], shown["details"]["lower_bound"]
    return {"fitness": fitness, "gap": significant(fitness / bound - 1)}


def check_zdt(name: str, shown: Entry) -> Entry:
    points = recheck.zdt_points(name, np.array([each["solution"] for each in shown["front"]]))
    reported = [each["objectives"] for each in shown["front"]]
    recheck.require(np.allclose(points, reported, rtol=0, atol=1e-12), "its objectives differ")
    volume = recheck.hypervolume(points)
    return {"hypervolume": volume, "gap": significant(1 - volume / recheck.true_hypervolume(name))}


def check_timetable(shown: Entry) -> Entry:
    line, found = recheck.Line.read(LINE), {}
    for each in shown["front"]:
        wait, cycles = line.mean_wait(each["solution"], HEADWAYS, 0), len(each["solution"])
        recheck.require(math.isclose(wait, each["objectives"][0]), f"its wait is {wait}")
        found[cycles] = wait
    excess = recheck.excess_over(line.exact_front(HEADWAYS), found)
    figures = {"points": len(found), "exact_points": len(excess)}
    return figures | {
        "gap": significant(max(excess)),
        "mean_gap": significant(sum(excess) / len(excess)),
    }


def plan_solutions(context: Context) -> Plan:
    def point(name: str, problem: Entry, more: list[str], check: Callable[[Entry], Entry]) -> Plan:
        yield f"solving {name} on {context.backend}", partial(solve, context, problem, more, check)

    for kind, instances in KNOWN.items():
        for name, known in instances.items():
            path = next(context.instances.rglob(name), None) if context.instances else None
            if not path:
                skip(name, "--instances names no folder that has it")
                continue
            problem = {"type": kind, "data": str(path.resolve())}
            check = partial(check_instance, kind, path)
            yield from point(name, problem, [f"stop.target={known}"], check)
    if context.on_gpu:
        yield from point("65,536 generated tasks on 2,048 machines", LARGE, [], check_large)
    for method in METHODS:
        more = [f"selection.method={method}"]
        for name in recheck.ZDT:
            problem = {"type": "function", "name": name}
            yield from point(f"{name} by {method}", problem, more, partial(check_zdt, name))
        problem = {"type": "timetable", "data": str(LINE)}
        yield from point(f"the timetable by {method}", problem, more, check_timetable)


def extent(runs: list[Entry], field: str, scale: float = 1) -> str:
    values = [scale * run[field] for run in runs if field in run]
    return " to ".join(dict.fromkeys(map(cell, sorted(values)[:1] + sorted(values)[-1:])))


def section_on(entries: Entry, backend: str) -> str:
    rows: list[Row] = []
    for name, entry in entries.items():
        if name.startswith("solving ") and name.endswith(f" on {backend}"):
            runs, title = entry["seeds"], name.removeprefix("solving ").rsplit(" on ", 1)[0]
            figures = [extent(runs, "gap", 100), extent(runs, "evolving_to_known")]
            rows.append([title, len(runs), *figures, median(runs, "evaluations") / 1e6])
    note = f"In {SECONDS} s, or until the known value is met. A gap is to that value, to a lower "
    note += "bound on the makespan, to the true hypervolume, or the widest to the exact front."
    header = ["Problem", "Seeds", "Gap, %", "Seconds of evolving to 0", "10⁶ evaluations"]
    return section(f"Solutions on {backend}", note, header, rows)
