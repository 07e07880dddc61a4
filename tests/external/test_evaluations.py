"""`skerry evaluations`: the log as CSV."""

import csv
import io

import pytest
from support.driver import refusal, skerry, small_job
from support.scripted import logged, scripted_job

CIRCUMSTANCES = ["outcome", "seconds", "seed", "generation", "deme", "message"]


def table(workspace):
    done = skerry("evaluations", workspace.result)
    assert done.returncode == 0, done.stderr
    return list(csv.DictReader(io.StringIO(done.stdout)))


def answering(workspace, answer, **problem):
    return scripted_job(workspace, f"for n, p in requests(): say({answer})", 2, **problem)


@pytest.mark.parametrize("ranks", [None, 2])
def test_each_evaluation_has_a_row_with_its_values_and_outputs_by_name(workspace, ranks):
    answer = """json.dumps({"lift": p["y"], "cost": f(p), "constraints": [p["x"]],
        "seed": p["seed"], "mass": 2 * p["x"], "mesh": {"cells": [3, 2**60]}, "ok": True})"""
    goal = {"cost": "minimise", "lift": "maximise"}
    workspace.run(answering(workspace, answer, goal=goal, constraints=1), ranks=ranks)
    rows = table(workspace)
    names = "x y cost lift constraints[0] mass mesh.cells[0] mesh.cells[1] ok"
    assert list(rows[0]) == names.split() + CIRCUMSTANCES
    for row, line in zip(rows, logged(workspace), strict=True):
        x, y = line["solution"].values()
        wanted = [x, y, 1 + (x - 0.5) ** 2 + abs(y), y, x, 2 * x]
        assert [float(row[name]) for name in names.split()[:6]] == wanted
        assert (row["mesh.cells[1]"], row["ok"]) == (str(2**60), "true")


def test_a_failure_has_its_message_and_no_values(workspace):
    workspace.run(answering(workspace, 'f(p) if p["x"] < 0 else sys.exit("too\\nwide")'))
    rows = table(workspace)
    assert {row["outcome"] for row in rows} == {"answered", "crashed"}
    for row in rows:
        assert (float(row["x"]) >= 0) == (row["fitness"] == "") == ("too\nwide" in row["message"])


def test_text_stays_text_and_no_two_columns_have_one_name(workspace):
    parameters = {"x": [0, 1], "y": [0, 1], "=a": {"choice": ['=1+"1",2']}, "deme": [7, 8]}
    answer = 'json.dumps({"fitness": f(p), "x": "@here", "é": "-é", "long": "a" * 3000, "z": -1})'
    workspace.run(answering(workspace, answer, parameters=parameters))
    row = table(workspace)[0]
    assert [row[name] for name in ("'=a", "x_", "é", "z")] == ['\'=1+"1",2', "'@here", "'-é", "-1"]
    assert float(row["deme"]) >= 7 > int(row["deme_"]) and "long" not in row


def test_a_python_dictionary_gives_outputs_and_a_later_row_may_add_a_column(workspace):
    workspace.run(answering(workspace, '{"fitness": f(p)} | ({"late": 0.1} if n > 2 else {})'))
    late = [row["late"] for row in table(workspace)]
    assert late[0] == "" and set(late) == {"", "0.1"}


def test_a_file_is_replaced_only_by_force_and_the_log_never(workspace):
    workspace.run(answering(workspace, "f(p)"))
    words, out = ("evaluations", workspace.result, "-o"), workspace.folder / "all.csv"
    assert skerry(*words, out).stdout == "" and out.read_text() == skerry(*words, "-").stdout
    assert "--force" in refusal(skerry(*words, out))
    assert skerry(*words, out, "--force").returncode == 0
    assert refusal(skerry(*words, f"{workspace.result}.log", "--force")) and logged(workspace)


def test_the_log_of_a_killed_run_is_read_without_a_result(workspace):
    workspace.run(answering(workspace, "f(p)"))
    lines = logged(workspace)
    workspace.result.unlink()
    with open(f"{workspace.result}.log", "a") as log:
        log.write('damaged\n{"generation": 3, "outco')
    assert [float(row["values[0]"]) for row in table(workspace)] == [
        line["values"][0] for line in lines
    ]
    assert "left out 1 damaged line" in skerry("evaluations", workspace.result).stderr


def test_a_result_without_a_log_is_refused_with_the_reason(workspace):
    workspace.run(answering(workspace, "f(p)"))
    (workspace.folder / "out.h5.log").unlink()
    assert "out.h5.log, which is missing" in refusal(skerry("evaluations", workspace.result))
    workspace.run(small_job())
    assert "Only the run of a command" in refusal(skerry("evaluations", workspace.result))
