"""Fits known forms: NIST's problems of nonlinear regression, and generated ones that are hard."""

import json
import math
import re
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from skerry.program import find_for_command, output_of, set_options

from .program import Array, Point

STARTS = ["start1", "start2", "none"]


@dataclass
class NistProblem:
    form: str
    columns: list[str]
    rows: Array
    constants: dict[str, list[float]]  # the two starts, the certified value and its error


def read_nist(path: Path) -> NistProblem:
    text = path.read_text()
    form = re.search(r"^ *((?:log\[y\]|y) *=.*?)\+ *e\s*$", text, re.DOTALL | re.MULTILINE)
    if not form:
        raise ValueError(f"{path} has no model")
    constants = re.findall(r"^ *(b\d+) *=((?: +\S+){4}) *$", text, re.MULTILINE)
    heading, *rows = text.rsplit("Data:", 1)[1].strip().splitlines()
    return NistProblem(
        " ".join(form[1].split()),
        heading.split(),
        np.array([row.split() for row in rows], float),
        {name: [float(word) for word in words.split()] for name, words in constants},
    )


def nist_names(data: Path) -> list[str]:
    return [f"{path.stem}:{start}" for path in sorted(data.glob("nist/*.dat")) for start in STARTS]


def fit_form(options: Any, point: Point, columns: list[str], rows: Array, *keys: str) -> Point:
    """The result as JSON, and the seconds that the command took."""
    program = find_for_command(options.skerry)
    words = ["fit", "table.csv", "--quiet", "--time", f"{point['seconds']:g}s"]
    words += set_options([f"seed={point['seed']}", *keys, *point["set"]])
    words += ["--threads", str(point["threads"])] if point["threads"] else []
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.csv")
        np.savetxt(table, rows, "%.17g", ",", header=",".join(columns), comments="")
        start = time.perf_counter()
        output_of([program, *words], cwd=folder)
        wall = round(time.perf_counter() - start, 2)
        shown: Point = json.loads(output_of([program, "show", "table.h5", "--json"], cwd=folder))
    return shown | {"wall": wall}


def digits(found: float | None, wanted: float) -> float:
    """NIST's log relative error, from 0 to the 11 digits that it certifies."""
    error = math.inf if found is None else abs(found - wanted) / abs(wanted)
    return round(min(max(-math.log10(error + 1e-300), 0), 11), 1)


def run_nist(options: Any, point: Point) -> Point:
    """Like terms may come in any order, so each certified constant meets the nearest fitted one."""
    name, start = point["name"].split(":")
    problem = read_nist(options.data / "nist" / f"{name}.dat")
    keys = [f"problem.form={json.dumps(problem.form)}"]
    if start != "none":
        starts = {key: each[STARTS.index(start)] for key, each in problem.constants.items()}
        keys.append(f"problem.constants={json.dumps(starts)}")
    shown = fit_form(options, point, problem.columns, problem.rows, *keys)
    values, errors, in_order = [], [], True
    for key, (_, _, value, error) in problem.constants.items():
        found = max(shown["best"]["constants"], key=lambda each: digits(each["value"], value))
        values.append(digits(found["value"], value))
        errors.append(digits(found["error"], error))
        in_order &= found["name"] == key
    # The residuals of Lanczos1 are rounding, and so are its errors.
    passes = min(values) >= 6 and (min(errors) >= 4 or name == "Lanczos1")
    figures = {"digits": min(values), "error_digits": min(errors), "in_order": in_order}
    return figures | {"recovered": passes} | {key: shown[key] for key in ("generations", "wall")}


def peaks(count: int, shape: str) -> str:
    return " + ".join(shape.replace("#", str(i + 1)) for i in range(count))


