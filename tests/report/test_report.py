"""skerry-report's page and figures."""

import copy
import shutil
import xml.etree.ElementTree as ElementTree
from dataclasses import replace

import numpy as np
import pytest
import skerry
from skerry.reader.file import open_result
from skerry.report.caveats import clocks
from skerry.report.comparison import comparison_chart, families_of, make_entry
from skerry.report.drawing import scale_for
from skerry.report.fitness_charts import fitness_chart, front_chart
from skerry.report.prediction_charts import prediction_chart
from skerry.report.report import label_results
from skerry.report.topology_chart import topology_chart
from support.driver import ROOT, SKERRY, small_job
from support.editing import edited
from support.made_up import make_up, put, set_key
from support.reporting import (
    DOLLARS,
    FIGURES,
    SCRIPT,
    chart_of,
    page_of,
    run_on_awkward_names,
    texts_in,
)

pytestmark = [
    pytest.mark.unsanitized,
    pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning"),
]


def test_a_page_has_every_figure_and_each_is_also_a_file(workspace):
    shown = workspace.run(small_job("fitted"), ranks=2)
    folder = workspace.folder / "new" / "figures"
    page = page_of(workspace.folder, workspace.result, "--figures", folder)
    assert page.drawn() == FIGURES
    assert sorted(path.name for path in folder.iterdir()) == sorted(f"{own}.svg" for own in FIGURES)
    assert {ElementTree.parse(path).getroot().tag[-3:] for path in folder.iterdir()} == {"svg"}
    for text in [
        shown["digest"],
        "What limited the run",
        *(own["solution"] for own in shown["front"]),
    ]:
        assert text in page.text["result-1"]
    assert "All ranks had one clock." in page.text["timeline"]
    ids = [own["id"] for _, own in page.tags if "id" in own]
    assert len(set(ids)) == len(ids)
    links = [
        value for _, own in page.tags for key, value in own.items() if key.endswith(("href", "src"))
    ]
    assert links and all(link.startswith("data:") or link[1:] in ids for link in links)


def test_old_and_cut_down_results_are_compared_and_say_what_they_lack(tmp_path):
    old, saved = tmp_path / "a" / "out.h5", tmp_path / "b" / "out.h5"
    for path in (old, saved):
        path.parent.mkdir()
    shutil.copy(ROOT / "tests" / "formats" / "format-1-cgp.h5", old)
    skerry.load(ROOT / "tests" / "formats" / "format-2-fitted.h5", SKERRY).save(saved)
    page = page_of(tmp_path, old, saved, old, "--figures", tmp_path, "--format", "png")
    drawn = ["fitness", "population", "topology", "shares", "timeline"]
    assert page.drawn() == ["comparison", *(f"1-a-out-{own}" for own in drawn), "2-b-out-front"]
    assert {path.stem for path in tmp_path.glob("*.png")} == set(page.drawn())
    assert (tmp_path / "comparison.png").read_bytes().startswith(b"\x89PNG")
    for text in [
        "2 results",
        "1. a/out.h5",
        "2. b/out.h5",
        "mse 0.74019",
        "mse 0.094192",
        "genome.type",
    ]:
        assert text in page.text["results"]
    assert "no curve: 2" in page.text["comparison"]
    assert "format 1 has none" in page.text["1-a-out-front"]
    assert "before Skerry kept a sample" in page.text["1-a-out-predictions"]
    assert "saved without its timeline" in page.text["2-b-out-timeline"]


def test_labels_are_the_shortest_that_differ(tmp_path):
    names = ["x/a/out.h5", "y/a/out.h5", "b/out.h5", "b/other.h5"]
    labels = label_results([tmp_path / name for name in names])
    assert list(labels.values()) == [*names[:3], "other.h5"]


