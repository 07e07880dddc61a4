"""Measures Skerry's speed, and keeps each point in a JSON file, with a table and a plot beside it.

Points that the file has already are skipped, so a run that was cut short can be repeated. A point
that fails is reported, the rest go on, and the exit status is then 1. Given a folder, it names the
file for the hardware, and sets aside one of another build or machine as NAME.previous.json.

ceilings   The most that this machine's GPU and CPU can do.
fit        `skerry fit` as it runs by default, on 100 to a million generated rows.
workloads  The jobs of jobs/bench/, with exact and, on a GPU, with fast math.
peers      EvoGP on the GPU and pyoperon on one thread, if Python can import them.
cpu        One thread, half of the cores, and all.
overheads  Transfers, recording, starting up, and the savings.
sweeps     Rows, individuals, demes and tree size; Lewis's grid; large cyclic graphs.
genetic    Genetic algorithms: against device memory, and against pagmo if Python can import pygmo.
growth     Only if named: on a CPU, demes of a million, large archives, and QAPs with a time limit.
sooner     Only if named: how soon `fit` has the error of an --earlier program on some --tables.
compiling  Only if named: compiled programs against interpreted ones, on a GPU.
solutions  Only if named: what genetic algorithms find in ten seconds, checked by separate code.
sharing    Only if named: Sudoku by fitness sharing, alone and with the search; tiling and nesting.
own        Only if named: a command's workers, differential evolution beside pagmo's, helper ranks.

With no GPU and no --backend, there is one seed, and only the three shortest workloads run.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from skerry.command import Parser
from skerry.errors import SkerryError
from skerry.hardware import hardware
from skerry.program import find_for_command

from .. import machine, store
from ..figures import Entry
from ..program import Skerry
from . import table
from .compiling import plan_compiling
from .context import COMMAND, Context, can_import, skip
from .fitting import plan_fit, plan_sooner
from .genetic import plan_genetic
from .growth import plan_growth
from .overheads import plan_overheads
from .own import plan_own
from .peers import plan_peers
from .points import POINTS, Plan
from .sharing import plan_sharing
from .solutions import plan_solutions
from .sweeps import plan_sweeps
from .workloads import plan_ceilings, plan_cpu, plan_workloads

PARTS: dict[str, Callable[[Context], Plan]] = {
    "ceilings": plan_ceilings,
    "fit": plan_fit,
    "workloads": plan_workloads,
    "peers": plan_peers,
    "cpu": plan_cpu,
    "overheads": plan_overheads,
    "sweeps": plan_sweeps,
    "genetic": plan_genetic,
    "growth": plan_growth,
    "sooner": plan_sooner,
    "compiling": plan_compiling,
    "solutions": plan_solutions,
    "own": plan_own,
    "sharing": plan_sharing,
}
NAMED_PARTS = ["growth", "sooner", "compiling", "solutions", "own", "sharing"]
USUAL_PARTS = [part for part in PARTS if part not in NAMED_PARTS]
QUICK_PARTS = ["ceilings", "fit", "workloads", "peers", "overheads"]
SHORT_POINTS = ["cgp-cyclic", "tree-small", "tree-wide"]


def parse() -> argparse.Namespace:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add("output", type=Path, help="the JSON file; in a folder, one named for the hardware")
    add("--parts", nargs="+", choices=PARTS, help="default: most; workloads with --points")
    add("--points", nargs="+", choices=POINTS, help="the workloads, for Skerry and for EvoGP")
    add("--quick", action="store_true", help="two minutes: no cpu, sweeps, genetic or tree-tall")
    add("--backend", choices=["cpu", "cuda"], help="default: cuda if Skerry finds a GPU")
    add("--seeds", type=int, choices=range(1, 100), metavar="N", help="default: 3")
    add("--skerry", type=Path, help="the program to measure")
    add("--ceilings", type=Path, help="default: the skerry-ceilings beside that program")
    add(
        "--instances",
        type=Path,
        metavar="FOLDER",
        help="with public files, for solutions and sharing",
    )
    add("--seconds", type=float, help="for each run; default: 3 for fit, and 10 for sooner")
    add("--earlier", type=Path, metavar="PROGRAM", help="for sooner")
    add("--tables", type=Path, nargs="+", default=[], help="for sooner; each has its target last")
    add("--redraw", action="store_true", help="only write the table and the plot of the file")
    options = parser.parse_args()
    if options.output.suffix in (".md", ".png"):
        parser.error("the table or the plot would replace the output; end its name in .json")
    if not options.output.parent.is_dir():
        parser.error(f"there is no folder {options.output.parent}")
    for path in filter(None, [options.ceilings, options.earlier]):
        if not path.is_file():
            parser.error(f"there is no program {path}")
    if options.seconds is not None and not options.seconds > 0:
        parser.error("--seconds must be above 0")
    if not options.redraw:
        options.skerry = find_for_command(options.skerry)
    if not options.parts:
        default = QUICK_PARTS if options.quick else USUAL_PARTS
        options.parts = ["workloads"] if options.points else default
    return options


def make_context(options: argparse.Namespace, entries: Entry) -> Context:
    gpu = entries["machine"]["gpu"]
    if options.backend == "cuda" and not gpu:
        raise SkerryError("--backend is cuda, but Skerry finds no GPU")
    short = not gpu and not options.backend
    if short:
        skip("the GPU's points", "Skerry finds no GPU")
    points = [point for point in POINTS if not (options.quick and "tall" in point)]
    return Context(
        skerry=Skerry(options.skerry),
        ceilings=(options.ceilings or options.skerry.with_name("skerry-ceilings")).absolute(),
        backend=options.backend or ("cuda" if gpu else "cpu"),
        points=options.points or (SHORT_POINTS if short else points),
        seeds=options.seeds or (1 if short else 3),
        cores=entries["machine"]["cores"],
        entries=entries,
        instances=options.instances,
        seconds=options.seconds,
        earlier=options.earlier and options.earlier.absolute(),
        tables=options.tables,
    )


def show(name: str, entry: Entry) -> None:
    for run in entry.get("seeds", [entry]):
        plain = {key: value for key, value in run.items() if not isinstance(value, dict | list)}
        words = (f"{key}={value}" for key, value in plain.items() if key != "engine")
        print(name, *words, flush=True)


def measure(context: Context, parts: list[str], output: Path) -> list[str]:
    """Gives the names of what failed."""
    entries, failed = context.entries, []
    command = {
        "command": store.command_without_folders(),
        "versions": machine.versions(context.skerry),
    }

    def fail(name: str, failure: Exception) -> None:
        COMMAND.say(f"{name} failed: {failure}")
        failed.append(name)

    for part in parts:
        try:
            for name, run in PARTS[part](context):
                if name not in entries:
                    try:
                        entries[name] = run()
                    except (SkerryError, OSError) as failure:
                        fail(name, failure)
                        continue
                    if command not in entries["commands"]:
                        entries["commands"].append(command)
                    store.save(output, entries)
                show(name, entries[name])
        except SkerryError as failure:
            fail(f"the rest of {part}", failure)
    return failed


def report(entries: Entry, output: Path) -> None:
    written = [output.with_suffix(".md")]
    try:
        written[0].write_text(table.markdown(entries), encoding="utf-8")
    except (KeyError, TypeError) as failure:
        raise SkerryError(f"{output} has an entry that skerry-bench did not write") from failure
    if can_import("matplotlib", "the plot"):
        from . import plot

        if plot.draw(entries, output.with_suffix(".png")):
            written.append(output.with_suffix(".png"))
    for verdicts in filter(None, (table.cliffs(entries, backend) for backend in ("cuda", "cpu"))):
        print(f"\n{verdicts}")
    print("Wrote", " and ".join(map(str, written)))


def run(options: argparse.Namespace) -> None:
    output = options.output
    if options.redraw:
        report(store.load(output), output)
        return
    host = hardware(options.skerry)
    if output.is_dir():
        output /= f"{machine.short_name(host['gpu'])}.json"
        entries = store.open_for_build(output, host, options.skerry)
    else:
        entries = store.open_for(output, host)
    failed = measure(make_context(options, entries), options.parts, output)
    if output.exists():
        report(entries, output)
    if failed:
        raise SkerryError(f"these failed: {'; '.join(failed)}")


def main() -> int:
    return COMMAND.run(lambda: run(parse()))
