"""The command line."""

import argparse
from collections.abc import Callable
from pathlib import Path
from statistics import mean

from skerry.command import Command, Parser, positive_integer

from .solvers import Library, Trial, bipop

LIBRARY = Path(__file__).resolve().parents[4] / "build" / "libskerry.so.0"


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-bbob",
        description="Prints the share of BBOB's targets that is reached. See docs/optimising.md.",
    )
    for name, usual in (
        ("dimensions", [10]),
        ("budgets", [1000, 10000]),
        ("instances", [6, 7, 8]),
        ("functions", range(1, 25)),
    ):
        parser.add_argument(
            f"--{name}",
            nargs="+",
            type=positive_integer,
            default=usual,
            metavar="N",
            help=f"by default {' '.join(map(str, usual))}",
        )
    solvers = ["skerry", "bipop"]
    parser.add_argument("--solvers", nargs="+", choices=solvers, default=solvers)
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every job"
    )
    parser.add_argument("--each", action="store_true", help="add a column for each function")
    parser.add_argument("--library", type=Path, default=LIBRARY, help="libskerry, for Open MPI")
    return parser.parse_args()


def run(given: argparse.Namespace) -> None:
    import ioh

    solvers: dict[str, Callable[[Trial], None]] = {
        "skerry": Library(given.library, given.set),
        "bipop": bipop,
    }

    def share(solver: str, function: int, instance: int, dimensions: int, budget: int) -> float:
        problem = ioh.get_problem(function, instance, dimensions)
        trial = Trial(problem, problem.optimum.y, dimensions, budget, 100 * instance + function)
        solvers[solver](trial)
        return trial.share()

    functions = [f"f{function}" for function in given.functions if given.each]
    print("dimensions", "evaluations", "solver", "%", *functions, sep="\t")
    for dimensions in given.dimensions:
        for budget in given.budgets:
            for solver in given.solvers:
                shares = [
                    mean(share(solver, function, i, dimensions, budget) for i in given.instances)
                    for function in given.functions
                ]
                each = [f"{100 * value:.0f}" for value in shares if given.each]
                total = f"{100 * mean(shares):.1f}"
                print(dimensions, budget, solver, total, *each, sep="\t", flush=True)


def main() -> int:
    return Command("skerry-bbob", "interrupted").run(lambda: run(parse()))
