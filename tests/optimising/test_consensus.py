"""The consensus run, in which many demes of CMA-ES act as one population."""

import h5py
import numpy as np
import pytest
import yaml
from support.driver import refusal, skerry

TERMS = [f"(x{i}-1.5)^2 + 10 - 10*cos(6.283185307179586*(x{i}-1.5))" for i in range(12)]
RASTRIGIN = {"formula": "+".join(TERMS), "dimensions": 12, "bounds": [-5, 5]}
BOWL = {"formula": "(x0 - 1)^2 + 100 * (x0 + x1)^2", "dimensions": 2}


def job_of(problem, generations, demes=32, size=16, **selection):
    return {
        "problem": {"type": "function"} | problem,
        "selection": {"method": "cmaes"} | selection,
        "islands": {"demes": demes, "size": size},
        "stop": {"generations": generations},
        "backend": "cpu",
    }


def copies(workspace):
    with h5py.File(workspace.result) as result:
        return result["demes/consensus"][:]


def test_pooled_demes_find_a_minimum_that_as_many_separate_ones_miss(workspace):
    assert workspace.run(job_of(RASTRIGIN, 150, 64))["best"]["fitness"] < 1e-6
    assert workspace.run(job_of(RASTRIGIN, 150, 64, consensus=False))["best"]["fitness"] > 0.9


def test_a_run_that_finds_the_record_gains_members_and_the_next_reaches_every_deme(workspace):
    workspace.run(job_of(BOWL, 120, demes=37))
    np.testing.assert_equal(copies(workspace)[:, :2], 37 * [[1, 3]])


@pytest.mark.parametrize("formula", ["0 * x0", "log(-1 - x0^2)", "1e300 * x0^8", "sqrt(x0) + x1"])
def test_flat_and_unruly_functions_leave_the_copies_finite(workspace, formula):
    workspace.run(job_of({"formula": formula, "dimensions": 2}, 400, 4, 4, consensus=True))
    assert np.isfinite(copies(workspace)).all()


@pytest.mark.parametrize(
    "setting, wanted",
    [
        ("islands.demes=32", (True, 1)),
        ("islands.demes=31", (False, 10)),
        ("islands.interval=5", (False, 5)),
        ("islands.topology=torus", (False, 10)),
        ("selection.consensus=false", (False, 10)),
    ],
)
def test_it_is_the_default_of_many_demes_that_the_job_does_not_connect(workspace, setting, wanted):
    done = skerry("check", workspace.write(job_of(BOWL, 5)), "--set", setting)
    job = yaml.safe_load(done.stdout)
    assert (job["selection"]["consensus"], job["islands"]["interval"]) == wanted


@pytest.mark.parametrize("setting", ["interval=2", "topology=none", "size=3", "demes=1"])
def test_it_is_refused_where_demes_could_not_keep_in_step(workspace, setting):
    job = workspace.write(job_of(BOWL, 5, consensus=True))
    message = refusal(skerry("check", job, "--set", f"islands.{setting}"))
    assert "selection.consensus: needs islands.interval 1" in message


SHAPES = {
    "restarts": job_of(BOWL, 200, 18, 5, consensus=True, surrogate=True),
    "wider than a warp": job_of({"name": "rosenbrock", "dimensions": 37}, 10, size=35),
    "diagonal": job_of({"name": "rastrigin", "dimensions": 101}, 10, size=4),
}


@pytest.mark.parametrize("backend", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("shape", SHAPES)
def test_the_answer_is_the_same_on_other_ranks_and_after_resuming(workspace, shape, backend):
    job = SHAPES[shape]
    wanted = workspace.answer(job)
    job = job | {"backend": backend}
    workspace.run(job | {"stop": {"generations": job["stop"]["generations"] * 7 // 10}}, ranks=2)
    assert workspace.answer(job, "--resume") == wanted
