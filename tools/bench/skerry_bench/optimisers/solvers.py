"""The optimisers that are compared. Each calls a trial's function until its budget is spent."""

import ctypes
import json
import random
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skerry.errors import SkerryError

BOUND = 5
TARGETS = [10 ** (2 - step / 5) for step in range(51)]  # of the excess over the optimum


@dataclass
class Trial:
    """One run on one function. Evaluations beyond the budget do not count."""

    function: Callable[[Sequence[float]], float]
    optimum: float
    dimensions: int
    budget: int
    seed: int
    spent: int = 0
    excess: float = float("inf")

    def __call__(self, x: Sequence[float]) -> float:
        value = self.function(x)
        self.spent += 1
        if self.spent <= self.budget:
            self.excess = min(self.excess, value - self.optimum)
        return value

    def share(self) -> float:
        """Of the targets, those that it has reached."""
        return sum(self.excess <= target for target in TARGETS) / len(TARGETS)


class Scoring(ctypes.Structure):
    """The start of sk_scoring, in skerry/plugin.h."""

    _fields_ = (
        ("setup", ctypes.c_void_p),
        ("count", ctypes.c_uint32),
        ("stride", ctypes.c_size_t),
        ("genes", ctypes.c_void_p),
        ("seeds", ctypes.c_void_p),
        ("values", ctypes.POINTER(ctypes.c_double)),
    )


SCORE_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(Scoring))


class Library:
    """Skerry in this process, since starting a worker would take longer than a trial does."""

    FORCE = 1

    def __init__(self, path: Path, settings: Sequence[str]) -> None:
        self.calls = ctypes.CDLL(str(path))
        self.calls.sk_outcome_message.restype = ctypes.c_char_p
        self.gene: Any = ctypes.c_double if "genome.type=float64" in settings else ctypes.c_float
        self.settings = (ctypes.c_char_p * (len(settings) + 1))(*map(str.encode, settings), None)

    def __call__(self, trial: Trial) -> None:
        point = self.gene * trial.dimensions

        def score(_state: int, pointer: Any) -> int:
            batch = pointer.contents
            for i in range(batch.count):
                batch.values[i] = trial(point.from_address(batch.genes + i * batch.stride)[:])
            return 0

        problem = {"genes": trial.dimensions, "bounds": [-BOUND, BOUND], "slow": True}
        job = {
            "seed": trial.seed,
            "problem": {"type": "plugin"} | problem,
            "stop": {"evaluations": trial.budget, "target": trial.optimum + TARGETS[-1] / 2},
            "backend": "cpu",
        }
        outcome = ctypes.c_void_p()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "job.yaml"
            path.write_text(json.dumps(job))
            status = self.calls.sk_run_job_with(
                ctypes.byref(ctypes.c_char.in_dll(self.calls, "ompi_mpi_comm_null")),
                *(bytes(path), self.settings, bytes(path.with_suffix(".h5")), self.FORCE),
                *(SCORE_FUNCTION(score), None, ctypes.byref(outcome)),
            )
        message = self.calls.sk_outcome_message(outcome).decode()
        self.calls.sk_outcome_free(outcome)
        if status:
            raise SkerryError(message)


def bipop(trial: Trial) -> None:
    """pycma's BIPOP, from random points with a step of 2, as it is usually run on BBOB."""
    import cma

    draws = random.Random(trial.seed)
    options = {
        "bounds": [-BOUND, BOUND],
        "maxfevals": trial.budget,
        "ftarget": trial.optimum + TARGETS[-1] / 2,
        "seed": trial.seed,
        "verbose": -9,
    }

    def start() -> list[float]:
        return [draws.uniform(1 - BOUND, BOUND - 1) for _ in range(trial.dimensions)]

    cma.fmin2(trial, start, 2, options, restarts=9, bipop=True)


def by_pygmo(trial: Trial) -> None:
    """Its self-adaptive differential evolution, with a population of 20."""
    import pygmo

    class Problem:
        def fitness(self, x: Sequence[float]) -> list[float]:
            return [trial(x)]

        def get_bounds(self) -> tuple[list[int], list[int]]:
            return [-BOUND] * trial.dimensions, [BOUND] * trial.dimensions

    search = pygmo.algorithm(pygmo.sade(trial.budget // 20, ftol=0, xtol=0, seed=trial.seed))
    search.evolve(pygmo.population(Problem(), 20, seed=trial.seed))


def by_pymoo(trial: Trial) -> None:
    """Its differential evolution, with its defaults. Its CMA-ES is pycma's."""
    from pymoo.algorithms.soo.nonconvex.de import DE
    from pymoo.optimize import minimize
    from pymoo.problems.functional import FunctionalProblem

    problem = FunctionalProblem(trial.dimensions, trial.__call__, xl=-BOUND, xu=BOUND)
    minimize(problem, DE(), ("n_eval", trial.budget), seed=trial.seed)


def by_optuna(trial: Trial) -> None:
    """Its default, TPE."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    names = [f"x{i}" for i in range(trial.dimensions)]
    optuna.create_study(sampler=optuna.samplers.TPESampler(seed=trial.seed)).optimize(
        lambda asked: trial([asked.suggest_float(name, -BOUND, BOUND) for name in names]),
        n_trials=trial.budget,
    )
