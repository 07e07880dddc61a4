"""Finds a Python that has the packages which a tool needs. It needs none itself."""

import contextlib
import importlib
import os
import shlex
import sys
from pathlib import Path

HOME = Path(__file__).resolve().parents[2]
PYTHON = HOME / ".venv" / "bin" / "python"  # `tools/quickstart test` makes it
REQUIREMENTS = HOME / "tools" / "requirements.txt"
RESTARTED = "SKERRY_RESTARTED"
NAMES = {"yaml": "PyYAML", "sklearn": "scikit-learn", "PIL": "pillow"}  # pip's names


def can_import(module: str) -> bool:
    try:
        importlib.import_module(module)
    except ImportError:
        return False
    return True


def require(tool: str, *modules: str) -> None:
    """Returns if all can be imported. Otherwise runs the whole command again under the repository's
    .venv, or failing that exits with status 1; so call it before the tool has done anything."""
    restarted = os.environ.pop(RESTARTED, None)
    missing = [NAMES.get(module, module) for module in modules if not can_import(module)]
    if not missing:
        return
    if not restarted and Path(sys.executable) != PYTHON:
        with contextlib.suppress(OSError):
            os.execve(PYTHON, [str(PYTHON), *sys.argv], os.environ | {RESTARTED: "1"})
    wanted = ["-r", str(REQUIREMENTS)] if REQUIREMENTS.exists() else missing  # it is not installed
    cure = shlex.join([sys.executable, "-m", "pip", "install", *wanted])
    sys.exit(f"{tool}: error: this Python lacks {', '.join(missing)}; run {cure}")
