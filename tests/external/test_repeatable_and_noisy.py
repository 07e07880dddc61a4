"""Commands that say how their values depend on the seed."""

import json
import os
import signal
import statistics

import pytest
from support.driver import refusal, wait_until
from support.scripted import logged, scripted_job

RECORD = """
    import random
    def record(p, value):
        with open("calls", "a") as file: file.write(json.dumps(p | {"value": value}) + "\\n")
        say(value)
    for n, p in requests():
"""
TWELVE = {"x": {"integer": [-1, 2]}, "y": {"choice": [2.5, 0, -1]}}
NOISY = "record(p, f(p) + random.Random(p['seed']).gauss(0, 1))"


def job_that(workspace, step, generations, **problem):
    (workspace.folder / "calls").write_text("")
    return scripted_job(
        workspace, f"{RECORD}        {step}", generations, shared=["calls"], **problem
    )


def calls(workspace):
    return [json.loads(line) for line in (workspace.folder / "calls").read_text().splitlines()]


def has_no_repeats(workspace):
    points = [(call["x"], call["y"]) for call in calls(workspace)]
    return len(points) == len(set(points))


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_repeatable_point_is_evaluated_once_and_the_answer_is_unchanged(workspace, ranks):
    step = "time.sleep(0.005); record(p, f(p) if p['x'] < 2 else float('nan'))"
    plain = workspace.run(job_that(workspace, step, 6, parameters=TWELVE, workers=6))
    job = job_that(workspace, step, 6, parameters=TWELVE, workers=6, repeatable=True)
    shown = workspace.run(job, ranks=ranks)
    assert has_no_repeats(workspace) and len(logged(workspace)) == len(calls(workspace)) <= 12
    assert shown["digest"] == plain["digest"]
    assert shown["workers"]["cached"] == shown["evaluations"] - len(calls(workspace))


@pytest.mark.parametrize("has_result", [True, False])
def test_a_resumed_run_knows_the_earlier_points(workspace, has_result):
    grid = {"x": {"integer": [-4, 4]}, "y": {"choice": [2.5, 0, -1, 1e-7]}}
    job = job_that(workspace, "record(p, f(p))", 12, parameters=grid, repeatable=True)
    whole = workspace.run(job)["digest"]
    (workspace.folder / "calls").write_text("")
    workspace.run(job | {"stop": {"generations": 2}})
    if not has_result:
        workspace.result.unlink()
    assert workspace.run(job, "--resume")["digest"] == whole and has_no_repeats(workspace)


def test_another_jobs_log_is_not_cached(workspace):
    job = job_that(workspace, "record(p, f(p))", 3, parameters=TWELVE, repeatable=True)
    workspace.run(job)
    workspace.result.unlink()
    job["problem"]["run"].append("--finer")
    workspace.run(job, "--resume")
    assert not has_no_repeats(workspace)


def test_a_run_that_has_seen_every_point_can_be_stopped(workspace):
    job = job_that(workspace, "record(p, f(p))", 10**9, parameters=TWELVE, repeatable=True)
    assert (
        workspace.run(job | {"stop": {"time": 0.5, "generations": 10**9}})["stopped_by"] == "time"
    )


@pytest.mark.parametrize("sign", [1, -1])
def test_a_noisy_best_is_the_mean_of_fresh_evaluations(workspace, sign):
    step = NOISY.replace("f(p)", f"{sign} * f(p)")
    goal = "minimise" if sign > 0 else "maximise"
    shown = workspace.run(job_that(workspace, step, 100, noisy=True, goal=goal))
    best, made = shown["best"], calls(workspace)
    fresh = made[-best["samples"] :]
    values = [call["value"] for call in fresh]
    assert len({call["seed"] for call in made}) == len(made) <= 1.1 * shown["evaluations"]
    assert all({"x": call["x"], "y": call["y"]} == best["solution"] for call in fresh)
    assert best["samples"] == 60 and best["fitness"] == pytest.approx(statistics.mean(values))
    assert best["error"] == pytest.approx(statistics.stdev(values) / 60**0.5)
    assert "standard error" in shown["stdout"] and "lucky" not in shown["stderr"]


def test_the_luckiest_draw_does_not_choose_the_point(workspace):
    step = "record(p, [1, 3][p['x']] - (1000 if p['x'] and once('luck') else 0))"
    job = job_that(workspace, step, 4, noisy=True, parameters={"x": {"integer": [0, 1]}})
    job["problem"]["shared"].append("luck")
    job["stop"]["generations"] = 100
    best = workspace.run(job)["best"]
    assert (best["solution"], best["fitness"], best["error"]) == ({"x": 0}, 1, 0)


def test_a_noisy_best_is_the_same_on_any_ranks_and_after_resuming(workspace):
    job = job_that(workspace, NOISY, 30, noisy=True)
    whole = workspace.run(job)["best"]
    workspace.run(job | {"stop": {"generations": 28}})
    assert workspace.run(job, "--resume", ranks=2)["best"] == whole


def test_a_noisy_mean_that_breaks_a_constraint_is_not_reported_as_feasible(workspace):
    step = "say(f(p), 1 + random.Random(p['seed']).gauss(0, 1))"
    shown = workspace.run(job_that(workspace, step, 50, noisy=True, constraints=1))
    assert shown["best"]["fitness"] is None and 0.4 < shown["details"]["violation"] < 1.6


def test_an_interrupted_noisy_run_says_that_its_best_is_one_draw(workspace):
    process = workspace.start(job_that(workspace, NOISY, 10**9, noisy=True))
    wait_until(lambda: len(logged(workspace)) > 50)
    os.kill(process.pid, signal.SIGINT)
    process.wait()
    assert "lucky draw" in workspace.log.read_text() and "error" not in workspace.shown()["best"]


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ({"repeatable": True}, "both noisy and repeatable"),
        ({"goal": ["min", "min"]}, "one objective"),
    ],
)
def test_noise_is_refused_where_it_cannot_be_measured(workspace, problem, message):
    assert message in refusal(workspace.attempt(scripted_job(workspace, noisy=True, **problem)))