GAUSSIAN = "a# * exp(-((x - m#) / w#)**2)"
LORENTZIAN = "a# / (1 + ((x - m#) / w#)**2)"
# A form; the true constants, in the order that they first stand; the rows of x; and the noise, as a
# share of the deviation of y.
GENERATED: dict[str, tuple[str, list[float], Array, float]] = {
    "arrhenius": ("a * exp(b / (x + c))", [4e-3, 7000, 380], np.linspace(40, 130, 16), 1e-4),
    "power": ("a * (b + x)**(-1 / c)", [-3100, 52, 0.9], np.linspace(7, 13, 150), 1e-3),
    "richards": ("a / (1 + exp(b - c * x))**(1 / d)", [650, 6, 0.8, 1.4], np.arange(1.0, 16), 0.05),
    "narrow": ("a / w * exp(-0.5 * ((x - m) / w)**2)", [2, 0.9, 5612], np.r_[5400:5800:200j], 0.03),
    "saturation": ("a * b * x / (1 + b * x)", [4e5, 3e-9], np.linspace(1e7, 8e8, 14), 2e-3),
    "cubics": (
        "(a + b*x + c*x**2 + d*x**3) / (1 + p*x + q*x**2 + r*x**3)",
        [1200, 1400, 560, 72, 0.95, 0.4, 0.05],
        np.linspace(-3, 2.2, 37),
        0.02,
    ),
    "quadratics": (
        "(a + b*x + c*x**2) / (1 + p*x + q*x**2)",
        [2, -0.15, 3e-3, -2e-3, 2.5e-5],
        np.linspace(10, 370, 150),
        5e-3,
    ),
    "exponentials": (
        peaks(4, "a# * exp(-k# * x)"),
        [1, 2e-4, -3, 1.5e-3, 2, 9e-3, 4, 6e-2],
        np.geomspace(1, 1e4, 80),
        1e-3,
    ),
    "gaussians": (
        "b + s * x + " + peaks(4, GAUSSIAN),
        [5, -0.004, 30, 420, 9, 12, 441, 6, 4, 610, 2.5, 18, 700, 30],
        np.linspace(380, 780, 400),
        0.03,
    ),
    "lorentzians": (
        peaks(3, LORENTZIAN),
        [2e-9, 1.02e5, 150, 9e-10, 1.025e5, 400, 5e-10, 1.08e5, 60],
        np.linspace(1e5, 1.1e5, 500),
        0.03,
    ),
    "ringing": (
        "a * exp(-x / s) * sin(w * x + p) + c",
        [3, 4e-6, 5.1e7, 0.7, -1],
        np.linspace(0, 1e-5, 600),
        0.1,
    ),
    "tides": (
        peaks(3, "a# * cos(2 * pi * x / t# + p#)"),
        [1, 12.42, 1, 0.4, 12, -2, 0.3, 23.93, 0.5],
        np.arange(0.0, 720),
        0.2,
    ),
    "hill": (
        "lo + (hi - lo) / (1 + (k / x)**n)",
        [0.1, 2.2, 3e-8, 1.8],
        np.geomspace(1e-10, 1e-5, 24),
        0.03,
    ),
    "steps": (
        "c + " + peaks(2, "a# / (1 + exp(-(x - m#) / w#))"),
        [10, 80, 1962, 3, -35, 1994, 1.5],
        np.arange(1930.0, 2020),
        0.02,
    ),
    "critical": ("a * (t - x)**b", [1.4, 631, 0.36], np.linspace(500, 630, 40), 0.01),
    "stretched": ("a * exp(-(x / s)**b) + c", [9, 3e4, 0.6, 1], np.geomspace(10, 1e6, 50), 0.01),
}


def run_generated(options: Any, point: Point) -> Point:
    """From no starts. It is recovered if its loss is no more than SciPy's from the true values."""
    from scipy.optimize import least_squares  # noqa: PLC0415

    form, truth, x, noise = GENERATED[point["name"]]
    known = {"x": x, "exp": np.exp, "sin": np.sin, "cos": np.cos, "pi": np.pi}
    names = [name for name in dict.fromkeys(re.findall(r"[a-z]\w*", form)) if name not in known]

    def values(factors: Array) -> Array:
        with np.errstate(all="ignore"):
            return np.asarray(eval(form, known | dict(zip(names, factors * truth, strict=True))))

    clean = values(np.ones(len(truth)))
    y = clean + np.random.default_rng(point["seed"]).normal(0, noise * clean.std(), len(x))
    local = least_squares(lambda factors: (values(factors) - y) / y.std(), np.ones(len(truth)))
    shown = fit_form(options, point, ["x", "y"], np.column_stack([x, y]), f"problem.form={form}")
    ratio = shown["best"]["fitness"] / np.mean((values(local.x) - y) ** 2)
    figures = {"error_ratio": round(float(ratio), 6), "recovered": bool(ratio < 1 + 1e-5)}
    return figures | {key: shown[key] for key in ("generations", "wall")}
