"""Every value belongs to its own point, whatever else a worker prints, and none is waited for in
vain."""

import json
import re
import sys

import pytest
from support.driver import ENVIRONMENT, Workspace, refusal
from support.scripted import logged, scripted_job, wrong_lines

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("clean"))
    return workspace.answer(scripted_job(workspace))


READS_AHEAD = """
    import queue, threading
    lines = queue.Queue()
    def relay():
        for each in requests(): lines.put(each)
        lines.put(None)
    threading.Thread(target=relay).start()
"""

STRAYS = {
    "at start-up": "say(0)\nfor n, p in requests(): say(f(p))",
    "unflushed at start-up": "print(0)\nfor n, p in requests(): say(f(p))",
    "half a line at start-up": "print(7, end='', flush=True)\nfor n, p in requests(): say(f(p))",
    "at each start-up": "say(0); say(f(json.loads(input())))",
    "long before an answer": """
        for n, p in requests():
            if n == 5: say(0); time.sleep(0.2)
            say(f(p))""",
    "long after an answer": """
        for n, p in requests():
            say(f(p))
            if n == 5: time.sleep(0.2); say(0)""",
    "from a child": """
        for n, p in requests():
            if n % 7 == 0: os.system("echo 0")
            say(f(p))""",
    "from a thread": """
        import threading
        threading.Thread(target=time.sleep, args=[60], daemon=True).start()
        for n, p in requests():
            if n == 3: threading.Timer(0.02, say, [0]).start()
            time.sleep(0.005); say(f(p))""",
    "text around each answer": "for n, p in requests(): say('step 1 of 2'); say(f(p)); say('ok')",
    "numbers around a seed": """
        for n, p in requests():
            say(0); say(json.dumps({"fitness": f(p), "seed": p["seed"]})); say(0)""",
    "at the end of input": "for n, p in requests(): say(f(p))\nsay(0)",
    "before a crash": """
        for n, p in requests():
            if n == 6: say(0); sys.exit(3)
            say(f(p))""",
    "while reading ahead": READS_AHEAD
    + """
    for n, p in iter(lines.get, None):
        if n == 5: say(0); time.sleep(0.1)
        say(f(p))""",
    "in place of an answer": """
        for n, p in requests(): say(0 if n == 14 and once("lied") else f(p))""",
    "in place of each first answer": "for n, p in requests(): say(f(p) if n > 1 else -os.getpid())",
}


@pytest.mark.parametrize("stray", STRAYS)
def test_a_stray_line_changes_nothing(workspace, clean, stray):
    assert workspace.answer(scripted_job(workspace, STRAYS[stray])) == clean
    assert not wrong_lines(workspace)


@pytest.mark.parametrize("lines", ["say(0); time.sleep(0.01); say(f(p))", "say(f(p)); say(0)"])
def test_two_numbers_for_every_request_are_refused(workspace, lines):
    done = workspace.attempt(scripted_job(workspace, f"for n, p in requests(): {lines}"))
    assert "one line too many" in refusal(done, 1)
    assert not any("values" in line for line in logged(workspace))


def test_two_numbers_for_some_points_fail_those_alone(workspace):
    script = """
        for n, p in requests():
            if p["x"] < -1: say(0)
            say(f(p))"""
    assert workspace.run(scripted_job(workspace, script))["best"]["fitness"] >= 1
    log = logged(workspace)
    assert [each["outcome"] != "answered" for each in log] == [
        each["solution"]["x"] < -1 for each in log
    ]
    assert not wrong_lines(workspace)


@pytest.mark.parametrize(
    "script",
    [
        READS_AHEAD
        + """
    threading.Thread(target=time.sleep, args=[60], daemon=True).start()
    for n, p in iter(lines.get, None):
        if n == 9: say(0)
        time.sleep(0.01); say(f(p))""",
        "for n, p in requests(): os.write(1, b'0\\n'); print(f(p))",
    ],
    ids=["a line ahead, and never at rest", "unflushed, behind another's number"],
)
def test_answers_that_may_have_shifted_are_withdrawn(workspace, script):
    job = scripted_job(workspace, script, workers=1) | {"checkpoint": {"every": "0.01s"}}
    assert "may belong to other points" in refusal(workspace.attempt(job), 1)
    assert {line["outcome"] for line in logged(workspace)} == {"doubtful"}
    assert not workspace.result.exists()
    assert workspace.run(scripted_job(workspace), "--resume")["workers"]["answered"] == 48


