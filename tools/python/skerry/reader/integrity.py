"""Opens results, and refuses those that are damaged or of a newer format.

The checksum is that of src/record/checksum.c, and the checks of older formats follow
src/record/legacy.c. This file also runs as a script, so it imports nothing from its package.
"""

import io
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import h5py
import numpy as np

NEWEST_FORMAT = 3
LAST_LEGACY_FORMAT = 2  # those have no checksum
USER_BLOCK_BYTES = 512
MARKER = b"Skerry result\nbytes "
HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
STARTED = b"started\n"  # from the child, to tell a broken Python from a damaged result

NOT_A_RESULT = "is not a result of `skerry run`, or is damaged or cut short"
CURE = "Put back a copy; or, if you changed it on purpose, call skerry.update_checksum() in Python"

# What h5py, and code that trusts a result's layout, raise for a file that is not as documented.
READ_FAILURES = (OSError, KeyError, TypeError, ValueError, AttributeError, RuntimeError)

KNOWN_WORDS = {
    "status": "finished|interrupted|running",
    "stopped_by": "|generations|evaluations|target|time|signal|proof",
    "backend": "cpu|cuda|mixed",
    "math": "exact|fast",
    "evaluator": "interpret|compile|mixed",
    "goal": "minimise|maximise",
    "solutions": "models|lists|maps",
    "digest": "[0-9a-f]{16}",
    "fingerprint": "[0-9a-f]{16}",
}


class BadResult(Exception):
    """Its message says what is wrong, and is to follow the file's name."""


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
            raise ValueError(f"{path} {NOT_A_RESULT}")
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
def open_checked(path: str | os.PathLike[str]) -> Iterator[Any]:
    """Gives an h5py file, which for formats 1 and 2 is a copy without the populations. Raises
    OSError if the file cannot be read, and otherwise BadResult."""
    # Given a name, HDF5 would lock the file, which fails on NFS and Lustre.
    with open(path, "rb") as raw:
        start = raw.read(USER_BLOCK_BYTES)
        has_checksum = not start.startswith(HDF5_SIGNATURE)
        if has_checksum and not start.startswith(MARKER):
            raise BadResult(NOT_A_RESULT)
        if has_checksum and start != user_block(raw):
            raise BadResult(f"is damaged or cut short: it does not match its checksum. {CURE}")
        source = raw if has_checksum else copy_in_child(raw)
        try:
            file = h5py.File(source)
        except READ_FAILURES as failure:
            raise BadResult(NOT_A_RESULT) from failure
        with file:
            try:
                check_format(file, has_checksum)
            except (*READ_FAILURES, LookupError) as failure:
                raise BadResult(NOT_A_RESULT) from failure
            yield file


def check_format(file: Any, has_checksum: bool) -> None:
    version = int(file.attrs["format_version"])
    if version > NEWEST_FORMAT:
        raise BadResult(
            f"has format {version}, and this Skerry reads up to {NEWEST_FORMAT}; update it"
        )
    if not has_checksum and version > LAST_LEGACY_FORMAT:
        raise BadResult(f"is damaged: it has lost its checksum. {CURE}")
    if not has_checksum and (version < 1 or not is_consistent(file)):
        raise BadResult(NOT_A_RESULT)


def vector_matches_genes(file: Any) -> bool:
    """A solution that is a list of numbers is stored as genes too. A knapsack's bits are in another
    order there, and a timetable's genes are not its departures."""
    best, types = file["best"], set(re.findall(r"(?m)^  type: (.*)$", file.attrs["job"]))
    is_plain = types & {"bits", "real", "permutation", "assignment"} and "timetable" not in types
    if not is_plain or not best.attrs["solution"].startswith("["):
        return True
    values, genes = json.loads(best.attrs["solution"]), best["genes"][:]
    size = int(best.attrs["size"])
    if "bits" in types:
        bits = np.unpackbits(genes.astype("<u4").view("u1"), bitorder="little")[:size]
        return len(values) == size and bool(sum(values) == bits.sum())
    return bool(values == (genes.view("f4") if "real" in types else genes)[:size].tolist())


