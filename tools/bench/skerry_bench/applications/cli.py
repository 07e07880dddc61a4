"""The command line."""

import argparse
import json
import tempfile
from pathlib import Path

from skerry.command import Command, Parser, positive_integer
from skerry.hardware import hardware
from skerry.program import find_for_command

from .. import store
from ..program import Skerry
from . import tables
from .points import DATA, JOBS, POINTS, Sources, measure, write_data


def parse() -> argparse.Namespace:
    parser = Parser(prog="skerry-applications", description="See docs/applications.md.")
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
    run.add_argument("--seeds", type=positive_integer, default=3, help="by default 3")
    run.add_argument("--series", type=Path, metavar="FILE", help="one column, for given-series")
    run.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every job"
    )
    run.add_argument("--skerry", type=Path, help="the program")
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
            type=positive_integer,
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
    skerry = Skerry(find_for_command(given.skerry))
    host = hardware(skerry.path)
    entries = store.open_for(given.file, host)
    command = store.command_without_folders()
    names = given.points or [
        name
        for name, point in POINTS.items()
        if (host["gpu"] or not point.for_gpu) and (given.series or point.data != "series")
    ]
    for seed in range(1, given.seeds + 1):
        for name in names:
            runs = entries.setdefault(name, {"seeds": []})["seeds"]
            if len(runs) >= seed:
                continue
            runs.append(measure(skerry, POINTS[name], sources, seed, given.set))
            print(f"{name}, seed {seed}: {json.dumps(runs[-1])}", flush=True)
            if command not in entries["commands"]:
                entries["commands"].append(command)
            store.save(given.file, entries)


def run(given: argparse.Namespace) -> None:
    if given.command == "data":
        for name in given.names:
            print(write_data(name, Sources(given.into, given.pictures, None, given.wide_inputs)))
        return
    with tempfile.TemporaryDirectory() as folder:
        series = given.series and given.series.resolve()
        measure_all(given, Sources(Path(folder), given.pictures, series, given.wide_inputs))


def main() -> int:
    return Command("skerry-applications").run(lambda: run(parse()))
