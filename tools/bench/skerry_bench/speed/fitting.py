"""The parts `fit` and `sooner`: the search that `skerry fit` makes by default."""

import statistics
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from skerry.errors import SkerryError

from ..figures import RATE, Entry, significant, speed
from ..program import Skerry
from .cells import Row, percent, section
from .context import Context
from .points import Plan

NOISE = 0.1
TALL = 1_000_000  # rows that get thrice the time, which also covers reading and measuring them
SMALL_POPULATION = ["islands.demes=16", "islands.size=64", "stop={generations: 150}"]
# For each name, the rows and any settings.
POINTS: dict[str, tuple[int, list[str]]] = {
    **{f"{rows:,} rows": (rows, []) for rows in (100, 1_000, 10_000, TALL)},
    "6,000 rows, a set population": (6_000, SMALL_POPULATION),
}
SECONDS = {"fit": 3.0, "sooner": 10.0}
# Every generation's error is then of all the rows, and no time is set aside for polishing.
SEARCH_ALONE = [f"problem.sample={2**30}", "genome.simplify=false"]
SAME_ERROR = 1.001  # programs round differently, and may find the same formula


def write_table(path: Path, rows: int) -> None:
    random = np.random.RandomState(1)
    a, b, c, d, e, f, g, h = inputs = random.uniform(1, 5, (8, rows))
    law = a * np.sin(b) + c**1.5 / (d + e) + h * np.exp(-f * g / 9)
    np.save(path, np.column_stack([*inputs, law + random.normal(0, NOISE, rows)]))


def measure_rate(context: Context, rows: int, settings: list[str]) -> Entry:
    """With settings, those must say when to stop."""
    seconds = None if settings else context.seconds or SECONDS["fit"]
    if seconds and rows >= TALL:
        seconds *= 3
    settings = [f"backend={context.backend}", "problem.loss=mse", *settings]
    with tempfile.TemporaryDirectory() as folder:
        write_table(table := Path(folder, "table.npy"), rows)
        with context.skerry.fit(table, seconds, settings) as path, h5py.File(path) as result:
            root, evolving = result.attrs, result["seconds"].attrs["evolve"]
            timeline = result["timeline"]
            spans = dict(zip(timeline["kinds"].asstr(), timeline["seconds"][0], strict=True))
            return {
                "set": settings,
                "seconds": seconds,
                "individuals": int(result["demes/sizes"].size),
                "generations": int(root["generations"]),
                "millions_per_second": significant(root["evaluations"] / evolving / 1e6),
                **speed(root["gp_ops"], evolving, root["generations"], root["mean_size"]),
                "fitting_share": round(float(spans["improve"] / evolving), 4),
                "mse": significant(result["best"].attrs["fitness"]),
            }


def plan_fit(context: Context) -> Plan:
    for name, point in POINTS.items():
        yield f"fit, {name} on {context.backend}", partial(measure_rate, context, *point)


def history(result: Any) -> tuple[Any, Any]:
    """For each recorded generation, the seconds to its end and the least error so far."""
    fitness = result["fitness"]
    return fitness["seconds"][:].max(axis=1), np.minimum.accumulate(fitness["best"][:].min(axis=1))


def seconds_to(target: float, seconds: Any, errors: Any) -> float | None:
    return significant(seconds[errors <= target][0]) if errors[-1] <= target else None


def measure_sooner(context: Context, earlier: Skerry, table: Path, seed: int) -> Entry:
    """Today's program sizes its search for the same time, but stops once it has the error."""
    seconds = context.seconds or SECONDS["sooner"]
    settings = [f"backend={context.backend}", f"seed={seed}", "problem.loss=mse", *SEARCH_ALONE]
    with earlier.fit(table, seconds, settings) as path, h5py.File(path) as result:
        times, errors = history(result)
    target = float(errors[-1] * SAME_ERROR)
    with (
        context.skerry.fit(table, seconds, [*settings, f"stop.target={target!r}"]) as path,
        h5py.File(path) as result,
    ):
        today = history(result)
    return {
        "limit": seconds,
        "earlier_mse": significant(errors[-1]),
        "earlier_seconds": seconds_to(target, times, errors),
        "mse": significant(today[1][-1]),
        "seconds": seconds_to(target, *today),
    }


def plan_sooner(context: Context) -> Plan:
    if not context.earlier or not context.tables:
        raise SkerryError("give it the --earlier program, and some --tables")
    for seed in range(1, context.seeds + 1):
        for table in context.tables:
            name = f"sooner, {table.name.split('.')[0]}, seed {seed} on {context.backend}"
            yield name, partial(measure_sooner, context, Skerry(context.earlier), table, seed)


def rates(entries: Entry, backend: str) -> str:
    fields = {"seconds": "Time limit, s", "individuals": "Individuals"}
    fields |= {"generations": "Generations", "ms_per_generation": "ms a generation"}
    fields |= {"millions_per_second": "10⁶ individuals a second", RATE: "10⁹ GPop/s", "mse": "mse"}
    rows: list[Row] = [
        [name, *(entry[field] for field in fields), percent(entry["fitting_share"])]
        for name in POINTS
        if (entry := entries.get(f"fit, {name} on {backend}"))
    ]
    note = f"The rows are generated, with 8 inputs. Their noise alone has an mse of {NOISE**2:g}."
    header = ["Table", *fields.values(), "Fitting constants"]
    return section(f"fit on {backend}", note, header, rows)


def sooner(entries: Entry, backend: str) -> str:
    runs = {
        name.removeprefix("sooner, ").removesuffix(f" on {backend}"): entry
        for name, entry in entries.items()
        if name.startswith("sooner, ") and name.endswith(f" on {backend}")
    }
    if not runs:
        return ""

    def times_sooner(than: str) -> float:
        ratios = [run[than] / (run["seconds"] or run["limit"]) for run in runs.values()]
        return statistics.geometric_mean(ratios)

    missed = sum(run["seconds"] is None for run in runs.values())
    note = "The time to come within 0.1% of the training error that an earlier program had at the "
    note += f"limit. As a geometric mean, it is {times_sooner('limit'):.1f} times sooner than the "
    note += f"limit, and {times_sooner('earlier_seconds'):.1f} times sooner than that program got "
    note += f"there. The {missed} of {len(runs)} runs that never did count as taking the limit."
    fields = {"limit": "Limit, s", "earlier_mse": "Earlier mse", "earlier_seconds": "Reached at, s"}
    fields |= {"mse": "mse now", "seconds": "Reached at, s"}
    rows = [[name, *(run[field] for field in fields)] for name, run in runs.items()]
    return section(f"Time to an earlier error on {backend}", note, ["Run", *fields.values()], rows)


def sections(entries: Entry) -> list[str]:
    return [write(entries, backend) for write in (rates, sooner) for backend in ("cuda", "cpu")]
