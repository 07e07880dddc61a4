"""Runs the built program as a user would."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import h5py
import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SKERRY_BUILD", ROOT / "build"))
SKERRY = BUILD / "skerry"
SHARED_DATA = ROOT.parent / "shared" / "data"
TIMEOUT = 120

# Tests run side by side, so a thread that spins as it waits takes a core from another test.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The Python programs that tests start use this tree's package, whatever else is installed.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [str(ROOT / "tools" / "python"), os.environ.get("PYTHONPATH")])
)

# Launchers that share a folder for their sessions race to make and remove it.
MPI_SESSIONS = tempfile.TemporaryDirectory(prefix="mpi", ignore_cleanup_errors=True)

ENVIRONMENT = os.environ | {
    "ASAN_OPTIONS": "verify_asan_link_order=0",  # tests preload libraries of their own
    "OMPI_MCA_orte_tmpdir_base": MPI_SESSIONS.name,
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # After a rank fails, mpirun would wait a second or two before it ends.
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    # With a core for each rank, Open MPI would spin as it waits, though other tests want the cores.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    # Looking for fabrics that one machine does not need can take a second.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    # Loading plug-ins that no test needs is a quarter of each launch.
    "OMPI_MCA_osc": "sm",
    "PMIX_MCA_gds": "hash",
    "HWLOC_PLUGINS_PATH": os.devnull,
    # In a virtual machine, every rank's reading of the PCI bus is nearly half of what is left.
    "HWLOC_COMPONENTS": "-linuxio",
}
IS_OPEN_MPI = "HYDRA" not in subprocess.getoutput("mpirun --version")
RANK = "OMPI_COMM_WORLD_RANK" if IS_OPEN_MPI else "PMI_RANK"  # the variable of a rank's number


def passing(**variables):
    """The launcher's options that give every rank these variables."""
    if IS_OPEN_MPI:
        return [word for name, value in variables.items() for word in ("-x", f"{name}={value}")]
    return [word for name, value in variables.items() for word in ("-genv", name, str(value))]


TCP = (
    ["--mca", "pml", "ob1", "--mca", "btl", "self,tcp", "--mca", "btl_tcp_if_include", "lo"]
    if IS_OPEN_MPI
    else passing(MPIR_CVAR_NOLOCAL=1, UCX_TLS="self,tcp", UCX_NET_DEVICES="lo", FI_TCP_IFACE="lo")
)

USUAL_FUNCTIONS = "add sub mul div pdiv sqrt square abs min max exp log pow sin cos tanh".split()
RARE_FUNCTIONS = "floor ceil frac log2 rsqrt cbrt asin acos atan tan erf sinh cosh".split()
EVERY_FUNCTION = [*USUAL_FUNCTIONS, *RARE_FUNCTIONS]
PLAIN = {"linear_scaling": False, "fit_constants": False}
NO_VARIATION = dict.fromkeys(
    ["crossover", "subtree_mutation", "point_mutation", "constant_mutation"], 0
)
GENOMES = {
    "tree": {"type": "tree", "functions": USUAL_FUNCTIONS, "max_nodes": 40} | PLAIN,
    "fitted": {
        "functions": [*USUAL_FUNCTIONS, {"own": "a * b - a"}],
        "max_nodes": 30,
        "fit_rows": 200,
    },
    "cgp": {"type": "cgp", "functions": USUAL_FUNCTIONS, "nodes": 24},
    "cyclic": {
        "type": "cgp",
        "functions": USUAL_FUNCTIONS,
        "nodes": 12,
        "cyclic": True,
        "iterations": 4,
    },
}

# Apart from GENOMES, which many tests run through.
REGISTER_GENOMES = {
    "tmbl": {"type": "tmbl"},
    "iterated": {
        "type": "tmbl",
        "functions": [*USUAL_FUNCTIONS, {"blend": "0.1 * a - tanh(b)"}, {"cube": "a * a * a"}],
        "instructions": 40,
        "registers": 8,
        "iterations": 3,
    },
    "linear": {"type": "linear", "functions": USUAL_FUNCTIONS, "instructions": 50, "segment": 40},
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
        "genome": dict((GENOMES | REGISTER_GENOMES)[genome]),
        "selection": {"tournament": 4} | ({"restart": 1} if genome == "fitted" else {}),
        "islands": {"demes": 6, "size": 45, "interval": 3, "migrants": 4} | islands,
        "stop": {"generations": 14},
        "backend": "cpu",
    }


def mpirun(ranks, *options):
    leaks = passing(ASAN_OPTIONS="detect_leaks=0:verify_asan_link_order=0")  # MPI has its own
    crowding = ["--oversubscribe"] * IS_OPEN_MPI
    return ["mpirun", *crowding, "--bind-to", "none", *leaks, *options, "-n", str(ranks)]


def ranks_of(launcher):
    """Process numbers, by rank. MPICH's launcher starts the ranks through a proxy."""

    def children(pid):
        return [int(word) for word in subprocess.check_output(["pgrep", "-P", str(pid)]).split()]

    found = {}
    for child in children(launcher.pid if IS_OPEN_MPI else children(launcher.pid)[0]):
        environment = Path(f"/proc/{child}/environ").read_bytes()
        found[int(re.search(rf"{RANK}=(\d+)".encode(), environment)[1])] = child
    return found


