"""The command line."""

import argparse
import json
import resource
import tempfile
from pathlib import Path
from statistics import median

from skerry.command import Command, Parser, positive_integer
from skerry.hardware import hardware
from skerry.program import output_of, set_options

from .. import store
from ..figures import Entry, significant
from ..program import HOME
from .tables import TABLES, Table

MOST_GENERATIONS = 200


def parse() -> argparse.Namespace:
    parser = Parser(
        prog="skerry-circuits",
        description="Fits truth tables on one core, over several seeds. See docs/circuits.md.",
    )
    parser.add_argument("--tables", nargs="+", choices=list(TABLES), default=list(TABLES))
    parser.add_argument("--seeds", type=positive_integer, default=10, metavar="N")
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every fit"
    )
    parser.add_argument("--program", type=Path, default=HOME / "build" / "skerry")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE.json")
    return parser.parse_args()


def fit(program: Path, table: Table, settings: list[str]) -> Entry:
    """Whether the circuit is right is judged from what `predict` gives for the table."""
    with tempfile.TemporaryDirectory() as folder:
        data, result = Path(folder, "table.csv"), Path(folder, "result.h5")
        data.write_text(table.csv())
        settings = ["problem.type=circuit", *settings]
        options = ["--target", ",".join(table.targets), "--threads", "1", *set_options(settings)]
        before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
        output_of([program, "fit", data, "-o", result, "--quiet", *options])
        seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
        shown = json.loads(output_of([program, "show", result, "--json"]))
        lines = output_of([program, "predict", result, data]).split()[1:]
    given = [[*map(int, line.split(","))] for line in lines]
    share = (shown["target_met"] or shown)["evaluations"] / shown["evaluations"]
    return {
        "right": given == [row[table.inputs :] for row in table.rows()],
        "mutants_to_right": round(share * shown["details"]["mutants"]),
        "gates": shown["best"]["size"],
        "cpu_seconds": significant(seconds),
    }


def run(given: argparse.Namespace) -> None:
    entries = store.open_for(given.output, hardware(given.program)) if given.output else {}
    entries.setdefault("commands", []).append(store.command_without_folders())
    settings = [f"stop.generations={MOST_GENERATIONS}", *given.set]
    print("table", "right", "mutants", "gates", "least", "most", "seconds", sep="\t")
    for name in given.tables:
        fits = [
            fit(given.program, TABLES[name], [*settings, f"seed={seed}"])
            for seed in range(1, given.seeds + 1)
        ]
        entries[name] = {key: [each[key] for each in fits] for key in fits[0]}
        right, mutants, gates, seconds = entries[name].values()
        figures = median(mutants), median(gates), min(gates), max(gates), median(seconds)
        print(
            name,
            f"{sum(right)}/{len(fits)}",
            *(f"{each:g}" for each in figures),
            sep="\t",
            flush=True,
        )
        if given.output:
            store.save(given.output, entries)


def main() -> int:
    return Command("skerry-circuits", "interrupted").run(lambda: run(parse()))
