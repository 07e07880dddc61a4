"""The part `mixed`: spaces with choices and integers, beside Optuna's TPE."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..figures import Entry, significant
from . import mixed_problems
from .runs import Point, Setup

BUDGET = 500


def by_skerry(setup: Setup, family: str, instance: int) -> float:
    run = [sys.executable, "-SI", mixed_problems.__file__, family, str(instance)]
    problem = {"type": "command", "run": run, "confirm": False}
    problem["parameters"] = mixed_problems.problem(family, instance)[0]
    return float(setup.run({"problem": problem}, BUDGET, instance)["best"]["fitness"])


def suggest(trial: Any, name: str, kind: Any) -> Any:
    if isinstance(kind, list):
        return trial.suggest_float(name, *kind)
    if "choice" in kind:
        return trial.suggest_categorical(name, kind["choice"])
    if "integer" in kind:
        return trial.suggest_int(name, *kind["integer"], log="log" in kind)
    return trial.suggest_float(name, *kind["log"], log=True)


def by_optuna(_: Setup, family: str, instance: int) -> float:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    space, function = mixed_problems.problem(family, instance)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=instance))
    study.optimize(
        lambda trial: function({name: suggest(trial, name, kind) for name, kind in space.items()}),
        n_trials=BUDGET,
    )
    return float(study.best_value)


def measure(setup: Setup, solver: str, family: str) -> Entry:
    solve = by_skerry if solver == "skerry" else by_optuna
    return {"best": [significant(solve(setup, family, i)) for i in setup.instances]}


def plan(setup: Setup) -> Iterator[Point]:
    for family in mixed_problems.FAMILIES:
        for solver in ("skerry", "optuna"):
            yield family, solver, partial(measure, setup, solver, family)
