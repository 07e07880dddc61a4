"""The units of the Feynman equations, and a check of formulas that shares no code with Skerry's."""

import ast
import csv
import math
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .program import Array

# A unit is its powers of kg, m, s, A and K, and the logarithm of its scale.
SYMBOLS: dict[str, Array] = dict(zip(["kg", "m", "s", "A", "K"], np.eye(6), strict=False))
SYMBOLS["V"] = np.array([1.0, 2, -3, -1, 0, 0])
POWERS = {"sqrt": 0.5, "square": 2, "abs": 1, "cbrt": 1 / 3, "rsqrt": -0.5}
PURE = np.zeros(6)


class BrokenUnits(Exception):
    pass


def units_of_variables(folder: Path) -> dict[str, str]:
    bases = {"m": "m", "s": "s", "kg": "kg", "T": "K", "V": "V"}
    with (folder / "feynman" / "units.csv").open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if row["Variable"]]
    return {
        row["Variable"]: " ".join(f"{bases[b]}^{row[b]}" for b in bases if float(row[b])) or "1"
        for row in rows
    }


def parse(text: str) -> ast.expr:
    return ast.parse(text.replace("^", "**"), mode="eval").body


def number(node: ast.expr) -> float | None:
    """The value of a part that has no names but pi's."""
    names = {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}
    known = {"pi": math.pi, "sqrt": math.sqrt, "__builtins__": {}}
    return float(eval(ast.unparse(node), known)) if names <= set(known) else None


def common(node: ast.expr, *units: Array | None) -> Array | None:
    given = [unit for unit in units if unit is not None]
    if not all(np.allclose(unit, given[0], atol=2e-3) for unit in given):
        raise BrokenUnits(ast.unparse(node))
    return given[0] if given else None


def unit_of(node: ast.expr, units: Mapping[str, Array], values: Mapping[str, float]) -> Any:
    """None for a 0, which suits any unit. `values` are those of named exponents."""

    def of(part: ast.expr) -> Any:
        return unit_of(part, units, values)

    if (value := number(node)) is not None:
        return PURE if value else None
    if isinstance(node, ast.Name):
        return units[node.id]
    if isinstance(node, ast.UnaryOp):
        return of(node.operand)
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Pow):
        a, b = of(node.left), of(node.right)
        if isinstance(node.op, ast.Add | ast.Sub):
            return common(node, a, b)
        return None if a is None else a + b if isinstance(node.op, ast.Mult) else a - b
    assert isinstance(node, ast.BinOp | ast.Call)
    name = ast.unparse(node.func) if isinstance(node, ast.Call) else "pow"
    operands = node.args if isinstance(node, ast.Call) else [node.left, node.right]
    power = POWERS.get(name)
    if name == "pow":
        power = values.get(ast.unparse(operands[1]), number(operands[1]))
        common(node, of(operands[1]), PURE)
    if power is not None:
        return power * of(operands[0])
    return common(node, *map(of, operands), None if name in ("min", "max") else PURE)


def read_unit(text: str, symbols: Mapping[str, Array]) -> Array:
    """A unit such as kg m^2/(s^2 K)."""
    unit: Array = unit_of(parse(re.sub("[ ·]", "*", text)), symbols, {})
    return unit


def keeps_units(
    model: Mapping[str, Any],
    units: Mapping[str, str],
    target: str,
    symbols: Mapping[str, Array] = SYMBOLS,
) -> bool:
    """Whether a model of Skerry's JSON is right, with the units that it gives its constants."""
    constants = model.get("constants") or []
    texts = dict(units) | {each["name"]: each["unit"] for each in constants}
    vectors = {name: read_unit(text, symbols) for name, text in texts.items()}
    formula = parse(model.get("form") or model["solution"])
    try:
        found = unit_of(formula, vectors, {each["name"]: each["value"] for each in constants})
        common(formula, found, vectors[target])
    except BrokenUnits:
        return False
    return True
