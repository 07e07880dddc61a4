"""Workers whose simulators write files of one name."""

import os
import sys
import time

import pytest
from support.driver import Workspace, skip_unless_it_works, wait_until
from support.scripted import logged, scripted_job, wrong_lines

SIMULATE = """
    def simulate(name, p):
        with open(name, "w") as file: json.dump(p, file)
        time.sleep(0.003)
        with open(name) as file: return f(json.load(file))
"""
WAYS = {
    "in the folder": "say(simulate('deck', p))",
    "left by an earlier run": "say(simulate('old.deck', p))",
    "in a subfolder": "say(simulate('case/system/deck', p))",
    "in a new subfolder": "os.makedirs('a/b', exist_ok=True); say(simulate('a/b/deck', p))",
    "removed each time": "value = simulate('deck', p); os.remove('deck'); say(value)",
    "in a folder that is removed": "os.mkdir('run'); value = simulate('run/deck', p); "
    "os.remove('run/deck'); os.rmdir('run'); say(value)",
    "beside the script": "say(simulate(os.path.dirname(os.path.realpath(__file__)) + '/deck', p))",
    "only later": "say(simulate('deck', p) if n > 5 else f(p))",
    "by a full path": "say(simulate(os.environ['CASE'] + '/deck', p))",
    "numbered, by a full path": "say(simulate(os.environ['CASE'] + '/fort.10', p))",
    "named by its worker": "say(simulate('{CASE}/{SKERRY_RANK}-{SKERRY_WORKER}'.format_map("
    "os.environ), p))",
    "named by its seed": "say(simulate(os.environ['CASE'] + f\"/{p['seed']:09}\", p))",
}


@pytest.fixture
def case(tmp_path):
    (tmp_path / "job" / "case" / "system").mkdir(parents=True)
    (tmp_path / "job" / "old.deck").write_text("{}")
    return Workspace(tmp_path / "job")


def job_that(case, step, **problem):
    script = SIMULATE + f"    os.environ['CASE'] = {str(case.folder)!r}\n"
    return scripted_job(case, f"{script}    for n, p in requests(): {step}", **problem)


def is_tidy(case):
    return not list(case.folder.parent.rglob(".skerry-*"))


@pytest.mark.parametrize("way", WAYS)
def test_files_of_one_name_give_right_answers(case, way):
    shown = case.run(job_that(case, WAYS[way], workers=4))
    assert shown["workers"]["answered"] == 48 and not wrong_lines(case) and is_tidy(case)
    assert ("take turns" in shown["stderr"]) == way.endswith("by a full path")


@pytest.mark.parametrize("way", ["in the folder", "numbered, by a full path"])
def test_ranks_do_not_share_them_either(case, way):
    shown = case.run(job_that(case, WAYS[way], workers=1), ranks=3)
    assert shown["workers"]["answered"] == 48 and not wrong_lines(case) and is_tidy(case)


def test_workers_move_apart_after_a_crash_even_if_the_other_has_written_nothing(case):
    """Making a folder writes no bytes. The first worker answers only once Skerry has seen the
    second crash, which that one shows by a link outside the watched folder."""
    script = """
    crashed = os.path.join(os.path.dirname(CASE), "crashed")
    def has_crashed():
        return os.path.islink(crashed) and not os.path.exists(crashed)
    for n, p in requests():
        try: os.mkdir("run")
        except FileExistsError:
            os.symlink(f"/proc/{os.getpid()}", crashed)
            os._exit(1)
        while not has_crashed(): time.sleep(0.01)
        os.rmdir("run")
        say(f(p))""".replace("CASE", repr(str(case.folder)))
    shown = case.run(scripted_job(case, script, generations=1))
    assert "a folder of its own" in shown["stderr"]
    assert (shown["workers"]["answered"], shown["workers"]["crashes"]) == (12, 0)


