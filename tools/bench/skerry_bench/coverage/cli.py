"""The command line."""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from skerry.command import Command, Parser, positive_integer
from skerry.program import find_for_command

from .. import store
from . import laws, trial

SEARCH = ["islands.demes=8", "islands.size=32", "stop.generations=40"]


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-coverage",
        description="Prints how often 95% intervals hold the true constants and new observations "
        "of generated data sets. See docs/accuracy.md.",
    )
    parser.add_argument("part", choices=["given", "searched"], help="how the law is found")
    parser.add_argument("--sets", type=positive_integer, default=500, metavar="N")
    parser.add_argument("--seed", type=positive_integer, default=1, metavar="N")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every job"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="add the counts to this")
    parser.add_argument("--skerry", type=Path, metavar="PROGRAM")
    return parser.parse_args()


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{100 * counts[part] / counts[whole]:.1f}" if counts[whole] else "-"


def run(given: argparse.Namespace) -> None:
    program, is_given = find_for_command(given.skerry), given.part == "given"
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for number in range(given.sets):
        data = laws.make(given.seed, number)
        counts = trial.run(program, data, is_given, SEARCH * (not is_given) + given.set)
        for kind in ("all", f"noise {data.noise}", f"rows {len(data.train['y']):4}"):
            totals[kind].update(counts)
    totals = dict(sorted(totals.items()))
    print(f"{'':14}", "sets", "laws", "constants, %", "within 1.96, %", "new rows, %", sep="\t")
    for kind, total in totals.items():
        shares = [share(total, f"constants_{how}", "constants") for how in ("held", "within_1.96")]
        shares.append(share(total, "new_rows_held", "new_rows"))
        print(f"{kind:14}", total["sets"], total["laws"], *shares, sep="\t")
    if given.output:
        entries = store.load(given.output) if given.output.exists() else {}
        entries[given.part] = {"command": store.command_without_folders(), "counts": totals}
        store.save(given.output, entries)


def main() -> int:
    return Command("skerry-coverage", "interrupted").run(lambda: run(parse()))
