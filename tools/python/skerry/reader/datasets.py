"""Checked reads from an HDF5 file. What is not as docs/results.md says is a ValueError."""

from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ..words import text

Array = NDArray[Any]


def dataset(group: Any, name: str, *shape: int | None) -> Any:
    """Numbers of that shape, where None is any length. Nothing is read yet."""
    found = group[name]
    sides = zip(shape, found.shape, strict=True)
    if found.dtype.kind not in "iuf" or any(side not in (None, each) for side, each in sides):
        raise ValueError(f"{found.name} has the wrong type or shape")
    return found


def numbers(group: Any, name: str, *shape: int | None) -> Array:
    return np.asarray(dataset(group, name, *shape)[()])


def optional(group: Any, name: str, *shape: int | None) -> Array | None:
    return numbers(group, name, *shape) if name in group else None


def indices(values: Array, bound: int) -> Array:
    """The values, which must be whole numbers from 0 and below the bound."""
    if values.dtype.kind not in "iu" or (
        values.size and not 0 <= values.min() <= values.max() < bound
    ):
        raise ValueError("an index is out of range")
    return values


def texts(group: Any, name: str, length: int | None = None) -> list[str]:
    found = [text(item) for item in group[name][()]]
    if length not in (None, len(found)):
        raise ValueError(f"{name} has the wrong length")
    return found


def packed_texts(group: Any, name: str) -> list[str]:
    """Texts that are each ended by a zero byte; none if there is no such dataset."""
    packed = optional(group, name, None)
    return [] if packed is None else packed.tobytes().decode(errors="replace").split("\0")[:-1]


def problem_names(file: Any) -> tuple[list[str], list[str]]:
    """The names of a model's inputs, and of its targets."""
    names = packed_texts(file, "problem/names")
    targets = len(file["problem/targets"]) if "problem/targets" in file else 1
    return names[:-targets], names[-targets:]


def target_groups(file: Any) -> list[Any]:
    """Where each of several targets has an answer of its own, laid out as a result's is."""
    return [file[f"targets/{number}"] for number in range(len(file.get("targets", ())))]


def attributes(file: Any, group: str) -> dict[str, Any]:
    """As Python's own types; none if there is no such group."""
    found = file[group].attrs.items() if group in file else []
    return {key: value.item() if isinstance(value, np.generic) else value for key, value in found}


def measures(file: Any, group: str) -> dict[str, float]:
    return {text(key): float(value) for key, value in attributes(file, group).items()}


def tree(file: Any, group: str) -> dict[str, Any]:
    """All of a group: attributes as Python's types, datasets as arrays, groups as dictionaries."""
    found = attributes(file, group)
    for name, member in file[group].items():
        if isinstance(member, h5py.Group):
            found[name] = tree(file, member.name)
        elif h5py.check_string_dtype(member.dtype):
            found[name] = member.asstr(errors="replace")[()]
        else:
            found[name] = member[()]
    return found
