"""Times EvoGP's whole loop on tree jobs, as `skerry check` prints them. Prints a JSON line a job.

    skerry check jobs/bench/tree-wide.yaml >wide.yaml
    PYTHONPATH=tools/python:tools/bench python -m skerry_bench.speed.evogp_peer SEEDS wide.yaml ...

It has the job's rows, individuals (as one population), size limit, functions, mutation rate and
generations. Selection and crossover are EvoGP's defaults, as in its own regression example. Of its
ways to score, each job gets the one that was faster in the warm-up.
"""

import time
from typing import Any

import torch
from evogp.algorithm import DefaultCrossover, DefaultMutation, DefaultSelection, GeneticProgramming
from evogp.problem import SymbolicRegression
from evogp.tree import Forest, GenerateDescriptor

from ..figures import RATE, Entry, speed
from . import rows
from .serve import serve

NAMES = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
# Nearly full first trees keep the mean size high, which favours EvoGP's rate.
EARLY_LEAF_SHARE = 0.05
WARM_UP_GENERATIONS = 3
MODES = ["auto", "hybrid parallel"]  # on tall tables, its own choice may be the slower


def descriptor(job: Entry, depth: int) -> Any:
    genome = job["genome"]
    return GenerateDescriptor(
        max_tree_len=genome["max_nodes"],
        input_len=len(job["problem"]["inputs"]),
        output_len=1,
        using_funcs=[NAMES.get(name, name) for name in genome["functions"]],
        max_layer_cnt=depth,
        layer_leaf_prob=EARLY_LEAF_SHARE,
        const_prob=genome["constant_share"],
        const_range=tuple(genome["constant_range"]),
        sample_cnt=1024,
    )


def evolve(job: Entry, seed: int, generations: int, mode: str) -> Entry:
    """As in Skerry, the time has the making of generation 1, and ends when the last is scored."""
    torch.manual_seed(seed)
    inputs, target = rows.generate(job["problem"], seed)
    problem = SymbolicRegression(
        datapoints=torch.from_numpy(inputs).cuda().contiguous(),
        labels=torch.from_numpy(target).cuda().reshape(-1, 1),
        execute_mode=mode,
    )
    genome, individuals = job["genome"], job["islands"]["demes"] * job["islands"]["size"]
    first_trees = descriptor(job, genome["initial_depth"][1])
    mutation = DefaultMutation(
        genome["subtree_mutation"], descriptor(job, genome["mutation_depth"])
    )
    selection = DefaultSelection(survival_rate=0.3, elite_rate=0.01)
    sizes = []
    torch.cuda.synchronize()
    start = time.perf_counter()
    search = GeneticProgramming(
        Forest.random_generate(individuals, first_trees), DefaultCrossover(), mutation, selection
    )
    for generation in range(1, generations + 1):
        # The sums stay on the device, so counting never makes the host wait.
        sizes.append(search.forest.batch_subtree_size[:, 0].sum(dtype=torch.int64))
        fitness = problem.evaluate(search.forest)
        fitness[torch.isnan(fitness)] = -torch.inf
        if generation < generations:
            search.step(fitness)
    torch.cuda.synchronize()
    seconds = time.perf_counter() - start
    nodes = sum(int(each) for each in sizes)
    figures = speed(nodes * len(target), seconds, generations, nodes / individuals / generations)
    return figures | {"mode": mode}


def warm_up(job: Entry) -> None:
    """The first run of each mode loads its kernels."""
    runs = [evolve(job, 0, count, mode) for count in (2, WARM_UP_GENERATIONS) for mode in MODES]
    job["mode"] = max(runs[len(MODES) :], key=lambda run: run[RATE])["mode"]


if __name__ == "__main__":
    serve(lambda job, seed: evolve(job, seed, job["stop"]["generations"], job["mode"]), warm_up)
