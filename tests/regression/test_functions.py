"""How a job names its functions, and that the search can use each."""

import pytest
from support.driver import EVERY_FUNCTION, refusal, skerry, small_job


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


@pytest.mark.parametrize("name", ["add", "tan", "if", "ifneg"])
def test_a_job_may_not_redefine_a_built_in_function(workspace, name):
    message = refusal(workspace.attempt(job_with(["mul", {name: "a * a + 1"}])))
    assert f"{name} is built in; call yours {name}_" in message


def test_a_job_may_define_a_shorthand_of_cgp_unless_it_lists_that(workspace):
    job = job_with([{"recip": "1 / a"}])
    job["problem"] |= {"formula": "1 / x", "inputs": {"x": [1, 2]}}
    assert workspace.run(job)["best"]["solution"] == "recip(x)\nwhere recip(a) = 1 / a"
    job["genome"] = {"type": "cgp", "functions": ["recip", {"recip": "1 / a"}]}
    assert "no other has" in refusal(skerry("check", workspace.write(job)))


@pytest.mark.gpu
@pytest.mark.parametrize("genome", ["fitted", "cgp", "cyclic", "iterated", "linear"])
def test_a_search_with_every_function_is_the_same_on_a_gpu(workspace, genome):
    job = small_job(genome) | {"stop": {"generations": 6}}
    job["genome"]["functions"] = EVERY_FUNCTION
    digests = [workspace.run(job | {"backend": engine})["digest"] for engine in ("cpu", "cuda")]
    assert digests[0] == digests[1]
