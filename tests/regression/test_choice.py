"""The formula that `fit` hands back by default is the law, or is safe on new rows."""

import re

import numpy as np
import pytest
from scipy import optimize
from support.driver import refusal, skerry
from support.fitting import NOISE, U, V, attempt, fit, predictions, write

pytestmark = pytest.mark.unsanitized
NUMBER = r"\(?-?[0-9.]+(?:e[-+][0-9]+)?\)?"


def shape(shown):
    """The chosen formula, with # for each number."""
    return re.sub(rf"(?<![\w.]){NUMBER}(?=[ ,)]|$)", as_mark, shown["best"]["solution"])


def as_mark(found):
    return "#" + ")" * (found[0].count(")") - found[0].count("("))


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_seven_points_on_a_line_give_the_line(workspace, seed):
    x = np.arange(2.0, 9.0)
    shown = fit(workspace, {"x": x, "y": 3 * x + 7 + 0.2 * NOISE[seed:][:7]}, seed=seed)
    assert shape(shown) == "# * x + #" and shown["train"]["rows"] == 7


def test_an_offset_that_is_not_needed_goes(workspace):
    assert shape(fit(workspace, {"u": U, "y": 70 * U + 9 * NOISE})) == "# * u"


@pytest.mark.parametrize(
    "x, law, text",
    [
        (U * 4, lambda x: 2.7 * x**1.63, "2.7 * pow(x, 1.63)"),
        (U * 4, lambda x: 5.1 * x**-0.75, "5.1 / pow(x, 0.75)"),
        (U - 2, lambda x: 1.7 * x**3 + 1, "1.7 * pow(x, 3) + 1"),
        (U, lambda x: 4 / 3 * np.pi * x**3, "4 * pi / 3 * pow(x, 3)"),
        (U * 30, np.exp, "exp(x)"),
    ],
    ids=["fractional", "negative", "of either sign", "pi", "vast"],
)
def test_powers_and_simple_constants_are_found(workspace, x, law, text):
    assert fit(workspace, {"x": x, "y": law(x)})["best"]["solution"] == text


def test_five_planets_give_their_power_law(workspace):
    radius = np.array([0.42, 0.67, 1.07, 1.88, 11.1])
    period = 4.3 * radius**1.5 * (1 + 0.002 * NOISE[:5])
    shown = fit(workspace, {"r": radius, "t": period}, islands__demes=8)
    assert re.fullmatch(rf"{NUMBER} \* pow\(r, 1.5\)", shown["best"]["solution"])


def test_one_far_input_does_not_make_a_growing_law_look_unsafe(workspace):
    n = np.array([-500.0, 0, 1, 2, 3, 4, 5, 6])
    shown = fit(workspace, {"n": n, "y": (0.7 + 0.2 * 1.8**n) * (1 + 0.005 * NOISE[:8])})
    assert shown["train"]["r2"] > 0.999 and shown["best"]["size"] <= 8


def test_a_rate_that_doubles_is_written_so(workspace):
    columns = {"u": 3 * U, "y": 1.7 * 2 ** (3 * U) + NOISE}
    shown = fit(workspace, columns, genome__start=["exp(0.7 * u)"], stop__generations=1)
    assert re.fullmatch(rf"{NUMBER} \* pow\(2, u\)", shown["best"]["solution"])


def test_a_constant_that_a_law_uses_twice_is_one_constant(workspace):
    def law(x, a, b):
        return a * np.log(x) - b * x - np.log(1 - np.exp(-b * x))

    x = 10 ** (3 * U - 5.5)
    y = law(x, 2.7, 1.37) + 0.02 * NOISE
    start = ["2.6 * log(x) - 1.4 * x - log(1 - exp(-1.3 * x))"]
    shown = fit(workspace, {"x": x, "y": y}, genome__start=start, stop__generations=1)
    values, covariance = optimize.curve_fit(law, x, y, [2.7, 1.37])
    constants = sorted(shown["best"]["constants"], key=lambda each: -abs(each["value"]))
    assert [abs(each["value"]) for each in constants] == pytest.approx(values, rel=1e-6)
    assert [each["error"] for each in constants] == pytest.approx(np.diag(covariance) ** 0.5, 0.02)


@pytest.mark.parametrize("loss", ["auto", "mse"])
def test_a_wave_is_not_aliased_to_an_even_grid(workspace, loss):
    def rate(t):
        return 1e9 * np.exp(-6000 / t)

    grid = 2 * np.pi * np.arange(40, 64)
    columns = {"t": grid, "k": rate(grid) * (1 + 0.02 * NOISE[:24])}
    fit(workspace, columns, problem__loss=loss, stop__generations=80)
    between = grid[12:-1] + np.pi
    np.testing.assert_allclose(predictions(workspace, t=between), rate(between), rtol=0.15)


