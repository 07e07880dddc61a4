"""The rows that Skerry generates for a job with random sampling, so that a peer can have them."""

import numpy as np
from numpy.typing import NDArray

from ..figures import Entry

SAMPLE_PURPOSE = 6  # SK_DRAW_SAMPLE of src/base/random.h
LOW = 0xFFFFFFFF


def philox(counter: NDArray[np.uint64], seed: int) -> NDArray[np.uint64]:
    """Philox4x32-10 of each column of four 32-bit words."""
    a, b, c, d = counter
    low, high = seed & LOW, seed >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = (second >> 32) ^ b ^ low, second & LOW, (first >> 32) ^ d ^ high, first & LOW
        low, high = (low + 0x9E3779B9) & LOW, (high + 0xBB67AE85) & LOW
    return np.stack([a, b, c, d])


def generate(problem: Entry, seed: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The inputs, as rows by columns, and the target, for a resolved job's `problem`."""
    if problem.get("sampling") != "random":
        raise ValueError("a peer needs a job with problem.formula and random sampling")
    counter = np.zeros((4, problem["rows"]), np.uint64)
    counter[2], counter[3] = np.arange(problem["rows"]), SAMPLE_PURPOSE << 24
    columns = {}
    for draw, (name, (low, high)) in enumerate(reversed(problem["inputs"].items())):
        if draw % 4 == 0:
            words = philox(counter, problem.get("split_seed", seed))
            counter[3] += 1
        along = (words[draw % 4] >> 8) / 2**24
        columns[name] = (low * (1 - along) + high * along).astype(np.float32).astype(float)
    with np.errstate(divide="ignore"):
        target = eval(problem["formula"].replace("^", "**"), {"__builtins__": {}}, columns)
    inputs = np.column_stack([columns[name] for name in problem["inputs"]])
    return inputs.astype(np.float32), target.astype(np.float32)
