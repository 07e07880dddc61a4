"""Constants that differ by group, and forms with parts to search for."""

import numpy as np
import pandas as pd
import pytest
import sympy
from skerry import SkerryRegressor
from support.driver import SKERRY, skerry
from support.exports import in_python, predicted
from support.fitting import write
from support.forms import NOISE, X, Z, assert_as_scipy, column, decays, fit

DECAY = ["--form=A * exp(-k * t)", "--groups=run"]


def test_a_constant_is_shared_if_the_groups_agree_on_it(workspace):
    columns, run, A, _ = decays(5, rate=0.8)
    sigma = np.full(len(run), 0.02)
    shown = fit(workspace, columns | {"dy": sigma}, *DECAY, "--sigma=dy")
    assert [each.get("group") or None for each in shown["best"]["constants"]][:2] == [None, "r000"]

    def residuals(c):
        return (c[1:][run] * np.exp(-c[0] * columns["t"]) - columns["y"]) / sigma

    assert_as_scipy(shown, residuals, [0.8, *A], scaled=False)
    assert shown["train"]["dof"] == len(run) - 6


@pytest.mark.parametrize(
    ("rate", "words", "constants", "names"),
    [
        (0.8, DECAY, {"k": {"shared": False}}, "AkAkAk"),
        (None, DECAY, {"k": {"shared": True}}, "kAAA"),
        (None, ["--form=A * exp(-k[run] * t)"], None, "Akkk"),
    ],
)
def test_the_user_can_say_which_are_shared(workspace, rate, words, constants, names):
    columns = decays(3, rate=rate)[0]
    shown = fit(workspace, columns, *words, problem__constants=constants, stop__generations=2)
    assert "".join(column(shown, "name")) == names


def test_hundreds_of_groups_are_each_fitted(workspace):
    columns, _, A, k = decays(200, rows=12)
    shown = fit(workspace, columns, *DECAY, stop__generations=2)
    deviations = (column(shown, "value") - np.column_stack([A, k]).ravel()) / column(shown, "error")
    assert 0.85 < deviations.std() < 1.15


def test_groups_alone_find_the_law_and_predict_by_level(workspace):
    columns, _, _, _ = decays(6)
    shown = fit(workspace, columns, "--groups=run", stop__generations=25)
    assert shown["best"]["form"] == "c1 * exp(-c2 * t)"
    A, k = column(shown, "value").reshape(6, 2).T
    new = write(workspace.folder / "new.csv", t=[1, 2, 3], run=["r004", "r001", "other"])
    wanted = [A[4] * np.exp(-k[4]), A[1] * np.exp(-2 * k[1]), np.nan]
    value, low, high = predicted(workspace.result, new, "--interval=95%")[1].astype(float).T
    np.testing.assert_allclose(value, wanted, rtol=1e-3)
    assert np.allclose((high - low)[:2], 4 * 0.02, rtol=0.3)
    assert "a level of run that was not fitted" in skerry("predict", workspace.result, new).stderr
    rows = np.array([["r004", 1], ["r001", 2], ["other", 3]], dtype=object)
    with np.errstate(invalid="ignore"):
        np.testing.assert_allclose(in_python(workspace.result)["predict"](rows), value)


def test_only_the_parts_are_searched_for_each_over_its_own_arguments(workspace):
    columns = {"x": X, "z": Z, "y": 2.7 * X + 3 * np.cos(Z) + 0.01 * NOISE}
    shown = fit(workspace, columns, "--form=a * x + f(z)", stop__generations=12)
    (part,) = shown["best"]["parts"]
    assert (part["name"], part["call"]) == ("f", "f(z)")
    found = sympy.lambdify("z", sympy.sympify(part["solution"]))
    np.testing.assert_allclose(found(np.arange(6.0)), 3 * np.cos(np.arange(6.0)), atol=0.02)
    assert f"where f(z) = {part['solution']}" in shown["stdout"]
    assert all(
        "x" not in each["parts"][0]["solution"].replace("exp", "").replace("max", "")
        for each in shown["front"]
    )


def test_parts_keep_to_the_limits_on_nesting(workspace):
    columns = {"x": X, "z": Z, "y": X + np.sin(3 * np.sin(2 * Z))}
    keys = {"genome__functions": ["add", "mul", "sin"], "genome__nesting": {"sin": {"sin": 0}}}
    shown = fit(workspace, columns, "--form=a * x + f(z)", stop__generations=10, **keys)
    calls = [sympy.sympify(each["solution"]).atoms(sympy.sin) for each in shown["front"]]
    assert any(calls) and not any(call.args[0].has(sympy.sin) for each in calls for call in each)


def test_the_estimator_takes_a_form_and_groups():
    columns, run, _, k = decays(3)
    table = pd.DataFrame(columns)
    model = SkerryRegressor(form="A * exp(-k * t)", groups="run", threads=1, program=SKERRY)
    model.set_params(constants={"k": {"range": [0, None]}}, random_state=1)
    model.fit(table[["run", "t"]], table["y"])
    np.testing.assert_allclose(model.constants_["value"].to_numpy()[1::2], k, rtol=0.03)
    assert model.score(table[["run", "t"]], table["y"]) > 0.999


def job_of(workspace, form):
    table = write(workspace.folder / "table.csv", **decays(3, rows=10)[0])
    return {
        "problem": {"data": str(table), "form": form, "groups": "run"},
        "genome": {"functions": ["add", "sub", "mul", "div", "exp", "sin"]},
        "islands": {"demes": 4, "size": 12, "interval": 2},
        "stop": {"generations": 8, "stagnation": 4},
        "backend": "cpu",
    }


FORMS = ["A * exp(-k * t)", "A * f(t) + g(t)"]


@pytest.mark.parametrize("form", FORMS)
def test_the_answer_is_the_same_on_ranks_and_threads_and_after_a_resume(workspace, form):
    job = job_of(workspace, form)
    wanted = workspace.answer(job, "--threads=1")
    assert workspace.answer(job, "--threads=3") == wanted
    assert workspace.answer(job, "--threads=1", ranks=2) == wanted
    workspace.run(job | {"stop": job["stop"] | {"generations": 3}})
    assert workspace.answer(job, "--resume") == wanted


@pytest.mark.gpu
@pytest.mark.parametrize("form", FORMS)
def test_a_gpu_gives_the_answer_of_a_cpu(workspace, form):
    job = job_of(workspace, form)
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)
