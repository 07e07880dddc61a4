"""The main loop of a peer's process, whose arguments are a number of seeds and resolved jobs."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from ..figures import Entry

ENOUGH_SECONDS = 5  # a job that has taken this long gets no more seeds


def serve(evolve: Callable[[Entry, int], Entry], warm_up: Callable[[Entry], None]) -> None:
    """Prints a line of JSON for each job, with either its `seeds` or a `failure`."""
    seeds = int(sys.argv[1])
    for path in map(Path, sys.argv[2:]):
        job = yaml.safe_load(path.read_text())
        runs: list[Entry] = []
        answer: Entry = {"seeds": runs}
        try:
            warm_up(job)
            start = time.perf_counter()
            while len(runs) < seeds and time.perf_counter() - start < ENOUGH_SECONDS:
                runs.append(evolve(job, len(runs) + 1))
        except (AssertionError, RuntimeError, ValueError) as failure:
            answer = {"failure": f"{type(failure).__name__}: {failure}"}
        print(json.dumps({"point": path.stem} | answer), flush=True)
