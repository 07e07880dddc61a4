"""The columns of a row, and what each may hold. Any column that is not listed here is an axis."""

import math
import re
from collections.abc import Iterable

from .study import PER_RANK

Row = dict[str, str]  # as in the CSV file

BEFORE_AXES = ["study", "machine"]
OPTIONAL = ["goal", "hypervolume"]  # older files and records lack these
AFTER_AXES = [
    *("ranks", "threads", "seed", "repeat", "demes", "status", "digest", "generations"),
    *("stopped_by", "fitness", "test_score", "target", "target_generation", "target_evaluations"),
    *("target_seconds", "seconds_evolve", "seconds_total", "evaluations", "gp_ops", "mean_size"),
    *("wait_share", "transfer_share", "time_limit", "arithmetic", "device", "host", "cores"),
    *("version", "build", "setup", "search", "run", "ended", "error", *OPTIONAL),
]
COLUMNS = BEFORE_AXES + AFTER_AXES
COUNTS = ["ranks", "threads", PER_RANK, "repeat", "generations", "cores"]
POSITIVE = ["seconds_evolve", "seconds_total"]
AMOUNTS = ["target_seconds", "target_evaluations", "gp_ops", "wait_share", "transfer_share"]
SCORES = ["fitness", "test_score", "hypervolume"]
ALWAYS_FILLED = ["machine", "ranks", "threads", "seed", "repeat", "run"]
MEASURED = ["digest", "generations", "fitness", "gp_ops", "wait_share", "transfer_share", *POSITIVE]
WHOLE = [*COUNTS, "seed", "demes"]


def number_in(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None


def fault_in(column: str, cell: str) -> str | None:
    """What a cell that is not empty should be, if it is not."""
    number = number_in(cell)
    if column == "status" and cell not in ("finished", "failed"):
        return "finished or failed"
    if column == "goal" and cell not in ("minimise", "maximise"):
        return "minimise or maximise"
    if column == "digest" and not re.fullmatch("[0-9a-f]{16}", cell):
        return "16 hexadecimal digits"
    if column == "seed" and not re.fullmatch("[0-9]+", cell):
        return "a whole number"
    if column in COUNTS and not re.fullmatch("[1-9][0-9]{0,17}", cell):
        return "a whole number from 1"
    if column in POSITIVE and (number is None or not 0 < number < math.inf):
        return "a number above 0, such as 1.5"
    if column in AMOUNTS and (number is None or not 0 <= number < math.inf):
        return "a number from 0, such as 1.5"
    return "a number, such as 1.5" if column in SCORES and number is None else None


def fault_of(row: Row, needed: Iterable[str]) -> str | None:
    """The first thing that is wrong with a row, or with a part of one."""
    for column in needed:
        if not row.get(column):
            return f"{column} is empty"
    for column, cell in row.items():
        if cell and (fault := fault_in(column, cell)):
            return f"{column} must be {fault}, not '{cell}'"
    return None
