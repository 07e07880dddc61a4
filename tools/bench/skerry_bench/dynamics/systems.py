"""ODEBench's systems, their generated trajectories, and how a model of one is scored."""

import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import sympy
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

Array = NDArray[np.float64]
Field = Callable[[float, Array], Array]

TIMES = np.linspace(0, 10, 150)


@dataclass(frozen=True)
class System:
    number: int
    field: Field
    starts: Array


def read(path: Path) -> list[System]:
    def system(number: int, equations: list[str], starts: list[list[float]]) -> System:
        names = sympy.symbols(f"x_0:{len(equations)}")
        rates = sympy.lambdify([names], [sympy.sympify(each) for each in equations])
        return System(number, lambda _, x: np.array(rates(x), float), np.array(starts, float))

    entries = json.loads(path.read_text())
    return [system(each["id"], each["equations"], each["starts"]) for each in entries]


def integrate(field: Field, start: Array, tolerance: float = 1e-10) -> Array | None:
    """A row for each of TIMES; None if the solution fails, or takes too many evaluations."""
    left = 200_000 if tolerance < 1e-8 else 10_000

    def limited(time: float, state: Array) -> Array:
        nonlocal left
        left -= 1
        rates = field(time, state)
        if left < 0 or not np.all(np.abs(rates) < 1e30):
            raise FloatingPointError
        return rates

    span = TIMES[0], TIMES[-1]
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            solved = solve_ivp(
                limited, span, start, "LSODA", TIMES, rtol=tolerance, atol=tolerance / 100
            )
        except FloatingPointError:
            return None
    return np.asarray(solved.y.T) if solved.success else None


def trajectory(system: System, start: int) -> Array:
    exact = integrate(system.field, system.starts[start])
    assert exact is not None, f"system {system.number} cannot be integrated"
    return exact


def observe(system: System, noise: float, seed: int) -> Array:
    """The trajectory from the first start, with each value off by a normal share of itself."""
    exact = trajectory(system, 0)
    draws = np.random.default_rng([seed, system.number]).standard_normal(exact.shape)
    return exact * (1 + noise * draws)


def r2(predicted: Array | None, wanted: Array) -> float:
    """Weighted by the states' variances. A failure scores minus infinity."""
    if predicted is None:
        return -np.inf
    return float(1 - np.sum((predicted - wanted) ** 2) / np.sum((wanted - wanted.mean(0)) ** 2))
