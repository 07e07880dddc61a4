"""Problems whose fitness comes from worker processes."""

import json
import os
import resource
import signal
import sys
from collections import Counter
from pathlib import Path

import h5py
import pytest
from support.driver import ROOT, refusal, skerry, wait_until
from support.scripted import logged, scripted_job

resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


def job_for(workspace, *faults, generations=12, **problem):
    """The last word marks this test's workers."""
    run = [
        sys.executable,
        "-SI",
        str(ROOT / "tests" / "programs" / "worker.py"),
        *faults,
        f"of={workspace.folder}",
    ]
    usual = {
        "type": "command",
        "run": run,
        "parameters": {"x": [-4, 4], "y": [-4, 4]},
        "workers": 2,
    }
    islands = {"demes": 3, "size": 6, "interval": 4}
    return {
        "problem": usual | problem,
        "islands": islands,
        "stop": {"generations": generations},
        "backend": "cpu",
    }


def lines_of(path):
    text = path.read_text() if path.exists() else ""
    return [json.loads(line) for line in text.splitlines(keepends=True) if line.endswith("\n")]


def log_of(workspace):
    return lines_of(workspace.folder / "out.h5.log")


def best_of(lines):
    return min((each for each in lines if "values" in each), key=lambda each: each["values"])


def workers_of(workspace):
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [int(path.parent.name)] * path.read_bytes().endswith(
                f"of={workspace.folder}\0".encode()
            )
        except OSError:
            continue
    return found


def test_workers_and_ranks_give_one_answer(workspace):
    job = job_for(workspace)
    wanted = workspace.answer(job, "--set", "problem.workers=1")
    assert wanted["best"]["fitness"] < 0.01 and set(wanted["best"]["solution"]) == {"x", "y"}
    assert workspace.answer(job, "--set", "problem.workers=5") == wanted
    assert workspace.answer(job, "--set", "problem.workers=1", ranks=4) == wanted
    assert workspace.shown()["workers"]["count"] == 4 and not workers_of(workspace)
    with h5py.File(workspace.result) as result:
        spans = {key: item[:] for key, item in result["timeline"].items()}
    evaluating = spans["kinds"][spans["kind"]] == b"evaluate"
    assert evaluating.sum() == 12 * 18 and set(spans["worker"][evaluating]) == {1, 2, 3, 4}
    workspace.run(job | {"stop": {"generations": 6}})
    assert workspace.answer(job, "--resume", "--set", "problem.timeout=9s") == wanted


def test_parameters_have_their_kinds_and_each_evaluation_its_own_seed(workspace):
    parameters = {
        "x": [0.1, 0.7],
        "far": [1e9, 1e9 + 1],
        "rate": {"log": [1e-6, 1]},
        "count": {"integer": [-2, 3]},
        "kind": {"choice": ["a b", 7, "08", "1.0", 'q"', True]},
    }
    job = job_for(workspace, "trace=trace", parameters=parameters, generations=2)
    shown = workspace.run(job | {"islands": {"size": 25}})
    requests = lines_of(workspace.folder / "trace")
    seen = {name: [each[name] for each in requests] for name in requests[0]}
    assert len(set(seen["seed"])) == shown["evaluations"] == 400 and max(seen["seed"]) < 2**31
    assert min(seen["x"]) == 0.1 and 0.69 < max(seen["x"]) <= 0.7
    assert len(set(seen["far"])) > 200 and 1e9 <= min(seen["far"]) < max(seen["far"]) <= 1e9 + 1
    assert all(type(value) is float for value in seen["x"] + seen["far"] + seen["rate"])
    assert 0.3 < sum(1e-6 <= rate < 1e-3 for rate in seen["rate"]) / 400 < 0.7
    assert {repr(value) for value in seen["count"]} == {"-2", "-1", "0", "1", "2", "3"}
    assert set(seen["kind"]) == {"a b", 7, "08", "1.0", 'q"', True}
    assert shown["best"]["solution"] in [each["solution"] for each in log_of(workspace)]


