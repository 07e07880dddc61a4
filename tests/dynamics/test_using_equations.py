"""Predictions, exports, Python and the report, for differential equations."""

import ctypes
import pickle

import h5py
import numpy as np
import pytest
import skerry as package
from support.driver import SKERRY, Workspace, refusal, skerry
from support.dynamics import TIMES, job_for, job_of, predation, solve, starts, table
from support.exports import export, in_c, in_python, predicted, sympy_values
from support.reporting import chart_of, report

LATER = np.linspace(0, 20, 41)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    own = Workspace(tmp_path_factory.mktemp("dynamics"))
    own.run(job_of(own, predation, [4, 1], "t u v"))
    return own.result


def with_equations(fitted, workspace, text):
    workspace.result.write_bytes(fitted.read_bytes())
    with h5py.File(workspace.result, "r+") as file:
        file["best"].attrs["solution"] = text
    package.update_checksum(workspace.result)
    return workspace.result


def test_predict_integrates_from_a_new_start(fitted, workspace):
    names, found = predicted(fitted, starts(workspace, "t u v", LATER, [1, 5]))
    assert names == ["u", "v"]
    np.testing.assert_allclose(found.astype(float), solve(predation, [1, 5], LATER), rtol=1e-7)


def test_rows_keep_their_order_and_may_come_before_the_start(fitted, workspace):
    exact = solve(predation, [1, 5], np.arange(4.0))
    (workspace.folder / "new.csv").write_text(
        f"v,t,u\n{exact[1, 1]},1,{exact[1, 0]}\n,3,\n,0,\n,,\n,2,\n,3,\n"
    )
    found = predicted(fitted, workspace.folder / "new.csv")[1].astype(float)
    np.testing.assert_allclose(np.delete(found, 3, axis=0), exact[[1, 3, 0, 2, 3]], rtol=1e-7)
    assert np.isnan(found[3]).all()


@pytest.mark.parametrize("delimiter", ",; \t")
def test_later_rows_may_have_only_their_times(fitted, tmp_path, delimiter):
    lines = ["t,u,v", "0,1,5", *map(str, LATER[1:])]
    (tmp_path / "new.csv").write_text("\n".join(lines).replace(",", delimiter))
    found = predicted(fitted, tmp_path / "new.csv")[1].astype(float)
    np.testing.assert_allclose(found, solve(predation, [1, 5], LATER), rtol=1e-7)


def test_a_stiff_system_is_followed(fitted, workspace):
    def field(_, state):
        u, v = state
        return [v, 1e6 * ((1 - u * u) * v - u)]

    result = with_equations(fitted, workspace, "du/dt = v\ndv/dt = 1e6 * ((1 - u * u) * v - u)")
    times = np.linspace(0, 3, 7)
    found = predicted(result, starts(workspace, "t u v", times, [2, 0]))[1]
    np.testing.assert_allclose(found.astype(float), solve(field, [2, 0], times), rtol=1e-5)


@pytest.mark.parametrize(
    ("text", "exact", "why"),
    [
        ("du/dt = u * u\ndv/dt = 0", 1 / (1 - 0.8), "grows without bound"),
        ("du/dt = -2.1 * sqrt(u)\ndv/dt = 0", (1 - 1.05 * 0.8) ** 2, "domain"),
    ],
)
def test_a_solution_that_ends_is_nan_from_there(fitted, workspace, text, exact, why):
    result = with_equations(fitted, workspace, text)
    done = skerry("predict", result, starts(workspace, "t u v", [0, 0.8, 1.5, 2], [1, 1]))
    rows = done.stdout.split()
    assert float(rows[2].split(",")[0]) == pytest.approx(exact, rel=1e-7)
    assert rows[3:] == ["nan,nan"] * 2
    assert "before t = 1.5" in done.stderr and why in done.stderr


def test_a_solution_that_is_too_fast_to_follow_does_not_hang(fitted, workspace):
    result = with_equations(fitted, workspace, "du/dt = 1e9 * v\ndv/dt = -1e9 * u")
    done = skerry("predict", result, starts(workspace, "t u v", [0, 1], [1, 1]))
    assert done.stdout.split()[2] == "nan,nan" and "too many steps" in done.stderr


def test_a_table_without_a_start_or_a_state_is_refused(fitted, workspace):
    assert "no start" in refusal(
        skerry("predict", fitted, starts(workspace, "t u v", LATER, [1, np.nan]))
    )
    lacking = table(workspace, "t u", LATER, LATER)
    assert "no column 'v', which is a state" in refusal(skerry("predict", fitted, lacking))


