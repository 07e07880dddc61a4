"""Known equations, on generated rows."""

import csv
import functools
import json
from pathlib import Path
from typing import Any

import numpy as np

from .program import Array, Point, fit, least_squares, r2
from .units import keeps_units, units_of_variables

ROWS, TOLERANCE = 1000, 1e-6


def equation_rows(folder: Path) -> list[dict[str, str]]:
    rows = []
    for path in (folder / "feynman" / name for name in ("equations.csv", "bonus.csv")):
        if path.exists():
            with path.open(encoding="utf-8-sig") as file:
                rows += [row for row in csv.DictReader(file) if row["Filename"]]
    return rows


def equations(folder: Path) -> dict[str, tuple[str, dict[str, tuple[float, float]]]]:
    """By name: the formula, and the range of each input."""
    return {
        row["Filename"]: (
            row["Formula"].replace("arcsin", "asin").replace("arccos", "acos"),
            {
                row[f"v{i}_name"]: (float(row[f"v{i}_low"]), float(row[f"v{i}_high"]))
                for i in range(1, 11)
                if row[f"v{i}_name"]
            },
        )
        for row in equation_rows(folder)
    }


def sample(formula: str, ranges: dict[str, tuple[float, float]], *seed: int) -> Array:
    random = np.random.default_rng(seed)
    columns = {name: random.uniform(*ends, ROWS) for name, ends in ranges.items()}
    known = {name: getattr(np, name) for name in "cos exp pi sin sqrt tanh".split()}
    known |= {"asin": np.arcsin, "acos": np.arccos, "ln": np.log, "__builtins__": {}}
    return np.column_stack([*columns.values(), eval(formula, known, columns)])


def units_of_equation(folder: Path, name: str) -> dict[str, str]:
    known = units_of_variables(folder)
    (output,) = (row["Output"] for row in equation_rows(folder) if row["Filename"] == name)
    return {each: known[each] for each in equations(folder)[name][1]} | {"f()": known[output]}


def count_broken(units: dict[str, str], shown: Point) -> Point:
    models = [shown["best"], *shown["front"]]
    broken = sum(not keeps_units(model, units, "f()") for model in models)
    return {"formulas": len(models), "break_units": broken}


def run_equation(options: Any, point: Point) -> Point:
    formula, ranges = equations(options.data)[point["name"]]
    rows = sample(formula, ranges, point["seed"])
    spread = point.get("noise", 0) * np.sqrt(np.mean(rows[:, -1] ** 2))
    rows[:, -1] += spread * np.random.default_rng([point["seed"], 2]).normal(size=ROWS)
    inspect = None
    if point.get("units"):
        units = units_of_equation(options.data, point["name"])
        point = point | {"set": [*point["set"], f"problem.units={json.dumps(units)}"]}
        inspect = functools.partial(count_broken, units)
    figures, (predict,) = fit(options, point, [*ranges, "f()"], rows, inspect=inspect)
    fresh = sample(formula, ranges, point["seed"], 1)
    return figures | {"test_r2": r2(predict(fresh), fresh[:, -1])}


def run_cosine(options: Any, point: Point) -> Point:
    formula, ranges = "2.5382 * cos(x0) + x1**2 - 0.5", {"x0": (-4.0, 4.0), "x1": (-4.0, 4.0)}
    figures, (predict,) = fit(
        options, point, [*ranges, "y"], sample(formula, ranges, point["seed"])
    )
    # Only the formula itself holds this far outside the rows that it was fitted to.
    far = sample(formula, dict.fromkeys(ranges, (-20.0, 20.0)), point["seed"], 1)
    terms, values = np.column_stack([np.cos(far[:, 0]), far[:, 1] ** 2]), predict(far)
    if not np.isfinite(values).all():
        return figures | {"recovered": False}
    constants = least_squares(terms, values)
    misses = [*(constants - [-0.5, 2.5382, 1]), *(constants[0] + terms @ constants[1:] - values)]
    return figures | {
        "constants": constants.tolist(),
        "recovered": bool(np.abs(misses).max() < TOLERANCE),
    }
