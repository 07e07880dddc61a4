"""Turns a run that has ended into its record: the measured columns of its row."""

import json
import shutil
import signal
from datetime import datetime
from pathlib import Path
from typing import Any

from ..errors import SkerryInputError
from ..files import write_whole
from ..hardware import gpu_model
from ..program import error_in
from ..reader.datasets import attributes
from ..reader.file import ResultFile, open_result
from ..reader.integrity import reading
from ..words import counted
from . import identity
from .columns import Row
from .folder import Folder

SHARES = {"wait_share": ["wait"], "transfer_share": ["donate", "receive", "copy"]}


def cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def measure(result: ResultFile) -> Row:
    run, (timeline, islands) = result.summary, result.timed
    root, met = attributes(result.hdf5, "/"), attributes(result.hdf5, "target_met")
    copied = ["status", "stopped_by", "digest", "generations", "evaluations", "gp_ops", "mean_size"]
    compiled = run.math == "fast" and root.get("evaluator") == "compile"
    found = {key: root[key] for key in copied} | {
        "arithmetic": run.math + " compiled" * compiled,  # `math` would hide an axis of that name
        "version": run.version,
        "host": islands.hosts[0],
        "device": " + ".join(sorted({gpu_model(engine) or "cpu" for engine in islands.engines})),
        "fitness": run.best.fitness,
        "goal": "maximise" if run.maximises else "minimise",
        "seconds_evolve": round(run.evolve, 6),
        "seconds_total": round(run.total, 6),
        "test_score": run.test.get("accuracy", run.test.get("r2", "")),
    }
    if "hypervolume" in run.details:
        found["hypervolume"] = run.details["hypervolume"]
    if met:
        found |= {f"target_{key}": met[key] for key in ("generation", "evaluations")}
        found["target_seconds"] = round(met["seconds"], 6)
    # The timeline covers only the last start, whereas `evolve` covers all.
    evolve = result.last_evolve or run.evolve
    for column, kinds in SHARES.items():
        found[column] = round(timeline.total(*kinds).mean() / evolve, 6)
    if run.workers:
        found["wait_share"] = round(1 - run.workers.busy, 6)
    return {column: cell(value) for column, value in found.items()}


def failed(why: str) -> Row:
    return {"status": "failed", "error": why}


def outcome(folder: Folder, run: str, status: int, ranks: int | None) -> Row:
    if status:
        log = folder.file(run, ".log").read_text(errors="replace")
        how = f"exit status {status}" if status > 0 else f"signal: {signal.strsignal(-status)}"
        return failed(error_in(log) or f"it ended with {how}")
    path = folder.file(run, ".h5")
    if not path.is_file():
        return failed("it left no result that can be read")
    try:
        with open_result(path) as result, reading(result.path):
            row, found = measure(result), result.summary.ranks
    except SkerryInputError as failure:
        return failed(str(failure).replace(str(path), "its result"))
    if ranks and found != ranks:
        return failed(f"it ran on {counted(found, 'rank')}, and not {ranks}; check the launcher")
    return row if row["status"] == "finished" else failed("a signal stopped it early")


def keep(
    folder: Folder, run: str, job: str, program: Path, status: int, result: bool, ranks: int | None
) -> Row:
    """`status` is the run's exit status. `result` is whether to keep the HDF5 file. `ranks` is
    the planned number, if it is known."""
    row = outcome(folder, run, status, ranks)
    stale = identity.name_of_job(folder.job(job).read_text("utf-8"), program) != job
    if stale:
        row = failed("the data or the program changed after the study was started")
    row["ended"] = datetime.now().astimezone().isoformat(timespec="milliseconds")
    write_whole(folder.file(run, ".json"), json.dumps(row))
    if stale or (row["status"] == "finished" and not result):
        for suffix in (".h5", ".h5.log"):  # a slow problem would take its answers from that log
            folder.file(run, suffix).unlink(missing_ok=True)
        shutil.rmtree(folder.file(run, ".h5.checkpoints"), ignore_errors=True)
    return row