def test_a_wave_that_follows_the_rounding_of_the_rows_is_not_chosen(workspace):
    x = U[:30]
    columns = {"x": x, "y": 4 * x + 0.1 * np.sin(900 * x)}
    start = ["4 * x + 0.1 * sin(900 * x)"]
    shown = fit(workspace, columns, genome__start=start, stop__generations=2)
    assert "sin" not in shown["best"]["solution"]


def test_an_exact_law_may_end_just_beyond_the_rows(workspace):
    shown = fit(workspace, {"x": U, "y": np.sqrt(U - 0.95)}, genome__start=["sqrt(x - 0.9)"])
    assert shown["best"]["solution"] == "sqrt(x - 0.95)"


def test_a_wave_that_the_rows_show_is_kept(workspace):
    shown = fit(workspace, {"u": U, "y": np.sin(4 * U) + 0.05 * NOISE}, stop__generations=40)
    assert re.search("sin|cos", shown["best"]["solution"]) and shown["best"]["size"] <= 8


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_stray_row_gets_no_pole(workspace, seed):
    x, y = np.sort(U[:40]), 2 * np.sort(U[:40]) + 0.1 * NOISE[:40]
    y[17] += 0.8
    fit(workspace, {"x": x, "y": y}, seed=seed, stop__generations=60)
    dense = np.linspace(x[0], x[-1], 20001)
    assert abs(predictions(workspace, x=dense) - 2 * dense).max() < 1.5


def test_a_pole_that_the_rows_demand_is_kept(workspace):
    x = U[abs(U - 2) > 0.1]
    shown = fit(workspace, {"x": x, "y": 1 / (x - 2)}, genome__start=["1 / (x - 1.95)"])
    assert shown["best"]["solution"] == "1 / (x - 2)"


def test_the_errors_of_finite_differences_are_not_fitted(workspace):
    t = np.linspace(0, 12, 150)
    x = 1 / (1 + 30 * np.exp(-0.8 * t))
    shown = fit(workspace, {"x": x[1:-1], "rate": np.gradient(x, t)[1:-1]}, problem__loss="mse")
    assert shown["best"]["size"] <= 8 and shown["front"][-1]["size"] > 12
    assert shown["train"]["r2"] > 0.9999


def test_a_weak_term_that_completes_a_law_is_kept(workspace):
    y = 5 * U + 0.06 * np.sin(7 * U) + 0.04 * NOISE
    start = ["5 * u + 0.06 * sin(7 * u)"]
    shown = fit(workspace, {"u": U, "y": y}, genome__start=start, problem__loss="mse")
    assert shown["train"]["mse"] < 1.05 * np.mean((0.04 * NOISE) ** 2)


@pytest.mark.parametrize("constant", [0, 1000, -1000])
def test_a_constant_in_a_loss_does_not_change_the_choice(workspace, constant):
    columns = {"u": U, "v": V, "y": 5 * U - 3 * V + 1.5 * NOISE}
    shown = fit(workspace, columns, problem__loss=f"square(error) + {constant}")
    assert sorted(re.findall("[a-z]+", shown["best"]["solution"])) == ["u", "v"]
    assert shown["best"]["fitness"] - constant == pytest.approx(2.25 * np.mean(NOISE**2), rel=0.05)


COUNTS = np.random.default_rng(5).poisson(np.exp(2 * U - 2.5))


@pytest.mark.parametrize(
    "y, loss, name",
    [
        (5 * U**6 / V**3 * (1 + 0.05 * NOISE), "log", "log_mse"),
        (5 * U**4 + 20 + 3 * NOISE, "mse", "mse"),
        (COUNTS, "poisson", "deviance"),
        (np.round(10 * U + NOISE), "mse", "mse"),
    ],
    ids=["in proportion", "even", "counts", "rounded"],
)
def test_the_loss_suits_the_noise_and_is_stored(workspace, y, loss, name):
    done = attempt(workspace, {"u": U, "v": V, "y": y}, stop__generations=3)
    assert f"the loss is {loss}, since" in done.stderr and f"best        {name} " in done.stdout
    job = skerry("show", workspace.result, "--job").stdout
    digest = workspace.shown()["digest"]
    assert f"loss: {loss}\n" in job and workspace.run(job, ranks=2)["digest"] == digest


def test_a_law_over_many_decades_fits_its_small_rows_too(workspace):
    mass, distance = 10 ** (8 * U), 10 ** (3 * V)
    force = 2e-9 * mass / distance**2 * (1 + 0.02 * NOISE)
    assert shape(fit(workspace, {"m": mass, "r": distance, "f": force})) == "# * m / square(r)"


