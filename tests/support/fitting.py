"""Runs `skerry fit` on columns of numbers, for a few generations."""

import json

import numpy as np

from support.driver import skerry
from support.exports import write_table

RANDOM = np.random.default_rng(3)
U, V, NOISE = *RANDOM.uniform(1, 3, (2, 240)), RANDOM.normal(size=240)
SMALL = {"islands.demes": 4, "islands.size": 48, "stop.generations": 25, "backend": "cpu"}


def write(path, **columns):
    return write_table(path, columns, zip(*columns.values(), strict=True))


def attempt(workspace, columns, *words, **keys):
    table = write(workspace.folder / "table.csv", **columns)
    keys = SMALL | {key.replace("__", "."): value for key, value in keys.items()}
    sets = [word for key, value in keys.items() for word in ("--set", f"{key}={json.dumps(value)}")]
    return skerry("fit", table, "-o", workspace.result, "--force", *words, *sets)


def fit(workspace, columns, *words, **keys):
    done = attempt(workspace, columns, *words, **keys)
    assert done.returncode == 0, done.stderr
    return workspace.shown()


def predictions(workspace, **columns):
    """On the table that was fitted, unless there are other columns."""
    table = workspace.folder / ("new.csv" if columns else "table.csv")
    if columns:
        write(table, **columns)
    lines = skerry("predict", workspace.result, table).stdout
    return np.array(lines.split()[1:], float)
