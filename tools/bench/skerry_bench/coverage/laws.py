"""Generated data sets: a law with random constants, a number of rows, and a kind of noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

# Each is positive for x and z from 0.5 to 5, and constants from 0.7 to 1.4 times these.
LAWS = {
    "a + b * x": (3.3, 1.7),
    "a + b * x + c * x^2": (9.1, 1.3, 0.8),
    "a * exp(-b * x)": (12.0, 0.45),
    "a * (1 - exp(-b * x))": (7.7, 0.7),
    "a * x^b": (2.6, 1.3),
    "a * x / (b + x)": (8.4, 1.6),
    "a * exp(-b / x)": (15.0, 1.2),
    "a / (1 + exp(-b * (x - c)))": (9.3, 1.1, 2.6),
    "a * exp(-(x - b)^2 / c)": (6.2, 2.7, 4.1),
    "a + b * sin(c * x)": (8.2, 3.1, 1.2),
    "a * x * z + b / z": (1.4, 5.7),
}
NOISES = ("equal", "sigma", "weights", "log", "relative", "poisson")
ROWS = (10, 15, 30, 100, 1000)
NEW_ROWS = 40

FUNCTIONS: dict[str, Any] = {
    name: getattr(np, name) for name in "sqrt square exp log sin cos tanh".split()
} | {"pow": np.power, "asin": np.arcsin, "min": np.minimum, "max": np.maximum, "pi": np.pi}


def evaluate(form: str, names: dict[str, Any]) -> Array:
    with np.errstate(all="ignore"):
        return np.asarray(eval(form.replace("^", "**"), FUNCTIONS | names), np.float64)


@dataclass(frozen=True)
class DataSet:
    law: str
    noise: str
    truth: dict[str, float]
    train: dict[str, Array]
    new: dict[str, Array]


def observe(random: np.random.Generator, noise: str, exact: Array, size: float) -> dict[str, Array]:
    """`size` is that of a typical error, as a share of the value."""
    normal = random.normal(size=len(exact))
    if noise == "poisson":
        return {"y": random.poisson(exact).astype(np.float64)}
    if noise in ("log", "relative"):
        return {"y": exact * (np.exp(size * normal) if noise == "log" else 1 + size * normal)}
    if noise == "equal":
        return {"y": exact + size * exact.mean() * normal}
    sigma = size * np.sqrt(exact * exact.mean()) * random.uniform(0.6, 1.6, len(exact))
    stated = {"dy": sigma} if noise == "sigma" else {"w": 7 / sigma**2}
    return {"y": exact + sigma * normal} | stated


def make(seed: int, number: int) -> DataSet:
    """The numbers of laws, noises and sizes share no factor, so sets run through every mixture."""
    random = np.random.default_rng([seed, number])
    law = list(LAWS)[number % len(LAWS)]
    noise, rows = NOISES[number % len(NOISES)], ROWS[number % len(ROWS)]
    truth = {
        name: usual * random.uniform(0.7, 1.4)
        for name, usual in zip("abc", LAWS[law], strict=False)
    }
    # One row from each of as many even strata, as a careful experiment would have.
    inputs = {
        name: 0.5
        + 4.5
        * np.concatenate([(random.permutation(n) + random.random(n)) / n for n in (rows, NEW_ROWS)])
        for name in "xz"
        if name == "x" or "z" in law
    }
    if noise == "poisson":
        law = f"20 * ({law})"
    exact = evaluate(law, truth | inputs)
    columns = inputs | observe(random, noise, exact, random.uniform(0.005, 0.05))
    parts = (
        {name: cells[part] for name, cells in columns.items()}
        for part in (slice(rows), slice(rows, None))
    )
    return DataSet(law, noise, truth, *parts)
