"""Evaluations that hang or are slow, and defaults that keep the workers busy."""

import csv
import json
import signal

import pytest
import yaml
from skerry.reader.evaluations import Evaluations
from support.driver import refusal, skerry, wait_until
from support.scripted import logged, scripted_job

pytestmark = pytest.mark.slow

# One call waits until 12 more have begun, which takes several more generations.
STRAGGLES = """
    for n, p in requests():
        with open("calls", "a") as file: file.write(json.dumps(p) + "\\n")
        if p["seed"] == int(open("straggler").read()):
            calls = len(open("calls").readlines())
            while len(open("calls").readlines()) < calls + 12: time.sleep(0.01)
            open("passed", "w").close()
            {then}
        say(f(p))
"""
GRID = {"x": {"integer": [-30, 30]}, "y": {"integer": [-30, 30]}}


def job_with(workspace, script, seed, **problem):
    """One deme of four, which could not pass a straggler if it had to wait."""
    (workspace.folder / "calls").write_text("")
    (workspace.folder / "straggler").write_text(str(seed))
    keys = {"workers": 3, "timeout": "4s", "confirm": False, "shared": ["calls", "passed"]}
    job = scripted_job(workspace, script, 60, **keys | problem)
    return job | {"islands": {"demes": 1, "size": 4}}


def late_seed(workspace):
    """The first of generation 8, by which enough have answered for a guess."""
    lines = [line for line in logged(workspace) if line["generation"] == 8]
    return min(lines, key=lambda line: line["slot"])["seed"]


def resolved(workspace, job):
    done = skerry("check", workspace.write(job))
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)


@pytest.mark.parametrize(
    "keys, ranks", [({}, None), ({"confirm": True}, 2), ({"repeatable": True}, None)]
)
def test_a_deme_goes_on_past_a_hang_and_gives_the_answer_of_one_that_waits(workspace, keys, ranks):
    keys = keys | {"parameters": GRID}
    workspace.run(job_with(workspace, STRAGGLES.format(then="pass"), 0, **keys))
    seed = late_seed(workspace)
    crashes = STRAGGLES.replace("+ 12", "- 1").format(then="os._exit(1)")
    wanted = workspace.answer(job_with(workspace, crashes, seed, **keys))
    (workspace.folder / "passed").unlink()
    hangs = STRAGGLES.format(then="time.sleep(300)")
    assert workspace.answer(job_with(workspace, hangs, seed, **keys), ranks=ranks) == wanted
    assert (workspace.folder / "passed").exists()
    places = [(line["generation"], line["slot"]) for line in logged(workspace)]
    assert len(places) == len(set(places))


@pytest.mark.parametrize("keys", [{}, {"repeatable": True}, {"goal": ["minimise", "maximise"]}])
def test_a_straggler_that_answers_is_used_as_if_all_had_waited(workspace, keys):
    script = STRAGGLES.format(then="pass")
    script = script.replace("say(f(p))", "say(f(p), p['x'])") if "goal" in keys else script
    keys = keys | {"timeout": "8s"}
    wanted = workspace.answer(job_with(workspace, script, 0, **keys))
    job = job_with(workspace, script, late_seed(workspace), **keys)
    assert workspace.answer(job) == wanted
    assert 240 < len(logged(workspace)) <= 240 + 48


def test_a_generous_timeout_costs_no_evaluation(workspace):
    script = "for n, p in requests(): time.sleep(1.5 * (n == 20 and once('slow'))); say(f(p))"
    workspace.run(job_with(workspace, script, 0, timeout="60s", shared=["slow"]))
    assert (workspace.folder / "slow").exists() and len(logged(workspace)) == 240


def test_a_wrong_guess_costs_a_fifth_of_the_budget_at_most_and_is_accounted_for(workspace):
    script = STRAGGLES.format(then="time.sleep(1)")
    workspace.run(job_with(workspace, script, 0))
    shown = workspace.run(job_with(workspace, script, late_seed(workspace), timeout="8s"))
    extra = shown["workers"]["answered"] - 240
    assert 0 < extra == shown["workers"]["abandoned"] <= 48
    rows = list(csv.DictReader(skerry("evaluations", workspace.result).stdout.splitlines()))
    assert [row["outcome"] for row in rows].count("abandoned") == extra
    assert len({row["seed"] for row in rows if row["outcome"] == "answered"}) == 240
    assert len(Evaluations(workspace.result, 1, 0, 2).failed) == 240


