"""Formulas from tables: scikit-learn estimators over the `skerry` program, and its results."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .cautions import ExtrapolationWarning, MissingValueWarning, SkerryWarning
    from .estimators import SkerryClassifier, SkerryRegressor
    from .integrity import update_checksum
    from .program import SkerryError, SkerryInputError
    from .result import Result, load

__all__ = [
    "ExtrapolationWarning",
    "MissingValueWarning",
    "Result",
    "SkerryClassifier",
    "SkerryError",
    "SkerryInputError",
    "SkerryRegressor",
    "SkerryWarning",
    "load",
    "update_checksum",
]

# A module is imported on first use, so that reports and studies need no pandas or scikit-learn.
MODULES = {
    "ExtrapolationWarning": "cautions",
    "MissingValueWarning": "cautions",
    "Result": "result",
    "SkerryClassifier": "estimators",
    "SkerryError": "program",
    "SkerryInputError": "program",
    "SkerryRegressor": "estimators",
    "SkerryWarning": "cautions",
    "load": "result",
    "update_checksum": "integrity",
}


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
