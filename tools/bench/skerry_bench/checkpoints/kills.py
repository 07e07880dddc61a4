"""Kills one run again and again, resuming it on other ranks, and compares it with an unbroken one.

The digest covers every deme's state, and each start goes on from the last. So one wrong resume
would change the digest at the end.
"""

import random
import time

from skerry.errors import SkerryError

from ..figures import Entry
from .runs import CHECKPOINT, Site

JOB = {
    "problem": {"formula": "x * y - exp(x)", "inputs": {"x": [-2, 2], "y": [-3, 3]}, "rows": 64},
    "genome": {"max_nodes": 40, "fit_constants": False},
    "islands": {"demes": 12, "size": 200, "interval": 3, "placement": "scattered"},
}
MOST_RANKS = 4


def has_draft(site: Site) -> bool:
    """A set's draft has the result's beside it."""
    return any(site.folder.glob("*.tmp"))


def kill_once(site: Site, chance: random.Random, ranks: int) -> int:
    """Gives the last checkpoint that was announced. A third of the starts keep to one file,
    and half of the kills wait for a write to begin."""
    job = JOB | {"checkpoint": {"every": "1ms", "files": chance.choice([0, 1, ranks])}}
    with site.running(job, ranks, "--resume") as run:
        first = run.next_checkpoint()
        processes = run.ranks()
        time.sleep(chance.uniform(0, 3 * first.seconds))
        if chance.random() < 0.5:
            while not has_draft(site) and run.process.poll() is None:
                time.sleep(2e-4)
        log = run.kill(processes if chance.random() < 0.5 else [chance.choice(processes)])
    return max([first.generation, *(int(found[1]) for found in CHECKPOINT.finditer(log))])


def kills(site: Site, count: int, seed: int) -> Entry:
    chance = random.Random(seed)
    ranks, in_a_write, reached = 0, 0, 0
    for _ in range(count):
        ranks = chance.choice([each for each in range(1, MOST_RANKS + 1) if each != ranks])
        announced = kill_once(site, chance, ranks)
        in_a_write += has_draft(site)
        if (reached := site.show()["generations"]) < announced:
            raise SkerryError(f"generation {announced} was announced, but only {reached} is saved")
    digests = []
    for start in ("--resume", "--force"):
        site.run(JOB, reached + 1, start)
        digests.append(site.show()["digest"])
        left = {path.name for path in site.folder.iterdir()} - {"job.yaml", site.result.name}
        if left:
            raise SkerryError(f"the finished run has left {', '.join(sorted(left))}")
    if digests[0] != digests[1]:
        raise SkerryError(f"the killed run has digest {digests[0]}, and not {digests[1]}")
    return {"kills": count, "in_a_write": in_a_write, "generations": reached, "digest": digests[0]}
