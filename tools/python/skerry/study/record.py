"""Turns a run that has ended into its record: the measured columns of its row."""

import json
import re
import signal
from datetime import datetime
from pathlib import Path
from typing import Any

from skerry.integrity import READ_FAILURES, BadResult, open_checked
from skerry_report.errors import BadInput as Unreadable
from skerry_report.result import Result

from . import identity
from .check import complaint_in
from .folder import Folder, Row, write_whole
from .messages import counted

SHARES = {"wait_share": ["wait"], "transfer_share": ["donate", "receive", "copy"]}


def cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    return str(value)


def devices(result: Any) -> str:
    models = (re.match(r"GPU \d+ \((.*)\)", engine) for engine in result["ranks/engine"].asstr())
    return " + ".join(sorted({model[1] if model else "cpu" for model in models}))


def measure(result: Any) -> Row:
    root, seconds = result.attrs, dict(result["seconds"].attrs)
    copied = ["status", "stopped_by", "digest", "generations", "evaluations", "gp_ops", "mean_size"]
    math = root.get("math", "exact")
    compiled = math == "fast" and root.get("evaluator") == "compile"
    found = {key: root[key] for key in copied} | {
        "arithmetic": math + " compiled" * compiled,  # `math` would hide an axis of that name
        "version": root["skerry_version"],
        "host": result["ranks/host"].asstr()[0],
        "device": devices(result),
        "fitness": result["best"].attrs["fitness"],
        "goal": root.get("goal", "minimise"),
        "seconds_evolve": round(seconds["evolve"], 6),
        "seconds_total": round(seconds["total"], 6),
    }
    test = result["test"].attrs if "test" in result else {}
    found["test_score"] = test.get("accuracy", test.get("r2", ""))
    if "details" in result and "hypervolume" in result["details"].attrs:
        found["hypervolume"] = result["details"].attrs["hypervolume"]
    if "target_met" in result:
        met = result["target_met"].attrs
        found |= {f"target_{key}": met[key] for key in ("generation", "evaluations")}
        found["target_seconds"] = round(met["seconds"], 6)
    totals = result["timeline/seconds"][:].mean(axis=0)
    spent = dict(zip(result["timeline/kinds"].asstr()[:], totals, strict=True))
    # The timeline is of the last start, and `evolve` is of all.
    evolve = Result(result, Path(result.filename), "").last_evolve or seconds["evolve"]
    for column, kinds in SHARES.items():
        found[column] = round(sum(spent[kind] for kind in kinds) / evolve, 6)
    if "workers" in result:
        found["wait_share"] = round(max(1 - result["workers"].attrs["busy"], 0), 6)
    return {column: cell(value) for column, value in found.items()}


def failed(why: str) -> Row:
    return {"status": "failed", "error": why}


def outcome(folder: Folder, run: str, status: int, ranks: int | None) -> Row:
    if status:
        log = folder.file(run, ".log").read_text(errors="replace")
        how = f"exit status {status}" if status > 0 else f"signal: {signal.strsignal(-status)}"
        return failed(complaint_in(log) or f"it ended with {how}")
    try:
        with open_checked(folder.file(run, ".h5")) as result:
            row, found = measure(result), int(result.attrs["ranks"])
    except BadResult as failure:
        return failed(f"its result {failure}")
    except (*READ_FAILURES, Unreadable):
        return failed("it left no result that can be read")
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
    return row
