"""A window of the timeline: what each rank, device and deme did, and the donations between."""

from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.timeline import advances_in
from ..words import ranges
from .caveats import clocks, roles
from .donations import transfers
from .drawing import COLOURS, FAINT, INK, MOST_SHAPES, SLATE, WIDE, Chart, draw_bars, new_figure
from .shares_chart import kind_colours, kind_name
from .timeline_rows import Rows
from .window import Window

EPOCH_SHADES = ["#d3dce6", "#ece3cf"]
OTHER_ARROWS = "#8794a3"
MOST_ARROWS, MOST_LABELS = 400, 200
INCHES_A_ROW = (0.18, 0.26)


def draw_stages(axes: Any, result: ResultFile, window: Window, rows: Rows) -> list[Any]:
    """Gives the legend's keys. A wait is thin, so that colour is not all that marks it; and a GPU's
    copies, which go on beside its work, are a strip below that."""
    timeline, slow = result.timeline, bool(result.summary.workers)
    assert timeline
    spans = window.within(window.spans)
    spans = spans[spans["deme"] < 0]
    keys: list[Any] = []
    for kind, colour in kind_colours(timeline.kinds, slow).items():
        waits = kind == "wait" or (slow and kind == "score")
        of_kind = spans[timeline.is_kind(spans, kind)]
        lengths = np.bincount(of_kind["rank"], of_kind["end"] - of_kind["start"])
        if lengths.max(initial=0) < 1e-3 * (window.end - window.start):
            continue
        on_gpu = of_kind["on_device"] & np.isfinite(rows.of_gpu[of_kind["rank"]])
        y = np.where(on_gpu, rows.of_gpu[of_kind["rank"]], rows.of_host[of_kind["rank"]])
        strip = on_gpu & (kind == "copy")
        half = 0.2 if waits else np.where(strip, 0.12, 0.56)
        style = {"rasterized": len(spans) > MOST_SHAPES, "zorder": 1.5 if waits else 2}
        draw_bars(axes, of_kind, y + 0.7 * strip, half, colour, **style)
        label = kind_name(kind, slow)
        thin = Line2D([], [], color=colour, lw=3.5, solid_capstyle="butt", label=label)
        keys.append(thin if waits else Patch(color=colour, label=label))
    return keys


