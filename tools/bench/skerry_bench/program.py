"""Runs Skerry on a job of jobs/bench/, and reads the figures from its result."""

import json
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from skerry.errors import SkerryError
from skerry.program import output_of, set_options

from .figures import Entry, significant, speed

HOME = Path(__file__).resolve().parents[3]
JOBS = HOME / "jobs" / "bench"
DIVISIONS, WAVES = [3, 4], [13, 14]  # div and pdiv; sin and cos, as docs/results.md numbers them
TREE_FUNCTION = 0x7F800000
NOT_WORK = ["copy", "advance"]  # an advance spans the other kinds
UNITS = ["KiB", "MiB", "GiB", "TiB", "PiB"]
# Linux starts a child's peak memory from its parent's, so a small process starts Skerry.
PRINT_PEAK_KIB = """import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))"""


def function_shares(genes: Any, is_tree: bool) -> Entry:
    if is_tree:
        functions = genes[genes >> 23 == TREE_FUNCTION >> 23] - TREE_FUNCTION
    else:
        functions = genes[..., :-1:3]
    return {
        name: round(float(np.isin(functions, kinds).sum() / max(functions.size, 1)), 3)
        for name, kinds in [("division_share", DIVISIONS), ("wave_share", WAVES)]
    }


def time_shares(result: Any) -> Entry:
    """Of seconds.evolve."""
    timeline = result["timeline"]
    kinds = list(timeline["kinds"].asstr())
    totals = timeline["seconds"][0] / result["seconds"].attrs["evolve"]
    share = dict(zip(kinds, totals, strict=True))
    shares = {
        "scoring_share": share["score"],
        "transfer_share": share["donate"] + share["receive"],
    }
    if "record" in share:
        shares["record_share"] = share["record"]
    on_device = {kinds[kind] for kind in timeline["kind"][:][timeline["on_device"][:] != 0]}
    if on_device:
        shares["busy_share"] = sum(share[kind] for kind in on_device.difference(NOT_WORK))
    return {name: round(float(value), 4) for name, value in shares.items()}


def read_result(path: Path, job: str, in_full: bool) -> Entry:
    with h5py.File(path) as result:
        root, seconds = result.attrs, result["seconds"].attrs["evolve"]
        figures = {"digest": root["digest"], "giga_gpops": significant(root["gp_ops"] / 1e9)}
        figures |= speed(root["gp_ops"], seconds, root["generations"], root["mean_size"])
        compiled = result["compiled"].attrs["evaluations"] if "compiled" in result else 0
        figures["compiled_share"] = significant(compiled / root["evaluations"])
        if in_full:
            figures["engine"] = result["ranks/engine"].asstr()[0]
            figures |= function_shares(result["demes/genes"][:], "tree" in job)
            figures |= time_shares(result)
        return figures


@dataclass(frozen=True)
class Skerry:
    """The program under measurement. Its results are opened with plain h5py, since the
    benchmarks read populations, which the package's reader leaves out of older formats."""

    path: Path

    def command(self, verb: str, job: str, settings: Sequence[str]) -> list[str]:
        return [str(self.path), verb, str(JOBS / f"{job}.yaml"), *set_options(settings)]

    def check(self, job: str, settings: Sequence[str]) -> str:
        """The resolved job."""
        return output_of(self.command("check", job, settings))

    def engine_mebibytes(self, job: str, settings: Sequence[str]) -> float:
        found = re.search(r"# rank 0: memory ([\d.]+) (\w+)", self.check(job, settings))
        if not found:
            raise SkerryError("`skerry check` stated no memory")
        return significant(float(found[1]) * 1024.0 ** (UNITS.index(found[2]) - 1))

    @contextmanager
    def result(
        self,
        job: str,
        settings: Sequence[str],
        threads: int | None = None,
        launcher: Sequence[str] = (),
    ) -> Iterator[tuple[Path, str]]:
        """Runs the job, and gives the path of its temporary result, and what was printed."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "bench.h5"
            command = [*self.command("run", job, settings), "--quiet", "-o", str(path)]
            command += ["--threads", str(threads)] if threads else []
            yield path, output_of([*launcher, *command])

    @contextmanager
    def fit(self, table: Path, seconds: float | None, settings: Sequence[str]) -> Iterator[Path]:
        """Runs `fit` for the table's last column, and gives the path of its temporary result."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "bench.h5"
            command = [str(self.path), "fit", str(table), "--quiet", "-o", str(path)]
            command += ["--time", f"{seconds:g}s"] if seconds else []
            output_of([*command, *set_options(settings)])
            yield path

    def show(self, result: Path) -> Entry:
        return dict(json.loads(output_of([self.path, "show", result, "--json"])))

    def run(
        self,
        job: str,
        settings: Sequence[str],
        *,
        threads: int | None = None,
        in_full: bool = False,
        with_memory: bool = False,
    ) -> Entry:
        """`in_full` adds the engine, and the shares of functions and of time."""
        parent = [sys.executable, "-S", "-c", PRINT_PEAK_KIB] if with_memory else []
        with self.result(job, settings, threads, parent) as (path, printed):
            figures = read_result(path, job, in_full)
        if with_memory:
            figures["engine_mib"] = self.engine_mebibytes(job, settings)
            figures["host_mib"] = significant(int(printed.split()[-1]) / 1024)
        return figures

    def run_seeds(self, job: str, settings: list[str], seeds: int, **options: Any) -> list[Entry]:
        return [self.run(job, [*settings, f"seed={i}"], **options) for i in range(1, seeds + 1)]
