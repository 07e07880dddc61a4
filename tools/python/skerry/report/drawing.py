"""What all figures share: their style, their scales, and how they are saved."""

import io
import warnings
from dataclasses import dataclass, field
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from ..reader.datasets import Array

INK, GREY, FAINT = "#1d2733", "#7a8591", "#e3e7ec"
# Okabe and Ito's colours, then some of Paul Tol's. Their number is prime, so that ranks which are
# a row apart on a grid seldom get the same.
BLUE, ORANGE, GREEN, PINK = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
SKY, RED, YELLOW = "#56b4e9", "#d55e00", "#f0e442"
WINE, INDIGO, OLIVE, SLATE = "#882255", "#332288", "#999933", "#8c96a0"
COLOURS = [BLUE, ORANGE, GREEN, PINK, SKY, RED, INDIGO, OLIVE, WINE, SLATE, YELLOW]

WIDE, HALF = 11.0, 5.4  # inches
MOST_SHAPES = 2500  # a layer with more is rasterised, which is smaller and quicker
LARGEST = 1e100  # beyond which an axis's arithmetic may overflow

UNSIGNED = {
    "svg": ["Creator", "Date", "Format", "Type"],
    "png": ["Software"],
    "pdf": ["Creator", "Producer", "CreationDate"],
}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "svg.fonttype": "none",
    "svg.hashsalt": "skerry",
    "pdf.fonttype": 42,  # TrueType, since publishers refuse Type 3
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], GREY),
}


@dataclass
class Chart:
    """A figure and what to know of it; or no figure, and why."""

    figure: Figure | None
    notes: list[str] = field(default_factory=list)


def missing(why: str) -> Chart:
    return Chart(None, [why])


def use_style() -> None:
    """In place of the user's own settings, which might send names through TeX."""
    matplotlib.rcdefaults()
    matplotlib.rcParams.update(STYLE)


def new_figure(width: float, height: float) -> Figure:
    return Figure(figsize=(width, height), layout="constrained")


def legend_above(figure: Figure) -> None:
    """That of the first panel, where it covers no data."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper right", ncols=len(labels), columnspacing=1)


def colour_of(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


def render(figure: Figure, form: str) -> bytes:
    """As `svg`, `png` or `pdf`, and the same every time."""
    out = io.BytesIO()
    with warnings.catch_warnings():
        # A browser has glyphs for names in scripts that matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(out, format=form, dpi=150, metadata=dict.fromkeys(UNSIGNED[form]))
    figure.set_layout_engine("none")
    return out.getvalue()


def drawable(values: Array) -> Array:
    """With NaN for what no axis can show."""
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def scale_for(values: Array) -> tuple[str, dict[str, float]]:
    """Logarithmic if the values span decades; and then linear around 0 if they reach it."""
    finite = values[np.isfinite(values)]
    sizes = np.abs(finite[finite != 0])
    if not len(sizes) or sizes.max() < 20 * sizes.min():
        return "linear", {}
    if finite.min() >= 1 / LARGEST:
        return "log", {}
    least = sizes.min() if finite.min() >= 0 else float(np.median(sizes))
    if sizes.max() < 20 * least or sizes.max() < 1 / LARGEST:
        return "linear", {}
    floor = np.floor(np.log10(max(least, 1 / LARGEST)))
    # The linear part grows with the decades, or the labels on either side of it would overlap.
    return "symlog", {
        "linthresh": 10**floor,
        "linscale": max(1, (np.log10(sizes.max()) - floor) / 12),
    }


def plain_ticks(axis: Any, digits: int = 6) -> None:
    """Matplotlib's own labels for logarithmic axes are mathtext, which is off."""
    axis.set_major_formatter(FuncFormatter(lambda at, _: f"{at:.{digits}g}".replace("-", "−")))
    axis.set_minor_formatter(NullFormatter())


def whole_ticks(axis: Any) -> None:
    axis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))


def fitness_axis(axes: Any, values: Array, name: str) -> None:
    """Call it before drawing."""
    scale, options = scale_for(values)
    axes.set_yscale(scale, **options)
    if scale != "linear":
        plain_ticks(axes.yaxis)
        axes.yaxis.get_major_locator().set_params(numticks=8)
        axes.minorticks_off()
    if scale == "log" and np.nanmax(values) < 1000 * np.nanmin(values):
        axes.yaxis.get_major_locator().set_params(subs=[1, 2, 5])
    axes.set_ylabel(name)
    axes.grid(True)


def draw_bars(axes: Any, spans: Array, y: Array, half: Any, colour: str, **style: Any) -> None:
    """Many bars in few paths, which keeps an SVG small."""
    x = np.column_stack([spans[key] for key in ("start", "end", "end", "start")])
    corners = np.stack([x, np.column_stack([y - half, y - half, y + half, y + half])], axis=2)
    paths = [
        Path.make_compound_path_from_polys(corners[first : first + 1000])
        for first in range(0, len(corners), 1000)
    ]
    style = {"linewidths": 0, "zorder": 2, "snap": False} | style
    axes.add_collection(PathCollection(paths, facecolors=colour, **style), autolim=False)
