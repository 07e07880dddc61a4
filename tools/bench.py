#!/usr/bin/env python3
"""Measures the whole-loop speed of the jobs in jobs/bench/, and keeps each point in a JSON file.

Points that the file has already are skipped, so a run that was cut short can be repeated.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
WAVES = "genome.functions=[add, sub, mul, div, sin, cos]"
POINTS: dict[str, tuple[str, list[str]]] = {
    "cgp-cyclic": ("cgp-cyclic", []),
    "tree-small": ("tree-small", []),
    "tree-wide": ("tree-wide", []),
    "tree-tall": ("tree-tall", []),
    "tree-wide-waves": ("tree-wide", [WAVES]),
    "tree-tall-waves": ("tree-tall", [WAVES]),
}
DIVISIONS = [3, 4]  # div and pdiv, as docs/results.md numbers them
TREE_FUNCTION = 0x7F800000


def division_share(genes: Any, is_tree: bool) -> float:
    """Of the functions in the last generation."""
    if is_tree:
        functions = genes[genes >> 23 == TREE_FUNCTION >> 23] - TREE_FUNCTION
    else:
        functions = genes[..., :-1:3]
    return float(np.isin(functions, DIVISIONS).mean())


def run_once(skerry: Path, job: str, settings: list[str]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bench.h5"
        command = [str(skerry), "run", str(ROOT / "jobs" / "bench" / f"{job}.yaml"), "--quiet"]
        command += ["-o", str(path), *(word for each in settings for word in ("--set", each))]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        with h5py.File(path) as result:
            seconds = result["seconds"].attrs["evolve"]
            kinds = list(result["timeline/kinds"].asstr())
            scoring = result["timeline/seconds"][0, kinds.index("score")]
            return {
                "engine": result["ranks/engine"].asstr()[0],
                "digest": result.attrs["digest"],
                "giga_gpops_per_second": round(result.attrs["gp_ops"] / seconds / 1e9, 1),
                "ms_per_generation": round(1e3 * seconds / result.attrs["generations"], 3),
                "mean_size": round(result.attrs["mean_size"], 1),
                "division_share": round(division_share(result["demes/genes"][:], "tree" in job), 3),
                "scoring_share": round(scoring / seconds, 3),
            }


def measure(skerry: Path, point: str, backend: str, seeds: int) -> dict[str, Any]:
    job, settings = POINTS[point]
    settings = [*settings, f"backend={backend}"]
    runs = [run_once(skerry, job, [*settings, f"seed={seed}"]) for seed in range(1, seeds + 1)]
    median = statistics.median(run["giga_gpops_per_second"] for run in runs)
    return {"job": job, "set": settings, "median_giga_gpops_per_second": median, "seeds": runs}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to add to")
    parser.add_argument("--points", nargs="+", choices=POINTS, default=list(POINTS))
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cuda")
    parser.add_argument("--seeds", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--skerry", type=Path, default=ROOT / "build" / "skerry")
    arguments = parser.parse_args()
    output = arguments.output
    points = json.loads(output.read_text()) if output.exists() else {}
    for point in arguments.points:
        name = f"{point} on {arguments.backend}"
        if name not in points:
            try:
                points[name] = measure(arguments.skerry, point, arguments.backend, arguments.seeds)
            except (OSError, subprocess.CalledProcessError) as failure:
                sys.exit(f"{name} did not run: {failure}")
            output.write_text(json.dumps(points, indent=1) + "\n")
        for run in points[name]["seeds"]:
            print(name, *(f"{key}={value}" for key, value in run.items() if key != "engine"))


if __name__ == "__main__":
    main()
