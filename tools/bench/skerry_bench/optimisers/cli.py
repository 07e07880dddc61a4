"""The command line."""

import argparse
import json
import os
import platform
from importlib import metadata
from pathlib import Path

from skerry.command import Command, Parser, positive_integer

from .. import store
from ..program import HOME
from . import bbob, demes, many, mixed, tour, workers
from .runs import Setup

PARTS = {
    part.__name__.rpartition(".")[2]: part.plan
    for part in (bbob, mixed, many, tour, workers, demes)
}
PEERS = ["cma", "evosax", "ioh", "jax", "optuna", "pygmo", "pymoo"]


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-optimisers",
        description="Measures the optimiser beside its peers. See docs/optimising.md.",
    )
    parser.add_argument("output", type=Path, help="a JSON file; what it has is not measured again")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=[*PARTS][:-1])
    for name, usual in ("instances", [11, 12, 13]), ("dimensions", [10]):
        parser.add_argument(
            f"--{name}",
            nargs="+",
            type=positive_integer,
            default=usual,
            metavar="N",
            help=f"by default {' '.join(map(str, usual))}",
        )
    parser.add_argument("--solvers", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--cases", default="", metavar="TEXT", help="only those with this text")
    parser.add_argument("--tour", type=Path, metavar="FILE", help="TSPLIB's kroA100.tsp")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every job"
    )
    parser.add_argument("--build", type=Path, default=HOME / "build", help="Skerry's folder")
    return parser.parse_args()


def run(given: argparse.Namespace) -> None:
    setup = Setup(given.build, given.instances, given.set, given.dimensions, given.tour)
    entries = store.open_for(given.output, {"kind": platform.machine(), "cores": os.cpu_count()})
    installed = {package.name: package.version for package in metadata.distributions()}
    versions = {name: installed[name] for name in PEERS if name in installed}
    entries["commands"].append({"command": store.command_without_folders(), "versions": versions})
    for part in given.parts:
        for case, solver, measure in PARTS[part](setup):
            name = f"{part}: {case}: {solver}"
            if given.cases not in case or (given.solvers and solver not in given.solvers):
                continue
            if name not in entries:
                entries[name] = measure()
                store.save(given.output, entries)
            print(name, json.dumps(entries[name]), sep="\t", flush=True)


def main() -> int:
    return Command("skerry-optimisers", "interrupted").run(lambda: run(parse()))
