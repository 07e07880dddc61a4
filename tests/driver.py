"""Runs the built program as a user would."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("SKERRY_BUILD", ROOT / "build"))
SKERRY = BUILD / "skerry"
SHARED_DATA = ROOT.parent / "shared" / "data"
TIMEOUT = 120

ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # After a rank fails, mpirun would wait a second or two before it ends.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
}
TCP = ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]

EVERY_FUNCTION = "add sub mul div pdiv sqrt square abs min max exp log pow sin cos tanh".split()
GENOMES = {
    "tree": {"type": "tree", "functions": EVERY_FUNCTION, "max_nodes": 40},
    "cgp": {"type": "cgp", "functions": EVERY_FUNCTION, "nodes": 24},
    "cyclic": {
        "type": "cgp",
        "functions": EVERY_FUNCTION,
        "nodes": 12,
        "cyclic": True,
        "iterations": 4,
    },
}
TOPOLOGIES = ["none", "strip", "loop", "torus", str(ROOT / "topologies" / "one-way-ring-6.txt")]


def small_job(genome="tree", **islands):
    """Rows that fill no whole block, and demes that fill no whole warp."""
    return {
        "seed": 5,
        "problem": {
            "type": "regression",
            "formula": "x * y - exp(x) / (2 + y^2)",
            "inputs": {"x": [-2, 2], "y": [-3, 3]},
            "rows": 600,
        },
        "genome": dict(GENOMES[genome]),
        "selection": {"tournament": 4},
        "islands": {"demes": 6, "size": 45, "interval": 3, "migrants": 4} | islands,
        "stop": {"generations": 14},
        "backend": "cpu",
    }


def mpirun(ranks, *options):
    return ["mpirun", "--oversubscribe", "--bind-to", "none", *options, "-n", str(ranks)]


def skerry(*words, ranks=None, mpi=(), program=SKERRY, wrapper=(), **options):
    launcher = mpirun(ranks, *mpi) if ranks else []
    command = [str(word) for word in (*launcher, *wrapper, program, *words)]
    options.setdefault("env", ENVIRONMENT)
    options.setdefault("timeout", TIMEOUT)
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)


class Workspace:
    """A folder to run jobs in. JSON is YAML, so jobs are plain dictionaries."""

    def __init__(self, folder):
        self.folder = folder
        self.result = folder / "out.h5"

    def write(self, job):
        path = self.folder / "job.yaml"
        path.write_text(job if isinstance(job, str) else json.dumps(job))
        return path

    def attempt(self, job, *words, **options):
        return skerry("run", self.write(job), "-o", self.result, *words, **options)

    def run(self, job, *words, **options):
        """Gives the result's JSON, with what the run printed."""
        done = self.attempt(job, "--force", *words, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        shown = json.loads(skerry("show", self.result, "--json").stdout)
        return shown | {"stdout": done.stdout, "stderr": done.stderr}

    def answer(self, job, *words, **options):
        """All that must not depend on how a job is run."""
        shown = self.run(job, *words, **options)
        fixed = ["digest", "generations", "best", "train", "gp_ops", "mean_size", "stopped_by"]
        met = shown["target_met"]
        return {key: shown[key] for key in fixed} | {"met": met and met["generation"]}


def with_reachable_target(workspace, job):
    """The job, to stop at a fitness that it reaches after some transfers."""
    target = workspace.run(job | {"stop": {"generations": 8}})["best"]["fitness"]
    return job | {"stop": {"generations": 500, "target": target}}
