"""A formula with named constants is fitted as it stands."""

import numpy as np
import pytest
from support.driver import SHARED_DATA, SKERRY, refusal
from support.forms import NOISE, X, Z, assert_as_scipy, attempt, by_name, column, fit

DECAY = {"x": X, "y": 4 * np.exp(-0.7 * X) + 0.02 * NOISE}
QUICK = {"stop__generations": 2}


def test_a_form_keeps_its_numbers_and_ends_by_itself(workspace):
    def form(c):
        return (1 - c[0]) * X / (Z + 1) + c[0] * Z / (c[1] + X)

    y = form([0.3, 2.5]) + 0.01 * NOISE
    shown = fit(workspace, {"y": y, "x": X, "z": Z}, "--form=(1-C1)*x/(z+1) + C1*z/(C2+x)")
    assert shown["best"]["form"] == "(1 - C1) * x / (z + 1) + C1 * z / (C2 + x)"
    assert shown["stopped_by"] == "stagnation"
    assert_as_scipy(shown, lambda c: form(c) - y, [0.3, 2.5])


@pytest.mark.skipif(not (SHARED_DATA / "nist").exists(), reason="NIST's files are not here")
@pytest.mark.parametrize(
    "name", ["BoxBOD:start1", "ENSO:start1", "Lanczos3:none", "MGH09:none", "Nelson:none"]
)
def test_nist_problems_have_their_certified_digits(name):
    from types import SimpleNamespace

    from skerry_bench.accuracy.forms import run_nist

    point = {"name": name, "seed": 1, "seconds": 1000, "threads": 1, "set": []}
    found = run_nist(SimpleNamespace(data=SHARED_DATA, skerry=SKERRY), point)
    assert found["digits"] >= 6 and found["error_digits"] >= 4 and found["in_order"]


def test_a_narrow_peak_is_found_in_any_units(workspace):
    x = 5e8 + 1e6 * X
    y = 3e-9 * np.exp(-(((X - 4.1) / 0.12) ** 2)) + 3e-11 * NOISE
    found = by_name(fit(workspace, {"x": x, "y": y}, "--form=a * exp(-((x - m) / w)^2)"))
    assert found == pytest.approx({"a": 3e-9, "m": 5.041e8, "w": 1.2e5}, rel=0.03)


@pytest.mark.parametrize(
    ("starts", "wanted"),
    [(None, [2, 3, -0.5]), ({"a": -1, "w": 2.9, "p": 2}, [-2, 3, np.pi - 0.5])],
)
def test_of_equal_fits_the_natural_or_the_nearest_is_given(workspace, starts, wanted):
    columns = {"x": X, "y": 2 * np.sin(3 * X - 0.5) + 0.01 * NOISE}
    shown = fit(workspace, columns, "--form=a * sin(w * x + p)", problem__constants=starts)
    np.testing.assert_allclose(column(shown, "value"), wanted, atol=0.02)


def test_a_bound_holds_and_is_mentioned(workspace):
    bounds = {"k": {"range": [0, 0.5]}}
    shown = fit(workspace, DECAY, "--form=A * exp(-k * x)", problem__constants=bounds, **QUICK)
    shape = np.exp(-0.5 * X)
    assert by_name(shown) == pytest.approx({"A": shape @ DECAY["y"] / (shape @ shape), "k": 0.5})
    assert "k stopped at a bound" in shown["stdout"]


@pytest.mark.parametrize(
    "form",
    [
        "y = A*exp[-k*x]",
        "f(x) = A * e^(-k*x)",
        "y ~ A \u00d7 np.exp(\u2212k\u00b7x)",
        "A / Exp{ln(2) * x / (log(2) / k)}",
        "A * 10**(-k * `x` * log10(exp(1)) * 4 * arctan(1) / pi)",
    ],
)
def test_every_spelling_gives_the_same_fit(workspace, form):
    shown = fit(workspace, DECAY, "--form", form, **QUICK)
    assert_as_scipy(shown, lambda c: c[0] * np.exp(-c[1] * X) - DECAY["y"], [4, 0.7])


@pytest.mark.parametrize(
    ("left", "apply", "undo"),
    [("log(y)", np.log, np.exp), ("x / y", lambda y: X / y, lambda side: X / side)],
)
def test_a_left_side_is_what_is_fitted_and_the_target_what_is_predicted(
    workspace, left, apply, undo
):
    y = undo(1 + 0.4 * X + 0.02 * NOISE)
    shown = fit(workspace, {"y": y, "x": X}, f"--form={left} = a + b * x", **QUICK)
    assert_as_scipy(shown, lambda c: c[0] + c[1] * X - apply(y), [1, 0.4])
    a, b = column(shown, "value")
    assert shown["train"]["mse"] == pytest.approx(np.mean((undo(a + b * X) - y) ** 2), rel=1e-5)


