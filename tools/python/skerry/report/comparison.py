"""Several results side by side."""

from dataclasses import dataclass

import numpy as np
from matplotlib.lines import Line2D

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.summary import Summary
from ..words import shorten
from . import drawing
from .drawing import COLOURS, WIDE, Chart, drawable, missing, new_figure

DASHES = ["-", "--", ":"]
MOST_NAMED = len(COLOURS) * len(DASHES)
# Curves get two rows if they span more decades than this, and have such a gap between them.
MOST_DECADES, LEAST_GAP = 30, 10


@dataclass(frozen=True)
class Entry:
    """What is kept of a result once its file is closed."""

    label: str
    summary: Summary
    cause: str
    curve: Array | None  # generations, seconds, and the best fitness so far


def make_entry(result: ResultFile, cause: str) -> Entry:
    curve = None
    if history := result.history:
        summary = result.summary
        best = summary.overall(summary.better.accumulate(drawable(history.read("best"))))
        curve = np.stack([history.generations, history.seconds, best])[:, history.drawn]
    return Entry(result.label, result.summary, cause, curve)


def differing_settings(entries: list[Entry]) -> list[str]:
    keys = dict.fromkeys(key for entry in entries for key in entry.summary.settings)
    return [key for key in keys if len({entry.summary.setting(key) for entry in entries}) > 1]


def families_of(entries: list[Entry]) -> list[tuple[int, int]]:
    """For each result, a number for its colour and one for its dashes. If several jobs are being
    compared, the seeds of each share a colour."""
    keys = [key for key in differing_settings(entries) if key != "seed"]
    jobs = [tuple(entry.summary.setting(key) for key in keys) for entry in entries]
    runs = {(job, entry.summary.setting("seed")) for job, entry in zip(jobs, entries, strict=True)}
    distinct = list(dict.fromkeys(jobs))
    if 1 < len(distinct) <= len(COLOURS) and len(runs) == len(entries):
        return [(distinct.index(job), jobs[:at].count(job)) for at, job in enumerate(jobs)]
    return [(at, at // len(COLOURS)) for at in range(len(entries))]


def rows_of(curves: dict[int, Array]) -> list[list[int]]:
    """The curves of each row of panels. One far above the rest would flatten them."""
    spans = {}
    for at, curve in curves.items():
        if len(decades := np.log10(curve[2][curve[2] > 0])):
            spans[at] = decades.min(), decades.max()
    order = sorted(spans, key=lambda at: spans[at])
    lows = np.array([spans[at][0] for at in order])
    highs = np.maximum.accumulate([spans[at][1] for at in order])
    gaps = lows[1:] - highs[:-1]
    if not len(gaps) or highs[-1] - lows[0] <= MOST_DECADES or gaps.max() < LEAST_GAP:
        return [list(curves)]
    above = order[int(gaps.argmax()) + 1 :]
    return [sorted(above), [at for at in curves if at not in above]]


def by_quantity(entries: list[Entry], curves: dict[int, Array]) -> list[dict[int, Array]]:
    """The curves that can share an axis: all losses of models, or one quantity with one goal."""
    groups: dict[tuple[bool, str], dict[int, Array]] = {}
    for at, curve in curves.items():
        summary = entries[at].summary
        groups.setdefault((summary.maximises, summary.fitness_name * summary.has_lists), {})[at] = (
            curve
        )
    return list(groups.values())


def axis_label(summaries: list[Summary]) -> str:
    names = dict.fromkeys(summary.fitness_name for summary in summaries)
    best = "highest" if summaries[0].maximises else "lowest" if summaries[0].has_lists else "best"
    return f"{best} {shorten(' or '.join(names), 30)} so far"


def cautions(summaries: list[Summary]) -> list[str]:
    notes = []
    if len({summary.problem for summary in summaries}) > 1:
        lists = any(summary.has_lists for summary in summaries)
        what = "problem or topology file" if lists else "rows, topology file or loss"
        notes.append(f"These runs differ in their {what}: compare with care.")
    if any(summary.targets and not summary.is_joint for summary in summaries):
        notes.append("Of several targets, the worst is drawn.")
    if any(summary.trade_offs for summary in summaries):
        notes.append("Of several objectives, only the first is drawn.")
    if len({summary.setting("selection.method") == "steady-state" for summary in summaries}) > 1:
        notes.append("A steady-state generation has fewer evaluations, so compare by seconds.")
    return notes


def comparison_chart(entries: list[Entry]) -> Chart:
    curves = {
        at: entry.curve
        for at, entry in enumerate(entries)
        if entry.curve is not None and np.isfinite(entry.curve[2]).any()
    }
    if not curves:
        return missing("None of these results has a history of finite fitness.")
    named = len(curves) <= MOST_NAMED
    groups, families = by_quantity(entries, curves), families_of(entries)
    rows = [row for group in groups for row in rows_of(group)]
    height = 1.3 + 2.2 * len(rows)
    figure = new_figure(WIDE, height + 0.1 + 0.19 * named * -(-len(curves) // 3))
    grid = figure.subplots(len(rows), 2, sharex="col", sharey="row", squeeze=False)
    lines: dict[int, Line2D] = {}
    for panels, row in zip(grid, rows, strict=True):
        values = np.concatenate([curves[at][2] for at in row])
        drawing.fitness_axis(panels[0], values, axis_label([entries[at].summary for at in row]))
        for column, axes in enumerate(panels):
            for at in row:
                colour, dashes = families[at]
                (line,) = axes.plot(
                    curves[at][column],
                    curves[at][2],
                    DASHES[dashes % len(DASHES)] + "o" * (curves[at].shape[1] == 1),
                    color=drawing.colour_of(colour),
                    lw=1.4 if named else 0.7,
                    label=f"{at + 1}. {shorten(entries[at].label, 40)}" if column == 0 else None,
                )
                lines.setdefault(at, line)
            axes.grid(True)
    for axes, name in zip(grid[-1], ["generation", "seconds of evolution"], strict=True):
        axes.set_xlabel(name)
    drawing.whole_ticks(grid[0, 0].xaxis)
    if named:
        room = height / figure.get_figheight()
        figure.set_layout_engine("constrained", rect=(0, 1 - room, 1, room))
        figure.legend(handles=[lines[at] for at in curves], loc="lower center", ncols=3)
    notes = ["The best fitness of any deme so far. Curves that are the same hide each other."]
    if len(groups) > 1:
        notes.append("Each quantity and goal has its own row.")
    if len(rows) > len(groups):
        notes.append("Those that lie far above the rest have the upper row, with its own scale.")
    notes += cautions([entries[at].summary for at in curves])
    if absent := [str(at + 1) for at in range(len(entries)) if at not in curves]:
        notes.append(f"With no history of finite fitness, and so no curve: {', '.join(absent)}.")
    return Chart(figure, notes)
