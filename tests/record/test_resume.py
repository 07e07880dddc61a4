"""Checkpoints and --resume."""

import shutil

import h5py
import numpy as np
import pytest
from support.driver import (
    GENOMES,
    ROOT,
    last_checkpoint,
    refusal,
    skerry,
    small_job,
    with_reachable_target,
)
from support.editing import edited

RESUME = "--resume"
TABLE = "a,b,y\n" + "".join(f"{i},{i * i % 7},{i * i % 11}\n" for i in range(40))


def until(job, generations, **stop):
    return job | {"stop": {"generations": generations} | stop}


@pytest.mark.parametrize("genome", GENOMES)
@pytest.mark.parametrize("interval", [1, 3, 13])
def test_a_run_in_pieces_equals_an_unbroken_one(workspace, genome, interval):
    """The pieces end within legs, between legs and between epochs. The first finds no result."""
    job = small_job(genome, interval=interval)
    wanted = workspace.answer(until(job, 40))
    workspace.result.unlink()
    for generations, ranks in [(1, None), (6, 3), (10, None), (13, 5), (14, None), (26, None)]:
        assert (
            workspace.run(until(job, generations), RESUME, ranks=ranks)["generations"]
            == generations
        )
    assert workspace.answer(until(job, 40), RESUME, ranks=2) == wanted


@pytest.mark.parametrize("ranks", [None, 3])
@pytest.mark.parametrize("transfer", ["smart", "naive"])
def test_checkpoints_and_time_limits_change_nothing(workspace, ranks, transfer):
    job = small_job(transfer=transfer)
    job["stop"] = {"generations": 900, "target": workspace.run(until(job, 80))["best"]["fitness"]}
    wanted = workspace.answer(job)
    often = job | {"checkpoint": {"every": "0.01ms"}}
    assert last_checkpoint(workspace.run(often, ranks=ranks)["stderr"]) > 0
    assert workspace.answer(often, ranks=ranks) == wanted
    assert workspace.answer(job, "--set", "stop.time=1h", ranks=ranks) == wanted


@pytest.mark.unsanitized
def test_a_target_that_is_pending_survives_a_stop(workspace):
    job = with_reachable_target(workspace, small_job())
    wanted = workspace.answer(job)
    for generations in range(wanted["met"] - 1, wanted["generations"] + 1):
        workspace.run(job, "--set", f"stop.generations={generations}")
        assert workspace.answer(job, RESUME) == wanted


def test_a_harder_target_continues_a_run_that_met_its_own(workspace):
    job = small_job()
    target = workspace.run(until(job, 60))["best"]["fitness"]
    wanted = workspace.answer(until(job, 500, target=target))
    assert workspace.run(until(job, 500, target=100))["generations"] < wanted["generations"]
    assert workspace.answer(until(job, 500, target=target), RESUME) == wanted


@pytest.mark.parametrize(
    "stop, then",
    [
        ({"generations": 14}, {}),
        ({"target": 100}, {}),
        ({"time": "0.2s"}, {}),
        ({"generations": 14}, {"generations": 5}),
        ({"time": "0.2s"}, {"generations": 10**9}),
    ],
)
def test_resuming_a_finished_run_does_nothing(workspace, stop, then):
    first = workspace.run(small_job() | {"stop": stop})
    before = workspace.result.read_bytes()
    again = workspace.run(small_job() | {"stop": stop | then}, RESUME, ranks=2)
    assert workspace.result.read_bytes() == before
    assert again["stdout"] == first["stdout"] and "left as it is" in again["stderr"]


def test_time_adds_up_across_resumes(workspace):
    job = small_job() | {"stop": {"time": "0.1s"}}
    first = workspace.run(job)
    with edited(workspace.result) as result:
        result["seconds"].attrs["total"] = 3600.0
    assert "left as it is" in workspace.run(job, RESUME, "--set", "stop.time=59m")["stderr"]
    then = workspace.run(
        job,
        RESUME,
        "--set",
        "stop.time=1h19s",
        "--set",
        f"stop.generations={first['generations'] + 9}",
    )
    assert then["generations"] == first["generations"] + 9
    assert (
        then["seconds"]["total"] > 3600 and then["seconds"]["evolve"] > first["seconds"]["evolve"]
    )


def test_a_resumed_result_keeps_its_clock_and_its_mode(workspace):
    workspace.run(until(small_job(), 60))
    workspace.result.chmod(0o640)
    workspace.run(until(small_job(), 63), RESUME, ranks=3)
    assert workspace.result.stat().st_mode & 0o777 == 0o640
    with h5py.File(workspace.result) as result:
        assert (np.diff(result["fitness/seconds"][:], axis=0) > 0).all()


