"""One CGP graph for several targets that are numbers."""

import re

import numpy as np
import pytest
import skerry as package
from support import exports
from support.driver import SKERRY, refusal
from support.reporting import report

X = np.random.default_rng(1).uniform(1, 2, (80, 3))
COMMON = X[:, 0] * X[:, 1] + X[:, 2]
Y = np.c_[COMMON * X[:, 0], COMMON - X[:, 1], 1000 * X[:, 2]]
GRAPHS = {
    "acyclic": {},
    "cyclic": {"cyclic": True, "iterations": 3},
    "own constants": {"functions": ["add", "mul_const", "nop", {"own": "a * b - a"}]},
}


def job_for(workspace, targets="p,q,big", genome=None, **problem):
    data = exports.write_table(workspace.folder / "t.csv", "a b c p q big".split(), np.c_[X, Y])
    return {
        "problem": {"data": str(data), "target": targets} | problem,
        "genome": {"type": "cgp", "nodes": 20} | (genome or {}),
        "islands": {"demes": 2, "size": 40, "interval": 3},
        "stop": {"generations": 10},
        "backend": "cpu",
    }


def unexplained(workspace, *words):
    _, cells = exports.predicted(workspace.result, workspace.folder / "t.csv", *words)
    return ((cells.astype(float) - Y) ** 2).mean(axis=0) / Y.var(axis=0)


@pytest.mark.parametrize("graph", GRAPHS)
def test_fitness_is_the_mean_share_of_variance_that_the_outputs_leave(workspace, graph):
    shown = workspace.run(job_for(workspace, genome=GRAPHS[graph]))
    left = unexplained(workspace)
    assert shown["best"]["fitness"] == pytest.approx(left.mean(), rel=1e-3)
    assert [each["train"]["r2"] for each in shown["targets"]] == pytest.approx(1 - left)
    smallest = unexplained(workspace, "--model", "0").mean()
    assert shown["front"][0]["fitness"] == pytest.approx(smallest, rel=1e-3)


def test_what_two_laws_have_in_common_is_found_and_written_once(workspace):
    genome = {"functions": ["add", "sub", "mul"], "constants": 0, "nodes": 30}
    job = job_for(workspace, "p,q", genome, ignore="big", standardize=False, rescale=False)
    job["islands"] = {"demes": 4, "size": 100}
    job["stop"] = {"generations": 400}
    shown = workspace.run(job | {"selection": {"parsimony": "1%"}})
    exports.assert_close(exports.in_python(workspace.result)["predict"](X), Y[:, :2])
    operators = re.findall(r" [-+*] ", shown["best"]["solution"])
    assert shown["best"]["size"] == len(operators) < 3 + 3


@pytest.mark.parametrize("genome", [{"share_nodes": False}, {"graft_mutation": 0.1}])
def test_each_target_may_have_a_graph_of_its_own(workspace, genome):
    shown = workspace.run(job_for(workspace, genome=genome))
    assert all(each["front"] for each in shown["targets"]) and not shown["front"]


def test_what_cannot_follow_several_outputs_is_refused(workspace):
    job = job_for(workspace, genome={"share_nodes": True})
    for setting in ["genome.graft_mutation=0.1", "evaluator=compile", "split=rows"]:
        message = refusal(workspace.attempt(job, "--set", setting))
        assert "share_nodes" in message and setting.split("=")[0] in message


@pytest.mark.slow
def test_python_and_the_report_have_one_front_and_each_targets_predictions(workspace):
    shown = workspace.run(job_for(workspace))
    result = package.load(workspace.result, SKERRY)
    assert result.front["solution"].tolist() == [each["solution"] for each in shown["front"]]
    assert result.history["best"].iloc[-1] == shown["best"]["fitness"]
    assert result.by_target["q"].train == shown["targets"][1]["train"]
    report(workspace.result, "--figures", workspace.folder / "figures")
    names = {path.stem for path in (workspace.folder / "figures").iterdir()}
    assert {"front", "target3-predictions"} <= names and "target1-front" not in names


@pytest.mark.parametrize("problem", [{}, {"sample": 30}])
def test_ranks_breeding_in_place_and_resuming_give_one_answer(workspace, problem):
    job = job_for(workspace, **problem)
    alone = workspace.answer(job, "--threads", "1")
    assert workspace.answer(job, "--threads", "2", "--set", "selection.in_place=true") == alone
    assert workspace.answer(job, "--threads", "1", ranks=3) == alone
    workspace.run(job, "--set", "stop.generations=4")
    assert workspace.answer(job, "--resume") == alone


@pytest.mark.gpu
@pytest.mark.parametrize("graph", GRAPHS)
def test_cpu_and_gpu_find_one_graph(workspace, graph):
    job = job_for(workspace, genome=GRAPHS[graph])
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)