def draw_advances(
    axes: Any, result: ResultFile, window: Window, rows: Rows, advances: Array
) -> None:
    """Shaded by epoch, and each labelled with its generations if there is room."""
    assert result.timeline
    shown = window.within(advances)
    epochs = (shown["generation"] - 1) // result.interval
    few = len(shown) <= MOST_SHAPES / 2
    for parity, shade in enumerate(EPOCH_SHADES):
        alike = shown[epochs % 2 == parity]
        style = {"edgecolors": "white", "linewidths": 0.6 * few, "rasterized": not few}
        draw_bars(axes, alike, rows.of(alike), 0.42, shade, **style)
    for advance in shown if len(shown) <= MOST_LABELS else []:
        earlier = advances["generation"][
            (advances["deme"] == advance["deme"]) & (advances["start"] < advance["start"])
        ]
        first, last = earlier.max(initial=result.timeline.resumed_from) + 1, advance["generation"]
        label = f"{first}–{last}" if last - result.interval < first < last else str(last)
        start, end = max(advance["start"], window.start), min(advance["end"], window.end)
        if first <= last and (end - start) / (window.end - window.start) > 0.007 * (len(label) + 3):
            place = ((start + end) / 2, float(rows.of(advance)))
            shade = EPOCH_SHADES[(last - 1) // result.interval % 2]
            style = {"size": 7, "color": "#4a5663", "zorder": 5, "in_layout": False}
            style["bbox"] = {"facecolor": shade, "pad": 0.5, "lw": 0}  # over any arrows
            axes.text(*place, label, ha="center", va="center_baseline", **style)


def draw_evaluations(axes: Any, window: Window, rows: Rows) -> list[Any]:
    """In their demes' colours, which also mark the demes' rows. Gives the legend's keys."""
    spans = window.within(window.spans)
    spans = spans[(spans["worker"] > 0) & (spans["worker"] <= len(rows.of_worker))]
    if not len(spans):
        return []
    apart = np.bincount(spans["worker"]).max() <= 200  # or the edges would hide the bars
    style = {"edgecolors": "white", "linewidths": 0.4 * apart}
    for at, colour in enumerate(COLOURS):
        evaluations = spans[spans["deme"] % len(COLOURS) == at]
        y = rows.of_worker[evaluations["worker"] - 1]
        draw_bars(axes, evaluations, y, 0.42, colour, rasterized=len(spans) > MOST_SHAPES, **style)
    axes.scatter(
        np.zeros(len(rows.demes)),
        rows.of_deme[rows.demes],
        c=[COLOURS[deme % len(COLOURS)] for deme in rows.demes],
        s=36,
        marker="s",
        lw=0,
        zorder=6,
        clip_on=False,
        transform=axes.get_yaxis_transform(),
    )
    return [Patch(color=SLATE, label="an evaluation, in its deme's colour")]


def find_arrows(
    result: ResultFile, window: Window, rows: Rows, advances: Array
) -> tuple[Array, Array]:
    """Each donation's start and end as x, y, x, y; and whether it is its receiver's last, of
    those from other ranks if several are shown."""
    assert result.timeline
    arrows, marks = [np.empty((0, 4))], [np.empty(0, bool)]

    seen = window.within(advances)["generation"]
    margin = (window.end - window.start) / 200  # within which the frame would cut an arrow
    if len(seen) and result.timeline.total("receive").any():
        near = abs(advances["generation"] - np.clip(advances["generation"], seen.min(), seen.max()))
        for transfer in transfers(advances[near <= result.interval], rows.edges, result.interval):
            donors, receivers = transfer.donors, transfer.receivers
            last = transfer.came_last((donors["rank"] != receivers["rank"]) | (not rows.crossing))
            ends = (rows.of(donors), receivers["start"], rows.of(receivers))
            inside = (donors["end"] > window.start + margin) & (
                receivers["start"] < window.end - margin
            )
            arrows.append(np.column_stack([donors["end"], *ends])[inside])
            marks.append(last[inside])
    return np.concatenate(arrows), np.concatenate(marks)


def draw_arrows(axes: Any, arrows: Array, span: float, colour: str, width: float) -> None:
    """Curves that leave and arrive level, so that simultaneous ones can be told apart."""
    x0, y0, x1, y1 = arrows.T
    reach = np.maximum((x1 - x0) / 2, span * (0.03 + 0.002 * np.minimum(abs(y1 - y0), 16)))
    points = np.column_stack([x0, y0, x0 + reach, y0, x1 - reach, y1, x1, y1]).reshape(-1, 2)
    codes = [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4] * len(arrows)
    style = {"color": colour, "zorder": 3 + width, "alpha": min(0.15 + width, 0.9)}
    curves = PathPatch(Path(points, codes), fill=False, lw=width, in_layout=False, **style)
    if colour == INK:  # which would be lost against the darker bars
        curves.set_path_effects([withStroke(linewidth=width + 1, foreground="white", alpha=0.6)])
    axes.add_artist(curves)
    head = Path([(0, 0), (-1, 0.45), (-1, -0.45), (0, 0)], closed=True)
    axes.plot(x1, y1, ls="", marker=head, ms=5 + 6 * width, mew=0, **style)
    axes.plot(x0, y0, "o", ms=1.5 + 2 * width, mew=0, **style)


def draw_donations(
    axes: Any, result: ResultFile, window: Window, rows: Rows, advances: Array
) -> tuple[list[Any], list[str]]:
    """Gives the legend's keys, and notes."""
    arrows, last = find_arrows(result, window, rows, advances)
    if last.sum() > MOST_ARROWS:
        return [], [f"The {len(arrows):,} donations are too many to draw; choose a shorter window."]
    keys, notes = [], []
    source = " from another rank" if rows.crossing else ""
    layers = [(last, INK, 0.8, f"last donation{source}")]
    if len(arrows) <= MOST_ARROWS:
        layers.append((~last, OTHER_ARROWS, 0.45, "other donations"))
    else:
        notes.append(f"Of {len(arrows):,} donations, only each deme's last{source} is drawn.")
    for drawn, colour, width, label in layers:
        if drawn.any():
            draw_arrows(axes, arrows[drawn], window.end - window.start, colour, width)
            style: dict[str, Any] = {"marker": ">", "markevery": [1], "ms": 4, "mew": 0}
            keys.append(Line2D([0, 1], [0, 0], color=colour, lw=width + 0.2, label=label, **style))
    return keys, notes


def draw_gaps(axes: Any, window: Window) -> list[Any]:
    """Gives the legend's keys."""
    gaps = window.gaps[(window.gaps[:, 1] > window.start) & (window.gaps[:, 0] < window.end)]
    for start, end in gaps:
        axes.axvspan(start, end, color=FAINT, lw=0, zorder=0)
    return [Patch(color=FAINT, label="not kept")] if len(gaps) else []


def draw_frame(axes: Any, window: Window, rows: Rows) -> None:
    span = window.end - window.start
    axes.set(
        xlim=(window.start - 0.004 * span, window.end + 0.004 * span),
        ylim=(rows.height - 0.4, -0.3),
    )
    axes.set_yticks([])
    for row in rows.rows:
        font = {"size": 8.5, "weight": "bold"} if row.is_rank else {"size": 7.5}
        place = {"ha": "right", "va": "center_baseline", "transform": axes.get_yaxis_transform()}
        axes.text(-0.006, row.y, row.label, **font, **place)
    axes.hlines([bottom + 0.35 for _, bottom in rows.bands[:-1]], *axes.get_xlim(), FAINT, lw=1)
    axes.spines["left"].set_visible(False)
    unit, size = ("milliseconds", 1e3) if window.end < 1 else ("seconds", 1)
    axes.xaxis.set_major_formatter(lambda value, _: f"{round(value * size, 9) + 0:.10g}")
    axes.set_xlabel(f"{unit} since the start")


def timeline_chart(result: ResultFile, window: Window) -> Chart:
    timeline, islands = result.timed
    workers = result.summary.workers.count if result.summary.workers else 0
    advances = advances_in(window.spans)
    if len(seen := window.within(advances)["generation"]):
        islands = islands.during(seen.min(), seen.max() + 1)
    rows = Rows(islands, window.ranks, workers)
    advances = advances[np.isin(advances["deme"], rows.demes)]
    figure = new_figure(WIDE, 0.9 + rows.height * float(np.clip(4.6 / rows.height, *INCHES_A_ROW)))
    axes: Any = figure.subplots()
    draw_frame(axes, window, rows)
    keys = draw_stages(axes, result, window, rows)
    keys += draw_evaluations(axes, window, rows)
    keys += draw_gaps(axes, window)
    draw_advances(axes, result, window, rows, advances)
    keys.append(Patch(color=EPOCH_SHADES[0], label="a deme's generations"))
    arrow_keys, notes = draw_donations(axes, result, window, rows, advances)
    keys += arrow_keys
    columns = len(keys) if len(keys) <= 9 else -(-len(keys) // 2)
    place = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0.2}
    axes.legend(
        handles=keys, ncols=columns, handlelength=1.3, handletextpad=0.5, columnspacing=1.1, **place
    )
    key = "A deme's bars change shade with each epoch."
    if arrow_keys:
        key += " An arrow runs from the end of the donor's epoch to the receiver's next start."
    if len(rows.demes) < islands.demes:
        shown = f"{len(rows.demes)} of {islands.demes:,} demes"
        if len(window.ranks) < timeline.ranks:
            shown += (
                f", on {len(window.ranks)} of {timeline.ranks:,} ranks ({ranges(window.ranks)})"
            )
        notes.append(f"Shown are {shown}, with the donations among those.")
    if 0 < len(rows.of_worker) < workers:
        notes.append(f"Shown are the first {len(rows.of_worker)} of {workers:,} workers.")
    choose = "--generations, --seconds and --ranks choose another window."
    return Chart(figure, [key, *notes, *roles(result), clocks(result), choose])
