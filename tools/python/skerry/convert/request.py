"""What the program asks of a converter, and how that answers. See src/data/conversion.c."""

import importlib
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..errors import SkerryInputError


@dataclass(frozen=True)
class Request:
    kind: str
    datasets: list[str]
    sheet: str | None
    decimal_comma: bool


def one_line(text: str) -> str:
    return "".join(each if each.isprintable() else " " for each in text)


def answer(line: str) -> None:
    print(one_line(line)[:800])


def listed(items: Iterable[str]) -> str:
    first = [item[:60] for item in items]
    return ", ".join(first[:10]) + (f" and {len(first) - 10} more" if len(first) > 10 else "")


def library(module: str, files: str) -> Any:
    """Imports a module, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as absent:
        package = (absent.name or module).partition(".")[0].replace("_", "-")
        raise SkerryInputError(
            f"{files} need the Python package {package}; run `{sys.executable} -m pip install "
            f"{package}`, or set SKERRY_PYTHON to a Python that has it"
        ) from absent


def chosen(names: list[str], request: Request, what: str) -> list[str]:
    """Those of the names that problem.dataset lists, or else all."""
    for name in request.datasets:
        if name not in names:
            raise SkerryInputError(
                f"problem.dataset names {name!r}, but its {what} are {listed(names)}"
            )
    return list(dict.fromkeys(request.datasets)) or names
