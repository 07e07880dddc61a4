"""Replays a measured run on simulated clusters, and prints CSV, a row for each number of ranks.

The scheduler, the transfers, the votes and rank 0's record are Skerry's own code, under SimGrid's
SMPI. Each deme takes the time that a measured one took, in the first result or in another with as
many demes. Results with other numbers of demes tell what a GPU's batch costs whatever its size.
"""

import argparse
import math
from pathlib import Path

from skerry.command import Command, Parser, positive_integer

from .series import simulate


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def counts(text: str) -> list[int]:
    return [positive_integer(word) for word in text.split(",")]


def parse() -> argparse.Namespace:
    parser = Parser(prog="skerry-simulate", description=__doc__)
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULT.h5")
    add("--ranks", type=counts, help="as in 8,64,1024; by default the result's own")
    add(
        "--demes-a-rank",
        type=positive_integer,
        help="for weak scaling; by default the result's demes are shared",
    )
    add("--transfer", choices=["smart", "naive"], help="by default the result's own")
    add("--placement", choices=["compact", "scattered"], help="by default the result's own")
    for name, default, unit, meaning in [
        ("latency", 2, "US", "microseconds from rank to rank"),
        ("bandwidth", 12.5, "GB/S", "of each rank's link, each way"),
        ("overhead", 2, "US", "microseconds of a host's time for a message"),
        ("copying", 5, "GB/S", "at which a host copies donations"),
        ("poll", 20, "US", "microseconds between an idle host's looks"),
        ("duration", 3600, "S", "seconds of generations in a whole run"),
        ("start-up", 15, "S", "seconds that the launcher and MPI take to start"),
        ("checkpoint-every", 300, "S", "seconds between checkpoints"),
        ("file-system", 100, "GB/S", "at which all ranks together write"),
        ("client", 1, "GB/S", "at which one rank writes"),
    ]:
        add(
            f"--{name}", type=positive, default=default, metavar=unit, help=f"{meaning} ({default})"
        )
    add("--program", type=Path, help="skerry-replay, which `make simulator` builds")
    args = parser.parse_args()
    if args.poll < 1:
        parser.error("--poll must be at least 1, since every look is simulated")
    return args


def main() -> int:
    return Command("skerry-simulate", "interrupted").run(lambda: simulate(parse()))
