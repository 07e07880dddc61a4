"""The part `overheads`: transfers, recording, starting up, and the savings that change nothing."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from functools import partial

from skerry.errors import SkerryError
from skerry.program import MPIRUN_AS_ROOT

from ..figures import Entry, over_seeds
from .context import Context, skip
from .points import Plan
from .workloads import require_one_digest

JOB = "tree-wide"
STARTS = 3
OUTLINE = "skerry: regression of "  # the last line before the first generation
LAUNCHERS = {"start": [], "start under mpirun": ["mpirun", "-n", "1"]}
SAVINGS = {
    "tree-wide": ["genome.skip_unchanged=true"],
    "cgp-cyclic": [f"genome.skip_{what}=true" for what in ("unchanged", "inactive", "settled")],
}


def common_settings(context: Context) -> list[str]:
    return [f"backend={context.backend}", *([] if context.on_gpu else ["stop.generations=10"])]


def measure_transfers(context: Context) -> Entry:
    settings = [*common_settings(context), "islands.interval=2"]
    run = partial(context.skerry.run_seeds, JOB, seeds=context.seeds)
    return {
        "set": settings,
        "with": over_seeds(run(settings, in_full=True)),
        "without": over_seeds(run([*settings, "islands.topology=none"])),
    }


def measure_recording(context: Context) -> Entry:
    settings = common_settings(context)
    run = context.skerry.run(JOB, settings, in_full=True)
    if "record_share" not in run:
        raise SkerryError("this Skerry's timeline has no kind named record")
    return {"set": settings, "record_share": run["record_share"]}


def seconds_to_start(context: Context, launcher: list[str]) -> float:
    settings = [f"backend={context.backend}", "stop.generations=1"]
    with tempfile.TemporaryDirectory() as folder:
        command = [*launcher, *context.skerry.command("run", JOB, settings), "-o", f"{folder}/x.h5"]
        start = time.perf_counter()
        with subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
            env=MPIRUN_AS_ROOT | dict(os.environ),
        ) as process:
            lines = [(line, time.perf_counter() - start) for line in process.stderr or []]
    outlined = [seconds for line, seconds in lines if line.startswith(OUTLINE)]
    if process.returncode or not outlined:
        raise SkerryError("no run started: " + "".join(line for line, _ in lines).strip())
    return round(outlined[0], 3)


def measure_start(context: Context, launcher: list[str]) -> Entry:
    seconds = [seconds_to_start(context, launcher) for _ in range(STARTS)]
    return {"median_seconds": statistics.median(seconds), "seconds": seconds}


def measure_savings(context: Context, job: str) -> Entry:
    settings = common_settings(context)
    saving = context.skerry.run_seeds(job, settings + SAVINGS[job], context.seeds)
    plain = context.skerry.run_seeds(job, settings, context.seeds)
    for pair in zip(plain, saving, strict=True):
        require_one_digest(list(pair), "the savings")
    return {"set": settings + SAVINGS[job], "with": saving, "without": plain}


def plan_overheads(context: Context) -> Plan:
    where = f"on {context.backend}"
    yield f"transfers {where}", partial(measure_transfers, context)
    yield f"recording {where}", partial(measure_recording, context)
    for name, launcher in LAUNCHERS.items():
        if launcher and not shutil.which(launcher[0]):
            skip(name, f"there is no {launcher[0]}")
        else:
            yield f"{name} {where}", partial(measure_start, context, launcher)
    for job in SAVINGS:
        yield f"savings of {job} {where}", partial(measure_savings, context, job)
