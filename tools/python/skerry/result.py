"""Result files."""

import io
import json
import os
import pathlib
import re
import tempfile
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .cautions import check_rows
from .integrity import (
    NOT_A_RESULT,
    READ_FAILURES,
    USER_BLOCK_BYTES,
    BadResult,
    open_checked,
    write_checksum,
)
from .program import Path, SkerryInputError, call

LEFT_OUT_OF_COPIES = ("demes", "fitness", "islands", "predictions", "ranks", "timeline")
REAL_GENOME = re.compile(r"^genome:\n(  .*\n)*?  type: real$", re.MULTILINE)  # in a resolved job


def attributes(file: Any, group: str) -> dict[str, Any]:
    found = file[group].attrs.items() if group in file else []
    return {key: value.item() if isinstance(value, np.generic) else value for key, value in found}


def texts(file: Any, name: str) -> list[str]:
    packed: bytes = file["problem"][name][:].tobytes() if f"problem/{name}" in file else b""
    return packed.decode().split("\0")[:-1]


def as_array(listed: str, job: str) -> NDArray[Any]:
    """The genome decides the type, since reals that happen to be whole are written as such."""
    return np.array(json.loads(listed), np.float64 if REAL_GENOME.search(job) else np.int64)


def without_populations(file: Any) -> bytes:
    """As much of a result as `skerry show`, `predict` and `export` need."""
    memory = io.BytesIO()
    with h5py.File(memory, "w", userblock_size=USER_BLOCK_BYTES) as copy:
        copy.attrs.update(file.attrs)
        for group in file:
            if group not in LEFT_OUT_OF_COPIES:
                file.copy(group, copy)
    write_checksum(memory)
    return memory.getvalue()


class Result:
    """A run's solutions and figures. It holds no file open, and can be pickled.

    A solution is a model's text or, for an optimisation problem, an array of numbers; or a
    dictionary, if its parameters have names; or a list of rows, for Sudoku, covers and nestings.
    Wherever a method takes `model`, that is an index of `front`, or None for the chosen model.
    """

    _extents: NDArray[np.float64] | None = None  # of each input in training, if the file has them

    def __init__(self, file: Any, program: Path | None) -> None:
        self.program = program
        self.summary = attributes(file, "/")
        self.best, self.seconds = attributes(file, "best"), attributes(file, "seconds")
        self.train, self.test = attributes(file, "train"), attributes(file, "test")
        self.estimate = attributes(file, "estimate")
        self.goal: str = self.summary.get("goal", "minimise")
        self.details = attributes(file, "details")
        self.workers: dict[str, float] = {
            key: value if key == "busy" else int(value)
            for key, value in attributes(file, "workers").items()
        }
        self.solution: Any = self._solution(self.best["solution"])
        self.chosen: int | None = attributes(file, "front").get("chosen")
        *self.inputs, self.target = [""] if self._has_lists else texts(file, "names")
        self.columns = texts(file, "column_names") or self.inputs
        self.classes = texts(file, "classes")
        if "problem/extents" in file:
            self._extents = file["problem/extents"][:]
        self.objective_names: list[str] = []
        self.objectives: NDArray[np.float64] = np.empty((0, 0))
        if "front/objectives" in file:
            self.objective_names = list(file["front/objective_names"].asstr()[:])
            self.objectives = file["front/objectives"][:]
        front: dict[str, Any] = {"size": [], "fitness": [], "solution": []}
        if "front" in file:
            front = {key: file["front"][key][:] for key in front}
            front["solution"] = [self._solution(text.decode()) for text in front["solution"]]
        front |= dict(zip(self.objective_names, self.objectives.T, strict=True))
        self.front = pd.DataFrame(front).rename_axis("point" if self._has_lists else "model")
        history = {}
        if "fitness" in file:
            history = {"generation": file["fitness/generation"][:]}
            best = np.max if self.goal == "maximise" else np.min
            history["best"] = best(file["fitness/best"][:], axis=1)
        self.history = pd.DataFrame(history)
        self._file = without_populations(file)
        self._exports: dict[tuple[str, int | None], str] = {}

    @property
    def _has_lists(self) -> bool:
        return self.summary.get("solutions") in ("lists", "maps")

    def _solution(self, text: str) -> Any:
        if self.summary.get("solutions") == "maps":
            return dict(json.loads(text))
        if "  type: proportions\n" in self.summary["job"]:
            return json.loads(text)
        return as_array(text, self.summary["job"]) if self._has_lists else text

    def _need_model(self) -> None:
        if self._has_lists:
            kind = "dictionary" if isinstance(self.solution, dict) else "array"
            raise SkerryInputError(
                "this result holds the solution of an optimisation problem, which is no model to "
                f"predict with or export; its `solution` is that {kind}"
            )

    def __repr__(self) -> str:
        if self._has_lists:
            if isinstance(self.solution, dict):
                form, shown = (
                    "{%s}",
                    [f"{key!r}: {own!r}" for key, own in self.solution.items()][:8],
                )
            else:
                form, shown = "[%s]", [*map(str, self.solution[:8])]
            start = form % ", ".join(shown + ["..."] * (len(self.solution) > 8))
            name, fitness = self.best["fitness_name"], self.best["fitness"]
            return f"<skerry.Result with {name} {fitness:.10g}: {start}>"
        return f"<skerry.Result for {self.target!r}: {self.solution}>"

    def save(self, path: Path) -> None:
        """Writes a result that serves all commands but `run --resume`."""
        pathlib.Path(path).write_bytes(self._file)

    def export(self, language: str, model: int | None = None) -> str:
        """What `skerry export --to LANGUAGE` prints."""
        self._need_model()
        if (language, model) not in self._exports:
            with tempfile.TemporaryDirectory() as folder:
                path = pathlib.Path(folder, "result.h5")
                self.save(path)
                choice = [] if model is None else [f"--model={model}"]
                text = call(self.program, "export", path, f"--to={language}", *choice)
            self._exports[language, model] = text
        return self._exports[language, model]

    def sympy(self, model: int | None = None) -> Any:
        text = self.export("sympy", model)
        import sympy  # which takes a while, and most callers never need

        return sympy.sympify(text)

    def latex(self, model: int | None = None) -> str:
        return self.export("latex", model).strip()

    def predict(self, X: Any, model: int | None = None) -> NDArray[Any]:
        """Values or labels. X is an array of `columns`, or a DataFrame that has them."""
        return self._apply("predict", X, model)

    def predict_proba(self, X: Any, model: int | None = None) -> NDArray[Any]:
        """A column for each of `classes`."""
        self._need_model()
        if not self.classes:
            raise SkerryInputError("this result predicts a number, and has no classes")
        return self._apply("predict_proba", X, model)

    def _apply(self, function: str, X: Any, model: int | None) -> NDArray[Any]:
        module: dict[str, Any] = {}
        source = self.export("python", model)
        exec(source, module)
        predictions = np.asarray(module[function](X))
        check_rows(source, module, X, self._extents)
        return predictions


def load(path: Path, program: Path | None = None) -> Result:
    """Reads a result. Only predictions and exports need the program."""
    try:
        with open_checked(path) as file:
            try:
                return Result(file, program)
            except READ_FAILURES as failure:
                raise BadResult(NOT_A_RESULT) from failure
    except BadResult as failure:
        raise SkerryInputError(f"{os.fspath(path)} {failure}") from failure
