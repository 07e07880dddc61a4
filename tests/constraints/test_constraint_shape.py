"""Shape, on generated tables. Each reported formula is evaluated by NumPy on a fine grid."""

import numpy as np
import pytest
from support.driver import refusal
from support.fitting import attempt, fit

RANDOM = np.random.default_rng(26)
X, Z, NOISE = RANDOM.uniform(0.1, 6, 80), RANDOM.uniform(1, 3, 80), RANDOM.normal(size=80)
FUNCTIONS = {name: getattr(np, name) for name in "sqrt square exp log sin cos tanh abs pi".split()}
FUNCTIONS |= {"pow": np.power, "asin": np.arcsin, "min": np.minimum, "max": np.maximum}


def on_grid(formula, columns):
    """Axis 0 is x, and axis 1 is z."""
    x, z = (np.linspace(min(columns[name]), max(columns[name]), 400) for name in "xz")
    x, z = np.meshgrid(x, z, indexing="ij")
    return eval(formula, FUNCTIONS | {"x": x, "z": z}) + 0 * x


@pytest.mark.parametrize(
    ("unit", "keys"),
    [
        (1, {"problem__loss": "mse"}),
        (1, {"problem__loss": "log"}),
        (1e-9, {"problem__loss": "relative", "selection__model": "fittest"}),
        (1, {"problem__loss": "mse", "genome__simplify": False}),
    ],
    ids=["mse", "log", "rescaled", "unsimplified"],
)
def test_every_formula_keeps_a_shape_that_the_best_fit_would_break(workspace, unit, keys):
    y = (X + 1.5 * np.sin(1.5 * X)) ** 2 / Z * np.exp(0.1 * NOISE)
    columns = {"x": X * unit, "z": Z, "y": y * unit}
    shape = {"increasing": ["x"], "decreasing": "z", "positive": True}
    shown = fit(workspace, columns, problem__shape=shape, stop__generations=30, **keys)
    assert shown["train"]["r2"] > 0.7 and len(shown["front"]) > 2
    for model in [shown["best"], *shown["front"]]:
        values = on_grid(model["solution"], columns)
        slack = 1e-12 * values.max()
        assert values.min() > 0, model
        assert np.diff(values, axis=0).min() >= -slack, model
        assert np.diff(values, axis=1).max() <= slack, model


def test_a_law_that_only_subdivision_can_prove_is_reported(workspace):
    x = np.linspace(0, 60, 80)
    columns = {"x": x, "y": 7.3 * x / (1.7 + x) + 0.05 * NOISE}
    done = attempt(
        workspace,
        columns,
        problem__shape={"increasing": ["x"], "positive": True},
        genome__start=["7 * x / (2 + x)"],
        stop__generations=3,
    )
    shown = workspace.shown()
    assert "contradicts" not in done.stderr
    assert shown["best"]["size"] == 7 and shown["train"]["mse"] < 0.004


@pytest.mark.parametrize("loss", ["mse", "log"])
def test_a_positive_formula_may_touch_zero_where_an_input_does(workspace, loss):
    x = np.linspace(-2, 3, 40)
    keys = {"problem__shape": {"positive": True}, "problem__loss": loss, "stop__generations": 6}
    shown = fit(workspace, {"x": x, "y": 2.3 * x**2}, **keys)
    assert shown["best"]["solution"] == "2.3 * square(x)"


def test_a_dip_between_the_rows_is_not_missed(workspace):
    dip = "2 * x - 0.01 * exp(-square(3000 * (x - 3.00417)))"
    columns = {"x": X, "z": Z, "y": 2 * X}
    keys = {"genome__start": [dip], "genome__fit_constants": False, "genome__simplify": False}
    keys |= {"islands__demes": 1, "stop__generations": 1, "genome__functions": ["cos"]}
    assert "exp" in fit(workspace, columns, **keys)["best"]["solution"]
    shown = fit(workspace, columns, problem__shape={"increasing": ["x"]}, **keys)
    assert not any("exp" in model["solution"] for model in [shown["best"], *shown["front"]])


@pytest.mark.parametrize(
    ("y", "shape", "said"),
    [
        (3 * Z - X, {"increasing": ["x"]}, "y falls as x goes from"),
        (X - 4, {"positive": True}, "y is negative on"),
        (-X, {"positive": True}, "y is negative on 100% of the rows"),
    ],
)
def test_data_that_contradicts_the_shape_is_said_to(workspace, y, shape, said):
    columns = {"x": X, "z": Z, "y": y + 0.01 * NOISE}
    done = attempt(workspace, columns, problem__shape=shape, stop__generations=6)
    assert f"warning: the data contradicts problem.shape: {said}" in done.stderr
    values = on_grid(workspace.shown()["best"]["solution"], columns)
    assert values.min() > 0 if "positive" in shape else np.diff(values, axis=0).min() >= 0


def test_a_shape_that_was_meant_for_the_other_class_is_said_to_be_contradicted(workspace):
    columns = {"x": X, "y": np.where(X + 0.3 * NOISE > X.mean(), "high", "low")}
    keys = {"stop__generations": 3}
    done = attempt(workspace, columns, problem__shape={"increasing": ["x"]}, **keys)
    assert "contradicts problem.shape: the chance of low falls as x goes" in done.stderr
    done = attempt(workspace, columns, problem__shape={"decreasing": ["x"]}, **keys)
    assert done.returncode == 0 and "contradicts" not in done.stderr


@pytest.mark.parametrize(
    ("shape", "said"),
    [
        ({"increasing": ["xx"]}, "the nearest is 'x'"),
        ({"increasing": ["y"]}, "y is the target"),
        ({"increasing": ["x"], "decreasing": ["x"]}, "x is also listed as increasing"),
        ({"increasin": ["x"]}, "increasing"),
        ("positive", "must be a map"),
    ],
)
def test_a_wrong_shape_is_pointed_at(workspace, shape, said):
    message = refusal(attempt(workspace, {"x": X, "y": Z}, problem__shape=shape))
    assert "problem.shape" in message and said in message
