"""RESULT.h5.log: a line of JSON for each evaluation of a slow problem."""

import json
import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ..words import text
from .datasets import Array


def log_path(result: str | os.PathLike[str]) -> str:
    return f"{os.fspath(result)}.log"


def logged_evaluations(result: str | os.PathLike[str]) -> Iterator[dict[str, Any]]:
    """In the order in which they ended; none if there is no log. Only those that were answered have
    `values`. A line that is damaged, or still being written, is passed over."""
    if not os.path.isfile(log_path(result)):
        return
    with open(log_path(result), "rb") as log:
        for written in log:
            try:
                line = json.loads(written)
            except (ValueError, RecursionError):
                continue
            if isinstance(line, dict) and "outcome" in line and "solution" in line:
                yield line


def named_items(solution: Any) -> Iterator[tuple[str, Any]]:
    """With the names of `skerry evaluations`: a list's items are name[0], name[1] and so on."""
    for name, value in solution.items() if isinstance(solution, dict) else [("x", solution)]:
        if isinstance(value, list):
            yield from ((f"{text(name)}[{at}]", item) for at, item in enumerate(value))
        else:
            yield text(name), value


class Evaluations:
    """All but the doubtful and the abandoned ones, with the first few of their parameters."""

    def __init__(
        self, result: str | os.PathLike[str], objectives: int, constraints: int, parameters: int
    ) -> None:
        rows, points, self.parameter_count = [], list[dict[str, Any]](), 0
        for line in logged_evaluations(result):
            values = line.get("values", [np.nan] * (objectives + constraints))
            is_unused = line["outcome"] == "doubtful" or line.get("abandoned")
            if is_unused or not are_numbers(values, objectives + constraints):
                continue
            if not points:
                self.parameter_count = sum(1 for _ in named_items(line["solution"]))
            rows.append(values[:objectives] + values[len(values) - constraints :])
            points.append(dict(islice(named_items(line["solution"]), parameters)))
        table = np.array(rows, float).reshape(len(rows), objectives + constraints)
        self.objectives: Array = table[:, :objectives]  # NaN for a failure
        self.failed: Array = np.isnan(table[:, 0])
        self.feasible: Array = ~self.failed & (table[:, objectives:] <= 0).all(axis=1)
        names = points[0] if points else {}
        self.parameters = {name: [point.get(name) for point in points] for name in names}


def are_numbers(values: Any, least: int) -> bool:
    is_long = isinstance(values, list) and len(values) >= least
    return is_long and all(type(value) in (int, float) for value in values)
