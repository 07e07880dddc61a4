"""The part `bbob`: the share of the standard targets that is reached on the 24 BBOB functions."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import mean
from typing import Any

from ..figures import Entry
from . import solvers
from .runs import Point, Setup

FUNCTIONS = range(1, 25)
IN_FLIGHT, ROUNDS = 64, 400
PEERS = {"pycma": solvers.bipop, "pygmo": solvers.by_pygmo, "pymoo": solvers.by_pymoo}


def measure(
    setup: Setup, solve: Callable[[solvers.Trial], None], dimensions: int, budget: int
) -> Entry:
    import ioh

    def share(function: int, instance: int) -> float:
        problem: Any = ioh.get_problem(function, instance, dimensions)
        seed = 100 * instance + function
        trial = solvers.Trial(problem, problem.optimum.y, dimensions, budget, seed)
        solve(trial)
        return 100 * trial.share()

    shares = [mean(share(function, i) for i in setup.instances) for function in FUNCTIONS]
    return {"per_cent": round(mean(shares), 1), "by_function": [*map(round, shares)]}


def by_skerry(setup: Setup, dimensions: int, budget: int, *settings: str) -> Entry:
    library = solvers.Library(setup.build / "libskerry.so.0", [*settings, *setup.settings])
    return measure(setup, library, dimensions, budget)


def plan(setup: Setup) -> Iterator[Point]:
    for dimensions in setup.dimensions:
        for each in (100, 1000):
            case = f"{dimensions} dimensions, {each * dimensions} evaluations"
            size = (dimensions, each * dimensions)
            yield case, "skerry", partial(by_skerry, setup, *size)
            # TPE's time grows as the square of the budget.
            peers = PEERS | ({"optuna": solvers.by_optuna} if each == 100 else {})
            for name, solve in peers.items():
                yield case, name, partial(measure, setup, solve, *size)
    size = (10, IN_FLIGHT * ROUNDS)
    case = f"10 dimensions, {ROUNDS} rounds of {IN_FLIGHT}"
    yield case, "skerry", partial(by_skerry, setup, *size, f"islands.size={IN_FLIGHT}")
