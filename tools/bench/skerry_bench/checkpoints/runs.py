"""Runs in the background, which a benchmark watches and stops."""

import json
import os
import re
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from skerry.errors import SkerryError
from skerry.program import output_of, oversubscribing

from ..figures import Entry

CHECKPOINT = re.compile(r"checkpoint at generation (\d+), in (\S+) s; the search waited (\S+) s")
ENDLESS = {"stop": {"generations": 10**9}}


@dataclass(frozen=True)
class Checkpoint:
    generation: int
    seconds: float
    waited: float


@dataclass(frozen=True)
class Running:
    process: subprocess.Popen[str]

    def next_checkpoint(self) -> Checkpoint:
        lines = []
        for line in self.process.stderr or ():
            if found := CHECKPOINT.search(line):
                return Checkpoint(int(found[1]), float(found[2]), float(found[3]))
            lines.append(line)
        raise SkerryError("the run ended before a checkpoint:\n" + "".join(lines[-9:]))

    def ranks(self) -> list[int]:
        """Their process numbers."""
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return sorted(map(int, found.stdout.split())) or [self.process.pid]

    def kill(self, victims: list[int]) -> str:
        """Waits for the launcher to end the other ranks, and gives the rest of the log."""
        for victim in victims:
            with suppress(ProcessLookupError):
                os.kill(victim, signal.SIGKILL)
        return self.process.communicate()[1]


@dataclass(frozen=True)
class Site:
    program: Path
    folder: Path

    @property
    def result(self) -> Path:
        return self.folder / "out.h5"

    def command(self, job: Entry, ranks: int, start: str) -> list[str]:
        (path := self.folder / "job.yaml").write_text(json.dumps(job | {"backend": "cpu"}))
        launcher = ["mpirun", *oversubscribing("mpirun"), "--bind-to", "none", "-n", str(ranks)]
        run = [str(self.program), "run", str(path), "-o", str(self.result), "--threads=1", start]
        return [*launcher, *run] if ranks > 1 else run

    @contextmanager
    def running(self, job: Entry, ranks: int, start: str = "--force") -> Iterator[Running]:
        command = self.command(job | ENDLESS, ranks, start)
        process = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        )
        run = Running(process)
        try:
            yield run
        finally:
            if process.poll() is None:
                run.kill(run.ranks())

    def run(self, job: Entry, generations: int, start: str = "--force") -> None:
        output_of(self.command(job | {"stop": {"generations": generations}}, 1, start))

    def show(self) -> Entry:
        return dict(json.loads(output_of([self.program, "show", self.result, "--json"])))