def test_two_runs_in_one_folder_do_not_share_them(case):
    job = job_that(case, WAYS["in the folder"], workers=1)
    other = Workspace(case.folder)
    other.result = case.folder / "other.h5"
    process = other.start(job | {"seed": 2, "stop": {"time": "2m"}})
    try:
        other.wait_for("generation")
        case.run(job)
    finally:
        process.terminate()
        process.wait()
    assert not wrong_lines(case) and is_tidy(case)


def test_inputs_are_found_and_outputs_are_left_for_the_user(case):
    (case.folder.parent / "above").write_text("1")
    (case.folder / "case" / "below").write_text("1")
    (case.folder / "helper.py").write_text("ONE = 1\n")
    (case.folder / "history").write_text("")  # a file first made after the move is the worker's own
    script = f"""{SIMULATE}
    import helper
    for n, p in requests():
        one = helper.ONE * int(open("../above").read()) * int(open("case/below").read())
        value = simulate("deck", p)
        with open("history", "a") as file: print(p["seed"], file=file)
        with open(f"case/{{p['seed']}}.out", "w") as file: print(value, file=file)
        with open(f"{{p['seed']}}.out", "w") as file: print(value, file=file)
        say(one * value)
    with open("farewell", "w") as file: file.write(os.environ["SKERRY_WORKER"])"""
    job = scripted_job(case, script, run=[sys.executable, "-SE", str(case.folder / "model.py")])
    assert "a folder of its own" in case.run(job)["stderr"] and is_tidy(case)
    history = (case.folder / "history").read_text().split()
    for line in logged(case):
        assert str(line["seed"]) in history
        for folder in (case.folder, case.folder / "case"):
            assert [float((folder / f"{line['seed']}.out").read_text())] == line["values"]
    farewells = [case.folder / "farewell", *case.folder.glob("skerry-workers/*/farewell")]
    assert {path.read_text() for path in farewells} == {"0", "1"}
    assert not wrong_lines(case) and not [
        path for path in case.folder.iterdir() if path.is_symlink()
    ]


@pytest.mark.parametrize("option, padding", [("-r", 0), ("-a", 2 << 20)])
def test_a_copy_of_a_template_is_not_the_template(case, option, padding):
    """The second template is first used when the workers have moved."""
    decks = [case.folder / name / "system" / "deck" for name in ("case", "later")]
    for deck in decks:
        deck.parent.mkdir(parents=True, exist_ok=True)
        deck.write_text(" " * padding)
    step = (
        f"os.system('rm -rf run; cp {option} %s run' % ('later' if n > 3 else 'case')); "
        "say(simulate('run/system/deck', p))"
    )
    shown = case.run(job_that(case, step, generations=2))
    assert [deck.read_text() == " " * padding for deck in decks] == [True, True]
    assert shown["workers"]["answered"] == 24 and "take turns" not in shown["stderr"]
    assert not wrong_lines(case) and is_tidy(case)


@pytest.mark.parametrize("path, is_named", [("'../template'", True), ("'..' + '/template'", False)])
def test_nor_is_a_copy_of_one_in_an_unwritable_parent(case, path, is_named):
    deck = case.folder.parent / "template" / "deck"
    deck.parent.mkdir()
    deck.write_text("precious")
    (case.folder.parent / "above").write_text("1")
    step = (
        f"os.system('rm -rf run; cp -r %s run' % ({path})); "
        "say(simulate('run/deck', p) * int(open('..' + '/above').read()))"
    )
    case.folder.parent.chmod(0o555)
    try:
        wrapper = ["unshare", "--user"] if os.geteuid() == 0 else []  # root may write anywhere
        skip_unless_it_works(*wrapper, "true")
        done = case.attempt(job_that(case, step, generations=2), wrapper=wrapper)
    finally:
        case.folder.parent.chmod(0o755)
    assert f"{case.folder}/.skerry-worker-" in done.stderr and deck.read_text() == "precious"
    assert not wrong_lines(case) and is_tidy(case) and os.listdir(deck.parent) == ["deck"]
    assert (sum("values" in line for line in logged(case)) == 24) == is_named


