"""Columns of errors: bad cells, and columns that would be taken for something else."""

import pytest
from support.driver import refusal, skerry
from support.editing import edited
from support.fitting import write
from support.uncertainty import SIGMA, X, Y, fit_line


@pytest.fixture
def check(tmp_path):
    def run(columns, *words):
        return skerry("check", write(tmp_path / "table.csv", **columns), *words)

    return run


def role_of(done, name):
    assert done.returncode == 0, done.stderr
    return next(line for line in done.stdout.splitlines() if f"  {name}  " in line)


@pytest.mark.parametrize(
    ("cell", "fault"),
    [(0, "not above 0"), (-1, "not above 0"), ("", "missing"), ("big", "not a number")],
)
def test_a_bad_sigma_is_refused_with_its_line(check, cell, fault):
    sigma = [*SIGMA[:3], cell, *SIGMA[4:]]
    message = refusal(check({"x": X, "y": Y, "s": sigma}, "--sigma", "s"))
    assert "table.csv:5: column 3 (s)" in message and fault in message


def test_a_percentage_is_no_sigma_of_a_plain_number(check):
    done = check({"x": X, "y": Y, "s": ["2%"] * len(X)}, "--sigma", "s")
    assert "target's units" in refusal(done)


@pytest.mark.parametrize("key", ["weights=x", "loss=log", "type=classification"])
def test_sigma_is_refused_with_what_contradicts_it(check, key):
    message = refusal(check({"x": X, "y": Y, "s": SIGMA}, "--sigma=s", f"--set=problem.{key}"))
    assert "problem.sigma" in message


@pytest.mark.parametrize(
    "name", ["err", "sigma", "Std", "dy", "y_err", "sigma_y", "Error (mV)", "± (mV)", "+/-"]
)
def test_errors_are_taken_neither_for_weights_nor_for_the_target(check, name):
    columns = {"x": X, "y": Y, name: SIGMA}
    weights = f"--set=problem.weights={name}"
    assert "problem.sigma" in refusal(check(columns, weights))
    assert role_of(check(columns, weights, "--set=problem.keep_errors=true"), name).endswith(
        "weights"
    )
    assert "--sigma 3" in refusal(check(columns))
    assert role_of(check(columns, "--sigma=3"), name).endswith("sigma")
    assert role_of(check(columns, "--target=3"), name).endswith("target")


def test_an_input_is_left_out_only_if_it_surely_has_errors(check):
    columns = {"x": X, "y_err": SIGMA, "sigma": X[::-1], "error": X - 5, "dx": X**2, "y": Y}
    done = check(columns)
    assert "left out: errors" in role_of(done, "y_err")
    assert all(role_of(done, name).endswith("input") for name in ("sigma", "error", "dx"))
    assert "left out" in role_of(check({"x": X, "y": Y, "dy": SIGMA}, "--target=y"), "dy")
    assert role_of(check({"x": X, "y": Y, "dy": X**2}, "--target=y"), "dy").endswith("input")
    assert "(sigma) is an input" in done.stdout + done.stderr
    assert role_of(check(columns, "--set=problem.keep_errors=true"), "y_err").endswith("input")


@pytest.mark.parametrize("name", ["error", "err", "dy", "std", "se", "unc"])
def test_a_small_input_before_the_target_is_kept_whatever_its_name(check, name):
    columns = {"x": X[::-1] ** 2, name: SIGMA, "y": Y}
    assert role_of(check(columns), name).endswith("input")


def test_a_stress_named_sigma_is_the_target_if_it_is_too_large_for_errors(check):
    done = check({"strain": X / 1000, "T": 290 + X[::-1] ** 2, "sigma": 210 * X})
    assert role_of(done, "sigma").endswith("target")
    assert "name it in problem.sigma" in done.stdout + done.stderr


def test_a_result_from_before_these_checks_resumes_with_its_columns(workspace):
    columns = {"x": X, "y_err": SIGMA[::-1], "y": Y}
    whole = fit_line(workspace, columns, problem__keep_errors=True)
    fit_line(workspace, columns, problem__keep_errors=True, stop__generations=2)
    with edited(workspace.result) as file:
        job = file.attrs["job"]
        file.attrs["job"] = job.replace("  keep_errors: true\n", "")
    table, keys = workspace.folder / "table.csv", ["--set=stop.generations=6", "--threads=1"]
    keys += ["--set=genome.functions=[add, mul]", "--set=genome.max_nodes=5", "--set=backend=cpu"]
    done = skerry("fit", table, "-o", workspace.result, "--resume", *keys)
    assert done.returncode == 0 and "keep_errors: true" in job, done.stderr
    assert workspace.shown()["digest"] == whole["digest"]
