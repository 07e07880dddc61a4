"""Workers on a system that hides what they are doing, as sandboxes and some kernels do."""

import os
import subprocess
import sys

import pytest
from support.driver import ENVIRONMENT, ROOT
from support.scripted import logged, scripted_job, wrong_lines

# The sanitizers' runtime is inside the program, and its calls come before preloaded ones.
pytestmark = pytest.mark.unsanitized

ALL, CHILDREN = "/proc/@([0-9]*|thread-self/*)", "/proc/*/children"


@pytest.fixture(scope="module")
def hiding(tmp_path_factory):
    library = tmp_path_factory.mktemp("hiding") / "hidden_proc.so"
    compiler = [os.environ.get("CC", "cc"), "-D_GNU_SOURCE", "-shared", "-fPIC"]
    subprocess.run(
        [*compiler, ROOT / "tests" / "programs" / "hidden_proc.c", "-o", library], check=True
    )
    return lambda pattern: ENVIRONMENT | {"LD_PRELOAD": str(library), "HIDDEN_PROC": pattern}


@pytest.mark.parametrize("hidden", [ALL, CHILDREN, "/proc/*/syscall", "/proc/*/io"])
def test_a_simulator_under_a_script_gives_right_answers(workspace, hiding, hidden):
    script = """
        for n, p in requests():
            with open("deck", "w") as file: json.dump(p, file)
            time.sleep(0.003)
            with open("deck") as file: say(f(json.load(file)))"""
    run = ["sh", "-c", f"{sys.executable} -SE model.py; true"]
    shown = workspace.run(scripted_job(workspace, script, run=run), env=hiding(hidden))
    assert shown["workers"]["answered"] == 48 and not wrong_lines(workspace)
    assert "of its own" in shown["stderr"]


def test_text_before_an_answer_is_passed_over(workspace, hiding):
    script = "for n, p in requests(): say('solving'); time.sleep(0.02); say(f(p))"
    shown = workspace.run(scripted_job(workspace, script, generations=2), env=hiding(ALL))
    assert shown["workers"]["answered"] == 24 and not wrong_lines(workspace)


def test_a_blank_answer_fails_that_point(workspace, hiding):
    script = "for n, p in requests(): say('' if n == 3 and once('blank') else f(p))"
    workspace.run(scripted_job(workspace, script, generations=1), env=hiding(ALL))
    assert [line["outcome"] for line in logged(workspace)].count("bad answer") == 1
    assert not wrong_lines(workspace)


def test_a_worker_that_does_not_flush_is_told_to(workspace, hiding):
    job = scripted_job(workspace, "for n, p in requests(): print(f(p))", workers=1)
    process = workspace.start(job, env=hiding(ALL))
    workspace.wait_for("worker 0 of rank 0")
    process.terminate()
    process.wait()
    assert "flushes its output" in workspace.log.read_text()
