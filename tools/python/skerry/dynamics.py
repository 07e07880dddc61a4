"""An estimator of differential equations."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from . import tables
from .diagnostics import warn
from .estimators import Estimator
from .words import counted

Columns = dict[str, NDArray[Any]]


def add_columns(columns: Columns, table: Any, usual: str, rows: int) -> list[str]:
    """Gives their names: the table's own, or else `usual` and a number."""
    frame = pd.DataFrame(table)
    if len(frame) != rows:
        raise ValueError(f"there are {rows} times, but a table has {len(frame)} rows")
    names = []
    for number, (name, cells) in enumerate(frame.items()):
        names.append(tables.unused(name if isinstance(name, str) else f"{usual}{number}", columns))
        columns[names[-1]] = tables.typed(cells.to_numpy())
    return names


def times_of(t: Any) -> NDArray[np.float64]:
    if np.asarray(t).dtype.kind in "mM" or np.ndim(t) != 1:
        raise ValueError("t must be a number for each row, such as the seconds since the first")
    return np.asarray(t, np.float64)


class SkerryDynamics(Estimator):
    """Finds the differential equations of trajectories. It has Estimator's parameters, but for
    `loss`, and its attributes, with `states_` and `inputs_` for the names in the equations."""

    def fit(self, t: Any, X: Any, *, inputs: Any = None, groups: Any = None) -> "SkerryDynamics":
        """X has a row for each time, and a column for each state, with NaN where it is missing.

        inputs: columns that the equations may read but need not explain. Give `t` itself, to let
            them read the time.
        groups: for each row, a label of its trajectory.
        """
        name = getattr(t, "name", None)
        time = tables.unused(name if isinstance(name, str) else "t", ())
        columns: Columns = {time: times_of(t)}
        rows = len(columns[time])
        self.states_ = add_columns(columns, X, "x", rows)
        given = [] if inputs is None else add_columns(columns, inputs, "u", rows)
        self.inputs_ = [time if np.array_equal(columns[n], columns[time]) else n for n in given]
        problem: dict[str, Any] = {
            "problem.type": "dynamics",
            "problem.time": time,
            "problem.target": self.states_,
            "problem.inputs": self.inputs_ or None,
            "problem.test": None,
            "problem.keep_ids": None,
            "problem.keep_copies": None,
            "problem.keep_extremes": None,
        }
        if groups is not None:
            labels = np.asarray(groups)
            (problem["problem.groups"],) = add_columns(columns, {"group": labels}, "", rows)
        used = [time, *self.states_, *self.inputs_, problem.get("problem.groups")]
        result = self._run({name: columns[name] for name in columns if name in used}, problem)
        if outliers := int(result.train.get("outliers", 0)):
            advice = "to keep all, put problem.keep_extremes in `settings`"
            warn(f"left out {counted(outliers, 'wild value')}; {advice}")
        if "caveat" in result.best:
            warn(result.best["caveat"])
        return self

    def predict(
        self, t: Any, start: Any, *, inputs: Any = None, model: int | None = None
    ) -> NDArray[np.float64]:
        """The states at each of the times, from those of `start` at the first. `inputs` has their
        values at those times, as in fit(); it may be left out if the time is the only one."""
        check_is_fitted(self, "result_")
        times = times_of(t)
        is_named = isinstance(start, Mapping | pd.Series) and set(self.states_) <= set(start.keys())
        first = np.ravel([start[name] for name in self.states_] if is_named else start)
        if len(first) != len(self.states_):
            raise ValueError(f"start must have a value for each of {self.states_}")
        table = pd.DataFrame(np.nan, range(len(times)), self.states_)
        table.iloc[0] = first
        if set(self.inputs_) - {self.result_.time}:
            given: Columns = {}
            names = [] if inputs is None else add_columns(given, inputs, "u", len(times))
            if len(names) != len(self.inputs_):
                raise ValueError(f"inputs must have a column for each of {self.inputs_}")
            order = self.inputs_ if set(names) == set(self.inputs_) else names
            table[self.inputs_] = np.column_stack([given[name] for name in order])
        table[self.result_.time] = times
        return self.result_.predict(table, model)

    def derivatives(self, model: int | None = None) -> Callable[..., NDArray[np.float64]]:
        """The function derivatives(t, state) of the export to Python, for SciPy's solve_ivp."""
        check_is_fitted(self, "result_")
        module: dict[str, Any] = {}
        exec(self.result_.export("python", model), module)
        function: Callable[..., NDArray[np.float64]] = module["derivatives"]
        return function
