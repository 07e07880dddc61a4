"""A run that stops by its target has met it, and one with a time limit plans to keep it."""

import re

import numpy as np
import pytest
from support.driver import refusal, skerry
from support.fitting import NOISE, U, V, write


def lucky_job(workspace, target):
    """A sample of four rows is often fitted far better than the whole table can be."""
    table = write(workspace.folder / "table.csv", u=U, v=V, y=U * V + NOISE)
    return {
        "problem": {"data": str(table), "sample": 4},
        "genome": {"max_nodes": 16},
        "islands": {"demes": 2, "size": 16, "interval": 2},
        "stop": {"target": target, "generations": 40},
        "backend": "cpu",
    }


def test_a_lucky_sample_does_not_meet_the_target(workspace):
    shown = workspace.run(lucky_job(workspace, 0.3))
    assert (shown["stopped_by"], shown["generations"]) == ("generations", 40)
    assert shown["target_met"] is None and shown["best"]["fitness"] > 0.3


def test_a_target_is_met_by_the_answer_at_one_generation_however_the_run_goes(workspace):
    job = lucky_job(workspace, 1.06 * float(np.mean(NOISE**2)))
    job["stop"]["generations"] = 2000
    whole = workspace.answer(job)
    assert whole["stopped_by"] == "target" and whole["best"]["fitness"] <= job["stop"]["target"]
    assert whole["met"] > 6, "the first sample to meet it was not taken at its word"
    assert workspace.answer(job, ranks=2) == whole
    for pause in (3, 8, whole["generations"] - 1):
        workspace.run(job, "--set", f"stop.generations={pause}")
        assert workspace.answer(job, "--resume") == whole


def test_a_balanced_choice_meets_the_target_too(workspace):
    job = lucky_job(workspace, 0.97 * float(np.mean(NOISE**2)))
    del job["problem"]["sample"]
    job |= {
        "genome": {"functions": ["add", "mul", "sin", "max"]},
        "selection": {"model": "balanced"},
    }
    job["stop"]["generations"] = 500
    shown = workspace.run(job)
    assert shown["stopped_by"] == "target" and shown["best"]["fitness"] <= job["stop"]["target"]


def many_classes(workspace, rows):
    x = np.random.default_rng(1).uniform(size=(rows, 2))
    np.save(workspace.folder / "t.npy", np.column_stack([x, np.floor(64 * x[:, 0])]))
    return {"data": str(workspace.folder / "t.npy"), "type": "classification"}


def test_many_classes_are_sampled_to_bound_their_memory(workspace):
    job = {"problem": many_classes(workspace, 20_000), "backend": "cpu"}
    done = skerry("check", workspace.write(job))
    rows = int(re.search(r"sample: (\d+)", done.stdout)[1])
    assert 1000 < rows and rows * 64 * (3 + 64) * 4 < 150e6
    job["problem"]["sample"] = 300
    assert "sample: 300\n" in skerry("check", workspace.write(job)).stdout


@pytest.mark.unsanitized
def test_a_time_limit_that_a_large_table_cannot_keep_is_refused(workspace):
    job = {"problem": many_classes(workspace, 1_000_000) | {"sample": 64}, "backend": "cpu"}
    job |= {"islands": {"demes": 1, "size": 8}, "stop": {"time": "1ms"}}
    done = workspace.attempt(job, "--threads", 1, "--quiet")
    assert "too short" in refusal(done) and not workspace.result.exists()


@pytest.mark.unsanitized
def test_fit_samples_a_table_that_is_too_tall_for_its_time_and_resumes_so(workspace):
    x = np.random.default_rng(1).uniform(size=(90_000, 1))
    np.save(workspace.folder / "t.npy", np.column_stack([x, 3 * x]))
    words = ["fit", workspace.folder / "t.npy", "-o", workspace.result, "--resume", "--threads", 1]
    for stop in ("{time: 2s, generations: 1}", "{time: 9h, generations: 2}"):
        done = skerry(*words, "--set", "backend=cpu", "--set", f"stop={stop}")
        assert done.returncode == 0, done.stderr
        assert re.search(r"sample: \d+", skerry("show", workspace.result, "--job").stdout)
