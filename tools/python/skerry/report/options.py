"""The command line."""

import argparse
import math
import re
from pathlib import Path

from ..command import Parser

EXAMPLES = """examples:
  skerry-report out.h5 -o report.html
  skerry-report smart.h5 naive.h5 -o both.html --csv fitness.csv
  skerry-report out.h5 --figures figures --format pdf --generations 21:50 --ranks 0-3
  skerry-report out.h5 --perfetto trace.json"""


class Options(argparse.Namespace):
    results: list[Path]
    output: Path | None
    figures: Path | None
    format: str
    perfetto: Path | None
    csv: Path | None
    ranks: list[range] | None
    seconds: tuple[float, float] | None
    generations: tuple[float, float] | None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.output, self.csv, self.perfetto) if path]


def bounds(word: str, kind: type[int] | type[float]) -> tuple[float, float]:
    """FROM:TO, of which either may be left out; NaNs if it is not that."""
    try:
        first, last = word.split(":")
        return kind(first or 0), kind(last) if last else math.inf
    except ValueError:
        return math.nan, math.nan


def seconds(word: str) -> tuple[float, float]:
    first, last = bounds(word, float)
    if not 0 <= first < last:
        raise argparse.ArgumentTypeError(f"{word!r} is not FROM:TO in rising order, as in 0.5:0.8")
    return first, last


def generations(word: str) -> tuple[float, float]:
    first, last = bounds(word, int)
    if not 0 <= first <= last:
        raise argparse.ArgumentTypeError(f"{word!r} is not FROM:TO in rising order, as in 21:50")
    return first, last


def ranks(word: str) -> list[range]:
    found = [re.fullmatch(r" *([0-9]+)(?:[-:]([0-9]+))? *", part) for part in word.split(",")]
    runs = [
        range(int(each[1]), int(each[2] or each[1]) + 1) if each else range(0) for each in found
    ]
    if not all(runs):
        raise argparse.ArgumentTypeError(f"{word!r} is not a list of ranks, as in 0-3,8")
    return runs


def parse(words: list[str] | None) -> Options:
    parser = Parser(
        prog="skerry-report",
        description="Makes one self-contained HTML page from results of `skerry run`.",
        epilog=EXAMPLES,
    )
    parser.add_argument(
        "results", nargs="+", type=Path, metavar="RESULT.h5", help="one, or several to compare"
    )
    add = parser.add_argument_group(
        "outputs, of which at least one; - is standard output"
    ).add_argument
    add("-o", "--output", type=Path, metavar="REPORT.html", help="the page")
    add("--figures", type=Path, metavar="DIR", help="each figure as a file, in this folder")
    add("--format", choices=["svg", "png", "pdf"], help="of those files (default: svg)")
    add("--perfetto", type=Path, metavar="FILE", help="the timelines, as JSON for Perfetto")
    add("--csv", type=Path, metavar="FILE", help="fitness by generation and deme")
    timeline = parser.add_argument_group(
        "the timeline's window (default: a few epochs in a figure, and all in a trace)"
    )
    add = timeline.add_mutually_exclusive_group().add_argument
    add("--generations", type=generations, metavar="FROM:TO", help="as in 21:50, or 100:")
    add("--seconds", type=seconds, metavar="FROM:TO", help="since the start, as in 0.5:0.8")
    timeline.add_argument("--ranks", type=ranks, metavar="LIST", help="as in 0-3,8")
    options = parser.parse_intermixed_args(words, Options())
    if not options.files and not options.figures:
        parser.error("name an output: -o REPORT.html, --figures, --perfetto or --csv")
    if options.format and not options.figures:
        parser.error("--format is for the files of --figures")
    options.format = options.format or "svg"
    return options
