"""Fits one data set through the command line, and counts what its intervals hold."""

import json
import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy import optimize, stats
from skerry.program import output_of, set_options

from .laws import Array, DataSet, evaluate

LEVEL = 0.95
KEYS = {"sigma": "problem.sigma=dy", "weights": "problem.weights=w", "equal": "problem.loss=mse"}

Counts = dict[str, int]


def write(path: Path, columns: dict[str, Array]) -> None:
    table = np.column_stack(list(columns.values()))
    np.savetxt(path, table, "%.17g", ",", header=",".join(columns), comments="")


def true_constants(best: dict[str, Any], data: DataSet) -> list[float] | None:
    """The values that make a searched form the law, if any do and the data could fix them."""
    names = [each["name"] for each in best["constants"]]
    exact = evaluate(data.law, data.truth | data.new)

    def misfit(values: Array) -> Array:
        found = evaluate(best["form"], dict(zip(names, values, strict=True)) | data.new)
        return np.nan_to_num(found / exact - 1, nan=1e6, posinf=1e6, neginf=1e6)

    if not names or any(each["error"] is None for each in best["constants"]):
        return None
    start = [each["value"] for each in best["constants"]]
    found = optimize.least_squares(misfit, start, method="lm", xtol=1e-14, ftol=1e-14)
    return list(found.x) if np.abs(found.fun).max() < 1e-8 else None


def count_constants(best: dict[str, Any], truth: list[float]) -> Counts:
    """A constant with no error counts as a miss."""
    uncertainty = best["uncertainty"]
    dof = uncertainty["dof"] if uncertainty.get("scaled") else math.inf
    distances = np.array(
        [
            abs(each["value"] - true) / (each["error"] or math.nan)
            for each, true in zip(best["constants"], truth, strict=True)
        ]
    )
    return {
        "constants": len(truth),
        "constants_held": int((distances <= stats.t.ppf((1 + LEVEL) / 2, dof)).sum()),
        "constants_within_1.96": int((distances <= 1.96).sum()),
    }


def run(program: Path, data: DataSet, is_given: bool, settings: list[str]) -> Counts:
    """With `is_given`, the law is the job's form; otherwise it is searched for."""
    keys = [KEYS.get(data.noise, f"problem.loss={data.noise}"), "backend=cpu", *settings]
    keys += [f"problem.form={json.dumps(data.law)}"] * is_given
    with tempfile.TemporaryDirectory() as folder:

        def skerry(*words: str) -> str:
            return output_of([program, *words], cwd=folder)

        write(Path(folder, "train.csv"), data.train)
        write(Path(folder, "new.csv"), data.new)
        skerry("fit", "train.csv", "--target=y", "--threads=1", "--quiet", *set_options(keys))
        best = json.loads(skerry("show", "train.h5", "--json"))["best"]
        printed = skerry("predict", "train.h5", "new.csv", f"--interval={LEVEL}")
    _, low, high = np.loadtxt(printed.splitlines(), delimiter=",", skiprows=1).T
    held = (low <= data.new["y"]) & (data.new["y"] <= high)
    counts = {"sets": 1, "new_rows": len(held), "new_rows_held": int(held.sum())}
    given = [data.truth[each["name"]] for each in best["constants"] if is_given]
    truth = given or true_constants(best, data)
    return counts | ({"laws": 1} | count_constants(best, truth) if truth else {})
