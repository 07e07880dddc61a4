"""/fitness as CSV, with a line for each result, recorded generation and deme."""

from typing import BinaryIO

import numpy as np

from .. import spreadsheet
from ..reader.file import ResultFile
from ..reader.history import MEASURES

LINES_AT_ONCE = 1 << 15


def write_header(file: BinaryIO) -> None:
    file.write(",".join(["result", "generation", "deme", *MEASURES]).encode() + b"\n")


def write_fitness(file: BinaryIO, result: ResultFile) -> None:
    # With ./ before it, a label is no formula to a spreadsheet, and is still a path.
    path = "./" * spreadsheet.looks_like_formula(result.label) + result.label
    history, name = result.history, spreadsheet.cell(path)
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
