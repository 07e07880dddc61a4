"""Generated trajectories, and short searches for their equations."""

import numpy as np
import pytest

from support.exports import write_table

solve_ivp = pytest.importorskip("scipy.integrate", reason="SciPy is not installed").solve_ivp

TIMES = np.linspace(0, 8, 60)


def solve(field, start, times, **options):
    """A row for each time."""
    options = {"rtol": 1e-11, "atol": 1e-13, "method": "LSODA"} | options
    return solve_ivp(field, (times[0], times[-1]), start, t_eval=times, **options).y.T


def logistic(_, state):
    return 0.9 * state - 0.15 * state**2


def predation(_, state):
    u, v = state
    return [1.3 * u - 0.7 * u * v, 0.2 * u * v - 0.6 * v]


def table(workspace, names, *columns, name="table.csv"):
    """NaN is written as an empty cell."""
    rows = ([cell if cell == cell else "" for cell in row] for row in zip(*columns, strict=True))
    return write_table(workspace.folder / name, names.split(), rows)


def job_for(data, functions="add sub mul", generations=4, **problem):
    return {
        "problem": {"type": "dynamics", "data": str(data)} | problem,
        "genome": {"functions": functions.split()},
        "islands": {"demes": 2, "size": 24, "interval": 2},
        "stop": {"generations": generations},
        "backend": "cpu",
    }


def job_of(workspace, field, start, names, times=TIMES, **options):
    return job_for(table(workspace, names, times, *solve(field, start, times).T), **options)


def starts(workspace, names, times, start):
    """A table whose first row alone has the states."""
    states = np.full((len(times), len(start)), np.nan)
    states[0] = start
    return table(workspace, names, times, *states.T, name="starts.csv")
