"""A result as Python's users get it: arrays, data frames and predictions."""

import io
import json
import pathlib
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import tables
from .diagnostics import check_rows
from .errors import SkerryError, SkerryInputError
from .front_plot import plot_front
from .program import Path, call
from .reader.constants import Form, front_forms
from .reader.datasets import optional, packed_texts, problem_names, target_groups, tree
from .reader.file import ResultFile, open_result
from .reader.integrity import USER_BLOCK_BYTES, reading, write_checksum
from .reader.summary import Summary
from .uncertainty import FittedForm, Interval, columns_of, fitted_form, predict_interval

LEFT_OUT_OF_COPIES = (
    "checkpoints",
    "demes",
    "fitness",
    "islands",
    "populations",
    "predictions",
    "ranks",
    "timeline",
)

Choice = int | Sequence[int | None] | None  # of a model


def parse_solution(text: str, run: Summary) -> Any:
    if not run.has_lists:
        return text
    values = json.loads(text)
    if isinstance(values, dict) or run.has_species:
        return values
    # The genome decides the type, since reals that happen to be whole are written as such.
    return np.array(values, np.float64 if run.setting("genome.type") == "real" else np.int64)


def without_populations(file: Any) -> bytes:
    """As much of a result as `skerry show`, `predict` and `export` need."""
    memory = io.BytesIO()
    with h5py.File(memory, "w", userblock_size=USER_BLOCK_BYTES) as copy:
        copy.attrs.update(file.attrs)
        for group in file:
            if group not in LEFT_OUT_OF_COPIES:
                file.copy(group, copy)
        for target in target_groups(copy):
            target.pop("predictions", None)
    write_checksum(memory)
    return memory.getvalue()


def read_front(values: dict[str, Any], run: Summary) -> pd.DataFrame:
    stored = values.get("front", {})
    front = {key: stored.get(key, []) for key in ("size", "fitness", "solution")}
    front["solution"] = [parse_solution(text, run) for text in front["solution"]]
    if run.trade_offs:
        front |= dict(zip(run.trade_offs.names, run.trade_offs.points.T, strict=True))
    return pd.DataFrame(front).rename_axis("point" if run.has_lists else "model")


def read_groups(values: dict[str, Any], *groups: str) -> list[dict[str, Any]]:
    return [
        {key: value for key, value in values.get(group, {}).items() if key != "genes"}
        for group in groups
    ]


@dataclass(frozen=True)
class Target:
    """The answer for one of several targets. Its attributes are those of a Result of one."""

    solution: str
    front: pd.DataFrame
    chosen: int | None
    best: dict[str, Any]
    train: dict[str, Any]
    test: dict[str, Any]
    estimate: dict[str, Any]


def read_target(values: dict[str, Any], run: Summary) -> Target:
    figures = read_groups(values, "best", "train", "test", "estimate")
    chosen = values.get("front", {}).get("chosen")
    return Target(values["best"]["solution"], read_front(values, run), chosen, *figures)


def model_option(model: Choice) -> str | None:
    if model is None:
        return None
    return ",".join("" if each is None else str(each) for each in np.array(model, object).flat)


