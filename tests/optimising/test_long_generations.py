"""Defaults that would make a generation too long for stop.time are lowered at the first start."""

import random

import pytest
import yaml
from support.driver import refusal, skerry

NOTE = "too long for stop.time"


def qap_job(workspace, size, seconds, **keys):
    draw = random.Random(size)
    rows = (" ".join(str(draw.randrange(100)) for _ in range(size)) for _ in range(2 * size))
    (workspace.folder / "qap.dat").write_text("\n".join([str(size), *rows]))
    problem = {"type": "qap", "data": "qap.dat"}
    return {"problem": problem, "backend": "cpu", "stop": {"time": f"{seconds}s"}} | keys


def settled(workspace, job):
    """The demes, their size and the steps of local search, for two threads; and the notes."""
    done = skerry("check", workspace.write(job), "--threads", 2)
    assert done.returncode == 0, done.stderr
    job = yaml.safe_load(done.stdout)
    found = job["islands"]["demes"], job["islands"]["size"], job["genome"].get("local_search")
    return found, done.stderr


def test_a_job_with_time_enough_keeps_its_defaults(workspace):
    found, notes = settled(workspace, qap_job(workspace, 100, 600))
    assert found == (8, 256, 20) and NOTE not in notes


def test_the_population_gives_way_first_and_then_the_local_search(workspace):
    (demes, size, sweeps), notes = settled(workspace, qap_job(workspace, 100, 3))
    assert demes * size <= 32 and sweeps == 20 and f"islands.size={size}" in notes
    (demes, size, sweeps), notes = settled(workspace, qap_job(workspace, 300, 3))
    assert demes * size == 8 and 0 < sweeps < 20 and f"local_search={sweeps}" in notes


def test_what_the_job_gives_is_kept_and_still_suits(workspace):
    given = {"islands": {"demes": 8, "size": 256}, "genome": {"local_search": 20}}
    found, notes = settled(workspace, qap_job(workspace, 100, 3, **given))
    assert found == (8, 256, 20) and NOTE not in notes
    keys = {"islands": {"shape": [2, 3]}, "selection": {"elite": 40}}
    (demes, size, _), _ = settled(workspace, qap_job(workspace, 100, 3, **keys))
    assert (demes, size) == (6, 64)


@pytest.mark.parametrize(
    "problem",
    [
        {"type": "function", "name": "weierstrass", "dimensions": 10_000},
        {"type": "onemax", "bits": 1_000_000},
        {"formula": "x * x", "inputs": {"x": [0, 1]}, "rows": 200_000},
    ],
)
def test_any_problem_with_long_generations_gets_fewer_individuals(workspace, problem):
    job = {"problem": problem, "backend": "cpu", "stop": {"time": "2s"}}
    (demes, size, _), _ = settled(workspace, job)
    assert demes * size <= 512


def test_the_lowered_job_is_the_one_that_all_ranks_run_and_that_resumes(workspace):
    job = qap_job(workspace, 60, 5) | {"stop": {"time": "5s", "generations": 1}}
    assert NOTE in workspace.run(job, "--threads", 1, ranks=2)["stderr"]
    resumed = workspace.answer(job | {"stop": {"generations": 2}}, "--resume")
    stored = yaml.safe_load(skerry("show", workspace.result, "--job").stdout)
    assert stored["islands"]["size"] < 256 and workspace.answer(stored) == resumed


def test_a_lowered_job_still_protects_its_own_file(workspace):
    path = workspace.write(qap_job(workspace, 100, 1))
    assert path.name in refusal(skerry("run", path, "-o", path, "--force"))
