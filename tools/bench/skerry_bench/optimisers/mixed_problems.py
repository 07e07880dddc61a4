"""Generated problems with reals, log scales, integers and choices. No value is below 0.

As a program, it is a worker for one of them: mixed_problems.py FAMILY INSTANCE.
"""

import json
import math
import random
import sys
from collections.abc import Callable
from itertools import pairwise
from typing import Any

Point = dict[str, Any]
Problem = tuple[dict[str, Any], Callable[[Point], float]]  # a job's parameters, and the function


def choice(count: int) -> dict[str, Any]:
    return {"choice": list(range(count))}


def costs(draws: random.Random, count: int, most: float) -> list[float]:
    """One for each choice, evenly spaced from 0, in a random order."""
    return [most * rank / (count - 1) for rank in draws.sample(range(count), count)]


def uniform(draws: random.Random, count: int, reach: float) -> list[float]:
    return [draws.uniform(-reach, reach) for _ in range(count)]


def training(draws: random.Random) -> Problem:
    """Like a network's loss: the best rate depends on the solver and on the batch."""
    solver, activation = costs(draws, 4, 0.3), costs(draws, 5, 0.2)
    rates, (decay, dropout, width) = uniform(draws, 4, 1.2), uniform(draws, 3, 1)
    layers = [draws.randint(2, 7) for _ in activation]

    def value(p: Point) -> float:
        rate = math.log10(p["rate"]) + 3 - rates[p["solver"]] - 0.5 * math.log10(p["batch"] / 64)
        return float(
            min(rate**2 * (1 if rate > 0 else 0.3), 3)
            + 0.05 * (math.log10(p["decay"]) + 5 - decay) ** 2
            + (p["dropout"] - 0.3 - 0.1 * dropout - 0.02 * p["layers"]) ** 2
            + 0.03 * abs(p["layers"] - layers[p["activation"]])
            + 0.02 * (math.log2(p["width"]) - 7 - width) ** 2
            + 0.01 * math.log2(p["batch"] / 32) ** 2
            + solver[p["solver"]]
            + activation[p["activation"]]
        )

    return {
        "rate": {"log": [1e-6, 1]},
        "decay": {"log": [1e-8, 0.1]},
        "dropout": [0, 0.8],
        "layers": {"integer": [1, 10]},
        "width": {"integer": [8, 2048], "log": True},
        "batch": {"integer": [8, 512], "log": True},
        "solver": choice(4),
        "activation": choice(5),
    }, value


def shifted(draws: random.Random) -> Problem:
    """Each of three choices has a cost, and moves the best place of all five reals."""
    shifts = [[uniform(draws, 5, 1) for _ in range(5)] for _ in range(3)]
    prices = [costs(draws, 5, 3) for _ in shifts]

    def value(p: Point) -> float:
        centre = [sum(shifts[c][p[f"c{c}"]][i] for c in range(3)) for i in range(5)]
        distance = sum((p[f"x{i}"] - centre[i]) ** 2 for i in range(5))
        return float(distance + sum(prices[c][p[f"c{c}"]] for c in range(3)))

    return {f"x{i}": [-5, 5] for i in range(5)} | {f"c{c}": choice(5) for c in range(3)}, value


def chain(draws: random.Random) -> Problem:
    """Eight choices of ten, with a cost for each and for each pair of neighbours."""
    own = [costs(draws, 10, 9) for _ in range(8)]
    pairs = [[costs(draws, 10, 3) for _ in range(10)] for _ in range(7)]

    def value(p: Point) -> float:
        picks = [p[f"c{c}"] for c in range(8)]
        links = sum(pairs[c][a][b] for c, (a, b) in enumerate(pairwise(picks)))
        return float(links + sum(own[c][pick] for c, pick in enumerate(picks)))

    return {f"c{c}": choice(10) for c in range(8)}, value


