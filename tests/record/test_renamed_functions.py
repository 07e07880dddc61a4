"""A stored job's own function is renamed if its name has since become that of a built-in one."""

import shutil

import h5py
import numpy as np
import pytest
import yaml
from support.driver import refusal, skerry
from support.exports import predicted, write_table
from support.stored import FORMATS, INPUTS, copy_inputs, expected, output

STORED = FORMATS / "format-2" / "own-function.h5"


def with_names(text, wave, blend):
    return text.replace("wave", wave).replace("blend", blend)


def store_with_names(path, *names):
    """As the release would have written it, had the job called its two functions so."""
    shutil.copyfile(STORED, path)
    with h5py.File(path, "r+") as file:
        file.attrs["job"] = with_names(file.attrs["job"], *names)
        file["best"].attrs["solution"] = with_names(file["best"].attrs["solution"], *names)
        front = file["front/solution"]
        front[:] = [with_names(text, *names) for text in front.asstr()]


@pytest.mark.parametrize(
    ("names", "renamed"), [(("tan", "if"), ("tan_", "if_")), (("erf", "erf_"), ("erf__", "erf_"))]
)
def test_it_shows_predicts_and_resumes_under_the_new_name(workspace, names, renamed):
    copy_inputs(workspace.folder, with_plugin=False)
    job, more = (INPUTS / "own-function.yaml").read_text(), ("--set", "stop.generations=8")
    shutil.copyfile(STORED, workspace.result)
    digest = workspace.answer(job, "--resume", *more)["digest"]
    store_with_names(workspace.result, *names)
    before = expected(STORED)
    models = [with_names(point["solution"], *renamed) for point in before["shown"]["front"]]
    assert [point["solution"] for point in workspace.shown()["front"]] == models
    assert any(f"where {renamed[0]}(a)" in model for model in models)
    assert output(workspace.result, "predict points.csv") == before["outputs"]["predict points.csv"]
    assert "is built in" in refusal(workspace.attempt(with_names(job, *names), "--resume", *more))
    assert workspace.answer(with_names(job, *renamed), "--resume", *more)["digest"] == digest


def test_the_built_in_function_and_an_input_keep_the_name(tmp_path):
    result = shutil.copyfile(FORMATS / "format-1-tree.h5", tmp_path / "result.h5")
    model = (
        "repeat 1 time, from zeros, line by line, in float32:\n"
        "  n0 = ifneg({ifneg}(`tan(x)`, 2), 3, {tan}(tan))\n"
        "n0\nwhere {tan}(a) = 2 * tan(a)\nwhere {ifneg}(a, b) = a - b"
    )
    with h5py.File(result, "r+") as file:
        job = yaml.safe_load(file.attrs["job"])
        job["genome"]["functions"] += [{"tan": "2 * tan(a)", "ifneg": "a - b"}]
        job["genome"]["start"] = ["tan (tan)"]
        file.attrs["job"] = yaml.safe_dump(job)
        file["best"].attrs["solution"] = model.format(tan="tan", ifneg="ifneg")
        del file["problem/names"]
        file["problem/names"] = np.frombuffer(b"tan(x)\0tan\0out\0", np.uint8)
    assert model.format(tan="tan_", ifneg="ifneg_") in output(result, "show")
    genome = yaml.safe_load(skerry("show", result, "--job").stdout)["genome"]
    assert genome["functions"][-1] == {"tan_": "2 * tan(a)", "ifneg_": "a - b"}
    assert genome["start"] == ["tan_ (tan)"]
    table = write_table(tmp_path / "new.csv", ["tan(x)", "tan"], [[1, 1], [5, 1]])
    np.testing.assert_allclose(predicted(result, table)[1].astype(float)[:, 0], [3, 2 * np.tan(1)])


def test_a_model_that_redefines_a_function_unknown_to_its_job_is_refused(tmp_path):
    result = shutil.copyfile(FORMATS / "format-1-tree.h5", tmp_path / "result.h5")
    with h5py.File(result, "r+") as file:
        file["best"].attrs["solution"] = "tan(1)\nwhere tan(a) = a"
    assert "tan is the name of a built-in" in refusal(skerry("export", result, "--to", "c"))