@pytest.mark.parametrize(
    "loss, y, cost",
    [
        ("log", U**5 * (1 + NOISE / 20), lambda p, y: np.log(p / y) ** 2),
        ("relative", -(U**5) * (1 + NOISE / 20), lambda p, y: (p / y - 1) ** 2),
        ("poisson", COUNTS, lambda p, y: 2 * (p - y + y * np.log(np.maximum(y, 1) / p))),
    ],
    ids=["log", "relative", "poisson"],
)
def test_the_named_losses_are_minimised_and_reported(workspace, loss, y, cost):
    shown = fit(workspace, {"u": U, "y": y}, problem__loss=loss)
    assert shown["best"]["fitness"] == pytest.approx(cost(predictions(workspace), y).mean())
    truth = np.exp(2 * U - 2.5) if loss == "poisson" else np.sign(y) * U**5
    assert shown["best"]["fitness"] < 1.05 * cost(truth, y).mean()


@pytest.mark.parametrize(
    "loss, value, words",
    [("log", 0, "is positive"), ("relative", 0, "is never 0"), ("poisson", -1, "never negative")],
)
def test_a_target_that_a_loss_cannot_have_is_refused(workspace, loss, value, words):
    done = attempt(workspace, {"u": U, "y": [*U[1:], value]}, problem__loss=loss)
    assert words in refusal(done) and f"has the value {value}" in done.stderr


def test_a_small_noisy_table_keeps_its_weak_linear_terms(workspace):
    random, errors, spreads = np.random.default_rng(9), [], []
    for seed in range(4):
        x, new = random.normal(size=(6, 50)), random.normal(size=(6, 500))
        y = 0.4 * x.sum(0) + random.normal(size=50)
        columns = dict(zip("abcdef", x, strict=True)) | {"y": y}
        fit(workspace, columns, seed=seed, islands__demes=8, stop__generations=120)
        got = predictions(workspace, **dict(zip("abcdef", new, strict=True)))
        errors.append(np.mean((got - 0.4 * new.sum(0)) ** 2))
        spreads.append(np.var(0.4 * new.sum(0)))
    assert np.mean(errors) < 0.6 * np.mean(spreads)


def test_a_strong_linear_law_gains_no_terms_from_other_inputs(workspace):
    random, exact = np.random.default_rng(10), 0
    for seed in range(8):
        x = random.normal(size=(8, 200))
        columns = dict(zip("abcdefgh", x, strict=True))
        columns["y"] = 2.3 * x[0] + 1.2 * x[1] + 0.8 * random.normal(size=200)
        shown = fit(workspace, columns, seed=seed, islands__demes=8, stop__generations=40)
        exact += set(re.findall(r"\b[a-h]\b", shown["best"]["solution"])) == {"a", "b"}
    assert exact >= 6


def test_all_rows_are_fitted_and_the_estimate_is_near_the_error_on_new_ones(workspace):
    random, ratios, optimism = np.random.default_rng(8), [], []
    for seed in range(12):
        x, new = random.normal(size=(6, 24)), random.normal(size=(6, 2000))
        y, wanted = (each[0] - each[1] + random.normal(size=each.shape[1]) for each in (x, new))
        done = attempt(workspace, dict(zip("abcdef", x, strict=True)) | {"y": y}, seed=seed)
        shown = workspace.shown()
        assert shown["train"]["rows"] == 24 and shown["test"] is None
        assert "no row was held out" in done.stdout
        error = np.mean(
            (predictions(workspace, **dict(zip("abcdef", new, strict=True))) - wanted) ** 2
        )
        ratios.append(shown["estimate"]["mse"] / error)
        optimism.append(shown["train"]["mse"] / error)
    assert np.median(optimism) < 0.95 < np.median(ratios) < 1.4


def test_one_row_gives_no_estimate(workspace):
    assert fit(workspace, {"x": [1.5], "y": [2.5]}, stop__generations=1)["estimate"] is None


def test_a_tall_table_has_its_constants_fitted_on_all_rows(workspace):
    random = np.random.default_rng(2)
    x = random.uniform(0, 10, 90_000)
    y = 1.2345 * x + 6.789 + random.normal(size=x.size)
    shown = fit(workspace, {"x": x, "y": y}, stop__generations=2, islands__demes=1)
    least = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    assert shown["best"]["fitness"] == pytest.approx(least, rel=1e-4)
    assert shown["best"]["fitness"] == pytest.approx(shown["train"]["mse"], rel=1e-12)


def test_a_test_row_with_no_value_is_counted_and_named(workspace):
    x = np.array([4.0, -2.5, 9.0, 16.0])
    test = write(workspace.folder / "test.csv", x=x, y=[2, 0, 3, 5])
    done = attempt(workspace, {"x": U, "y": np.sqrt(U)}, problem__test=str(test))
    assert "no value on 1 of the 4 test rows" in done.stdout and "x = -2.5" in done.stdout
    shown = workspace.shown()
    assert shown["estimate"] is None and shown["test"]["undefined"] == 1
    assert shown["test"]["mse"] == pytest.approx(1 / 3)
