"""A hash of a function, so that a run is not resumed with another.

A pickle will not do: it has line numbers, the names of a notebook's cells, and random identifiers.
"""

import hashlib
from collections.abc import Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def parts_of(value: Any, module: str | None) -> list[Any]:
    """What a value's behaviour rests on. Code is followed only within one module."""
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType) and value.__module__ == module:
        cells = [cell.cell_contents for cell in value.__closure__ or ()]
        used = [value.__globals__.get(name) for name in names_in(value.__code__)]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *cells, *used]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    if type(value).__module__ == module:
        methods = [each for each in vars(type(value)).values() if isinstance(each, FunctionType)]
        return [*methods, getattr(value, "__dict__", None)]
    return []


def label_of(value: Any) -> bytes:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        return value.tobytes()
    if isinstance(value, int | float | complex | str | bytes | np.generic):
        return ascii(value).encode()
    is_named = isinstance(value, FunctionType | np.ufunc)
    return ascii(value.__name__ if is_named else type(value).__name__).encode()


def fingerprint(f: Any) -> str:
    inner = f
    while isinstance(inner, partial):
        inner = inner.func
    module = getattr(inner, "__module__", None)
    digest, waiting, seen = hashlib.sha256(), [f], set()
    while waiting:
        value = waiting.pop()
        digest.update(label_of(value) + b"\0")
        if id(value) not in seen and (parts := parts_of(value, module)):
            seen.add(id(value))
            waiting += parts
    return digest.hexdigest()
