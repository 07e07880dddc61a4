"""Arrays, as tables that the program cannot misread."""

import csv
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .program import Path

# An array has no titles, totals or fill values: each cell is what it seems to be.
FORMAT = {
    "problem.header": True,
    "problem.delimiter": "comma",
    "problem.decimal": "point",
    "problem.comments": False,
    "problem.totals": "keep",
    "problem.missing_words": False,
    "problem.match_case": True,
    "problem.keep_copies": True,
    "problem.keep_extremes": True,
}
WORDS_FOR_MISSING = {"missing", "na", "nan", "nat", "none", "null"}


def without_times(X: Any) -> Any:
    """Dates as text and durations as seconds, since no array holds them beside numbers."""
    if not isinstance(X, pd.DataFrame):
        return X
    X = X.copy(deep=False)
    for place, dtype in enumerate(X.dtypes):
        cells = X.iloc[:, place]
        if dtype.kind == "m":
            X.isetitem(place, cells.dt.total_seconds())
        elif dtype.kind == "M":
            X.isetitem(place, cells.astype(str))
    return X


def typed(cells: NDArray[Any]) -> NDArray[Any]:
    """A column as float64 if it can be that, and otherwise as text. NaN marks a missing cell."""
    if cells.dtype.kind not in "biuf":
        cells = np.where(pd.isna(cells), np.nan, cells.astype(object))
    try:
        return cells.astype(np.float64)
    except ValueError:
        return np.where(pd.isna(cells), cells, cells.astype(str).astype(object))


def unused(name: str, taken: Collection[str]) -> str:
    """A name that a header can hold as it is."""
    name = re.sub(r"[\x00-\x1f]", " ", name).strip() or "_"
    while name in taken:
        name += "_"
    return name


def labels_for(classes: NDArray[Any]) -> list[str]:
    """The classes as text, or their numbers if the program might not keep that text apart."""
    labels = [str(each) for each in classes]
    plain = r"-?\d{1,15}(\.0)?" if classes.dtype.kind in "iuf" else r"[^\W\d]([\w .+-]*\w)?"
    if all(re.fullmatch(plain, each) and each.lower() not in WORDS_FOR_MISSING for each in labels):
        return labels
    return [str(number) for number in range(len(labels))]


def write(path: Path, columns: dict[str, NDArray[Any]]) -> None:
    pd.DataFrame(columns).to_csv(path, index=False, quoting=csv.QUOTE_NONNUMERIC, encoding="utf-8")
