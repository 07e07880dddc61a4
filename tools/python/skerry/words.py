"""Numbers and names, as a reader sees them."""

import json
import math
import re
from collections.abc import Iterable
from itertools import groupby

# XML has no way to write most of these, and the rest would reorder the text around them.
UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
RATE_UNITS: list[tuple[float, str, str]] = [
    (1e12, " trillion", "s"),
    (1e9, " billion", "s"),
    (1e6, " million", "s"),
    (1, "", "s"),
    (1 / 60, "", "min"),
    (1 / 3600, "", "h"),
]


def text(value: object) -> str:
    """Anything from a user's file, as characters that every output can hold."""
    decoded = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return UNPRINTABLE.sub("\ufffd", decoded)


def shorten(name: str, most: int) -> str:
    """On one line, and without its middle if it is long."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[-((most - 1) // 2) :]}"


def number(value: float) -> str:
    return f"{value:.5g}" if math.isfinite(value) else "not finite"


def precise(value: float) -> str:
    """For costs, whose rivals may differ only in their last digits."""
    if abs(value) < 2**53 and value == int(value):
        return f"{int(value):,}"
    return f"{value:,.10g}" if math.isfinite(value) else "not finite"


def list_start(listed: str | bytes, most: int) -> str:
    """A list of numbers, cut after the last whole one within so many characters."""
    start = text(listed[:most])
    return start if len(listed) <= most else f"{start.rpartition(',')[0]}, …]"


def rows_start(listed: str | bytes, most: int) -> str:
    """A list of lists, a line for each and in columns, cut after so many both ways."""
    rows = json.loads(listed, parse_float=lambda number: f"{float(number):.10g}", parse_int=str)
    shown = [[*map(text, row[:most]), *["…"] * (len(row) > most)] for row in rows[:most]]
    width = max((len(word) for row in shown for word in row), default=0)
    lines = [" ".join(word.rjust(width) for word in row) for row in shown]
    return "\n".join(lines + ["…"] * (len(rows) > most))


def named_values(solution: str | bytes) -> dict[str, str]:
    """Of a JSON object, with each number as it was written."""
    pairs = json.loads(solution, parse_float=str, parse_int=str).items()
    return {
        text(name): text(each if isinstance(each, str) else json.dumps(each))
        for name, each in pairs
    }


def named_start(solution: str | bytes, most: int) -> str:
    """As in `x = 1, y = 2`, cut short after so many characters."""
    whole = ", ".join(f"{name} = {value}" for name, value in named_values(solution).items())
    return whole if len(whole) <= most else f"{whole[:most].rpartition(', ')[0]}, …"


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 or share <= 0 else "under 1%"


def duration(seconds: float) -> str:
    for unit, size, least in [("h", 3600, 7200), ("min", 60, 600), ("s", 1, 1), ("ms", 1e-3, 1e-3)]:
        if seconds >= least * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


def rate(count: float, seconds: float, things: str) -> str:
    """To three digits, in a unit that suits it: the same text as the program's sk_label_rate."""
    if not (count > 0 and seconds > 0):
        return f"{'0' if count == 0 else '-'} {things}/s"
    for size, multiple, time in RATE_UNITS:
        amount = float(f"{count / seconds / size:.3g}")
        label = f"{amount:g}{multiple} {things}/{time}"
        if amount >= 1:
            break
    return label


def series(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def ranges(numbers: Iterable[int]) -> str:
    """As in 0–3, 8."""
    runs = groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    lists = ([value for _, value in run] for _, run in runs)
    return ", ".join(f"{run[0]}–{run[-1]}" if run[1:] else str(run[0]) for run in lists)
