"""Shows the lines of `--progress json`: as a bar in a notebook, and otherwise on standard error."""

import html
import json
import math
import re
import shutil
import sys
from typing import Any

OPTION = "--progress=json"
SECONDS_BETWEEN_LINES = 5  # in a log


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return bool(ipython) and hasattr(getattr(ipython, "get_ipython", object)(), "kernel")


def printable(text: str) -> str:
    return "".join(each if each.isprintable() else "?" for each in text)


def duration(seconds: float) -> str:
    minutes, rest = divmod(math.ceil(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def standing(report: dict[str, Any]) -> str:
    left, best = report["seconds_left"], report["best"]
    parts = [] if left is None else [f"{duration(left)} left"]
    parts.append(f"generation {report['generation']}")
    parts += [] if best is None else [f"best {report['fitness_name']} {best:.6g}"]
    return printable(", ".join(parts))


def as_html(report: dict[str, Any], spent: float) -> str:
    """A notebook sets text between dollar signs as mathematics, but not inside <code>."""
    left = report["seconds_left"]
    value = "" if left is None else f' value="{1 - left / (spent + left + 1e-9):.3f}"'
    lines = [standing(report), *map(printable, report["formula"].splitlines())]
    text = "<br>".join(f"<code>{html.escape(line)}</code>" for line in lines)
    return f'<progress max="1"{value}></progress> {text}'


class Progress:
    """`wanted` is None to show it only in a notebook. Leaving a `with` block clears it."""

    def __init__(self, wanted: bool | None) -> None:
        self._is_rich = in_notebook()
        is_shown = self._is_rich if wanted is None else wanted
        self.options = [OPTION] if is_shown else []
        self._handle: Any = None
        self._has_drawn = False
        self._due = 0.0
        self._start = math.inf  # a warm start's seconds include those of earlier fits

    def __enter__(self) -> "Progress":
        return self

    def __exit__(self, *_: object) -> None:
        if self._handle:
            self._handle.update({"text/plain": "", "text/html": ""}, raw=True)
        if self._has_drawn:
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def takes(self, line: str) -> bool:
        """Whether a line of the program's was one of progress."""
        if not self.options or not re.fullmatch(r'\{"generation":.*\}\s*', line):
            return False
        report = json.loads(line)
        text = "; ".join([standing(report), *map(printable, report["formula"].splitlines())])
        self._start = min(self._start, report["seconds"])
        if self._is_rich:
            bar = as_html(report, report["seconds"] - self._start)
            self._display({"text/plain": text, "text/html": bar})
        elif sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r\033[K{text[:width]}", end="", file=sys.stderr, flush=True)
            self._has_drawn = True
        elif report["seconds"] >= self._due:
            print(text, file=sys.stderr)
            self._due = report["seconds"] + SECONDS_BETWEEN_LINES
        return True

    def _display(self, bundle: dict[str, str]) -> None:
        if self._handle:
            self._handle.update(bundle, raw=True)
        else:
            self._handle = sys.modules["IPython.display"].display(bundle, raw=True, display_id=True)
