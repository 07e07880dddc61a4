"""The command line."""

import argparse
import json
import tempfile
from pathlib import Path

from skerry.command import Command, Parser, positive_integer
from skerry.hardware import hardware

from .. import store
from ..figures import Entry
from ..program import HOME
from . import costs, kills
from .runs import Site

PARTS = ["hold", "demes", "kills"]


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-checkpoints",
        description="Measures what checkpoints cost, and kills runs. See docs/speed.md.",
    )
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--ranks", type=positive_integer, default=16, help="for hold")
    parser.add_argument("--gigabytes", type=float, default=4, help="of populations, for hold")
    parser.add_argument("--repeats", type=positive_integer, default=3, help="for hold and demes")
    parser.add_argument("--demes", type=positive_integer, default=65536)
    parser.add_argument("--kills", type=positive_integer, default=200)
    parser.add_argument("--seed", type=int, default=1, help="for kills")
    parser.add_argument("--folder", type=Path, help="on the disk to be measured")
    parser.add_argument("--program", type=Path, default=HOME / "build" / "skerry")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.json")
    return parser.parse_args()


def measure(part: str, site: Site, options: argparse.Namespace) -> Entry:
    if part == "hold":
        return costs.hold(site, options.ranks, options.gigabytes, options.repeats)
    if part == "demes":
        return costs.many_demes(site, options.demes, options.repeats)
    return kills.kills(site, options.kills, options.seed)


def run(options: argparse.Namespace) -> int:
    for part in options.parts:
        with tempfile.TemporaryDirectory(dir=options.folder) as folder:
            entry = measure(part, Site(options.program, Path(folder)), options)
        print(part, json.dumps(entry), flush=True)
        if options.output:
            entries = store.open_for(options.output, hardware(options.program))
            if part == options.parts[0]:
                entries["commands"].append(store.command_without_folders())
            store.save(options.output, entries | {part: entry})
    return 0


def main() -> int:
    return Command("skerry-checkpoints", "interrupted").run(lambda: run(parse()))
