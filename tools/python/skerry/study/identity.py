"""The hashes that tell runs apart. An input file counts by its contents, wherever it lies."""

import functools
import hashlib
import json
import os
from pathlib import Path

from .document import Node, parse

# Keys of a job that may change how fast a run is, but not its digest.
HOW_KEYS = ["backend", "islands.transfer", "islands.placement", "islands.weights"]
HOW_KEYS += ["compiler.align", "compiler.overlap", "selection.in_place"]
HOW_KEYS += ["split", "problem.workers", "problem.timeout"]
SCRIPTS = (".py", ".sh", ".R", ".r", ".jl", ".m", ".pl", ".rb", ".js", ".lua", ".jar")
FILE = "file:"


def hash_of(*parts: object) -> str:
    """It starts with a letter that keeps a spreadsheet from taking it for a number."""
    return "h" + hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:15]


@functools.cache
def hash_of_version(path: str, stamp: tuple[int, int, int]) -> str:
    """`stamp` only keeps the cache from answering for a file that has changed."""
    whole = hashlib.sha256()
    with open(path, "rb") as file:
        while block := file.read(1 << 20):
            whole.update(block)
    return hash_of(whole.hexdigest())


def hash_of_file(path: str | Path) -> str:
    facts = os.stat(path)
    return hash_of_version(str(path), (facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns))


def portable(node: Node) -> object:
    """Skerry gives each input of a resolved job as an absolute path."""
    if isinstance(node.value, dict):
        return [(key, portable(inner)) for key, inner in node.value.items()]
    if isinstance(node.value, list):
        return [portable(inner) for inner in node.value]
    if node.value and os.path.isabs(node.value) and os.path.isfile(node.value):
        return FILE + hash_of_file(node.value)
    return node.value


@functools.cache
def keys_of(resolved: str) -> dict[str, Node]:
    """As in {"seed": ..., "islands.size": ...}. Order matters only below these."""
    keys: dict[str, Node] = {}
    for section in parse(resolved, "the resolved job").entries().values():
        inner = section.value.values() if isinstance(section.value, dict) else [section]
        keys |= {node.key: node for node in inner}
    return keys


def command_of(run: Node, folder: str) -> list[str]:
    """A command's words, and hashes of its programs and scripts. Other files may be outputs."""
    words = [word.text() for word in run.items()]
    paths = (os.path.join(folder, word) for word in words)
    code = (path for path in paths if path.endswith(SCRIPTS) or os.access(path, os.X_OK))
    return words + [FILE + hash_of_file(path) for path in code if os.path.isfile(path)]


def meaning_of(resolved: str) -> dict[str, object]:
    """A resolved job and its data, less its seed."""
    keys = keys_of(resolved)
    return {
        key: command_of(node, keys["problem.folder"].text())
        if key == "problem.run"
        else portable(node)
        for key, node in keys.items()
        if key != "seed"
    }


def name_of_job(resolved: str, program: Path) -> str:
    return hash_of(meaning_of(resolved), hash_of_file(program))


def name_of_search(resolved: str) -> str:
    """The same for jobs that must give the same digest from the same seed."""
    meaning = meaning_of(resolved)
    how = HOW_KEYS + ["evaluator"] * (meaning.get("math") != "fast")
    return hash_of({key: each for key, each in meaning.items() if key not in how})
