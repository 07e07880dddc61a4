"""The Python tools, on results whose solutions are lists of numbers."""

import csv
import json
import pickle
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py
import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.report import facts, figure_set, solutions
from skerry.report.comparison import Entry, comparison_chart, make_entry
from skerry.report.fitness_charts import fitness_chart
from skerry.report.trade_off_charts import fronts_chart, trade_off_chart
from skerry.report.verdict import find_limits
from skerry.study import table
from skerry_bench.simulate import cli as simulate
from support.driver import BUILD, ROOT, SKERRY, Workspace
from support.driver import skerry as program
from support.editing import edited
from support.made_up import make_up, put
from support.reporting import SCRIPT, Page, chart_of, page_of, report
from support.studies import lines_under, rows_of, run, study, write

pytestmark = pytest.mark.unsanitized

ITEMS = 600
OLDER = ROOT / "tests" / "formats" / "format-2-fitted.h5"
PROBLEMS = {
    "knapsack": {"type": "knapsack", "data": "items.txt"},
    "onemax": {"type": "onemax", "bits": 100},
    "corner": {"type": "function", "formula": "x", "inputs": {"x": [2**24, 2**25]}},
    "zdt": {"type": "function", "name": "zdt1", "dimensions": 3},
    "three": {"type": "function", "formula": ["x0^2", "(x0 - 1)^2", "x1 - x0"], "dimensions": 2},
}
Results = dict[str, Path]


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> Results:
    workspace = Workspace(tmp_path_factory.mktemp("lists"))
    items = [f"{100_003 + 37 * item % 101} {1 + item % 9}" for item in range(ITEMS)]
    (workspace.folder / "items.txt").write_text("\n".join([f"{ITEMS} 500", *items]))
    found = {}
    for name, problem in PROBLEMS.items():
        stop = {"generations": 6} | ({"target": 10**9} if name == "knapsack" else {})
        job = {"problem": problem, "islands": {"demes": 2, "size": 16, "interval": 1}, "stop": stop}
        done = workspace.attempt(job | {"backend": "cpu"}, "--threads", 1)
        assert done.returncode == 0, done.stderr
        found[name] = workspace.result.rename(workspace.folder / f"{name}.h5")
    return found


@pytest.fixture
def package() -> ModuleType:
    for name in ("pandas", "sklearn"):
        pytest.importorskip(name, reason=f"{name} is not installed")
    return pytest.importorskip("skerry")


def stored(path: Path, name: str) -> Any:
    with h5py.File(path) as file:
        return file[name][:] if isinstance(file[name], h5py.Dataset) else dict(file[name].attrs)


def entry_of(path: Path) -> Entry:
    with open_result(path, path.name) as result:
        return make_entry(result, "")


def test_a_page_has_the_goal_and_the_details_and_no_word_of_programs(
    results: Results, tmp_path: Path
) -> None:
    path = results["knapsack"]
    page = page_of(tmp_path, path, "--csv", tmp_path / "fitness.csv")
    assert page.drawn() == ["fitness", "population", "topology", "shares", "timeline"]
    text, best = page.text["result-1"], stored(path, "best")
    assert "maximise value, to 1000000000 or more" in text and "evaluations/s" in text
    assert f"Best solution: value {best['fitness']:,.0f}" in text
    assert f"capacity items weight 500 {stored(path, 'details')['items']:.0f}" in text
    assert best["solution"][:1000] in text and best["solution"] not in text
    assert f", …] It has {ITEMS} numbers" in text
    for word in ("GPop", "program", "model", "polish", "mean size", "front"):
        assert word not in text
    written = [float(row["best"]) for row in rows_of(tmp_path / "fitness.csv")]
    assert max(written) == best["fitness"]


@pytest.mark.parametrize(("name", "best"), [("onemax", np.maximum), ("corner", np.minimum)])
def test_curves_follow_the_goal(results: Results, name: str, best: np.ufunc) -> None:
    by_deme = stored(results[name], "fitness/best")
    assert np.ptp(by_deme, axis=1).any()
    lines, bands = chart_of(results[name], fitness_chart)[0].axes[:2]
    assert list(lines.lines[-1].get_ydata()) == list(best.reduce(by_deme, axis=1))
    *_, blue, _ = bands.images[0].to_rgba(best.reduce(by_deme, axis=None))
    assert blue < 0.2  # yellow, as the best always is
    curve = entry_of(results[name]).curve
    assert list(curve[2]) == list(best.accumulate(best.reduce(by_deme, axis=1)))


