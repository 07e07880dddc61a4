"""Replays a measured run on simulated clusters, and prints CSV, a row for each number of ranks.

The scheduler, the transfers, the votes and rank 0's record are Skerry's own code, under SimGrid's
SMPI. Each deme takes the time that a measured one took, in the first result or in another with as
many demes. Results with other numbers of demes tell what a GPU's batch costs whatever its size.
"""

import argparse
import math
import sys
from pathlib import Path

from skerry_packages import require


def positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ValueError
    return float(text)


def count(text: str) -> int:
    return int(positive(str(int(text))))


def counts(text: str) -> list[int]:
    return [count(word) for word in text.split(",")]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="skerry-simulate", description=__doc__)
    add = parser.add_argument
    add("results", nargs="+", type=Path, metavar="RESULT.h5")
    add("--ranks", type=counts, help="as in 8,64,1024; by default the result's own")
    add(
        "--demes-a-rank",
        type=count,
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
    ]:
        add(
            f"--{name}", type=positive, default=default, metavar=unit, help=f"{meaning} ({default})"
        )
    add("--program", type=Path, help="skerry-replay, which `make simulator` builds")
    args = parser.parse_args()
    if args.poll < 1:
        parser.error("--poll must be at least 1, since every look is simulated")
    return args


def main() -> None:
    args = parse()
    require("skerry-simulate", "h5py", "numpy", "scipy", "yaml")
    from .cluster import Failure  # here, so that --help needs no packages
    from .measured import BadInput
    from .series import simulate

    try:
        simulate(args)
    except (BadInput, Failure) as failure:
        print(f"skerry-simulate: error: {failure}", file=sys.stderr)
        sys.exit(2 if isinstance(failure, BadInput) else 1)
