"""Nesting, checked by separate geometry; and what the tools make of a cover's result."""

import itertools
from xml.etree import ElementTree

import pytest
from skerry.report.picture_chart import nesting_chart
from skerry.report.solutions import best_solution
from skerry_bench.speed import recheck_covers
from support.covers import EXAMPLES, ODD_SHAPE, job_for
from support.driver import refusal, skerry
from support.reporting import chart_of


def nest(workspace, text, problem=None, **sections):
    shown = workspace.run(job_for(workspace, "nesting", text, problem, **sections))
    placed = shown["best"]["solution"]
    assert recheck_covers.nesting_is_clear(workspace.folder / "instance", placed)
    assert len(placed) == shown["best"]["fitness"]
    return placed


# The first is proved, and the others use up the area.
OPTIMA = {
    "circles": ((EXAMPLES / "circles.txt").read_text(), 12),
    "pallet": ("sheet 0 0 22 0 22 16 0 16\npiece 0 0 5 0 5 3 0 3", 23),
    "reptile": ("sheet 0 0 8 0 8 4 4 4 4 8 0 8\npiece 0 0 0 2 1 2 1 1 2 1 2 0 0 0", 16),
    "far away": (
        "sheet 500000.1 5400000.1 500001 5400000.1 500001 5400001 500000.1 5400001\n"
        "piece 70 70 70.3 70 70.3 70.3 70 70.3",
        9,
    ),
    "triangles": ("sheet 1 1 1.6 1 1 1.3\npiece 0 0 0.2 0 0 0.1", 9),
}


@pytest.mark.parametrize("name", OPTIMA)
def test_a_known_optimum_is_reached_with_no_overlap(workspace, name):
    text, optimum = OPTIMA[name]
    stop = {"target": optimum, "generations": 20000}
    assert len(nest(workspace, text, stop=stop, islands={"demes": 2})) == optimum


def test_the_default_step_suits_equilateral_triangles(workspace):
    text = f"sheet 0 0 3 0 1.5 {1.5 * 3**0.5}\npiece 0 0 1 0 0.5 {0.5 * 3**0.5}"
    assert len(nest(workspace, text, {"rotations": 6}, stop={"target": 9, "generations": 999})) == 9


@pytest.mark.parametrize("step", [0.25, 0.7])
def test_turned_and_jagged_pieces_never_overlap(workspace, step):
    """Even where the lattice is too coarse for its points to see a clash."""
    keys = {"step": step, "rotations": [0, 37, -110, 180]}
    placed = nest(workspace, ODD_SHAPE, keys, selection={"settle": 1}, stop={"generations": 30})
    assert len(placed) >= 3 and {angle for *_, angle in placed} <= {0, 37, -110, 180}


def test_the_check_of_geometry_finds_overlaps(tmp_path):
    path = tmp_path / "nesting"
    wrong = [[1, 1, 0], [1, 1, 0]], [[1, 1, 0], [1.5, 1.1, 0]], [[8.5, 1, 0]]
    for piece, placed in itertools.product(["circle 1", "piece 0 0 1 0 1 1 0 1"], wrong):
        path.write_text(f"sheet 0 0 9 0 9 9 0 9\n{piece}")
        assert not recheck_covers.nesting_is_clear(path, placed)


def test_a_piece_that_fits_nowhere_is_refused(workspace):
    job = job_for(workspace, "nesting", "sheet 0 0 9 0 0 9\ncircle 3")
    assert "fits nowhere" in refusal(workspace.attempt(job))


def test_export_draws_each_piece_where_it_lies(workspace):
    nest(workspace, "sheet 5 5 9 5 9 7 5 7\npiece 0 0 4 0 0 2", stop={"generations": 50})
    drawn = ElementTree.fromstring(skerry("export", workspace.result, "--to", "svg").stdout)
    pieces = {frozenset(own.get("points").split()) for own in drawn.findall(".//{*}polygon")}
    slant = {"8.00,8.00", "808.00,408.00"}
    assert pieces == {frozenset(slant | {corner}) for corner in ("8.00,408.00", "808.00,8.00")}
    workspace.run(job_for(workspace, "sudoku", "4\n0\n"))
    assert "holds none" in refusal(skerry("export", workspace.result, "--to", "svg"))


@pytest.mark.unsanitized
def test_the_report_draws_the_layout_and_the_package_gives_its_rows(workspace):
    text = "sheet 0 0 2 0 2 2 0 2\npiece 0 0 2 0 0 2"
    placed = nest(workspace, text, stop={"generations": 50})
    pages = []

    def draw(result):
        pages.append(str(best_solution(result.summary)))
        corners = {(round(x), round(y)) for x, y in result.layout.pieces.reshape(-1, 2)}
        assert corners == set(itertools.product([0, 2], repeat=2))
        return nesting_chart(result.layout)

    assert "2 pieces" in chart_of(workspace.result, draw)[1] and "It has 2 rows" in pages[0]
    package = pytest.importorskip("skerry")
    assert package.load(workspace.result).solution == placed
