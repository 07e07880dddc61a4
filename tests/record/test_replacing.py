"""What --force and --resume do with an earlier run, and with code that has been edited."""

import os
import shutil
import signal
import subprocess
import sys

import pytest
from support.driver import ROOT, Workspace, refusal, small_job, wait_until
from support.scripted import logged, scripted_job
from support.stored import FORMATS, copy_inputs

HANGS = (
    "for n, p in requests(): time.sleep(600 * (n > {} and os.path.exists('hang'))); say(9 + f(p))"
)


def kept(workspace):
    return [path.read_bytes() for path in (workspace.result, workspace.folder / "out.h5.log")]


def force_until(workspace, job, answers, ending):
    (workspace.folder / "hang").touch()
    process = workspace.start(job, "--force")
    wait_until(lambda: len(logged(workspace, ".log.new")) >= answers)
    process.send_signal(ending)
    process.wait()
    (workspace.folder / "hang").unlink()


def test_a_forced_run_with_a_typo_loses_nothing(workspace):
    job = scripted_job(workspace)
    wanted = workspace.answer(job | {"stop": {"generations": 6}})
    workspace.run(job)
    before = kept(workspace)
    typo = ["--set", f"problem.run=[{sys.executable}, -S, modle.py]"]
    assert "modle.py" in workspace.attempt(job, "--force", *typo).stderr
    assert kept(workspace) == before
    assert workspace.answer(job | {"stop": {"generations": 6}}, "--resume") == wanted
    assert len(logged(workspace)) == 72 and not logged(workspace, ".log.new")


def test_a_forced_run_that_has_only_failed_takes_no_checkpoint(workspace):
    workspace.run(scripted_job(workspace))
    before = kept(workspace)
    job = scripted_job(workspace, "for n, p in requests(): time.sleep(0.05); say('nan')", workers=1)
    job |= {"islands": {"demes": 1, "size": 4}, "checkpoint": {"every": "0.01s"}}
    failed = workspace.attempt(job, "--force")
    assert "evaluations have failed" in failed.stderr and "checkpoint at" not in failed.stderr
    assert kept(workspace) == before


@pytest.mark.parametrize("ending, answers", [(signal.SIGINT, 3), (signal.SIGKILL, 30)])
@pytest.mark.parametrize("resumed", ["old", "new"])
def test_a_forced_run_that_ends_early_loses_nothing_and_is_never_mixed_with_the_old(
    workspace, ending, answers, resumed
):
    script = HANGS.format(answers + 3)
    wanted = {"new": workspace.answer(scripted_job(workspace, script))}
    wanted["old"] = workspace.answer(scripted_job(workspace))
    workspace.run(scripted_job(workspace, generations=2))
    before = kept(workspace)
    force_until(workspace, scripted_job(workspace, script, workers=1), answers, ending)
    assert kept(workspace) == before
    job = scripted_job(workspace, script) if resumed == "new" else scripted_job(workspace)
    assert workspace.answer(job, "--resume") == wanted[resumed]
    assert workspace.shown()["workers"]["reused"] >= (answers if resumed == "new" else 0)
    for line in logged(workspace):
        x, y = line["solution"].values()
        assert line["values"] == [9 * (resumed == "new") + (1 + (x - 0.5) ** 2 + abs(y))]
    assert len(logged(workspace)) == 48 and not logged(workspace, ".log.new")


def test_a_forced_run_that_is_interrupted_sets_the_old_one_aside(workspace):
    workspace.run(scripted_job(workspace))
    before = kept(workspace)
    force_until(workspace, scripted_job(workspace, HANGS.format(20), workers=1), 16, signal.SIGINT)
    assert workspace.shown()["status"] == "interrupted" and len(logged(workspace)) < 48
    aside = [workspace.folder / name for name in ("out.h5.old", "out.h5.old.log")]
    assert [path.read_bytes() for path in aside] == before


