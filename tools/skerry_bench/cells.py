"""Numbers as the cells of Markdown tables."""

from collections.abc import Sequence

Row = Sequence[str | float | None]


def cell(value: str | float | None) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(share: float | None) -> str | None:
    return None if share is None else f"{share:.1%}"


def section(title: str, note: str, header: Row, rows: Sequence[Row]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    body = "".join(f"| {' | '.join(map(cell, line))} |\n" for line in lines)
    return "\n\n".join(filter(None, [f"## {title}", note, body])) if rows else ""
