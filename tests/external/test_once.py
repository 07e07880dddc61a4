"""Commands that are started for each evaluation, in a folder of their own."""

import json
import os
import shutil
import signal
import sys

import pytest
from support.driver import ROOT, Workspace, refusal, skerry, wait_until
from support.scripted import logged, wrong_lines

SOLVE = """awk -v x="$1" -v y="$2" \
'BEGIN { printf "%.17g\\n", 1 + (x - 0.5) ^ 2 + (y < 0 ? -y : y) }'"""
WITH_FILES = {"run": ["./sim.sh"], "templates": ["case/in.dat"], "answer": "out.dat"}


@pytest.fixture
def case(tmp_path):
    (tmp_path / "job" / "case").mkdir(parents=True)
    (tmp_path / "job" / "case" / "in.dat").write_text("{x} {y}\n")
    return Workspace(tmp_path / "job")


def job_of(case, script=SOLVE, **problem):
    (case.folder / "sim.sh").write_text(f"#!/bin/sh\n{script}\n")
    (case.folder / "sim.sh").chmod(0o755)
    usual = {
        "type": "command",
        "once": True,
        "run": ["./sim.sh", "{x}", "{y}"],
        "parameters": {"x": [-3, 3], "y": [-3, 3]},
        "workers": 3,
    }
    return {
        "problem": usual | problem,
        "selection": {"method": "differential"},
        "islands": {"demes": 2, "size": 6},
        "stop": {"generations": 2},
    }


def job_with_files(case):
    return job_of(case, f"set -- $(cat case/in.dat)\n{SOLVE} >>out.dat", **WITH_FILES)


def copies(case):
    return list(case.folder.parent.glob(".skerry-*"))


@pytest.mark.slow
def test_the_example_finds_the_longest_shot_from_a_short_job(tmp_path):
    folder = shutil.copytree(ROOT / "examples" / "once", tmp_path / "once")
    assert len((folder / "cannon.yaml").read_text().splitlines()) < 12
    quick = f"problem.run=[{sys.executable}, -SE, cannon.py]"
    done = skerry("run", folder / "cannon.yaml", "-o", folder / "out.h5", "--set", quick)
    assert done.returncode == 0, done.stderr
    assert Workspace(folder).shown()["best"]["fitness"] > 3500


def test_values_in_arguments_give_an_answer_on_the_last_line(case):
    shown = case.run(job_of(case, f"echo 7; echo solving; {SOLVE}; echo"))
    assert shown["workers"]["answered"] == 24 and not wrong_lines(case) and not copies(case)


def test_fixed_file_names_give_one_answer_on_any_ranks_and_leave_the_folder_alone(case):
    (case.folder / "out.dat").write_text("-5\n")
    job = job_with_files(case)
    assert case.run(job)["digest"] == case.run(job, ranks=2)["digest"]
    assert sum("values" in line for line in logged(case)) == 24 and not wrong_lines(case)
    assert (case.folder / "out.dat").read_text() == "-5\n" and not copies(case)
    assert (case.folder / "case" / "in.dat").read_text() == "{x} {y}\n"


def test_each_folder_is_new_and_relative_paths_lead_where_they_did(case):
    (case.folder.parent / "outside.txt").write_text("1")
    (case.folder / "restart.dat").write_text("old")
    script = "set -e; test ! -e mark; touch mark; grep -q 1 ../outside.txt; grep -q old restart.dat"
    shown = case.run(job_of(case, f"{script}; echo new >restart.dat; {SOLVE}"))
    assert shown["workers"]["answered"] == 24
    assert (case.folder / "restart.dat").read_text() == "old"


def test_values_stay_text(case):
    text = "a b; touch made $(touch made) '{x}' \"é\\"
    (case.folder / "case" / "in.dat").write_text('{"v": {x}, ${HOME} {{x}} { } {word} {seed}')
    seen = case.folder / "seen"
    seen.touch()
    script = 'printf "%s\\n" "$#|$1|$(cat case/in.dat)" >>seen; echo 1'
    problem = {
        "run": ["./sim.sh", "--word={word}"],
        "templates": ["case/in.dat"],
        "shared": ["seen"],
        "parameters": {"x": {"integer": [4, 5]}, "word": {"choice": [text]}},
    }
    case.run(job_of(case, script, **problem))
    assert set(seen.read_text().splitlines()) == {
        f'1|--word={text}|{{"v": {line["solution"]["x"]}, ${{HOME}} {{x}} {{ }} {text} '
        + str(line["seed"])
        for line in logged(case)
    }


