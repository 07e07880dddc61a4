"""Four ranks on a core each, of which the last is slowed to half in mid-run.

It prints a CSV row for each run. `share` is the generations a second from the slowing to the end,
the time to notice and to move included, over the sum of what the four cores do by themselves under
the same slowing.
"""

import argparse
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

RANKS = 4
# Each rank takes its core, and leaves its process's number in a file.
PIN = """rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}; echo $$ >"$0.$rank"
core=$(echo "$1" | cut -d, -f$((rank + 1))); shift; exec taskset -c "$core" "$@" """


@contextlib.contextmanager
def slowing(how: str, pid: int, core: int) -> Iterator[None]:
    """`stops` halts the process for 5 ms in every 10; `rival` is a busy loop on its core."""
    ended = threading.Event()

    def stop_and_go() -> None:
        with contextlib.suppress(ProcessLookupError):
            while how == "stops" and not ended.wait(0.005):
                os.kill(pid, signal.SIGSTOP)
                time.sleep(0.005)
                os.kill(pid, signal.SIGCONT)

    loop = "while :; do :; done" if how == "rival" else ":"
    stopper = threading.Thread(target=stop_and_go)
    with subprocess.Popen(["taskset", "-c", str(core), "sh", "-c", loop]) as rival:
        stopper.start()
        try:
            yield
        finally:
            ended.set()
            rival.kill()
            stopper.join()


def pace(result: Path, start: float = 0, end: float = np.inf) -> float:
    """Generations a second, between two times of evolution; the first generation is left out."""
    with h5py.File(result) as file:
        seconds, generations = file["fitness/seconds"][:], file["fitness/generation"][:]
    start, end = max(start, seconds[0].max()), min(end, seconds[-1].max())
    first, last = np.mean(
        [np.interp([start, end], deme, generations) for deme in seconds.T], axis=0
    )
    return float((last - first) / (end - start))


class Bench:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.folder, self.generations = folder, args.generations
        self.cores = (sorted(os.sched_getaffinity(0)) * RANKS)[:RANKS]
        self.words = [args.skerry, "run", args.job, "--force", "--threads=1"]
        self.words += [f"--set={setting}" for setting in args.set]

    def summed_pace(self, how: str) -> float:
        """Of four separate runs at once. They are short, so that the host has no time to drift."""
        results = [self.folder / f"{rank}.h5" for rank in range(RANKS)]
        words = [*self.words, "--quiet", "--set=stop.generations=7"]
        runs = [
            subprocess.Popen(
                ["taskset", "-c", str(core), *words, "-o", result], stdout=subprocess.DEVNULL
            )
            for core, result in zip(self.cores, results, strict=True)
        ]
        with slowing(how, runs[-1].pid, self.cores[-1]):
            if any([run.wait() for run in runs]):
                sys.exit("a run failed")
        return sum(pace(result) for result in results)

    def row(self, placement: str, how: str) -> list[object]:
        """The slowing begins at the first line of progress after three seconds."""
        result, pids = self.folder / "out.h5", self.folder / "pid"
        launch = ["mpirun", "--bind-to", "none", "-n", str(RANKS), "sh", "-c", PIN, pids]
        words: list[Any] = [*launch, ",".join(map(str, self.cores)), *self.words, "-o", result]
        words += [f"--set=islands.placement={placement}"]
        words += [f"--set=stop.generations={self.generations}"]
        with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            assert run.stderr
            shown = (re.match(rb"generation .*  ([\d.]+) s  ", line) for line in run.stderr)
            start = next(float(found[1]) for found in shown if found and float(found[1]) >= 3)
            with slowing(how, int(pids.with_suffix(".3").read_text()), self.cores[-1]):
                run.stderr.read()
        with h5py.File(result) as file:
            seconds = file["seconds"].attrs["evolve"]
            counts = " ".join(map(str, np.bincount(file["islands/rank"][:])))
            moves = file["islands/moves"][:, 0] if "islands/moves" in file else []
        before, after = pace(result, 0, start), pace(result, start)
        summed = self.summed_pace(how)
        figures = [
            f"{each:.3f}" for each in (seconds, start, before, after, summed, after / summed)
        ]
        return [placement, how, *figures, len(set(moves)), counts]


def main() -> None:
    parser = argparse.ArgumentParser(prog="skerry-slowed", description=__doc__)
    parser.add_argument("skerry")
    parser.add_argument("job")
    parser.add_argument("cases", nargs="+", help="such as dynamic:stops, or compact:rival or :none")
    parser.add_argument("--generations", type=int, default=330)
    parser.add_argument("--set", action="append", default=[])
    args = parser.parse_args()
    print("placement,slowing,seconds,slowed_at,pace_before,pace,summed_pace,share,moves,demes")
    with tempfile.TemporaryDirectory() as folder:
        for case in args.cases:
            print(*Bench(args, Path(folder)).row(*case.split(":")), sep=",", flush=True)
