"""The kinds of a command's parameters, and the known points that a search starts from."""

import json
import random

import pytest
from support.driver import refusal, skerry
from support.scripted import logged, scripted_job

BY_SEED = "for n, p in requests(): say(p['seed'] % 1000)"
SPACE = {
    "x": [-1, 3],
    "rate": {"log": [1e-6, 1]},
    "gap": {"real": [-0.3, 0.4], "step": 0.1},
    "teeth": {"integer": [10, 32], "step": 5},
    "cells": {"integer": [1, 10000], "log": True},
    "metal": {"choice": ["iron", "tin", 0.5]},
    "w": {"real": [0, 1], "count": 2},
    "order": {"permutation": ["cut", "bend", "weld", "cut"]},
    "y": -2,
}
POINTS = [
    {"x": 0.1 + 0.2, "rate": 0.003, "gap": 0.0, "teeth": 30, "cells": 10000, "metal": "tin"}
    | {"w": [1 / 3, 1.0], "order": ["weld", "cut", "cut", "bend"], "y": -2},
    {"x": -1.0, "rate": 1 / 7000, "gap": 0.4, "teeth": 10, "cells": 37, "metal": 0.5}
    | {"w": [0.0, 1e-300], "order": ["cut", "bend", "weld", "cut"], "y": -2},
]


def job_for(workspace, parameters, script=BY_SEED, generations=1, **problem):
    job = scripted_job(workspace, script, generations, parameters=parameters, **problem)
    return job | {"selection": {"method": "differential"}}


def asked(workspace):
    lines = sorted(logged(workspace), key=lambda at: (at["generation"], at["deme"], at["slot"]))
    return [line["solution"] for line in lines]


@pytest.mark.parametrize("genome", ["float64", "real"])
@pytest.mark.parametrize("method", ["differential", "generational"])
def test_every_value_is_one_that_its_parameter_allows(workspace, genome, method):
    job = job_for(workspace, SPACE, generations=4) | {"islands": {"demes": 1, "size": 100}}
    workspace.run(job | {"genome": {"type": genome}, "selection": {"method": method}})
    points = asked(workspace)
    seen = {name: [point[name] for point in points] for name in SPACE}
    assert set(seen["gap"]) == {-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3, 0.4}
    assert set(map(repr, seen["teeth"])) == {"10", "15", "20", "25", "30"}
    assert all(type(cells) is int and 1 <= cells <= 10000 for cells in seen["cells"])
    assert 35 < sum(cells < 70 for cells in seen["cells"][:100]) < 65
    assert set(seen["metal"]) == {"iron", "tin", 0.5} and set(seen["y"]) == {-2}
    assert all(len(w) == 2 and 0 <= min(w) <= max(w) <= 1 for w in seen["w"])
    assert all(sorted(order) == ["bend", "cut", "cut", "weld"] for order in seen["order"])
    assert len(set(map(tuple, seen["order"]))) == 12


def test_constants_are_passed_as_they_are_written(workspace):
    given = {"y": [-2, -2], "solver": "gmres", "id": "07", "mesh": {"constant": [4, 8]}}
    workspace.run(job_for(workspace, {"x": [0, 1]} | given))
    assert asked(workspace)[0] | {"x": 0} == given | {"x": 0, "y": -2, "mesh": [4, 8]}


@pytest.mark.parametrize("genome", ["float64", "real"])
def test_starts_are_evaluated_first_once_and_exactly(workspace, genome):
    job = job_for(workspace, SPACE, start=POINTS) | {"genome": {"type": genome}}
    workspace.run(job | {"islands": {"demes": 2, "size": 4}})
    points = asked(workspace)
    assert points[:2] == POINTS and not any(point in POINTS for point in points[2:])


def test_a_table_of_starts_fills_several_demes_on_any_ranks_and_resumes(workspace):
    points = [POINTS[i % 2] | {"x": i / 7} for i in range(9)]
    rows = [
        {name: value for name, value in point.items() if name not in ("w", "order", "y")}
        | {f"{name}[{i}]": item for name in ("w", "order") for i, item in enumerate(point[name])}
        | {"note": "old"}
        for point in points
    ]
    lines = [rows[0], *(row.values() for row in rows)]
    table = "".join(",".join(map(str, line)) + "\n" for line in lines)
    (workspace.folder / "known.csv").write_text(table)
    job = job_for(workspace, SPACE, generations=3, start="known.csv")
    wanted = workspace.answer(job, ranks=2)
    assert asked(workspace)[:9] == points
    workspace.run(job | {"stop": {"generations": 1}})
    assert workspace.answer(job, "--resume") == wanted