class Result:
    """A run's solutions and figures. It holds no file open, and can be pickled.

    A solution is a model's text or, for an optimisation problem, an array of numbers; or a
    dictionary, if its parameters have names; or a list of rows, for Sudoku, covers and nestings.
    Wherever a method takes `model`, that is an index of `front`, or None for the chosen model.
    That one's `form`, `constants` and `correlations` are as in the FittedForm of fitted().

    With several `targets`, `by_target` has the answer for each, `front` has all their fronts under
    their names, and `model` has an index, or None, for each; but a CGP graph that they share has
    one front.
    """

    _extents: NDArray[np.float64] | None = None  # of each input in training, if the file has them
    time = ""  # the name of its column, if the model is a system of differential equations

    def __init__(self, stored: ResultFile, program: Path | None) -> None:
        file, run = stored.hdf5, stored.summary
        self.program = program
        self.summary = run.root
        self.values = {
            group: tree(file, group)
            for group in run.root["summary_groups"].split()
            if group in file
        }
        self.best, self.seconds, self.train, self.test, self.estimate, self.details = read_groups(
            self.values, "best", "seconds", "train", "test", "estimate", "details"
        )
        self.goal: str = run.root["goal"]
        self.workers = asdict(run.workers) if run.workers else {}
        self.solution: Any = parse_solution(self.best["solution"], run)
        self.chosen: int | None = self.values.get("front", {}).get("chosen")
        self.inputs, self.targets = ([], []) if run.has_lists else problem_names(file)
        self.target = ", ".join(self.targets)
        self.columns = packed_texts(file, "problem/column_names") or self.inputs
        self.time = "".join(packed_texts(file, "problem/time"))
        self._groups_names = packed_texts(file, "problem/trajectory_groups")[:1]
        self.classes = packed_texts(file, "problem/classes")
        self._sigma_names = packed_texts(file, "problem/sigma_name")
        self._extents = optional(file, "problem/extents", None, None)
        self.objective_names = run.trade_offs.names if run.trade_offs else []
        self.objectives = run.trade_offs.points if run.trade_offs else np.empty((0, 0))
        self.front = read_front(self.values, run)
        self.by_target = {
            self.targets[number]: read_target(self.values["targets"][str(number)], run)
            for number in range(len(run.targets))
        }
        if run.targets and not run.is_joint:
            fronts = {name: each.front for name, each in self.by_target.items()}
            self.front = pd.concat(fronts, names=["target"])
        self._forms: list[dict[Any, Form | None]] = [  # by model, for each front
            {None: answer.form, **front_forms(group)}
            for answer, group in zip(
                run.targets or [run], target_groups(file) or [file], strict=True
            )
        ]
        chosen = fitted_form(run.form)
        self.form, self.constants, self.correlations = (
            chosen.form,
            chosen.constants,
            chosen.correlations,
        )
        parts = self.best.get("parts", {})
        self.parts = dict(zip(parts.get("name", []), parts.get("solution", []), strict=True))
        self.history = pd.DataFrame()
        if history := stored.history:
            best = run.overall(history.read("best"))
            self.history = pd.DataFrame({"generation": history.generations, "best": best})
            for name, each in zip(self.by_target, stored.targets, strict=True):
                if each.history and not run.is_joint:
                    self.history[f"best {name}"] = each.summary.overall(each.history.read("best"))
        self._file = without_populations(file)
        self._exports: dict[tuple[str, str | None], str] = {}

    @property
    def _has_lists(self) -> bool:
        return self.summary.get("solutions") in ("lists", "maps")

    def _need_model(self) -> None:
        if self._has_lists:
            kind = "dictionary" if isinstance(self.solution, dict) else "array"
            raise SkerryInputError(
                "this result holds the solution of an optimisation problem, which is no model to "
                f"predict with or export; its `solution` is that {kind}"
            )

    def __repr__(self) -> str:
        if not self._has_lists:
            return f"<skerry.Result for {self.target!r}: {self.solution}>"
        if isinstance(self.solution, dict):
            form, items = "{%s}", [f"{key!r}: {value!r}" for key, value in self.solution.items()]
        else:
            form, items = "[%s]", [*map(str, self.solution[:8])]
        start = form % ", ".join(items[:8] + ["..."] * (len(self.solution) > 8))
        name, fitness = self.best["fitness_name"], self.best["fitness"]
        return f"<skerry.Result with {name} {fitness:.10g}: {start}>"

    def _repr_latex_(self) -> str | None:
        """For a notebook, which shows the plain text if there is no formula or no program."""
        try:
            return f"$\\displaystyle {self.latex()}$"
        except SkerryError:
            return None

    def plot_front(self, ax: Any = None) -> Any:
        """Plots each model's loss against its size, with its index and a star on the chosen one; or
        the first two of several objectives. It gives the axes: `ax`, or those of a new figure."""
        return plot_front(self, ax)

    def save(self, path: Path) -> None:
        """Writes a result that serves all commands but `run --resume`."""
        pathlib.Path(path).write_bytes(self._file)

    def export(self, language: str, model: Choice = None) -> str:
        """What `skerry export --to LANGUAGE` prints."""
        self._need_model()
        option = model_option(model)
        if (language, option) not in self._exports:
            with tempfile.TemporaryDirectory() as folder:
                path = pathlib.Path(folder, "result.h5")
                self.save(path)
                choice = [] if option is None else [f"--model={option}"]
                text = call(self.program, "export", path, f"--to={language}", *choice)
            self._exports[language, option] = text
        return self._exports[language, option]

    def fitted(self, model: int | None = None, target: str | None = None) -> FittedForm:
        """A model's constants and their errors. With several targets, name one."""
        self._need_model()
        if target not in (self.by_target or [None, self.target]):
            raise SkerryInputError(f"target must be one of {self.targets}, not {target!r}")
        models = len(self.by_target[target].front if target in self.by_target else self.front)
        if model is not None and not 0 <= model < models:
            raise SkerryInputError(f"model must be from 0 to {models - 1}, not {model}")
        return fitted_form(self._forms[self.targets.index(target) if target else 0].get(model))

    def sympy(self, model: Choice = None) -> Any:
        text = self.export("sympy", model)
        import sympy  # which takes a while, and most callers never need

        return sympy.sympify(text)

    def latex(self, model: Choice = None) -> str:
        return self.export("latex", model).strip()

    def predict(self, X: Any, model: Choice = None) -> NDArray[Any]:
        """Values or labels, with a column for each of several targets.

        X is an array of `columns`, or a DataFrame that has them. For differential equations, it
        also has the `time`, as an array's first column, and the result is their solution.
        """
        if self.time:
            return self._integrate(X, model)
        return self._apply("predict", X, model)

    def predict_interval(
        self, X: Any, interval: float | str = 0.95, model: Choice = None, sigma: Any = None
    ) -> Interval:
        """What `skerry predict --interval` prints. `sigma` has the errors of the new rows."""
        self._need_model()
        if sigma is None and isinstance(X, pd.DataFrame):
            sigma = next((X[name] for name in self._sigma_names if name in X), None)
        options = [f"--interval={interval}"] + [f"--model={model_option(model)}"] * (
            model is not None
        )
        with tempfile.TemporaryDirectory() as folder:
            path = pathlib.Path(folder, "result.h5")
            self.save(path)
            return predict_interval(
                self.program, path, columns_of(X, self.columns), sigma, len(self.targets), *options
            )

    def predict_proba(self, X: Any, model: Choice = None) -> NDArray[Any]:
        """A column for each of `classes`."""
        self._need_model()
        if not self.classes:
            raise SkerryInputError("this result predicts a number, and has no classes")
        return self._apply("predict_proba", X, model)

    def _integrate(self, X: Any, model: Choice) -> NDArray[np.float64]:
        names = list(dict.fromkeys([self.time, *self.columns]))
        names += (
            self._groups_names if set(self._groups_names) <= set(getattr(X, "columns", ())) else []
        )
        options = ["--set=problem.header=true", "--set=problem.delimiter=comma"]
        options += ["--set=problem.decimal=point", "--set=problem.encoding=UTF-8"]
        options += [] if model is None else [f"--model={model_option(model)}"]
        with tempfile.TemporaryDirectory() as folder:
            path, data = pathlib.Path(folder, "result.h5"), pathlib.Path(folder, "X.csv")
            self.save(path)
            tables.write(data, columns_of(X, names))
            text = call(self.program, "predict", path, data, *options)
        return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)

    def _apply(self, function: str, X: Any, model: Choice) -> NDArray[Any]:
        module: dict[str, Any] = {}
        source = self.export("python", model)
        exec(source, module)
        predictions = np.asarray(module[function](X))
        check_rows(source, module, X, self._extents)
        return predictions


def load(path: Path, program: Path | None = None) -> Result:
    """Reads a result. Only predictions and exports need the program."""
    with open_result(path) as stored, reading(stored.path):
        return Result(stored, program)
