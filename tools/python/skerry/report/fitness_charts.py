"""The progress of the search: fitness by deme, the demes' sizes and diversity, and the front."""

from typing import Any

import numpy as np
from matplotlib import colors
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.history import History
from ..reader.summary import Summary
from ..words import counted, shorten
from . import drawing
from .drawing import BLUE, HALF, INK, RED, WIDE, Chart, drawable, missing, new_figure

MOST_LINES, MOST_BANDS = 64, 256
NO_HISTORY = "This result was saved without its history, as the Python package saves one."


def draw_spread(axes: Any, x: Array, values: Array) -> None:
    """The median deme, the middle half and the range, among those with a finite value."""
    ordered, finite = np.sort(values, axis=1), np.isfinite(values).sum(axis=1)
    low, lower, median, upper, high = (
        ordered[np.arange(len(x)), np.rint(part * np.maximum(finite - 1, 0)).astype(int)]
        for part in (0, 0.25, 0.5, 0.75, 1)
    )
    axes.fill_between(x, low, high, color=BLUE, alpha=0.15, lw=0, label="all demes")
    axes.fill_between(x, lower, upper, color=BLUE, alpha=0.3, lw=0, label="middle half")
    axes.plot(x, median, color=BLUE, lw=1.2, marker="o" if len(x) == 1 else "", label="median")


def draw_lines(axes: Any, result: ResultFile, x: Array, best: Array) -> None:
    demes = best.shape[1]
    if demes > MOST_LINES:
        draw_spread(axes, x, best)
    elif demes > 1:
        assert result.history
        islands = result.islands
        ranks = islands.rank_of[result.history.columns] if islands else np.zeros(demes, int)
        lines = LineCollection(
            [np.column_stack([x, column]) for column in best.T],
            colors=[drawing.colour_of(rank) for rank in ranks],
            linewidths=0.8,
            alpha=0.7,
            label="a deme, coloured by rank" if ranks.any() else "a deme",
            rasterized=best.size > 2 * drawing.MOST_SHAPES,
        )
        axes.add_collection(lines)
    marker = "o" if len(x) == 1 else ""
    overall = result.summary.better.reduce(best, axis=1)
    if demes == 1:
        assert result.history
        axes.plot(x, overall, ".-", color=BLUE, lw=0.8, ms=3, label="best of its generation")
        so_far = result.summary.better.accumulate(drawable(result.history.read("best")[:, 0]))
        axes.step(
            x, so_far[result.history.drawn], where="post", color=INK, lw=1.6, label="best so far"
        )
    else:
        axes.plot(x, overall, color=INK, lw=1.6, marker=marker, label="best of all")
    axes.legend(loc="lower right" if result.summary.maximises else "upper right")