def test_the_best_is_asked_for_twice_and_little_else(workspace):
    script = """
        for n, p in requests():
            with open("asked", "a") as file: print(p["seed"], file=file)
            say(f(p))"""
    best = workspace.run(scripted_job(workspace, script, generations=8, workers=1))["best"]
    asked = (workspace.folder / "asked").read_text().split()
    lines = [line for line in logged(workspace) if line["solution"] == best["solution"]]
    assert lines[0]["repeated"] and asked.count(str(lines[0]["seed"])) == 2
    assert 96 < len(asked) <= 96 + 8


@pytest.mark.parametrize(
    "answer, is_noted",
    [
        ("f(p) + random.Random(p['seed']).random()", False),
        ("f(p) * (1 + 1e-12 * random.random())", False),
        ("f(p) + random.random()", True),
        ("f(p) if once(str(p['seed'])) else 1 / 0", True),
        ("round(f(p)) + (random.random() < 0.7)", None),
    ],
)
def test_a_noisy_worker_is_not_refused(workspace, answer, is_noted):
    script = f"import random\nfor n, p in requests(): say({answer})"
    shown = workspace.run(scripted_job(workspace, script))
    assert shown["generations"] == 4 and 1 <= shown["best"]["fitness"] < 4
    assert is_noted in (None, "cannot be confirmed" in shown["stderr"])


@pytest.mark.parametrize("answer", ["'NaN'", "'-Infinity'", "'*******'", "'[null]'", "''"])
def test_an_answer_that_is_blank_or_not_finite_restarts_nobody(workspace, answer):
    script = f"""
        with open("starts", "a") as file: file.write("+")
        for n, p in requests(): say({answer} if p["x"] < 0 else f(p))"""
    shown = workspace.run(scripted_job(workspace, script))
    failed = sum(line["solution"]["x"] < 0 for line in logged(workspace))
    assert shown["workers"]["bad_answers"] == failed > 0
    assert (workspace.folder / "starts").read_text() == "++"


@pytest.mark.parametrize(
    "line, values",
    [
        ("  1.25D+02  -3.5d-1\t+4. \r", [125, -0.35, 4]),
        ("0.5000-101, 2.0+100,.5Q0", [0.5e-101, 2e100, 0.5]),
        ("[1.0D0, 2, -3e0]", [1, 2, -3]),
        ("{'fitness': [1, 2,], 'constraints': -3, 'note': 'a \"b\"', 'x': None}", [1, 2, -3]),
        (
            r'{"fitness": [1e20, 2], "constraints": [0], "s": "\ud83d\u0000", "x": NaN}',
            [1e20, 2, 0],
        ),
        (f'{{"fitness": [{10**20}, 2], "constraints": [0]}}', [1e20, 2, 0]),
    ],
)
def test_numbers_may_be_in_a_row_and_as_fortran_prints_them(workspace, line, values):
    script = f"for n, p in requests(): say({line!r})"
    workspace.run(scripted_job(workspace, script, 1, goal=["min", "max"], constraints=1))
    assert [each["values"] for each in logged(workspace)] == 12 * [values]


@pytest.mark.parametrize("line", ["1,5", "1 2", "0x10", "3 s", "2024-101"])
def test_other_text_is_no_number(workspace, line):
    job = scripted_job(workspace, f"for n, p in requests(): say({line!r})")
    job["islands"] = {"demes": 1, "size": 4}
    assert f"answered '{line}', but" in refusal(workspace.attempt(job), 1)


@pytest.mark.parametrize(
    "answer",
    ["{'fitness': -9, 'drag': f(p)}", "{'fitness': -9} | ({'drag': f(p)} if n % 3 else {})"],
)
def test_a_named_goal_is_not_replaced_by_fitness(workspace, answer):
    script = f"for n, p in requests(): say(json.dumps({answer}))"
    shown = workspace.run(scripted_job(workspace, script, goal={"drag": "minimise"}))
    assert shown["best"]["fitness"] >= 1 and not wrong_lines(workspace)


@pytest.mark.parametrize(
    "script",
    [
        "for n, p in requests(): print(f(p))",
        "for line in sys.stdin.readlines(): say(f(json.loads(line)))",
        "for n, p in requests(): print(f(p), end='', flush=True)",
    ],
    ids=["no flush", "reads to the end", "no newline"],
)
def test_a_worker_that_waits_for_more_input_is_named_and_still_answers(workspace, script):
    shown = workspace.run(scripted_job(workspace, script, generations=1, workers=1))
    assert "worker 0 of rank 0 has not answered" in shown["stderr"]
    assert shown["workers"]["answered"] == 12 and not wrong_lines(workspace)


