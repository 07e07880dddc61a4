"""Times pagmo's islands, a thread each, on a ring. Problems and algorithms are its own, in C++.

Its genetic algorithm, or NSGA-II, has Skerry's operators and rates.
"""

import time

import pygmo

EPOCH, SECONDS = 10, 2


def pace(name: str, dimensions: int, islands: int, size: int) -> float:
    """Evaluations a second, over whole epochs, without making the first population."""
    rates = {"gen": EPOCH, "cr": 0.9, "eta_c": 15, "m": 1 / dimensions}
    if name == "zdt1":
        problem, algorithm = pygmo.zdt(1, dimensions), pygmo.nsga2(eta_m=20, **rates)
    else:
        problem = getattr(pygmo, name)(dimensions)
        algorithm = pygmo.sga(
            crossover="sbx", mutation="polynomial", param_m=20, param_s=4, **rates
        )
    archipelago = pygmo.archipelago(
        islands,
        pygmo.ring(),
        udi=pygmo.thread_island(),
        algo=algorithm,
        prob=problem,
        pop_size=size,
        seed=1,
    )

    def evaluations() -> int:
        return sum(island.get_population().problem.get_fevals() for island in archipelago)

    before, start = evaluations(), time.perf_counter()
    while (seconds := time.perf_counter() - start) < SECONDS:
        archipelago.evolve()
        archipelago.wait_check()
    return (evaluations() - before) / seconds