def test_crashes_hangs_and_bad_answers_score_worst_and_the_search_goes_on(workspace):
    job = job_for(workspace, "crash=5", "hang=1", "babble=2", timeout="1.5s", workers=4)
    shown = workspace.run(job | {"stop": {"evaluations": 280}})
    assert shown["best"]["fitness"] < 0.01 and not workers_of(workspace)
    assert (shown["stopped_by"], shown["evaluations"]) == ("evaluations", 270)
    log = log_of(workspace)
    ways = 5 * ["crashed"] + ["timed out"] + 2 * ["bad answer"] + 92 * ["answered"]
    assert [each["outcome"] for each in log] == [ways[each["seed"] % 100] for each in log]
    counts = Counter(each["outcome"] for each in log)
    names = {
        "answered": "answered",
        "crashed": "crashes",
        "timed out": "timeouts",
        "bad answer": "bad_answers",
    }
    assert counts == {outcome: shown["workers"][name] for outcome, name in names.items()}
    assert len(counts) == 4 and shown["stderr"].count("the mesh has folded") == 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "fault, complaint",
    [
        ("crash=100", "signal 6 (Aborted); it said:\nthe mesh has folded"),
        ("answer=[x, y]", "it needs 1 number for fitness"),
        ("answer=float('nan')", "answered 'NaN', but it has no finite number"),
        ("answer={'fitness': x, 'seed': 1}", "it was asked about the seed"),
        ("answer=print(x) or y", "one line too many"),
    ],
)
def test_a_run_in_which_everything_fails_stops_with_the_workers_message(
    workspace, fault, complaint
):
    job = job_for(workspace, fault) | {"islands": {"demes": 1, "size": 4}}
    for words in ([], [], ["--resume"]):
        done = workspace.attempt(job, *words)
        assert "all 12 evaluations have failed" in refusal(done, 1) and complaint in done.stderr
    assert not workspace.result.exists() and not workers_of(workspace)


def test_a_worker_may_end_after_any_answer(workspace):
    shown = workspace.run(job_for(workspace, "quit=5", generations=2))
    assert (shown["workers"]["answered"], shown["workers"]["crashes"]) == (36, 0)


@pytest.mark.slow
@pytest.mark.parametrize("ending, ranks", [("SIGKILL", None), ("SIGTERM", None), ("SIGUSR1", 2)])
def test_a_stopped_run_repeats_no_logged_evaluation_and_leaves_no_worker(workspace, ending, ranks):
    job = job_for(workspace, "trace=trace", "sleep=0.0005", "crash=2", "child=1", generations=14)
    process = workspace.start(job, ranks=ranks)
    wait_until(lambda: len(log_of(workspace)) > 100, 0.02)
    process.send_signal(getattr(signal, ending))
    assert process.wait() == (-9 if ending == "SIGKILL" else 0)
    wait_until(lambda: not workers_of(workspace))
    logged, trace = log_of(workspace), workspace.folder / "trace"
    if ending == "SIGKILL":
        assert "add --resume" in refusal(workspace.attempt(job))
        with (workspace.folder / "out.h5.log").open("a") as log:
            log.write('{"generation": 9, "de')
    elif len(logged) < 14 * 18:
        whole = Counter(each["generation"] for each in logged)
        shown = workspace.shown()
        assert shown["status"] == "interrupted"
        assert whole[shown["generations"]] == 18
        unsaved = [each for each in logged if each["generation"] == shown["generations"] + 1]
        assert len(unsaved) < 18 or not best_of(unsaved)["repeated"]
    assert len({each["seed"] for each in lines_of(trace)}) - len(logged) <= 2 * (ranks or 1)
    trace.unlink()
    resumed = workspace.answer(job, "--resume")
    again = {each["seed"] for each in lines_of(trace)}
    confirmed = {each["seed"] for each in log_of(workspace) if each.get("repeated")}
    assert not again & {each["seed"] for each in logged if each.get("repeated")}
    assert again & {each["seed"] for each in logged} <= confirmed
    assert len(again | {each["seed"] for each in logged}) == len(log_of(workspace)) == 14 * 18
    assert resumed == workspace.answer(job_for(workspace, "crash=2", generations=14))


