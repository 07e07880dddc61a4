"""Results of runs that never were: on GPUs, on a thousand ranks, or held up for a known reason."""

import math
import re
import shutil

import h5py
import numpy as np

from support.driver import ROOT
from support.editing import edited

KINDS = "breed score copy donate wait receive advance save improve record collect".split()
INTERVAL = 3  # as in the job that is borrowed


def put(file, name, values):
    if name in file:
        del file[name]
    is_text = isinstance(values, list) and isinstance(values[0], str)
    file.create_dataset(name, data=values, dtype=h5py.string_dtype() if is_text else None)


def set_key(file, key, value):
    file.attrs["job"] = re.sub(rf"(?m)^( *{key}): .*", rf"\1: {value}", file.attrs["job"])


def torus(demes):
    columns = demes // max(n for n in range(1, math.isqrt(demes) + 1) if demes % n == 0)
    own = np.arange(demes)
    right, below = own - own % columns + (own + 1) % columns, (own + columns) % demes
    pairs = np.concatenate([np.column_stack([own, right]), np.column_stack([own, below])])
    pairs = np.unique(np.concatenate([pairs, pairs[:, ::-1]]), axis=0)
    return pairs[pairs[:, 0] != pairs[:, 1]].astype(np.uint32)


class Simulation:
    """Each rank takes all its demes through an epoch at once, when their donors allow."""

    def __init__(self, rank_of, edges, gpu):
        self.rank_of, self.edges, self.gpu = rank_of, edges, gpu
        self.now = np.zeros(rank_of.max() + 1)
        self.spans = []

    def note(self, kind, start, end, generation, on_device=False, deme=-1, rank=None):
        rank = np.arange(len(self.now)) if rank is None else rank
        columns = np.broadcast_arrays(
            rank, KINDS.index(kind), start, end, generation, deme, on_device
        )
        self.spans.append(np.column_stack(columns)[end > start])

    def spend(self, kind, seconds, generation, on_device=False):
        self.note(kind, self.now, self.now + seconds, generation, on_device)
        self.now = self.now + seconds

    def await_donors(self, latency, naive, generation):
        donor, receiver = self.rank_of[self.edges].T
        ready = np.full_like(self.now, self.now.max() + latency) if naive else self.now.copy()
        np.maximum.at(ready, receiver, self.now[donor] + latency * (donor != receiver))
        self.spend("wait", ready - self.now, generation)

    def run_epoch(self, done, pace, stages):
        start = self.now
        if done:
            self.spend("receive", 0.02 * pace, done, self.gpu)
        for generation in range(done + 1, done + INTERVAL + 1):
            for kind, share in stages.items():
                self.spend(kind, share * pace, generation, self.gpu)
        legs = (start[self.rank_of], self.now[self.rank_of], generation, self.gpu)
        self.note("advance", *legs, np.arange(len(self.rank_of)), self.rank_of)
        if self.gpu:  # two streams, whose copies overlap without nesting
            self.note("copy", self.now - 0.1 * pace, self.now + 0.05 * pace, generation, True)
            self.note("copy", self.now - 0.15 * pace, self.now - 0.05 * pace, generation, True)

    def write(self, file):
        spans = np.concatenate(self.spans)
        spans = spans[np.argsort(spans[:, 0], kind="stable")]
        types = {"rank": "u4", "kind": "u4", "start": "f8", "end": "f8", "generation": "u4"}
        for column, (name, kind) in zip(
            spans.T, (types | {"deme": "i4", "on_device": "u4"}).items(), strict=True
        ):
            put(file, f"timeline/{name}", column.astype(kind))
        whole, seconds = spans[spans[:, 5] < 0], np.zeros((len(self.now), len(KINDS)))
        np.add.at(seconds, tuple(whole[:, :2].T.astype(int)), whole[:, 3] - whole[:, 2])
        put(file, "timeline/seconds", seconds)
        put(file, "timeline/kinds", KINDS)
        put(file, "timeline/dropped", np.zeros(len(self.now), "u8"))
        return seconds[0, KINDS.index("save")]


def make_up(
    path,
    demes=(2, 2, 2, 2),
    *,
    edges=None,
    epochs=8,
    stages=None,
    slowness=1,
    work=1,
    in_turn=1,
    latency=0,
    naive=False,
    gpu=False,
    gap=0,
    save=0,
    collect=0,
    start_up=0,
):
    """`demes`, `slowness` and `work` are for each rank. A deme's generation takes a millisecond,
    and one rank in each epoch takes `in_turn` times as long. The rest are seconds in each epoch."""
    ranks, rank_of = len(demes), np.repeat(np.arange(len(demes)), demes)
    edges = torus(len(rank_of)) if edges is None else np.array(edges, "u4").reshape(-1, 2)
    run = Simulation(rank_of, edges, gpu)
    pace = 1e-3 * np.array(demes) * slowness * work
    for epoch in range(epochs):
        done, turn = epoch * INTERVAL, np.where(np.arange(ranks) == epoch % ranks, in_turn, 1)
        run.run_epoch(done, pace * turn, stages or {"breed": 0.2, "score": 0.8})
        run.now = run.now + gap
        run.spend("collect", collect * (np.arange(ranks) == 0), done + INTERVAL)
        run.await_donors(latency, naive or epoch == epochs - 1, done + INTERVAL)
        run.spend("save", save, done + INTERVAL)
    shutil.copy(ROOT / "tests" / "formats" / "format-2-fitted.h5", path)
    with edited(path) as file:
        del file["demes"]
        saving, wall = run.write(file), run.now.max()
        file["seconds"].attrs.update(total=wall + start_up, evolve=wall - saving, save=saving)
        file.attrs.update(ranks=ranks, generations=epochs * INTERVAL)
        set_key(file, "demes", len(rank_of))
        set_key(file, "transfer", "naive" if naive else "smart")
        put(file, "islands/rank", rank_of.astype("u4"))
        put(file, "islands/edges", edges)
        put(file, "ranks/host", [f"node{rank // 2}" for rank in range(ranks)])
        put(file, "ranks/cores", [str(rank % 2) for rank in range(ranks)])
        put(file, "ranks/engine", ["GPU 0 (H100)" if gpu else "CPU, 1 thread"] * ranks)
        put(file, "ranks/gpu_uuid", [f"GPU-{rank}" * gpu for rank in range(ranks)])
        generations = np.arange(1, epochs * INTERVAL + 1)
        best = (1 + np.arange(len(rank_of)) % 7) / generations[:, None] ** 2
        ones = np.ones_like(best)
        put(file, "fitness/generation", generations.astype("u4"))
        put(
            file, "fitness/seconds", ones * (wall - saving) * generations[:, None] / generations[-1]
        )
        put(file, "fitness/gp_ops", ones * (work * np.ones(ranks))[rank_of])
        for name, values in {
            "best": best,
            "mean": 2 * best,
            "size": ones,
            "diversity": ones,
        }.items():
            put(file, f"fitness/{name}", values)
    return path


def resume(file):
    """Makes a run the second of two starts that were alike."""
    generations, seconds = int(file.attrs["generations"]), file["seconds"].attrs
    file["timeline/generation"][:] += generations
    file["fitness/generation"][:] *= 2
    file["fitness/seconds"][:] *= 2
    file.attrs["generations"] = 2 * generations
    seconds.update({key: 2 * each for key, each in seconds.items()})
