"""What a run costs beyond its generations: starting, checkpoints, and the last save.

These are worked out from stated rates, and not replayed. docs/results.md describes the saves.
"""

import math
from dataclasses import dataclass

from .cluster import Network
from .measured import Run

COPYING_AND_HASHING = 3e9  # bytes a second of a rank's own demes
FILE_OPERATION = 1e-3  # seconds
MOST_IN_THE_RESULT, MOST_FILES = 256 * 2**20, 64  # bytes of demes; files beside it for more
TIMELINE_BYTES, FITNESS_BYTES = 40 * 32768, 110e6  # at most: of a rank, and of the run
ROUND_TRIPS = 10  # of rank 0 with each other rank, to compare clocks and to fetch
BARRIERS = 5  # one to copy the demes, and up to four to ask whether they are written
VOTE_INTERVAL = 10  # generations, at most


@dataclass
class Site:
    """In seconds, and bytes a second."""

    duration: float  # of the generations
    start_up: float  # of the launcher and MPI
    checkpoint_every: float
    file_system: float  # for all ranks together
    client: float  # for one


def save_seconds(
    run: Run, site: Site, network: Network, ranks: int, demes: int
) -> tuple[float, float]:
    """For how long a checkpoint holds the search, and for how long it then goes on writing."""
    state = demes * run.deme_bytes
    apart = state if ranks > 1 and state > MOST_IN_THE_RESULT else 0
    files = min(ranks, MOST_FILES, math.ceil(apart / MOST_IN_THE_RESULT))
    gathered = demes * run.answer_bytes + ranks * TIMELINE_BYTES + state - apart
    holding = (
        state / ranks / COPYING_AND_HASHING
        + (files + 2) * FILE_OPERATION
        + gathered / min(network.bandwidth, network.copying)
        + ranks * ROUND_TRIPS * 2 * (network.latency + 2 * network.each_message)
    )
    writing = max(apart / site.file_system, apart / ranks / site.client)
    return holding, writing + (gathered + FITNESS_BYTES) / min(site.client, site.file_system)


def seconds_beyond(
    run: Run, site: Site, network: Network, ranks: int, demes: int, generation: float
) -> float:
    """`run` is most like one rank's share, and a `generation` takes so many seconds. A barrier is
    charged a whole vote interval."""
    holding, writing = save_seconds(run, site, network, ranks, demes)
    checkpoints = math.ceil(site.duration / site.checkpoint_every) - 1
    waiting = BARRIERS * VOTE_INTERVAL * generation
    return site.start_up + run.outside + checkpoints * (holding + waiting) + holding + writing
