"""A circuit, with its inputs on the left and its outputs on the right."""

import numpy as np
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from ..reader.circuit import Circuit
from ..words import counted, shorten
from .drawing import COLOURS, FAINT, GREY, WIDE, YELLOW, Chart, missing, new_figure

MOST_GATES = 120
Places = dict[int, tuple[int, float]]


def place(sources: list[list[int]], shown: list[int], outputs: int) -> Places:
    """A gate is one column beyond its sources, and about level with them. The outputs come last."""
    columns: dict[int, int] = {}
    for signal in shown:
        columns[signal] = max((columns[each] + 1 for each in sources[signal]), default=0)
    columns |= dict.fromkeys(shown[-outputs:], max(columns.values()))
    places: Places = {}
    for column in range(max(columns.values()) + 1):
        members = [signal for signal in shown if columns[signal] == column]
        if 0 < column < columns[shown[-1]]:
            members.sort(key=lambda gate: np.mean([places[each][1] for each in sources[gate]]))
        # Neighbouring columns are staggered, so that a wire seldom runs through a gate.
        shift = 0.5 + 0.22 * (column * 0.618 % 1 - 0.5)
        places |= {each: (column, (at + shift) / len(members)) for at, each in enumerate(members)}
    return places


def wire(start: tuple[int, float], end: tuple[int, float], colour: str) -> PathPatch:
    (x0, y0), (x1, y1) = start, end
    corners = [(x0, y0), (x0 + 0.6, y0), (x1 - 0.6, y1), (x1, y1)]
    return PathPatch(Path(corners, [Path.MOVETO, *[Path.CURVE4] * 3]), fill=False, ec=colour, lw=1)


def circuit_chart(circuit: Circuit) -> Chart:
    first, outputs = circuit.inputs + 2, len(circuit.outputs)
    gates = len(circuit.names) - first
    if gates > MOST_GATES:
        return missing(f"Its {gates} gates are too many to draw here; see skerry export --to dot.")
    names = circuit.names + [name for name, _ in circuit.outputs]
    sources = circuit.sources + [[signal] for _, signal in circuit.outputs]
    read = {signal for each in sources for signal in each}
    shown = [at for at in range(len(names)) if at in read or not circuit.inputs <= at < first]
    places = place(sources, shown, outputs)
    heights = np.bincount([column for column, _ in places.values()])
    figure = new_figure(WIDE, 1.5 + 0.45 * min(heights.max(), 24))
    axes = figure.subplots()
    colours = [colour for colour in COLOURS if colour != YELLOW]
    for signal, (x, y) in places.items():
        for source in sources[signal]:
            axes.add_patch(wire(places[source], (x, y), colours[source % len(colours)]))
        is_gate = first <= signal < first + gates
        box = {"boxstyle": "round" if is_gate else "square", "fc": "white" if is_gate else FAINT}
        label = shorten(names[signal], 14)
        axes.text(x, y, label, ha="center", va="center", size=8, bbox=box | {"ec": GREY})
    axes.set(xlim=(-0.5, len(heights) - 0.5), ylim=(1, 0))
    axes.set_axis_off()
    note = "Signals go from left to right, and a wire keeps its colour if it passes behind a gate."
    return Chart(figure, [f"It has {counted(gates, 'gate')}. {note}"])
