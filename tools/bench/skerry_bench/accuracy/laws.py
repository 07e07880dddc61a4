"""Small tables behind known laws, beside each law's own form."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .program import Array, Point, fit
from .tables import read_tsv

# By table: the form, of its constants and then its inputs; where a fit of it starts; its nodes.
LAWS: dict[str, tuple[Callable[..., Any], list[float], int]] = {
    "hubble": (lambda c, d: c * d, [500], 3),
    "kepler": (lambda c, a: c * a**1.5, [365], 5),
    "newton": (lambda c, r, m1, m2: np.log(m1 * m2 / r**2) + c, [-23], 9),
    "planck": (
        lambda c, d, nu, t: c + 3 * np.log(nu) - d * nu / t - np.log(-np.expm1(-d * nu / t)),
        [-110, 4.8e-11],
        17,
    ),
    "schechter": (lambda a, b, c, x: a + b * np.log(x) + c * x, [-2, -1, -4e-9], 10),
    "absorption": (lambda a, b, x: -np.log(a + np.exp(-b * x)), [0.03, 0.2], 9),
    "supernovae_zg": (
        lambda a, b, c, d, t: a / (b * np.exp(c * t) + np.exp(-d * t)),
        [1, 1, 0.1, 0.3],
        13,
    ),
}


def least_error(name: str, rows: Array, wanted: Array) -> float:
    """The mean square error of the law's form, fitted to these values."""
    from scipy.optimize import least_squares

    form, start, _ = LAWS[name]
    with np.errstate(all="ignore"):
        found = least_squares(
            lambda by: form(*(by * start), *rows[:, :-1].T) - wanted,
            np.ones(len(start)),
            xtol=1e-14,
        )
    return float(np.mean(found.fun**2))


def run_law(options: Any, point: Point) -> Point:
    """A model is the law if the form can give its values, to a thousandth of the table's noise."""
    name = point["name"]
    names, rows = read_tsv(options.data / "laws" / f"{name}.tsv")
    figures, predictors = fit(options, point, names, rows, whole_front=True)
    sizes = [figures["size"], *figures.pop("front_sizes")]
    values = [predict(rows) for predict in predictors]
    reference = least_error(name, rows, rows[:, -1])
    errors = [float(np.mean((each - rows[:, -1]) ** 2)) / reference for each in values]
    is_law = [
        error < 1.5 and least_error(name, rows, each) < 1e-6 * reference
        for each, error in zip(values, errors, strict=True)
    ]
    near = [error for error, size in zip(errors, sizes, strict=True) if size <= LAWS[name][2] + 4]
    return figures | {
        "recovered": bool(is_law[0]),
        "on_front": any(is_law),
        "error_ratio": errors[0],
        "front_error_ratio": min(near, default=None),
    }