def is_consistent(file: Any) -> bool:
    """Whether the figures and texts agree, wherever a result says something twice."""
    root, best = file.attrs, file["best"].attrs
    if "front" in file:
        front, chosen = file["front"], file["front"].attrs["chosen"]
        texts = [text.decode(errors="surrogateescape") for text in front["solution"][:]]
        own = texts[chosen], front["size"][chosen], front["fitness"][chosen]
        if not all(texts) or own != (best["solution"], best["size"], best["fitness"]):
            return False
    elif root.get("solutions") in ("lists", "maps") and "search" in file:
        if np.isfinite(best["fitness"]) and best["fitness"] != file["search"].attrs["fitness"]:
            return False
    recorded = file["fitness/generation"][:].astype(int) if "fitness" in file else []
    return bool(
        vector_matches_genes(file)
        and (np.diff([0, *recorded]) > 0).all()
        and all(re.fullmatch(words, root[key]) for key, words in KNOWN_WORDS.items() if key in root)
        and root["job"].endswith("\n")
        and best["solution"]
        and best["fitness_name"]
        and root["mean_size"] == float(root["size_sum"]) / max(int(root["generations"]), 1)
    )


def copy_in_child(raw: IO[bytes]) -> IO[bytes]:
    """On a damaged file HDF5 can crash, loop for ever or corrupt memory. So another process reads
    the values, and writes them to a new file."""
    done = subprocess.run(
        [sys.executable, __file__],
        stdin=raw,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )
    _, has_started, copy = done.stdout.partition(STARTED)
    if not has_started:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BadResult(f"cannot be checked, since {sys.executable} failed: {last_words}")
    if done.returncode:
        raise BadResult(NOT_A_RESULT)
    return io.BytesIO(copy)


def limit_next_step(size: int = 0) -> None:
    """The next step, which reads so many bytes, is killed if it takes far longer than it should.
    A slow disk or a busy host does not count against it, since the limit is on processor time."""
    signal.setitimer(signal.ITIMER_PROF, 1 + min(size / 5e7, 1e3))


def is_plain(own: Any) -> bool:
    """Whether a dataset or an attribute has numbers or texts. Users may have added other kinds."""
    stored = own.get_type()
    if stored.get_class() not in (h5py.h5t.INTEGER, h5py.h5t.FLOAT):
        return bool(stored.get_class() == h5py.h5t.STRING)
    if not own.dtype.isnative or stored != h5py.h5t.py_create(own.dtype):
        raise ValueError("numbers have an unknown type")
    return True


def check_extent(dataset: Any, file_bytes: int) -> None:
    if dataset.size and dataset.id.get_create_plist().get_layout() == h5py.h5d.CONTIGUOUS:
        start, stored = dataset.id.get_offset(), dataset.id.get_storage_size()
        fits = dataset.nbytes == stored if dataset.dtype.kind in "iuf" else dataset.size <= stored
        if not (fits and 0 < start <= file_bytes - stored):
            raise ValueError("a dataset does not fit its place in the file")


def copy_object(name: str, own: Any, copy: Any, file_bytes: int) -> None:
    limit_next_step(min(file_bytes, 1 << 29))
    if not all(word and word.isprintable() for word in (name, *own.attrs)):
        raise ValueError("a name is garbled")
    if isinstance(own, h5py.Dataset) and is_plain(own.id):
        check_extent(own, file_bytes)
        if not name.startswith("demes/"):
            limit_next_step(min(file_bytes, 1 << 29) + own.nbytes)
            copy.create_dataset(name, data=own[()], dtype=own.dtype)
    elif isinstance(own, h5py.Group):
        attributes = copy.require_group(name).attrs
        for key in own.attrs:
            if is_plain(stored := own.attrs.get_id(key)):
                value = own.attrs[key]
                value = value.encode(errors="surrogateescape") if isinstance(value, str) else value
                attributes.create(key, value, dtype=stored.dtype)


def copy_values(raw: IO[bytes]) -> bytes:
    """Runs in the child, which fails, crashes or is killed if the file is damaged."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    file_bytes, memory = raw.seek(0, os.SEEK_END), io.BytesIO()
    limit_next_step()
    with h5py.File(raw) as file, h5py.File(memory, "w") as copy:
        copy_object("/", file, copy, file_bytes)
        file.visititems(lambda name, own: copy_object(name, own, copy, file_bytes))
    signal.setitimer(signal.ITIMER_PROF, 0)
    return memory.getvalue()


if __name__ == "__main__":
    os.write(sys.stdout.fileno(), STARTED)
    sys.stdout.buffer.write(copy_values(sys.stdin.buffer))
