"""A noisy straight line, its weighted least squares, and Skerry's answer for it."""

import numpy as np

from support.driver import skerry
from support.fitting import fit, write

X = np.linspace(1, 9, 30)
SIGMA = 0.02 * (17.3 + 5.71 * X)
Y = 17.3 + 5.71 * X + SIGMA * np.random.default_rng(5).normal(size=len(X))
LINE = {"genome__functions": ["add", "mul"], "genome__max_nodes": 5, "stop__generations": 6}


def design(x):
    return np.column_stack([x, np.ones(len(x))])


def solve(x, y, sigma):
    """The slope and intercept, their covariance, and chi2."""
    weighted = design(x) / sigma[:, None]
    values, squares, *_ = np.linalg.lstsq(weighted, y / sigma, rcond=None)
    return values, np.linalg.inv(weighted.T @ weighted), squares[0]


def fit_line(workspace, columns, *words, **keys):
    return fit(workspace, columns, "--threads=1", *words, **LINE | keys)


def constants(model):
    """The values and the errors of a line, with its slope first."""
    found = sorted(model["constants"], key=lambda each: f"{each['name']} * x" not in model["form"])
    return np.array([[each[key] for each in found] for key in ("value", "error")])


def intervals(workspace, level="95%", *words, **columns):
    """The lows and highs for new rows, and the notes."""
    table = write(workspace.folder / "new.csv", **columns)
    done = skerry("predict", workspace.result, table, "--interval", level, *words)
    header, *rows = done.stdout.splitlines() or [done.stderr]
    assert header == "y,low,high"
    return np.loadtxt(rows, delimiter=",")[:, 1:].T, done.stderr
