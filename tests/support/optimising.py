"""Small generated instances of each optimisation problem, and jobs for them."""

import numpy as np

from support.driver import ROOT

LINE = ROOT / "jobs" / "optimise" / "silom-line.txt"
SHORT_LINE = """service 06:00 09:00
period 30
stops 3
out 0 0 60 900 5000 1200 200 90 10 0
on 4 30 30 400 3000 800 100 60 0 0
back 41 50 500 20 20 700 2500 400 30 5
"""


def numbers(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def knapsack_text(items=150, seed=1):
    drawn = np.random.default_rng(seed).integers(1, 100, (items, 2))
    return numbers([[items, drawn[:, 1].sum() // 3], *drawn])


def qap_text(size=9, seed=1):
    """Neither matrix is symmetric, and both have diagonals and negative entries."""
    return numbers([[size], *np.random.default_rng(seed).integers(-9, 60, (2 * size, size))])


def scheduling_text(tasks=70, machines=5, seed=1):
    times = np.random.default_rng(seed).integers(1, 10**6, (tasks, machines)) / 1000
    return numbers([[tasks, machines, 0], *times])


TEXTS = {
    "knapsack": knapsack_text(),
    "qap": qap_text(),
    "scheduling": scheduling_text(),
    "timetable": SHORT_LINE,
}
EVERY_FUNCTION = (
    "sin(1e9 * x0) + cos(x1) * tanh(x2) + exp(x0) / (2 + log(abs(x1))^2) + pow(abs(x2), x0 / 9)"
    " + cbrt(x1) + frac(x2) + min(floor(x0), ceil(x1)) + log2(abs(x0)) * rsqrt(abs(x1) + 1)"
    " + asin(sin(x0)) * acos(cos(x1)) + atan(x2) * tan(x0) + erf(x1) + sinh(x2) / cosh(x0)"
)
STEADY, CELLS = {"method": "steady-state"}, {"method": "cellular"}
# Between them, these have every kernel, operator and method: problem, genome and selection.
MIXES = {
    "onemax": ({"bits": 4100}, {"recombination": "two-point"}, CELLS | {"neighbourhood": "D17"}),
    "knapsack": ({}, {"mutations": 4}, {"restart": 2}),
    "qap": ({}, {"reversal": 0.5}, STEADY | {"restart": 2}),
    "scheduling": ({}, {"recombination": "proportional"}, CELLS | {"restart": 2}),
    "timetable": ({"capacity": 300}, {}, {"archive": 16}),
    "function rosenbrock": ({"name": "rosenbrock", "dimensions": 203}, {}, {}),
    "function weierstrass": ({"name": "weierstrass", "dimensions": 3}, {}, STEADY),
    "function rastrigin": (
        {"name": "rastrigin", "dimensions": 133},
        {},
        {"method": "differential", "restart": 2},
    ),
    "function zdt3": ({"name": "zdt3", "dimensions": 6}, {}, {"method": "pddr", "archive": 20}),
    "function formulas": (
        {"formula": [EVERY_FUNCTION, "sqrt(x0 + 8) - x1", "x2^2"], "dimensions": 3},
        {},
        {"archive": 40},
    ),
}


def job_for(workspace, kind, text=None, **problem):
    """With demes that fill no whole warp."""
    if kind in TEXTS:
        (workspace.folder / "instance").write_text(text or TEXTS[kind])
        problem["data"] = "instance"
    return {
        "problem": {"type": kind} | problem,
        "islands": {"demes": 4, "size": 35, "interval": 3, "migrants": 3},
        "stop": {"generations": 14},
        "backend": "cpu",
    }


def mixed_job(workspace, mix):
    problem, genome, selection = MIXES[mix]
    job = job_for(workspace, mix.split()[0], **problem)
    return job | {"genome": genome, "selection": selection}