def test_two_starts_without_groups_are_refused(fitted, tmp_path):
    (tmp_path / "new.csv").write_text("t,u,v\n0,1,5\n1\n2\n0,2,2\n1\n2\n")
    assert "two starts at t = 0" in refusal(skerry("predict", fitted, tmp_path / "new.csv"))


def test_a_solution_beyond_the_training_range_is_noted(fitted, workspace):
    def notes(start):
        return skerry("predict", fitted, starts(workspace, "t u v", LATER, start)).stderr

    assert "extrapolate" in notes([1, 5]) and not notes([4, 1])


def test_every_export_has_the_derivatives(fitted):
    state, rates = np.array([[2.5, 3]]), predation(0, [2.5, 3])
    found = solve(in_python(fitted)["derivatives"], [1, 5], LATER, vectorized=True)
    np.testing.assert_allclose(found, solve(predation, [1, 5], LATER), rtol=1e-8)
    np.testing.assert_allclose(sympy_values(fitted, ["u", "v"], state)[0], rates)
    out = (ctypes.c_double * 2)()
    in_c(fitted).skerry_model((ctypes.c_double * 2)(*state[0]), out)
    np.testing.assert_allclose(out, rates)
    assert r"\frac{\mathrm{d} v}{\mathrm{d} t} &= 0.2" in export(fitted, "latex")
    assert r"\frac{\mathrm{d} v}{\mathrm{d} t} &= c_{3}" in export(fitted, "latex", "--errors")
    assert "dv/dt" in export(fitted, "dot")


def test_the_report_draws_the_solution_through_the_observations(fitted, tmp_path):
    from skerry.report.trajectory_chart import trajectory_chart

    figure, _ = chart_of(
        fitted, lambda result: trajectory_chart(result.trajectories, result.summary)
    )
    points, line = figure.axes[2].lines
    np.testing.assert_array_equal(points.get_ydata(), solve(predation, [4, 1], TIMES)[:, 1])
    times, values = line.get_data()
    np.testing.assert_allclose(values, solve(predation, [4, 1], times)[:, 1], rtol=1e-5)
    report(fitted, "-o", tmp_path / "page.html")
    assert "The trajectories over the data" in (tmp_path / "page.html").read_text()


def test_the_estimator_fits_and_integrates():
    pd = pytest.importorskip("pandas", reason="pandas is not installed")
    pytest.importorskip("sklearn", reason="scikit-learn is not installed")
    runs = [solve(predation, start, TIMES[:20]) for start in ([4, 1], [1, 1])]
    model = package.SkerryDynamics(
        generations=2,
        functions=["add", "sub", "mul"],
        settings={"islands.demes": 1, "islands.size": 16},
        program=SKERRY,
    )
    states = pd.DataFrame(np.concatenate(runs), columns=["hare", "lynx"])
    model.fit(np.tile(TIMES[:20], 2), states, groups=np.repeat(["a", "b"], 20))
    model = pickle.loads(pickle.dumps(model))
    assert model.formula_.startswith("dhare/dt = 1.3 * hare - 0.7 * hare * lynx")
    assert model.constants_["value"].tolist() == pytest.approx([1.3, 0.7, 0.2, 0.6])
    found = model.predict(LATER, {"lynx": 5, "hare": 1})
    np.testing.assert_allclose(found, solve(predation, [1, 5], LATER), rtol=1e-7)
    assert model.derivatives()(0, [2, 3]) == pytest.approx(predation(0, [2, 3]))


def test_the_estimator_warns_of_wild_values_and_of_poor_equations():
    pytest.importorskip("sklearn", reason="scikit-learn is not installed")
    position = np.cos(2 * TIMES) + 9 * (np.arange(60) == 30)
    model = package.SkerryDynamics(
        generations=1, settings={"islands.demes": 1, "islands.size": 16}, program=SKERRY
    )
    with pytest.warns(UserWarning) as said:
        model.fit(TIMES, position)
    assert "1 wild value" in str(said[0].message) and "velocity" in str(said[1].message)


def test_the_report_says_that_equations_are_poor(workspace):
    workspace.run(job_for(table(workspace, "t x", TIMES, np.cos(3 * TIMES))))
    report(workspace.result, "-o", workspace.folder / "page.html")
    assert "do not explain how x changes" in (workspace.folder / "page.html").read_text()
