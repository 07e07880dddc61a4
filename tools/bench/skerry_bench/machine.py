"""What a run of the benchmarks is on: the hardware, and the versions of the software."""

import contextlib
import platform
import re
from importlib import metadata

from skerry.errors import SkerryError
from skerry.program import output_of

from .figures import Entry
from .program import Skerry


def versions(skerry: Skerry) -> Entry:
    found = {"skerry": output_of([skerry.path, "--version"]).split()[1]}
    with contextlib.suppress(SkerryError, IndexError):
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
