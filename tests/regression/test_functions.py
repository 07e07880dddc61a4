"""How a job names its functions, and that the search can use each."""

import numpy as np
import pytest
from support.driver import EVERY_FUNCTION, refusal, skerry, small_job
from support.exports import predicted, write_table


def job_with(functions):
    job = small_job("fitted", demes=2) | {"stop": {"generations": 4}}
    job["genome"]["functions"] = functions
    return job


def test_operators_name_their_functions(workspace):
    by_name = workspace.run(job_with(["add", "sub", "mul", "div", "pow"]))
    assert workspace.run(job_with(["+", "-", "*", "/", "^"]))["digest"] == by_name["digest"]
    again = workspace.run(skerry("show", workspace.result, "--job").stdout)
    assert again["digest"] == by_name["digest"]


def test_a_function_is_listed_once_however_it_is_spelt(workspace):
    assert "mul is listed twice" in refusal(workspace.attempt(job_with(["mul", "*"])))


@pytest.mark.parametrize("function", "asin acos atan tan erf sinh cosh".split())
def test_the_search_finds_a_law_of_each_function(workspace, function):
    job = job_with(["+", "*", function]) | {"stop": {"generations": 20}}
    job["problem"] |= {"formula": f"3 * {function}(x)", "inputs": {"x": [-1, 1]}}
    assert f"{function}(x)" in workspace.run(job)["best"]["solution"]


def test_a_jobs_own_function_may_have_a_built_in_name_that_it_does_not_list(workspace, tmp_path):
    job = job_with([{"tan": "a * a + 1"}])
    job["problem"] |= {"formula": "x * x + 1", "inputs": {"x": [-1, 1]}}
    assert workspace.run(job)["best"]["solution"] == "tan(x)\nwhere tan(a) = a * a + 1"
    _, cells = predicted(workspace.result, write_table(tmp_path / "new.csv", "x", [[0.5]]))
    np.testing.assert_array_equal(cells.astype(float), [[1.25]])
    assert "no other has" in refusal(workspace.attempt(job_with(["tan", {"tan": "a * a + 1"}])))


@pytest.mark.gpu
@pytest.mark.parametrize("genome", ["fitted", "cgp", "cyclic", "iterated", "linear"])
def test_a_search_with_every_function_is_the_same_on_a_gpu(workspace, genome):
    job = small_job(genome) | {"stop": {"generations": 6}}
    job["genome"]["functions"] = EVERY_FUNCTION
    digests = [workspace.run(job | {"backend": engine})["digest"] for engine in ("cpu", "cuda")]
    assert digests[0] == digests[1]
