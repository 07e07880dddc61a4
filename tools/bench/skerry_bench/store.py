"""The JSON file: an object of entries by name, a line for each.

Three are not measurements. `machine` is the hardware of them all, `build` may have a hash of the
program, and `commands` has each command that added to the file, with the versions that it ran.
"""

import hashlib
import json
import sys
from pathlib import Path

from .points import Entry, Failure


def load(path: Path) -> Entry:
    try:
        entries = json.loads(path.read_text())
    except ValueError as failure:
        raise Failure(f"{path} is not JSON: {failure}") from failure
    if not isinstance(entries, dict) or not all(
        isinstance(entry, list if name == "commands" else dict) for name, entry in entries.items()
    ):
        raise Failure(f"{path} is not a file of skerry-bench")
    return entries


def save(path: Path, entries: Entry) -> None:
    lines = (
        f"{json.dumps(name)}:{json.dumps(entry, separators=(',', ':'))}"
        for name, entry in entries.items()
    )
    partial = path.with_name(f"{path.name}.tmp")
    partial.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    partial.replace(path)


def open_for(path: Path, machine: Entry) -> Entry:
    """The entries so far, which must be from this hardware."""
    entries = load(path) if path.exists() else {}
    advice = f"this is: {json.dumps(machine)}. Name another file, or remove that one"
    if "machine" in entries:
        if entries["machine"] != machine:
            raise Failure(f"{path} is from: {json.dumps(entries['machine'])}; {advice}")
    elif entries:
        # Skerry 0.1.0 recorded only each run's engine.
        for run in (run for entry in entries.values() for run in entry.get("seeds", [])):
            engine = run.get("engine", "")
            if engine.startswith("GPU") and f"({machine['gpu']})" not in engine:
                raise Failure(f"{path} is from: {engine}; {advice}")
        print(f"skerry-bench: {path} names no CPU; taking it to be this one", file=sys.stderr)
    return {"machine": machine, "commands": []} | entries


def open_for_build(path: Path, machine: Entry, program: Path) -> Entry:
    """The entries so far of this hardware and this build. A file of another is set aside."""
    build = {"sha256": hashlib.sha256(program.read_bytes()).hexdigest()[:16]}
    entries = load(path) if path.exists() else {}
    if entries and (entries.get("machine"), entries.get("build")) != (machine, build):
        aside = path.replace(path.with_suffix(".previous.json"))
        print(
            f"skerry-bench: {path} was of another build or machine, and is now {aside}",
            file=sys.stderr,
        )
    return open_for(path, machine) | {"build": build}
