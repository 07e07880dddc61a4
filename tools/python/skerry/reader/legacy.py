"""Results of formats 1 and 2, as src/record/migrations treats them: it fills in what they lack, and
looks for damage without a checksum.

This file also runs as a script, so it imports nothing from its package.
"""

import io
import json
import os
import re
import resource
import signal
import subprocess
import sys
from typing import IO, Any

import h5py
import numpy as np

STARTED = b"started\n"  # from the child, to tell a broken Python from a damaged result
FORMER_ROOT = {
    "math": "exact",
    "evaluator": "interpret",
    "goal": "minimise",
    "solutions": "models",
    "summary_groups": "best front details workers train test estimate target_met compiled seconds "
    "search problem",
}  # what a result meant by not having these attributes
KNOWN_WORDS = {
    "status": "finished|interrupted|running",
    "stopped_by": "|generations|evaluations|target|time|signal|proof|stagnation",
    "backend": "cpu|cuda|mixed",
    "math": "exact|fast",
    "evaluator": "interpret|compile|mixed",
    "goal": "minimise|maximise",
    "solutions": "models|lists|maps",
    "digest": "[0-9a-f]{16}",
    "fingerprint": "[0-9a-f]{16}",
}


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
        listed = texts[chosen], front["size"][chosen], front["fitness"][chosen]
        if not all(texts) or listed != (best["solution"], best["size"], best["fitness"]):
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
        raise ChildProcessError(f"{sys.executable} failed: {last_words}")
    if done.returncode:
        raise ValueError("the child could not read the file")
    return io.BytesIO(copy)


def limit_next_step(size: int = 0) -> None:
    """The next step, which reads so many bytes, is killed if it takes far longer than it should.
    A slow disk or a busy host does not count against it, since the limit is on processor time."""
    signal.setitimer(signal.ITIMER_PROF, 1 + min(size / 5e7, 1e3))


def is_plain(item: Any) -> bool:
    """Whether a dataset or an attribute has numbers or texts. Users may have added other kinds."""
    stored = item.get_type()
    if stored.get_class() not in (h5py.h5t.INTEGER, h5py.h5t.FLOAT):
        return bool(stored.get_class() == h5py.h5t.STRING)
    if not item.dtype.isnative or stored != h5py.h5t.py_create(item.dtype):
        raise ValueError("numbers have an unknown type")
    return True


def check_extent(dataset: Any, file_bytes: int) -> None:
    if dataset.size and dataset.id.get_create_plist().get_layout() == h5py.h5d.CONTIGUOUS:
        start, stored = dataset.id.get_offset(), dataset.id.get_storage_size()
        fits = dataset.nbytes == stored if dataset.dtype.kind in "iuf" else dataset.size <= stored
        if not (fits and 0 < start <= file_bytes - stored):
            raise ValueError("a dataset does not fit its place in the file")


def copy_object(name: str, item: Any, copy: Any, file_bytes: int) -> None:
    limit_next_step(min(file_bytes, 1 << 29))
    if not all(word and word.isprintable() for word in (name, *item.attrs)):
        raise ValueError("a name is garbled")
    if isinstance(item, h5py.Dataset) and is_plain(item.id):
        check_extent(item, file_bytes)
        if not name.startswith("demes/"):
            limit_next_step(min(file_bytes, 1 << 29) + item.nbytes)
            copy.create_dataset(name, data=item[()], dtype=item.dtype)
    elif isinstance(item, h5py.Group):
        attributes = copy.require_group(name).attrs
        for key in item.attrs:
            if is_plain(stored := item.attrs.get_id(key)):
                value = item.attrs[key]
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
        file.visititems(lambda name, item: copy_object(name, item, copy, file_bytes))
    signal.setitimer(signal.ITIMER_PROF, 0)
    return memory.getvalue()


if __name__ == "__main__":
    os.write(sys.stdout.fileno(), STARTED)
    sys.stdout.buffer.write(copy_values(sys.stdin.buffer))
