"""The command line."""

import argparse
import math
from pathlib import Path

from skerry.command import Command, Parser, positive_integer
from skerry.program import find_for_command

from .. import store
from . import solvers, systems

GOOD_R2 = 0.9


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-odebench",
        description="Fits each system's trajectory from its first start, and prints how many "
        f"models have an R² above {GOOD_R2} from the second. See docs/accuracy.md.",
    )
    parser.add_argument("systems", type=Path, help="JSON: a list of id, equations and starts")
    parser.add_argument("--only", nargs="+", type=int, metavar="ID", help="by default all")
    parser.add_argument("--noise", nargs="+", type=float, default=[0, 0.05], metavar="SHARE")
    parser.add_argument("--seeds", nargs="+", type=positive_integer, default=[1], metavar="N")
    names = ["skerry", "pysindy"]
    parser.add_argument("--solvers", nargs="+", choices=names, default=names)
    parser.add_argument(
        "--set",
        action="append",
        metavar="KEY=VALUE",
        help="for every job; by default stop.time=20s",
    )
    parser.add_argument("--threads", type=positive_integer, metavar="N")
    parser.add_argument("--each", action="store_true", help="print every model")
    parser.add_argument("--skerry", help="the program")
    parser.add_argument("-o", "--output", type=Path, help="a JSON file to add each R² to")
    return parser.parse_args()


def score(
    given: argparse.Namespace, solver: str, system: systems.System, noise: float, seed: int
) -> float:
    states = systems.observe(system, noise, seed)
    if solver == "skerry":
        words = ["--threads", str(given.threads)] if given.threads else []
        keys = [f"seed={seed}", *(given.set or ["stop.time=20s"])]
        field, text = solvers.skerry(find_for_command(given.skerry), words, keys, states)
    else:
        field, text = solvers.pysindy(states)
    r2 = systems.r2(systems.integrate(field, system.starts[1]), systems.trajectory(system, 1))
    if given.each:
        print(f"  {system.number:2} {r2:10.4g}  {text}", flush=True)
    return r2


def keep(path: Path, name: str, scores: dict[str, float]) -> None:
    entries = store.load(path) if path.exists() else {"commands": []}
    if store.command_without_folders() not in entries["commands"]:
        entries["commands"].append(store.command_without_folders())
    entries[name] = {
        key: float(f"{r2:.4g}") if math.isfinite(r2) else None for key, r2 in scores.items()
    }
    store.save(path, entries)


def run(given: argparse.Namespace) -> None:
    chosen = [s for s in systems.read(given.systems) if not given.only or s.number in given.only]
    for solver in given.solvers:
        for noise in given.noise:
            for seed in given.seeds:
                name = f"{solver}, noise {noise:g}, seed {seed}"
                scores = {str(s.number): score(given, solver, s, noise, seed) for s in chosen}
                good = sum(r2 > GOOD_R2 for r2 in scores.values())
                print(f"{name}: {good} of {len(scores)}", flush=True)
                if given.output:
                    keep(given.output, name, scores)


def main() -> int:
    return Command("skerry-odebench", "interrupted").run(lambda: run(parse()))
