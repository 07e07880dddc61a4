"""The part `sweeps`: one axis at a time, Lewis's grid, and cyclic graphs of mixed sizes."""

import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from ..figures import RATE, Entry
from .context import Context
from .points import STEADY_SIZES, Plan

# Only the axis changes the work. Twelve generations include one transfer.
STEADY = [*STEADY_SIZES, "stop.generations=12"]
DEMES = 8  # of tree-small
ALLOWED = 1.1  # eleven times the cost for ten times the work
FARTHEST_APART = 10.5
MOST_TRIES, ENOUGH_SECONDS = 5, 0.4


@dataclass(frozen=True)
class Axis:
    values: list[int]
    most_on_cpu: int
    settings: Callable[[int], list[str]]


def largest_trees(nodes: int) -> list[str]:
    depth = nodes.bit_length() - 1
    return [f"genome.max_nodes={nodes}", f"genome.initial_depth=[{depth}, {depth}]"]


AXES = {
    "rows": Axis(
        [step * 10**power for power in range(6) for step in (32, 100)],
        32_000,
        lambda rows: [f"problem.rows={rows}"],
    ),
    "individuals": Axis(
        [*(step * 10**power for power in range(4) for step in (256, 800)), 2_560_000, 2**22],
        80_000,
        lambda individuals: [f"islands.size={individuals // DEMES}"],
    ),
    "demes": Axis([1, 3, 10, 32, 100, 320, 1024], 100, lambda demes: [f"islands.demes={demes}"]),
    "max_nodes": Axis([2**power for power in range(4, 11)], 1024, largest_trees),
}
GRID_CASES = [32, 64, 128, 256, 512]
GRID_ITERATIONS = [10, 20, 40, 80, 160]
GRAPH_NODES = [256, 1024, 4096]


def measure(context: Context, job: str, settings: list[str], with_memory: bool = False) -> Entry:
    """A point that takes next to no time is tried a few times, so that noise shows no jump."""
    settings = [*settings, f"backend={context.backend}"]
    runs: list[Entry] = []
    start = time.perf_counter()
    while len(runs) < MOST_TRIES and time.perf_counter() - start < ENOUGH_SECONDS:
        runs.append(context.skerry.run(job, settings, with_memory=with_memory))
    return max(runs, key=lambda run: run[RATE])


def plan_sweeps(context: Context) -> Plan:
    where = f"on {context.backend}"
    for name, axis in AXES.items():
        for value in axis.values:
            if context.on_gpu or value <= axis.most_on_cpu:
                settings = STEADY + axis.settings(value)
                run = partial(measure, context, "tree-small", settings, with_memory=True)
                yield f"{name}={value} {where}", run
    for cases, iterations in itertools.product(GRID_CASES, GRID_ITERATIONS):
        settings = [f"problem.rows={cases}", f"genome.iterations={iterations}"]
        settings += [] if context.on_gpu else ["stop.generations=3"]
        yield (
            f"grid {cases}x{iterations} {where}",
            partial(measure, context, "cgp-cyclic", settings),
        )
    for nodes in GRAPH_NODES:
        settings = [f"genome.nodes={nodes}", "genome.skip_inactive=true", "genome.iterations=40"]
        settings += ["stop.generations=3", *([] if context.on_gpu else ["islands.size=32"])]
        run = partial(measure, context, "cgp-cyclic", settings, with_memory=True)
        yield f"graph nodes={nodes} {where}", run


def points_of(entries: Entry, axis: str, backend: str) -> dict[int, Entry]:
    names = {value: f"{axis}={value} on {backend}" for value in AXES[axis].values}
    return {value: entries[name] for value, name in names.items() if name in entries}


def worst_growth(points: dict[int, Entry], cost: str) -> tuple[float, int, int] | None:
    """The most that `cost` grows for each unit of growth in work, and between which two values.

    Work is the GPops done. For memory it is the axis's value, since memory is set aside for the
    largest trees whatever their real sizes.
    """
    found = []
    for low, high in itertools.combinations(sorted(points), 2):
        if high <= FARTHEST_APART * low:
            work = high / low
            if cost == "ms_per_generation":
                work = points[high]["giga_gpops"] / points[low]["giga_gpops"]
            found.append((points[high][cost] / points[low][cost] / work, low, high))
    return max(found, default=None)
