"""Opens results, and refuses those that are damaged or of a newer format.

The checksum is that of src/record/checksum.c, and the checks of older formats follow
src/record/legacy.c. This file also runs as a script, so it imports nothing from its package.
"""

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
    """Gives an h5py file. Raises OSError if it cannot be read, and otherwise BadResult."""
    # Given a name, HDF5 would lock the file, which fails on NFS and Lustre.
    with open(path, "rb") as raw:
        start = raw.read(USER_BLOCK_BYTES)
        has_checksum = not start.startswith(HDF5_SIGNATURE)
        if not has_checksum:
            probe_in_child(raw)
        elif not start.startswith(MARKER):
            raise BadResult(NOT_A_RESULT)
        elif start != user_block(raw):
            raise BadResult(f"is damaged or cut short: it does not match its checksum. {CURE}")
        try:
            file = h5py.File(raw)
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


def probe_in_child(raw: IO[bytes]) -> None:
    """HDF5 can crash or loop for ever on a damaged file, so another process reads it first."""
    done = subprocess.run(
        [sys.executable, __file__],
        stdin=raw,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        check=False,
    )
    raw.seek(0, os.SEEK_END)  # the child moved the offset, which the buffer has to learn
    if not done.stdout:
        last_words = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BadResult(f"cannot be checked, since {sys.executable} failed: {last_words}")
    if done.returncode:
        raise BadResult(NOT_A_RESULT)


def limit_next_step(size: int = 0) -> None:
    """The next step, which reads so many bytes, is killed if it takes far longer than it should.
    A slow disk or a busy host does not count against it, since the limit is on processor time."""
    signal.setitimer(signal.ITIMER_PROF, 1 + min(size / 5e7, 1e3))


def check_type(own: Any) -> None:
    stored = own.get_type()
    if stored.get_class() in (h5py.h5t.INTEGER, h5py.h5t.FLOAT):
        if not own.dtype.isnative or stored != h5py.h5t.py_create(own.dtype):
            raise ValueError("numbers have an unknown type")


def read_object(name: str, own: Any, file_bytes: int) -> None:
    limit_next_step(min(file_bytes, 1 << 29))
    if not all(word and word.isprintable() for word in (name, *own.attrs)):
        raise ValueError("a name is garbled")
    for key in own.attrs:
        check_type(own.attrs.get_id(key))
        own.attrs[key]
    if not isinstance(own, h5py.Dataset):
        return
    check_type(own.id)
    if own.size and own.id.get_create_plist().get_layout() == h5py.h5d.CONTIGUOUS:
        start, stored = own.id.get_offset(), own.id.get_storage_size()
        is_numbers = own.dtype.kind in "iuf"
        if not 0 < start <= file_bytes - stored or own.size > stored:
            raise ValueError("a dataset is not within the file")
        if is_numbers and own.nbytes != stored:
            raise ValueError("a dataset does not fill its place")
        if is_numbers:  # nothing in those bytes is parsed
            return
    if not name.startswith("demes/"):  # which Python never reads
        limit_next_step(min(file_bytes, 1 << 29) + own.nbytes)
        own[()]


def probe(raw: IO[bytes]) -> None:
    """Reads all that HDF5 parses. It fails, crashes or is killed if the file is damaged."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])
    file_bytes = raw.seek(0, os.SEEK_END)
    limit_next_step()
    with h5py.File(raw) as file:
        read_object("/", file, file_bytes)
        file.visititems(lambda name, own: read_object(name, own, file_bytes))
    signal.setitimer(signal.ITIMER_PROF, 0)


if __name__ == "__main__":
    print("started", flush=True)
    probe(sys.stdin.buffer)
