"""The chosen formula drawn over the data, with its residuals below."""

from typing import Any

import numpy as np
from matplotlib import colormaps

from ..reader.datasets import Array
from ..reader.file import ResultFile
from ..reader.predictions import Curve, Predictions
from ..words import counted, shorten
from .drawing import GREY, INK, WIDE, Chart, drawable, missing, new_figure, plain_ticks
from .prediction_charts import MARKS, MOST_POINTS, describe_sample

MOST_COLUMNS = 4
MOST_BARS = 500  # more would hide the points


def spans_decades(values: Array) -> bool:
    """Whether they are positive, and mostly far below the greatest."""
    finite = values[np.isfinite(values)]
    if not len(finite) or finite.min() < 1e-100:
        return False
    return bool(finite.max() > max(100 * finite.min(), 8 * np.median(finite)))


def use_log_scale(axes: Any, side: str) -> None:
    axes.set(**{f"{side}scale": "log"})
    axis = getattr(axes, f"{side}axis")
    plain_ticks(axis)
    axis.get_major_locator().set_params(numticks=5)
    axes.minorticks_off()


def draw_bands(axes: Any, at: Array, bands: Array) -> None:
    style = {"color": GREY, "lw": 0, "zorder": 1}
    axes.fill_between(at, *bands[:2], alpha=0.18, label="95% of new rows", **style)
    axes.fill_between(at, *bands[2:], alpha=0.45, label="95% for the formula", **style)


class SamplePlot:
    """Draws the sample's rows in the same way on every panel."""

    def __init__(self, sample: Predictions, target: str) -> None:
        self.sample, self.target = sample, target
        self.actual, self.predicted = drawable(sample.actual), drawable(sample.predicted)
        low, high = np.nanmin(self.actual), np.nanmax(self.actual)
        self.residuals = self.actual - self.predicted
        # One wild prediction must not squash the rest.
        self.wild = ~(np.abs(self.residuals) <= 2 * (high - low or abs(high) or 1))
        self.residuals[self.wild] = np.nan
        self.in_ratios = spans_decades(self.actual) and bool((self.predicted[~self.wild] > 0).all())
        self.errors = 100 * self.residuals / self.predicted if self.in_ratios else self.residuals
        self.shares = 1 / np.where(self.predicted > 0, self.predicted, np.nan)
        few = len(self.actual) <= MOST_BARS
        self.sigma = np.abs(drawable(sample.sigma)) if sample.sigma is not None and few else None

    def bars(self, axes: Any, across: Array, up: Array, scale: Array | float) -> None:
        """One sigma each way, times the scale of this panel's heights."""
        if self.sigma is None:
            return
        reach = self.sigma * np.abs(scale)
        for name, rows in self.sample.sets().items():
            ends = drawable(up - reach)[rows], drawable(up + reach)[rows]
            axes.vlines(across[rows], *ends, colors=MARKS[name][0], lw=0.8, alpha=0.6)

    def points(self, axes: Any, across: Array, up: Array) -> None:
        many = len(up) > MOST_POINTS
        style = {"ms": 2.6 if many else 4.5, "mew": 0, "alpha": 0.5 if many else 0.7}
        for name, rows in self.sample.sets().items():
            colour, marker = MARKS[name]
            axes.plot(
                across[rows], up[rows], marker, c=colour, label=name, rasterized=many, **style
            )
        axes.grid(True)

    def residual_panel(self, axes: Any, across: Array, name: str) -> None:
        axes.axhline(0, color=GREY, lw=0.8)
        self.points(axes, across, drawable(self.errors))
        self.bars(axes, across, drawable(self.errors), 100 * self.shares if self.in_ratios else 1)
        axes.set_xlabel(name)
        axes.locator_params(axis="y", nbins=4)
        if axes.get_subplotspec().is_first_col():
            axes.set_ylabel("residual, %" if self.in_ratios else "residual")

    @staticmethod
    def on_curve(curve: Curve) -> Array:
        return drawable(np.interp(curve.sampled, curve.at, drawable(curve.values)))

    def adjusted(self, curve: Curve) -> Array:
        """Partial residuals: the curve's value at each row, plus that row's residual."""
        on_curve = self.on_curve(curve)
        return drawable(
            on_curve + (on_curve * self.errors / 100 if self.in_ratios else self.errors)
        )

    def curve_panels(self, above: Any, below: Any, curve: Curve, alone: bool) -> None:
        across, at = drawable(curve.sampled), drawable(curve.at)
        heights = self.actual if alone else self.adjusted(curve)
        if spans_decades(at):
            use_log_scale(above, "x")
            use_log_scale(below, "x")
        else:
            below.locator_params(axis="x", nbins=8 if alone else 4)
        if self.in_ratios and spans_decades(heights):
            use_log_scale(above, "y")
        self.points(above, across, heights)
        in_ratios = self.in_ratios and not alone  # adjusted() then scales each row
        self.bars(above, across, heights, self.on_curve(curve) * self.shares if in_ratios else 1)
        above.set_ylim(above.get_ylim())  # so that a pole between the rows leaves the axes
        if curve.bands is not None:
            draw_bands(above, at, drawable(curve.bands))
        above.plot(at, drawable(curve.values), color=INK, lw=1.2, label="formula")
        above.tick_params(labelbottom=False)
        if above.get_subplotspec().is_first_col():
            above.set_ylabel(self.target)
        self.residual_panel(below, across, shorten(curve.name, 28))

    def notes(self) -> list[str]:
        unit = ", as a percentage of the prediction" if self.in_ratios else ""
        notes = [f"A residual is the actual value less the predicted one{unit}."]
        if self.sigma is not None:
            notes.append("An error bar is one sigma each way.")
        elif self.sample.sigma is not None:
            notes.append("There are too many rows to draw their error bars.")
        if wild := int(self.wild.sum()):
            notes.append(f"Not drawn, as far off or not finite: {counted(wild, 'residual')}.")
        return notes


