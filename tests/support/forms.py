"""Fits forms to generated columns, and to the same columns with SciPy."""

import json

import numpy as np
from scipy.optimize import least_squares

from support.driver import skerry
from support.fitting import write

RANDOM = np.random.default_rng(7)
X, Z, NOISE = np.linspace(0.5, 6, 60), RANDOM.uniform(1, 3, 60), RANDOM.normal(size=60)


def attempt(workspace, columns, *words, **keys):
    table = write(workspace.folder / "table.csv", **columns)
    sets = [f"--set={key.replace('__', '.')}={json.dumps(value)}" for key, value in keys.items()]
    return skerry("fit", table, "-o", workspace.result, "--force", "--threads=1", *words, *sets)


def fit(workspace, columns, *words, **keys):
    done = attempt(workspace, columns, *words, **keys)
    assert done.returncode == 0, done.stderr
    return workspace.shown() | {"stdout": done.stdout, "stderr": done.stderr}


def column(shown, field):
    return np.array([each[field] for each in shown["best"]["constants"]])


def by_name(shown):
    return dict(zip(column(shown, "name"), column(shown, "value"), strict=True))


def assert_as_scipy(shown, residuals, start, scaled=True):
    """The constants, their errors and their correlations are those of a fit from near them."""
    found = least_squares(residuals, start, "3-point", xtol=1e-15, ftol=1e-15, gtol=1e-15)
    variance = 2 * found.cost / (len(found.fun) - len(start)) if scaled else 1
    covariance = variance * np.linalg.inv(found.jac.T @ found.jac)
    errors = np.sqrt(np.diag(covariance))
    assert np.abs((column(shown, "value") - found.x) / errors).max() < 1e-4
    np.testing.assert_allclose(column(shown, "error"), errors, rtol=1e-4)
    correlations = covariance / np.outer(errors, errors)
    np.testing.assert_allclose(shown["best"]["correlations"], correlations, atol=1e-4)


def decays(groups, rows=20, rate=None):
    """Curves A exp(-k t), with each one's number, A and k."""
    random = np.random.default_rng(groups)
    run, t = np.repeat(np.arange(groups), rows), np.tile(np.linspace(0, 4, rows), groups)
    A, k = random.uniform(2, 9, groups), np.full(groups, rate or np.linspace(0.3, 2, groups))
    y = A[run] * np.exp(-k[run] * t) + random.normal(0, 0.02, len(t))
    return {"run": [f"r{each:03}" for each in run], "t": t, "y": y}, run, A, k
