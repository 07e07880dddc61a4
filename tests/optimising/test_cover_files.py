"""The files of Sudoku, exact cover and nesting, good and bad."""

import h5py
import numpy as np
import pytest
from skerry_bench.speed import recheck_covers
from support.covers import EXAMPLES, grid_text, job_for, sudoku_grid
from support.driver import refusal, skerry

NINE, SIXTEEN, SIX = sudoku_grid(3, 3, 0.5), sudoku_grid(4, 4, 0.7), sudoku_grid(2, 3, 0.6)
LINE = grid_text(NINE, "", ".").replace("\n", "")
CLUES = [f"{r + 1} {c + 1} {v}\n" for (r, c), v in np.ndenumerate(np.array(NINE)) if v]


def spelt(grid, symbols):
    return "".join("".join(f".{symbols}"[value] for value in row) + "\n" for row in grid)


def boxed(bar, rule):
    rows = [
        f"{bar}{row[:3]}{bar}{row[3:6]}{bar}{row[6:]}{bar}\n" for row in grid_text(NINE, "").split()
    ]
    return "".join(rule + "".join(rows[first : first + 3]) for first in (0, 3, 6)) + rule


FORMS = {
    "clues": (f"9\r\n{len(CLUES)}\r\n" + "".join(CLUES), {}, NINE),
    "line": (f"{LINE}  3.4 rated\n", {}, NINE),
    "second line": (f"{'0' * 81}\n{LINE},{'1' * 81}\n", {"puzzle": 2}, NINE),
    "table": (f"id,puzzle,clues,level\n7,{LINE},40,2.5\n", {}, NINE),
    "titled": (
        f"Grid 01\n{9 * (9 * '0' + chr(10))}Grid 02\n{grid_text(NINE, '')}",
        {"puzzle": 2},
        NINE,
    ),
    "json": (str(NINE).replace("], ", "],\n"), {}, NINE),
    "decimals": (grid_text(np.array(SIXTEEN, float), ",", ""), {}, SIXTEEN),
    "spreadsheet": (grid_text(NINE, ";", ""), {}, NINE),
    "pasted": (grid_text(NINE, "\t", ""), {}, NINE),
    "ruled": (boxed("|", "+---+---+---+\n"), {}, NINE),
    "drawn": (boxed("│", "├───┼───┼───┤\n"), {}, NINE),
    "numbers": (grid_text(SIXTEEN, "  ", "--"), {}, SIXTEEN),
    "letters": (spelt(SIXTEEN, "123456789abcdefg"), {}, SIXTEEN),
    "hexadecimal": (spelt(SIXTEEN, "0123456789ABCDEF"), {"symbols": "0123456789ABCDEF"}, SIXTEEN),
    "oblong": (grid_text(SIX), {}, SIX),
    "upright": (grid_text(zip(*SIX, strict=True)), {"box": [3, 2]}, np.transpose(SIX)),
    "full": (grid_text(sudoku_grid(2, 2, 1)), {}, sudoku_grid(2, 2, 1)),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_sudoku_is_read_as_people_write_it(workspace, form):
    text, keys, grid = FORMS[form]
    shown = workspace.run(job_for(workspace, "sudoku", text, keys, islands={"demes": 1}))
    high = {"oblong": 2, "upright": 3}.get(form, 0)
    assert recheck_covers.sudoku_violations(np.array(grid), shown["best"]["solution"], high) == 0
    with h5py.File(workspace.result) as result:
        assert (result["problem/clues"][:] == grid).all()


SQUARE = "sheet 0 0 9 0 9 9 0 9\n"
BAD_FILES = [
    ("sudoku", "# nothing\n", 1, "no puzzle"),
    (
        "sudoku",
        "4\n2\n1 1 3\n2 2 3\n",
        4,
        "row 2, column 2 shares a box with the 3 in row 1, column 1",
    ),
    ("sudoku", "4\n2\n1 1 3\n1 1 2\n", 4, "row 1, column 1 is 2 here, and 3 on line 3"),
    ("sudoku", "1..1\n" + 3 * "....\n", 1, "column 4 shares a row with the 1 in row 1, column 1"),
    ("sudoku", "4\n2\n1 1 3\n", 3, "has 1 clue, and line 2 says 2"),
    ("sudoku", "4\n1\n0 1 3\n", 3, "a clue's row, a whole number from 1 to 4"),
    ("sudoku", "7\n0\n", 1, "Latin square"),
    ("sudoku", LINE[:80], 1, "has 80 cells"),
    ("sudoku", "1...\n...\n....\n....\n", 2, "has 3 cells, and the first has 4"),
    ("sudoku", "1...\n..5.\n....\n....\n", 2, "'5' in row 2, column 3"),
    ("sudoku", "1,,,\n,NaN,,\n,,,\n,,,\n", 2, "'NaN' in row 2, column 2"),
    ("sudoku", 5 * "....\n", 5, "goes on after"),
    ("sudoku", "0." + 254 * ".", 1, "problem.symbols"),
    ("exact-cover", "a b a\n", 1, "'a' is named twice"),
    ("exact-cover", "a#1 a#2 # remark\na#3\n", 2, "'a#3' is not among"),
    ("exact-cover", "a b\n", 1, "give each set a line"),
    ("exact-cover", "a b\n| remark\na c\n", 3, "'c' is not among the items"),
    ("exact-cover", "a b\nb a b\n", 2, "has 'b' twice"),
    ("nesting", SQUARE, 1, "or `circle 1`"),
    ("nesting", "circle 1\nsheet 0 0 9 9 9 0 0 9\n", 2, "meets itself"),
    ("nesting", SQUARE + "piece 0 0 1 1 2 2\n", 2, "has no area"),
    ("nesting", SQUARE + "piece 0 0 1 0 1\n", 2, "ends before a corner's y"),
    ("nesting", SQUARE + "hole 8 8 10 8 8 10\ncircle 1", 2, "inside the sheet"),
    ("nesting", SQUARE + "circle 1\ncircle 2\n", 3, "one piece or circle"),
]


@pytest.mark.parametrize("kind, text, line, complaint", BAD_FILES, ids=range(len(BAD_FILES)))
def test_a_bad_file_is_refused_with_its_line(workspace, kind, text, line, complaint):
    message = refusal(workspace.attempt(job_for(workspace, kind, text)))
    assert f"instance:{line}: " in message and complaint in message


@pytest.mark.parametrize(
    "job, setting, complaint",
    [
        ("sudoku", "islands.size=64", "one vector of proportions"),
        ("sudoku", "genome.type=bits", "whose genome is proportions"),
        ("sudoku", "problem.puzzle=2", "the file has 1"),
        ("nesting", "problem.step=1e-3", "raise problem.step"),
        ("nesting", "problem.rotations=90", "list the angles"),
    ],
)
def test_a_bad_job_is_refused(job, setting, complaint):
    assert complaint in refusal(skerry("check", EXAMPLES / f"{job}.yaml", "--set", setting))
