"""Formulas from tables: scikit-learn estimators over the `skerry` program, and its results."""

from .estimators import SkerryClassifier, SkerryRegressor
from .program import SkerryError, SkerryInputError
from .result import Result, load

__all__ = [
    "Result",
    "SkerryClassifier",
    "SkerryError",
    "SkerryInputError",
    "SkerryRegressor",
    "load",
]
