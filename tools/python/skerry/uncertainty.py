"""Constants with their errors as data frames, and intervals for new rows."""

import pathlib
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import tables
from .errors import SkerryInputError
from .program import Path, call
from .reader.constants import Form


@dataclass(frozen=True)
class FittedForm:
    """A model with names in place of its fitted numbers. It is empty if the model has no errors.

    `constants` has a `value` and its standard `error` for each, and any `group`, `target` and
    `unit`. `notes` say what a reader of the errors must know.
    """

    form: str
    constants: pd.DataFrame
    correlations: pd.DataFrame
    notes: list[str]


def fitted_form(stored: Form | None) -> FittedForm:
    stored = stored or Form("", [], None, [])
    labels = [each.label for each in stored.constants]
    used = [
        key
        for key in ("group", "target", "unit")
        if any(getattr(each, key) for each in stored.constants)
    ]
    table = pd.DataFrame(
        [*map(asdict, stored.constants)], labels, ["name", "value", "error", *used]
    )
    correlations = pd.DataFrame()
    if stored.correlations is not None:
        correlations = pd.DataFrame(stored.correlations, labels, labels)
    return FittedForm(stored.text, table, correlations, stored.notes)


class Interval(NamedTuple):
    """Predictions, and the limits that a new observation is likely to lie between."""

    value: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]


def checked_sigma(
    sigma: Any, is_needed: NDArray[np.bool_], may_be_zero: bool
) -> NDArray[np.float64]:
    """By row and target, as `is_needed` is. One number may serve for all, or for a target."""
    errors = np.asarray(sigma, np.float64)
    rows, targets = is_needed.shape
    shape = (rows, targets) if targets > 1 else (rows,)
    if errors.shape not in ((), shape, shape[1:], is_needed.shape):
        raise SkerryInputError(f"sigma has the shape {errors.shape}, and not {shape}")
    errors = np.broadcast_to(errors.reshape(-1, 1) if targets == 1 else errors, (rows, targets))
    bad = (errors < 0) | np.isinf(errors) if may_be_zero else ~(np.isfinite(errors) & (errors > 0))
    bad &= is_needed
    if bad.any():
        at = tuple(np.argwhere(bad)[0])
        raise SkerryInputError(f"sigma is {errors[at]} in row {at[0]}, which no error can be")
    return errors


def add_sigma(columns: dict[str, NDArray[Any]], errors: NDArray[np.float64]) -> list[str]:
    """Gives the names of the columns that it adds, one for each target."""
    for column in errors.T:
        columns[tables.unused("sigma", columns)] = column
    return list(columns)[-errors.shape[1] :]


def columns_of(X: Any, names: list[str]) -> dict[str, NDArray[Any]]:
    """Of a DataFrame by their names, and of anything else by their places."""
    if isinstance(X, pd.DataFrame) and set(names) <= set(X.columns):
        X = X[names]
    elif isinstance(X, pd.DataFrame) and any(isinstance(each, str) for each in X.columns):
        raise SkerryInputError(f"X must have the columns {names}")
    cells = np.asarray(tables.without_times(X), object)
    cells = cells[:, None] if cells.ndim == 1 and len(names) == 1 else cells
    if cells.ndim != 2 or cells.shape[1] != len(names):
        raise SkerryInputError(f"X has the shape {cells.shape}, but needs the columns {names}")
    return {name: tables.typed(column) for name, column in zip(names, cells.T, strict=True)}


def predict_interval(
    program: Path | None,
    result: pathlib.Path,
    columns: dict[str, NDArray[Any]],
    sigma: Any,
    targets: int,
    *options: str,
) -> Interval:
    """Has the program predict. Its table goes beside the result."""
    if sigma is not None:
        every = np.ones((len(next(iter(columns.values()))), targets), bool)
        options += (f"--sigma={','.join(add_sigma(columns, checked_sigma(sigma, every, True)))}",)
    data = result.with_suffix(".csv")
    tables.write(data, columns)
    layout = ["problem.header=true", "problem.delimiter=comma", "problem.decimal=point"]
    layout += ["problem.encoding=UTF-8", "problem.comments=false"]
    printed = call(program, "predict", result, data, *options, *(f"--set={key}" for key in layout))
    found = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1, ndmin=2)
    parts = found[:, :targets], found[:, targets::2], found[:, targets + 1 :: 2]
    return Interval(*(part[:, 0] if targets == 1 else part for part in parts))
