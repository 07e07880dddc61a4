"""Progress, interruptions, warm starts, and what a notebook shows of a fit."""

import os
import pickle
import re
import signal
import sys
import types

import numpy as np
import pandas as pd
import pytest
import skerry
from matplotlib.figure import Figure
from sklearn.model_selection import cross_val_score
from support.driver import SKERRY

RANDOM = np.random.default_rng(2)
X = pd.DataFrame(RANDOM.uniform(1, 3, (40, 2)), columns=["<b>m</b>", "v"])
Y = X["<b>m</b>"] * X["v"] ** 2 + RANDOM.normal(0, 0.01, 40)


def regressor(**parameters):
    small = {"islands.demes": 2, "islands.size": 16}
    usual = {"random_state": 1, "threads": 1, "backend": "cpu", "program": SKERRY}
    return skerry.SkerryRegressor(settings=small, **usual | parameters)


def digest(model):
    return model.result_.summary["digest"]


@pytest.fixture
def notebook(monkeypatch):
    """Stands in for IPython. It keeps what is shown, and presses Ctrl-C on seeing `stop_at`."""
    own = types.SimpleNamespace(shown=[], stop_at=None)

    def display(bundle, **_):
        own.shown.append(bundle["text/html"])
        if own.stop_at and own.stop_at in own.shown[-1]:
            own.stop_at = None
            os.kill(os.getpid(), signal.SIGINT)
        return types.SimpleNamespace(update=display)

    shell = types.SimpleNamespace(kernel=True)
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", types.SimpleNamespace(display=display))
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell may ignore it
    yield own
    signal.signal(signal.SIGINT, earlier)


def test_an_interrupted_fit_keeps_its_work_and_goes_on_as_if_it_had_not_been(notebook):
    notebook.stop_at = "&lt;b&gt;m"
    with pytest.warns(skerry.SkerryWarning, match="interrupted after"):
        model = regressor(time="2m").fit(X, Y)
    assert re.search(r"\d min \d+ s left", notebook.shown[1]) and notebook.shown[-1] == ""
    assert not any("<b>" in each for each in notebook.shown)
    assert model.score(X, Y) > 0.9
    done = model.result_.summary["generations"]
    model.set_params(warm_start=True, time=None, generations=3).fit(X, Y)
    assert digest(model) == digest(regressor(generations=done + 3, progress=False).fit(X, Y))


def test_an_interruption_ends_cross_validation(notebook):
    notebook.stop_at = "generation"
    with pytest.raises(KeyboardInterrupt):
        cross_val_score(regressor(time="2m"), X, Y)


def test_a_warm_start_survives_pickling_and_refuses_other_data():
    model = regressor(generations=2, warm_start=True, random_state=np.random.RandomState(3))
    model = pickle.loads(pickle.dumps(model.fit(X, Y))).fit(X, Y)
    whole = regressor(generations=4, random_state=np.random.RandomState(3)).fit(X, Y)
    assert digest(model) == digest(whole)
    assert len(pickle.dumps(whole)) < len(pickle.dumps(model))
    with pytest.raises(ValueError, match="warm_start cannot go on .* data has changed"):
        model.fit(X, Y + 1)
    with pytest.raises(ValueError, match="warm_start cannot go on .*max_nodes"):
        model.set_params(max_nodes=9).fit(X, Y)


def test_a_fit_shows_as_mathematics_and_plots_its_front():
    model = regressor(generations=3)
    assert "text/latex" not in model._repr_mimebundle_()
    shown = model.fit(X, Y)._repr_mimebundle_()
    assert model.latex() in shown["text/latex"] and "text/html" not in shown
    curve, star = model.plot_front(Figure().subplots()).lines
    points = model.front_[["size", "fitness"]].to_numpy()
    assert np.array_equal(curve.get_xydata(), points)
    assert np.array_equal(star.get_xydata(), points[[model.result_.chosen]])


def test_minimize_shows_a_bar(notebook):
    found = skerry.minimize(lambda x: x[0] ** 2, [(-1, 1)], 30, seed=1, program=SKERRY)
    assert "<progress" in notebook.shown[0] and f"{found.fun:.6g}" in notebook.shown[-2]