def wait_until(condition, pause=0.01):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)


def skip_unless_it_works(*command):
    if not shutil.which(command[0]) or subprocess.run(command, capture_output=True).returncode:
        pytest.skip(f"`{' '.join(command)}` does not work here")


def refusal(done, status=2):
    """The one message of a command that failed."""
    errors = [line for line in done.stderr.splitlines() if line.startswith("skerry: error: ")]
    assert (done.returncode, len(errors), done.stdout) == (status, 1, ""), done.stderr
    assert status == 1 or "\ngeneration " not in "\n" + done.stderr
    return errors[0]


def last_checkpoint(log):
    return max(map(int, re.findall(r"checkpoint at generation (\d+),", log)), default=0)


def skerry(*words, ranks=None, mpi=(), program=SKERRY, wrapper=(), around=(), **options):
    launcher = mpirun(ranks, *mpi) if ranks else []
    command = [str(word) for word in (*around, *launcher, *wrapper, program, *words)]
    options.setdefault("env", ENVIRONMENT)
    options.setdefault("timeout", TIMEOUT)
    return subprocess.run(command, capture_output=True, text=True, errors="replace", **options)


def compute_sanitizer(tool):
    """A wrapper for a run on a GPU."""
    found = shutil.which(os.environ.get("SKERRY_SANITIZER", "compute-sanitizer"))
    assert found, "compute-sanitizer comes with the CUDA toolkit; put it on the PATH"
    return [found, "--tool", tool, "--error-exitcode", "9"]


def make(*words, cwd=ROOT):
    """Without CUDA, and without the settings of any make that is running the tests."""
    clean = {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("MAKE") and key != "BUILD"
    }
    subprocess.run(
        ["make", "-s", f"-j{os.cpu_count()}", "CUDA=0", *words], cwd=cwd, env=clean, check=True
    )


OTHER_BUILDS = [
    "CC=gcc CFLAGS=-O0",
    "CC=clang CFLAGS=-O2",
    "CC=gcc CFLAGS=-O3",
]


def make_other(build, *words, cwd=ROOT):
    """Makes the program of one of OTHER_BUILDS, and any other targets. Gives the program."""
    settings = build.split()
    compiler = settings[0].removeprefix("CC=")
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    folder = BUILD / "others" / "".join(setting.split("=")[1] for setting in settings)
    with open(__file__) as lock:  # against the other pytest workers
        fcntl.flock(lock, fcntl.LOCK_EX)
        make(f"BUILD={folder}", *settings, folder / "skerry", *words, cwd=cwd)
    return folder / "skerry"


class Workspace:
    """A folder to run jobs in. JSON is YAML, so jobs are plain dictionaries."""

    def __init__(self, folder):
        self.folder = folder
        self.result = folder / "out.h5"
        self.log = folder / "log"
        self.started = []

    def write(self, job):
        path = self.folder / "job.yaml"
        path.write_text(job if isinstance(job, str) else json.dumps(job))
        return path

    def attempt(self, job, *words, **options):
        return skerry("run", self.write(job), "-o", self.result, *words, **options)

    def start(self, job, *words, ranks=None, mpi=(), wrapper=(), **options):
        """In the background, with standard error going to `self.log`."""
        command = [
            *(mpirun(ranks, *mpi) if ranks else []),
            *wrapper,
            SKERRY,
            "run",
            self.write(job),
        ]
        options.setdefault("env", ENVIRONMENT)
        with self.log.open("w") as log:
            process = subprocess.Popen(
                [*command, "-o", self.result, *words],
                stdout=subprocess.DEVNULL,
                stderr=log,
                **options,
            )
        self.started.append(process)
        return process

    def wait_for(self, text):
        wait_until(lambda: text in self.log.read_text())

    def shown(self):
        done = skerry("show", self.result, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def run(self, job, *words, **options):
        """Gives the result's JSON, with what the run printed."""
        done = self.attempt(job, *words, *([] if "--resume" in words else ["--force"]), **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return self.shown() | {"stdout": done.stdout, "stderr": done.stderr}

    def answer(self, job, *words, **options):
        """All that must not depend on how a job is run."""
        shown = self.run(job, *words, **options)
        fixed = [
            "digest",
            "generations",
            "best",
            "front",
            "train",
            "gp_ops",
            "mean_size",
            "stopped_by",
        ]
        met = shown["target_met"]
        with h5py.File(self.result) as result:
            record = {key: hash(item[:].tobytes()) for key, item in result["fitness"].items()}
        del record["seconds"]
        return {key: shown[key] for key in fixed} | {
            "met": met and met["generation"],
            "record": record,
        }

    def sanitized_gpu_answer(self, job):
        """The answer on the GPU, where a kernel that reads or writes out of bounds fails."""
        return self.answer(job | {"backend": "cuda"}, wrapper=compute_sanitizer("memcheck"))


def with_reachable_target(workspace, job):
    """The job, to stop at a fitness that it reaches after some transfers."""
    target = workspace.run(job | {"stop": {"generations": 8}})["best"]["fitness"]
    return job | {"stop": {"generations": 500, "target": target}}
