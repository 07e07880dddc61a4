"""pagmo's islands, a thread each, on a ring. Problems and algorithms are its own, in C++."""

import time
from typing import Any

import pygmo

EPOCH, SECONDS = 10, 2


def on_islands(algorithm: Any, problem: Any, islands: int, size: int, seed: int) -> Any:
    each = {"algo": algorithm, "prob": problem, "pop_size": size}
    return pygmo.archipelago(islands, pygmo.ring(), udi=pygmo.thread_island(), seed=seed, **each)


def evaluations(archipelago: Any) -> int:
    return sum(island.get_population().problem.get_fevals() for island in archipelago)


def pace(name: str, dimensions: int, islands: int, size: int) -> float:
    """Evaluations a second with Skerry's operators and rates, after the first population."""
    rates = {"gen": EPOCH, "cr": 0.9, "eta_c": 15, "m": 1 / dimensions}
    if name == "zdt1":
        problem, algorithm = pygmo.zdt(1, dimensions), pygmo.nsga2(eta_m=20, **rates)
    else:
        problem = getattr(pygmo, name)(dimensions)
        algorithm = pygmo.sga(
            crossover="sbx", mutation="polynomial", param_m=20, param_s=4, **rates
        )
    archipelago = on_islands(algorithm, problem, islands, size, 1)
    before, start = evaluations(archipelago), time.perf_counter()
    while (seconds := time.perf_counter() - start) < SECONDS:
        archipelago.evolve()
        archipelago.wait_check()
    return (evaluations(archipelago) - before) / seconds


def convergence(
    name: str, dimensions: int, islands: int, size: int, budgets: list[int], seed: int
) -> list[float]:
    """The best of its differential evolution, at the first epoch's end from each budget on."""
    algorithm = pygmo.de(gen=EPOCH, ftol=0, xtol=0, seed=seed)
    archipelago, bests = (
        on_islands(algorithm, getattr(pygmo, name)(dimensions), islands, size, seed),
        [],
    )
    for budget in budgets:
        while evaluations(archipelago) < budget:
            archipelago.evolve()
            archipelago.wait_check()
        bests.append(min(float(best[0]) for best in archipelago.get_champions_f()))
    return bests
