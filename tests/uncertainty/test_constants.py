"""The errors of constants, and intervals, against SciPy and the textbook's formulas."""

import numpy as np
import pytest
from scipy import optimize, stats
from support.driver import refusal, skerry
from support.fitting import attempt, fit
from support.uncertainty import LINE, SIGMA, X, Y, constants, design, fit_line, intervals, solve

RANDOM = np.random.default_rng(8)
NEW = np.array([0.5, 3.0, 9.0])


@pytest.mark.parametrize("rows", [6, len(X)])
def test_errors_and_intervals_without_sigma_are_those_of_least_squares(workspace, rows):
    x, y = X[:: len(X) // rows], Y[:: len(X) // rows]
    best = fit_line(workspace, {"x": x, "y": y})["best"]
    values, covariance, squares = solve(x, y, np.ones(rows))
    variance = squares / (rows - 2)
    errors = np.sqrt(np.diag(covariance) * variance)
    assert constants(best) == pytest.approx(np.array([values, errors]), rel=1e-7)
    correlation = covariance[0, 1] * variance / errors.prod()
    assert abs(best["correlations"][0][1]) == pytest.approx(abs(correlation))
    spread = np.sqrt(variance * (1 + np.sum(design(NEW) @ covariance * design(NEW), axis=1)))
    wanted = stats.t.interval(0.95, rows - 2, design(NEW) @ values, spread)
    assert intervals(workspace, x=NEW)[0] == pytest.approx(np.array(wanted))


def test_sigma_gives_chi2_and_absolute_errors_and_each_new_row_its_own_width(workspace):
    shown = fit_line(workspace, {"x": X, "y": Y, "dy": SIGMA}, "--sigma", "dy")
    values, covariance, chi2 = solve(X, Y, SIGMA)
    wanted = np.array([values, np.sqrt(np.diag(covariance))])
    assert constants(shown["best"]) == pytest.approx(wanted, rel=1e-9)
    assert shown["best"]["uncertainty"]["squares"] == pytest.approx(chi2, rel=1e-12)
    assert shown["train"]["chi2"] == pytest.approx(chi2, abs=0.01)
    assert (shown["train"]["dof"], shown["best"]["uncertainty"]["note"]) == (len(X) - 2, None)
    sigma = np.array([0, 0.1, 2])
    spread = np.sqrt(sigma**2 + np.sum(design(NEW) @ covariance * design(NEW), axis=1))
    wanted = np.array(stats.norm.interval(0.9, design(NEW) @ values, spread))
    assert intervals(workspace, "0.9", x=NEW, dy=sigma)[0] == pytest.approx(wanted)
    assert intervals(workspace, "90", "--sigma=e", x=NEW, e=sigma)[0] == pytest.approx(wanted)
    # These sigmas grow with the value, and so do those that stand in for them.
    (low, high), notes = intervals(workspace, x=X)
    spread = np.sqrt(SIGMA**2 + np.sum(design(X) @ covariance * design(X), axis=1))
    assert (high - low) / 2 / 1.96 == pytest.approx(spread, rel=0.02) and "no sigma (dy)" in notes


@pytest.mark.parametrize(("factor", "word"), [(0.2, "too high"), (5, "too low")])
def test_errors_widen_if_sigma_is_clearly_too_small_and_never_shrink(workspace, factor, word):
    best = fit_line(workspace, {"x": X, "y": Y, "dy": factor * SIGMA}, "--sigma", "dy")["best"]
    _, covariance, chi2 = solve(X, Y, factor * SIGMA)
    wanted = np.sqrt(np.diag(covariance) * max(chi2 / (len(X) - 2), 1))
    assert constants(best)[1] == pytest.approx(wanted)
    assert f"{word} for chance" in skerry("show", workspace.result).stdout


def test_a_slope_that_sigma_says_is_noise_is_not_chosen(workspace):
    columns = {"x": X[::5], "y": 7.3 + 0.01 * X[::5] + 1e-4 * RANDOM.normal(size=6)}
    assert "x" in fit_line(workspace, columns)["best"]["solution"]
    shown = fit_line(workspace, columns | {"dy": np.full(6, 0.1)}, "--sigma", "dy")
    assert "x" not in shown["best"]["solution"]


def test_the_relative_loss_gives_unbiased_constants(workspace):
    """Its own best fit would be 2% low, which is ten standard errors."""
    x = np.linspace(1, 9, 3000)
    columns = {"x": x, "y": 7.31 * x * (1 + 0.1 * np.random.default_rng(2).normal(size=3000))}
    for keys in ({"genome__max_nodes": 3}, {"problem__form": "a * x"}):
        keys |= {"problem__loss": "relative", "stop__generations": 3}
        best = fit(workspace, columns, "--threads=1", **keys)["best"]
        (slope,) = best["constants"]
        assert slope["value"] == pytest.approx(np.mean(columns["y"] / x), rel=1e-6)
        assert abs(slope["value"] - 7.31) < 2.5 * slope["error"]
        assert "corrected for the relative loss" in best["uncertainty"]["note"]


def test_a_row_of_the_other_sign_leaves_relative_constants_uncorrected(workspace):
    y = Y * (1 + 0.1 * np.random.default_rng(2).normal(size=len(Y))) * np.where(X == X[9], -9, 1)
    keys = {"problem__form": "a + b * x", "problem__loss": "relative", "stop__generations": 2}
    best = fit(workspace, {"x": X, "y": y}, "--threads=1", **keys)["best"]
    assert [each["value"] for each in best["constants"]] == pytest.approx(solve(X, y, y)[0][::-1])
    assert "do not allow for" in best["uncertainty"]["note"]


LIKELIHOODS = {
    "log": (lambda f, y: np.log(f / y) ** 2, lambda f, y: 1 / f**2),
    "relative": (lambda f, y: 2 * (y / f - 1 - np.log(y / f)), lambda f, y: 1 / f**2),
    "poisson": (lambda f, y: 2 * (f - y - y * np.log(f / y)), lambda f, y: 1 / f),
    "log_loss": (
        lambda f, y: 2 * (np.logaddexp(0, f) - f * y),
        lambda f, y: stats.logistic.pdf(f),
    ),
}


@pytest.mark.parametrize("loss", LIKELIHOODS)
def test_errors_under_other_losses_come_from_their_likelihoods(workspace, loss):
    random, x = np.random.default_rng(1), np.linspace(1, 9, 300)
    y, keys = Y.mean() * (0.37 + 0.2 * x) * np.exp(0.01 * random.normal(size=300)), {}
    if loss == "poisson":
        y = random.poisson(23.7 + 17.3 * x)
    if loss == "log_loss":
        y = (random.logistic(size=300) < 0.77 * x - 3.7).astype(int)
        keys = {"problem__type": "classification"}
    functions = ["add", "mul"] + ["log"] * (loss == "log")
    keys |= {"problem__loss": loss, "genome__functions": functions, "genome__max_nodes": 9}
    best = fit_line(workspace, {"x": x, "y": y}, **keys)["best"]
    names, given = zip(*((each["name"], each["value"]) for each in best["constants"]), strict=True)

    def form(values):
        return eval(best["form"], vars(np) | {"x": x} | dict(zip(names, values, strict=True)))

    cost, information = LIKELIHOODS[loss]
    found = optimize.minimize(lambda at: cost(form(at), y).sum(), given, method="Nelder-Mead")
    slopes = optimize.approx_fprime(found.x, form)
    variance = found.fun / (300 - len(names)) if loss in ("log", "relative") else 1
    if loss == "relative":
        variance = np.sum((y / form(found.x) - 1) ** 2) / 298
    if loss == "poisson":  # these counts happen to vary more than chance would once in a hundred
        pearson = np.sum((y - form(found.x)) ** 2 / form(found.x))
        assert stats.chi2.sf(pearson, 298) < 0.01
        variance = pearson / 298
    covariance = variance * np.linalg.inv(slopes.T * information(form(found.x), y) @ slopes)
    errors = np.sqrt(np.diag(covariance))
    assert [each["error"] for each in best["constants"]] == pytest.approx(errors, rel=1e-3)
    assert (np.abs(found.x - given) < 0.02 * errors).all()
    if loss == "log_loss":
        words = ["predict", workspace.result, workspace.folder / "table.csv", "--interval=95%"]
        assert "--probabilities" in refusal(skerry(*words))
    else:
        low, high = intervals(workspace, x=x)[0]
        assert 0.92 < np.mean((low <= y) & (y <= high)) < 0.98


def test_each_model_of_the_front_has_its_own_errors(workspace):
    shown = fit_line(workspace, {"x": X, "y": Y}, genome__linear_scaling=False)
    assert len(shown["front"]) > 1 and shown["best"]["model"] > 0
    for number, model in enumerate(shown["front"]):
        assert model["uncertainty"]["dof"] == len(X) - len(model["constants"])
        low, high = intervals(workspace, "95%", "--model", number, x=X)[0]
        assert np.median(high - low) / 4 == pytest.approx(np.sqrt(model["fitness"]), rel=0.2)


def test_exact_numbers_are_no_constants_and_names_do_not_clash(workspace):
    best = fit_line(workspace, {"c1": X, "y": np.pi * X + 0.8137})["best"]
    assert "pi" in best["form"] and [each["name"] for each in best["constants"]] == ["c1_"]


def test_an_exact_number_is_also_given_as_it_would_be_fitted(workspace):
    y = 2 * X + 7.37 + 0.05 * np.random.default_rng(2).normal(size=len(X))
    best = fit_line(workspace, {"x": X, "y": y})["best"]
    values, covariance, squares = solve(X, y, np.ones(len(X)))
    fitted = f"{values[0]:.4f} +/- {np.sqrt(covariance[0, 0] * squares / 28):.4f}"
    assert best["uncertainty"]["note"] == f"the 2 is taken as exact; fitted, it would be {fitted}"


def test_a_large_table_gets_all_its_digits_and_can_overrule_a_round_number(workspace):
    x = RANDOM.uniform(1, 9, 60_000)
    y, sigma = 2.002 * x + 0.7313 + 0.2 * RANDOM.normal(size=len(x)), np.full(len(x), 0.2)
    columns, keys = {"x": x, "y": y, "dy": sigma}, {"problem__sample": 512}
    shown = fit_line(workspace, columns, "--sigma", "dy", **keys)
    values, covariance, chi2 = solve(x, y, sigma)
    wanted = np.array([values, np.sqrt(np.diag(covariance))])
    assert constants(shown["best"]) == pytest.approx(wanted, rel=1e-5)
    assert shown["train"]["chi2"] == pytest.approx(chi2, abs=0.1)


def test_a_decay_is_given_by_its_rate(workspace):
    y = 7.3 * np.exp(-0.42 * X) + 0.01 * np.random.default_rng(4).normal(size=len(X))
    keys = {"genome__functions": ["mul", "pow", "exp"], "genome__max_nodes": 8}
    best = fit_line(workspace, {"x": X, "y": y}, problem__loss="mse", **keys)["best"]
    values, covariance = optimize.curve_fit(lambda x, a, k: a * np.exp(k * x), X, y, [7, -0.4])
    assert best["form"] == "c1 * exp(c2 * x)"
    found = [[each[key] for each in best["constants"]] for key in ("value", "error")]
    assert np.array(found) == pytest.approx(
        np.array([values, np.sqrt(np.diag(covariance))]), rel=1e-4
    )


def test_a_line_through_two_rows_has_no_errors(workspace):
    best = fit_line(workspace, {"x": [1, 2], "y": [2.3, 4.1]})["best"]
    assert [each["error"] for each in best["constants"]] == [None]
    assert "more rows" in best["uncertainty"]["note"]


def test_a_loss_with_no_distribution_says_so(workspace):
    best = fit_line(workspace, {"x": X, "y": Y}, problem__loss="mae")["best"]
    assert [each["error"] for each in best["constants"]] == [None, None]
    words = ["predict", workspace.result, workspace.folder / "table.csv", "--interval"]
    assert "no errors under this loss" in refusal(skerry(*words, "95%"))
    for level in "100%", "0", "2", "most":
        assert "such as 95% or 0.95" in refusal(skerry(*words, level))


def test_errors_are_the_same_on_any_ranks_and_when_resumed(workspace):
    assert attempt(workspace, {"x": X, "y": Y, "dy": SIGMA}, "--sigma=dy", **LINE).returncode == 0
    job = {
        "problem": {"data": "table.csv", "sigma": "dy"},
        "islands": {"demes": 4, "size": 24},
        "stop": {"generations": 6},
        "backend": "cpu",
    }
    alone = workspace.answer(job, "--threads", 1)
    workspace.run(job | {"stop": {"generations": 3}}, "--threads", 2)
    assert workspace.answer(job, "--resume", ranks=2) == alone and alone["best"]["constants"]
