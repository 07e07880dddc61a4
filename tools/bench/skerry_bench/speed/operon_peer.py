"""Times pyoperon on one thread, on tree jobs. It is started as evogp_peer is.

It has the job's rows, individuals (as one population), size limit, functions, tournament, rates
and generations, and plain MSE with no local search. A variable counts as one node, although Operon
multiplies each by a weight.

Operon keeps no count of nodes. So each search runs twice with one seed: once to be timed, and once
through an evaluator that counts. The two must end with the same population.
"""

import time
from typing import Any

import pyoperon
from pyoperon.sklearn import SymbolicRegressor
from skerry.errors import SkerryError

from ..figures import Entry, speed
from . import rows
from .serve import serve


def search(job: Entry, seed: int, sizes: list[int] | None) -> tuple[float, list[int]]:
    """Gives the seconds and the last sizes. Adds the size of every scored tree to `sizes`."""
    genome = job["genome"]
    regressor = SymbolicRegressor(
        allowed_symbols=",".join([*genome["functions"], "constant", "variable"]),
        objectives=["mse"],
        optimizer_iterations=0,
        local_search_probability=0.0,
        population_size=job["islands"]["demes"] * job["islands"]["size"],
        generations=job["stop"]["generations"] - 1,  # it does not count the random one
        max_evaluations=10**15,
        max_length=genome["max_nodes"],
        max_depth=genome["max_nodes"],
        initialization_max_length=genome["max_nodes"],
        tournament_size=job["selection"]["tournament"],
        crossover_probability=float(genome["crossover"]),
        crossover_internal_probability=float(genome["function_bias"]),
        mutation={"replacesubtree": 1.0},
        mutation_probability=float(genome["subtree_mutation"]),
        n_threads=1,
        random_state=seed,
    )

    def evaluator(_objective: str, problem: Any, table: Any, _uncertainty: Any) -> Any:
        plain = pyoperon.Evaluator(problem, table, pyoperon.MSE(), False)
        if sizes is None:
            return plain

        def count(random: Any, individual: Any) -> Any:
            sizes.append(individual.Genotype.Length)
            return plain(random, individual)

        return pyoperon.UserDefinedEvaluator(problem, count)

    # The regressor's own "mse" always has linear scaling.
    regressor._init_evaluator = evaluator
    inputs, target = rows.generate(job["problem"], seed)
    start = time.perf_counter()
    regressor.fit(inputs, target)
    seconds = time.perf_counter() - start
    return seconds, [each.Genotype.Length for each in regressor.individuals_]


def evolve(job: Entry, seed: int) -> Entry:
    sizes: list[int] = []
    seconds, last_sizes = search(job, seed, None)
    if search(job, seed, sizes)[1] != last_sizes:
        raise SkerryError("the counted search did not repeat the timed one")
    gp_ops, generations = sum(sizes) * job["problem"]["rows"], job["stop"]["generations"]
    figures = speed(gp_ops, seconds, generations, sum(sizes) / len(sizes))
    return figures | {"evaluations": len(sizes)}


def warm_up(job: Entry) -> None:
    search(job | {"stop": {"generations": 2}}, 0, None)


if __name__ == "__main__":
    serve(evolve, warm_up)
