"""Counts the generations in which more and more demes reach a target. See docs/scaling.md.

A case's target is the hardest of its ladder that 8 demes reach with over half of the seeds. With
k times the demes, the limit on generations is the root of k times less. A run that misses the
target counts as the whole limit of 8 demes, which understates their time and so the speed-up.
"""

import argparse
import json
import math
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from skerry.command import Command, Parser, positive_integer
from skerry.program import find_for_command, output_of, set_options

from .. import store
from ..figures import Entry
from ..program import HOME
from .cases import Case, all_cases

FEWEST = 8
LAWS = ["test_3", "test_11", "test_13", "test_15"]  # slowest of 8 bonus ones, in a trial


def parse() -> argparse.Namespace:
    parser = Parser(prog="skerry-scale", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder with the public files in feynman/ and qap/")
    add("output", type=Path, help="a JSON file; what it has is not measured again")
    add("--cases", nargs="+", metavar="NAME", help="laws, bbob, qap, or single ones, such as f15")
    add("--laws", nargs="+", default=LAWS, metavar="NAME", help="of the Feynman equations")
    add("--demes", nargs="+", type=positive_integer, default=[FEWEST, 128], help="by default 8 128")
    add(
        "--seeds", nargs="+", type=positive_integer, default=range(1, 12), help="by default 1 to 11"
    )
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="where there are over 8 demes",
    )
    add("--backend", choices=["cpu", "cuda"], default="cpu")
    add("--jobs", type=positive_integer, default=1, help="runs at once, of one thread each")
    add("--budget", type=float, default=math.inf, metavar="SECONDS", help="start no run later")
    add("--skerry", metavar="PATH", help="the program")
    return parser.parse_args()


def build_plugin(backend: str, path: Path) -> None:
    compiler = "nvcc -x cu -arch=native -Xcompiler" if backend == "cuda" else "cc -march=native"
    source = HOME / "tools/bench/optimisers/bbob.c"
    options = ["-fPIC", "-shared", "-O3", f"-I{HOME / 'include'}", "-o", str(path)]
    output_of([*compiler.split(), *options, source, "-lm"])


@dataclass
class Benchmark:
    """An entry is a case with some demes. For each seed, it has the generation that reached each
    target of the ladder, as far as the run got or was asked to go."""

    given: argparse.Namespace
    entries: Entry
    deadline: float

    def runs(self, case: Case, demes: int) -> Entry:
        settings = self.given.set if demes != FEWEST else []
        name = " ".join([f"{case.name}: {demes} demes", *settings])
        runs: Entry = self.entries.setdefault(name, {})
        return runs

    def target(self, case: Case) -> int | None:
        """Its place in the ladder."""
        if len(case.ladder) == 1:
            return 0
        counts = [len(reached) for reached in self.runs(case, FEWEST).values()]
        usual = statistics.median_low(counts or [0])
        return usual - 1 if usual else None

    def run(self, case: Case, demes: int, seed: int, last: int) -> list[int] | None:
        """The generations that reached each target, up to the ladder's `last`."""
        if time.monotonic() > self.deadline:
            return None
        with tempfile.TemporaryDirectory() as name:
            words, fitness_of = case.prepare(Path(name), seed)
            targets = [*map(fitness_of, case.ladder[: last + 1])]
            stop = {"generations": int(case.generations * math.sqrt(FEWEST / demes))}
            keys = [f"seed={seed}", f"islands.demes={demes}", f"backend={self.given.backend}"]
            keys += [f"stop={json.dumps(stop | {'target': targets[-1]})}"]
            keys += self.given.set if demes != FEWEST else []
            words += ["-o", "run.h5", "--quiet", "--threads", "1", *set_options(keys)]
            output_of([find_for_command(self.given.skerry), *words], cwd=name)
            with h5py.File(Path(name, "run.h5")) as result:
                best, at = result["fitness/best"][:].min(axis=1), result["fitness/generation"][:]
        return [int(at[np.argmax(best <= each)]) for each in targets if best.min() <= each]

    def measure(self, demes: int, lasts: list[tuple[Case, int]]) -> None:
        with ThreadPoolExecutor(self.given.jobs) as pool:
            started = {
                pool.submit(self.run, case, demes, seed, last): (self.runs(case, demes), str(seed))
                for seed in self.given.seeds
                for case, last in lasts
                if str(seed) not in self.runs(case, demes)
            }
            try:
                for run in as_completed(started):
                    runs, seed = started[run]
                    if (reached := run.result()) is not None:
                        runs[seed] = reached
                        store.save(self.given.output, {k: v for k, v in self.entries.items() if v})
            finally:
                pool.shutdown(cancel_futures=True)

    def generations(self, case: Case, demes: int, target: int) -> tuple[float, str]:
        """Their geometric mean, and in how many runs the target was met."""
        runs = self.runs(case, demes).values()
        met = [reached[target] for reached in runs if len(reached) > target]
        counted = met + [case.generations] * (len(runs) - len(met))
        return statistics.geometric_mean(counted or [math.nan]), f"{len(met)} of {len(runs)}"

    def report(self, targets: list[tuple[Case, int]]) -> None:
        print("case", "target", "demes", "generations", "met", "sooner", sep="\t")
        gains: dict[tuple[str, int], list[float]] = {}
        for case, target in targets:
            base, _ = self.generations(case, FEWEST, target)
            for demes in (each for each in self.given.demes if self.runs(case, each)):
                mean, met = self.generations(case, demes, target)
                gains.setdefault((case.family, demes), []).append(base / mean)
                cells = f"{case.ladder[target]:.3g}", demes, f"{mean:.0f}", met
                print(case.name, *cells, f"{base / mean:.2f}", sep="\t")
        for (family, demes), each in gains.items():
            mean = statistics.geometric_mean(each)
            print(f"{family} ({len(each)})", "", demes, "", "", f"{mean:.2f}", sep="\t")


def run(given: argparse.Namespace) -> None:
    entries = store.load(given.output) if given.output.exists() else {}
    bench = Benchmark(given, entries, time.monotonic() + given.budget)
    with tempfile.TemporaryDirectory() as folder:
        plugin = Path(folder, "bbob.so")
        cases = all_cases(given.data.absolute(), given.laws, plugin)
        cases = [
            case for case in cases if {case.family, case.name} & {*(given.cases or [case.name])}
        ]
        if any(case.family == "bbob" for case in cases):
            build_plugin(given.backend, plugin)
        if FEWEST in given.demes:
            bench.measure(FEWEST, [(case, len(case.ladder) - 1) for case in cases])
        targets = [(case, target) for case in cases if (target := bench.target(case)) is not None]
        for demes in given.demes:
            bench.measure(demes, targets)
    bench.report(targets)


def main() -> int:
    return Command("skerry-scale", "interrupted").run(lambda: run(parse()))
