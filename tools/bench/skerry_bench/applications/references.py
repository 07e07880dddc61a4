"""Figures to set beside a result, each worked out here and not by Skerry."""

import re
import tempfile
from pathlib import Path

import numpy as np
from skerry.program import output_of

from ..figures import Entry, significant
from . import pictures, tables
from .tables import Array

LAGS = [1, 2, 4, 8, 16, 32, 64, 128]


def errors(made: Array, wanted: Array, prefix: str = "") -> Entry:
    """In the interior."""
    error = (made - wanted)[1:-1, 1:-1]
    return {
        f"{prefix}mae": significant(np.abs(error).mean()),
        f"{prefix}mse": significant(np.square(error).mean()),
        f"{prefix}wrong_pixels": int(np.count_nonzero(error)),
    }


def filtered(skerry: Path, result: Path, folder: Path, name: str) -> Entry:
    """What `predict` makes of the picture that is kept for validation."""
    source, wanted = pictures.pair(folder, "validate", name)
    goal = pictures.read_grey(wanted)
    with tempfile.TemporaryDirectory() as scratch:
        made = Path(scratch) / "made.png"
        output_of([skerry, "predict", result, source, "-o", made])
        figures = errors(pictures.read_grey(made), goal)
    if name == "denoise":
        figures |= errors(pictures.median(pictures.read_grey(source)), goal, "median_")
    return figures


def selected_inputs(solution: str, inputs: int, seed: int) -> Entry:
    planted = {f"x{column + 1}" for column in tables.planted_columns(inputs, seed)}
    read = set(re.findall(r"x\d+", solution))
    return {
        "planted": len(planted),
        "planted_read": len(read & planted),
        "others_read": len(read - planted),
    }


def forecasts(path: Path, test_rows: int) -> Entry:
    """The test errors of repeating the last value, and of least squares on the same lags."""
    series = np.array([float(cell) for cell in path.read_text().split() if cell != "x"])
    wanted = series[LAGS[-1] :]
    lagged = np.array([series[LAGS[-1] - lag : -lag] for lag in LAGS] + [np.ones(len(wanted))]).T
    weights = np.linalg.lstsq(lagged[:-test_rows], wanted[:-test_rows], rcond=None)[0]
    return {
        f"{name}_rmse": significant(np.sqrt(np.square(made - wanted)[-test_rows:].mean()))
        for name, made in [("last_value", lagged[:, 0]), ("linear", lagged @ weights)]
    }
