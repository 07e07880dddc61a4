"""Jobs as people write them."""

import pytest
from support.driver import ENVIRONMENT, refusal, skerry, small_job


def resolved(workspace, job, *settings, **options):
    done = skerry("check", workspace.write(job), *(f"--set={own}" for own in settings), **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_either_spelling_gives_one_job(workspace):
    job = {"problem": {"type": "function", "formula": "x0", "dimensions": 1}}
    assert "goal: maximise" in resolved(workspace, job, "problem.goal=Maximize")
    others = [
        "problem.standardise=No",
        "islands.migrants_per=neighbor",
        "selection.method=cellular",
    ]
    text = resolved(workspace, small_job(), *others, "selection.neighborhood=C9")
    for line in ("standardize: false", "migrants_per: neighbour", "neighbourhood: C9"):
        assert line in text


@pytest.mark.parametrize("clock, plain", [("00:01:30", "90"), ("0-00:02", "2m"), ("1-01", "25h")])
def test_a_time_may_be_written_as_for_slurm(workspace, clock, plain):
    """`fit` sizes its demes for the time."""
    (table := workspace.folder / "t.csv").write_text("a,y\n1,2\n2,5\n3,4\n")

    def islands(time):
        words = ["--time", time, "--threads=1", "--set=stop.generations=1", "--set=islands.size=4"]
        assert skerry("fit", table, "-o", workspace.result, "--force", *words).returncode == 0
        return skerry("show", workspace.result, "--job").stdout

    assert islands(clock) == islands(plain) != islands("1s")


@pytest.mark.parametrize("time", ["1:30", "01:75:00", "1:2:3:4", "00:00:00", "1-"])
def test_a_time_in_doubt_is_refused(workspace, time):
    done = skerry("check", workspace.write(small_job()), f"--set=stop.time={time}")
    assert "with all three parts" in refusal(done)


def test_a_path_may_start_at_home(workspace):
    (home := workspace.folder / "home").mkdir()
    (home / "t.csv").write_text("a,y\n1,2\n2,5\n3,4\n")
    env = ENVIRONMENT | {"HOME": str(home)}
    assert f"data: {home}/t.csv" in resolved(workspace, "problem: {data: ~/t.csv}", env=env)


@pytest.mark.parametrize("size", [1, 2, 3, 5])
@pytest.mark.parametrize("method", ["generational", "steady-state", "cellular"])
@pytest.mark.parametrize("problem", [small_job()["problem"], {"type": "onemax"}], ids=["gp", "ga"])
def test_defaults_shrink_to_fit_a_small_deme(workspace, problem, method, size):
    job = {"problem": problem, "selection": {"method": method}, "backend": "cpu"}
    job |= {"islands": {"demes": 2, "size": size, "interval": 1}, "stop": {"generations": 3}}
    assert workspace.attempt(job, "--threads=1").returncode == 0


def test_the_default_offspring_leave_room_for_the_elite(workspace):
    job = small_job(size=5) | {"selection": {"method": "steady-state", "elite": "50%"}}
    assert "offspring: 2\n" in resolved(workspace, job)


def test_edges_that_count_from_1_get_a_note(workspace):
    (workspace.folder / "edges.txt").write_text("1 2\n2 3\n")
    done = skerry("check", workspace.write(small_job(topology="edges.txt")))
    assert "deme 0 has no edges" in done.stderr


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("problem:\n\ttype: onemax\n", "job.yaml:2: this line is indented with a tab"),
        ("seed:\u00a01\nproblem: {type: onemax}\n", "job.yaml:1: this line has a no-break space"),
        ("```yaml\nproblem: {type: onemax}\n```\n", "job.yaml:1: this line is a Markdown fence"),
    ],
)
def test_what_came_with_a_pasted_job_is_named(workspace, text, wanted):
    assert wanted in refusal(skerry("check", workspace.write(text)))
