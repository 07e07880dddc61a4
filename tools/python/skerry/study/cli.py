"""Sweeps a job over ranks, threads, seeds and any of its keys, here or through Slurm, and reports
on the runs. docs/studies.md describes the study file."""

import argparse
import io
import re
import signal
import sys
from pathlib import Path

from ..command import Parser
from ..errors import SkerryInputError
from . import durations
from .messages import COMMAND


def duration(text: str) -> float:
    seconds = durations.with_units(text)
    if not seconds:
        raise argparse.ArgumentTypeError(f"must be a time such as 90s or 1h30m, not '{text}'")
    return seconds


def label(text: str) -> str:
    if not re.fullmatch(r"\w[\w.-]*", text):
        raise argparse.ArgumentTypeError(f"use only letters, digits and . _ -, not '{text}'")
    return text


def key_and_value(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError("write KEY=VALUE, as in islands.topology=none")
    return key, value


def file_to_write(text: str, *suffixes: str) -> Path:
    path = Path(text)
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise argparse.ArgumentTypeError(f"name a file that ends in {' or '.join(suffixes)}")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
    return path


def add_study_options(parser: argparse.ArgumentParser, what: str) -> None:
    add = parser.add_argument
    add("study", type=Path, help=what)
    add("-o", "--output", type=Path, metavar="FOLDER", help="default: NAME.study, here")
    add("--skerry", metavar="PATH", help="the program; default: the one built with this tool")
    add("--machine", type=label, metavar="LABEL", help="default: the host's or cluster's name")
    add("--local", action="store_true", help="on this machine, though the file has `slurm`")


def parse() -> argparse.Namespace:
    parser = Parser(prog="skerry-study", description=__doc__)
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="run|status|merge|report")

    def verb(name: str, purpose: str) -> argparse.ArgumentParser:
        return verbs.add_parser(name, help=purpose, description=f"{purpose.capitalize()}.")

    run = verb("run", "run or submit all that has not finished")
    add_study_options(run, "the study file")
    run.add_argument("--budget", type=duration, metavar="TIME", help="start no run after, say, 9m")
    run.add_argument("--dry-run", action="store_true", help="only print the commands or scripts")

    status = verb("status", "count the runs, and show those that failed")
    add_study_options(status, "the study file, or its folder")

    merge = verb("merge", "join the runs of several machines in one table")
    report = verb("report", "print speed-ups, success rates, comparisons and the digest check")
    for each in (merge, report):
        each.add_argument("sources", type=Path, nargs="+", help="study folders and CSV files")
    merge.add_argument(
        "-o",
        "--output",
        type=lambda text: file_to_write(text, ".csv"),
        metavar="FILE.csv",
        help="add to this file; default: standard output",
    )
    report.add_argument(
        "--plot",
        type=lambda text: file_to_write(text, ".png", ".svg"),
        metavar="FILE",
        help="draw the scaling, as .png or .svg",
    )
    report.add_argument(
        "--baseline",
        type=key_and_value,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="compare along KEY with this value, and not the first",
    )
    report.add_argument(
        "--seconds", choices=["evolve", "total"], default="evolve", help="default: evolve"
    )

    record = verbs.add_parser("record", description="The batch scripts call this after each run.")
    record.add_argument("run")
    record.add_argument("job")
    record.add_argument("status", type=int)
    record.add_argument("--skerry")
    record.add_argument("--ranks", type=int)
    record.add_argument("--discard", action="store_true")
    return parser.parse_args()


def dispatch(options: argparse.Namespace) -> int:
    try:
        from . import commands  # here, so that --help needs no packages

        return {
            "run": commands.run,
            "status": commands.show_status,
            "merge": commands.merge,
            "report": commands.report,
            "record": commands.record_run,
        }[options.verb](options)
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as failure:
        raise SkerryInputError(f"{failure.filename}: {failure.strerror}") from failure


def main() -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape")  # whatever the locale
    for each in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(each) != signal.SIG_IGN:  # as under nohup
            signal.signal(each, signal.default_int_handler)
    return COMMAND.run(lambda: dispatch(parse()))
