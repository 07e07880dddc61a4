"""What is printed is what was scored: real runs, measured again through `predict` and exports."""

import numpy as np
import pytest
from support.driver import EVERY_FUNCTION
from support.exports import (
    assert_close,
    c_values,
    in_c,
    in_python,
    predicted,
    sympy_values,
    write_table,
)

NAMES = ["N", "my col"]
FUNCTIONS = ["add", "sub", "mul", "pdiv", "sin", {"cube": "a * a * a"}]
GENOMES = {
    "tree": {"functions": EVERY_FUNCTION},
    "own function": {"functions": ["add", {"cube": "a * a * a"}, {"gap": "abs(a - b)"}]},
    "cgp": {"type": "cgp", "functions": FUNCTIONS, "nodes": 20},
    "cyclic": {"type": "cgp", "functions": FUNCTIONS, "nodes": 12, "cyclic": True, "iterations": 3},
}


def sample(seed):
    """An input and a target that the search must both rescale."""
    u, v = np.random.default_rng(seed).uniform(0.5, 2, (2, 80))
    return np.column_stack([u * 1e-30, v]), 4000 + u**3 + np.sin(3 * v) * u


def run(workspace, genome, **problem):
    job = {"problem": {"data": "train.csv"} | problem, "genome": genome, "backend": "cpu"}
    job |= {"islands": {"demes": 2, "size": 100}, "stop": {"generations": 12}}
    return workspace.run(job, "--threads", "1")


@pytest.mark.parametrize("genome", GENOMES)
def test_exports_reproduce_the_reported_errors(workspace, genome):
    sets = {"train": sample(1), "test": sample(2)}
    for name, (X, y) in sets.items():
        write_table(workspace.folder / f"{name}.csv", [*NAMES, "y"], np.column_stack([X, y]))
    shown = run(workspace, GENOMES[genome], type="regression", test="test.csv")
    result = workspace.result
    for name, (X, y) in sets.items():
        values = in_python(result)["predict"](X)
        assert np.mean((values - y) ** 2) == pytest.approx(shown[name]["mse"], rel=1e-8)
        assert_close(predicted(result, workspace.folder / f"{name}.csv")[1][:, 0], values)
    assert_close(c_values(in_c(result), X), values)
    assert_close(sympy_values(result, NAMES, X)[:, 0], values)
    X, y = sets["train"]
    assert shown["front"][shown["best"]["model"]]["solution"] == shown["best"]["solution"]
    for number, entry in enumerate(shown["front"]):
        values = in_python(result, f"--model={number}")["predict"](X)
        assert np.mean((values - y) ** 2) == pytest.approx(entry["fitness"], rel=1e-5)


@pytest.mark.parametrize("labels", [["no", "yes"], ["low, cold", "mid", "très haut"]])
@pytest.mark.parametrize("missing", ["impute", "auto"])
def test_exports_reproduce_the_reported_accuracy(workspace, labels, missing):
    random = np.random.default_rng(3)
    x, kinds = random.uniform(0, 1, 90), random.choice(["a", "b b", "c"], 90)
    y = np.array(labels)[((x + 0.4 * (kinds == "c")) / 1.4 * len(labels)).astype(int)]
    rows = [[None if i % 20 == 0 else x[i], kinds[i]] for i in range(90)]
    table = write_table(workspace.folder / "train.csv", "xky", np.column_stack([rows, y]))
    shown = run(workspace, {}, type="classification", test=0, missing=missing)
    got = in_python(workspace.result)["predict"](rows)
    assert list(got) == list(predicted(workspace.result, table)[1][:, 0])
    trained = [missing == "impute" or row[0] is not None for row in rows]
    assert np.mean((got == y)[trained]) == pytest.approx(shown["train"]["accuracy"])


def test_exports_reproduce_a_series_error(workspace):
    series = np.sin(np.arange(100) / 3) + np.random.default_rng(4).normal(0, 0.05, 100)
    table = write_table(workspace.folder / "train.csv", ["level"], series[:, None])
    shown = run(workspace, {}, type="series", lags=3, test=0)
    values = in_python(workspace.result)["predict"](series)
    assert_close(predicted(workspace.result, table)[1][:, 0], values)
    assert np.isnan(values[:3]).all()
    assert np.mean((values - series)[3:] ** 2) == pytest.approx(shown["train"]["mse"], rel=1e-8)


def test_the_jobs_format_holds_for_its_own_table_alone(workspace):
    table, other = workspace.folder / "train.csv", workspace.folder / "other.csv"
    table.write_text("x,y\n0,0\nx;y\n" + "".join(f"{i},5;{i}\n" for i in range(20)))
    run(workspace, {}, type="regression", skip=2, test=0)
    wanted = in_python(workspace.result)["predict"](np.arange(20) + 0.5)
    assert_close(predicted(workspace.result, table)[1][:, 0], wanted)
    other.write_text("x\n0.5\n1.5\n2.5\n")
    assert_close(predicted(workspace.result, other)[1][:, 0], wanted[:3])
    other.write_bytes(table.read_bytes())
    assert_close(predicted(workspace.result, other, "--set", "problem.skip=2")[1][:, 0], wanted)
