"""Each optimisation problem again, from its definition alone, to check what Skerry reports."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from skerry.errors import SkerryError

Floats = NDArray[np.float64]
STRANDED_MINUTES = 60


def require(holds: bool, what: str) -> None:
    if not holds:
        raise SkerryError(f"a solution is wrong: {what}")


def knapsack_value(path: Path, taken: Sequence[int]) -> float:
    count, capacity, *rest = map(Fraction, path.read_text().split())
    require(len(taken) == count and set(taken) <= {0, 1}, "it is no choice of the items")
    chosen = [2 * item for item, bit in enumerate(taken) if bit]
    require(sum(rest[at + 1] for at in chosen) <= capacity, "it is too heavy")
    return float(sum(rest[at] for at in chosen))


def qap_cost(path: Path, p: Sequence[int]) -> int:
    n, *entries = map(int, path.read_text().split())
    require(sorted(p) == list(range(n)), "it is no permutation")
    a, b = np.array(entries, dtype=object).reshape(2, n, n)
    return int((a * b[np.ix_(p, p)]).sum())


def makespan(path: Path, machine_of: Sequence[int]) -> float:
    heading, rest = path.read_text().split("\n", 1)
    tasks, machines = map(int, heading.split()[:2])
    require(len(machine_of) == tasks and set(machine_of) <= set(range(machines)), "no assignment")
    times, loads = rest.split(), [Fraction(0)] * machines
    for task, machine in enumerate(machine_of):
        loads[machine] += Fraction(times[task * machines + machine])
    return float(max(loads))


def weierstrass(x: Floats) -> float:
    """Phases are exact fractions, since 3^20 x has more digits than float64."""

    def waves(at: Fraction) -> float:
        phases = (3**k * (at + Fraction(1, 2)) % 1 for k in range(21))
        return sum(0.5**k * math.cos(2 * math.pi * phase) for k, phase in enumerate(phases))

    return sum(waves(Fraction(each)) - waves(Fraction(0)) for each in x.tolist())


FUNCTIONS: dict[str, Callable[[Floats], float]] = {
    "ellipsoid": lambda x: (np.arange(1, len(x) + 1) * x**2).sum(),
    "rosenbrock": lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2).sum(),
    "rastrigin": lambda x: (x**2 - 10 * np.cos(2 * np.pi * x) + 10).sum(),
    "weierstrass": weierstrass,
}
ZDT: dict[str, Callable[[Floats, Floats], Floats]] = {
    "zdt1": lambda f, g: g * (1 - np.sqrt(f / g)),
    "zdt2": lambda f, g: g * (1 - (f / g) ** 2),
    "zdt3": lambda f, g: g * (1 - np.sqrt(f / g) - f / g * np.sin(10 * np.pi * f)),
}


def zdt_points(name: str, solutions: Floats) -> Floats:
    require(solutions.min() >= 0 and solutions.max() <= 1, "it is out of bounds")
    first = solutions[:, 0]
    return np.column_stack([first, ZDT[name](first, 1 + 9 * solutions[:, 1:].mean(axis=1))])


def hypervolume(points: Floats, reference: float = 1.1) -> float:
    """Of two objectives. The points need not be a front."""
    points = np.minimum(points[np.argsort(points[:, 0])], reference)
    widths = np.diff(points[:, 0], append=reference)
    return float((widths * (reference - np.minimum.accumulate(points[:, 1]))).sum())


def true_hypervolume(name: str) -> float:
    first = np.linspace(0, 1, 1_000_001)
    return hypervolume(zdt_points(name, np.column_stack([first, 0 * first])))


@dataclass(frozen=True)
class Line:
    """`demand` is passengers an hour, by stop and by minute from when the first train is there."""

    first: int
    alighting: list[int]
    demand: NDArray[np.int64]

    @classmethod
    def read(cls, path: Path) -> "Line":
        lines = [text.split() for text in path.read_text().splitlines() if not text.startswith("#")]
        first, last = (60 * int(clock[:-3]) + int(clock[-2:]) for clock in lines[0][1:])
        period, stops = int(lines[1][1]), [list(map(int, words[1:])) for words in lines[3:]]
        minutes = [
            np.pad(np.repeat(rates, period), (0, offset))[offset : offset + last - first]
            for offset, _, *rates in stops
        ]
        return cls(first, [stop[1] for stop in stops], np.array(minutes))

    def mean_wait(self, departures: Sequence[int], headways: Sequence[int], capacity: int) -> float:
        """Follows each platform's queue from train to train, in sixtieths of a passenger."""
        times = [minute - self.first for minute in departures]
        require(times[0] == 0 and times[-1] == self.demand.shape[1], "it does not span the day")
        queues, waited = np.zeros(len(self.demand), np.int64), 0.0
        for before, now in pairwise(times):
            require(headways[0] <= now - before <= headways[1], "a headway is not allowed")
            come = self.demand[:, before:now]
            waited += queues.sum() * (now - before)
            waited += come.sum(axis=0) @ (np.arange(now - before, 0, -1) - 0.5)
            queues += come.sum(axis=1)
            aboard = 0
            for stop, share in enumerate(self.alighting):
                aboard -= aboard * share // 100
                boarding = min(queues[stop], 60 * capacity - aboard) if capacity else queues[stop]
                aboard += boarding
                queues[stop] -= boarding
        return float((waited + STRANDED_MINUTES * queues.sum()) / self.demand.sum())

    def exact_front(self, headways: Sequence[int]) -> dict[int, float]:
        """The least mean wait for each number of cycles that gains, with trains that never fill.

        A gap's cost then depends on its two ends alone, so dynamic programming finds it.
        """
        demand = self.demand.sum(axis=0)
        costs = {
            gap: np.convolve(demand, np.arange(gap) + 0.5, "valid")
            for gap in range(headways[0], min(headways[1], len(demand)) + 1)
        }
        front: dict[int, float] = {}
        least = np.concatenate([[0], np.full(len(demand), np.inf)])  # with a train at each minute
        for cycles in range(2, len(demand) // headways[0] + 2):
            before, least = least, np.full(len(least), np.inf)
            for gap, cost in costs.items():
                least[gap:] = np.minimum(least[gap:], before[:-gap] + cost)
            if least[-1] / demand.sum() < min(front.values(), default=np.inf):
                front[cycles] = float(least[-1] / demand.sum())
        return front


def excess_over(exact: dict[int, float], found: dict[int, float]) -> list[float]:
    """For each exact point, how much longer the best wait found with no more cycles is."""
    return [
        min((wait for each, wait in found.items() if each <= cycles), default=math.inf) / least - 1
        for cycles, least in exact.items()
    ]
