"""scikit-learn estimators over `skerry fit`."""

import json
import numbers
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from . import tables
from .diagnostics import MissingValueWarning, warn
from .program import Path
from .progress import Progress
from .result import Choice, Result
from .search import SavedRun, is_in_loop, search
from .uncertainty import add_sigma, checked_sigma

Self = TypeVar("Self", bound="Estimator")


def as_yaml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda other: np.asarray(other).tolist())


def checked_weights(sample_weight: Any, rows: int) -> NDArray[np.float64]:
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights: NDArray[np.float64] = check_array(
        given, dtype=np.float64, ensure_2d=False, input_name="sample_weight"
    )
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but X has {rows} rows")
    if (weights < 0).any() or not weights.any():
        raise ValueError("sample_weight must not be negative, and the weights not all zero")
    return weights


def target_names(y: Any, count: int) -> list[str]:
    given = y.columns if isinstance(y, pd.DataFrame) else [getattr(y, "name", None)] * count
    usual = ["y"] if count == 1 else [f"y{number}" for number in range(count)]
    return [name if isinstance(name, str) else usual[at] for at, name in enumerate(given)]


class Estimator(BaseEstimator):  # type: ignore[misc]
    """What the regressor and the classifier share. A parameter left at None has Skerry's default.

    time: how long to search, in seconds or as in "5m".
    generations: a limit that makes a fit repeatable. With this and no `time`, time is not limited.
    form, constants, groups: for a number, a formula to fit, its starts and bounds, and a column of
        X by which its constants may differ, as in the job's keys of those names.
    functions, max_nodes, loss, backend: the job's keys of those names.
    units, shape, costs, nesting: likewise, as in units={"m": "kg", "v": "m/s", "y": "J"}. Columns
        without names are x0, x1 and so on, and a target without one is y.
    settings: any other keys of the job, as in {"islands.demes": 4}.
    random_state: the job's seed, or a source of one.
    warm_start: fit() goes on with the last fit's search, on the same data, for `time` or
        `generations` more.
    progress: whether to show a fit's progress; by default, only in a notebook.
    threads: CPU threads.
    program: the path of `skerry`; otherwise $SKERRY, or the one on the PATH.

    After fit(): `formula_` is the chosen model's text, `front_` a DataFrame of the best model of
    each size, `constants_` and `correlations_` DataFrames of its constants with their errors, and
    `result_` the whole Result. Wherever a method takes `model`, that is an index of
    `front_`, or None for the chosen model. Ctrl-C ends a fit early, with the best model so far.
    """

    _saved_run: SavedRun | None = None

    def __init__(
        self,
        time: float | str | None = None,
        *,
        generations: int | None = None,
        form: str | None = None,
        constants: Mapping[str, Any] | None = None,
        groups: str | None = None,
        functions: Sequence[str | Mapping[str, str]] | None = None,
        max_nodes: int | None = None,
        loss: str | Sequence[str] | None = None,
        units: Mapping[str, str | int] | None = None,
        shape: Mapping[str, Any] | None = None,
        costs: Mapping[str, int] | None = None,
        nesting: Mapping[str, Mapping[str, int]] | None = None,
        backend: str | None = None,
        settings: Mapping[str, Any] | None = None,
        random_state: int | np.random.RandomState | None = None,
        warm_start: bool = False,
        progress: bool | None = None,
        threads: int | None = None,
        program: Path | None = None,
    ) -> None:
        self.time = time
        self.generations = generations
        self.form = form
        self.constants = constants
        self.groups = groups
        self.functions = functions
        self.max_nodes = max_nodes
        self.loss = loss
        self.units = units
        self.shape = shape
        self.costs = costs
        self.nesting = nesting
        self.backend = backend
        self.settings = settings
        self.random_state = random_state
        self.warm_start = warm_start
        self.progress = progress
        self.threads = threads
        self.program = program

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.non_deterministic = self.generations is None or self.time is not None
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """The populations are large, so a pickle has them only if they will be used."""
        state = dict(super().__getstate__())
        if not self.warm_start:
            state.pop("_saved_run", None)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"warm_start": False, "progress": None} | state)  # for older pickles

    def _repr_mimebundle_(self, **options: Any) -> Any:
        """Once fitted, a notebook shows the formula in place of scikit-learn's diagram."""
        if latex := hasattr(self, "result_") and self.result_._repr_latex_():
            return {"text/plain": f"{self!r}\n{self.formula_}", "text/latex": latex}
        return super()._repr_mimebundle_(**options)

    def _repr_html_inner(self) -> Any:
        """A notebook asks for this too, and would prefer it to the formula."""
        has_formula = hasattr(self, "result_") and self.result_._repr_latex_()
        return None if has_formula else super()._repr_html_inner()

    def plot_front(self, ax: Any = None) -> Any:
        """See Result.plot_front()."""
        check_is_fitted(self, "result_")
        return self.result_.plot_front(ax)

    def sympy(self, model: Choice = None) -> Any:
        check_is_fitted(self, "result_")
        return self.result_.sympy(model)

    def latex(self, model: Choice = None) -> str:
        check_is_fitted(self, "result_")
        return self.result_.latex(model)

    def _options(self, problem: dict[str, Any]) -> list[str]:
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        keys = {
            "seed": seed,
            "backend": self.backend,
            "stop.generations": self.generations,
            "genome.functions": self.functions,
            "genome.max_nodes": self.max_nodes,
            "problem.loss": self.loss,
            "problem.units": self.units,
            "problem.shape": self.shape,
            "genome.costs": self.costs,
            "genome.nesting": self.nesting,
            "problem.form": self.form,
            "problem.constants": self.constants,
            "problem.groups": self.groups,
            "problem.test": 0,
            "problem.keep_ids": True,
        } | problem
        keys = {key: value for key, value in (tables.FORMAT | keys).items() if value is not None}
        keys |= dict(self.settings or {})
        options = [f"--set={key}={as_yaml(value)}" for key, value in keys.items()]
        given = {"--time": self.time, "--threads": self.threads}
        return options + [f"{key}={value}" for key, value in given.items() if value is not None]

    def _run(self, columns: dict[str, NDArray[Any]], problem: dict[str, Any]) -> Result:
        """Searches, and sets the attributes that all estimators have."""
        options, earlier = self._options(problem), self._saved_run if self.warm_start else None
        if earlier:
            given = self.settings or {}
            options += earlier.options(
                given.get("stop.generations", self.generations), given.get("stop.time", self.time)
            )
        elif self.warm_start and hasattr(self, "result_"):
            warn("this estimator was pickled without warm_start, so its search starts afresh")
        found = search(self.program, columns, options, earlier, Progress(self.progress))
        if found.was_interrupted and is_in_loop():
            raise KeyboardInterrupt
        result = self.result_ = found.result
        self._saved_run, self.formula_, self.front_ = found.saved, result.solution, result.front
        self.constants_, self.correlations_ = result.constants, result.correlations
        if result.summary["status"] == "interrupted":
            warn(
                f"interrupted after {found.saved.generations} generations, with the best model so "
                "far; to go on, set warm_start=True and fit again"
            )
        return result

    def _search(
        self: Self,
        kind: str,
        X: Any,
        targets: list[tuple[str, Any]],
        sample_weight: Any,
        sigma: Any = None,
    ) -> Self:
        """Each target is a name and a column."""
        numbered = [f"x{i}" for i in range(X.shape[1])]
        columns: dict[str, NDArray[Any]] = {}
        for name, cells in zip(getattr(self, "feature_names_in_", numbered), X.T, strict=True):
            columns[tables.unused(name, columns)] = tables.typed(cells)
        names = list(columns)
        problem: dict[str, Any] = {"problem.type": kind}
        rows = len(X)
        if sample_weight is not None:
            problem["problem.weights"] = tables.unused("weight", columns)
            columns[problem["problem.weights"]] = weights = checked_weights(sample_weight, rows)
            rows = int(np.count_nonzero(weights))
        if sigma is not None:
            is_given = ~np.isnan(np.column_stack([cells for _, cells in targets]))
            problem["problem.sigma"] = add_sigma(columns, checked_sigma(sigma, is_given, False))
        for name, cells in targets:
            columns[tables.unused(name, columns)] = cells
        problem["problem.target"] = list(columns)[-len(targets) :]
        result = self._run(columns, problem)
        result.export("python")  # which it keeps, so that a pickle predicts with no program
        for name in result.targets if sigma is not None else []:
            for note in result.fitted(target=name).notes:
                if note.startswith("chi2"):
                    warn(f"for {name}, {note}" if result.by_target else note)
        self._places = [names.index(name) for name in result.columns]
        left_out = [name for name in names if name not in result.columns]
        if left_out and self.form is None:
            warn(f"these columns are not inputs: {left_out}")
        answers: list[Any] = list(result.by_target.values()) or [result]
        used = min(each.train.get("rows", rows) + each.test.get("rows", 0) for each in answers)
        dropped = rows - used
        if dropped > 0:
            warn(f"rows dropped for a missing cell: {dropped:.0f}", MissingValueWarning)
        return self

    def _validated(self, X: Any, *y: Any, **options: Any) -> Any:
        cells = tables.without_times(X)
        return validate_data(self, cells, *y, dtype=None, ensure_all_finite="allow-nan", **options)

    def _columns(self, X: Any) -> Any:
        check_is_fitted(self, "result_")
        return self._validated(X, reset=False)[:, self._places]


class SkerryRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Finds a formula for a number. Its parameters and attributes are those of Estimator.

    If y has several columns, each gets a formula, and may lack values (NaN) in some rows. Then
    predict() gives as many columns, `formula_` has a line for each, `front_` has their fronts under
    their names, and `model` has an index, or None, for each. `loss` may be a list too.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, sigma: Any = None
    ) -> "SkerryRegressor":
        """`sigma` is the standard error of each y, or one for all, or one for each column."""
        shape = np.asarray(y).shape
        if len(shape) == 2 and shape[1] > 1:
            cells = self._validated(X, ensure_min_samples=2)
            values = check_array(y, dtype=np.float64, ensure_all_finite="allow-nan", input_name="y")
            check_consistent_length(cells, values)
        else:
            options = {"ensure_min_samples": 2, "y_numeric": True, "multi_output": True}
            cells, values = self._validated(X, y, **options)
        columns = values.astype(np.float64).reshape(len(cells), -1).T
        targets = list(zip(target_names(y, len(columns)), columns, strict=True))
        return self._search("regression", cells, targets, sample_weight, sigma)

    def predict(
        self,
        X: Any,
        model: Choice = None,
        *,
        interval: float | str | None = None,
        sigma: Any = None,
    ) -> Any:
        """With an `interval`, such as 0.95, it gives three arrays: the values, and the low and high
        limits for new observations, whose errors may be given in `sigma`."""
        columns = self._columns(X)
        if interval is not None:
            return self.result_.predict_interval(columns, interval, model, sigma)
        if sigma is not None:
            raise ValueError("sigma is for an interval; add one, such as interval=0.95")
        return self.result_.predict(columns, model)


class SkerryClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Finds formulas for the log-odds of classes. It has Estimator's parameters, and `classes_`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "SkerryClassifier":
        cells, classes = self._validated(X, y, ensure_min_samples=2)
        check_classification_targets(classes)
        self.classes_, indices = np.unique(classes, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class, and a classifier needs two or more")
        self._labels = tables.labels_for(self.classes_)
        labels = np.array(self._labels, dtype=object)[indices]
        targets = [(target_names(y, 1)[0], labels)]
        return self._search("classification", cells, targets, sample_weight)

    def predict(self, X: Any, model: Choice = None) -> NDArray[Any]:
        columns = self._columns(X)
        labels = self.result_.predict(columns, model)
        indices = pd.Index(self._labels).get_indexer(labels)
        if (indices < 0).any():
            raise ValueError(f"row {np.argmin(indices)} of X has a gap that the model cannot fill")
        return np.asarray(self.classes_[indices])

    def predict_proba(self, X: Any, model: Choice = None) -> NDArray[np.float64]:
        columns = self._columns(X)
        shares = np.zeros((len(columns), len(self.classes_)))
        known = pd.Index(self._labels).get_indexer(self.result_.classes)
        shares[:, known] = self.result_.predict_proba(columns, model)
        return shares
