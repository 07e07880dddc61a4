"""skerry-scale, and its BBOB functions."""

import json
import subprocess
import sys

import pytest
from skerry_bench.scale.cli import build_plugin
from support.driver import ENVIRONMENT, ROOT, SKERRY, TIMEOUT

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]


def test_the_functions_are_those_of_ioh(workspace):
    ioh = pytest.importorskip("ioh")
    build_plugin("cpu", workspace.folder / "bbob.so")
    for function in range(15, 25):
        problem = {"type": "plugin", "library": "bbob.so", "genes": 40, "bounds": [-5, 5]}
        job = {"problem": problem | {"options": [function, 2]}, "stop": {"generations": 1}}
        best = workspace.run(job | {"islands": {"demes": 1, "size": 2}, "backend": "cpu"})["best"]
        theirs = ioh.get_problem(function, 2, 40)
        assert best["fitness"] == pytest.approx(theirs(best["solution"]) - theirs.optimum.y, 1e-3)


def test_the_target_is_the_hardest_that_most_seeds_reach_and_a_miss_costs_the_limit(tmp_path):
    path = tmp_path / "scale.json"
    few = {"1": [5], "2": [5, 50], "3": [5, 100, 150]}
    many = {"1": [1, 10], "2": [1, 10], "3": [1, 10]}
    path.write_text(json.dumps({"tai40a: 8 demes": few, "tai40a: 128 demes": many}))
    command = [
        sys.executable,
        ROOT / "tools/bench/skerry-scale",
        tmp_path,
        path,
        "--skerry",
        SKERRY,
    ]
    command += "--cases qap --seeds 1 2 3".split()
    done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, timeout=TIMEOUT)
    assert done.stdout.splitlines()[1:3] == [
        "tai40a\t1.9\t8\t100\t2 of 3\t1.00",
        "tai40a\t1.9\t128\t10\t3 of 3\t10.00",
    ]