@pytest.mark.parametrize(
    ("problem", "template", "message"),
    [
        (WITH_FILES, "1 2\n", "case/in.dat names no parameter"),
        (WITH_FILES, "{x} {z}\n", "{z} names no parameter"),
        ({"run": ["./sim.sh", "{width}"]}, "", "{width} names no parameter"),
        ({"run": ["./sim.sh"]}, "", "names no parameter"),
        ({"templates": ["missing.dat"]}, "", "cannot read"),
        ({"templates": ["case/../../in.dat"]}, "", "within problem.folder"),
        ({"templates": "case/in.dat"}, "", "must be a list"),
        ({"answer": "/tmp/out.dat"}, "", "within problem.folder"),
        ({"once": False, "answer": "out.dat"}, "", "needs `once: true`"),
        (
            {"run": ["sh", "-c", "echo {x}"], "parameters": {"x": {"choice": ["1", "1; ls"]}}},
            "",
            "a shell would run {x} as code",
        ),
        (
            WITH_FILES | {"parameters": {"x": {"choice": ["$(ls)"]}}},
            "#!/bin/sh\necho {x}\n",
            "a shell would run {x} as code",
        ),
    ],
)
def test_mistakes_are_refused(case, problem, template, message):
    (case.folder / "case" / "in.dat").write_text(template)
    assert message in refusal(case.attempt(job_of(case, **problem)))


def test_a_large_input_must_be_shared(case):
    with (case.folder / "mesh.bin").open("w") as mesh:
        mesh.truncate(300 << 20)
    done = case.attempt(job_of(case))
    assert done.returncode and "mesh.bin" in done.stderr and "problem.shared" in done.stderr
    job = job_of(case, f"test -s mesh.bin && {SOLVE}", shared=["mesh.bin"])
    assert case.run(job)["workers"]["answered"] == 24 and not copies(case)


@pytest.mark.parametrize(
    ("fault", "outcome", "message"),
    [
        ("echo -9 >out.dat; exit 3", "crashed", "status 3"),
        ("exit 0", "bad answer", "no file out.dat"),
        ("echo diverged >out.dat; exit 0", "bad answer", "'diverged'"),
        ("sleep 100", "timed out", "did not end in 1 s"),
    ],
)
def test_a_failure_scores_worst_and_its_folder_is_kept(case, fault, outcome, message):
    script = f"set -- $(cat case/in.dat)\ncase $1 in -2*) echo oh >&2; {fault};; esac\n"
    shown = case.run(job_of(case, f"{script}{SOLVE} >out.dat", timeout=1, workers=6, **WITH_FILES))
    failed = next(line for line in logged(case) if line["solution"]["x"] < -2)
    assert failed["outcome"] == outcome and message in failed["message"]
    kept = case.folder / failed["message"].split("kept as ")[1].split(";")[0]
    assert float((kept / "case" / "in.dat").read_text().split()[0]) == failed["solution"]["x"]
    assert (kept / "skerry-stderr.txt").read_text() == "oh\n"
    assert shown["best"]["fitness"] >= 1 and not copies(case)


def test_a_killed_run_repeats_no_answer_and_its_folders_are_removed(case):
    hold = case.folder.parent / "hold"
    hold.touch()
    is_held = "test -e ../hold && test $(wc -l <../job/out.h5.log) -ge 4"
    job = job_of(case, f"{is_held} && touch mine && sleep 100; {SOLVE}")
    process = case.start(job)
    wait_until(lambda: sum((copy / "mine").exists() for copy in copies(case)) == 3)
    os.kill(process.pid, signal.SIGKILL)
    process.wait()
    hold.unlink()
    before = len(logged(case))
    shown = case.run(job, "--resume")
    assert shown["workers"]["reused"] == before and len(logged(case)) == 24
    assert not copies(case) and not (case.folder / "mine").exists()


def test_a_run_is_not_resumed_with_an_edited_template(case):
    job = job_with_files(case)
    case.run(job)
    (case.folder / "case" / "in.dat").write_text("{y} {x}\n")
    job["stop"]["generations"] = 3
    assert "has changed" in refusal(case.attempt(job, "--resume"))


def test_extra_outputs_are_logged(case):
    case.run(job_of(case, f"echo '{json.dumps({'fitness': 1, 'steps': 40})}'"))
    assert all(line["outputs"] == {"steps": 40} for line in logged(case))
