"""How long a checkpoint holds the search, and the processor time of saving many demes."""

import resource
from statistics import median

from ..figures import Entry, significant
from .runs import Site

GENOME_BYTES = 1024


def hold(site: Site, ranks: int, gigabytes: float, checkpoints: int) -> Entry:
    """The times are those that the run prints. Four demes a rank evolve bits."""
    demes = 4 * ranks
    size = round(gigabytes * 1e9 / demes / GENOME_BYTES)
    job = {
        "problem": {"type": "onemax", "bits": 8 * GENOME_BYTES},
        "islands": {"demes": demes, "size": size, "interval": 1},
        "checkpoint": {"every": "0.1s"},
    }
    taken = []
    with site.running(job, ranks) as run:
        for _ in range(checkpoints):
            taken.append(run.next_checkpoint())
            print(taken[-1], flush=True)
    return {
        "ranks": ranks,
        "gigabytes": significant(demes * size * GENOME_BYTES / 1e9),
        "generations": [each.generation for each in taken],
        "seconds_waited": [each.waited for each in taken],
        "seconds_until_whole": [each.seconds for each in taken],
    }


def processor_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def many_demes(site: Site, demes: int, repeats: int) -> Entry:
    """An upper bound: all the processor time of a run of one generation, start-up included."""
    job = {
        "problem": {"formula": "x * x + x", "inputs": {"x": [-1, 1]}, "rows": 4},
        "genome": {"max_nodes": 8, "linear_scaling": False, "fit_constants": False},
        "selection": {"tournament": 2},
        "islands": {"demes": demes, "size": 4, "topology": "none"},
    }
    whole, searching = [], []
    for _ in range(repeats):
        before = processor_seconds()
        site.run(job, 1)
        whole.append(processor_seconds() - before)
        searching.append(site.show()["seconds"]["evolve"])
    return {
        "demes": demes,
        "megabytes": significant(site.result.stat().st_size / 1e6),
        "cpu_seconds_of_the_run": significant(median(whole)),
        "seconds_searching": significant(median(searching)),
    }
