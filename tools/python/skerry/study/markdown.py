"""Numbers and tables as a report prints them."""

import math
import re
from collections.abc import Callable, Sequence

from .stats import Estimate, holm

Cell = str | float | None  # a float is a p-value that has yet to be corrected
# An underscore within a word is no markup, nor is a bracket that no link follows.
MARKUP = re.compile(r"[\\|*<`$~]|&(?=#?\w+;)|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])")


def escaped(text: str) -> str:
    """On one line, and shown as it is."""
    return MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def code(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " * ("`" in text)
    return f"{fence}{gap}{' '.join(text.splitlines())}{gap}{fence}"


def figure(value: float) -> str:
    """To three significant digits."""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if 999.5 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return f"{value:#.3g}".removesuffix(".") if value else "0"


def long_figure(value: float) -> str:
    """To seven significant digits, or to the unit."""
    if math.isinf(value):
        return figure(value)
    return f"{value:,.0f}" if 1e6 <= abs(value) < 1e16 else f"{value + 0.0:,.7g}"


def percent(value: float) -> str:
    return f"{100 * value:.1f}%"


def excess(ratio: float) -> str:
    return f"{round(100 * (ratio - 1), 1) + 0.0:+.1f}%"


def with_interval(estimate: Estimate, form: Callable[[float], str] = figure) -> str:
    if not estimate.interval:
        return form(estimate.value)
    return f"{form(estimate.value)} ({' to '.join(map(form, estimate.interval))})"


def corrected(cells: Sequence[Cell]) -> list[str]:
    """The p-values of a column are one family."""
    family = holm([None if isinstance(cell, str) else cell for cell in cells])
    return [
        cell if isinstance(cell, str) else "" if p is None else f"{p:.2g}"
        for cell, p in zip(cells, family, strict=True)
    ]


def table(rows: Sequence[dict[str, Cell]]) -> str:
    """Each row is its cells by heading. A column with nothing in it is left out."""
    columns = []
    for heading in max(rows, key=len) | dict.fromkeys(key for row in rows for key in row):
        cells = corrected([row.get(heading) for row in rows])
        if any(cells):
            texts = [escaped(text) for text in (heading, *cells)]
            width = max(3, *map(len, texts))
            columns.append([text.ljust(width) for text in (texts[0], "-" * width, *texts[1:])])
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))
