"""Runs skerry-study, writes tables of runs for it, and reads what it reports."""

import csv
import re
import signal
import sys
from collections import namedtuple
from pathlib import Path

import pytest
from skerry.study import cli, slurm, table

from support.driver import ENVIRONMENT, ROOT, SKERRY

TOOL = ROOT / "tools" / "skerry-study"
JOB = """\
problem: {formula: "x * y - x", inputs: {x: [-2, 2], y: [-3, 3]}, rows: 40, test: 0.25}
genome: {linear_scaling: false, fit_constants: false}
islands: {demes: 4, size: 16, interval: 2}
stop: {generations: 5}
backend: cpu
"""
Done = namedtuple("Done", "status out err")


@pytest.fixture
def tool(tmp_path, monkeypatch, capsys):
    """Calls the tool in this process, which saves loading its libraries each time."""
    monkeypatch.chdir(tmp_path)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    slurm.configuration.cache_clear()
    Path("job.yaml").write_text(JOB)

    def call(verb, *words):
        own = ["--skerry", SKERRY] if verb in ("run", "status") else []
        monkeypatch.setattr(sys, "argv", [str(TOOL), verb, *map(str, [*own, *words])])
        return Done(cli.main(), *capsys.readouterr())

    return call


def study(text, job="job: job.yaml\n"):
    Path("s.yaml").write_text(job + text)
    return "s.yaml"


def rows_of(path="s.study/runs.csv"):
    with open(path) as file:
        return list(csv.DictReader(file))


def run(seconds=1.0, **cells):
    """In names, __ stands for a dot."""
    plain = {"study": "s", "machine": "m", "status": "finished", "digest": "0" * 16, "search": "x"}
    plain |= dict.fromkeys(["ranks", "threads", "seed", "repeat", "generations", "fitness"], 1)
    plain |= {"wait_share": 0, "transfer_share": 0, "gp_ops": 1e9, "device": "cpu"}
    times = {"seconds_evolve": seconds, "seconds_total": seconds + 1}
    return plain | times | {name.replace("__", "."): cell for name, cell in cells.items()}


def write(rows):
    columns = dict.fromkeys([*table.COLUMNS, *rows[0]])
    with open("runs.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, columns)
        writer.writeheader()
        writer.writerows(row | {"run": f"h{place}"} for place, row in enumerate(rows))


def lines_under(done, heading, place=0):
    """Of a table after that heading, each as its cells by column."""
    assert done.status == 0, done.err
    tables = re.findall(r"(?m)(?:^\|.*\n)+", done.out.split(heading)[1])
    names, _, *lines = (re.split(r" *\| *", line)[1:-1] for line in tables[place].splitlines())
    return [dict(zip(names, line, strict=True)) for line in lines]