def test_a_file_that_one_worker_prepares_for_all_reaches_them(case):
    script = f"""{SIMULATE}
    import fcntl
    with open("prepared", "a") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        if not os.path.getsize("prepared"):
            with open("mesh", "w") as file: file.write("1")
            print("yes", file=mark, flush=True)
    for n, p in requests(): say(simulate("deck", p) * int(open("mesh").read()))"""
    assert case.run(scripted_job(case, script))["workers"]["answered"] == 48
    assert not wrong_lines(case) and is_tidy(case)


def texts_of(case, name):
    return [path.read_text() for path in case.folder.rglob(name) if not path.is_dir()]


def test_bringing_files_back_overwrites_none(case):
    for name in ("case/results", "plots"):
        (case.folder / name).write_text("precious")
    script = f"""{SIMULATE}
    for n, p in requests(): say(simulate("case/deck", p))
    if n > 2:
        os.rename("case/results", "case/results.bak")
        with open("case/results", "w") as file: file.write("new")
        os.remove("plots"); os.mkdir("plots")
        with open("plots/last", "w") as file: file.write("drawn")"""
    case.run(scripted_job(case, script))
    assert (case.folder / "case" / "results").read_text() == "new"
    assert "precious" in texts_of(case, "skerry-workers/*/case/results")
    assert texts_of(case, "plots") == ["precious"] and set(texts_of(case, "last")) == {"drawn"}
    assert os.listdir(case.folder.parent) == ["job"] and is_tidy(case)


def test_what_the_user_changes_during_a_run_stays_so(case):
    edited, removed = case.folder / "plot.py", case.folder / "case" / "system" / "old.py"
    for path in (edited, removed):
        path.write_text("before")
    os.utime(edited, 2 * (time.time() + 3600,))  # as from a host whose clock is ahead
    os.utime(removed, (0, 0))
    process = case.start(job_that(case, WAYS["in the folder"]) | {"stop": {"time": "2m"}})
    case.wait_for("a folder of its own")
    edited.write_text("after")
    removed.unlink()
    removed.parent.rmdir()
    process.terminate()
    process.wait()
    assert texts_of(case, "plot.py") == ["after"] and edited.read_text() == "after"
    assert not removed.parent.exists() and is_tidy(case)


def test_the_next_run_brings_back_the_files_of_one_that_was_killed(case):
    step = "value = simulate('deck', p); open(f\"{p['seed']}.out\", 'w').close(); say(value)"
    job = job_that(case, step)
    process = case.start(job | {"stop": {"time": "2m"}})
    wait_until(lambda: len(logged(case)) > 20)
    process.kill()
    process.wait()
    assert not is_tidy(case)
    case.run(job, "--resume")
    assert all((case.folder / f"{line['seed']}.out").exists() for line in logged(case))
    assert is_tidy(case) and not wrong_lines(case)


@pytest.mark.parametrize(
    "step, problem",
    [
        ("print(n, file=open('notes', 'a'), flush=True); say(f(p))", {}),
        ("say(simulate('deck', p))", {"workers": 1}),
        ("simulate(f'cache{os.getpid()}', p); say(f(p))", {"shared": ["cache*"]}),
    ],
)
def test_workers_stay_in_the_jobs_folder_if_they_can(case, step, problem):
    step = f"assert os.getcwd() == os.environ['CASE']; {step}"
    shown = case.run(job_that(case, step, **problem))
    assert shown["workers"]["answered"] == 48 and "of its own" not in shown["stderr"]


def test_another_programs_files_do_not_move_them(case):
    process = case.start(job_that(case, "time.sleep(0.005); say(f(p))"))

    def is_done():
        (case.folder / "plot").write_text("new")
        return (case.folder / "plot").read_text() and process.poll() is not None

    wait_until(is_done)
    assert process.returncode == 0 and "of its own" not in case.log.read_text()
