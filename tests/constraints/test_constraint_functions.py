"""Costs and nesting, and what holds for all constraints. The tables are generated."""

import ast

import numpy as np
import pytest
from support.driver import refusal
from support.fitting import NOISE, U, V, attempt, fit, write

WAVES = {"x": U, "z": V, "y": 3 + np.sin(3 * np.sin(2 * U)) * V + 0.02 * NOISE}
ALL = {
    "problem": {
        "data": "table.csv",
        "units": {"x": "m", "z": "km", "y": "m"},
        "shape": {"decreasing": ["z"], "positive": True},
    },
    "genome": {
        "functions": ["add", "sub", "mul", "div", "sqrt", "square", "pow", "exp", "log", "sin"],
        "costs": {"sin": 3},
        "nesting": {"sin": {"sin": 0}, "exp": {"exp": 0}},
    },
    "islands": {"demes": 4, "size": 24, "interval": 3},
    "stop": {"generations": 8},
    "backend": "cpu",
}


def calls(node):
    return [each for each in ast.walk(node) if isinstance(each, ast.Call)]


def nested_pairs(formula):
    return {
        (outer.func.id, inner.func.id)
        for outer in calls(ast.parse(formula))
        for inner in calls(outer)[1:]
    }


@pytest.mark.parametrize("loss", ["mse", "log"])
def test_no_reported_formula_nests_what_it_may_not(workspace, loss):
    keys = {"genome__functions": ["add", "mul", "sin", "cos", "exp", "log"], "problem__loss": loss}
    keys |= {"stop__generations": 12}
    columns = WAVES | {"y": WAVES["y"] + 1}
    limits = {"sin": {"sin": 0, "cos": 0}, "cos": {"sin": 0, "cos": 0}, "exp": {"exp": 0}}
    banned = {(outer, inner) for outer in limits for inner in limits[outer]}

    def pairs(shown):
        return set().union(*(nested_pairs(model["solution"]) for model in shown["front"]))

    assert pairs(fit(workspace, columns, **keys)) & banned
    shown = fit(workspace, columns, genome__nesting=limits, **keys)
    assert not pairs(shown) & banned and len(shown["front"]) > 3


def test_sizes_count_each_function_at_its_cost(workspace):
    keys = {"genome__functions": ["add", "mul", "sin"], "genome__max_nodes": 24}
    shown = fit(workspace, WAVES, genome__costs={"sin": 4, "*": 2}, stop__generations=10, **keys)
    kinds = ast.Call | ast.BinOp | ast.Constant | ast.Name
    assert any("sin" in model["solution"] for model in shown["front"])
    for model in (model for model in shown["front"] if "pi" not in model["solution"]):
        text = model["solution"]
        nodes = sum(isinstance(each, kinds) for each in ast.walk(ast.parse(text)))
        assert model["size"] == nodes + 2 * text.count("sin") + text.count("*") <= 24


def test_a_costly_function_gives_way_to_its_equal(workspace):
    columns = {"x": U, "y": U * U}
    assert fit(workspace, columns, stop__generations=3)["best"]["solution"] == "square(x)"
    costs = {"square": 5, "pow": 5}
    shown = fit(workspace, columns, genome__costs=costs, stop__generations=5)
    assert shown["best"]["solution"] == "x * x"


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"genome__costs": {"sine": 3}}, "genome.costs.sine"),
        ({"genome__costs": {"sin": 0}}, "genome.costs.sin"),
        ({"genome__nesting": {"sin": 0}}, "genome.nesting.sin: must say how deep"),
        ({"genome__nesting": {"sin": {"sin": 0}}, "genome__start": ["sin(sin(x))"]}, "sin within"),
        ({"genome__costs": {"sin": 99}, "genome__start": ["sin(x)"]}, "needs genome.max_nodes"),
        ({"genome__costs": {"sin": 2}, "genome__type": "cgp"}, "needs genome.type tree"),
        ({"problem__units": {"y": "m"}, "genome__type": "linear"}, "needs genome.type tree"),
    ],
)
def test_a_constraint_that_cannot_be_kept_is_refused(workspace, keys, said):
    assert said in refusal(attempt(workspace, WAVES, **keys))


def test_the_answer_is_the_same_on_more_ranks_and_when_resumed(workspace):
    write(workspace.folder / "table.csv", **WAVES)
    answer = workspace.answer(ALL, "--threads", "1")
    assert workspace.answer(ALL, "--threads", "2", ranks=2) == answer
    workspace.run(ALL | {"stop": {"generations": 4}})
    assert workspace.answer(ALL, "--resume") == answer


@pytest.mark.gpu
@pytest.mark.parametrize("loss", ["mse", "log"])
def test_a_gpu_gives_the_digest_of_the_cpu(workspace, loss):
    write(workspace.folder / "table.csv", **WAVES | {"y": WAVES["y"] + 1})
    job = ALL | {"problem": ALL["problem"] | {"loss": loss}}
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)
