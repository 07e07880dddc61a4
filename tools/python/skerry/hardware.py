"""The hardware that the program would use on this host."""

import platform
import re
import tempfile
from pathlib import Path
from typing import Any

from .errors import SkerryError
from .program import output_of
from .reader.integrity import open_checked

TINY_JOB = """problem: {formula: x, inputs: {x: [0, 1]}, rows: 32}
genome: {linear_scaling: false, fit_constants: false}
islands: {demes: 8, size: 32}
stop: {generations: 1}
"""


def gpu_model(engine: str) -> str | None:
    """From a rank's entry in /ranks/engine."""
    found = re.match(r"GPU \d+ \((.*)\)", engine)
    return found[1] if found else None


def engine_of(program: Path, backend: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        job, result = Path(folder, "probe.yaml"), Path(folder, "probe.h5")
        job.write_text(TINY_JOB)
        output_of([program, "run", job, "--set", f"backend={backend}", "--quiet", "-o", result])
        with open_checked(result) as file:
            return str(file["ranks/engine"].asstr()[0])


def hardware(program: Path) -> dict[str, Any]:
    """The GPU and the cores are those that the program takes, within any binding or quota."""
    best, cpu = engine_of(program, "auto"), engine_of(program, "cpu")
    if not (threads := re.search(r"(\d+) thread", cpu)):
        raise SkerryError(f"Skerry's CPU engine states no number of threads: {cpu}")
    info = dict(re.findall(r"(?m)^(.*?)\s*: (.*)$", Path("/proc/cpuinfo").read_text()))
    return {
        "gpu": gpu_model(best),
        "cpu": info.get("model name", platform.machine()),
        "cores": int(threads[1]),
        "threads_per_core": int(info.get("siblings", 1)) // int(info.get("cpu cores", 1)),
    }
