"""The part `demes`: the speed of many demes of CMA-ES, beside as many of evosax's under jax.vmap.

Both run on a GPU if they can. Starting, compiling and saving are not timed.
"""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..figures import Entry, significant
from .runs import Point, Setup

# Enough generations that Skerry's loading of its kernels, in the first, hardly counts.
DIMENSIONS, SIZE, GENERATIONS = 10, 10, 500
DEMES = [64, 1024, 4096, 16384]


def by_skerry(setup: Setup, demes: int) -> Entry:
    job = {
        "problem": {"type": "function", "name": "rosenbrock", "dimensions": DIMENSIONS},
        "selection": {"method": "cmaes", "consensus": False},
        "islands": {"demes": demes, "size": SIZE},
    }
    run = setup.run(job, demes * SIZE * GENERATIONS, setup.instances[0])
    rate = run["evaluations"] / run["seconds"]["evolve"]
    return {"on": run["backend"], "evaluations_a_second": significant(rate)}


def by_evosax(setup: Setup, demes: int) -> Entry:
    """In its usual float32, where Skerry's state is float64."""
    import jax
    from evosax.algorithms import CMA_ES

    start = jax.numpy.zeros(DIMENSIONS)
    strategy = CMA_ES(population_size=SIZE, solution=start)
    settings = strategy.default_params

    def step(state: Any, key: Any) -> tuple[Any, None]:
        asking, telling = jax.random.split(key)
        x, state = strategy.ask(asking, state, settings)
        values = (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1)
        return strategy.tell(telling, x, values, state, settings)[0], None

    def evolve(key: Any) -> Any:
        state = strategy.init(key, start, settings)
        return jax.lax.scan(step, state, jax.random.split(key, GENERATIONS))[0].best_fitness

    keys = jax.random.split(jax.random.key(setup.instances[0]), demes)
    compiled = jax.jit(jax.vmap(evolve)).lower(keys).compile()
    compiled(keys).block_until_ready()
    began = time.perf_counter()
    compiled(keys).block_until_ready()
    rate = demes * SIZE * GENERATIONS / (time.perf_counter() - began)
    return {"on": jax.default_backend(), "evaluations_a_second": significant(rate)}


def plan(setup: Setup) -> Iterator[Point]:
    for demes in DEMES:
        yield f"{demes} demes", "skerry", partial(by_skerry, setup, demes)
        yield f"{demes} demes", "evosax", partial(by_evosax, setup, demes)
