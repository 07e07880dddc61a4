"""A model's form, and its constants with their errors."""

import math
from dataclasses import dataclass
from typing import Any

from ..words import text
from .datasets import Array, attributes, numbers, optional, texts


@dataclass(frozen=True)
class Constant:
    name: str
    value: float
    error: float  # NaN if it has none, and infinite if the data do not fix the constant
    group: str  # each of these may be empty
    target: str
    unit: str

    @property
    def label(self) -> str:
        """As `skerry show` has it, such as k[run 2]."""
        which = ", ".join(filter(None, [self.target, self.group]))
        return f"{self.name}[{which}]" if which else self.name

    def rounded(self) -> tuple[str, str]:
        """The error to two digits, and the value to the same place."""
        if not (0 < self.error < math.inf and math.isfinite(self.value)):
            unknown = "not determined" if self.error == math.inf else "–"
            return f"{self.value:.6g}", "0" if self.error == 0 else unknown
        last = int(f"{self.error:.1e}".partition("e")[2]) - 1
        first = int(f"{self.value:.14e}".partition("e")[2])
        if -8 <= last <= 0 and first - last < 15:
            return f"{self.value:.{-last}f}", f"{self.error:.{-last}f}"
        if last > 0 and max(first, last) < 6:
            return f"{round(self.value, -last):.0f}", f"{round(self.error, -last):.0f}"
        return f"{self.value:.{min(max(first - last, 0), 14)}e}", f"{self.error:.1e}"


@dataclass(frozen=True)
class Form:
    text: str
    constants: list[Constant]
    correlations: Array | None
    notes: list[str]


def read_form(group: Any) -> Form | None:
    """Of `best`, or of a row of the front."""
    if "form" not in group.attrs:
        return None
    table = group["constants"]
    names = texts(table, "name")
    count = len(names)
    figures = (numbers(table, key, count).tolist() for key in ("value", "error"))
    labels = (
        texts(table, key, count) if key in table else [""] * count
        for key in ("group", "target", "unit")
    )
    return Form(
        text(group.attrs["form"]),
        list(map(Constant, names, *figures, *labels)),
        optional(group, "correlations", count, count) if count else None,
        text(attributes(group, "uncertainty").get("note", "")).splitlines(),
    )


def front_forms(group: Any) -> dict[int, Form | None]:
    """By model. `group` is the file, or a target's."""
    rows = group["front/rows"].items() if "front/rows" in group else []
    return {int(number): read_form(row) for number, row in rows}
