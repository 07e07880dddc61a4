"""Runs the program for one process of Python, which may be one rank of several."""

import codecs
import ctypes
import hashlib
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkerryError
from ..program import environment_alone
from . import worker

# The job's `run`. It names no path, so that a run may be resumed from another installation.
WORKER = ["sh", "-c", 'exec "$SKERRY_PYTHON" -c "$SKERRY_PYTHON_CODE"']
LAUNCHERS = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("PMIX_RANK", "SLURM_STEP_NUM_TASKS"),
]
NAMES_OF_A_LAUNCH = ("PMIX_NAMESPACE", "PMI_JOBID", "SLURM_JOB_ID", "SLURM_STEP_ID")
PR_SET_PDEATHSIG = 1


class Ranks:
    """The processes that make one call together, and the folder that they share."""

    has_started_mpi = False

    def __init__(self, use_launcher: bool) -> None:
        given = os.environ if use_launcher else {}
        found = [names for names in LAUNCHERS if all(name in given for name in names)]
        self.rank, self.count = (int(given[name]) for name in found[0]) if found else (0, 1)
        mpi = sys.modules.get("mpi4py.MPI")
        if self.count > 1 and (Ranks.has_started_mpi or (mpi and mpi.Is_initialized())):
            raise SkerryError(
                "MPI can start only once in each rank, and mpi4py or an earlier minimize has "
                "started it. Give this call its own mpirun, or pass mpi=False for a separate "
                "search in each rank"
            )

    def make_folder(self, parent: Path) -> Path:
        """Several ranks need a folder that all hosts see, and a name that all can work out."""
        if self.count == 1:
            return Path(tempfile.mkdtemp(prefix="skerry-minimize-"))
        launch = repr([os.environ.get(name) for name in NAMES_OF_A_LAUNCH]).encode()
        folder = parent / f"skerry-minimize-{hashlib.sha256(launch).hexdigest()[:12]}"
        if self.rank == 0:
            folder.mkdir(0o700)
        return folder

    def leave(self, folder: Path, keep: Sequence[Path]) -> None:
        """The last rank to leave removes the folder, or all in it but `keep`."""
        (folder / f"left-{self.rank}").touch()
        if len(list(folder.glob("left-*"))) < self.count:
            return
        if not keep:
            shutil.rmtree(folder, ignore_errors=True)
        for path in set(folder.glob("*")) - set(keep):
            path.unlink(missing_ok=True)


@dataclass
class Ending:
    status: int
    said: str  # on standard error
    was_interrupted: bool


def relay(write: Callable[[str], object]) -> Callable[[bytes], object]:
    decoder = codecs.getincrementaldecoder("utf-8")("replace")
    return lambda chunk: write(decoder.decode(chunk))


def pass_on(streams: selectors.BaseSelector, process: subprocess.Popen[bytes]) -> None:
    """Until the program has ended and nothing is left to read."""
    while True:
        has_ended = process.poll() is not None
        ready = streams.select(0 if has_ended else 0.05)
        for key, _ in ready:
            if chunk := os.read(key.fd, 1 << 20):
                key.data(chunk)
            else:
                streams.unregister(key.fd)
        if has_ended:
            return


def run(command: Sequence[str], ranks: Ranks, folder: Path, tell: Callable[[str], None]) -> Ending:
    """`tell` gets each line of the program's as it comes. What `f` prints goes to this process's
    streams, which may be a notebook's. Ctrl-C has the program save and stop, and so does the death
    of this process."""
    said = [""]  # lines, of which the last is unfinished
    with ExitStack() as stack:
        pipes = stack.enter_context(tempfile.TemporaryDirectory(prefix="skerry-prints-"))
        streams = stack.enter_context(selectors.DefaultSelector())
        for name in worker.STREAMS.values():
            os.mkfifo(Path(pipes, name))
            pipe = stack.enter_context(open(Path(pipes, name), "r+b", buffering=0))
            streams.register(pipe, selectors.EVENT_READ, relay(getattr(sys, name).write))
        code = (
            f"import sys; sys.path[:] = {[*map(os.path.abspath, sys.path)]!a}; "
            f"from {worker.__name__} import serve; serve({str(folder)!a}, {pipes!a})"
        )
        environment = dict(os.environ) if ranks.count > 1 else environment_alone()
        Ranks.has_started_mpi |= ranks.count > 1
        prctl = ctypes.CDLL(None).prctl
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=environment | {"SKERRY_PYTHON": sys.executable, "SKERRY_PYTHON_CODE": code},
            close_fds=False,  # a launcher may speak to MPI through one
            preexec_fn=lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
        )
        stack.enter_context(process)
        stack.callback(process.kill)

        def hear(text: str) -> None:
            *lines, rest = (said.pop() + text).split("\n")
            said.extend([*lines, rest])
            for line in lines:
                tell(line)

        assert process.stderr
        streams.register(process.stderr, selectors.EVENT_READ, relay(hear))
        try:
            pass_on(streams, process)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGUSR1)
            pass_on(streams, process)
            return Ending(process.returncode, "\n".join(said), True)
        return Ending(process.returncode, "\n".join(said), False)
