"""What a run of the benchmarks is on: the hardware, and the versions of the software."""

import contextlib
import platform
import re
from importlib import metadata
from pathlib import Path

from .points import Entry, Failure
from .program import Skerry, output_of

TINY = ["stop.generations=1", "islands.size=32", "problem.rows=32"]


def hardware(skerry: Skerry) -> Entry:
    """The GPU and the cores are those that Skerry takes, within any binding or quota."""
    best, cpu = (
        skerry.run("tree-small", [*TINY, f"backend={backend}"], in_full=True)["engine"]
        for backend in ("auto", "cpu")
    )
    gpu, threads = re.match(r"GPU \d+ \((.*)\)", best), re.search(r"(\d+) thread", cpu)
    if not threads:
        raise Failure(f"Skerry's CPU engine states no number of threads: {cpu}")
    info = dict(re.findall(r"(?m)^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
    return {
        "gpu": gpu[1] if gpu else None,
        "cpu": info.get("model name", platform.machine()),
        "cores": int(threads[1]),
        "threads_per_core": int(info.get("siblings", 1)) // int(info.get("cpu cores", 1)),
    }


def versions(skerry: Skerry) -> Entry:
    found = {"skerry": output_of([skerry.path, "--version"]).split()[1]}
    with contextlib.suppress(OSError, Failure, IndexError):
        query = ["nvidia-smi", "--query-gpu=driver_version", "--format=csv,noheader"]
        found["driver"] = output_of(query).split()[0]
    found["python"] = platform.python_version()
    for package in ("evogp", "torch", "pyoperon", "pygmo"):
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    return found


def short_name(gpu: str | None) -> str:
    """As in h100, rtx-4090 or cpu."""
    words = []
    for word in re.findall(r"[a-z\d]+", (gpu or "cpu").lower()):
        if word not in ("nvidia", "geforce", "tesla"):
            words.append(word)
        if not word.isalpha():
            break
    return "-".join(words)


def describe(machine: Entry) -> str:
    gpu = f"{machine['gpu']}, and " if machine["gpu"] else "No GPU; "
    cores = f"{machine['cores']} logical cores of {machine['cpu']}"
    return f"{gpu}{cores} (threads per physical core: {machine['threads_per_core']})"