@pytest.mark.parametrize(
    "table, complaint",
    [
        ("x\n1\n", "needs a column named y"),
        ("x,y\n1,2\n1,7\n", "known.csv:3: problem.start"),
        ("x,y\n1,\n", "a start needs every value"),
        ("x,y\n" + 2501 * "1,2\n", "may give 5000 values"),
    ],
    ids=["column", "bounds", "gap", "size"],
)
def test_a_bad_table_of_starts_is_refused(workspace, table, complaint):
    (workspace.folder / "known.csv").write_text(table)
    job = scripted_job(workspace, start="known.csv")
    assert complaint in refusal(skerry("check", workspace.write(job)))


@pytest.mark.parametrize(
    "start, complaint",
    [
        (POINTS[0], "must be a list of points"),
        ([[1, 2]], "each point must be a map"),
        ([{"x": 1}], "needs a value for rate"),
        ([POINTS[0] | {"z": 1}], "not one of the parameters"),
        ([POINTS[0] | {"x": 4}], "from -1 to 3"),
        ([POINTS[0] | {"gap": 0.12}], "the nearest is 0.1"),
        ([POINTS[0] | {"cells": 2.5}], "not one of its values"),
        ([POINTS[0] | {"metal": "gold"}], "not one of the choices"),
        ([POINTS[0] | {"w": [0]}], "a list of 2 values"),
        ([POINTS[0] | {"order": 4 * ["cut"]}], "items that are left"),
        ([POINTS[0] | {"y": 3}], "differs from the constant"),
        (13 * POINTS[:1], "room for 12"),
    ],
)
def test_a_bad_start_is_refused(workspace, start, complaint):
    job = job_for(workspace, SPACE, start=start)
    assert complaint in refusal(skerry("check", workspace.write(job)))


@pytest.mark.parametrize(
    "parameter, complaint",
    [
        ("3", "0 values vary"),
        ("0..1", "must be a constant; a range"),
        ("uniform(0 1)", "must be a constant; a range"),
        ("{real: [0, 1], integer: [0, 1]}", "must be a constant; a range"),
        ("{real: [0, 1], step: 2}", "step"),
        ("{real: [0, 1], step: 0}", "step"),
        ("{integer: [0, 9], step: 1.5}", "must be a whole number"),
        ("{log: [1, 9], step: 1}", "only with real or integer"),
        ("{integer: [0, 9], log: true}", "above 0"),
        ("{real: [0, 1], count: 16385}", "from 1 to 16384"),
        ("{permutation: [a]}", "two items or more"),
        ("{permutation: 3, count: 2}", "no step or count"),
    ],
)
def test_a_bad_parameter_is_refused(workspace, parameter, complaint):
    job = json.dumps(job_for(workspace, {"x": "HERE"})).replace('"HERE"', parameter)
    assert complaint in refusal(skerry("check", workspace.write(job)))


def test_reals_are_found_to_twelve_digits(workspace):
    script = "for n, p in requests(): say(abs(p['x'] - 1000 / 7))"
    shown = workspace.run(job_for(workspace, {"x": [-500, 500]}, script, 200))
    assert abs(shown["best"]["solution"]["x"] - 1000 / 7) < 1e-12


def test_choices_need_no_order(workspace):
    draws = random.Random(3)
    costs = [draws.sample(range(12), 12) for _ in range(8)]
    script = f"for n, p in requests(): say(sum(c[m] for c, m in zip({costs}, p['m'])))"
    job = job_for(workspace, {"m": {"choice": list(range(12)), "count": 8}}, script, 40)
    assert workspace.run(job | {"islands": {"demes": 1, "size": 12}})["best"]["fitness"] <= 3


@pytest.mark.parametrize("others, genome", [({"y": 1}, "permutation"), ({"y": [0, 1]}, "float64")])
def test_a_command_finds_the_shortest_tour(workspace, others, genome):
    """Towns on a line, so that the shortest tour is twice its length."""
    script = """
        for n, p in requests():
            say(sum(abs(p["tour"][i] - p["tour"][i - 1]) for i in range(14)))"""
    job = scripted_job(workspace, script, 100, parameters={"tour": {"permutation": 14}} | others)
    best = workspace.run(job)["best"]
    assert best["fitness"] == 26 and sorted(best["solution"]["tour"]) == list(range(14))
    assert f"type: {genome}" in skerry("check", workspace.write(job)).stdout


def test_a_genome_that_does_not_suit_the_parameters_is_refused(workspace):
    job = scripted_job(workspace) | {"genome": {"type": "permutation"}}
    assert "does not suit" in refusal(skerry("check", workspace.write(job)))


def test_a_built_in_problem_starts_from_a_list(workspace):
    job = {"problem": {"type": "onemax", "bits": 70, "start": [69 * [1] + [0]]}}
    best = workspace.run(job | {"stop": {"generations": 1}})["best"]
    assert best["solution"] == 69 * [1] + [0]
