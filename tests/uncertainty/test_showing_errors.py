"""Errors in the summary, the exports, the report and Python."""

import re

import numpy as np
import pytest
from skerry import SkerryRegressor, SkerryWarning, load
from skerry.reader.constants import Constant
from skerry.report.formula_chart import formula_chart
from support.driver import SKERRY, Workspace, refusal, skerry
from support.reporting import chart_of, report
from support.uncertainty import SIGMA, X, Y, constants, fit_line, intervals, solve


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("line"))
    fit_line(workspace, {"x": X, "y": Y, "dy": SIGMA}, "--sigma=dy")
    return workspace


def test_every_output_has_the_rounded_constants(fitted):
    values, covariance, _ = solve(X, Y, SIGMA)
    slope, error = f"{values[0]:.3f}", f"{np.sqrt(covariance[0, 0]):.3f}"
    for command in ["show"], ["export", "--to=c"], ["export", "--to=python"]:
        assert f"{slope} +/- {error}\n" in skerry(*command, fitted.result).stdout
    assert f"{float(slope)} * x" in fitted.shown()["best"]["solution"]
    latex = skerry("export", fitted.result, "--to=latex", "--errors").stdout
    assert re.search(rf"y &= .*c_\{{1\}}.* &= {slope} \\pm {error}", latex, re.DOTALL)
    assert "--to latex" in refusal(skerry("export", fitted.result, "--to=sympy", "--errors"))
    report(fitted.result, "-o", fitted.folder / "page.html")
    assert f"<td>{slope}</td><td>{error}</td>" in (fitted.folder / "page.html").read_text()


def test_a_name_cannot_end_the_comment_of_an_export(workspace):
    fit_line(workspace, {"a*/b\nraise": X, "y": Y})
    comment = skerry("export", workspace.result, "--to=c").stdout.split("The fitted constants")[1]
    assert comment.index("*/") == comment.index("\n */\n") + 2
    assert load(workspace.result, SKERRY).predict(X[:, None]) == pytest.approx(Y, rel=0.1)


def test_the_report_draws_error_bars_and_the_band_that_predict_gives(fitted):
    bars, band, _ = chart_of(fitted.result, formula_chart)[0].axes[0].collections
    assert np.array(bars.get_segments())[:, :, 1].T == pytest.approx(
        np.array([Y - SIGMA, Y + SIGMA])
    )
    (low, high), _ = intervals(fitted, x=X[[0, -1]])
    heights = band.get_paths()[0].vertices[:, 1]
    assert (heights.min(), heights.max()) == pytest.approx((low[0], high[1]))


@pytest.mark.parametrize(
    ("value", "error", "wanted"),
    [(12345.6, 432.1, "12350 430"), (6.67432e-11, 1.5e-15, "6.67432e-11 1.5e-15")],
)
def test_the_report_rounds_a_value_where_its_error_is(value, error, wanted):
    assert " ".join(Constant("c", value, error, "", "", "").rounded()) == wanted


def test_a_result_in_python_has_what_the_commands_print(fitted):
    pd = pytest.importorskip("pandas")
    result, best = load(fitted.result, SKERRY), fitted.shown()["best"]
    assert result.constants.to_dict("records") == best["constants"]
    assert (result.form, result.correlations.values.tolist()) == (
        best["form"],
        best["correlations"],
    )
    assert result.fitted(best["model"]).constants.equals(result.constants)
    _, *limits = result.predict_interval(pd.DataFrame({"dy": 3 * SIGMA, "x": X}), "80%")
    assert np.array_equal(limits, intervals(fitted, "80%", x=X, dy=3 * SIGMA)[0])


def test_the_estimator_takes_sigma_and_gives_intervals(fitted):
    small = {"generations": 6, "functions": ["+", "*"], "max_nodes": 5, "random_state": 1}
    small |= {"settings": {"islands.demes": 2, "islands.size": 32}, "threads": 1}
    model = SkerryRegressor(**small, program=SKERRY).fit(X[:, None], Y, sigma=SIGMA)
    assert sorted(model.constants_.error) == pytest.approx(
        sorted(constants(fitted.shown()["best"])[1])
    )
    _, *limits = model.predict(X[:, None], interval=0.95, sigma=SIGMA)
    assert np.array(limits) == pytest.approx(intervals(fitted, x=X, dy=SIGMA)[0])
    with pytest.warns(SkerryWarning, match="too high for chance"):
        model.fit(X[:, None], Y, sigma=0.01)
    with pytest.raises(ValueError, match="0.0 in row 2"):
        model.fit(X[:3, None], Y[:3], sigma=[1, 1, 0])