def test_a_thousand_ranks_give_a_small_page_that_shows_the_slow_one(tmp_path):
    slowness = 1 + (np.arange(1024) == 700)
    path = make_up(tmp_path / "out.h5", [8] * 1024, epochs=4, gpu=True, slowness=slowness)
    page = page_of(tmp_path, path)
    assert (tmp_path / "report.html").stat().st_size < 1.5e6
    assert "rank 700, which was slower" in page.text["result-1"]
    assert "busiest: 700" in page.text["shares"]
    for text in ["rank 700", "GPU 0", "deme 5600", "4 of 1,024 ranks", "only by a barrier"]:
        assert text in page.text["timeline"]


def test_the_worst_error_of_the_clocks_is_stated(tmp_path):
    with edited(make_up(tmp_path / "out.h5", [1, 1, 1])) as file:
        put(file, "timeline/clock_error", np.array([0, 2e-3, 1e-3]))
    with open_result(tmp_path / "out.h5", "out.h5") as result:
        assert "on rank 0's, to within 2 ms" in clocks(result)


def test_names_stay_text_in_a_figure_file(workspace):
    run_on_awkward_names(workspace)
    figure, _ = chart_of(workspace.result, prediction_chart)
    texts = texts_in(figure)
    assert f"actual {SCRIPT}".replace("<", "&lt;").replace(">", "&gt;") in texts
    assert DOLLARS.replace("&", "&amp;") in texts


def test_a_confusion_matrix_has_actual_classes_in_its_rows(tmp_path):
    with edited(make_up(tmp_path / "out.h5")) as file:
        put(file, "problem/classes", np.frombuffer(b"no\0yes\0", "u1"))
        put(file, "predictions/actual", [0.0, 0, 0, 0, 1])
        put(file, "predictions/predicted", [0.0, 1, 1, 1, 1])
        put(file, "predictions/is_test", np.zeros(5, "u1"))
    (axes,) = chart_of(tmp_path / "out.h5", prediction_chart)[0].axes
    cells = {own.get_position()[::-1]: own.get_text() for own in axes.texts}
    assert cells == {(0, 0): "1", (0, 1): "3", (1, 0): "0", (1, 1): "1"}
    assert axes.get_title() == "training: 2 of 5 right"


def test_wild_predictions_are_counted_and_do_not_stretch_the_axes(tmp_path):
    with edited(make_up(tmp_path / "out.h5")) as file:
        put(file, "predictions/actual", [1.0, 2, 3, 4, 5])
        put(file, "predictions/predicted", [1.5, np.nan, 1e30, -np.inf, 4])
        put(file, "predictions/is_test", np.array([0, 0, 0, 1, 1], "u1"))
    figure, notes = chart_of(tmp_path / "out.h5", prediction_chart)
    points = {line.get_label(): line.get_xydata().tolist() for line in figure.axes[0].lines[1:]}
    assert points == {"training": [[1, 1.5]], "test": [[5, 4]]}
    assert figure.axes[0].get_ylim()[1] < 6 and "3 predictions" in notes


def test_a_series_is_also_drawn_in_time(workspace):
    values = np.sin(np.arange(100) / 3)
    np.savetxt(workspace.folder / "wave.csv", values)
    problem = {"type": "series", "data": "wave.csv", "lags": 2, "test": 0.25}
    rows = workspace.run(small_job("cgp") | {"problem": problem})["test"]["rows"]
    actual, _ = chart_of(workspace.result, prediction_chart)[0].axes[1].lines
    np.testing.assert_allclose(actual.get_ydata(), values[-rows:])


def test_a_problem_without_predictions_says_so(tmp_path):
    with edited(make_up(tmp_path / "out.h5")) as file:
        del file["problem"], file["train"], file["test"], file["front"]
        del file["timeline"], file["fitness"], file["islands"]
    page = page_of(tmp_path, tmp_path / "out.h5")
    assert "makes no predictions" in page.text["predictions"]


