"""What the tool says on standard error, and the two ways in which a command ends badly."""

import difflib
import sys
from collections.abc import Iterable, Mapping


class Failure(Exception):
    """Something went wrong while running."""

    status = 1


class BadInput(Failure):
    status = 2


def say(text: str) -> None:
    print(f"skerry-study: {text}", file=sys.stderr, flush=True)


def nearest(word: str, choices: Iterable[str]) -> str:
    return difflib.get_close_matches(word, list(choices), n=1, cutoff=0)[0]


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def spelled(values: Mapping[str, str]) -> str:
    """As in `ranks=2 seed=1`."""
    return " ".join(f"{key}={value}" for key, value in values.items() if value)
