"""The part `peers`. Each peer runs in a process of its own, on the jobs as Skerry resolves them."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from skerry.errors import SkerryError

from ..figures import Entry, over_seeds
from .context import Context, can_import, skip
from .points import POINTS, WAVES, Plan

Jobs = dict[str, tuple[str, list[str]]]
ONE_THREAD: Jobs = {"tree-small": POINTS["tree-small"], "tree-small-waves": ("tree-small", [WAVES])}


def next_answer(lines: Iterable[str]) -> Entry:
    for line in lines:
        if line.startswith('{"point"'):
            answer = json.loads(line)
            if "failure" in answer:
                raise SkerryError(answer["failure"])
            return over_seeds(answer["seeds"])
    raise SkerryError("the peer's process ended without an answer")


def plan_peer(context: Context, peer: str, package: str, jobs: Jobs) -> Plan:
    wanted = [point for point in jobs if f"{point} by {peer}" not in context.entries]
    if not (wanted and can_import(package, peer) and can_import("yaml", peer)):
        return
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{point}.yaml") for point in wanted]
        for path in paths:
            path.write_text(context.skerry.check(*jobs[path.stem]))
        command = [sys.executable, "-B", "-m", f"{__package__}.{peer}_peer", str(context.seeds)]
        search = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, search))}
        with subprocess.Popen(
            [*command, *paths], stdout=subprocess.PIPE, text=True, env=environment
        ) as process:
            for point in wanted:
                yield f"{point} by {peer}", partial(next_answer, process.stdout or [])


def measure_one_thread(context: Context, job: str, settings: list[str]) -> Entry:
    settings = [*settings, "backend=cpu"]
    runs = context.skerry.run_seeds(job, settings, context.seeds, threads=1)
    return {"job": job, "set": settings} | over_seeds(runs)


def plan_peers(context: Context) -> Plan:
    if context.on_gpu:
        trees = {point: POINTS[point] for point in context.points if point.startswith("tree")}
        yield from plan_peer(context, "evogp", "evogp", trees)
    else:
        skip("evogp", "it needs a GPU")
    for point, (job, settings) in ONE_THREAD.items():
        yield f"{point} on one thread", partial(measure_one_thread, context, job, settings)
    yield from plan_peer(context, "operon", "pyoperon", ONE_THREAD)