def draw_curves(plot: SamplePlot, curves: list[Curve]) -> Any:
    rows = -(-len(curves) // MOST_COLUMNS)
    columns = -(-len(curves) // rows)
    figure = new_figure(WIDE, 4.4 if rows == 1 else 3.6 * rows)
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[5, 2] * rows)
    for place, curve in enumerate(curves):
        row, column = divmod(place, columns)
        above = figure.add_subplot(grid[2 * row, column])
        below = figure.add_subplot(grid[2 * row + 1, column], sharex=above)
        plot.curve_panels(above, below, curve, len(curves) == 1)
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=5, markerscale=1.6)
    return figure


def draw_groups(
    plot: SamplePlot, curve: Curve, group: Array, curves: Array, names: list[str]
) -> Any:
    """Each of the first groups has a colour, for its rows and for its curve."""
    figure = new_figure(WIDE, 4.8)
    above, below = figure.subplots(2, sharex=True, height_ratios=[5, 2])
    across = drawable(curve.sampled)
    colours = [colormaps["tab20"](2 * i % 20 + i // 10) for i in range(len(curves))]
    for number, colour in enumerate(colours):
        rows = group == number
        for axes, up in ((above, plot.actual), (below, drawable(plot.errors))):
            axes.plot(across[rows], up[rows], "o", c=colour, ms=4, mew=0, alpha=0.7)
            axes.grid(True)
        if plot.sigma is not None:
            ends = drawable(plot.actual - plot.sigma), drawable(plot.actual + plot.sigma)
            above.vlines(across[rows], ends[0][rows], ends[1][rows], colors=[colour], lw=0.8)
    if spans_decades(drawable(curve.at)):
        use_log_scale(above, "x")
    if plot.in_ratios:
        use_log_scale(above, "y")
    above.set_ylim(above.get_ylim())
    lines = [
        above.plot(drawable(curve.at), drawable(values), c=colour, lw=1.2)[0]
        for values, colour in zip(curves, colours, strict=True)
    ]
    above.set_ylabel(plot.target)
    below.axhline(0, color=GREY, lw=0.8)
    below.set(xlabel=shorten(curve.name, 28), ylabel="residual" + ", %" * plot.in_ratios)
    labels = [shorten(name, 16) for name in names[: len(lines)]]
    figure.legend(lines[: len(labels)], labels, loc="outside upper right", ncols=6)
    return figure


def has_formula_chart(result: ResultFile) -> bool:
    return result.predictions is not None and not result.summary.classes


def formula_chart(result: ResultFile) -> Chart:
    sample, curves = result.predictions, result.curves
    assert sample is not None
    if np.isnan(drawable(sample.actual)).all():
        return missing("The actual values are too large to draw.")
    plot = SamplePlot(sample, shorten(result.summary.target, 28))
    notes = [describe_sample(sample, result.summary)]
    if not curves:
        figure = new_figure(WIDE, 2.6)
        plot.residual_panel(figure.subplots(), plot.predicted, f"predicted {plot.target}")
        notes.append("This result was written before Skerry kept inputs to draw a curve along.")
        return Chart(figure, notes + plot.notes())
    form = result.summary.form
    groups = (
        list(dict.fromkeys(each.group for each in form.constants if each.group)) if form else []
    )
    if groups and curves.group is not None and curves.group_curves is not None:
        if curves.inputs_read == 1:
            if len(groups) > len(curves.group_curves):
                notes.append(
                    f"The first {len(curves.group_curves)} of {len(groups):,} groups are drawn."
                )
            figure = draw_groups(plot, curves.each[0], curves.group, curves.group_curves, groups)
            return Chart(figure, notes + plot.notes())
        notes.append(f"The curves are those of the group {shorten(groups[0], 28)}.")
    if curves.inputs_read > 1:
        notes.append(
            "Each curve is the formula along one input, with the others at their medians. A point "
            "is the curve plus that row's residual."
        )
    if curves.inputs_read > len(curves.each):
        notes.append(
            f"Of the {curves.inputs_read:,} inputs that it reads, these move the prediction most."
        )
    return Chart(draw_curves(plot, curves.each), notes + plot.notes())
