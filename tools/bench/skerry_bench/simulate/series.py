"""A replay at each number of ranks, and its row."""

import argparse
import shutil
import sys
from pathlib import Path

from skerry import spreadsheet
from skerry.errors import SkerryInputError
from skerry.program import companion

from .cluster import Choices, Network, columns_of, replay, tile
from .measured import Model, Run, fit, read
from .whole_run import Site, seconds_beyond

MOST_DEMES, MOST_FULLY_CONNECTED = 1 << 16, 4096
COLUMNS = """simulated ranks demes generations transfer placement seconds efficiency extra_work
    recording measured_seconds whole_run_efficiency""".split()


def find_program(given: Path | None) -> Path:
    program = shutil.which(given.resolve()) if given else companion("skerry-replay")
    if not program or not shutil.which("smpirun"):
        missing = "smpirun" if program else given or "skerry-replay"
        raise SkerryInputError(f"cannot find {missing}; install SimGrid, and run `make simulator`")
    return Path(program)


def check_alike(runs: list[Run]) -> None:
    for run in runs[1:]:
        if (run.engine, run.deme_work) != (runs[0].engine, runs[0].deme_work):
            raise SkerryInputError(
                f"{run.path} is not of the engine and the demes of {runs[0].path}"
            )


def check_sizes(tiles: list[Run], sizes: list[tuple[int, int]]) -> None:
    first, measured = tiles[0], tiles[0].gp_ops.shape[1]
    topology = first.settings["islands.topology"]
    for run in tiles[1:]:
        shape = run.settings["islands.topology"], columns_of(run, measured)
        if shape != (topology, columns_of(first, measured)):
            raise SkerryInputError(
                f"{run.path} has as many demes as {first.path}, but not its topology"
            )
    most = MOST_FULLY_CONNECTED if topology == "fully-connected" else MOST_DEMES
    for ranks, demes in sizes:
        if not ranks <= demes <= most:
            raise SkerryInputError(
                f"{ranks} ranks cannot hold {demes} demes: a replay has from one a rank to "
                f"{most}; see --demes-a-rank"
            )
        if measured == 1 < demes and topology != "none":
            raise SkerryInputError(
                f"{first.path} has one deme, and so no donations; give a larger one first"
            )


def describe(tiles: list[Run], model: Model, network: Network) -> None:
    has_gp_ops = any(run.gp_ops.any() for run in tiles)
    work = f" and {model.each_gp_op * 1e12:.3g} ps a GPop" if has_gp_ops else ""
    print(
        f"skerry-simulate: {len(tiles)} x {tiles[0].gp_ops.shape[1]} demes, on {tiles[0].engine}; "
        f"a batch costs {model.each_generation * 1e6:.1f} us a generation and "
        f"{model.each_epoch * 1e6:.1f} us an epoch, and its demes "
        f"{model.each_deme * 1e6:.1f} us a generation{work}, "
        f"to within {model.error:.1%}; links of {network.latency * 1e6:g} us and "
        f"{network.bandwidth / 1e9:g} GB/s",
        file=sys.stderr,
    )


def simulate(args: argparse.Namespace) -> None:
    runs = [read(path) for path in args.results]
    check_alike(runs)
    run, model, program = runs[0], fit(runs), find_program(args.program)
    measured = run.gp_ops.shape[1]
    tiles = [other for other in runs if other.gp_ops.shape[1] == measured]
    sizes = [
        (ranks, ranks * args.demes_a_rank if args.demes_a_rank else measured)
        for ranks in args.ranks or [run.ranks]
    ]
    check_sizes(tiles, sizes)
    network = Network(
        args.latency / 1e6,
        args.bandwidth * 1e9,
        args.overhead / 1e6,
        args.copying * 1e9,
        args.poll / 1e6,
    )
    rates = args.file_system * 1e9, args.client * 1e9
    site = Site(args.duration, args.start_up, args.checkpoint_every, *rates)
    scattered = run.settings.get("islands.placement") == "scattered"
    as_measured = Choices(run.settings["islands.transfer"], "scattered" if scattered else "compact")
    choices = Choices(
        args.transfer or as_measured.transfer, args.placement or as_measured.placement
    )
    describe(tiles, model, network)
    sys.stdout.write(spreadsheet.line(COLUMNS))
    for ranks, demes in sizes:
        costs = tile(tiles, model, demes)
        got = replay(program, run, model, costs, network, ranks, choices)
        as_run = run.whole and (ranks, demes, choices) == (run.ranks, measured, as_measured)
        shares = got.alone / got.seconds, got.busiest / got.alone - 1, got.recording / got.seconds
        nearest = min(runs, key=lambda each: abs(each.gp_ops.shape[1] - demes / ranks))
        beyond = seconds_beyond(nearest, site, network, ranks, demes, got.seconds / len(costs))
        whole = shares[0] * site.duration / (site.duration + beyond)
        cells = (
            [run.path.name, ranks, demes, len(costs), choices.transfer, choices.placement]
            + [f"{got.seconds:.6f}"]
            + [f"{share:.4f}" for share in shares]
            + [f"{run.evolve:.6f}" if as_run else "", f"{whole:.4f}"]
        )
        sys.stdout.write(spreadsheet.line(cells))
        sys.stdout.flush()
