"""Demes move off a slow rank. Here a rank seems slow because its clock runs fast."""

import json

import h5py
import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.reader.timeline import advances_in
from skerry.report.caveats import timeline_caveats
from skerry.report.report import window_of
from skerry.report.timeline_chart import timeline_chart
from skerry.report.window import Choice
from support.driver import BUILD, ENVIRONMENT, small_job
from support.reporting import chart_of, report
from support.stored import copy_inputs

# The sanitizers' runtime is inside the program, and its clock comes before a preloaded one.
pytestmark = pytest.mark.unsanitized

SLOW = ["env", f"LD_PRELOAD={BUILD / 'tests' / 'skew.so'}", "SKEW_TENTHS=10000000"]
LONGER = ["islands.demes=4", "islands.interval=2", "stop.generations=20"]
JOBS = {
    "several targets": ["text-columns", "problem.target=[load, width]", "problem.sample=16"],
    "feature selection": ["passes", "genome.passes.every=7"],
    "steady-state": ["linear"],
    "cellular": ["qap", "selection.method=cellular"],
    "differential": ["differential"],
    "cmaes": ["plugin", "selection.method=cmaes"],
    "bayesian": [
        "plugin",
        "selection.method=bayesian",
        "genome.type=float64",
        "islands.size=2",
        "islands.migrants=1",
    ],
    "nsga2": ["nsga2"],
    "nsga3": ["nsga2", "selection.method=nsga3"],
    "pddr": ["timetable"],
    "sharing": ["nesting"],
}


def moves_in(workspace):
    with h5py.File(workspace.result) as result:
        return result["islands/moves"][:].tolist() if "islands/moves" in result else []


def check_same_answer(workspace, name, backend):
    copy_inputs(workspace.folder, with_plugin=JOBS[name][0] == "plugin")
    job = (workspace.folder / f"{JOBS[name][0]}.yaml").read_text()
    words = ["--threads=1", *(f"--set={setting}" for setting in LONGER + JOBS[name][1:])]
    wanted = workspace.answer(job, *words, "--set=backend=cpu")
    moved = workspace.answer(job, *words, f"--set=backend={backend}", ranks=2, wrapper=SLOW)
    assert moved == wanted
    assert {(old, new) for _, _, old, new in moves_in(workspace)} == {(1, 0)}


@pytest.mark.parametrize("name", JOBS)
def test_moving_changes_no_answer(workspace, name):
    check_same_answer(workspace, name, "cpu")


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["several targets", "feature selection", "nsga2", "sharing"])
def test_moving_changes_no_answer_on_a_gpu(workspace, name):
    check_same_answer(workspace, name, "cuda")


def check_compiled(workspace, **options):
    job = small_job("linear", demes=4, size=13, interval=1) | {"backend": "auto"}
    job["problem"]["rows"] = 100
    wanted = workspace.answer(job | {"backend": "cpu"})
    words = ["--set=evaluator=compile", "--threads=1"]
    assert workspace.answer(job, *words, ranks=2, wrapper=SLOW, **options) == wanted
    assert moves_in(workspace) and workspace.shown()["evaluator"] == "compile"


def test_the_compiler_counts_its_work_across_a_move(workspace):
    hidden = ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": ""}
    check_compiled(workspace, program=BUILD / "tests" / "emulated_jit", env=hidden)


@pytest.mark.gpu
def test_compiled_programs_move_between_ranks_on_a_gpu(workspace):
    check_compiled(workspace)


@pytest.mark.parametrize("files", [0, 2])
def test_demes_move_while_checkpoints_are_written(workspace, files):
    job = small_job(interval=1) | {"stop": {"generations": 40}, "checkpoint": {"files": files}}
    wanted = workspace.answer(job)
    often = ["--set=checkpoint.every=0.001s", "--set=stop.generations=30", "--threads=1"]
    said = workspace.run(job, *often, ranks=2, wrapper=SLOW)["stderr"]
    assert moves_in(workspace) and "checkpoint at" in said
    assert workspace.answer(job, "--resume") == wanted


def test_demes_that_are_placed_compactly_stay(workspace):
    workspace.run(small_job(placement="compact", interval=1), ranks=2, wrapper=SLOW)
    assert not moves_in(workspace)


def test_the_result_and_its_report_follow_the_demes(workspace):
    """Rank 1 has one deme, which it keeps, so it only learns where its neighbours went."""
    job = small_job(demes=6, interval=2, weights=[1, 1, 4]) | {"stop": {"generations": 24}}
    longer = ["--set=stop.generations=28"]
    wanted = workspace.answer(job, *longer)
    said = workspace.run(job, "--threads=1", ranks=3, wrapper=SLOW)["stderr"]
    assert "rank 2 on" in said and "was the slowest; moved 3 demes at generation" in said
    with open_result(workspace.result) as result:
        timeline, islands = result.timed
        assert islands.counts.tolist() == [4, 1, 1]
        advances = advances_in(timeline.spans(range(3)))
        for generation in range(2, 25, 2):
            ran = advances[advances["generation"] == generation]
            ran = ran[np.argsort(ran["start"])]
            firsts = np.unique(ran["deme"], return_index=True)[1]
            placed = islands.during(generation, generation).rank_of
            assert ran["rank"][firsts].tolist() == placed.tolist()
        before = islands.moves[0, 0] / 24
        assert islands.by_rank(np.ones(6), 0, 24) == pytest.approx(
            [4 - 3 * before, 1, 1 + 3 * before]
        )
        assert (timeline.total("move") > 0).all()
        assert "Demes made 3 moves" in timeline_caveats(result)[-1]
    trace = workspace.folder / "trace.json"
    report(workspace.result, "--perfetto", trace)
    whole = Choice(generations=(1, 24))
    figure, _ = chart_of(workspace.result, lambda own: timeline_chart(own, window_of(own, whole)))
    assert sum(text.get_text().startswith("deme ") for text in figure.axes[0].texts) == 9
    events = json.loads(trace.read_text())["traceEvents"]
    bars = {(e["pid"], e["tid"]) for e in events if e["ph"] == "X" and e["name"] == "advance"}
    assert len(bars) == 9 and {(e["pid"], e["tid"]) for e in events if e["ph"] == "s"} == bars
    assert workspace.answer(job, *longer, "--resume") == wanted