def end_beyond_a_straggler(workspace, number, then):
    """Gives the job, the straggler's seed, and the answer of a run that has no straggler."""
    script = STRAGGLES.replace("+ 12", "- 1")
    script = script.format(then=f"os.path.exists('resumed') or time.sleep(300); {then}")
    wanted = workspace.answer(job_with(workspace, script, 0))
    seed = late_seed(workspace)
    job = job_with(workspace, script, seed, timeout="10s")
    workspace.result.unlink()
    (workspace.folder / "out.h5.log").unlink()
    run = workspace.start(job)
    wait_until(lambda: len(logged(workspace)) == 31 + 48)
    run.send_signal(number)
    run.wait()
    (workspace.folder / "resumed").touch()
    return job, seed, wanted


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_run_that_is_ended_beyond_a_straggler_repeats_nothing_else(workspace, number):
    job, seed, _ = end_beyond_a_straggler(workspace, number, "os._exit(1)")
    assert workspace.run(job, "--resume")["generations"] == 60
    calls = (workspace.folder / "calls").read_text().splitlines()
    assert len(calls) == 241 and json.loads(calls[80])["seed"] == seed


def test_a_straggler_may_answer_after_resuming(workspace):
    job, _, wanted = end_beyond_a_straggler(workspace, signal.SIGKILL, "pass")
    shown = workspace.run(job, "--resume")
    assert shown["digest"] == wanted["digest"] and "another job" not in shown["stderr"]
    assert 0 < shown["workers"]["abandoned"] == shown["workers"]["answered"] - 240
    again = workspace.run(job | {"stop": {"generations": 61}}, "--resume")
    assert again["workers"]["abandoned"] == shown["workers"]["abandoned"]


def test_a_target_ends_a_long_interval_as_it_does_a_short_one(workspace):
    job = scripted_job(workspace) | {"stop": {"target": 1.001, "generations": 500}}
    short, long = ({"islands": {"demes": 1, "size": 4, "interval": i}} for i in (10, 1000))
    wanted = workspace.answer(job | short)
    assert workspace.answer(job | long) == wanted and wanted["stopped_by"] == "target"
    assert len(logged(workspace)) == 4 * wanted["generations"]


@pytest.mark.parametrize(
    "workers, budget, demes, size",
    [(2, 1000, 1, 6), (12, 1000, 1, 12), (32, 1000, 1, 32), (32, 40, 1, 20), (32, 5000, 3, 27)],
)
def test_the_workers_that_a_job_asks_for_get_points(workspace, workers, budget, demes, size):
    problem = scripted_job(workspace, workers=workers)["problem"]
    islands = resolved(workspace, {"problem": problem, "stop": {"evaluations": budget}})["islands"]
    assert (islands["demes"], islands["size"]) == (demes, size)


@pytest.mark.parametrize("has_result", [True, False])
def test_other_workers_resume_with_the_demes_of_the_first(workspace, has_result):
    job = {"problem": scripted_job(workspace, workers=5)["problem"], "stop": {"evaluations": 60}}
    wanted = workspace.answer(job)
    workspace.run(job | {"stop": {"evaluations": 30}})
    if not has_result:
        workspace.result.unlink()
    assert workspace.answer(job, "--resume", "--set", "problem.workers=1") == wanted
    assert len(logged(workspace)) == 60


def test_workers_that_have_been_idle_are_told_of_more_demes(workspace):
    script = "for n, p in requests(): time.sleep(10.5 * once('slow')); say(f(p))"
    job = scripted_job(workspace, script, 2, workers=4, confirm=False)
    said = workspace.run(job)["stderr"]
    assert "have been busy for 2" in said and "with islands.size: 6 would" in said


def test_a_refused_resume_names_the_keys_of_its_own_problem(workspace):
    job = scripted_job(workspace)
    workspace.run(job)
    said = refusal(workspace.attempt(job | {"seed": 2}, "--resume"))
    assert "problem.gpus, " in said and "islands.weights" in said and "table" not in said


def test_a_simulator_that_runs_once_is_passed_too(workspace):
    script = 'case $2 in *[01]0) eval "$3";; esac; echo "$1"'
    problem = {"type": "command", "once": True, "parameters": {"x": [0, 1]}, "confirm": False}
    problem |= {"workers": 4, "timeout": "2s"}

    def job(fault):
        run = ["sh", "-c", script, "sh", "{x}", "{seed}", fault]
        return {"problem": problem | {"run": run}, "stop": {"evaluations": 100}}

    assert workspace.answer(job("exit 1")) == workspace.answer(job("sleep 300"))
    generations = [line["generation"] for line in logged(workspace)]
    assert generations != sorted(generations)
