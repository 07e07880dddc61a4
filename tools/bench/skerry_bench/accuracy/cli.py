"""Measures how good the formulas of `skerry fit` are, and keeps each point in a JSON file.

Points that the file has already are skipped, so parts can run at different times and places.

tables    Every fourth row is held out. R² comes from the Python export, beside a linear model's.
operon    The same tables with pyoperon, for the same time and within the same printed size.
pmlb      PMLB's tables, split 75/25 at random by each seed, with at most 10,000 training rows.
          pmlb-operon and pmlb-boosting run the peers on the same splits.
laws      The tables behind known laws, beside each law's own form.
feynman   Fits 1,000 rows of each equation, and keeps the chosen model's SymPy export.
judge     Says which of those models recover their equations. It alone needs SymPy.
cosine    2.5382 cos(x0) + x1^2 - 0.5 on two CPU threads; the constants must be right to 1e-6.
nist      NIST's nonlinear regressions as forms, from both of their starts and from none. Constants
          must have six of the certified digits, and errors four.
forms     Generated tables of hard forms, from no starts, beside SciPy's fit from the true values.

An equation is recovered if both of these hold, as in SRBench but for the first:
1. On 1,000 fresh rows, the model as exported differs from the equation by a constant, or by a
   constant factor, to within 1e-6 of the equation's standard deviation (root mean square).
2. With its constants rounded, SymPy simplifies the difference or the ratio to a constant within
   30 s. A constant that is within 1e-5 of a small fraction times a power of pi is rounded to that,
   and any other to six digits; a term with under 1e-6 of its sum's largest factor is dropped.
With --noise, the model's decimal constants are first fitted to clean rows, and none may vanish.
With --units, each fit is given its variables' units, and every formula on its front is checked.
"""

import functools
import itertools
import json
import math
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from importlib import util
from pathlib import Path
from typing import Any

from skerry.command import Command, Parser
from skerry.errors import SkerryError
from skerry.files import write_whole

from . import forms, tables
from .equations import equations, run_cosine, run_equation
from .judge import judge
from .laws import LAWS, run_law
from .program import Point

TABLES = ["AirfoilSelfNoise.csv:Y", "Concrete.csv:Y", "Chemical-II.csv:target"]
TABLES += ["winequality-red.csv:quality"]
TABLE_PARTS = ["tables", "operon"]
# By part: what measures a point, for how many seconds, and with how many seeds.
SEARCHES: dict[str, tuple[Callable[[Any, Point], Point], int, int]] = {
    "tables": (tables.run_skerry, 10, 3),
    "operon": (tables.run_operon, 10, 3),
    "pmlb": (tables.run_skerry, 10, 5),
    "pmlb-operon": (tables.run_operon, 10, 5),
    "pmlb-boosting": (tables.run_boosting, 10, 5),
    "laws": (run_law, 5, 5),
    "feynman": (run_equation, 5, 1),
    "cosine": (run_cosine, 20, 3),
    "nist": (forms.run_nist, 30, 3),
    "forms": (forms.run_generated, 30, 3),
}
PARTS = [*SEARCHES, "judge"]


@functools.cache
def hardware() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    found = [f"{tables.CORES} cores of {names[0] if names else os.uname().machine}"]
    if shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        done = subprocess.run(query, capture_output=True, text=True)
        found += done.stdout.splitlines() if done.returncode == 0 else []
    return ", ".join(found)


MEDIANS = ["test_r2", "train_r2", "linear_test_r2", "size", "wall", "busy_cores"]
MEDIANS += ["error_ratio", "front_error_ratio"]


def plan(options: Any, part: str) -> Iterator[Point]:
    """What names each point of a part that runs a search."""
    _, seconds, seeds = SEARCHES[part]
    keys, threads, names = options.set, options.threads, options.tables
    if part.endswith("operon"):
        keys = options.operon_set
    if part.startswith("pmlb"):
        names = options.names or tables.pmlb_names(options.data)
    elif part == "laws":
        names = options.names or list(LAWS)
    elif part == "feynman":
        names = options.names or list(equations(options.data))
    elif part == "nist":
        names = options.names or forms.nist_names(options.data)
    elif part == "forms":
        names = options.names or list(forms.GENERATED)
    elif part == "cosine":
        keys, threads, names = [*keys, "backend=cpu"], threads or 2, ["cosine"]
    splits = [{"quarter": each} for each in options.quarters] if part in TABLE_PARTS else [{}]
    for seed, name, split in itertools.product(options.seeds or range(1, seeds + 1), names, splits):
        point = {"part": part, "name": name, "seed": seed} | split
        point |= {"seconds": options.seconds or seconds, "set": keys, "threads": threads}
        point |= {"noise": options.noise} if part == "feynman" else {}
        point |= {"units": options.units} if part == "feynman" else {}
        yield point | {"label": options.label}


def group_of(point: Point) -> str:
    part, name = point["part"], point["name"]
    words = [point.get("label"), part]
    if part in TABLE_PARTS:
        words += [name, f"quarter={point['quarter']}"]
    words += [name] * (part == "laws") + ["Friedman"] * ("_fri_" in name)
    words += ["bonus"] * name.startswith("test_")
    words += ["units"] * point.get("units", False)
    words += [f"{point['seconds']:g}s", *point["set"]]
    words += [f"{key}={point[key]}" for key in ("noise", "threads") if point.get(key)]
    return " ".join(filter(None, words))