def test_a_comparison_keeps_quantities_apart_and_has_only_columns_that_apply(
    results: Results,
) -> None:
    entries = [*map(entry_of, [results["onemax"], results["zdt"], OLDER])]
    chart = comparison_chart(entries)
    labels = [axes.get_ylabel().split()[0] for axes in chart.figure.axes[::2]]
    assert labels == ["highest", "lowest", "best"]
    assert "only the first is drawn" in " ".join(chart.notes)
    lists, models = facts.result_table(entries[:2]), facts.result_table(entries[2:])
    assert "Hypervolume" in lists and "(maximised)" in lists and "Size" not in lists
    assert "Hypervolume" not in models and "Size" in models
    assert fronts_chart(entries) is None


def test_a_front_has_a_panel_for_each_pair_of_objectives(results: Results) -> None:
    points = stored(results["three"], "front/objectives")
    with open_result(results["three"], "") as result:
        charts = {name: chart for name, _, chart in figure_set.answer_charts(result)}
    for axes, pair in zip(charts["front"].figure.axes, [[0, 1], [0, 2], [1, 2]], strict=True):
        assert np.array_equal(axes.lines[0].get_xydata(), points[:, pair])
    chart = fronts_chart([entry_of(results[name]) for name in ("three", "zdt", "zdt")])
    assert [len(axes.lines) for axes in chart.figure.axes] == [2]
    assert "not shown: 1." in chart.notes[-1]


def test_a_long_front_is_thinned_in_its_table_and_a_damaged_one_is_refused(
    results: Results, tmp_path: Path
) -> None:
    path = Path(shutil.copy(results["zdt"], tmp_path))
    with edited(path) as file:
        put(file, "front/objectives", [(at, -at) for at in range(999)] + [(999, np.inf)])
        put(file, "front/solution", [str([12345] * 50)] * 1000)
        put(file, "front/objective_names", ["f1", SCRIPT])
    summary = entry_of(path).summary
    markup = solutions.best_solution(summary) + solutions.trade_off_table(summary.trade_offs)
    page = Page(f'<section id="all">{markup}</section>')
    assert "script" not in dict(page.tags) and "hypervolume" in page.text["all"]
    assert page.text["all"].count("12345, …]") == 512 and "999 999 not finite" in page.text["all"]
    assert trade_off_chart(summary.trade_offs).notes[-1].endswith("draw: 1 point.")
    with edited(path) as file:
        put(file, "front/objective_names", ["f1", "f2", "f3"])
    assert "damaged" in report(path, "--csv", tmp_path / "fitness.csv", status=2)


@pytest.mark.parametrize(
    ("made", "cause"),
    [
        ({"stages": {"improve": 0.8, "score": 0.2}}, "local search"),
        ({"stages": {"breed": 0.8, "score": 0.2}}, "breeding"),
        ({"slowness": np.array([1, 3, 1, 1])}, "rank 1, which was slower"),
        ({"demes": (2, 6, 2, 2)}, "rank 1, which had more work"),
    ],
)
def test_verdicts_need_no_gpops(tmp_path: Path, made: dict[str, Any], cause: str) -> None:
    with edited(make_up(tmp_path / "made.h5", **made)) as file:
        del file["front"]
        file.attrs.update(solutions="lists", gp_ops=0.0)
        file["fitness/gp_ops"][:] = 0
    with open_result(tmp_path / "made.h5", "") as result:
        findings = find_limits(result)
    assert findings[0].cause == cause
    words = " ".join(own.evidence + own.advice for own in findings).lower()
    assert not any(word in words for word in ("program", "rows", "constants", "nan"))


def test_a_study_records_the_goal_and_the_hypervolume(tool: Callable[..., Any]) -> None:
    job = "job: {islands: {demes: 1, size: 16}, stop: {generations: 3}, backend: cpu}\n"
    sweep = f"sweep: {json.dumps({'problem': [PROBLEMS['onemax'], PROBLEMS['zdt']]})}\n"
    done = tool("run", study(sweep, job))
    assert done.status == 0, done.err
    ones, front = rows_of()
    assert (ones["goal"], ones["hypervolume"], front["goal"]) == ("maximise", "", "minimise")
    done = tool("report", "s.study")
    first, second = lines_under(done, "## s on")
    assert (first["fitness, maximised"], first["fitness"]) == (ones["fitness"], "")
    assert float(second["hypervolume"]) == pytest.approx(float(front["hypervolume"]))
    assert lines_under(done, "### problem", 1)[0]["note"] == "goals differ"


