"""The part `tour`: kroA100, through a plug-in with the defaults."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ..figures import Entry
from .runs import Point, Setup

SHORTEST, BUDGET = 21_282, 2_000_000


def measure(setup: Setup, path: Path) -> Entry:
    towns = re.findall(r"^ *\d+ +(\d+) +(\d+) *$", path.read_text(), re.MULTILINE)
    places = [int(word) for town in towns for word in town]
    problem = {"type": "plugin", "genes": len(places) // 2, "options": places}
    problem["library"] = setup.compile("tour", "-shared", "-fPIC")
    job = {"problem": problem, "genome": {"type": "permutation"}}
    lengths = [setup.run(job, BUDGET, seed)["best"]["fitness"] for seed in setup.instances]
    return {"per_cent_over": [round(100 * (length / SHORTEST - 1), 2) for length in lengths]}


def plan(setup: Setup) -> Iterator[Point]:
    if setup.tour:
        yield f"kroA100, {BUDGET} evaluations", "skerry", partial(measure, setup, setup.tour)