def pmlb_figures(group: list[Point]) -> Point:
    """Means in which an R² below 0 counts as 0, and how far estimates are from the test's."""

    def mean(key: str) -> float:
        return round(statistics.mean(max(point[key] or 0, 0) for point in group), 4)

    tests = [-math.inf if point["test_r2"] is None else point["test_r2"] for point in group]
    pairs = list(zip(group, tests, strict=True))
    line = {"mean_test_r2": mean("test_r2"), "mean_linear_r2": mean("linear_test_r2")}
    line["far_below_linear"] = sum(test < p["linear_test_r2"] - 0.3 for p, test in pairs)
    for key in ("train_r2", "estimated_r2"):
        if key in group[0]:
            excess = statistics.median((p[key] or 0) - test for p, test in pairs)
            line[f"{key}_less_test"] = round(excess, 4)
    return line


def summary(points: list[Point]) -> dict[str, Point]:
    """Medians over seeds, where a figure that is not finite is the worst; counts of recoveries."""
    groups: dict[str, list[Point]] = {}
    for point in points:
        groups.setdefault(group_of(point), []).append(point)
    lines: dict[str, Point] = {}
    for name, group in groups.items():
        line = lines[name] = {"runs": len(group)}
        for key in MEDIANS:
            if key in group[0]:
                worst = -math.inf if key.endswith("r2") else math.inf
                median = statistics.median(worst if p[key] is None else p[key] for p in group)
                line[key] = round(median, 4) if math.isfinite(median) else None
        judged = [point["recovered"] for point in group if "recovered" in point]
        line |= {"judged": len(judged), "recovered": sum(judged)} if judged else {}
        for key in ("formulas", "break_units"):
            line |= {key: sum(point[key] for point in group)} if key in group[0] else {}
        if group[0]["part"] == "laws":
            line["on_front"] = sum(point["on_front"] for point in group)
        if group[0]["part"].startswith("pmlb"):
            line |= pmlb_figures(group)
    return lines


def parse_options() -> Any:
    parser = Parser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="a folder with regression/, pmlb/, laws/, feynman/ and nist/")
    add("-o", "--output", type=Path, required=True, help="the JSON file to add to")
    add("--parts", nargs="+", choices=PARTS, default=PARTS)
    add("--tables", nargs="+", default=TABLES, metavar="FILE:TARGET", help="numbers, with a header")
    add(
        "--quarters",
        nargs="+",
        type=int,
        choices=[1, 2, 3, 4],
        default=[4],
        help="each is a first row to hold out",
    )
    add("--equations", "--names", dest="names", nargs="+", help="of equations, laws or PMLB tables")
    add("--noise", type=float, default=0, help="for feynman: a share of the root mean square")
    add("--units", action="store_true", help="for feynman: give the fits problem.units")
    add("--label", help="kept with each point, to tell two programs apart")
    add("--jobs", type=int, default=1, help="points to measure at once; mind --threads")
    add(
        "--seeds",
        nargs="+",
        type=int,
        metavar="N",
        help="by default 3; 5 for pmlb and laws; 1 for feynman",
    )
    add("--seconds", type=float, help="by default 10; for feynman and laws, 5; for cosine, 20")
    add("--threads", type=int, help="by default all cores; for cosine, 2")
    add("--set", action="append", default=[], metavar="KEY=VALUE", help="a key of Skerry's job")
    add("--operon-set", action="append", default=[], metavar="KEY=JSON", help="one of Operon's")
    add("--skerry", type=Path, help="the program to measure")
    return parser.parse_args()


def measure_all() -> None:
    options = parse_options()
    output = options.output
    points: list[Point] = json.loads(output.read_text())["points"] if output.exists() else []

    def keep(point: Point) -> None:
        listed = ",\n".join(map(json.dumps, points))
        heading = json.dumps(summary(points), indent=1)
        write_whole(output, f'{{"summary": {heading},\n"points": [\n{listed}\n]}}\n')
        shown = ("part", "name", "seed", "size", "test_r2", "verdict", "constants")
        print(*(point[key] for key in shown if key in point), file=sys.stderr)

    for part in options.parts:
        needs = "pyoperon" if part.endswith("operon") else "sympy" if part == "judge" else None
        if needs and not util.find_spec(needs):
            print(f"skipping {part}: {needs} is not installed", file=sys.stderr)
            continue
        measure = judge if part == "judge" else SEARCHES[part][0]
        if part == "judge":
            todo = [each for each in points if each["part"] == "feynman" and "verdict" not in each]
        else:
            todo = list(plan(options, part))
            done = [({"units": False} | point).items() for point in points]
            todo = [each for each in todo if not any(each.items() <= point for point in done)]
        with ProcessPoolExecutor(options.jobs) as pool:
            for point, found in zip(
                todo, pool.map(functools.partial(measure, options), todo), strict=True
            ):
                point |= found
                if part != "judge":
                    points.append(point | {"hardware": hardware()})
                keep(point)
    for name, line in summary(points).items():
        print(name, *(f"{key}={value}" for key, value in line.items()))


def measure_or_explain() -> None:
    try:
        measure_all()
    except SkerryError:
        raise
    except (KeyError, ValueError) as failure:  # from data that is not as expected
        raise SkerryError(f"{type(failure).__name__}: {failure}") from failure


def main() -> int:
    return Command("skerry-accuracy").run(measure_or_explain)
