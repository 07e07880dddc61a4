"""The demes and their edges, coloured by rank."""

import math
import re
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Patch

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.islands import Islands
from ..reader.summary import Summary
from ..words import counted
from .drawing import COLOURS, HALF, INK, MOST_SHAPES, Chart, colour_of, missing, new_figure
from .fitness_charts import NO_HISTORY

MOST_NUMBERED, ALL_EDGES_UP_TO, SOME_EDGES = 100, 40_000, 500
SIDE = 250  # the drawing's approximate width, in points


def layout(count: int, summary: Summary) -> Array:
    """A grid for a torus, and a circle for the rest."""
    demes = np.arange(count)
    if summary.setting("islands.topology") in ("torus", "lattice", "none"):
        shape = [int(side) for side in re.findall(r"\d+", summary.setting("islands.shape"))]
        rows = max(side for side in range(1, math.isqrt(len(demes)) + 1) if len(demes) % side == 0)
        rows = shape[0] if len(shape) == 2 and math.prod(shape) == len(demes) else rows
        return np.column_stack(np.divmod(demes, len(demes) // rows)[::-1]).astype(float)
    angles = 2 * np.pi * demes / len(demes)
    return np.column_stack([np.sin(angles), -np.cos(angles)])


def shifts_of(copies: int, places: Array, spacing: float) -> Array:
    """Where each copy of a layout goes, in rows."""
    cells = np.divmod(np.arange(copies), math.isqrt(copies))[::-1]
    return np.asarray(np.column_stack(cells) * (np.ptp(places, axis=0) + 2 * spacing))


def spacing_of(places: Array) -> float:
    """The usual distance from a deme to the nearest other."""
    some = places[:: -(-len(places) // 32)]
    distances = np.linalg.norm(some[:, None] - places, axis=2)
    nearest = float(np.median(np.where(distances > 0, distances, np.inf).min(axis=1)))
    return nearest if math.isfinite(nearest) else 1


def links(edges: Array, demes: int) -> tuple[Array, Array]:
    """Each pair of neighbours once, and whether its edge is one-way. Many edges are sampled."""
    some = edges
    if len(edges) > ALL_EDGES_UP_TO or len(edges) > max(16 * demes, 4 * SOME_EDGES):
        some = edges[np.random.default_rng(0).choice(len(edges), SOME_EDGES, replace=False)]
    keys = np.sort(edges[:, 0].astype(np.int64) * demes + edges[:, 1])
    back = some[:, 1].astype(np.int64) * demes + some[:, 0]
    one_way = keys[np.minimum(np.searchsorted(keys, back), len(keys) - 1)] != back
    kept = one_way | (some[:, 0] < some[:, 1]) | (len(some) < len(edges))
    return some[kept], one_way[kept]


def routes(places: Array, pairs: Array, wraps: bool, spacing: float) -> tuple[Array, Array]:
    """Lines of points, and the pair that each is for. A long edge bends, so as not to hide those
    that it passes; but one that wraps round a torus is a stub at each side."""
    start, end = places[pairs[:, 0]], places[pairs[:, 1]]
    owners = np.arange(len(pairs))
    sides = [np.unique(column) for column in places.T]
    if wraps and len(sides[0]) * len(sides[1]) == len(places):
        step = np.array(
            [np.diff(side).min(initial=np.inf) if len(side) > 1 else 1 for side in sides]
        )
        stubs = np.where(np.abs(end - start) > 1.5 * step, np.sign(start - end) * 0.6 * step, 0)
        cut = np.asarray(stubs.any(axis=1))
        start, end = (
            np.concatenate([start, (end - stubs)[cut]]),
            np.concatenate([np.where(cut[:, None], start + stubs, end), end[cut]]),
        )
        return np.stack([start, (start + end) / 2, end], axis=1), np.append(owners, owners[cut])
    along, t = end - start, np.linspace(0, 1, 9)[:, None]
    long = np.linalg.norm(along, axis=1, keepdims=True) > 1.5 * spacing
    aside = 0.5 * long * along[:, ::-1] * [1, -1]
    aside[((places.mean(axis=0) - start) * aside).sum(axis=1) < 0] *= -1  # towards the middle
    return start[:, None] + t * along[:, None] + t * (1 - t) * aside[:, None], owners


def draw_edges(axes: Any, islands: Islands, lines: Array, pairs: Array, one_way: Array) -> None:
    crosses = islands.rank_of[pairs[:, 0]] != islands.rank_of[pairs[:, 1]]
    width = float(np.clip(12 / math.sqrt(len(lines)), 0.2, 1.2))
    colours = np.where(crosses, INK, "#b4bcc5")
    style = {"linewidths": width, "rasterized": len(lines) > MOST_SHAPES / 5, "zorder": 1}
    axes.add_collection(
        LineCollection(list(lines), colors=colours, alpha=min(0.3 + width, 1), **style)
    )
    if 0 < one_way.sum() <= MOST_SHAPES / 5:
        middle = lines.shape[1] // 2
        heading = lines[one_way, middle + 1] - lines[one_way, middle - 1]
        heading /= np.maximum(np.linalg.norm(heading, axis=1, keepdims=True), 1e-300)
        head = {"headwidth": 6, "headlength": 7, "headaxislength": 6, "width": width / 72}
        arrows = {"angles": "xy", "pivot": "mid", "units": "inches", "scale": 72 / 7 / width}
        axes.quiver(*lines[one_way, middle].T, *heading.T, color=colours[one_way], **head, **arrows)


def topology_chart(result: ResultFile) -> Chart:
    if not (islands := result.islands):
        return missing(NO_HISTORY.replace("history", "topology"))
    copies = result.summary.subproblems
    places = layout(islands.demes // copies, result.summary)
    spacing = spacing_of(places)
    shifts = shifts_of(copies, places, spacing)
    figure = new_figure(HALF, 4.2)
    axes: Any = figure.subplots()
    crossing = int(np.count_nonzero(np.diff(islands.rank_of[islands.edges], axis=1)))
    notes = [f"{counted(islands.demes, 'deme')} and {counted(len(islands.edges), 'one-way edge')}."]
    if len(islands.edges):
        pairs, one_way = links(islands.edges, islands.demes)
        wraps = result.summary.setting("islands.topology") == "torus"
        lines, owners = routes(places, pairs % len(places), wraps, spacing)
        lines = lines + shifts[pairs[owners, 0] // len(places), None]
        draw_edges(axes, islands, lines, pairs[owners], one_way[owners])
        if crossing:
            notes.append(f"The {crossing:,} that cross between ranks are dark.")
        if len(owners) > len(pairs):
            notes.append("A stub wraps round to the far side.")
        if 2 * len(pairs) - one_way.sum() < len(islands.edges):
            notes.append(f"A sample of {len(pairs):,} is drawn.")
    if copies > 1:
        part = "state" if result.trajectories else "target"
        notes.append(f"Each {part} has a copy of the topology, in the order of reading.")
    places = (shifts[:, None] + places).reshape(-1, 2)
    across = float(
        np.clip(0.62 * SIDE * spacing / (np.ptp(places, axis=0).max() + spacing), 2.5, 24)
    )
    colours = [colour_of(rank) for rank in islands.rank_of]
    axes.scatter(
        *places.T, s=across**2, c=colours, lw=0, rasterized=islands.demes > MOST_SHAPES / 5
    )
    if islands.demes <= MOST_NUMBERED and across >= 11:
        for deme, (x, y) in enumerate(places):
            ink = "white" if sum(bytes.fromhex(colours[deme][1:])[:2]) < 240 else "black"
            axes.text(x, y, deme, ha="center", va="center_baseline", size=min(across / 2, 9), c=ink)
    axes.update_datalim([places.min(axis=0) - 0.7 * spacing, places.max(axis=0) + 0.7 * spacing])
    axes.set_aspect("equal", "datalim")
    axes.margins(0.02)
    axes.invert_yaxis()
    axes.set_axis_off()
    if islands.deme_ranks <= len(COLOURS):
        keys = [
            Patch(color=colour_of(rank), label=f"rank {rank}") for rank in range(islands.deme_ranks)
        ]
        axes.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1)
    else:
        notes.append(f"Colours repeat every {len(COLOURS)} of the {islands.deme_ranks:,} ranks.")
    return Chart(figure, notes)
