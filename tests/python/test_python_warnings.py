"""What the Python package says of rows that a model may predict badly."""

import pickle
import warnings

import numpy as np
import pytest
from support.driver import ROOT, SKERRY

pd = pytest.importorskip("pandas", reason="pandas is not installed")
pytest.importorskip("sklearn", reason="scikit-learn is not installed")

import skerry  # noqa: E402

SMALL = {"generations": 10, "random_state": 1, "backend": "cpu", "threads": 1, "program": SKERRY}
SMALL |= {"settings": {"islands.demes": 1, "islands.size": 128}, "functions": ["+", "*"]}


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(2)
    columns = {"idle": random.uniform(0, 1, 41), "mass": random.permutation(np.linspace(2, 4, 41))}
    return pd.DataFrame(columns | {"soil": random.choice(["clay", "sand"], 41)})


@pytest.fixture(scope="module")
def model(table):
    fitted = skerry.SkerryRegressor(**SMALL).fit(table, 5 * table.mass + (table.soil == "sand"))
    assert "idle" not in fitted.formula_ and "soil" in fitted.formula_
    return fitted


def told(predict, X):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        predict(X)
    return [(own.category, str(own.message), own.filename) for own in caught]


def test_extrapolation_is_counted_and_the_furthest_row_is_named(model, table):
    X = table[:3].assign(mass=[4.5, 3, -7])
    for predict in model.predict, model.result_.predict, pickle.loads(pickle.dumps(model)).predict:
        ((kind, message, blamed),) = told(predict, X)
        assert (kind, blamed) == (skerry.ExtrapolationWarning, __file__)
        assert "2 rows of 3" in message and "row 2 has mass = -7" in message and "2 to 4" in message


def test_nothing_is_said_of_the_training_rows_or_of_an_input_that_is_not_read(model, table):
    assert told(model.predict, table) == []
    assert told(model.predict, table[:2].assign(idle=[1e9, np.nan])) == []


@pytest.mark.parametrize(("column", "cells"), [("mass", [3, np.nan]), ("soil", ["clay", None])])
def test_a_value_that_is_filled_in_is_named(model, table, column, cells):
    ((kind, message, _),) = told(model.predict, table[:2].assign(**{column: cells}))
    assert kind is skerry.MissingValueWarning and issubclass(kind, skerry.SkerryWarning)
    assert "1 row of 2" in message and f"row 1 lacks {column}" in message


def test_a_classifier_warns_too():
    x = np.linspace(0, 1, 40)[:, None] ** 2
    model = skerry.SkerryClassifier(**SMALL).fit(x, x[:, 0] > 0.3)
    for predict in model.predict, model.predict_proba:
        assert [kind for kind, *_ in told(predict, [[2.0]])] == [skerry.ExtrapolationWarning]


def test_the_rows_before_a_lag_of_a_series_are_not_called_missing():
    result = skerry.load(ROOT / "tests" / "formats" / "format-2" / "series.h5", SKERRY)
    kinds = [kind for kind, *_ in told(result.predict, np.full((9, len(result.columns)), 1e6))]
    assert kinds == [skerry.ExtrapolationWarning]


def test_a_result_that_kept_no_ranges_predicts_in_silence():
    result = skerry.load(ROOT / "tests" / "formats" / "format-1-tree.h5", SKERRY)
    assert told(result.predict, [[1e6, 1e6]]) == []