def test_a_study_ranks_by_the_goal_and_counts_evaluations(tool: Callable[..., Any]) -> None:
    lists = {"goal": "maximise", "gp_ops": 0, "stopped_by": "time", "time_limit": 1}
    write(
        [
            run(ranks=ranks, a=a, repeat=repeat, evaluations=ranks * 10**6, **lists, **scores)
            for a, fitnesses in [(1, [12345.5, 12346]), (2, [5, "nan"])]
            for ranks in (1, 2)
            for repeat, fitness in enumerate(fitnesses, 1)
            for scores in [{"fitness": fitness, "hypervolume": a + repeat / 8}]
        ]
    )
    done = tool("report", "runs.csv")
    assert lines_under(done, "## s on")[1]["rate"] == "2 million evaluations/s"
    assert lines_under(done, "### Strong")[1]["efficiency by evaluations/s"].startswith("100.0%")
    assert "cost in seconds an evaluation" in lines_under(done, "### a,")[0]
    outcome = lines_under(done, "### a,", 1)[0]
    assert outcome["median fitness, maximised"] == "-∞ against 12,345.5"
    assert outcome["median hypervolume"] == "2.125 against 1.125"


def test_a_study_reads_files_without_those_columns(tool: Callable[..., Any]) -> None:
    with open("old.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, table.COLUMNS[: table.COLUMNS.index("goal")])
        writer.writeheader()
        writer.writerow(run(run="h0", fitness=0.25))
    assert lines_under(tool("report", "old.csv"), "## s on")[0]["fitness"] == "0.250"
    write([run(goal="most")])
    assert "goal must be minimise or maximise" in tool("report", "runs.csv").err


def test_the_package_gives_arrays(results: Results, package: ModuleType, tmp_path: Path) -> None:
    result = pickle.loads(pickle.dumps(package.load(results["knapsack"])))
    assert (result.goal, result.solution.dtype, len(result.solution)) == ("maximise", "i8", ITEMS)
    assert result.solution @ (1 + np.arange(ITEMS) % 9) == result.details["weight"]
    assert result.front.empty and not result.objectives.size and len(repr(result)) < 80
    result.save(tmp_path / "small.h5")
    shown = json.loads(program("show", tmp_path / "small.h5", "--json").stdout)
    assert (shown["details"], shown["best"]["solution"]) == (result.details, [*result.solution])
    history = package.load(results["onemax"]).history["best"]
    assert list(history) == list(stored(results["onemax"], "fitness/best").max(axis=1))
    assert package.load(results["corner"]).solution.dtype == "f8"  # though it is whole
    older = package.load(OLDER)
    assert (older.goal, older.details, type(older.solution)) == ("minimise", {}, str)


def test_the_package_gives_a_front_and_no_model(results: Results, package: ModuleType) -> None:
    result = package.load(results["three"], SKERRY)
    x0, x1 = np.stack(result.front["solution"]).T
    assert result.objectives == pytest.approx(np.column_stack([x0**2, (x0 - 1) ** 2, x1 - x0]))
    assert np.array_equal(result.front[result.objective_names], result.objectives)
    for method in (result.predict, result.predict_proba, result.export, result.sympy, result.latex):
        with pytest.raises(package.SkerryInputError, match="optimisation problem"):
            method(None)


def test_a_run_without_gpops_is_replayed(
    results: Results, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]
) -> None:
    if not shutil.which("smpirun"):
        pytest.skip("there is no SimGrid")
    words = [results["zdt"], "--ranks", 2, "--program", BUILD / "skerry-replay"]
    monkeypatch.setattr(sys, "argv", ["skerry-simulate", *map(str, words)])
    assert simulate.main() == 0
    out, err = capsys.readouterr()
    (row,) = csv.DictReader(out.splitlines())
    assert 0 < float(row["efficiency"]) <= 1 and "GPop" not in err and "nan" not in err