def draw_map(axes: Any, summary: Summary, x: Array, best: Array, name: str, first: int) -> None:
    """A heat map with a band for each deme. Many demes share a band, which shows their best."""
    demes = best.shape[1]
    bands = summary.better.reduceat(best, np.arange(0, demes, -(-demes // MOST_BANDS)), axis=1)
    scale, options = drawing.scale_for(best)
    norms: dict[str, Any] = {
        "linear": colors.Normalize,
        "log": colors.LogNorm,
        "symlog": colors.SymLogNorm,
    }
    # The first generations are far worse than the rest, and would take all the colours.
    low, high = np.nanquantile(bands, [0.05, 1] if summary.maximises else [0, 0.95])
    if high - low <= 1e-6 * abs(high):
        low, high = np.nanmin(bands), np.nanmax(bands)
    picture = axes.imshow(
        bands.T,
        cmap="viridis" if summary.maximises else "viridis_r",
        norm=norms[scale](vmin=low, vmax=high, **options),
        aspect="auto",
        interpolation="none",
        extent=(x[0] - 0.5, x[-1] + 0.5, first + demes - 0.5, first - 0.5),
    )
    worst = "min" if summary.maximises else "max"
    bar = axes.figure.colorbar(picture, label=name, extend=worst, pad=0.02)
    drawing.plain_ticks(bar.ax.yaxis, 10)
    bar.minorticks_off()
    if low == high:
        bar.set_ticks([low])
    elif scale == "symlog":
        bar.locator.set_params(numticks=8)
    elif scale == "log" and low < high < 20 * low:
        bar.locator = MaxNLocator(5)
    axes.set_ylabel("deme")
    drawing.whole_ticks(axes.yaxis)


def draw_seconds(axes: Any, history: History) -> None:
    """Along the top, when each marked generation was reached."""
    first, last = history.generations[[0, -1]]
    marked = [tick for tick in axes.get_xticks() if first <= tick <= last]
    top = axes.secondary_xaxis("top")
    seconds = np.interp(marked, history.generations, history.seconds)
    top.set_xticks(marked, [f"{float(f'{each:.3g}'):g}" for each in seconds])
    top.set_xlabel("seconds of evolution")


def fitness_note(summary: Summary) -> str:
    if not summary.has_lists:
        return "Each deme's best fitness, as the search scored it, before any polishing."
    what = "in the first objective alone" if summary.trade_offs else "fitness"
    return f"Each deme's best {what}. {'Higher' if summary.maximises else 'Lower'} is better."


def fitness_chart(result: ResultFile) -> Chart:
    if not (history := result.history):
        return missing(NO_HISTORY)
    x, best = history.generations[history.drawn], drawable(history.read("best", history.drawn))
    if np.isnan(best).all():
        what = "a feasible solution" if result.summary.has_constraints else "a finite fitness"
        return missing(f"No deme had {what} in any generation.")
    name = f"best {shorten(result.summary.fitness_name, 30)}"
    figure = new_figure(WIDE, 3.8)
    panels = figure.subplots(1, 2 if history.demes > 1 else 1, squeeze=False)[0]
    drawing.fitness_axis(panels[0], best, name)
    if panels[0].get_yscale() == "linear":  # a common factor would lie on the axis above
        drawing.plain_ticks(panels[0].yaxis, 10)
    draw_lines(panels[0], result, x, best)
    if history.demes > 1:
        draw_map(panels[1], result.summary, x, best, name, history.columns.start)
    for axes in panels:
        axes.set_xlabel("generation")
        drawing.whole_ticks(axes.xaxis)
    draw_seconds(panels[0], history)
    notes = [fitness_note(result.summary)]
    if result.trajectories:
        notes.append("Each state has its own demes, whose errors are in its smoothed slope.")
    if history.stride > 1:
        notes.append(f"The record was thinned to one generation in {history.stride:,}.")
    if history.demes > MOST_BANDS:
        each = -(-history.demes // MOST_BANDS)
        notes.append(f"A band on the right is the best of {each} demes.")
    if gaps := int(np.isnan(best).sum()):
        why = "infeasible, " * result.summary.has_constraints + "not finite or too large to draw"
        notes.append(f"Left blank, as {why}: {counted(gaps, 'value')}.")
    return Chart(figure, notes)


def population_chart(result: ResultFile) -> Chart:
    if not (history := result.history):
        return missing(NO_HISTORY)
    lists = result.summary.has_lists  # which have no size that evolves
    labels = ({} if lists else {"size": "mean size"}) | {"diversity": "diversity"}
    figure = new_figure(HALF, 4.2) if lists else new_figure(WIDE, 2.7)
    panels = figure.subplots(1, len(labels), squeeze=False)[0]
    for axes, (measure, label) in zip(panels, labels.items(), strict=True):
        values = drawable(history.read(measure, history.drawn))
        x = history.generations[history.drawn]
        if history.demes > 1:
            draw_spread(axes, x, values)
        else:
            axes.plot(x, values, color=BLUE, lw=1.2, marker="o" if len(x) == 1 else "")
        axes.locator_params("y", nbins=6, steps=[1, 2, 5, 10])
        axes.set(xlabel="generation", ylabel=label, ylim=(0, None))
        axes.grid(True)
        drawing.whole_ticks(axes.xaxis)
    if history.demes > 1:
        drawing.legend_above(figure)
    if result.summary.has_species:
        return Chart(figure, ["Diversity is the share of a deme's species that still compete."])
    return Chart(figure, ["Diversity is a deme's distinct fitnesses over its individuals."])


def front_chart(result: ResultFile) -> Chart:
    summary = result.summary
    if not summary.front:
        why = "format 1 has none" if summary.format == 1 else "its job kept none (selection.front)"
        return missing(f"This result has no front: {why}.")
    sizes = [model.size for model in summary.front]
    fitness = drawable(np.array([model.fitness for model in summary.front]))
    if np.isnan(fitness).all():
        return missing("No model on the front has a finite fitness.")
    figure = new_figure(HALF, 4.2)
    axes = figure.subplots()
    drawing.fitness_axis(axes, fitness, shorten(summary.fitness_name, 30))
    axes.step(
        sizes, fitness, "o-", where="post", color=BLUE, ms=4, lw=1.2, label="best of its size"
    )
    chosen = (summary.best.size, drawable(np.array(summary.best.fitness)))
    axes.plot(*chosen, "o", color=RED, mfc="none", ms=11, mew=1.8, label="chosen")
    axes.set_xlabel("size")
    drawing.whole_ticks(axes.xaxis)
    drawing.legend_above(figure)
    return Chart(figure, ["Each model is fitter on the training rows than all smaller ones."])
