"""The problems, each with Skerry's defaults but for its number of demes."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ..accuracy.equations import equations, sample

TAI40A = 3139370  # the best known cost
LAW_ROWS = 128

# The words of a command, and the fitness for a target of the ladder
Command = tuple[list[str], Callable[[float], float]]


@dataclass(frozen=True)
class Case:
    family: str
    name: str
    generations: int  # the limit, for the fewest demes
    ladder: Sequence[float]  # of targets, from the easiest
    prepare: Callable[[Path, int], Command]  # in a folder, for a seed


def run_of(job: dict[str, object], folder: Path) -> list[str]:
    (folder / "job.yaml").write_text(json.dumps(job))
    return ["run", "job.yaml"]


def law(data: Path, name: str, folder: Path, seed: int) -> Command:
    """A target is the root mean square of the errors, over that of the values."""
    formula, ranges = equations(data)[name]
    rows = sample(formula, ranges, seed)[:LAW_ROWS]
    np.savetxt(folder / "law.csv", rows, "%.17g", ",", header=",".join([*ranges, "f"]), comments="")
    square = float(np.mean(rows[:, -1] ** 2))
    return ["fit", "law.csv", "--set", "islands.size=64"], lambda error: square * error**2


def bbob(plugin: Path, function: int, folder: Path, seed: int) -> Command:
    """A target is the excess over the optimum, and each seed has its own instance."""
    space = {"genes": 40, "bounds": [-5, 5]}
    problem = {"type": "plugin", "library": str(plugin), "options": [function, seed], **space}
    return run_of({"problem": problem, "selection": {"method": "cmaes"}}, folder), float


def qap(data: Path, folder: Path, _seed: int) -> Command:
    """A target is the excess over the best known cost, in per cent."""
    job: dict[str, object] = {"problem": {"type": "qap", "data": str(data / "qap/tai40a.dat")}}
    return run_of(job, folder), lambda excess: TAI40A * (1 + excess / 100)


def all_cases(data: Path, laws: Sequence[str], plugin: Path) -> list[Case]:
    standard = [10 ** (step / 5) for step in range(15, -41, -1)]
    return [
        *(Case("laws", name, 2000, [1e-5], partial(law, data, name)) for name in laws),
        *(Case("bbob", f"f{f}", 4000, standard, partial(bbob, plugin, f)) for f in range(15, 25)),
        Case("qap", "tai40a", 200, [step / 10 for step in range(20, -1, -1)], partial(qap, data)),
    ]
