"""What the command-line tools share: their messages, their exit status and their usage errors."""

import argparse
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from .errors import SkerryError, SkerryInputError

PIP_NAMES = {"yaml": "PyYAML", "sklearn": "scikit-learn", "PIL": "pillow"}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)

    def error(self, message: str) -> NoReturn:
        raise SkerryInputError(f"{message}; see {self.prog} --help")


def positive_integer(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


@dataclass(frozen=True)
class Command:
    name: str
    if_interrupted: str = "interrupted; the same command goes on from here"

    def say(self, text: str) -> None:
        print(f"{self.name}: {text}", file=sys.stderr, flush=True)

    def run(self, work: Callable[[], int | None]) -> int:
        """Gives the exit status. A failure becomes one message, and no traceback."""
        try:
            status = work()
            sys.stdout.flush()
            return status or 0
        except BrokenPipeError:
            # Nobody reads the output any more. This keeps Python from flushing it again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        except SkerryError as failure:
            self.say(f"error: {failure}")
            return failure.status
        except OSError as failure:
            self.say(f"error: {failure}")
        except ModuleNotFoundError as failure:
            module = str(failure.name).partition(".")[0]
            self.say(
                f"error: {sys.executable} lacks {PIP_NAMES.get(module, module)}; install it, or "
                "run `pip install` on Skerry's folder tools/python, which brings all that is needed"
            )
        except MemoryError:
            self.say("error: out of memory")
        except KeyboardInterrupt:
            self.say(self.if_interrupted)
        return 1
