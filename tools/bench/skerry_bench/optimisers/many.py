"""The part `many`: fronts of five objectives, beside pymoo's NSGA-III."""

import statistics
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..figures import Entry, significant
from .runs import Point, Setup

OBJECTIVES, SAMPLES = 5, 20_000
# The name, the size of the front, and the evaluations. 210 is the size of a lattice; 100 is not.
CASES = [
    ("dtlz2", 210, 10_500),
    ("dtlz2", 210, 42_000),
    ("dtlz2", 100, 20_000),
    ("scaled dtlz2", 210, 42_000),
    ("dtlz1", 210, 84_000),
    ("inverted dtlz2", 210, 21_000),
]


def genes_of(name: str) -> int:
    return OBJECTIVES + (4 if name == "dtlz1" else 9)


def scales_of(name: str) -> Any:
    """The true front's extent in each objective."""
    if name == "scaled dtlz2":
        return 10.0 ** np.arange(OBJECTIVES)
    return np.full(OBJECTIVES, 0.5 if name == "dtlz1" else 1.0)


def formulas_of(name: str) -> list[str]:
    rest = [f"(x{i} - 0.5)" for i in range(OBJECTIVES - 1, genes_of(name))]
    if name == "dtlz1":
        terms = [f"100 * (1 + {x}^2 - cos({20 * np.pi} * {x}))" for x in rest]
        kept, turned = "x{}", "(1 - x{})"
    else:
        terms = [f"{x}^2" for x in rest]
        kept, turned = f"cos({np.pi / 2} * x{{}})", f"sin({np.pi / 2} * x{{}})"
    formulas = []
    for objective, scale in enumerate(scales_of(name)):
        count = OBJECTIVES - 1 - objective
        factors = [*map(kept.format, range(count)), *[turned.format(count)] * (objective > 0)]
        shape = ("1 - " if name == "inverted dtlz2" else "") + " * ".join(factors)
        formulas.append(f"{scale} * (1 + {' + '.join(terms)}) * ({shape})")
    return formulas


def by_skerry(setup: Setup, name: str, size: int, budget: int, seed: int) -> Any:
    problem = {"formula": formulas_of(name), "dimensions": genes_of(name), "bounds": [0, 1]}
    job = {"problem": {"type": "function"} | problem, "selection": {"archive": size}}
    front = setup.run(job, budget, seed)["front"]
    return np.array([point["objectives"] for point in front])


def directions_of(size: int) -> Any:
    from pymoo.util.ref_dirs import get_reference_directions

    if size == 210:
        return get_reference_directions("das-dennis", OBJECTIVES, n_partitions=6)
    return get_reference_directions("energy", OBJECTIVES, size, seed=1)


def by_pymoo(name: str, directions: Any, budget: int, seed: int) -> Any:
    """On the same formulas. Its whole population counts, and not only its niches' best."""
    from pymoo.algorithms.moo.nsga3 import NSGA3
    from pymoo.core.problem import Problem
    from pymoo.optimize import minimize

    source = compile(", ".join(formulas_of(name)).replace("^", "**"), name, "eval")

    def evaluate(x: Any, out: Any, *_: Any, **__: Any) -> None:
        names = {f"x{i}": column for i, column in enumerate(x.T)} | {"sin": np.sin, "cos": np.cos}
        out["F"] = np.column_stack(eval(source, names))

    problem = Problem(n_var=genes_of(name), n_obj=OBJECTIVES, xl=0, xu=1)
    problem._evaluate = evaluate
    return minimize(problem, NSGA3(directions), ("n_eval", budget), seed=seed).pop.get("F")


def onto_front(name: str, points: Any) -> Any:
    on = points / np.linalg.norm(points, 1 if name == "dtlz1" else 2, axis=1, keepdims=True)
    return 1 - on if name == "inverted dtlz2" else on


def judge(name: str, front: Any, directions: Any) -> list[float]:
    """In objectives that run from 0 to 1 on the true front."""
    import pygmo
    from scipy.spatial import KDTree

    front, draws = front / scales_of(name), np.random.default_rng(1)
    draw = draws.exponential if name == "dtlz1" else draws.normal
    even = np.abs(draw(size=(SAMPLES, OBJECTIVES)))
    distances = [KDTree(front).query(onto_front(name, at))[0].mean() for at in (even, directions)]
    inside = front[(front < 1.1).all(axis=1)]
    return [*distances, pygmo.hypervolume(inside).compute([1.1] * OBJECTIVES) if len(inside) else 0]


def measure(setup: Setup, solver: str, name: str, size: int, budget: int) -> Entry:
    directions = directions_of(size)
    fronts = [
        by_skerry(setup, name, size, budget, seed)
        if solver == "skerry"
        else by_pymoo(name, directions, budget, seed)
        for seed in setup.instances
    ]
    figures = zip(*(judge(name, front, directions) for front in fronts), strict=True)
    names = ["igd", "igd_at_directions", "hypervolume"]
    return {
        key: significant(statistics.median(runs)) for key, runs in zip(names, figures, strict=True)
    }


def plan(setup: Setup) -> Iterator[Point]:
    for name, size, budget in CASES:
        for solver in ("skerry", "pymoo"):
            label = f"{name}, front of {size}, {budget} evaluations"
            yield label, solver, partial(measure, setup, solver, name, size, budget)
