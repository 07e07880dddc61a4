"""Generated tables. Their bits are the same everywhere: they come from NumPy's frozen generator of
whole numbers, and from arithmetic alone."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

TALL_ROWS, TALL_NUMBERS, TALL_MISLABELLED = 494_021, 38, 0.01
TALL_WORDS = {
    "protocol": ["tcp", "udp", "icmp"],
    "service": "web mail name file shell time news print chat stream backup other".split(),
    "flag": ["done", "refused", "reset", "silent"],
}
TALL_CLASSES = ["normal", "flood", "probe"]
WIDE_ROWS, WIDE_INPUTS, WIDE_WEIGHTS, WIDE_NOISE = 251, 1_000_000, [1.0, -0.9, 0.8], 0.25
DELAY, STEPS, TRANSIENT = 17, 10, 1000  # STEPS to each unit of time


def tall_classes(words: dict[str, Array], numbers: Array) -> Array:
    """The planted rule, on places in the lists of cells."""
    flood = (words["protocol"] == 2) & (numbers[4] > 400)
    probe = (numbers[16] * numbers[27] > 40_000) & (words["flag"] != 0)
    return np.where(flood, 1, np.where(probe, 2, 0))


def spell(cells: list[str], places: Array, end: str = ",") -> Array:
    """Each row's cell as bytes, padded with zeros."""
    table = np.array([cell + end for cell in cells], "S")
    return table[places].view(np.uint8).reshape(len(places), -1)


def write_tall(path: Path, rows: int = TALL_ROWS) -> None:
    """Three columns of words, counts below 1,000 and rates below 1 in turn, and the class."""
    random = np.random.RandomState(1)
    kinds = [[str(i) for i in range(1000)], [f"0.{i:02}" for i in range(100)]]
    names = [*TALL_WORDS, *(f"{('count', 'rate')[i % 2]}{i // 2 + 1}" for i in range(TALL_NUMBERS))]
    with path.open("wb") as file:
        file.write(",".join([*names, "class\n"]).encode())
        for first in range(0, rows, 100_000):
            count = min(rows - first, 100_000)
            words = {
                name: random.randint(len(words_of_column), size=count)
                for name, words_of_column in TALL_WORDS.items()
            }
            numbers = np.array(
                [random.randint(len(kinds[i % 2]), size=count) for i in range(TALL_NUMBERS)]
            )
            wrong = random.randint(1_000_000, size=count) < 1_000_000 * TALL_MISLABELLED
            classes = (tall_classes(words, numbers) + wrong * random.randint(1, 3, count)) % 3
            cells = [spell(TALL_WORDS[name], places) for name, places in words.items()]
            cells += [spell(kinds[i % 2], places) for i, places in enumerate(numbers)]
            text = np.hstack([*cells, spell(TALL_CLASSES, classes, "\n")])
            file.write(text[text != 0].tobytes())


def planted_columns(inputs: int, seed: int) -> list[int]:
    """From 0."""
    return [int(i) for i in np.random.RandomState(seed).permutation(inputs)[: len(WIDE_WEIGHTS)]]


def write_wide(path: Path, inputs: int = WIDE_INPUTS, seed: int = 1) -> None:
    """Inputs from -1 to 1, and a class: whether a sum of the planted ones and noise is above 0."""
    random, planted = np.random.RandomState([seed, 1]), planted_columns(inputs, seed)
    table = np.lib.format.open_memmap(path, "w+", np.float32, (WIDE_ROWS, inputs + 1))
    for row in table:
        row[:] = random.randint(-(2**15), 2**15, inputs + 1) / 2**15
        total = WIDE_NOISE * float(row[-1])
        for weight, column in zip(WIDE_WEIGHTS, planted, strict=True):
            total += weight * float(row[column])
        row[-1] = total > 0
    table.flush()


def mackey_glass(length: int, steps: int = STEPS) -> list[float]:
    """x' = 0.2 x(t - 17) / (1 + x(t - 17)^10) - 0.1 x from x = 1.2, at whole times from 0.

    By the classic Runge-Kutta method, with the past between steps from a cubic."""

    def slope(now: float, past: float) -> float:
        square = past * past
        fourth = square * square
        return 0.2 * past / (1 + fourth * fourth * square) - 0.1 * now

    step, lag = 1 / steps, DELAY * steps
    values, middles = [1.2] * (lag + 1), [1.2] * lag
    for at in range((length - 1) * steps):
        now = values[-1]
        first = slope(now, values[at])
        second = slope(now + step / 2 * first, middles[at])
        third = slope(now + step / 2 * second, middles[at])
        last = slope(now + step * third, values[at + 1])
        values.append(now + step / 6 * (first + 2 * second + 2 * third + last))
        middles.append(
            (now + values[-1]) / 2 + step / 8 * (first - slope(values[-1], values[at + 1]))
        )
    return values[lag::steps]


def write_series(path: Path, length: int = 1728) -> None:
    """With lags to 128 and a quarter to test, that leaves 1,200 rows to train."""
    values = mackey_glass(TRANSIENT + length)[TRANSIENT:]
    path.write_text("".join(f"{cell}\n" for cell in ["x", *values]))
