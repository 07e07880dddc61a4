"""A run of several targets gives one answer, however it is spread, scored or stopped."""

import h5py
import numpy as np
import pytest
from support.driver import BUILD, ENVIRONMENT
from support.fitting import write

RANDOM = np.random.default_rng(8)
X, Y = RANDOM.uniform(1, 3, (2, 1200))


@pytest.fixture
def job(workspace):
    """The targets have three, one and two blocks of rows, and unlike scales and losses."""
    rows = np.arange(len(X))
    table = write(
        workspace.folder / "table.csv",
        x=X,
        y=Y,
        a=X * Y + X,
        b=np.where(rows % 3 == 0, 1e4 * X / (X + Y), np.nan),
        c=np.where(rows % 2 == 0, X * X - Y, np.nan),
    )
    return {
        "problem": {"data": str(table), "target": ["a", "b", "c"], "loss": ["mse", "mae", "mse"]},
        "genome": {"max_nodes": 20, "fit_rows": 64, "fit_steps": 2, "simplify": False},
        "islands": {"demes": 2, "size": 24, "interval": 2, "migrants": 2},
        "stop": {"generations": 7},
        "backend": "cpu",
    }


def answer(workspace, job, *words, **options):
    found = workspace.answer(job, "--threads", "1", *words, **options)
    return found | {"targets": workspace.shown()["targets"]}


@pytest.mark.parametrize("sample", [None, 500])
def test_it_resumes_on_other_numbers_of_ranks(workspace, job, sample):
    job["problem"]["sample"] = sample
    whole = answer(workspace, job)
    workspace.run(job | {"stop": {"generations": 3}}, ranks=2)
    job["islands"]["placement"] = "scattered"
    assert answer(workspace, job, "--resume", ranks=4) == whole


@pytest.mark.parametrize("split", ["individuals", "rows"])
def test_helper_ranks_score_their_leaders_target(workspace, job, split):
    job["islands"]["demes"] = 1
    assert answer(workspace, job | {"split": split}, ranks=5) == answer(workspace, job)


@pytest.mark.parametrize("sample", [None, 500])
def test_compiled_programs_run_on_their_own_targets_rows(workspace, job, sample):
    """With tests/programs/emulated_jit.c in place of a GPU and nvJitLink."""
    job["problem"]["sample"] = sample
    job["islands"] |= {"demes": 3, "size": 8}
    job["stop"]["generations"] = 3
    emulated = {
        "program": BUILD / "tests" / "emulated_jit",
        "env": ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": ""},
    }
    wanted = answer(workspace, job)
    assert (
        answer(workspace, job | {"backend": "auto", "evaluator": "compile"}, **emulated) == wanted
    )
    assert workspace.shown()["evaluator"] == "compile"


def test_it_stops_only_once_every_target_has_met_the_target(workspace, job):
    job["problem"] |= {"target": ["c", "a"], "loss": "mse"}
    job["stop"] = {"generations": 200, "target": 1e-8}
    whole = answer(workspace, job)
    with h5py.File(workspace.result) as result:
        best = result["fitness/best"][:]
    firsts = (best.reshape(len(best), 2, 2).min(axis=2) <= 1e-8).argmax(axis=0) + 1
    assert firsts.min() < firsts.max() == whole["met"]
    assert whole["stopped_by"] == "target" and whole["best"]["fitness"] <= 1e-8
    workspace.run(job | {"stop": job["stop"] | {"generations": int(firsts.min())}})
    assert answer(workspace, job, "--resume", ranks=3) == whole


def test_a_run_is_not_stagnant_while_any_target_gains(workspace, job):
    """The worse target is noise, which these functions cannot fit."""
    noise = 100 * np.random.default_rng(1).normal(size=len(X))
    table = write(workspace.folder / "two.csv", x=X, y=Y, noise=noise, a=np.sin(X * Y) / X)
    job["problem"] = {"data": str(table), "target": ["noise", "a"]}
    job["stop"] = {"generations": 100, "stagnation": 4}
    whole = answer(workspace, job)
    with h5py.File(workspace.result) as result:
        best = np.minimum.accumulate(result["fitness/best"][:, 2:].min(axis=1))
    assert whole["stopped_by"] == "stagnation"
    assert best[-1] == pytest.approx(best[-5], rel=2e-4)
    workspace.run(job | {"stop": job["stop"] | {"generations": 3}})
    assert answer(workspace, job, "--resume") == whole


@pytest.mark.gpu
@pytest.mark.parametrize("evaluator", ["interpret", "compile"])
def test_a_gpu_gives_the_cpus_answer(workspace, job, evaluator):
    on_gpu = answer(workspace, job | {"backend": "cuda", "evaluator": evaluator})
    assert on_gpu == answer(workspace, job)
