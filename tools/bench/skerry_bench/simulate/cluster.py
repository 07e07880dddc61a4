"""One replay on a simulated cluster."""

import json
import math
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from skerry.errors import SkerryError

from .measured import Floats, Model, Run

PLATFORM = """<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="host" suffix="" radical="0-{last}" speed="1Gf"
           bw="{bandwidth}Bps" lat="{half_latency}s" sharing_policy="SPLITDUPLEX"/>
</platform>
"""

# Plain links, with none of SimGrid's corrections for TCP; and time passes only where the replay
# says so.
SETTINGS = """network/model:CM02 network/crosstraffic:0 network/TCP-gamma:0
    smpi/simulate-computation:no smpi/privatization:no smpi/wtime:0 smpi/test:0 smpi/iprobe:0
    smpi/coll-selector:mpich contexts/stack-size:512""".split()


@dataclass
class Network:
    """Each rank has a two-way link of its own to a switch that never blocks."""

    latency: float  # seconds, from rank to rank
    bandwidth: float  # bytes a second
    each_message: float  # seconds of a host's time, at each end
    copying: float  # bytes a second, at each end
    poll: float  # seconds between an idle host's looks


@dataclass
class Choices:
    """The keys of `islands` that change the time and not the work."""

    transfer: str
    placement: str


@dataclass
class Outcome:
    seconds: float
    alone: float  # what the mean rank's demes would take as a run of their own
    busiest: float  # the most seconds that a rank computed for
    recording: float  # rank 0's seconds


def columns_of(run: Run, demes: int) -> int:
    """Of a grid; otherwise the demes are one row."""
    if run.settings["islands.topology"] not in ("torus", "lattice"):
        return demes
    if "islands.shape" in run.settings and demes == run.gp_ops.shape[1]:
        return int(json.loads(run.settings["islands.shape"])[1])
    return demes // max(rows for rows in range(1, math.isqrt(demes) + 1) if demes % rows == 0)


def tile(runs: list[Run], model: Model, demes: int) -> Floats:
    """Lays the measured demes over a larger grid, a run at a time, so that neighbours stay as alike
    as they were. Each tile is turned by its place, which gives the ranks new sets of demes."""
    generations, measured = min(run.gp_ops.shape for run in runs)
    costs = np.stack([model.costs(run)[:generations] for run in runs], axis=1)
    width, columns = columns_of(runs[0], measured), columns_of(runs[0], demes)
    height = measured // width
    row, column = np.divmod(np.arange(demes), columns)
    down, across = row // height, column // width
    source = (down * (across.max() + 1) + across) % len(runs)
    return costs[:, source, (row + across) % height * width + (column + down) % width]


def script(run: Run, model: Model, costs: Floats, network: Network, choices: Choices) -> bytes:
    """In the order of sk_script, in replay/replay.h."""
    generations, demes = costs.shape
    head = [demes, columns_of(run, demes), float(run.settings["seed"]) % 2**53]
    head += [
        float(run.settings["islands.interval"]),
        generations,
        run.deme_work,
        run.donation_bytes,
    ]
    head += [choices.transfer == "naive", choices.placement == "scattered"]
    head += [run.on_device, model.each_generation, model.each_epoch]
    head += [network.each_message, 1 / network.copying, network.poll]
    return np.array(head, float).tobytes() + costs.tobytes("C")


def replay(
    program: Path,
    run: Run,
    model: Model,
    costs: Floats,
    network: Network,
    ranks: int,
    choices: Choices,
) -> Outcome:
    settings = [*SETTINGS, f"smpi/ois:0:{network.each_message}:0"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "script").write_bytes(script(run, model, costs, network, choices))
        (folder / "hosts").write_text("".join(f"host{rank}\n" for rank in range(ranks)))
        (folder / "platform.xml").write_text(
            PLATFORM.format(
                last=ranks - 1, bandwidth=network.bandwidth, half_latency=network.latency / 2
            )
        )
        command = ["smpirun", "-np", str(ranks), "-platform", "platform.xml", "-hostfile", "hosts"]
        command += [*(f"--cfg={setting}" for setting in settings), "--log=root.thres:error"]
        command += [str(program), run.settings["islands.topology"], "script", "spool"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SkerryError(f"the simulation of {ranks} ranks failed:\n{done.stderr[-2000:].strip()}")
    seconds, busy, recording = np.loadtxt(done.stdout.splitlines(), ndmin=2).T
    epochs = (len(costs) - 1) // float(run.settings["islands.interval"])
    fixed = model.each_generation * len(costs) + model.each_epoch * epochs
    return Outcome(seconds.max(), fixed + costs.sum() / ranks, busy.max(), recording.max())
