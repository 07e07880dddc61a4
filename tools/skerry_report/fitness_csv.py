"""/fitness as CSV, with a line for each result, recorded generation and deme."""

from typing import BinaryIO

import numpy as np

from .history import MEASURES
from .result import Result

LINES_AT_ONCE = 1 << 15


def cell(label: str) -> str:
    """A path, spelt so that a spreadsheet cannot take it for a formula."""
    safe = label if label[0].isalnum() or label[0] in "./_" else f"./{label}"
    return '"' + safe.replace('"', '""') + '"' if set(safe) & set(',;"\t\n') else safe


def write_header(file: BinaryIO) -> None:
    file.write(",".join(["result", "generation", "deme", *MEASURES]).encode() + b"\n")


def write_fitness(file: BinaryIO, result: Result) -> None:
    history, name = result.history, cell(result.label)
    assert history
    step = max(LINES_AT_ONCE // history.demes, 1)
    for first in range(0, len(history.generations), step):
        rows = slice(first, first + step)
        generations = history.generations[rows]
        columns = [
            generations.repeat(history.demes),
            np.tile(np.arange(history.demes), len(generations)),
            *(history.read(measure, rows).ravel() for measure in MEASURES),
        ]
        lines = zip(*(map(repr, column.tolist()) for column in columns), strict=True)
        file.write("".join(f"{name},{','.join(line)}\n" for line in lines).encode())
