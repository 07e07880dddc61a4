"""What every result says of its run and its solutions."""

import copy
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import yaml

from ..words import list_start, named_values, rows_start, text
from .constants import read_form
from .datasets import (
    Array,
    attributes,
    measures,
    numbers,
    packed_texts,
    problem_names,
    target_groups,
    texts,
)
from .legacy import FORMER_ROOT
from .trade_offs import TradeOffs
from .workers import read_workers

LONGEST_LIST = 1200  # characters
MOST_ROWS = 64
NOT_THE_PROBLEM = ("problem.data", "problem.workers", "problem.timeout")


@dataclass(frozen=True)
class Model:
    size: int
    fitness: float
    solution: str


class Summary:
    def __init__(self, file: Any) -> None:
        self.root = root = FORMER_ROOT | attributes(file, "/")
        self.format = int(root["format_version"])
        self.version, self.digest = text(root["skerry_version"]), text(root["digest"])
        self.fingerprint = text(root["fingerprint"])
        self.status, self.stopped_by = text(root["status"]), text(root["stopped_by"])
        self.backend, self.math = text(root["backend"]), text(root["math"])
        self.generations, self.ranks = int(root["generations"]), int(root["ranks"])
        self.evaluations, self.gp_ops = int(root["evaluations"]), float(root["gp_ops"])
        self.job = text(root["job"])
        self.settings = read_settings(self.job)
        self.maximises = text(root["goal"]) == "maximise"
        form = text(root["solutions"])
        self.has_lists = form in ("lists", "maps")  # a map is a list whose values have names
        self.parameters = named_values(file["best"].attrs["solution"]) if form == "maps" else {}
        self.has_species = self.setting("genome.type") == "proportions"
        self._read_answer(file)
        self.details = measures(file, "details")
        self.workers = read_workers(file)
        self.target_met = measures(file, "target_met").get("generation")
        self.total, self.evolve, self.save = (
            float(file["seconds"].attrs[key]) for key in ("total", "evolve", "save")
        )
        self.trade_offs = None
        if "front" in file and self.has_lists:
            self.trade_offs = TradeOffs(file["front"], self._goals(), form == "maps")
        self.target = text(", ".join(problem_names(file)[1]))
        self.classes = [*map(text, packed_texts(file, "problem/classes"))]
        # Its targets are then the outputs of one program, and have no fronts or demes of their own.
        self.is_joint = "targets" in file and "best/genes" in file
        self.targets: list[Summary] = []  # if each has its own answer
        self.subproblems = 1  # that have demes of their own
        self.targets = [*map(self._of_target, target_groups(file))]
        parts = problem_names(file)[1] if "problem/time" in file else self.targets
        self.subproblems = 1 if self.is_joint else max(len(parts), 1)

    def _read_answer(self, group: Any) -> None:
        """All that differs from one target to another. `group` is the file, or a target's."""
        best = group["best"].attrs
        self.fitness_name = text(best["fitness_name"])
        whole = best["solution"]
        solution = list_start(whole, LONGEST_LIST) if self.has_lists else text(whole)
        if self.has_species:
            solution = rows_start(whole, MOST_ROWS)
        self.best = Model(int(best["size"]), float(best["fitness"]), solution)
        self.form = read_form(group["best"])
        self.caveat = text(best.get("caveat", ""))  # why the answer is to be doubted
        self.train, self.test = measures(group, "train"), measures(group, "test")
        self.estimate = measures(group, "estimate")
        self.front = read_front(group["front"]) if "front" in group and not self.has_lists else []
        self.chosen = int(group["front"].attrs["chosen"]) if self.front else None

    def _of_target(self, group: Any) -> "Summary":
        alone = copy.copy(self)
        alone.target = text(group.attrs["name"])
        alone._read_answer(group)
        return alone

    def setting(self, key: str) -> str:
        """A key of the resolved job, such as `islands.size`; empty if it has none."""
        return self.settings.get(key, "")

    def _goals(self) -> list[str]:
        """The words of `problem.goal`, which may be one, a list or a map."""
        goals = (
            value for key, value in self.settings.items() if f"{key}.".startswith("problem.goal.")
        )
        return re.findall(r"\w+", " ".join(goals))

    @property
    def has_constraints(self) -> bool:
        return self.setting("problem.constraints") not in ("", "0")

    @property
    def has_one_deme(self) -> bool:
        return self.setting("islands.demes") == "1" and self.subproblems == 1

    @property
    def is_infeasible(self) -> bool:
        return self.has_constraints and "violation" in self.details

    @property
    def better(self) -> np.ufunc:
        """The better of two fitnesses, of which NaN is the worst."""
        return np.fmax if self.maximises else np.fmin

    def overall(self, bests: Array) -> Array:
        """From a column for each deme, the run's best fitness: that of its worst target."""
        if self.subproblems == 1:
            return np.asarray(self.better.reduce(bests, axis=1))
        each = self.better.reduce(bests.reshape(len(bests), self.subproblems, -1), axis=2)
        return np.asarray(each.max(axis=1))

    @property
    def problem(self) -> tuple[str, ...]:
        """The same for runs whose fitnesses compare. Only a file's contents count, not its name."""
        keys = [key for key in self.settings if key.startswith("problem.") and self.has_lists]
        settings = (f"{key}: {self.settings[key]}" for key in keys if key not in NOT_THE_PROBLEM)
        return self.fingerprint, self.fitness_name, *settings


def read_settings(job: str) -> dict[str, str]:
    """Every value stays the text that it was: to YAML 1.1, a column named `no` would be False."""

    def flatten(node: Any, path: str) -> dict[str, str]:
        if not isinstance(node, dict):
            return {path: spell(node)}
        parts = (flatten(value, f"{path}.{key}".lstrip(".")) for key, value in node.items())
        return {key: value for part in parts for key, value in part.items()}

    def spell(node: Any) -> str:
        if isinstance(node, dict):
            return (
                "{" + ", ".join(f"{text(key)}: {spell(each)}" for key, each in node.items()) + "}"
            )
        return f"[{', '.join(map(spell, node))}]" if isinstance(node, list) else text(node)

    try:
        tree = yaml.load(job, yaml.BaseLoader)
    except yaml.YAMLError as failure:
        raise ValueError("the job is not YAML") from failure
    return {text(key): value for key, value in flatten(tree, "").items()}


def read_front(group: Any) -> list[Model]:
    sizes = numbers(group, "size", None).tolist()
    fitness = numbers(group, "fitness", len(sizes)).tolist()
    return list(map(Model, sizes, fitness, texts(group, "solution", len(sizes))))
