"""The two forms of `bounds`: how each becomes a job's parameters, and how `f` gets a point."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ..errors import SkerryInputError

Solution = dict[str, Any]  # as the program writes it


def as_numbers(given: Any, wanted: str) -> Any:
    try:
        return np.array(given, float, ndmin=2)
    except (TypeError, ValueError) as failure:
        raise SkerryInputError(f"{wanted}, not {given!r:.200}") from failure


class Pairs:
    """A low and a high end for each item of an array."""

    def __init__(self, bounds: Any) -> None:
        wanted = "bounds must be a list of (low, high) pairs of finite numbers, or a dictionary"
        pairs = as_numbers(bounds, wanted)
        if pairs.shape[1:] != (2,) or not len(pairs) or not np.isfinite(pairs).all():
            raise SkerryInputError(f"{wanted}, not {bounds!r:.200}")
        self.length, self.is_uniform = len(pairs), bool((pairs == pairs[0]).all())
        self.parameters: dict[str, Any] = {
            f"x[{at}]": low if low == high else [low, high]
            for at, (low, high) in enumerate(pairs.tolist())
        }
        if self.is_uniform:  # an array may have more items than a job may have parameters
            self.parameters = {"x": {"real": pairs[0], "count": self.length}}

    def starts(self, x0: Any) -> list[Solution]:
        wanted = f"x0 must have {self.length} numbers, or be a list of such points"
        points = as_numbers(x0, wanted)
        if points.shape[1:] != (self.length,):
            raise SkerryInputError(f"{wanted}, not {x0!r:.200}")
        if self.is_uniform:
            return [{"x": point} for point in points]
        return [dict(zip(self.parameters, point, strict=True)) for point in points.tolist()]

    def point(self, solution: Solution) -> Any:
        return np.array([solution[name] for name in self.parameters], float).ravel()

    def call(self, f: Callable[..., Any], solution: Solution) -> Any:
        return f(self.point(solution))


class Keywords:
    """A map as in `problem.parameters`."""

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        self.parameters = dict(bounds)
        if not all(isinstance(name, str) for name in bounds):
            raise SkerryInputError("the keys of bounds must be the names of f's parameters")

    def starts(self, x0: Any) -> list[Solution]:
        points = x0 if isinstance(x0, list | tuple) else [x0]
        if not all(isinstance(point, Mapping) for point in points):
            raise SkerryInputError("x0 must be a dictionary, as bounds is, or a list of them")
        return [*map(dict, points)]

    def point(self, solution: Solution) -> Any:
        return {name: restore(solution[name], form) for name, form in self.parameters.items()}

    def call(self, f: Callable[..., Any], solution: Solution) -> Any:
        return f(**self.point(solution))


def restore(value: Any, form: Any) -> Any:
    """Gives a value the type that JSON has lost: an array, a float, or a choice that is a tuple."""
    if isinstance(form, list | tuple):
        return float(value)
    if not isinstance(form, Mapping):
        return form
    if "count" in form:
        return np.array(value)
    tuples = (each for each in form.get("choice", ()) if isinstance(each, tuple))
    return next((each for each in tuples if list(each) == value), value)


Space = Pairs | Keywords


def space_of(bounds: Any) -> Space:
    return Keywords(bounds) if isinstance(bounds, Mapping) else Pairs(bounds)