@pytest.mark.parametrize(
    "values, scale",
    [
        ([1e3, 1e-9], "log"),
        ([5, 1e-30, 0], "symlog"),
        ([-3, -900, -1000], "linear"),
        ([1e6, 2, -1, -3], "symlog"),
        ([0], "linear"),
        ([np.inf, 1e300, np.nan, 2], "linear"),
    ],
)
def test_every_finite_fitness_is_within_the_axes(tmp_path, values, scale):
    with edited(make_up(tmp_path / "out.h5", [2])) as file:
        file["fitness/best"][:] = np.repeat(values, 48 // len(values)).reshape(24, 2)
    figure, notes = chart_of(tmp_path / "out.h5", fitness_chart)
    assert not any("mathdefault" in text for text in texts_in(figure))
    low, high = figure.axes[0].get_ylim()
    assert figure.axes[0].get_yscale() == scale
    assert all(low <= value <= high for value in values if value < 1e100)
    assert ("Left blank" in notes) == (np.inf in values)


def test_a_run_with_no_finite_fitness_has_reasons_for_figures(tmp_path):
    with edited(make_up(tmp_path / "out.h5")) as file:
        file["fitness/best"][:] = file["front/fitness"][:] = np.inf
    for draw in (fitness_chart, front_chart):
        figure, notes = chart_of(tmp_path / "out.h5", draw)
        assert figure is None and "finite fitness" in notes


def test_a_thinned_record_is_said_to_be(tmp_path):
    with edited(make_up(tmp_path / "out.h5")) as file:
        file["fitness/generation"][:] = 4 * np.arange(1, 25)
    assert "one generation in 4" in chart_of(tmp_path / "out.h5", fitness_chart)[1]


def demes_drawn(path):
    figure, notes = chart_of(path, topology_chart)
    dots = figure.axes[0].collections[-1]
    return dots.get_offsets().tolist(), dots.get_facecolors(), notes


def test_a_torus_is_a_grid_coloured_by_rank(tmp_path):
    places, colours, notes = demes_drawn(make_up(tmp_path / "out.h5", [4, 2]))
    assert places == [[x, y] for y in range(2) for x in range(3)]
    assert [(own == colours[0]).all() for own in colours] == [True] * 4 + [False] * 2
    assert "18 one-way edges. The 8 that cross" in notes


def test_a_dense_topology_is_a_circle_with_a_sample_of_its_edges(tmp_path):
    edges = np.argwhere(~np.eye(300, dtype=bool))
    with edited(make_up(tmp_path / "out.h5", [150, 150], edges=edges, epochs=1)) as file:
        set_key(file, "topology", "fully-connected")
    places, _, notes = demes_drawn(tmp_path / "out.h5")
    np.testing.assert_allclose(np.linalg.norm(places, axis=1), 1)
    assert "89,700 one-way edges" in notes and "A sample of 500" in notes


def test_the_seeds_of_each_job_share_a_colour(tmp_path):
    with open_result(make_up(tmp_path / "out.h5", [2]), "out") as result:
        entry = make_entry(result, "")

    def families(*runs):
        entries = [replace(entry, summary=copy.copy(entry.summary)) for _ in runs]
        for own, (genome, seed) in zip(entries, runs, strict=True):
            own.summary.settings = {"genome.type": genome, "seed": seed}
        return families_of(entries)

    assert families("a1", "a2", "b1", "b2") == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert families("a1", "a2", "a3") == families("a1", "a1", "b1") == [(0, 0), (1, 0), (2, 0)]


def test_a_result_far_above_the_rest_does_not_flatten_their_comparison(tmp_path):
    with open_result(make_up(tmp_path / "out.h5", [2]), "out") as result:
        entry = make_entry(result, "")
    entries = [replace(entry, curve=entry.curve * [[1], [1], [size]]) for size in (1e96, 1, 0)]
    above, _, below, _ = comparison_chart(entries).figure.axes
    assert (len(above.lines), len(below.lines)) == (1, 2) and below.get_ylim()[1] < 100
    assert len(comparison_chart(entries[1:]).figure.axes) == 2
    assert scale_for(np.array([0, 2e-14, 1e96]))[1]["linthresh"] == pytest.approx(1e-14, abs=0)
