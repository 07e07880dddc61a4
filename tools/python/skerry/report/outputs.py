"""Files that appear whole or not at all, and never in place of a result."""

import os
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import h5py

from ..errors import SkerryInputError
from ..words import text

STANDARD_OUTPUT = Path("-")


def check_output(path: Path) -> None:
    if path == STANDARD_OUTPUT:
        return
    name, real = text(path), Path(os.path.realpath(path))
    if path.is_dir():
        raise SkerryInputError(f"{name} is a folder; name a file to write")
    if path.is_file() and h5py.is_hdf5(path):
        raise SkerryInputError(
            f"{name} is an HDF5 file, and is never overwritten; name another output"
        )
    if path.suffix.lower() in (".h5", ".hdf5"):
        raise SkerryInputError(f"{name} is named like a result; name another output")
    if not is_stream(path) and not real.parent.is_dir():
        raise SkerryInputError(f"cannot write {name}: there is no folder {text(real.parent)}")
    if not is_stream(path) and not os.access(real.parent, os.W_OK | os.X_OK):
        raise SkerryInputError(f"cannot write {name}: its folder is not writable")


def is_stream(path: Path) -> bool:
    """A pipe or a device, which must be written to and not replaced."""
    return path.exists() and not path.is_file()


@contextmanager
def unwinding_on_signals() -> Iterator[None]:
    """Turns SIGINT and SIGTERM into KeyboardInterrupt, so that a temporary file gets removed. At
    other times they kill the process, since Python runs no handler during a long call into HDF5."""
    fatal = [
        number
        for number in (signal.SIGINT, signal.SIGTERM)
        if signal.getsignal(number) == signal.SIG_DFL
    ]
    if threading.current_thread() is not threading.main_thread():
        fatal = []
    try:
        for number in fatal:
            signal.signal(number, signal.default_int_handler)
        yield
    finally:
        for number in fatal:
            signal.signal(number, signal.SIG_DFL)


def publish(draft: BinaryIO, real: Path) -> None:
    handle, partial = tempfile.mkstemp(".tmp", ".skerry-report-", real.parent)
    try:
        with open(handle, "wb") as file:
            mask = os.umask(0)
            os.umask(mask)
            os.fchmod(handle, real.stat().st_mode & 0o777 if real.exists() else 0o666 & ~mask)
            draft.seek(0)
            shutil.copyfileobj(draft, file)
            file.flush()
            os.fsync(handle)
        os.replace(partial, real)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(partial)


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """The draft has no name, so being killed while results are read leaves nothing behind."""
    real = Path(os.path.realpath(path))
    with tempfile.TemporaryFile(dir=real.parent) as draft:
        yield draft
        with unwinding_on_signals():
            publish(draft, real)


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """A file takes its name only if the block ends well."""
    check_output(path)
    if path == STANDARD_OUTPUT:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with path.open("wb") if is_stream(path) else replacing(path) as file:
            yield file
