"""What the search finds, and what is reported of it. Runs are counted in generations."""

import h5py
import numpy as np
import pytest
from support.driver import PLAIN, refusal, skerry, small_job
from support.fitting import NOISE, U, V, attempt, fit, predictions, write


@pytest.mark.unsanitized
def test_a_formula_comes_back_with_its_constants(workspace):
    columns = {"y": 2.5382 * np.cos(2 * U) + V**2 - 0.5, "x0": 2 * U, "x1": V}
    shown = fit(workspace, columns, "--target", "y", islands__demes=8, stop__generations=60)
    assert shown["best"]["solution"] == "square(x1) + 2.5382 * cos(x0) - 0.5"
    assert shown["best"]["size"] == 9 and shown["train"]["mse"] < 1e-25


@pytest.mark.unsanitized
def test_a_law_of_one_product_is_found_by_symmetry(workspace):
    a, b, c, d, e = np.random.default_rng(5).uniform(1, 4, (5, 128))
    columns = {"a": a, "b": b, "c": c, "d": d, "e": e, "y": a * b**2 * np.tanh(b * c / (d * e))}
    for seed in 1, 2, 3:
        keys = {"islands__demes": 8, "stop__generations": 300, "stop__target": 1e-10}
        assert fit(workspace, columns, seed=seed, **keys)["train"]["mse"] < 1e-20


@pytest.mark.unsanitized
def test_the_root_of_a_polynomial_is_found_whole(workspace):
    random = np.random.default_rng(6)
    q, t = random.uniform(0.2, 0.7, 64), random.uniform(0, 6, 64)
    columns = {"q": q, "t": t, "y": 1 / np.sqrt(1 + q**2 + 2 * q * np.cos(t))}
    keys = {"islands__demes": 8, "stop__generations": 200, "stop__target": 1e-11}
    fits = (fit(workspace, columns, seed=seed, **keys) for seed in (1, 2, 3))
    assert any(shown["train"]["mse"] < 1e-20 for shown in fits)


@pytest.mark.unsanitized
def test_noise_leaves_no_small_offset_in_a_negated_input(workspace):
    columns = {"u": U, "v": V, "y": (0.004 - U) * np.cos(V) + 0.03 * NOISE}
    shown = fit(workspace, columns, genome__start=["(0.004 - u) * cos(v)"], stop__generations=5)
    assert shown["best"]["size"] <= 6 and "0." not in shown["best"]["solution"]


@pytest.mark.parametrize(
    "offset, scale, unit", [(0, 1, 1), (4000, 1, 1), (0, 1e23, 1), (0, 1, 1e-30), (0, 1e-20, 1e25)]
)
@pytest.mark.unsanitized
def test_wild_units_fit_as_well_as_tame_ones(workspace, offset, scale, unit):
    y = offset + scale * (10 * U / (V + 0.5) + NOISE)
    shown = fit(workspace, {"u": U * unit, "v": V * unit, "y": y}, problem__test=0)
    assert 0.7 < shown["train"]["mse"] / scale**2 < 1.03 * np.mean(NOISE**2)
    assert np.mean((predictions(workspace) - y) ** 2) == pytest.approx(shown["train"]["mse"])
    assert shown["best"]["size"] < 24


def test_the_front_trades_error_for_size_and_holds_the_best(workspace):
    columns = {"u": U, "v": V, "y": np.sin(3 * U) * V + 0.3 * NOISE}
    shown = fit(workspace, columns, genome__max_nodes=30)
    sizes, errors = (np.array([own[key] for own in shown["front"]]) for key in ("size", "fitness"))
    assert (np.diff(sizes) > 0).all() and (np.diff(errors) < 0).all() and sizes[-1] <= 30
    assert shown["front"][shown["best"]["model"]].items() <= shown["best"].items()
    assert shown["best"]["fitness"] == pytest.approx(shown["train"]["mse"], rel=1e-12)
    fittest = fit(workspace, columns, genome__max_nodes=30, selection__model="fittest")
    assert fittest["digest"] == shown["digest"]
    assert fittest["best"]["model"] == len(fittest["front"]) - 1
    assert fittest["best"]["size"] > shown["best"]["size"]


def test_the_test_rows_change_nothing_but_the_test_error(workspace):
    columns = {"u": U, "v": V, "y": U * V + NOISE}
    runs = []
    for y in (U * V, -100 * U):
        test = write(workspace.folder / "test.csv", u=V + y.mean() / 9, v=U, y=y)
        runs.append(fit(workspace, columns, problem__test=str(test)))
    assert runs[0]["test"] != runs[1]["test"]
    assert all(runs[0][key] == runs[1][key] for key in ("best", "front", "train", "digest"))