@pytest.mark.parametrize("is_begun", [False, True])
def test_an_early_signal_loses_no_result_of_programs(workspace, is_begun):
    workspace.run(small_job())
    before = workspace.result.read_bytes()
    job = small_job() | {"stop": {"time": "2m"}}
    if is_begun:
        process = workspace.start(job, "--force")
        workspace.wait_for("generation")
        process.send_signal(signal.SIGINT)
    else:  # while it reads the job
        os.mkfifo(pipe := workspace.folder / "slow.yaml")
        text = workspace.write(job).read_text()
        workspace.write = lambda _: pipe
        process = workspace.start(job, "--force")
        with pipe.open("w") as file:
            process.send_signal(signal.SIGINT)
            file.write(text)
    assert process.wait() == 0
    assert (workspace.folder / ("out.h5" + ".old" * is_begun)).read_bytes() == before


@pytest.mark.parametrize("has_result", [True, False])
@pytest.mark.parametrize("edited", ["model.py", "physics/drag.py", "mesh.sh"])
def test_edited_code_is_refused_on_resuming(workspace, edited, has_result):
    (workspace.folder / "physics").mkdir()
    (workspace.folder / "physics" / "drag.py").write_text("")
    (workspace.folder / "mesh.sh").write_text("true\n")
    script = "from physics import drag\nos.system('sh mesh.sh')\nfor n, p in requests(): say(f(p))"
    job = scripted_job(workspace, script)
    workspace.run(job)
    if not has_result:
        workspace.result.unlink()
    with (workspace.folder / edited).open("a") as file:
        file.write("# changed\n")
    assert f"{edited} has changed" in refusal(workspace.attempt(job, "--resume"))
    job["problem"]["code"] = []
    assert workspace.run(job | {"stop": {"generations": 5}}, "--resume")["generations"] == 5


def test_outputs_and_generated_scripts_are_no_edits_but_listed_files_are(workspace):
    script = """
        open("step.sh", "w").write(f"echo {os.getpid()}")
        open(sys.argv[1], "a").write("+")
        for n, p in requests(): say(f(p))"""
    job = scripted_job(workspace, script, workers=1)
    job["problem"]["run"].append("notes.txt")
    workspace.run(job)
    workspace.run(job)
    assert workspace.run(job | {"stop": {"generations": 5}}, "--resume")["generations"] == 5
    job["problem"]["code"] = ["notes.txt"]
    workspace.run(job)
    assert "notes.txt has changed" in refusal(workspace.attempt(job, "--resume"))


@pytest.mark.parametrize("slow", [False, True])
def test_a_rebuilt_plugin_is_refused_on_resuming_and_a_renamed_one_is_not(workspace, slow):
    def build(name, level):
        source = ROOT / "tests" / "programs" / "plugin.c"
        words = [
            "cc",
            "-shared",
            "-fPIC",
            level,
            f"-I{ROOT / 'include'}",
            source,
            "-lm",
            "-o",
            name,
        ]
        subprocess.run(words, cwd=workspace.folder, check=True)
        problem = {"type": "plugin", "library": name, "genes": 3, "bounds": [0, 1], "slow": slow}
        return {"problem": problem, "islands": {"size": 6}, "stop": {"generations": 3}}

    workspace.run(job := build("one.so", "-O0"), "--set", "stop.generations=2")
    (workspace.folder / "one.so").rename(workspace.folder / "two.so")
    assert workspace.run(job, "--resume", "--set", "problem.library=two.so")["generations"] == 3
    assert "two.so has changed" in refusal(workspace.attempt(build("two.so", "-O1"), "--resume"))


def test_a_moved_folder_keeps_its_log(tmp_path):
    (tmp_path / "here").mkdir()
    here, there = Workspace(tmp_path / "here"), Workspace(tmp_path / "there")
    digest = here.run(job := scripted_job(here))["digest"]
    here.result.unlink()
    here.folder.rename(there.folder)
    shown = there.run(job, "--resume")
    assert (shown["workers"]["reused"], shown["digest"]) == (48, digest)


def test_a_released_log_is_reused_after_its_folder_has_moved(workspace):
    copy_inputs(workspace.folder, with_plugin=False)
    for suffix in ("h5", "h5.log"):
        shutil.copy(FORMATS / "format-2" / f"command.{suffix}", workspace.folder / f"out.{suffix}")
    job = (workspace.folder / "command.yaml").read_text()
    shown = workspace.run(job, "--resume", "--set", "stop.generations=5")
    assert (shown["workers"]["reused"], len(logged(workspace))) == (12, 60)