def test_a_skipped_answer_fails_that_point(workspace):
    script = "for n, p in requests(): n == 4 and once('skipped') or say(f(p))"
    shown = workspace.run(scripted_job(workspace, script))
    assert shown["workers"]["bad_answers"] == 1 and "without an answer" in shown["stderr"]
    assert not wrong_lines(workspace)


def test_a_slow_worker_is_left_in_peace_and_a_hung_one_is_named(workspace, tmp_path_factory):
    other = Workspace(tmp_path_factory.mktemp("hung"))
    script = "for n, p in requests(): time.sleep({}); say(f(p))"
    other.start(scripted_job(other, script.format("600 * (n == 9)"), workers=1))
    shown = workspace.run(scripted_job(workspace, script.format("6 * (n == 1)"), generations=1))
    assert "of rank" not in shown["stderr"] and shown["workers"]["answered"] == 12
    try:
        other.wait_for("worker 0 of rank 0 has not answered in")
    finally:
        other.started[0].terminate()
        other.started[0].wait()


def test_the_time_limit_ends_a_first_generation_that_gets_no_answers(workspace):
    """Of the four requests that are answered, one repeats the first."""
    script = "for n, p in requests(): time.sleep(600 * (n > 2)); say(f(p))"
    done = workspace.attempt(scripted_job(workspace, script) | {"stop": {"time": "0.2s"}})
    assert "stop.time has passed" in refusal(done, 1) and "the 3 answers" in done.stderr


def test_checkpoints_and_progress_come_within_a_leg(workspace):
    script = "for n, p in requests(): time.sleep(0.02); say(f(p))"
    job = scripted_job(workspace, generations=9, workers=1)
    job["islands"]["interval"] = 10
    wanted = workspace.answer(job)
    scripted_job(workspace, script)
    assert re.search("^generation [2-8]/9", workspace.run(job)["stderr"], re.MULTILINE)
    shown = workspace.run(job | {"checkpoint": {"every": "0.01s"}})
    assert shown["stderr"].count("checkpoint at") == 8 and shown["digest"] == wanted["digest"]
    assert (shown["workers"]["answered"], shown["workers"]["reused"]) == (108, 0)


def test_a_shell_loop_and_a_pipeline_are_workers(workspace, clean):
    job = scripted_job(workspace, STRAYS["long before an answer"])
    job["problem"]["run"] = ["sh", "-c", f"cat | {sys.executable} -SE model.py | cat"]
    assert workspace.answer(job) == clean
    job["problem"]["run"][2] = 'echo 0; while read -r line; do echo "${#line}"; done'
    workspace.run(job)
    for line in logged(workspace):
        assert line["values"] == [len(json.dumps(line["solution"] | {"seed": line["seed"]}))]


@pytest.mark.parametrize("ranks", [None, 2])
def test_workers_get_the_users_environment_and_their_numbers(workspace, ranks):
    script = """
        name = "environment-{SKERRY_RANK}-{SKERRY_WORKER}".format_map(os.environ)
        with open(name, "w") as file: json.dump(dict(os.environ), file)
        for n, p in requests(): say(f(p))"""
    users = ENVIRONMENT | {"SKERRY_RANK": "9", "OMPI_MCA_coll": "^han", "LC_ALL": "C.UTF-8"}
    workspace.run(scripted_job(workspace, script), ranks=ranks, env=users)
    for rank in range(ranks or 1):
        for worker in range(2):
            seen = json.loads((workspace.folder / f"environment-{rank}-{worker}").read_text())
            wanted = users | {"SKERRY_RANK": str(rank), "SKERRY_WORKER": str(worker)}
            by_mpirun = ("ASAN_OPTIONS", "OMPI_MCA_", "PMIX_MCA_", "GFORTRAN_") if ranks else ()
            differing = {name for name, _ in seen.items() ^ wanted.items()}
            assert not [name for name in differing if not name.startswith(by_mpirun)]
            assert seen["OMPI_MCA_coll"] == "^han"


@pytest.mark.gpu
@pytest.mark.parametrize("backend", ["auto", "cuda"])
def test_no_gpu_context_is_held_for_a_commands_workers(workspace, clean, backend):
    script = """
        ranks = f"/proc/{os.getppid()}/fd"
        held = [os.path.realpath(f"{ranks}/{name}") for name in os.listdir(ranks)]
        assert not [path for path in held if "nvidia" in path], held
        assert "CUDA_MODULE_LOADING" not in os.environ
        for n, p in requests(): say(f(p))"""
    users = {name: value for name, value in ENVIRONMENT.items() if name != "CUDA_MODULE_LOADING"}
    job = scripted_job(workspace, script) | {"backend": backend}
    assert workspace.answer(job, env=users) == clean
