"""Result files."""

import io
import os
import pathlib
import tempfile
from typing import Any

import h5py
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .program import Path, SkerryInputError, call

SMALL_GROUPS = ["best", "front", "problem", "seconds", "target_met", "test", "train"]


def attributes(file: Any, group: str) -> dict[str, Any]:
    found = file[group].attrs.items() if group in file else []
    return {key: value.item() if isinstance(value, np.generic) else value for key, value in found}


def texts(file: Any, name: str) -> list[str]:
    packed: bytes = file["problem"][name][:].tobytes() if name in file["problem"] else b""
    return packed.decode().split("\0")[:-1]


def without_populations(file: Any) -> bytes:
    """As much of a result as `skerry show`, `predict` and `export` need."""
    memory = io.BytesIO()
    with h5py.File(memory, "w") as copy:
        copy.attrs.update(file.attrs)
        for group in SMALL_GROUPS:
            if group in file:
                file.copy(group, copy)
    return memory.getvalue()


class Result:
    """A run's models and figures. It holds no file open, and can be pickled.

    Wherever a method takes `model`, that is an index of `front`, or None for the chosen model.
    """

    def __init__(self, file: Any, program: Path | None) -> None:
        self.program = program
        self.summary = attributes(file, "/")
        self.best, self.seconds = attributes(file, "best"), attributes(file, "seconds")
        self.train, self.test = attributes(file, "train"), attributes(file, "test")
        self.solution: str = self.best["solution"]
        self.chosen: int | None = attributes(file, "front").get("chosen")
        *self.inputs, self.target = texts(file, "names")
        self.columns = texts(file, "column_names") or self.inputs
        self.classes = texts(file, "classes")
        front: dict[str, Any] = {"size": [], "fitness": [], "solution": []}
        if "front" in file:
            front = {key: file["front"][key][:] for key in front}
            front["solution"] = [text.decode() for text in front["solution"]]
        self.front = pd.DataFrame(front).rename_axis("model")
        history = {}
        if "fitness" in file:
            history = {"generation": file["fitness/generation"][:]}
            history["best"] = file["fitness/best"][:].min(axis=1)
        self.history = pd.DataFrame(history)
        self._file = without_populations(file)
        self._exports: dict[tuple[str, int | None], str] = {}

    def __repr__(self) -> str:
        return f"<skerry.Result for {self.target!r}: {self.solution}>"

    def save(self, path: Path) -> None:
        """Writes a result that serves all commands but `run --resume`."""
        pathlib.Path(path).write_bytes(self._file)

    def export(self, language: str, model: int | None = None) -> str:
        """What `skerry export --to LANGUAGE` prints."""
        if (language, model) not in self._exports:
            with tempfile.TemporaryDirectory() as folder:
                path = pathlib.Path(folder, "result.h5")
                self.save(path)
                choice = [] if model is None else [f"--model={model}"]
                text = call(self.program, "export", path, f"--to={language}", *choice)
            self._exports[language, model] = text
        return self._exports[language, model]

    def sympy(self, model: int | None = None) -> Any:
        import sympy  # which takes a while, and most callers never need

        return sympy.sympify(self.export("sympy", model))

    def latex(self, model: int | None = None) -> str:
        return self.export("latex", model).strip()

    def predict(self, X: Any, model: int | None = None) -> NDArray[Any]:
        """Values or labels. X is an array of `columns`, or a DataFrame that has them."""
        return self._apply("predict", X, model)

    def predict_proba(self, X: Any, model: int | None = None) -> NDArray[Any]:
        """A column for each of `classes`."""
        if not self.classes:
            raise SkerryInputError("this result predicts a number, and has no classes")
        return self._apply("predict_proba", X, model)

    def _apply(self, function: str, X: Any, model: int | None) -> NDArray[Any]:
        module: dict[str, Any] = {}
        exec(self.export("python", model), module)
        return np.asarray(module[function](X))


def load(path: Path, program: Path | None = None) -> Result:
    """Reads a result. Only predictions and exports need the program."""
    with open(path, "rb") as raw:
        try:
            with h5py.File(raw) as file:
                return Result(file, program)
        except (OSError, KeyError, TypeError, ValueError) as failure:
            raise SkerryInputError(f"{os.fspath(path)} is not a result, or is damaged") from failure
