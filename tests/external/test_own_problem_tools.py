"""The Python tools, on results of users' own problems and of runs with helper ranks."""

import json
import shutil
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import pytest
import skerry
from skerry.reader.file import ResultFile, open_result
from skerry.report import page
from skerry.report.drawing import Chart
from skerry.report.report import window_of
from skerry.report.time_profile import Finding
from skerry.report.timeline_chart import timeline_chart
from skerry.report.trade_off_charts import trade_off_chart
from skerry.report.verdict import find_limits
from skerry.report.window import Choice, Window
from skerry_bench.simulate import measured
from support.driver import ROOT, Workspace, small_job
from support.editing import edited
from support.reporting import SCRIPT, Page, chart_of, report
from support.studies import rows_of, study

pytestmark = pytest.mark.unsanitized

WORKER = ROOT / "tests" / "programs" / "worker.py"
Folders = pytest.TempPathFactory


def command_job(*faults: str, **problem: object) -> dict[str, Any]:
    usual = {
        "type": "command",
        "run": [sys.executable, "-SI", str(WORKER), *faults],
        "parameters": {"x": [0, 4], "n": {"integer": [0, 3]}, "kind": {"choice": [SCRIPT]}},
        "workers": 2,
    }
    islands = {"demes": 2, "size": 6, "interval": 2}
    stop = {"evaluations": 72}
    return {"problem": usual | problem, "islands": islands, "stop": stop, "backend": "cpu"}


def result_of(folders: Folders, job: dict[str, Any], ranks: int | None = None) -> Path:
    workspace = Workspace(folders.mktemp("own"))
    done = workspace.attempt(job, "--threads", "1", ranks=ranks)
    assert done.returncode == 0, done.stderr
    return Path(workspace.result)


@pytest.fixture(scope="module")
def slow(tmp_path_factory: Folders) -> Path:
    goal = {"lift": "maximise", "cost": "minimise"}
    job = command_job("sleep=0.0005", "babble=4", "answer=[x+n,x*x+n]", goal=goal)
    return result_of(tmp_path_factory, job)


@pytest.fixture(scope="module")
def helped(tmp_path_factory: Folders) -> Path:
    return result_of(tmp_path_factory, small_job(demes=2), ranks=3)


def text_of(path: Path) -> str:
    """The page, without the figures that take most of its time."""
    with open_result(path, path.name) as result:
        markup = page.result_section(result, None, find_limits(result), page.Parts([], [], []))
    assert SCRIPT not in markup
    return " ".join(Page(markup).text["result-1"].split())


def timeline_of(path: Path, choice: Choice) -> tuple[list[str], str]:
    """The labels of its rows, and its notes."""

    def draw(result: ResultFile) -> Chart:
        window = window_of(result, choice)
        assert isinstance(window, Window)
        return timeline_chart(result, window)

    figure, notes = chart_of(path, draw)
    return [label.get_text() for label in figure.axes[0].texts], notes


def verdict_after(path: Path, folder: Path, change: Callable[[Any], None]) -> list[Finding]:
    """Of a copy whose generations took all of one second."""
    copy = Path(shutil.copy(path, folder))
    with edited(copy) as file:
        file["seconds"].attrs.update(total=1.0, evolve=1.0, save=0.0)
        file["timeline/seconds"][...] = 0
        file["ranks/cores"][...] = "0-63"
        change(file)
    with open_result(copy, copy.name) as result:
        return find_limits(result)


def spend(file: Any, **kinds: list[float]) -> None:
    names = list(file["timeline/kinds"].asstr())
    for kind, seconds in kinds.items():
        file["timeline/seconds"][:, names.index(kind)] = seconds


def test_a_page_has_names_and_values_each_goal_and_the_workers(slow: Path) -> None:
    text, result = text_of(slow), skerry.load(slow)
    assert "finished at its limit of evaluations" in text
    assert "Goal maximise lift; minimise cost" in text
    x, n = result.solution["x"], result.solution["n"]
    assert f"x {x} [0, 4] n {n} integer [0, 3] kind {SCRIPT} choice [{SCRIPT}]" in text
    assert f"n = {result.solution['n']}, kind = {SCRIPT}" in text
    answered, bad = result.workers["answered"], result.workers["bad_answers"]
    assert f"from the log 2 {result.workers['busy']:.0%} {answered} 0 0 {bad} 0" in text
    figure, notes = chart_of(slow, lambda own: trade_off_chart(own.summary.trade_offs))
    assert "Higher is better in lift, and lower in cost" in notes
    assert figure.axes[0].get_xlabel() == "lift (maximised)"


def test_a_page_says_that_nothing_was_feasible(tmp_path_factory: Folders) -> None:
    job = command_job("answer={'fitness':x,'constraints':[n+2]}", constraints=1, workers=1)
    text = text_of(result_of(tmp_path_factory, job))
    assert "No solution meets the constraints" in text and "violation 2" in text


