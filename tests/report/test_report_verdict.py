"""What skerry-report says limited a run, where the cause is known."""

import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.report.verdict import find_limits
from support.driver import BUILD, PLAIN, passing, small_job
from support.editing import edited
from support.made_up import make_up, put, resume

pytestmark = pytest.mark.unsanitized

THIRD = np.array([1, 1, 2, 1])


def findings_of(path):
    with open_result(path, path.name) as result:
        return find_limits(result)


@pytest.mark.parametrize(
    "run, cause, words",
    [
        ({}, "scoring", "scoring 80% and breeding 20%"),
        ({"gpu": True, "collect": 1e-4}, "scoring", "more ranks"),
        ({"stages": {"breed": 0.7, "score": 0.3}}, "breeding", "breeding 70%"),
        ({"start_up": 1}, "start-up and the final save", "95% went outside"),
        ({"save": 0.006}, "saving checkpoints", "50% of the time. Raise checkpoint.every"),
        ({"slowness": THIRD}, "rank 2, which was slower", "2 times as long. Set islands.place"),
        ({"slowness": THIRD, "naive": True}, "rank 2, which was slower", "rank 2 (node1;"),
        ({"demes": 2 * THIRD}, "rank 2, which had more work", "4 demes, against 2"),
        ({"demes": [2, 2, 2, 1, 1]}, "rank 0, which had more work", "2 more ranks were nearly"),
        ({"work": THIRD}, "rank 2, which had more work", "2 times the operations"),
        ({"collect": 0.006}, "rank 0, which records for all", "48 ms recording"),
        ({"in_turn": 3, "naive": True}, "the barrier of naive transfers", "transfer: smart"),
        ({"in_turn": 3}, "waiting for neighbours", "more demes"),
        ({"latency": 0.006}, "waiting for messages", "50% of their time"),
        ({"latency": 0.05, "edges": []}, "waiting for votes", "between votes"),
        ({"gap": 0.006, "gpu": True}, "a GPU left idle between launches", "For 50% of the time"),
        ({"demes": [2], "gap": 0.006}, "the host's work between batches", "islands.size"),
    ],
)
def test_a_planted_cause_is_named_first(tmp_path, run, cause, words):
    first = findings_of(make_up(tmp_path / "out.h5", **run))[0]
    assert first.cause == cause
    assert words in f"{first.evidence} {first.advice}"


def test_a_small_loss_is_mentioned_but_not_blamed(tmp_path):
    findings = findings_of(make_up(tmp_path / "out.h5", latency=0.0006))
    assert [own.cause for own in findings] == ["scoring", "waiting for messages"]


@pytest.mark.parametrize(
    "gap, causes", [(0.006, ["compiling programs", "scoring"]), (0, ["scoring"])]
)
def test_compiling_is_blamed_only_for_the_time_that_a_gpu_stands_idle(tmp_path, gap, causes):
    with edited(make_up(tmp_path / "out.h5", [2], gpu=True, gap=gap)) as file:
        kinds, seconds = file["timeline/kinds"].asstr()[:], file["timeline/seconds"][:]
        put(file, "timeline/kinds", [*kinds, "compile"])
        put(file, "timeline/seconds", np.append(seconds, [[file["seconds"].attrs["evolve"]]], 1))
    assert [own.cause for own in findings_of(tmp_path / "out.h5")] == causes


def test_demes_shared_out_by_speed_leave_no_rank_to_blame(tmp_path):
    findings = findings_of(make_up(tmp_path / "out.h5", 4 // THIRD, slowness=THIRD))
    assert [own.cause for own in findings] == ["scoring"]


def test_the_start_up_of_a_resumed_run_is_said_to_be_of_all_its_starts(tmp_path):
    with edited(make_up(tmp_path / "out.h5", start_up=1)) as file:
        resume(file)
    outside, work = findings_of(tmp_path / "out.h5")
    assert "in all its starts, 95%" in outside.evidence and "scoring 80%" in work.evidence


@pytest.mark.parametrize(
    "cores, engine, wanted",
    [
        (["0-1"] * 4, "CPU, 2 threads, avx2", "node0, 4 threads shared 2 cores, and 1 other host"),
        (["0", "1", "3", "3"], "GPU 0 (H100)", "node1, 2 threads shared 1 core."),
        (["0,2", "4-5", "0-3", "0-3"], "CPU, 2 threads, avx2", ""),
        ([""] * 4, "CPU, 2 threads, avx2", ""),
    ],
)
def test_a_host_with_more_threads_than_cores_is_the_verdict(tmp_path, cores, engine, wanted):
    with edited(make_up(tmp_path / "out.h5")) as file:
        put(file, "ranks/cores", cores)
        put(file, "ranks/engine", [engine] * 4)
    first = findings_of(tmp_path / "out.h5")[0]
    assert first.cause == ("too few cores" if wanted else "scoring") and wanted in first.evidence


def test_without_a_timeline_the_totals_are_judged(tmp_path):
    with edited(make_up(tmp_path / "out.h5", save=0.006)) as file:
        del file["timeline"]
    assert [own.cause for own in findings_of(tmp_path / "out.h5")] == [
        "saving checkpoints",
        "the generations",
    ]


def test_a_real_run_on_many_rows_spends_its_search_on_scoring(workspace):
    job = small_job()
    job["problem"]["rows"] = 50_000
    workspace.run(job, "--threads", 1)
    causes = [own.cause for own in findings_of(workspace.result)]
    assert "scoring" in causes and "breeding" not in causes


def test_a_real_run_with_delayed_sends_waits_for_messages(workspace):
    job = small_job(demes=2, size=8, interval=1) | {"genome": PLAIN, "stop": {"generations": 60}}
    workspace.run(job, "--threads", 1, ranks=2, mpi=passing(LD_PRELOAD=f"{BUILD}/tests/delays.so"))
    assert "waiting for messages" in [own.cause for own in findings_of(workspace.result)]


def test_a_real_run_with_lopsided_weights_waits_for_the_laden_rank(workspace):
    job = small_job(demes=24, weights=[1, 23], placement="compact")
    job["problem"]["rows"] = 20_000
    workspace.run(job, "--threads", 1, ranks=2)
    assert "rank 1, which had more work" in [own.cause for own in findings_of(workspace.result)]
