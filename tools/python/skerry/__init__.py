"""Skerry from Python: its optimiser, results, scikit-learn estimators, reports and studies."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .circuits import SkerryCircuit as SkerryCircuit
    from .diagnostics import ExtrapolationWarning as ExtrapolationWarning
    from .diagnostics import MissingValueWarning as MissingValueWarning
    from .diagnostics import SkerryWarning as SkerryWarning
    from .dynamics import SkerryDynamics as SkerryDynamics
    from .errors import SkerryError as SkerryError
    from .errors import SkerryInputError as SkerryInputError
    from .estimators import SkerryClassifier as SkerryClassifier
    from .estimators import SkerryRegressor as SkerryRegressor
    from .optimiser.minimize import Minimum as Minimum
    from .optimiser.minimize import minimize as minimize
    from .reader.integrity import update_checksum as update_checksum
    from .reader.populations import read_demes as read_demes
    from .result import Result as Result
    from .result import load as load

# A module is imported on first use, so that reports and studies need no pandas or scikit-learn.
MODULES = {
    "ExtrapolationWarning": "diagnostics",
    "Minimum": "optimiser.minimize",
    "MissingValueWarning": "diagnostics",
    "Result": "result",
    "SkerryCircuit": "circuits",
    "SkerryClassifier": "estimators",
    "SkerryDynamics": "dynamics",
    "SkerryError": "errors",
    "SkerryInputError": "errors",
    "SkerryRegressor": "estimators",
    "SkerryWarning": "diagnostics",
    "load": "result",
    "minimize": "optimiser.minimize",
    "read_demes": "reader.populations",
    "update_checksum": "reader.integrity",
}
__all__ = list(MODULES)


def __getattr__(name: str) -> Any:
    if name not in MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f".{MODULES[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
