"""The whole run at a glance: each rank's time, by kind."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from ..reader.file import ResultFile
from ..reader.timeline import UNTOTALLED
from ..words import duration, shorten
from . import drawing
from .caveats import roles
from .drawing import FAINT, HALF, Chart, missing, new_figure
from .fitness_charts import NO_HISTORY
from .time_profile import TimeProfile

NO_TIMELINE = NO_HISTORY.replace("history", "timeline")
KIND_COLOURS = {
    "breed": drawing.ORANGE,
    "improve": drawing.SKY,
    "score": drawing.BLUE,
    "compile": drawing.INDIGO,
    "record": drawing.GREEN,
    "copy": drawing.YELLOW,
    "donate": drawing.WINE,
    "receive": drawing.PINK,
    "collect": drawing.OLIVE,
    "save": drawing.INK,
    "move": drawing.SLATE,
    "wait": drawing.RED,
}
SPARE_COLOURS = ["#44aa99", "#ddcc77"]
MOST_BARS = 32


def kind_colours(kinds: list[str], slow: bool) -> dict[str, str]:
    """In the order in which they are listed and stacked: any that are new come first."""
    new = [kind for kind in kinds if kind not in KIND_COLOURS and kind not in UNTOTALLED]
    spare = {kind: SPARE_COLOURS[at % len(SPARE_COLOURS)] for at, kind in enumerate(new)}
    known = KIND_COLOURS | ({"score": drawing.GREY} if slow else {})
    return spare | {kind: colour for kind, colour in known.items() if kind in kinds}


def kind_name(kind: str, slow: bool) -> str:
    return "wait for workers" if slow and kind == "score" else shorten(kind, 16)


def shares_chart(result: ResultFile) -> Chart:
    if not (timeline := result.timeline):
        return missing(NO_TIMELINE)
    profile, ranks = TimeProfile(result), timeline.ranks
    slow = bool(result.summary.workers)
    colours = kind_colours(timeline.kinds, slow)
    layers = [(kind, each, profile.of(kind)) for kind, each in colours.items()]
    layers.append(("GPU idle" if profile.on_gpu.all() else "other", FAINT, profile.rest))
    figure = new_figure(HALF, min(1.4 + 0.7 * ranks, 4.2))
    axes: Any = figure.subplots()
    left, keys = np.zeros(ranks), {}
    for kind, colour, seconds in layers:
        right = left + seconds / profile.wall
        if seconds.max() >= 1e-3 * profile.wall:
            # One outline for all ranks, which is pinched between them while they are few.
            half = 0.4 if ranks <= MOST_BARS else 0.5
            y = (np.arange(ranks)[:, None] + [-half, -half, half, half]).ravel()
            ends = np.column_stack([left, right, right, left]).ravel()
            style = {"color": colour, "lw": 0, "rasterized": ranks > 4 * MOST_BARS}
            keys[kind_name(kind, slow)] = axes.fill_betweenx(y, left.repeat(4), ends, **style)
        left = right
    axes.set(xlim=(0, 1), ylim=(ranks - 0.5, -0.5), xlabel="share of the time", ylabel="rank")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    drawing.whole_ticks(axes.yaxis)
    if ranks <= 16:
        axes.set_yticks(range(ranks))
    elif ranks > MOST_BARS and not slow:
        busiest = int(profile.work.argmax())
        axes.text(1.005, busiest, f"◂ busiest: {busiest}", va="center", size=8)
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2}
    axes.legend(
        list(keys.values()),
        list(keys),
        ncols=len(keys) if len(keys) <= 6 else -(-len(keys) // 2),
        handlelength=1,
        handletextpad=0.4,
        columnspacing=0.8,
        **place,
    )
    notes = [f"All {duration(profile.wall)} of the generations and checkpoints."]
    if profile.on_gpu.any():
        notes.append("What goes on beside a GPU's work, such as copying, is left out.")
    return Chart(figure, notes + roles(result))
