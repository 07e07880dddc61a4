"""Numbers as the cells of Markdown tables."""

from collections.abc import Sequence

from ..figures import Entry

Row = Sequence[str | float | None]
LEAST_MEAN_SIZE = 25


def cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def size_of(run: Entry, point: str) -> str:
    too_small = point.startswith("tree") and run["mean_size"] < LEAST_MEAN_SIZE
    return f"{run['mean_size']}{' †' * too_small}"


def section(title: str, note: str, header: Row, rows: Sequence[Row]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    body = "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines)
    return "\n\n".join(filter(None, [f"## {title}", note, body])) if rows else ""
