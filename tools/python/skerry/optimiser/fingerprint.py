"""A hash of a function, so that a run is not resumed with another.

A pickle will not do: it has line numbers, the names of a notebook's cells, and random identifiers.
"""

import dis
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np


def globals_in(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from globals_in(constant)


def captured_by(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            yield cell.cell_contents
    yield from map(function.__globals__.get, globals_in(function.__code__))


def parts_of(value: Any, module: str | None) -> list[Any]:
    """What a value's behaviour rests on. Code is followed only within one module."""
    if isinstance(value, CodeType):
        return [value.co_code, value.co_names, value.co_consts]
    if isinstance(value, FunctionType) and value.__module__ == module:
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *captured_by(value)]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, type) and value.__module__ == module:
        members = vars(value).items()
        kept = [each for name, each in members if callable(each) or not name.startswith("__")]
        return [*value.__bases__, *kept]
    if type(value).__module__ == module:
        return [type(value), getattr(value, "__dict__", None)]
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
