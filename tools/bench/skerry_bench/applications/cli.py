"""The command line."""

import argparse
import json
import shlex
import sys
import tempfile
from pathlib import Path

from skerry_bench import machine, store
from skerry_bench.points import SKERRY, Failure
from skerry_bench.program import Skerry

from . import tables
from .points import DATA, JOBS, POINTS, Sources, measure, write_data


def count(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number from 1, not {text!r}")
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="skerry-applications", description="See docs/applications.md."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    data = commands.add_parser("data", help="generate what the jobs of jobs/applications/ read")
    data.add_argument("names", nargs="+", choices=DATA, metavar="NAME", help=", ".join(DATA))
    data.add_argument(
        "--into", type=Path, default=JOBS / "data", help="by default, where the jobs look"
    )
    run = commands.add_parser(
        "measure", help="run the jobs, and add what a file lacks of their figures"
    )
    run.add_argument("file", type=Path, metavar="FILE.json")
    run.add_argument("--points", nargs="+", choices=POINTS, metavar="NAME", help=", ".join(POINTS))
    run.add_argument("--seeds", type=count, default=3, help="by default 3")
    run.add_argument("--series", type=Path, metavar="FILE", help="one column, for given-series")
    run.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every job"
    )
    run.add_argument("--skerry", type=Path, default=SKERRY, help="the program")
    for command in (data, run):
        command.add_argument(
            "--pictures",
            nargs=2,
            type=Path,
            metavar=("TRAIN", "VALIDATE"),
            help="8-bit images, in place of generated ones",
        )
        command.add_argument(
            "--wide-inputs",
            type=count,
            default=tables.WIDE_INPUTS,
            metavar="N",
            help="by default a million",
        )
    given = parser.parse_args()
    given.pictures = given.pictures and tuple(given.pictures)
    if given.wide_inputs < len(tables.WIDE_WEIGHTS):
        parser.error(f"--wide-inputs must be at least the {len(tables.WIDE_WEIGHTS)} planted ones")
    if given.command == "measure" and "given-series" in (given.points or []) and not given.series:
        parser.error("given-series needs --series")
    return given


def measure_all(given: argparse.Namespace, sources: Sources) -> None:
    hardware = machine.hardware(Skerry(given.skerry))
    entries = store.open_for(given.file, hardware)
    words = [Path(word).name if "/" in word else word for word in sys.argv]
    names = given.points or [
        name
        for name, point in POINTS.items()
        if (hardware["gpu"] or not point.for_gpu) and (given.series or point.data != "series")
    ]
    for seed in range(1, given.seeds + 1):
        for name in names:
            runs = entries.setdefault(name, {"seeds": []})["seeds"]
            if len(runs) >= seed:
                continue
            runs.append(measure(given.skerry, POINTS[name], sources, seed, given.set))
            print(f"{name}, seed {seed}: {json.dumps(runs[-1])}", flush=True)
            if shlex.join(words) not in entries["commands"]:
                entries["commands"].append(shlex.join(words))
            store.save(given.file, entries)


def main() -> None:
    given = parse()
    try:
        if given.command == "data":
            for name in given.names:
                print(
                    write_data(name, Sources(given.into, given.pictures, None, given.wide_inputs))
                )
            return
        with tempfile.TemporaryDirectory() as folder:
            series = given.series and given.series.resolve()
            measure_all(given, Sources(Path(folder), given.pictures, series, given.wide_inputs))
    except (Failure, OSError, ValueError) as failure:
        sys.exit(f"skerry-applications: error: {failure}")
    except KeyboardInterrupt:
        sys.exit(130)
