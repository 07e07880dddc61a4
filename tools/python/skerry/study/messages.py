"""What the tool says on standard error."""

import difflib
from collections.abc import Iterable, Mapping

from ..command import Command

COMMAND = Command("skerry-study")
say = COMMAND.say


def nearest(word: str, choices: Iterable[str]) -> str:
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def spelled(values: Mapping[str, str]) -> str:
    """As in `ranks=2 seed=1`."""
    return " ".join(f"{key}={value}" for key, value in values.items() if value)
