"""The JSON file: an object of entries by name, a line for each.

Three are not measurements. `machine` is the hardware of them all, `build` may have a hash of the
program, and `commands` has each command that added to the file, with the versions that it ran.
"""

import hashlib
import json
import shlex
import sys
from pathlib import Path

from skerry.errors import SkerryError
from skerry.files import write_whole

from .figures import Entry


def load(path: Path) -> Entry:
    try:
        entries = json.loads(path.read_text())
    except ValueError as failure:
        raise SkerryError(f"{path} is not JSON: {failure}") from failure
    if not isinstance(entries, dict) or not all(
        isinstance(entry, list if name == "commands" else dict) for name, entry in entries.items()
    ):
        raise SkerryError(f"{path} is not a file of skerry-bench")
    return entries


def save(path: Path, entries: Entry) -> None:
    lines = (
        f"{json.dumps(name)}:{json.dumps(entry, separators=(',', ':'))}"
        for name, entry in entries.items()
    )
    write_whole(path, "{\n" + ",\n".join(lines) + "\n}\n")


def open_for(path: Path, machine: Entry) -> Entry:
    """The entries so far, which must be from this hardware."""
    entries = load(path) if path.exists() else {}
    if entries and entries.get("machine") != machine:
        raise SkerryError(
            f"{path} is from: {json.dumps(entries.get('machine'))}; this is: "
            f"{json.dumps(machine)}. Name another file, or remove that one"
        )
    return {"machine": machine, "commands": []} | entries


def open_for_build(path: Path, machine: Entry, program: Path) -> Entry:
    """The entries so far of this hardware and this build. A file of another is set aside."""
    build = {"sha256": hashlib.sha256(program.read_bytes()).hexdigest()[:16]}
    entries = load(path) if path.exists() else {}
    if entries and (entries.get("machine"), entries.get("build")) != (machine, build):
        aside = path.replace(path.with_suffix(".previous.json"))
        print(f"{path} was of another build or machine, and is now {aside}", file=sys.stderr)
    return open_for(path, machine) | {"build": build}


def command_without_folders() -> str:
    return shlex.join(
        "=".join(Path(piece).name for piece in word.split("=", 1)) or "." for word in sys.argv
    )
