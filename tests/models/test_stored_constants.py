"""Simple constants in results, and the sign of multiplication in jobs."""

import shutil

import h5py
import numpy as np
from support.driver import ROOT, refusal, small_job
from support.exports import export, predicted, write_table


def test_a_constant_is_shown_and_exported_as_its_formula_and_predicts_its_value(workspace):
    job = small_job("fitted", demes=2)
    job["problem"] |= {"formula": "x / 3", "inputs": {"x": [1, 2]}}
    job["genome"]["functions"] = ["add", "mul"]
    assert workspace.run(job)["best"]["solution"] == "1 / 3 * x"
    assert export(workspace.result, "sympy") == "1 / 3 * x\n"
    _, cells = predicted(workspace.result, write_table(workspace.folder / "new.csv", "x", [[1]]))
    np.testing.assert_array_equal(cells.astype(float), [[1 / 3]])


def test_a_result_of_an_earlier_format_exports_a_root_as_it_did(tmp_path):
    path = shutil.copy(ROOT / "tests" / "formats" / "format-1-tree.h5", tmp_path / "old.h5")
    with h5py.File(path, "r+") as result:
        result["best"].attrs["solution"] = "sqrt(2) * x"
    assert export(path, "sympy") == "1.4142135623730951 * x\n"


def test_a_bare_star_is_refused_with_the_way_to_write_it(workspace):
    assert 'write "*"' in refusal(workspace.attempt("genome: {functions: [+, *, /]}"))
