"""The Python package in tools/python."""

import pickle

import numpy as np
import pytest
from support.driver import ROOT, SKERRY
from support.exports import assert_close, predicted, write_table

pd = pytest.importorskip("pandas", reason="pandas is not installed")
sympy = pytest.importorskip("sympy", reason="SymPy is not installed")
pytest.importorskip("sklearn", reason="scikit-learn is not installed")

import skerry  # noqa: E402
from sklearn.base import clone  # noqa: E402
from sklearn.model_selection import cross_val_score  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import StandardScaler  # noqa: E402
from sklearn.utils.estimator_checks import check_estimator  # noqa: E402

SMALL = {
    "generations": 10,
    "settings": {"islands.demes": 1, "islands.size": 128},
    "random_state": 1,
    "backend": "cpu",
    "threads": 1,
    "program": SKERRY,
}


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    return pd.DataFrame(
        {
            "lambda": random.uniform(1, 2, 80),
            'débit, "net"': random.uniform(1, 2, 80),
            "y": random.choice(["wet", "dry"], 80),
        }
    )


def target(frame):
    return 3 * frame["lambda"] * frame['débit, "net"'] + (frame["y"] == "wet")


@pytest.fixture(scope="module")
def fitted(frame):
    return skerry.SkerryRegressor(**SMALL).fit(frame, target(frame))


def test_a_frame_with_text_gives_a_formula_in_its_own_names(frame, fitted):
    assert fitted.score(frame, target(frame)) > 0.95
    assert fitted.score(frame, target(frame)) == pytest.approx(fitted.result_.train["r2"])
    assert sympy.Symbol("lambda") in fitted.sympy().free_symbols
    assert r"\lambda" in fitted.latex()
    assert clone(fitted).fit(frame, target(frame)).formula_ == fitted.formula_


def test_each_model_of_the_front_predicts_with_its_fitness(frame, fitted):
    assert fitted.front_["size"].is_monotonic_increasing and len(fitted.front_) > 1
    for model, fitness in fitted.front_["fitness"].items():
        errors = fitted.predict(frame, model) - target(frame)
        assert np.mean(errors**2) == pytest.approx(fitness, abs=1e-12)


def test_a_pickle_predicts_without_the_program(frame, fitted):
    copy = pickle.loads(pickle.dumps(fitted))
    copy.result_.program = "no such program"
    np.testing.assert_equal(copy.predict(frame), fitted.predict(frame))


def test_a_saved_result_serves_the_program_and_loads_again(frame, fitted, tmp_path):
    fitted.result_.save(tmp_path / "fit.h5")
    table = write_table(tmp_path / "t.csv", frame.columns, frame.to_numpy())
    assert_close(predicted(tmp_path / "fit.h5", table)[1][:, 0], fitted.predict(frame))
    loaded = skerry.load(tmp_path / "fit.h5", SKERRY)
    assert_close(loaded.predict(frame.iloc[:, ::-1]), fitted.predict(frame))


def test_a_result_of_format_1_loads(monkeypatch):
    monkeypatch.setenv("SKERRY", str(SKERRY))
    result = skerry.load(ROOT / "tests" / "formats" / "format-1-tree.h5")
    assert (result.solution, result.columns, len(result.front)) == ("y * x", ["x", "y"], 0)
    assert list(result.history["generation"]) == [1, 2, 3, 4, 5, 6]
    assert result.sympy() == sympy.sympify("x * y")


def test_dates_are_left_out_durations_are_seconds_and_gaps_are_told():
    seconds = np.arange(40.0) * 7 % 11
    X = pd.DataFrame({"day": pd.date_range("2020", periods=40), "t": pd.to_timedelta(seconds, "s")})
    X.loc[3, "t"] = pd.NaT
    with pytest.warns(UserWarning) as told:
        model = skerry.SkerryRegressor(**SMALL).fit(X, 2 * seconds)
    assert "['day']" in str(told[0].message) and "rows dropped for a missing cell: 1" in str(
        told[1].message
    )
    np.testing.assert_allclose(model.predict(X[4:]), 2 * seconds[4:], atol=1e-5)
    assert X["day"].dtype.kind == "M"


def test_rows_of_no_weight_do_not_count():
    x = np.linspace(1, 2, 40)
    y, weights = np.where(x < 1.8, 2 * x, -5), x < 1.8
    model = skerry.SkerryRegressor(**SMALL).fit(x[:, None], y, sample_weight=weights)
    np.testing.assert_allclose(model.predict(x[:, None]), 2 * x, rtol=1e-6)


@pytest.mark.parametrize("labels", [[7, -1], ["b", "a a", "c"], ["NA", "1", "1.0"]])
def test_a_classifier_gives_back_the_labels_that_it_was_given(labels):
    classes = np.arange(60) % len(labels)
    X = np.eye(3)[classes] + np.random.default_rng(2).normal(0, 0.1, (60, 3))
    y = np.array(labels)[classes]
    model = make_pipeline(StandardScaler(), skerry.SkerryClassifier(**SMALL))
    assert cross_val_score(model, X, y, cv=2).min() > 0.8
    shares = model.fit(X, y).predict_proba(X)
    np.testing.assert_allclose(shares.sum(axis=1), 1)
    np.testing.assert_equal(model.classes_[shares.argmax(axis=1)], model.predict(X))


def test_failures_are_exceptions_with_the_programs_message(frame, tmp_path):
    with pytest.raises(ValueError, match="genome.functions.*sinus"):
        skerry.SkerryRegressor(**SMALL, functions=["add", "sinus"]).fit(frame, target(frame))
    with pytest.raises(skerry.SkerryError, match="cannot find the program"):
        skerry.SkerryRegressor(program=tmp_path / "absent").fit(frame, target(frame))
    with pytest.raises(skerry.SkerryInputError, match="is not a result"):
        skerry.load(__file__)


@pytest.mark.slow
@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", [skerry.SkerryRegressor, skerry.SkerryClassifier])
def test_scikit_learns_own_checks_pass(kind):
    reason = "a search over repeated rows takes another path than one over weighted rows"
    check_estimator(
        kind(**SMALL),
        expected_failed_checks={"check_sample_weight_equivalence_on_dense_data": reason},
        on_skip=None,
    )


def test_a_register_program_fits_and_predicts(frame):
    settings = SMALL["settings"] | {"genome.type": "tmbl", "genome.instructions": 40}
    model = skerry.SkerryRegressor(**SMALL | {"settings": settings}).fit(frame, target(frame))
    assert "line by line" in model.formula_
    errors = model.predict(frame) - target(frame)
    assert np.mean(errors**2) == pytest.approx(model.result_.best["fitness"], rel=1e-5)
