"""The process that calls the user's function, and how an exception gets from there to the user."""

import contextlib
import io
import json
import linecache
import marshal
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType
from typing import Any

import cloudpickle
import numpy as np

from ..errors import SkerryError, SkerryInputError
from .space import Space

FUNCTION, FAILURE = "function.pickle", "failure.pickle"
STREAMS = {1: "stdout", 2: "stderr"}  # the named pipes that carry prints to the caller


class WorkerTraceback(Exception):
    """The cause of an exception that `f` raised: its traceback in the worker, as text."""


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Keeps the file names in code, which cloudpickle drops and tracebacks need."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def pack(f: Callable[..., Any], space: Space) -> bytes:
    # A notebook's cells are in no file, so tracebacks need their text.
    cells = {name: cached for name, cached in linecache.cache.items() if cached[1:2] == (None,)}
    packed = io.BytesIO()
    try:
        Pickler(packed).dump((f, space, cells))
    except Exception as failure:
        raise SkerryInputError(
            f"f cannot be sent to a worker process: {failure}. Open files, locks and connections "
            "inside f, or in a module that it imports"
        ) from failure
    return packed.getvalue()


def number_from(value: Any) -> float:
    try:
        return float(value.item() if isinstance(value, np.ndarray) else value)
    except (TypeError, ValueError):
        raise TypeError(f"f must return one number, but returned {value!r:.200}") from None


def leave_failure(folder: Path, failure: BaseException, place: str) -> None:
    frames = failure.__traceback__
    while frames and frames.tb_frame.f_globals.get("__package__") == __package__:
        frames = frames.tb_next
    told = "".join(traceback.format_exception(type(failure), failure, frames)).rstrip()
    packed = b""
    with contextlib.suppress(Exception):
        packed = cloudpickle.dumps(failure)
    draft = folder / f"{FAILURE}-{os.environ['SKERRY_RANK']}-{os.environ['SKERRY_WORKER']}"
    draft.write_bytes(pickle.dumps((packed, place, told)))
    draft.replace(folder / FAILURE)


def take_failure(folder: Path) -> BaseException | None:
    """What a worker raised, if any did. An exception that does not survive pickling, or that would
    end the caller in silence, becomes a SkerryError."""
    if not (folder / FAILURE).exists():
        return None
    packed, place, told = pickle.loads((folder / FAILURE).read_bytes())
    failure = None
    with contextlib.suppress(Exception):
        failure = pickle.loads(packed)
    if not isinstance(failure, Exception):
        failure = SkerryError(f"f raised {told.splitlines()[-1]}")
    failure.__cause__ = WorkerTraceback(f"{place}\n{told}")
    return failure


def serve(folder: str, pipes: str) -> None:
    """Answers the program's requests, on descriptors that `f` does not know of."""
    program, requests, answers = os.getppid(), open(os.dup(0)), open(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    for descriptor, name in STREAMS.items():
        os.dup2(os.open(Path(pipes, name), os.O_WRONLY), descriptor)
        stream = open(descriptor, "w", 1, "utf-8", "backslashreplace", closefd=False)
        setattr(sys, name, stream)
    place = "while a worker was loading f"
    try:
        f, space, cells = pickle.loads(Path(folder, FUNCTION).read_bytes())
        linecache.cache.update(cells)
        for request in map(json.loads, requests):
            try:
                value = number_from(space.call(f, request))
            except BaseException:
                place = f"in a worker, at {space.point(request)!r}"
                raise
            sys.stdout.flush()
            print(json.dumps({"fitness": value, "seed": request["seed"]}), file=answers)
    except BaseException as failure:
        leave_failure(Path(folder), failure, place)
        # The program saves and ends this worker. With no answer, a resumed run asks again.
        os.kill(program, signal.SIGUSR1)
        while True:
            signal.pause()
