"""Several targets in one run: their tables, their answers, and the commands that use them."""

import ctypes
import json

import h5py
import numpy as np
import pytest
from support.driver import refusal, skerry
from support.exports import assert_close, export, in_c, in_python, output, predicted, sympy_values
from support.fitting import NOISE, U, V, attempt, fit, write

SUM, PRODUCT = 2 * U + V, 1e6 * U * V
TABLE = {"u": U, "sum": SUM, "v": V, "product": PRODUCT}
BOTH = ("--target", "sum,product")
BRIEF = {"stop__generations": 2, "islands__demes": 1}


def with_gaps(values, rows):
    return np.where(rows, "", values.astype(str))


def predictions(workspace, *words, table="table.csv"):
    header, cells = predicted(workspace.result, workspace.folder / table, *words)
    return dict(zip(header, cells.astype(float).T, strict=True))


def test_each_target_gets_its_own_law(workspace):
    shown = fit(workspace, TABLE, *BOTH, stop__generations=12)
    write(workspace.folder / "new.csv", v=[7, 9], u=[5, -4])
    found = predictions(workspace, table="new.csv")
    assert list(found) == ["sum", "product"]
    assert found["sum"] == pytest.approx([17, 1]) and found["product"] == pytest.approx(
        [35e6, -36e6]
    )
    lines = [f"{each['name']} = {each['best']['solution']}" for each in shown["targets"]]
    assert shown["best"]["solution"].splitlines() == lines
    with h5py.File(workspace.result) as result:
        edges = result["islands/edges"][:]
        assert result["fitness/best"].shape[1] == 8
    assert (edges[:, 0] // 4 == edges[:, 1] // 4).all()
    assert (edges[edges[:, 0] >= 4] - 4 == edges[edges[:, 0] < 4]).all()


@pytest.mark.parametrize("sample", [None, 100])
def test_the_first_target_is_searched_for_as_it_would_be_alone(workspace, sample):
    table = TABLE | {"sum": np.sin(3 * U) + V + 0.1 * NOISE}
    keys = {"stop__generations": 5, "islands__interval": 2, "problem__sample": sample}
    alone = fit(workspace, table, "--target", "sum", problem__ignore="product", **keys)
    first = fit(workspace, table, *BOTH, **keys)["targets"][0]
    for key in ("best", "front", "train", "estimate"):
        assert first[key] == alone[key]


def test_the_figures_of_the_whole_are_those_of_the_worst_target(workspace):
    table = TABLE | {"sum": SUM + NOISE, "product": PRODUCT + 1e4 * NOISE}
    shown = fit(workspace, table, *BOTH, problem__loss="mse", problem__test=0.25, **BRIEF)
    parts = shown["targets"]
    assert shown["best"]["fitness"] == max(each["best"]["fitness"] for each in parts)
    assert shown["best"]["size"] == sum(each["best"]["size"] for each in parts)
    assert shown["test"]["r2"] == min(each["test"]["r2"] for each in parts)
    assert shown["train"]["mae"] == max(each["train"]["mae"] for each in parts)
    assert shown["front"] == [] and all(each["front"] for each in parts)


def test_a_row_that_lacks_one_target_serves_the_others(workspace):
    rows = np.arange(len(U))
    table = TABLE | {
        "sum": with_gaps(SUM + NOISE, rows % 3 == 0),
        "product": with_gaps(PRODUCT, rows % 4 == 0),
        "w": 1 + rows % 5,
    }
    done = attempt(workspace, table, *BOTH, problem__weights="w", problem__loss="mse", **BRIEF)
    assert "no sum: used for the other targets only" in done.stderr
    first, second = (each["train"] for each in workspace.shown()["targets"])
    assert (first["rows"], second["rows"]) == (160, 180)
    kept = rows % 3 != 0
    errors = (predictions(workspace)["sum"] - SUM - NOISE)[kept]
    assert first["mse"] == pytest.approx(np.average(errors**2, weights=table["w"][kept]))


def test_each_target_has_its_own_automatic_loss_and_keeps_it_on_resuming(workspace):
    table = TABLE | {"sum": SUM + 0.1 * NOISE, "product": np.exp(3 * U + 0.2 * NOISE)}
    shown = fit(workspace, table, *BOTH, **BRIEF)
    assert [each["fitness_name"] for each in shown["targets"]] == ["mse", "log_mse"]
    ratios = predictions(workspace)["product"] / table["product"]
    assert shown["targets"][1]["best"]["fitness"] == pytest.approx(np.mean(np.log(ratios) ** 2))
    words = ("fit", workspace.folder / "table.csv", "-o", workspace.result, "--resume", *BOTH)
    output(*words, "--set", "stop.generations=3")
    whole = workspace.shown()["digest"]
    assert fit(workspace, table, *BOTH, **BRIEF | {"stop__generations": 3})["digest"] == whole


def test_each_target_has_its_own_sigma(workspace):
    sigmas = {"a": np.full(len(U), 0.01), "b": 1e4 * U}
    noisy = {
        "sum": 1.37 * SUM + sigmas["a"] * NOISE,
        "product": PRODUCT + sigmas["b"] * NOISE[::-1],
    }
    shown = fit(workspace, TABLE | noisy | sigmas, *BOTH, "--sigma", "a,b", stop__generations=10)
    found = predictions(workspace, "--interval", "95%")
    for each, sigma in zip(shown["targets"], sigmas.values(), strict=True):
        name = each["name"]
        chi2 = np.sum(((found[name] - noisy[name]) / sigma) ** 2)
        assert each["train"]["chi2"] == pytest.approx(chi2) and chi2 < 1.3 * len(U)
        assert found[f"{name}_high"] - found[f"{name}_low"] == pytest.approx(3.92 * sigma, rel=0.05)
    assert shown["train"]["chi2"] == sum(each["train"]["chi2"] for each in shown["targets"])
    assert {each["target"] for each in shown["best"]["constants"]} == {"sum", "product"}


@pytest.mark.parametrize(
    ("option", "names"),
    [
        ("a,b", ["a,b"]),
        ("b, a", ["b", "a"]),
        ("a,b,n1", ["a,b", "n1"]),
        ("5,2", ["n1", "a"]),
    ],
)
def test_targets_are_named_with_commas_between_them(workspace, option, names):
    table = {"u": U, "a": V, "b": SUM, "a,b": PRODUCT, "n1": U / V}
    fit(workspace, table, "--target", option, **BRIEF)
    assert list(predictions(workspace)) == names


def test_check_lists_the_targets_of_a_table_whose_header_is_a_comment(workspace):
    path = workspace.folder / "table.txt"
    np.savetxt(path, np.column_stack(list(TABLE.values())), header=" ".join(TABLE))
    lines = output("check", path, *BOTH).splitlines()
    assert [line.split()[-1] for line in lines[1:5]] == ["input", "target", "input", "target"]
    assert lines[6].startswith("regression of columns 2, 4 on 2 inputs")


def test_a_table_with_no_header_may_lack_the_targets(workspace):
    fit(workspace, TABLE, *BOTH, **BRIEF)
    for columns in (TABLE.values(), (U, V)):
        np.savetxt(workspace.folder / "bare.txt", np.column_stack(list(columns)))
        found = predictions(workspace, table="bare.txt")
        assert_close(found["product"], predictions(workspace)["product"])


@pytest.mark.parametrize(
    ("target", "keys", "message"),
    [
        ("sum,sum", {}, "has 'sum' twice"),
        ("sum,prodct", {}, "no column 'prodct'; give a name (the nearest is 'product')"),
        ("sum,product", {"problem__type": "classification"}, "only regression takes several"),
        ("sum,product", {"problem__lags": 2}, "only regression takes several"),
        ("sum,product", {"problem__loss": ["mse"] * 3}, "has 3 losses, for 2 targets"),
        ("sum,product", {"problem__sigma": "u"}, "names 1 column, for 2 targets"),
        ("sum,product", {"problem__weights": "sum"}, "this column is a target"),
        ("sum,product", {"genome__start": ["u"]}, "is for one target"),
        ("sum,noise", {"problem__loss": "log"}, "for the target noise: "),
        ("sum,copy", {}, "(u) equals the target, copy"),
        ("sum,kind", {}, "is not a number"),
    ],
)
def test_what_several_targets_cannot_be_is_refused(workspace, target, keys, message):
    table = TABLE | {"noise": NOISE, "copy": U, "kind": np.where(U > 2, "high", "low")}
    assert message in refusal(attempt(workspace, table, "--target", target, **keys))


def test_a_second_target_option_does_not_replace_the_first(workspace):
    done = attempt(workspace, TABLE, "--target", "sum", "--target", "product")
    assert "write --target sum,product" in refusal(done)


def test_fit_gives_each_target_a_share_of_the_time(workspace):
    sizes, table = [], write(workspace.folder / "table.csv", **TABLE)
    limits = ("--time", "4m", "--threads", "1", "--set=stop.generations=1", "--set=backend=cpu")
    for target in ("product", "sum,product"):
        output("fit", table, "--target", target, "-o", workspace.result, "--force", *limits)
        with h5py.File(workspace.result) as result:
            sizes.append(result["demes/fitness"].size)
    assert sizes[0] == sizes[1]


def test_model_chooses_from_each_front(workspace):
    table = TABLE | {"sum": SUM + np.sin(3 * U), "product": PRODUCT + 1e5 * NOISE}
    first, second = fit(workspace, table, *BOTH, **BRIEF)["targets"]
    chosen, other = predictions(workspace), predictions(workspace, "--model", "0,")
    assert first["best"]["model"] > 0
    assert np.mean((other["sum"] - table["sum"]) ** 2) == pytest.approx(
        first["front"][0]["fitness"], rel=1e-4
    )
    assert (other["product"] == chosen["product"]).all()
    words = ("export", workspace.result, "--to", "sympy", "--model")
    assert "a front for each of 2 targets" in refusal(skerry(*words, "0"))
    assert f"for product, --model must be from 0 to {len(second['front']) - 1}" in refusal(
        skerry(*words, "0,99")
    )


@pytest.mark.parametrize(
    "genome",
    [
        {"functions": ["add", "mul", {"own": "a * b - a"}]},
        {"type": "cgp", "functions": ["add", "mul", {"own": "a * b - a"}], "nodes": 16},
        {"type": "linear", "functions": ["add", "mul"], "instructions": 20, "segment": 10},
    ],
    ids=lambda genome: genome.get("type", "tree"),
)
def test_every_export_gives_what_predict_does(workspace, genome):
    table = {"u": U, "v": V, "n1": U * V - U, "the sum": SUM * V - SUM}
    keys = {f"genome__{key}": value for key, value in genome.items()}
    fit(workspace, table, problem__target=["n1", "the sum"], **keys | BRIEF)
    wanted, inputs = np.column_stack(list(predictions(workspace).values())), np.c_[U, V]
    assert_close(in_python(workspace.result)["predict"](inputs), wanted)
    library, found = in_c(workspace.result), np.empty_like(wanted)
    for row, values in zip(inputs, found, strict=True):
        library.skerry_model(ctypes.c_void_p(row.ctypes.data), ctypes.c_void_p(values.ctypes.data))
    assert_close(found, wanted)
    assert sympy_values(workspace.result, "uv", inputs) == pytest.approx(wanted, rel=1e-4, abs=1e-4)
    assert json.dumps("the sum") in export(workspace.result, "dot")
    assert "the sum} &= " in export(workspace.result, "latex")
