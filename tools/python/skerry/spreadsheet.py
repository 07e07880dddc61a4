"""CSV whose labels and names stay text in a spreadsheet, and never run as formulas."""

import re
from collections.abc import Iterable

FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")
NUMBER = re.compile(r"[+-]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|inf)")

# Some spreadsheets part cells at semicolons or tabs, whatever the file's own separator is.
NEEDS_QUOTES = re.compile(r'[,;"\t\r\n]')


def looks_like_formula(text: str) -> bool:
    return bool(FORMULA.match(text)) and not NUMBER.fullmatch(text)


def cell(value: object) -> str:
    """An apostrophe goes before a text that would be taken for a formula."""
    text = "'" * looks_like_formula(str(value)) + str(value)
    return '"' + text.replace('"', '""') + '"' if NEEDS_QUOTES.search(text) else text


def line(values: Iterable[object]) -> str:
    return ",".join(map(cell, values)) + "\n"


def original(text: str) -> str:
    """The text that `cell` was given, from what a CSV reader makes of that cell."""
    return text[1:] if text.startswith("'") and looks_like_formula(text[1:]) else text