def rugged(draws: random.Random) -> Problem:
    """Rastrigin's function of three reals, three integers and two shuffled choices."""
    centre, levels = uniform(draws, 3, 3), [costs(draws, 8, 3.5) for _ in range(2)]
    whole = [draws.randint(-12, 12) for _ in range(3)]

    def value(p: Point) -> float:
        z = [p[f"x{i}"] - centre[i] for i in range(3)]
        z += [(p[f"n{i}"] - whole[i]) / 4 for i in range(3)]
        z += [levels[c][p[f"c{c}"]] for c in range(2)]
        return sum(a * a + 5 - 5 * math.cos(2 * math.pi * a) for a in z)

    reals = {f"x{i}": [-5, 5] for i in range(3)}
    integers = {f"n{i}": {"integer": [-20, 20]} for i in range(3)}
    return reals | integers | {"c0": choice(8), "c1": choice(8)}, value


def branches(draws: random.Random) -> Problem:
    """A choice says which three of nine reals matter, and where they are best."""
    floors = costs(draws, 6, 2)
    used = [list(zip(draws.sample(range(9), 3), uniform(draws, 3, 3), strict=True)) for _ in floors]

    def value(p: Point) -> float:
        return float(floors[p["c"]] + sum(abs(p[f"x{i}"] - best) for i, best in used[p["c"]]))

    return {f"x{i}": [-5, 5] for i in range(9)} | {"c": choice(6)}, value


def integers(draws: random.Random) -> Problem:
    """A skewed bowl of four integers, two reals, two log scales and two switches."""
    rows = [[weight * 2 ** (row / 3) for weight in uniform(draws, 10, 1)] for row in range(10)]
    best = [*(draws.randint(-7, 7) / 3 for _ in range(4)), *uniform(draws, 4, 2), 0, 1]

    def value(p: Point) -> float:
        z = [p[f"n{i}"] / 3 for i in range(4)] + [p["x0"], p["x1"]]
        z += [math.log10(p["r0"]), math.log10(p["r1"]), p["s0"], p["s1"]]
        steps = [a - b for a, b in zip(z, best, strict=True)]
        return float(sum(sum(map(math.prod, zip(row, steps, strict=True))) ** 2 for row in rows))

    space: dict[str, Any] = {f"n{i}": {"integer": [-10, 10]} for i in range(4)}
    for i in range(2):
        space |= {f"x{i}": [-3, 3], f"r{i}": {"log": [1e-3, 1e3]}, f"s{i}": choice(2)}
    return space, value


def valley(draws: random.Random) -> Problem:
    """Rosenbrock's function, in which every other variable is a choice among shuffled values."""
    levels = [[cost - 2 for cost in costs(draws, 9, 4)] for _ in range(3)]

    def value(p: Point) -> float:
        z = [a for i in range(3) for a in (p[f"x{i}"], levels[i][p[f"c{i}"]])] + [p["n"] / 10]
        return float(sum(100 * (b - a * a) ** 2 + (1 - a) ** 2 for a, b in pairwise(z)))

    space: dict[str, Any] = {f"x{i}": [-2, 2] for i in range(3)}
    return space | {f"c{i}": choice(9) for i in range(3)} | {"n": {"integer": [-20, 20]}}, value


def wide(draws: random.Random) -> Problem:
    """Ackley's function of 24 parameters, of which a few matter most."""
    weights, centre = [0.8**rank for rank in draws.sample(range(24), 24)], uniform(draws, 12, 3)
    levels = [costs(draws, 4, 4) for _ in range(6)]

    def value(p: Point) -> float:
        z = [p[f"x{i}"] - centre[i] for i in range(12)] + [p[f"n{i}"] - i for i in range(6)]
        z += [levels[c][p[f"c{c}"]] for c in range(6)]
        z = [a * weight for a, weight in zip(z, weights, strict=True)]
        bowl = 20 - 20 * math.exp(-0.2 * math.sqrt(sum(a * a for a in z) / 24))
        return bowl + math.e - math.exp(sum(math.cos(2 * math.pi * a) for a in z) / 24)

    space: dict[str, Any] = {f"x{i}": [-5, 5] for i in range(12)}
    for i in range(6):
        space |= {f"n{i}": {"integer": [-2, 8]}, f"c{i}": choice(4)}
    return space, value


FAMILIES = {
    family.__name__: family
    for family in (training, shifted, chain, rugged, branches, integers, valley, wide)
}


def problem(family: str, instance: int) -> Problem:
    return FAMILIES[family](random.Random(instance))


if __name__ == "__main__":
    function = problem(sys.argv[1], int(sys.argv[2]))[1]
    for line in sys.stdin:
        print(function(json.loads(line)), flush=True)