def test_each_worker_has_a_lane_and_a_thread(slow: Path, tmp_path: Path) -> None:
    labels, _ = timeline_of(slow, Choice())
    assert labels[:5] == ["rank 0, CPU", "deme 0", "deme 1", "worker 1", "worker 2"]
    report(slow, "--perfetto", tmp_path / "trace.json")
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    names = {own["tid"]: own["args"]["name"] for own in events if own["name"] == "thread_name"}
    traced = Counter(
        (int(names[own["tid"]].split("worker ")[1].split()[0]), own["args"]["deme"])
        for own in events
        if own["name"] == "evaluate"
    )
    with h5py.File(slow) as file:
        spans = zip(file["timeline/worker"][:], file["timeline/deme"][:], strict=True)
        assert traced == Counter(span for span in spans if span[0])
    flows = [names[own["tid"]] for own in events if own["name"] == "donation"]
    assert set(flows) == {"deme 0", "deme 1"}


@pytest.mark.parametrize(
    "figures, breeding, cause",
    [
        ({"busy": 0.97, "crashes": 1}, 0, "the evaluations"),
        ({"busy": 0.4}, 0, "idle workers"),
        ({"busy": 0.4}, 0.5, "breeding between evaluations"),
        ({"busy": 0.97, "timeouts": 50}, 0, "failed evaluations"),
        ({"busy": 0, "reused": 100}, 0, "the evaluations"),
    ],
)
def test_a_slow_problem_is_judged_by_its_workers(
    slow: Path, tmp_path: Path, figures: dict[str, float], breeding: float, cause: str
) -> None:
    def change(file: Any) -> None:
        file["workers"].attrs.update({"answered": 100, "bad_answers": 0} | figures)
        spend(file, breed=[breeding], score=[1 - breeding])

    findings = verdict_after(slow, tmp_path, change)
    said = " ".join(own.evidence + own.advice for own in findings)
    assert findings[0].cause == cause and "rank" not in said
    assert ("1 crash." in said) == ("crashes" in figures)


@pytest.mark.parametrize(
    "score, wait, cause",
    [
        ([0.98, 0.98, 0.9], [0, 0, 0.1], "scoring"),
        ([0.98, 0.98, 0.1], [0, 0, 0.5], "helpers left idle"),
        ([0.5, 1, 0.5], [0.5, 0, 0.5], "rank 1, which had fewer helpers"),
        ([1, 0.5, 1], [0, 0.5, 0], "rank 0, whose deme took longer"),
    ],
)
def test_helpers_are_not_taken_for_ranks_that_wait_for_donations(
    helped: Path, tmp_path: Path, score: list[float], wait: list[float], cause: str
) -> None:
    findings = verdict_after(helped, tmp_path, lambda file: spend(file, score=score, wait=wait))
    assert findings[0].cause == cause


def test_a_helper_has_a_timeline_even_alone(helped: Path) -> None:
    labels, notes = timeline_of(helped, Choice(ranks=[range(2, 3)]))
    assert labels == ["rank 2, helps 0"] and "waiting for the ranks that help it" in notes


def test_python_gives_dictionaries_and_saves_the_workers(slow: Path, tmp_path: Path) -> None:
    result = skerry.load(slow)
    assert [*map(type, result.solution.values())] == [float, int, str]
    assert result.front["solution"][0] == result.solution and "{'x': " in repr(result)
    assert result.front["lift"].is_monotonic_decreasing
    with pytest.raises(skerry.SkerryInputError, match="that dictionary"):
        result.export("c")
    result.save(tmp_path / "small.h5")
    assert skerry.load(tmp_path / "small.h5").workers == result.workers
    assert "workers spent" in text_of(tmp_path / "small.h5")


def test_the_simulator_refuses_workers_and_helpers(slow: Path, helped: Path) -> None:
    for path, why in [(slow, "is of a slow problem"), (helped, "no more ranks than demes")]:
        with pytest.raises(skerry.SkerryInputError, match=why):
            measured.read(path)


def test_a_study_runs_a_script_beside_it_and_knows_its_contents(tool: Any) -> None:
    Path("own").mkdir()
    script = Path(shutil.copy(WORKER, "own/model.py"))
    job = command_job(run=[sys.executable, "-SI", "model.py", "trace=trace"])
    job["islands"]["demes"] = 1
    sweep = "sweep: {problem.workers: [1, 2], problem.timeout: 1m}\nkeep: records"
    path = Path(study(sweep, f"job: {json.dumps(job)}\n")).rename("own/s.yaml")
    done = tool("run", path)
    assert done.status == 0 and "Digests agree: 2 runs, in 1 group" in done.err, done.err
    assert {row["stopped_by"] for row in rows_of()} == {"evaluations"}
    assert not list(Path("s.study").rglob("*.h5*"))
    script.write_text(script.read_text() + "\n")
    assert "leaving out 2 finished runs" in tool("run", path, "--dry-run").err
