"""Opens results, and refuses those that are damaged or of a newer format.

The checksum is that of src/record/checksum.c.
"""

import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any

import h5py

from ..errors import SkerryError, SkerryInputError
from ..words import text
from .legacy import copy_in_child, is_consistent

NEWEST_FORMAT = 3
LAST_LEGACY_FORMAT = 2  # those have no checksum
USER_BLOCK_BYTES = 512
MARKER = b"Skerry result\nbytes "
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"

NOT_A_RESULT = "is not a result of `skerry run`, or is damaged or cut short"
CURE = "Put back a copy; or, if you changed it on purpose, call skerry.update_checksum() in Python"

# What h5py, and code that trusts a result's layout, raise for a file that is not as documented.
READ_FAILURES = (OSError, LookupError, TypeError, ValueError, AttributeError, RuntimeError)


def user_block(raw: IO[bytes]) -> bytes:
    """What the file's first bytes should be."""
    raw.seek(USER_BLOCK_BYTES)
    total = 0
    while piece := raw.read(1 << 18):
        total = zlib.crc32(piece, total)
    return (MARKER + b"%d\ncrc32 %08x\n" % (raw.tell(), total)).ljust(USER_BLOCK_BYTES, b"\0")


def write_checksum(raw: IO[bytes]) -> None:
    block = user_block(raw)
    raw.seek(0)
    raw.write(block)


def update_checksum(path: str | os.PathLike[str]) -> None:
    """Makes a result readable again after you have changed it, as with h5py or h5repack.

    Any damage that the file has can no longer be found afterwards.
    """
    path = os.path.realpath(path)
    with open(path, "r+b") as raw:
        start = raw.read(USER_BLOCK_BYTES + len(HDF5_SIGNATURE))
        if start[USER_BLOCK_BYTES:] == HDF5_SIGNATURE:
            return write_checksum(raw)
        if not start.startswith(HDF5_SIGNATURE):
            raise SkerryInputError(f"{path} {NOT_A_RESULT}")
        # A file without a user block is copied to make room for one.
        with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as folder:
            with open(os.path.join(folder, "copy"), "w+b") as copy:
                raw.seek(0)
                copy.seek(USER_BLOCK_BYTES)
                shutil.copyfileobj(raw, copy)
                write_checksum(copy)
                copy.flush()
                os.fsync(copy.fileno())
            shutil.copymode(path, copy.name)
            os.replace(copy.name, path)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Blames the named result for whatever goes wrong in reading it."""
    try:
        yield
    except SkerryError:
        raise
    except ChildProcessError as failure:
        raise SkerryInputError(f"{name} cannot be checked, since {failure}") from failure
    except READ_FAILURES as failure:
        raise SkerryInputError(f"{name} {NOT_A_RESULT}") from failure


@contextmanager
def open_checked(path: str | os.PathLike[str], name: str = "") -> Iterator[Any]:
    """Gives an h5py file, which for formats 1 and 2 is a copy without the populations. Messages
    call the file by `name`, or else by its path."""
    name = name or text(os.fspath(path))
    with ExitStack() as stack:
        try:
            # Given a path, HDF5 would lock the file, which fails on NFS and Lustre.
            raw = stack.enter_context(open(path, "rb"))
            start = raw.read(USER_BLOCK_BYTES)
            is_damaged = start.startswith(MARKER) and start != user_block(raw)
        except OSError as failure:
            cause = failure.strerror or failure
            raise SkerryInputError(f"cannot read {name}: {cause}") from failure
        if is_damaged:
            raise SkerryInputError(
                f"{name} is damaged or cut short: it does not match its checksum. {CURE}"
            )
        with reading(name):
            if not start.startswith((MARKER, HDF5_SIGNATURE)):
                raise ValueError("the file has neither signature")
            has_checksum = start.startswith(MARKER)
            file = stack.enter_context(h5py.File(raw if has_checksum else copy_in_child(raw)))
            check_format(file, name, has_checksum)
        yield file


def check_format(file: Any, name: str, has_checksum: bool) -> None:
    version = int(file.attrs["format_version"])
    if version > NEWEST_FORMAT:
        raise SkerryInputError(
            f"{name} has format {version}, and this Skerry reads up to {NEWEST_FORMAT}; update it"
        )
    if not has_checksum and version > LAST_LEGACY_FORMAT:
        raise SkerryInputError(f"{name} is damaged: it has lost its checksum. {CURE}")
    if not has_checksum and (version < 1 or not is_consistent(file)):
        raise ValueError("the result contradicts itself")
