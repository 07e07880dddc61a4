"""The tmbl and linear genomes, from a job to its predictions."""

import h5py
import numpy as np
import pytest
from support.driver import REGISTER_GENOMES, refusal, small_job
from support.exports import c_values, in_c, in_python, predicted, write_table


def run(workspace, genome, **problem):
    """Gives the JSON, and the best fitness that the search itself scored."""
    job = small_job(genome, demes=2, size=30) | {"stop": {"generations": 60}}
    job["problem"] = {"data": "train.csv", "test": 0} | problem
    shown = workspace.run(job, "--threads", 1)
    with h5py.File(workspace.result) as result:
        return shown, result["search"].attrs["fitness"]


@pytest.mark.parametrize("genome", REGISTER_GENOMES)
def test_predictions_have_the_searchs_fitness_with_weights_and_scaled_columns(workspace, genome):
    u, v, t, weights = np.random.default_rng(1).uniform(0.5, 2, (4, 90))
    X, y = np.column_stack([u * 1e-60, v, 1.7e9 + 1000 * t]), 4000 + 3 * u * t + v
    names, rows = ["n3", "my col", "t", "w", "y"], np.column_stack([X, weights, y])
    write_table(workspace.folder / "train.csv", names, rows[:60])
    write_table(workspace.folder / "test.csv", names, rows[60:])
    shown, searched = run(workspace, genome, weights="w", test="test.csv")
    assert "/ 1e-60\n" in shown["best"]["solution"] and "(t - " in shown["best"]["solution"]
    _, cells = predicted(workspace.result, write_table(workspace.folder / "all.csv", names, rows))
    values = cells[:, 0].astype(float)
    train, test = (
        np.average((values - y)[part] ** 2, weights=weights[part]) for part in np.s_[:60, 60:]
    )
    assert train == pytest.approx(searched, rel=1e-5)
    assert test == pytest.approx(shown["test"]["mse"], rel=1e-7)  # weights are float32
    np.testing.assert_array_equal(in_python(workspace.result)["predict"](X), values)
    np.testing.assert_array_equal(c_values(in_c(workspace.result), X), values)


@pytest.mark.parametrize("genome, classes", [("linear", 2), ("iterated", 3)])
def test_log_odds_have_the_searchs_fitness(workspace, genome, classes):
    X = np.random.default_rng(2).uniform(-1, 1, (70, 2))
    y = ((X.sum(axis=1) + 2) / 4 * classes).astype(int)
    table = write_table(workspace.folder / "train.csv", "uvy", np.column_stack([X, y]))
    shown, searched = run(workspace, genome, type="classification")
    odds, _ = in_python(workspace.result)["evaluate"](X)
    wanted = np.eye(classes)[y][:, -odds.shape[1] :]
    assert np.mean(np.logaddexp(0, odds) - wanted * odds) == pytest.approx(searched, rel=1e-5)
    labels = predicted(workspace.result, table)[1][:, 0].astype(float)
    assert np.mean(labels == y) == pytest.approx(shown["train"]["accuracy"])
    np.testing.assert_array_equal(c_values(in_c(workspace.result), X), labels)


def test_predictions_of_a_series_have_the_searchs_fitness(workspace):
    series = np.sin(np.arange(80) / 3)
    table = write_table(workspace.folder / "train.csv", ["level"], series[:, None])
    _, searched = run(workspace, "tmbl", type="series", lags=3)
    values = predicted(workspace.result, table)[1][:, 0].astype(float)
    assert np.mean((values - series)[3:] ** 2) == pytest.approx(searched, rel=1e-5)


@pytest.mark.parametrize("genome", ["iterated", "linear"])
def test_ranks_threads_and_a_resume_give_one_answer(workspace, genome):
    job = small_job(genome)
    wanted = workspace.answer(job, "--threads", 1, "--vector", "portable")
    workspace.run(job | {"stop": {"generations": 5}}, "--threads", 2)
    assert workspace.answer(job, "--resume", ranks=3) == wanted


@pytest.mark.parametrize(
    "keys, wanted",
    [
        (
            {"type": "tmbl", "registers": 65},
            "genome.registers: must be a whole number from 1 to 64",
        ),
        ({"type": "tmbl", "crossover": 0.5}, "genome.crossover: unknown key"),
        ({"type": "tmbl", "mutation": 1}, "at most 99.99%"),
        ({"type": "linear", "instructions": 4097}, "from 1 to 4096"),
        ({"type": "linear", "initial_length": 7}, "the least and the greatest length"),
    ],
)
def test_a_bad_key_is_explained(workspace, keys, wanted):
    assert wanted in refusal(workspace.attempt(small_job() | {"genome": keys}))