def test_a_signal_or_the_time_limit_does_not_wait_for_a_hung_worker(workspace):
    process = workspace.start(job_for(workspace, "hang=100", "trace=trace"), "--force")
    wait_until(lambda: len(lines_of(workspace.folder / "trace")) == 2)
    os.kill(process.pid, signal.SIGINT)
    assert process.wait() == 0 and not workspace.result.exists() and not workers_of(workspace)
    job = job_for(workspace, "answer=x * x if x * x > 1e-4 else __import__('time').sleep(300)")
    shown = workspace.run(job | {"stop": {"time": "0.5s"}})
    assert shown["stopped_by"] == "time" and not workers_of(workspace)


def test_constraints_come_before_a_maximised_fitness(workspace):
    answer = "answer={'gain': x + y, 'constraints': [x * x + y * y - 2, -x], 'note': None}"
    job = job_for(workspace, answer, goal={"gain": "maximise"}, constraints=2)
    job["selection"] = {"method": "differential"}  # whose demes keep their feasible points
    shown = workspace.run(job | {"stop": {"target": 1.99, "generations": 200}})
    x, y = shown["best"]["solution"].values()
    assert x * x + y * y <= 2 and 1.99 <= shown["best"]["fitness"] == x + y
    assert shown["generations"] == -(-shown["target_met"]["generation"] // 4) * 4
    with h5py.File(workspace.result) as result:
        assert (
            result["fitness/best"][:].max() == x + y and abs(result["fitness/mean"][-1]).max() < 3
        )
    shown = workspace.run(job_for(workspace, "answer=[x, 1 + y * y]", constraints=1))
    assert shown["best"]["fitness"] is None and 1 <= shown["details"]["violation"] < 1.01
    assert "no solution meets the constraints" in shown["stderr"]


def test_several_objectives_have_their_own_goals(workspace):
    answer = "answer={'fitness': [x, x * x + y * y], 'constraints': x - 3}"
    goal = {"reach": "max", "effort": "min"}
    shown = workspace.run(job_for(workspace, answer, goal=goal, constraints=1, generations=25))
    assert shown["objective_names"] == list(goal) and " effort " in shown["stdout"]
    points = [each["objectives"] for each in shown["front"]]
    assert len(points) > 20 and points == sorted(points, reverse=True) and 2.8 < points[0][0] <= 3
    for each in shown["front"]:
        x, y = each["solution"].values()
        assert each["objectives"] == [x, x * x + y * y]


@pytest.mark.parametrize(
    "keys, complaint",
    [
        ({"run": "python3 model.py"}, "as a list"),
        ({"run": ["no-such-simulator"]}, "no program 'no-such-simulator' on the PATH"),
        ({"run": ["./job.yaml"]}, "no executable file"),
        ({"parameters": None}, "needs 1 to 1000 parameters"),
        ({"parameters": {"seed": [0, 1]}}, "seed is taken"),
        ({"parameters": {"x": {"log": [0, 1]}}}, "above 0"),
        ({"parameters": {"x": {"integer": [0, 1.5]}}}, "whole numbers"),
        ({"parameters": {"x": {"whole": [0, 1]}}}, "{integer: [1, 8]}"),
        ({"goal": "best"}, "minimise or maximise"),
    ],
)
def test_a_bad_command_is_refused(workspace, keys, complaint):
    assert complaint in refusal(skerry("check", workspace.write(job_for(workspace, **keys))))


def test_too_few_evaluations_for_one_generation_are_refused(workspace):
    job = job_for(workspace) | {"stop": {"evaluations": 17}}
    assert "the first generation alone takes 18" in refusal(workspace.attempt(job))


def test_a_deme_that_was_held_up_gets_the_free_workers_first(workspace):
    script = """
        def count(): return len(open("out.h5.log").readlines())
        for n, p in requests():
            if count() >= 40 and once("held"):
                while count() < 110: time.sleep(0.001)
            time.sleep(0.005)
            say(f(p))
    """
    job = scripted_job(workspace, script, generations=10, confirm=False, shared=["held"])
    job["selection"] = {"method": "differential"}
    job["islands"] = {"demes": 6, "size": 6, "interval": 10}
    workspace.run(job)
    lines = logged(workspace)
    held = max(i for i, line in enumerate(lines) if line["generation"] == 2)
    assert sum(line["deme"] == lines[held]["deme"] for line in lines[held + 1 : held + 9]) >= 4
