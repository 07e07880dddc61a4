"""Checks solutions of Sudoku, exact covers and nestings, with none of Skerry's code."""

import math
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
SLACK = 1e-7
SAMPLES = 20_000


def words_of(path: Path) -> list[list[str]]:
    lines = (line.partition("#")[0].split() for line in path.read_text().splitlines())
    return [words for words in lines if words]


def read_clues(path: Path) -> Array:
    side, _, *rest = map(int, path.read_text().split())
    rows, columns, values = np.array(rest, int).reshape(-1, 3).T
    grid = np.zeros((side, side), int)
    grid[rows - 1, columns - 1] = values
    return grid


def sudoku_violations(clues: Array, solution: list[list[int]], box_rows: int = 0) -> int:
    """Empty cells, and values that a row, column or box does not have just once."""
    grid, side = np.array(solution), len(clues)
    if (grid != clues)[clues > 0].any():
        raise ValueError("the solution changes a clue")
    high = box_rows or math.isqrt(side)
    boxes = grid.reshape(side // high, high, high, side // high).swapaxes(1, 2).reshape(side, side)
    counts = [np.bincount(unit, minlength=side + 1)[1:] for unit in (*grid, *grid.T, *boxes)]
    return int((grid == 0).sum() + (np.array(counts) != 1).sum())


def cover_violations(path: Path, solution: list[list[str]]) -> int:
    items, *sets = words_of(path)
    if not set(map(frozenset, solution)) <= set(map(frozenset, sets)):
        raise ValueError("the solution has a set that the file lacks")
    required = items[: items.index("|")] if "|" in items else items
    counts = Counter(item for each in solution for item in each)
    return sum(item not in counts for item in required) + sum(n > 1 for n in counts.values())


def cross(a: Array, b: Array) -> Array:
    return np.asarray((a.conj() * b).imag)


def sides_of(rings: list[Array]) -> tuple[Array, Array]:
    """Where each starts, and its vector. Points are complex numbers."""
    return np.concatenate(rings), np.concatenate([np.roll(ring, -1) - ring for ring in rings])


def are_inside(points: Array, rings: list[Array]) -> Array:
    starts, vectors = sides_of(rings)
    offsets = starts - points[:, None]
    turns = np.rint(np.angle((offsets + vectors) / offsets).sum(axis=1) / (2 * np.pi))
    return np.asarray(turns % 2 == 1)


def any_cross(first: list[Array], second: list[Array]) -> bool:
    (a, u), (b, v) = (pair[:, None] for pair in sides_of(first)), sides_of(second)
    one = cross(u, b - a), cross(u, b + v - a)
    two = cross(v, a - b), cross(v, a + u - b)
    parted = [(np.minimum(*pair) < -SLACK) & (np.maximum(*pair) > SLACK) for pair in (one, two)]
    return bool((parted[0] & parted[1]).any())


def circles_are_clear(centres: Array, radius: float, sheet: list[Array]) -> bool:
    starts, vectors = sides_of(sheet)
    offsets = centres[:, None] - starts
    gaps = abs(offsets - np.clip((offsets / vectors).real, 0, 1) * vectors)
    apart = abs(centres[:, None] - centres)[np.triu_indices(len(centres), 1)]
    inside = are_inside(centres, sheet).all() and (gaps > radius - SLACK).all()
    return bool(inside and (apart > 2 * radius - SLACK).all())


def polygons_are_clear(pieces: list[Array], sheet: list[Array]) -> bool:
    """No sides cross; and since sides may coincide, no random point is covered wrongly."""
    if any(any_cross([item], [*sheet, *pieces[:i]]) for i, item in enumerate(pieces)):
        return False
    corners = np.concatenate([*sheet, *pieces])
    draw = np.random.default_rng(1).uniform
    x, y = (draw(item.min(), item.max(), SAMPLES) for item in (corners.real, corners.imag))
    covered = sum(are_inside(x + 1j * y, [item]).astype(int) for item in pieces)
    return bool((covered <= are_inside(x + 1j * y, sheet)).all())


def nesting_is_clear(path: Path, solution: list[list[float]]) -> bool:
    """Whether every piece is inside the sheet, and none overlaps another."""
    text = " ".join(word for words in words_of(path) for word in words)
    parts = [
        (name, np.array(part.split(), float))
        for name, part in re.findall(r"([a-z]+)([^a-z]+)", text)
    ]
    sheet = [part.view(complex) for name, part in parts if name in ("sheet", "hole")]
    shapes = dict(parts)
    x, y, degrees = np.array(solution, float).T
    if "circle" in shapes:
        return circles_are_clear(x + 1j * y, shapes["circle"][0], sheet)
    turned = np.exp(1j * np.radians(degrees))[:, None] * shapes["piece"].view(complex)
    return polygons_are_clear(list(turned + (x + 1j * y)[:, None]), sheet)
