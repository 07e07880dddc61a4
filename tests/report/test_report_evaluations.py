"""The figures that are drawn from a slow problem's log."""

import numpy as np
import pytest
from skerry.reader.file import open_result
from skerry.report.drawing import use_style
from skerry.report.evaluation_charts import evaluation_charts
from skerry.report.verdict import find_limits
from support.editing import edited
from support.reporting import SCRIPT, page_of, report
from support.scripted import logged, scripted_job

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

WORKER = 'for n, p in requests(): say("nan" if p["y"] > 0.5 else f(p), p["y"], p["x"])'


@pytest.fixture
def lines(workspace):
    parameters = {
        "x": [-3, 3],
        "y": [-3, 3],
        "rate": {"log": [1e-6, 1]},
        SCRIPT: {"choice": [SCRIPT, 2]},
    }
    goal = {"lift": "maximise", "cost": "minimise"}
    workspace.run(scripted_job(workspace, WORKER, parameters=parameters, goal=goal, constraints=1))
    return logged(workspace)


def charts_of(workspace):
    use_style()
    with open_result(workspace.result, "out.h5") as result:
        return {name: chart for name, _, chart in evaluation_charts(result)}


def drawn(axes):
    return {line.get_label(): line.get_xydata() for line in axes.lines}


def is_feasible(line):
    return "values" in line and line["values"][2] <= 0


def test_the_best_so_far_follows_each_goal_and_only_feasible_points(workspace, lines):
    panels = charts_of(workspace)["evaluations"].figure.axes
    for at, (axes, better) in enumerate(zip(panels, [max, min], strict=True)):
        steps = drawn(axes)["the best so far"]
        assert len(steps) > 1 and steps[-1, 0] == len(lines)
        for count, best in steps:
            assert best == better(e["values"][at] for e in lines[: int(count)] if is_feasible(e))
    failed = [number for number, line in enumerate(lines, 1) if "values" not in line]
    assert list(drawn(panels[0])["failed"][:, 0]) == failed


def test_each_parameter_has_a_panel_on_its_own_scale(workspace, lines):
    x, _, rate, choice = charts_of(workspace)["parameters"].figure.axes
    wanted = np.array([[e["solution"]["x"], e["values"][0]] for e in lines if is_feasible(e)])
    assert drawn(x)["an evaluation"].tolist() == wanted.tolist()
    assert drawn(x)["the best"].tolist() == [wanted[wanted[:, 1].argmax()].tolist()]
    assert (drawn(x)["breaks a constraint"][:, 0] > 0).all()
    assert (x.get_xscale(), rate.get_xscale(), len(choice.get_xticks())) == ("linear", "log", 2)


def test_the_page_has_both_figures_or_says_that_it_needs_the_log(workspace, lines):
    page, log = workspace.folder / "page.html", workspace.folder / "out.h5.log"
    log.write_text('damaged\n{"outcome": 1, "solution": 2, "values": "x"}\n' + log.read_text())
    report(workspace.result, "-o", page)
    assert "Each parameter against" in page.read_text() and SCRIPT not in page.read_text()
    log.unlink()
    assert "needs the run's log, out.h5.log" in charts_of(workspace)["evaluations"].notes[0]


def test_the_page_of_one_deme_has_the_ranges_and_no_topology(workspace):
    parameters = {"x": [-3, 3], "rate": {"log": [0.5, 2]}}
    job = scripted_job(workspace, 'for n, p in requests(): say(p["x"])', parameters=parameters)
    workspace.run(job, "--set", "islands.demes=1")
    page = page_of(workspace.folder, workspace.result)
    assert page.drawn()[:3] == ["evaluations", "parameters", "fitness"]
    assert "topology" not in page.drawn() and "best so far" in page.text["fitness"]
    assert "log [0.5, 2]" in page.text["result-1"] and "Transfers" not in page.text["result-1"]


def test_the_wait_for_the_first_evaluation_is_not_blamed_on_the_demes(workspace, lines):
    with edited(workspace.result) as file:
        late = file["timeline/worker"][:] > 0
        for key in ("start", "end"):
            file["timeline"][key][:] += 900 * late
        file["timeline/seconds"][0, [*file["timeline/kinds"].asstr()].index("score")] = 1000
        file["workers"].attrs["busy"] = 0.09
    with open_result(workspace.result) as result:
        shares = {each.cause: each.share for each in find_limits(result)}
    assert shares["starting the workers"] == pytest.approx(0.9, abs=0.02)
    assert not shares.keys() & {"idle workers", "passing points and answers"}
