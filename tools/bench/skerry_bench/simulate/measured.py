"""What each deme of a run cost in each generation, from its result."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from skerry.errors import SkerryInputError
from skerry.reader.file import ResultFile, open_result
from skerry.reader.integrity import reading
from skerry.reader.timeline import advances_in

Floats = NDArray[np.float64]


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
    settings: dict[str, str]  # the resolved job, by keys such as islands.size
    ranks: int
    engine: str
    on_device: bool
    evolve: float
    whole: bool  # whether the batches cover the run, and no deme moved
    deme_work: float
    donation_bytes: float
    deme_bytes: float  # of a deme's state
    answer_bytes: float  # of that, its best and its front
    outside: float  # the seconds before and after its generations
    gp_ops: Floats  # generations by demes, as far as the timeline goes; 0 without programs
    batches: list[Batch]

    def terms(self, batch: Batch) -> Floats:
        """What a batch's time is a sum of: see Model."""
        generations, demes = batch.generations.stop - batch.generations.start, len(batch.demes)
        work = self.gp_ops[batch.generations, batch.demes].sum()
        return np.array([generations, batch.receives, generations * demes, work], float)


def read_batches(result: ResultFile) -> tuple[list[Batch], int]:
    """They end at the last generation that every deme is seen to reach, which it also gives."""
    timeline, islands = result.timed
    spans = advances_in(timeline.spans(range(timeline.ranks)))
    spans = spans[spans["end"] <= timeline.gaps(range(timeline.ranks))[:, 0].min(initial=np.inf)]
    spans = spans[np.argsort(spans["generation"], kind="stable")]  # a deme may have changed ranks
    reached = np.zeros(islands.demes, int)
    batches: dict[tuple[int, float], Batch] = {}
    for rank, deme, last, start, end in spans[
        ["rank", "deme", "generation", "start", "end"]
    ].tolist():
        first = int(reached[deme])
        receives = first > 0 and first % result.interval == 0 and len(islands.edges) > 0
        batch = Batch([], slice(first, last), receives, end - start)
        batches.setdefault((rank, start), batch).demes.append(deme)
        reached[deme] = last
    covered = int(reached.min())
    whole = [b for b in batches.values() if b.generations.start < b.generations.stop <= covered]
    return whole, covered


def bytes_of_a_deme(result: ResultFile, prefixes: tuple[str, ...]) -> float:
    arrays = result.hdf5["demes"].items()
    return float(
        sum(array.nbytes / len(array) for name, array in arrays if name.startswith(prefixes))
    )


def read_open(path: Path, result: ResultFile) -> Run:
    run, history, islands = result.summary, result.history, result.islands
    if not (history and islands and result.timeline):
        raise SkerryInputError(f"cannot read {path}: it is not a whole result")
    if "islands/deme_work" not in result.hdf5:
        raise SkerryInputError(f"{path} is from an older Skerry; run its job again")
    if run.workers:
        raise SkerryInputError(
            f"{path} is of a slow problem, whose time goes to workers, and those are not "
            "simulated; skerry-report says how busy they were"
        )
    if run.ranks > islands.demes:
        raise SkerryInputError(
            f"{path} ran on {run.ranks} ranks, and those that help with a deme are not simulated; "
            f"give a run with no more ranks than demes, of which it has {islands.demes}"
        )
    if "/" in run.setting("islands.topology"):
        raise SkerryInputError(
            f"{path} has a topology file, which has one size; give a run on a named one"
        )
    if run.backend == "mixed":
        raise SkerryInputError(f"{path} ran on both CPUs and GPUs; give a run on one kind")
    if islands.weights is not None and np.ptp(islands.weights) > 0:
        raise SkerryInputError(f"{path} was placed by weights; give a run on equal ranks")
    if result.timeline.resumed_from:
        raise SkerryInputError(f"{path} was resumed, so its timeline lacks the start")
    batches, covered = read_batches(result)
    if covered == 0 or not np.array_equal(history.generations[:covered], np.arange(covered) + 1):
        raise SkerryInputError(
            f"{path} is too long or too wide to have a whole record; give a shorter run"
        )
    return Run(
        path,
        run.settings,
        run.ranks,
        islands.engines[0],
        run.backend == "cuda",
        run.evolve,
        covered == run.generations and not len(islands.moves),
        float(result.hdf5["islands/deme_work"][0]),
        float(result.hdf5["islands/donation_bytes"][0]),
        bytes_of_a_deme(result, ("",)),
        bytes_of_a_deme(result, ("best_", "front_")),
        float(result.hdf5["seconds"].attrs["total"]) - run.evolve,
        history.read("gp_ops", slice(covered)),
        batches,
    )


def read(path: Path) -> Run:
    with open_result(path) as result, reading(result.path):
        return read_open(path, result)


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
        raise SkerryInputError(f"{runs[0].path} is too short to tell what its demes cost")
    terms = np.array([run.terms(batch) / batch.seconds for run, batch in batches])
    if not runs[0].on_device or len({len(batch.demes) for _, batch in batches}) == 1:
        terms[:, :2] = 0
    from scipy.optimize import nnls  # which takes a while, and a refusal does without

    scales = np.maximum(terms.max(axis=0), 1e-300)
    scaled, residual = nnls(terms / scales, np.ones(len(terms)))
    generation, epoch, deme, gp_op = scaled / scales
    return Model(generation, epoch, deme, gp_op, residual / np.sqrt(len(terms)))