def test_show_job_replays_a_timed_fit_on_other_hardware(workspace):
    table = write(workspace.folder / "my: table.csv", u=U, v=V, y=U / V + NOISE)
    done = skerry("fit", table, "--time", "0.3s", "--set", "backend=cpu", cwd=workspace.folder)
    assert done.returncode == 0, done.stderr
    workspace.result = workspace.folder / "my: table.h5"
    first, job = workspace.shown(), skerry("show", workspace.result, "--job").stdout
    again = workspace.run(job, "--threads", 1, "--vector", "portable", ranks=2)
    assert all(again[key] == first[key] for key in ("digest", "best", "front", "estimate"))


def test_a_fit_resumes_with_the_demes_that_it_had(workspace):
    table = write(workspace.folder / "table.csv", u=U, v=V, y=U / V + NOISE)
    words = ["fit", table, "-o", workspace.result, "--resume", "--set", "backend=cpu", "--set"]
    assert skerry(*words, "stop={generations: 1, time: 1s}").returncode == 0
    assert skerry(*words, "stop={generations: 3, time: 9h}").returncode == 0
    assert workspace.shown()["evaluations"] == 3 * 8 * 32


def scatter(y):
    return np.sort(abs(y - np.sort(y)[len(y) // 2]))[len(y) // 2]


def huber(error, delta):
    return np.where(abs(error) < delta, error**2 / 2, delta * (abs(error) - delta / 2))


@pytest.mark.parametrize(
    "keys, loss",
    [
        ({"problem__loss": "mae"}, lambda p, y: abs(p - y)),
        ({"problem__loss": "huber", "problem__huber_delta": 2}, lambda p, y: huber(p - y, 2)),
        ({"problem__loss": "huber"}, lambda p, y: huber(p - y, scatter(y) / 4)),
        ({"problem__loss": "abs(error / target)"}, lambda p, y: abs(p / y - 1)),
        (
            {"problem__loss": "max(target - prediction, error / 3)"},
            lambda p, y: np.maximum(y - p, (p - y) / 3),
        ),
    ],
    ids=["mae", "huber", "huber's default", "relative", "quantile"],
)
def test_each_loss_is_minimised_and_reported_with_its_weights(workspace, keys, loss):
    truth, weights = 500 + 100 * U * V, np.arange(240) % 4 + 1
    y = truth + np.where(np.arange(240) % 11 == 0, 300, 0)
    columns = {"u": U, "w": weights, "v": V, "y": y}
    shown = fit(workspace, columns, problem__weights="w", problem__test=0, **keys)
    found = predictions(workspace)
    assert np.median(abs(found - truth)) < 5
    wanted = np.average(loss(found, y), weights=weights)
    assert shown["best"]["fitness"] == pytest.approx(wanted, rel=1e-6)
    with h5py.File(workspace.result) as result:
        assert result["fitness/best"][:].min() == pytest.approx(wanted, rel=0.25)


@pytest.mark.parametrize("genome", ["tree", "cgp"])
def test_the_jobs_own_functions_are_nodes(workspace, genome):
    functions = ["add", {"cube": "a*a*a"}, {"blend": "a / (1 + b^2)"}]
    shown = fit(
        workspace,
        {"u": U, "v": V, "y": U**3 / (1 + V**2)},
        genome__functions=functions,
        genome__type=genome,
        problem__test=0.25,
    )
    assert "\nwhere cube(a) = a * a * a\n" in shown["best"]["solution"]
    assert shown["test"]["r2"] > 0.9999
    assert genome == "cgp" or (shown["best"]["size"], shown["test"]["r2"]) == (4, 1)


@pytest.mark.parametrize("unit, scaled", [(1, True), (1e-9, True), (1, False)])
def test_a_starting_formula_has_its_constants_fitted_at_once(workspace, unit, scaled):
    columns = {"my u": U * unit, "v": V, "y": 900 + 40 * np.exp(-0.7 * U) * np.sin(2.5 * V)}
    start = f"899 + 41 * exp(-0.6 / {unit} * `my u`) * sin(2.4 * v)"
    keys = {"genome__functions": ["add"], "genome__linear_scaling": scaled, "stop__generations": 1}
    shown = fit(workspace, columns, genome__start=["v", start], problem__test=0.25, **keys)
    assert shown["test"]["r2"] > 1 - 1e-12


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.unsanitized
def test_text_labels_make_a_classifier(workspace, classes):
    labels = np.array(["low", "high", "wide", "far out"])[(U * V > 4) + 2 * (U > V) * (classes > 2)]
    shown = fit(
        workspace,
        {"u": U, "v": V, "kind": labels},
        stop__generations=25 * classes,
        problem__test=0.25,
    )
    assert shown["train"]["accuracy"] > 0.93 and shown["test"]["accuracy"] > 0.9


def test_one_column_is_a_series_whose_recurrence_is_found(workspace):
    values = [0.3]
    for _ in range(200):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    shown = fit(workspace, {"x": values}, problem__lags=2, problem__test=0.25)
    assert shown["test"]["mse"] < 1e-20 and shown["best"]["size"] <= 7


@pytest.mark.parametrize("loss", ["mae", "huber"])
@pytest.mark.unsanitized
def test_robust_losses_see_past_wild_outliers(workspace, loss):
    y = np.where(np.arange(240) % 30 == 0, -9999, 2 * U + V)
    fit(
        workspace,
        {"u": U, "v": V, "y": y},
        problem__loss=loss,
        problem__test=0,
        problem__keep_extremes=True,
    )
    assert np.median(abs(predictions(workspace) - 2 * U - V)) < 0.05


def test_a_row_of_no_weight_may_hold_anything(workspace):
    columns = {"u": [1e20, *U], "v": [1, *V], "w": [0, *U], "y": [-1e20, *(U * U + V)]}
    assert fit(workspace, columns, problem__weights="w")["best"]["solution"] == "square(u) + v"


@pytest.mark.unsanitized
def test_a_relative_loss_sees_targets_of_every_size(workspace):
    shown = fit(
        workspace,
        {"u": U, "y": np.exp(6 * U)},
        problem__loss="abs(error / target)",
        stop__generations=120,
    )
    assert shown["best"]["fitness"] < 1e-4


@pytest.mark.unsanitized
def test_a_few_noisy_rows_are_not_interpolated(workspace):
    columns = {"u": U[:14], "v": V[:14], "y": 5 * U[:14] + 0.3 * NOISE[:14]}
    shown = fit(workspace, columns, problem__test=0, stop__generations=150)
    assert shown["best"]["size"] <= 7 < shown["front"][-1]["size"]


def test_a_rare_term_survives_polishing_on_a_sample(workspace):
    a, flag = np.tile(U, 100), np.isin(np.arange(24000), [11, 9001, 20003]) * 1
    columns = {"a": a, "d": flag, "y": 2 * a + 500 * flag + np.tile(NOISE, 100) / 10}
    keys = {"problem__test": 0, "genome__fit_rows": 24000, "stop__generations": 1}
    shown = fit(workspace, columns, genome__start=["a + 200 * d"], **keys)
    assert shown["train"]["mse"] < 0.012


def last_generation(workspace, **selection):
    job = small_job(demes=2, size=100) | {"genome": PLAIN, "stop": {"generations": 40}}
    job["selection"] = selection
    workspace.run(job)
    with h5py.File(workspace.result) as result:
        return {key: item[:] for key, item in result["fitness"].items()}


def test_parsimony_holds_size_down_and_duplicates_can_be_kept_out(workspace):
    free = last_generation(workspace, elite="50%")
    assert (
        last_generation(workspace, elite="50%", parsimony="10%")["size"][-1].mean()
        < free["size"][-1].mean() / 2
    )
    for duplicates in (True, False):
        last_generation(workspace, elite="20%", parsimony="10%", duplicates=duplicates)
        with h5py.File(workspace.result) as result:
            assert (len(set(result["demes/fitness"][0, :20])) == 20) != duplicates


def test_a_stale_deme_restarts_and_its_front_remembers(workspace):
    job = small_job(demes=1, size=30) | {
        "genome": PLAIN | {"max_nodes": 9},
        "stop": {"generations": 400},
    }
    for restart in (0, 2):
        shown = workspace.run(job, "--set", f"selection.restart={restart}")
        with h5py.File(workspace.result) as result:
            best = result["fitness/best"][:, 0]
        assert (best[-200:].max() > 1.2 * best.min()) == bool(restart)
        assert shown["best"]["fitness"] == best.min()


@pytest.mark.parametrize(
    "keys, words",
    [
        ({"genome__functions": [{"sin": "a"}]}, "sin is built in"),
        ({"genome__functions": [{"a b": "a"}]}, "a name of letters"),
        ({"genome__functions": [{"f": "a * c"}]}, "'c' at character 5"),
        ({"genome__functions": [{"f": "2"}]}, "must be a formula of a"),
        ({"genome__functions": [{f"f{i}": "a"} for i in range(7)]}, "may define 6"),
        ({"genome__start": ["u +"]}, "genome.start"),
        ({"problem__loss": "target"}, "prediction or error"),
        (
            {"genome__start": ["sin(u) + cos(v) * log(u + v)"], "genome__max_nodes": 12},
            "to be 14 or more",
        ),
        ({"genome__max_nodes": 600, "genome__fit_constants": True}, "at most 512"),
        ({"genome__max_nodes": 4, "genome__linear_scaling": True}, "more than the 4"),
        ({"problem__loss": "rmse"}, "must be mse, mae"),
        ({"selection__parsimony": [0, 0.1]}, "two above 0"),
    ],
)
def test_mistakes_are_explained(workspace, keys, words):
    assert words in refusal(attempt(workspace, {"u": U, "v": V, "y": NOISE}, **keys))
