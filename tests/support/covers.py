"""Small generated Sudokus, exact covers and nestings, and jobs for them."""

import itertools
import random

from support.driver import ROOT

EXAMPLES = ROOT / "jobs" / "covers"
ODD_SHAPE = (
    "sheet 0 0 6.3 1 7 5.2 4 3.1 2 6 -1 4\nhole 2 2 3 2 3 3\npiece 0 0 0.3 1.5 1 .7 1.7 1.3 2.1 0.2"
)


def sudoku_grid(high, wide, share, seed=1):
    """So great a share of a shuffled solution's cells, and 0 for the rest."""
    draw, side = random.Random(seed), high * wide

    def shuffled(groups, each):
        return [
            g * each + i
            for g in draw.sample(range(groups), groups)
            for i in draw.sample(range(each), each)
        ]

    rows, columns, values = shuffled(wide, high), shuffled(high, wide), shuffled(1, side)
    full = [[values[(r % high * wide + r // high + c) % side] + 1 for c in columns] for r in rows]
    return [[value * (draw.random() < share) for value in row] for row in full]


def grid_text(grid, between=" ", empty="0"):
    return "".join(between.join(str(value or empty) for value in row) + "\n" for row in grid)


def cover_text(required, sets, optional=()):
    items = [*required, *(["|", *optional] if optional else [])]
    return "".join(" ".join(map(str, line)) + "\n" for line in [items, *sets])


def langford(pairs):
    """Pairs of 1 to n in a row, with k places between the two k. It needs n mod 4 to be 0 or 3."""
    sets = [
        (f"k{k}", at, at + k + 1) for k in range(1, pairs + 1) for at in range(2 * pairs - k - 1)
    ]
    return cover_text([*(f"k{k}" for k in range(1, pairs + 1)), *range(2 * pairs)], sets)


def queens(side):
    squares = itertools.product(range(side), repeat=2)
    sets = [(f"r{r}", f"c{c}", f"a{r + c}", f"b{side + r - c}") for r, c in squares]
    lines = [f"{kind}{i}" for kind in "rc" for i in range(side)]
    return cover_text(lines, sets, [f"{kind}{i}" for kind in "ab" for i in range(2 * side)])


def job_for(workspace, kind, text, problem=None, **sections):
    (workspace.folder / "instance").write_text(text)
    return {
        "problem": {"type": kind, "data": "instance"} | (problem or {}),
        "backend": "cpu",
    } | sections


BRISK = {"settle": 2, "steps": 16}
# Between them, these have every kernel and rule: problem, text, its keys, and selection.
MIXES = {
    "sudoku": ("sudoku", grid_text(sudoku_grid(4, 4, 0.38)), {}, BRISK | {"steps": 4}),
    "plain": ("sudoku", grid_text(sudoku_grid(3, 3, 0.4)), {}, {"method": "plain"}),
    "refuted": ("exact-cover", langford(6), {}, BRISK),
    "restarts": ("exact-cover", langford(9), {}, {"settle": 1, "guided": False, "steps": 64}),
    "unforced": ("exact-cover", queens(37), {}, BRISK | {"propagate": False, "backtrack": False}),
    "nesting": ("nesting", ODD_SHAPE, {"step": 0.3, "rotations": 3}, BRISK | {"settle": 1}),
    "blind": ("nesting", "sheet 0 0 9 0 0 9\ncircle 1", {}, BRISK | {"guided": False}),
}


def mixed_job(workspace, mix, generations=40):
    kind, text, problem, selection = MIXES[mix]
    islands = {"demes": 5, "interval": 3, "topology": "loop"}
    stop = {"generations": generations}
    return job_for(workspace, kind, text, problem, selection=selection, islands=islands, stop=stop)
