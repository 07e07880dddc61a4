"""Predicted against actual: as points for numbers, and as a confusion matrix for classes."""

from typing import Any

import numpy as np

from ..reader.file import ResultFile
from ..reader.predictions import Predictions
from ..reader.summary import Summary
from ..words import counted, series, shorten
from .drawing import BLUE, GREY, HALF, INK, ORANGE, Chart, drawable, missing, new_figure
from .fitness_charts import NO_HISTORY

MARKS = {"training": (BLUE, "o"), "test": (ORANGE, "^")}
MOST_POINTS, MOST_COUNTED, MOST_NAMED, MOST_IN_TIME = 600, 10, 24, 300


def draw_points(axes: Any, sample: Predictions, target: str) -> int:
    """Gives the number of rows that are off the axes: one wild one must not squash the rest."""
    actual, predicted = drawable(sample.actual), drawable(sample.predicted)
    low, high = np.nanmin(actual), np.nanmax(actual)
    reach = high - low or abs(high) or 1
    shown = (predicted >= low - reach) & (predicted <= high + reach) & np.isfinite(actual)
    low, high = predicted[shown].min(initial=low), predicted[shown].max(initial=high)
    limits = (low - 0.04 * reach, high + 0.04 * reach)
    axes.plot(limits, limits, color=GREY, lw=0.8)
    many = len(actual) > MOST_POINTS
    for name, rows in sample.sets().items():
        colour, marker = MARKS[name]
        style = {"ms": 3 if many else 4.5, "mew": 0, "alpha": 0.65, "rasterized": many}
        axes.plot(
            actual[rows & shown], predicted[rows & shown], marker, c=colour, label=name, **style
        )
    axes.set(xlim=limits, ylim=limits, xlabel=f"actual {target}", ylabel=f"predicted {target}")
    axes.grid(True)
    axes.legend(loc="upper left", markerscale=1.6)
    return int((~shown).sum())


def draw_in_time(axes: Any, sample: Predictions) -> None:
    """The end of a series: of its test rows, if it has any."""
    assert sample.row is not None
    name, rows = list(sample.sets().items())[-1]
    last = np.flatnonzero(rows)[-MOST_IN_TIME:]
    axes.plot(sample.row[last], drawable(sample.actual[last]), color=INK, lw=1, label="actual")
    axes.set(xlabel=f"{name} row", ylim=axes.get_ylim())
    predicted = drawable(sample.predicted[last])
    axes.plot(sample.row[last], predicted, "--", color=MARKS[name][0], lw=1, label="predicted")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)


def draw_confusion(axes: Any, sample: Predictions, name: str, classes: list[str]) -> None:
    in_set, size = sample.sets()[name], len(classes)
    counts = np.zeros((size, size), int)
    np.add.at(counts, (sample.actual[in_set], sample.predicted[in_set]), 1)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="none", aspect="auto")
    for (row, column), rows in np.ndenumerate(counts):
        if size <= MOST_COUNTED and (rows or size <= 4):
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, rows, ha="center", va="center", color=colour, size=8)
    places = range(0, size, -(-size // MOST_NAMED))
    names = [shorten(classes[place], 18) for place in places]
    font = 8 if size <= MOST_COUNTED else 6
    axes.set_xticks(places, names, rotation=45, ha="right", rotation_mode="anchor", size=font)
    axes.set_yticks(places, names, size=font)
    axes.set(title=f"{name}: {np.trace(counts):,} of {counts.sum():,} right", xlabel="predicted")


def describe_sample(sample: Predictions, summary: Summary) -> str:
    parts = []
    for name, in_set in sample.sets().items():
        rows = int((summary.test if name == "test" else summary.train).get("rows", 0))
        part = (
            f"{in_set.sum():,} of the {rows:,}" if in_set.sum() < rows else f"all {in_set.sum():,}"
        )
        parts.append(f"{part} {name}")
    return f"The chosen model, on {series(parts)} rows."


def why_none(result: ResultFile) -> str:
    if not result.summary.target or "cases" in result.summary.train:
        return "This type of problem makes no predictions."
    if not result.history:
        return NO_HISTORY.replace("history", "predictions")
    return (
        "This result was written before Skerry kept a sample of predictions. `skerry show --job` "
        "gives a job that replays the run, and its result will have one."
    )


def prediction_chart(result: ResultFile) -> Chart:
    sample, summary = result.predictions, result.summary
    if not sample:
        return missing(why_none(result))
    if np.isnan(drawable(sample.actual)).all():
        return missing("The actual values are too large to draw.")
    figure, target = new_figure(HALF, 4.2), shorten(summary.target, 36)
    notes = [describe_sample(sample, summary)]
    if summary.classes:
        panels = figure.subplots(1, len(sample.sets()), sharey=True, squeeze=False)[0]
        for axes, name in zip(panels, sample.sets(), strict=True):
            draw_confusion(axes, sample, name, summary.classes)
        panels[0].set_ylabel(f"actual {target}")
        return Chart(figure, [*notes, "A cell's shade is its share of the actual class."])
    if summary.setting("problem.type") == "series" and sample.row is not None:
        axes, below = figure.subplots(2, height_ratios=[5, 2])
        draw_in_time(below, sample)
    else:
        axes = figure.subplots()
    if hidden := draw_points(axes, sample, target):
        notes.append(f"Not drawn, as far off or not finite: {counted(hidden, 'prediction')}.")
    return Chart(figure, notes)
