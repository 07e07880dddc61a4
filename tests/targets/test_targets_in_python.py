"""Several targets in the estimator, the reader and the report."""

import pickle
import re

import numpy as np
import pytest
from support.driver import SKERRY
from support.fitting import NOISE, U, V, fit
from support.reporting import report

pd = pytest.importorskip("pandas", reason="pandas is not installed")
pytest.importorskip("sklearn", reason="scikit-learn is not installed")

import skerry  # noqa: E402

X = pd.DataFrame({"u": U, "v": V})
Y = pd.DataFrame({"sum": 1.37 * U + V, "ratio": 250.5 * U / V})


def regressor(generations):
    settings = {"islands.demes": 2, "islands.size": 48}
    return skerry.SkerryRegressor(
        generations=generations, settings=settings, random_state=1, threads=1, program=SKERRY
    )


def test_the_regressor_gives_a_column_for_each_of_ys():
    gappy = Y.assign(ratio=Y["ratio"].where(U < 2.5))
    with pytest.warns(skerry.MissingValueWarning):
        model = pickle.loads(pickle.dumps(regressor(10).fit(X, gappy)))
    assert model.predict(X) == pytest.approx(Y.to_numpy(), rel=1e-6)
    assert [line.split()[0] for line in model.formula_.splitlines()] == ["sum", "ratio"]
    result = model.result_
    assert result.targets == list(result.by_target) == ["sum", "ratio"]
    assert result.by_target["ratio"].train["rows"] == (U < 2.5).sum()
    assert model.front_.loc["sum"].equals(result.by_target["sum"].front)
    history = result.history
    assert (history["best"] == history[["best sum", "best ratio"]].max(axis=1)).all()
    smallest = model.predict(X, model=[0, None])
    assert np.mean((smallest[:, 0] - Y["sum"]) ** 2) == pytest.approx(
        model.front_.loc["sum", 0]["fitness"], rel=1e-4, abs=1e-12
    )
    assert smallest[:, 1] == pytest.approx(Y["ratio"], rel=1e-6)


def test_the_regressor_takes_a_sigma_for_each_column():
    sigma = np.array([0.01, 2])
    model = regressor(8).fit(X.to_numpy(), Y.to_numpy() + sigma * NOISE[:, None], sigma=sigma)
    value, low, high = model.predict([[2, 2]], interval=0.95, sigma=3 * sigma)
    assert model.result_.targets == ["y0", "y1"] and value.shape == (1, 2)
    assert (high - low)[0] == pytest.approx(3.92 * 3 * sigma, rel=0.03)


def test_the_report_has_a_part_for_each_target(workspace):
    fit(workspace, dict(X) | dict(Y), "--target", "sum,ratio", stop__generations=2)
    page = workspace.folder / "report.html"
    report(workspace.result, "-o", page)
    text = page.read_text()
    assert re.findall("<h2>(.*?)</h2>", text) == ["Target sum", "Target ratio", "The run"]
    assert 'id="target2-front"' in text and "predicted ratio" in text
