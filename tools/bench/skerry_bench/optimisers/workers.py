"""The part `workers`: how busy 32 workers are, with default settings, when evaluations fail."""

from collections.abc import Iterator
from functools import partial

from ..figures import Entry, significant
from .runs import Point, Setup

WORKERS, TIMEOUT = 32, "5s"
LONGEST = 500_000  # microseconds. Shorter evaluations would measure how fast processes start
BUDGETS = [1_000, 3_000, 10_000]


def measure(setup: Setup, budget: int) -> Entry:
    problem = {
        "type": "command",
        "run": [setup.compile("simulator"), str(LONGEST)],
        "parameters": {f"x{i}": [-5, 10] for i in range(10)},
        "workers": WORKERS,
        "timeout": TIMEOUT,
    }
    runs = [setup.run({"problem": problem}, budget, seed) for seed in setup.instances]
    counts = ["busy", "answered", "crashes", "timeouts"]
    return {name: [significant(run["workers"][name]) for run in runs] for name in counts} | {
        "best": [significant(run["best"]["fitness"]) for run in runs]
    }


def plan(setup: Setup) -> Iterator[Point]:
    for budget in BUDGETS:
        yield f"{budget} evaluations", "skerry", partial(measure, setup, budget)
