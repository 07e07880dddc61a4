"""What each deme of a run cost in each generation, from its result."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from skerry.integrity import BadResult, open_checked

Floats = NDArray[np.float64]


class BadInput(Exception):
    pass


@dataclass
class Batch:
    """Some demes that went through some generations together."""

    demes: list[int]
    generations: slice  # from 0
    receives: bool
    seconds: float


@dataclass
class Run:
    path: Path
    job: dict[str, Any]
    ranks: int
    engine: str
    on_device: bool
    evolve: float
    whole: bool  # whether the batches cover the run
    deme_work: float
    donation_bytes: float
    gp_ops: Floats  # generations by demes, as far as the timeline goes; 0 without programs
    batches: list[Batch]

    def terms(self, batch: Batch) -> Floats:
        """What a batch's time is a sum of: see Model."""
        generations, demes = batch.generations.stop - batch.generations.start, len(batch.demes)
        work = self.gp_ops[batch.generations, batch.demes].sum()
        return np.array([generations, batch.receives, generations * demes, work], float)


def read_batches(file: Any, interval: int) -> tuple[list[Batch], int]:
    """They end at the last generation that every deme is seen to reach, which it also gives."""
    spans = {
        key: file["timeline"][key][:] for key in ("rank", "deme", "generation", "start", "end")
    }
    reached = np.zeros(len(file["islands/rank"]), int)
    batches: dict[tuple[int, float], Batch] = {}
    for i in np.flatnonzero(spans["deme"] >= 0):
        rank, deme, last, start, end = (column[i].item() for column in spans.values())
        first = int(reached[deme])
        receives = first > 0 and first % interval == 0 and len(file["islands/edges"]) > 0
        batch = Batch([], slice(first, last), receives, end - start)
        batches.setdefault((rank, start), batch).demes.append(deme)
        reached[deme] = last
    covered = int(reached.min())
    return [
        b for b in batches.values() if b.generations.start < b.generations.stop <= covered
    ], covered


def read_open(path: Path, file: Any) -> Run:
    job = yaml.load(file.attrs["job"], yaml.BaseLoader)
    if "deme_work" not in file["islands"]:
        raise BadInput(f"{path} is from an older Skerry; run its job again")
    if "workers" in file:
        raise BadInput(
            f"{path} is of a slow problem, whose time goes to workers, and those are not "
            "simulated; skerry-report says how busy they were"
        )
    if (ranks := int(file.attrs["ranks"])) > (demes := len(file["islands/rank"])):
        raise BadInput(
            f"{path} ran on {ranks} ranks, and those that help with a deme are not simulated; give "
            f"a run with no more ranks than demes, of which it has {demes}"
        )
    if "/" in job["islands"]["topology"]:
        raise BadInput(f"{path} has a topology file, which has one size; give a run on a named one")
    if file.attrs["backend"] == "mixed":
        raise BadInput(f"{path} ran on both CPUs and GPUs; give a run on one kind")
    if "weights" in file["islands"] and np.ptp(file["islands/weights"][:]) > 0:
        raise BadInput(f"{path} was placed by weights; give a run on equal ranks")
    batches, covered = read_batches(file, int(float(job["islands"]["interval"])))
    recorded = file["fitness/generation"][:covered]
    if file["timeline/generation"][:].min() > 0:
        raise BadInput(f"{path} was resumed, so its timeline lacks the start")
    if covered == 0 or not np.array_equal(recorded, np.arange(covered) + 1):
        raise BadInput(f"{path} is too long or too wide to have a whole record; give a shorter run")
    return Run(
        path,
        job,
        ranks,
        file["ranks/engine"].asstr()[0],
        file.attrs["backend"] == "cuda",
        float(file["seconds"].attrs["evolve"]),
        covered == file.attrs["generations"],
        float(file["islands/deme_work"][0]),
        float(file["islands/donation_bytes"][0]),
        file["fitness/gp_ops"][:covered],
        batches,
    )


def read(path: Path) -> Run:
    try:
        with open_checked(path) as file:
            return read_open(path, file)
    except BadResult as failure:
        raise BadInput(f"{path} {failure}") from failure
    except (OSError, KeyError, TypeError, ValueError, yaml.YAMLError) as failure:
        cause = getattr(failure, "strerror", None) or "it is not a whole result"
        raise BadInput(f"cannot read {path}: {cause}") from failure


@dataclass
class Model:
    """A batch's seconds, by least squares. It only shares measured times out among their demes,
    and says what part of them a batch of another size would also pay."""

    each_generation: float
    each_epoch: float
    each_deme: float  # and generation
    each_gp_op: float
    error: float  # the root mean square, as a share of a batch's time

    def costs(self, run: Run) -> Floats:
        """Seconds, by generation and deme."""
        costs = self.each_deme + self.each_gp_op * run.gp_ops + 1e-15
        for batch in run.batches:
            fixed = run.terms(batch)[:2] @ [self.each_generation, self.each_epoch]
            shares = costs[batch.generations, batch.demes]
            left = max(batch.seconds - float(fixed), 0)
            costs[batch.generations, batch.demes] = shares * left / shares.sum()
        return costs


def fit(runs: list[Run]) -> Model:
    """First generations create their demes, and so are left out. A cost for the batch as a whole
    can be told only on a device, from batches of several sizes."""
    batches = [(run, b) for run in runs for b in run.batches if b.generations.start > 0]
    if len(batches) < 4:
        raise BadInput(f"{runs[0].path} is too short to tell what its demes cost")
    terms = np.array([run.terms(batch) / batch.seconds for run, batch in batches])
    if not runs[0].on_device or len({len(batch.demes) for _, batch in batches}) == 1:
        terms[:, :2] = 0
    from scipy.optimize import nnls  # which takes a while, and a refusal does without

    scales = np.maximum(terms.max(axis=0), 1e-300)
    scaled, residual = nnls(terms / scales, np.ones(len(terms)))
    generation, epoch, deme, gp_op = scaled / scales
    return Model(generation, epoch, deme, gp_op, residual / np.sqrt(len(terms)))
