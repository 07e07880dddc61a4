"""Runs `skerry fit` on an array, and scores what it finds."""

import csv
import json
import math
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skerry.program import find_for_command, output_of, set_options

Array = NDArray[np.float64]
Point = dict[str, Any]
Predictor = Callable[[Array], Array]


def r2(predicted: Array, wanted: Array) -> float | None:
    """None if some prediction is not finite."""
    with np.errstate(all="ignore"):
        value = float(1 - np.mean((predicted - wanted) ** 2) / np.var(wanted))
    return value if math.isfinite(value) else None


def least_squares(X: Array, y: Array) -> Array:
    """The intercept, then a factor for each column."""
    return np.asarray(np.linalg.lstsq(np.column_stack([np.ones(len(y)), X]), y, rcond=None)[0])


def scores(predict: Predictor, train: Array, test: Array) -> Point:
    factors = least_squares(train[:, :-1], train[:, -1])
    return {
        "train_r2": r2(predict(train), train[:, -1]),
        "test_r2": r2(predict(test), test[:, -1]),
        "linear_test_r2": r2(factors[0] + test[:, :-1] @ factors[1:], test[:, -1]),
    }


def fit(
    options: Any,
    point: Point,
    names: list[str],
    rows: Array,
    whole_front: bool = False,
    inspect: Callable[[Point], Point] | None = None,
) -> tuple[Point, list[Predictor]]:
    """Fits all the rows, whose last column is the target. Gives figures, and predict(rows) for the
    chosen model; and if asked, after it for each model of the front. `inspect` adds figures
    from the result's JSON."""
    with tempfile.TemporaryDirectory() as folder:

        def skerry(*words: str) -> str:
            return output_of([find_for_command(options.skerry), *words], cwd=folder)

        def predictor(*model: str) -> Predictor:
            module: dict[str, Any] = {}
            exec(skerry("export", "fit.h5", "--to", "python", *model), module)
            used = [names.index(name) for name in module["COLUMNS"]]
            return lambda table: np.asarray(module["predict"](table[:, used]))

        with Path(folder, "train.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([names, *([f"{x:.17g}" for x in row] for row in rows)])
        keys = [f"seed={point['seed']}", "problem.test=0", *point["set"]]
        words = ["fit", "train.csv", "--time", f"{point['seconds']:g}s", "-o", "fit.h5", "--quiet"]
        words += set_options(keys)
        words += ["--threads", str(point["threads"])] if point["threads"] else []
        start = time.perf_counter()
        skerry(*words)
        wall = time.perf_counter() - start
        shown = json.loads(skerry("show", "fit.h5", "--json"))
        figures = {key: shown[key] for key in ("backend", "generations", "digest")}
        figures |= {"size": shown["best"]["size"], "wall": round(wall, 2)}
        figures["model"] = skerry("export", "fit.h5", "--to", "sympy").strip()
        if shown.get("estimate"):
            figures["estimated_r2"] = shown["estimate"]["r2"]
        figures |= inspect(shown) if inspect else {}
        front = shown["front"] if whole_front else []
        if front:
            figures["front_sizes"] = [each["size"] for each in front]
        predictors = [predictor(), *(predictor("--model", str(i)) for i in range(len(front)))]
    return figures, predictors
