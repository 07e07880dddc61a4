"""Each solver turns a trajectory into a vector field, and that field's text."""

import itertools
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from skerry.program import output_of, set_options

from .systems import TIMES, Array, Field, integrate, r2


def skerry(program: Path, words: list[str], keys: list[str], states: Array) -> tuple[Field, str]:
    names = ",".join(["t", *(f"x_{i}" for i in range(states.shape[1]))])
    with tempfile.TemporaryDirectory() as folder:
        rows = np.column_stack([TIMES, states])
        np.savetxt(Path(folder, "train.csv"), rows, "%.17g", ",", header=names, comments="")
        fit = ["fit", "train.csv", "-o", "fit.h5", "--quiet", *words]
        output_of([program, *fit, *set_options(["problem.type=dynamics", *keys])], cwd=folder)
        module: dict[str, Any] = {}
        exec(output_of([program, "export", "fit.h5", "--to", "python"], cwd=folder), module)
        text = output_of([program, "show", "fit.h5"], cwd=folder).split("\n\n")[0]
    return module["derivatives"], "; ".join(text.splitlines())


def field_of(model: Any, powers: Array, has_waves: bool) -> Field:
    """As model.predict(), which takes a millisecond for each call."""
    factors = model.coefficients()

    def field(_: float, state: Array) -> Array:
        terms = np.prod(state**powers, axis=1)
        waves = np.column_stack([np.sin(state), np.cos(state)]).ravel()
        return np.asarray(factors @ (np.concatenate([terms, waves]) if has_waves else terms))

    return field


def pysindy(states: Array) -> tuple[Field, str]:
    """Of 48 settings, the one whose integral fits the training trajectory best. A term must gain
    the R² of 0.001, or else the largest library would always win."""
    import pysindy as ps

    def attempt(degree: int, has_waves: bool, threshold: float, smooths: bool) -> Any:
        monomials = ps.PolynomialLibrary(degree).fit(states)
        smoother = ps.SmoothedFiniteDifference(smoother_kws={"window_length": 15})
        model = ps.SINDy(
            optimizer=ps.STLSQ(threshold=threshold, alpha=0.05),
            feature_library=monomials + ps.FourierLibrary() if has_waves else monomials,
            differentiation_method=smoother if smooths else ps.FiniteDifference(order=4),
        ).fit(states, t=TIMES)
        field = field_of(model, monomials.powers_, has_waves)
        assert np.allclose(field(0, states[9]), model.predict(states[9:10])[0], atol=1e-6)
        start = (
            smoother.smoothed_x_[0] if smooths and hasattr(smoother, "smoothed_x_") else states[0]
        )
        score = r2(integrate(field, start, 1e-5), states) - 0.001 * model.complexity
        return score, field, "; ".join(model.equations())

    settings = itertools.product((1, 2, 3), (False, True), (0.001, 0.01, 0.1, 0.3), (False, True))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _, field, text = max((attempt(*each) for each in settings), key=lambda found: found[0])
    return field, text
