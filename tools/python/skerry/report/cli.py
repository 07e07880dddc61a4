"""The entry point of skerry-report."""

import signal

from ..command import Command
from ..errors import SkerryError
from .options import parse

COMMAND = Command("skerry-report", if_interrupted="error: interrupted")


def report(words: list[str] | None) -> None:
    options = parse(words)
    from .report import make_report  # here, so that --help needs no packages

    try:
        make_report(options, COMMAND.say)
    except BrokenPipeError:
        raise
    except OSError as failure:
        name, cause = failure.filename or "an output", failure.strerror or failure
        raise SkerryError(f"cannot write {name}: {cause}") from failure


def run(words: list[str] | None = None) -> int:
    return COMMAND.run(lambda: report(words))


def main() -> int:
    # Like SIGTERM, Ctrl-C must end even a long call into HDF5. See outputs.py.
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run()