def test_columns_that_the_form_does_not_name_are_not_read(workspace):
    gaps = ["" if i % 3 else "1.5" for i in range(len(X))]
    columns = {"n": range(1, len(X) + 1), "other": gaps, "y": 2 * np.arange(1, len(X) + 1) + NOISE}
    assert fit(workspace, columns, "--form=a * n", **QUICK)["train"]["rows"] == len(X)


@pytest.mark.parametrize(
    ("form", "keys", "words"),
    [
        ("a * Time", {}, "'Time' at character 5 is no column, but is close to one: write time"),
        ("a * tiem", {}, "write time"),
        ("a * x1 + b * x3", {}, "'x3' at character 14"),
        ("a * epx(time)", {}, "close to exp"),
        ("a * erfc(time)", {}, "a function that Skerry lacks"),
        ("a * exp * time", {}, "needs its argument in brackets"),
        ("a(1 - exp(-b * time))", {}, "it needs its *"),
        ("2time + a", {}, "the * of a product, at character 2"),
        ("a * (time", {}, "')' at the end"),
        ("a * time + e", {}, "may be the noise"),
        ("a * q", {}, "reads no input; the columns are time, x1, y"),
        ("2 * time", {}, "nothing to fit"),
        ("a * sqrt(time - 1)", {}, "sqrt(time - 1) has no value where time is 0.5"),
        ("a + b * log(time - 0.5)", {}, "log(time - 0.5) has no value where time is 0.5"),
        ("a * (time - 1)^b", {}, "time - 1 has a fitted exponent, but is negative where time is"),
        ("y = a * y + time", {}, "on its right side"),
        ("sin(y) = a * time", {}, "cannot be solved for the target"),
        ("a * time", {"problem__constants": {"b": 1}}, "no such constant"),
        ("a * time", {"problem__constants": {"a": {"start": 2, "range": [0, 1]}}}, "the start"),
        ("a * time", {"problem__loss": "mae"}, "least squares"),
        ("a * time", {"problem__type": "series"}, "must be regression"),
        ("a * time", {"problem__target": ["x1", "y"]}, "one column"),
        ("a * time", {"genome__type": "cgp"}, "with problem.form"),
    ],
)
def test_a_slip_is_refused_with_its_place(workspace, form, keys, words):
    done = attempt(workspace, {"time": X, "x1": Z, "y": X + NOISE}, "--form", form, **keys)
    assert words in refusal(done)


def test_listing_a_name_says_that_it_is_a_constant(workspace):
    columns = {"time": X, "y": X / 3}
    shown = fit(workspace, columns, "--form=time / Time", problem__constants={"Time": {}}, **QUICK)
    assert by_name(shown) == pytest.approx({"Time": 3})


def test_units_are_given_to_the_constants_and_checked(workspace):
    keys = {"problem__units": {"x": "s", "y": "m"}} | QUICK
    shown = fit(workspace, DECAY, "--form=v * T * exp(-x / T) + c * (x / T)^n", **keys)
    assert list(column(shown, "unit")) == ["m/s", "s", "m", "1"]
    done = attempt(workspace, DECAY, "--form=a * exp(-x / T) + T", **keys)
    assert "does not fit problem.units" in refusal(done)


def test_a_number_in_a_sum_takes_its_unit_unless_it_is_one(workspace):
    keys = {"problem__units": {"x": "s", "y": "m"}} | QUICK
    shown = fit(workspace, DECAY, "--form=a * (x - 2) + b * (3 - x)^2", **keys)
    assert list(column(shown, "unit")) == ["m/s", "m/s^2"]
    assert "differ by the unit" in refusal(attempt(workspace, DECAY, "--form=a / (1 + x)", **keys))


def test_a_product_without_its_star_is_questioned(workspace):
    columns = {"t": X, "z": Z, "y": X + NOISE}
    assert "write k * t" in fit(workspace, columns, "--form=kt + b * z", **QUICK)["stderr"]
    assert "warning" not in fit(workspace, columns, "--form=kt + b * t", **QUICK)["stderr"]


def test_a_target_of_text_is_refused_for_the_form(workspace):
    done = attempt(workspace, {"x": X, "y": ["up", "down"] * 30}, "--form=a * x")
    assert "must be with problem.form" in refusal(done)


def test_an_infinity_that_does_no_harm_is_let_through(workspace):
    columns = {"x": X - 0.5, "y": np.r_[0, 3 * (X[1:] - 0.5) ** 1.7]}
    done = attempt(workspace, columns, "--form=a * exp(b * log(x))", **QUICK)
    assert done.returncode == 0, done.stderr