def test_long_generations_get_a_warning(workspace):
    shown = workspace.run(small_job(size=2000) | {"stop": {"time": "1ms"}})
    assert "stops only between generations" in shown["stderr"]
    assert (shown["generations"], shown["stopped_by"]) == (1, "time")


def test_what_does_not_change_the_answer_may_change(workspace):
    job = small_job() | {"problem": {"data": "a.csv", "test": 0.25}}
    (workspace.folder / "a.csv").write_text(TABLE)
    wanted = workspace.answer(job)
    workspace.run(until(job, 5))
    (workspace.folder / "a.csv").rename(workspace.folder / "moved.csv")
    settings = [
        "backend=auto",
        "islands.transfer=naive",
        "checkpoint.every=1h",
        "problem.data=moved.csv",
        "problem.test=25%",
        "selection.replacement=no",
        "genome.crossover=0.80",
    ]
    words = [word for setting in settings for word in ("--set", setting)]
    assert workspace.answer(job, RESUME, *words) == wanted


@pytest.mark.parametrize(
    "setting, wanted",
    [
        ("seed=9007199254740993", "seed was 9007199254740992, and is now 9007199254740993"),
        ("islands.size=50", "islands.size was 45, and is now 50"),
        ("islands.migrants=100%", "islands.migrants was 1, and is now 100%"),
        ("islands.shape=[6, 1]", "islands.shape was not set, and is now [6, 1]"),
        ("genome={type: cgp}", "genome.type was tree, and is now cgp"),
        ("genome.functions=[add]", "genome.functions was [add, sub, mul, div], and is now [add]"),
        ("problem.ignore=null", "problem.ignore was [b], and is now not set"),
        ("problem.data=b.csv", "b.csv has changed"),
    ],
)
def test_any_other_change_is_refused_by_name(workspace, setting, wanted):
    job = small_job(migrants=1) | {
        "seed": 2**53,
        "problem": {"data": "a.csv", "ignore": ["b"]},
        "genome": {},
    }
    (workspace.folder / "a.csv").write_text(TABLE)
    (workspace.folder / "b.csv").write_text(TABLE.replace("\n39,", "\n39.5,"))
    workspace.run(job)
    before = workspace.result.read_bytes()
    assert wanted in refusal(workspace.attempt(until(job, 20), RESUME, "--set", setting))
    assert workspace.result.read_bytes() == before


@pytest.mark.parametrize("path", ["demes/genes", "demes/sizes", "fitness/mean"])
def test_a_damaged_result_is_refused(workspace, path):
    workspace.run(small_job())
    with edited(workspace.result) as result:
        if path == "demes/genes":
            result[path][4, 7, 0] ^= 1
        else:
            shorter = result.pop(path)[:-1]
            result[path] = shorter
    assert "is damaged" in refusal(workspace.attempt(until(small_job(), 20), RESUME, ranks=3))


@pytest.mark.slow
@pytest.mark.unsanitized
def test_a_full_record_keeps_every_other_generation(workspace):
    """With 2,048 demes it is full at 1,024 rows."""
    job = small_job(demes=2048, size=1, topology="none", migrants=0) | {
        "selection": {"tournament": 1, "elite": 0}
    }
    job["problem"]["rows"] = 2
    job["genome"] = {"max_nodes": 1}
    workspace.run(until(job, 1024))
    with h5py.File(workspace.result) as result:
        full = result["fitness/best"][:]
    workspace.run(until(job, 1027), RESUME)
    workspace.run(until(job, 1031), RESUME)
    with h5py.File(workspace.result) as result:
        np.testing.assert_equal(result["fitness/generation"][:], np.arange(1, 1032, 2))
        np.testing.assert_equal(result["fitness/best"][:512], full[::2])
        np.testing.assert_equal(result["fitness/best"][-1], result["demes/fitness"][:, 0])


def test_a_run_of_format_1_goes_on_with_the_defaults_that_it_was_started_with(workspace):
    stored = ROOT / "tests" / "formats" / "format-1-tree.h5"
    with h5py.File(stored) as result:
        original = result.attrs["job"]
    replay = skerry("show", stored, "--job").stdout
    assert "fit_constants" not in original and "fit_constants: false" in replay
    shutil.copyfile(stored, workspace.result)
    wanted = workspace.answer(replay, RESUME, "--set", "stop.generations=25", ranks=2)
    shutil.copyfile(stored, workspace.result)
    workspace.run(original, RESUME, "--set", "stop.generations=20")
    assert workspace.answer(original, RESUME, "--set", "stop.generations=25") == wanted
