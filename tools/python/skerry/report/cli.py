"""Messages and the exit status."""

import os
import signal
import sys

from skerry_packages import require

from .errors import BadInput
from .options import parse


def say(message: str) -> None:
    print(f"skerry-report: {message}", file=sys.stderr)


def run(words: list[str] | None = None) -> int:
    try:
        options = parse(words)
        draws = bool(options.output or options.figures)
        require("skerry-report", "h5py", "numpy", "yaml", *["matplotlib"] * draws)
        from .report import make_report  # so that --help needs no packages

        make_report(options, say)
        return 0
    except BadInput as failure:
        say(f"error: {failure}")
        return 2
    except BrokenPipeError:
        # The reader has had enough, and Python must not try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as failure:
        say(f"error: cannot write {failure.filename or 'an output'}: {failure.strerror or failure}")
    except MemoryError:
        say("error: out of memory")
    except KeyboardInterrupt:
        say("error: interrupted")
    return 1


def main() -> int:
    # Like SIGTERM, Ctrl-C must end even a long call into HDF5. See outputs.py.
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run()
