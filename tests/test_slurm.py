"""The shipped batch scripts, on a real Slurm of two nodes with no real GPUs."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import h5py
import pytest
from driver import BUILD, ENVIRONMENT, ROOT, SKERRY, skip_unless_it_works, small_job, wait_until

pytestmark = pytest.mark.slurm

NAMESPACES = ["unshare", "-nmu", "--pid", "--fork", "--mount-proc", "--kill-child"]


class Cluster:
    def __init__(self, folder, keeper):
        self.enter = [
            "nsenter",
            *(
                f"--{kind}=/proc/{keeper.pid}/ns/{name}"
                for kind, name in [
                    ("net", "net"),
                    ("mount", "mnt"),
                    ("uts", "uts"),
                    ("pid", "pid_for_children"),
                ]
            ),
        ]
        self.environment = ENVIRONMENT | {
            "SLURM_CONF": str(folder / "slurm.conf"),
            "PATH": f"{BUILD}:{os.environ['PATH']}",
            "OMPI_MCA_btl": "self,tcp",
            "OMPI_MCA_btl_tcp_if_include": "lo",
            "SKERRY_BACKEND": "cpu",
        }

    def call(self, *words, check=True, **variables):
        command = [*self.enter, *map(str, words)]
        done = subprocess.run(
            command, env=self.environment | variables, capture_output=True, text=True
        )
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def submit(self, workspace, script, *words, options=(), **variables):
        workspace.log.touch()
        return self.call(
            "sbatch",
            "--parsable",
            "--chdir",
            workspace.folder,
            "-o",
            workspace.log,
            "--ntasks-per-node=2",
            *options,
            ROOT / "jobs" / "slurm" / script,
            *words,
            **variables,
        )

    def field(self, job, name):
        return re.search(rf"\b{name}=(\S+)", self.call("scontrol", "show", "job", job))[1]

    def wait_for(self, job, *states):
        wait_until(lambda: self.field(job, "JobState") in states, 0.2)
        return self.field(job, "JobState")


@pytest.fixture(scope="module")
def cluster():
    if os.geteuid() != 0 or not all(map(shutil.which, ["slurmctld", "slurmd", "munged"])):
        pytest.skip("this needs root, slurm-wlm and munge")
    skip_unless_it_works(*NAMESPACES, "ip", "link", "add", "lan", "type", "veth")
    with tempfile.TemporaryDirectory() as name:  # short, for the sockets in it
        folder = Path(name)
        folder.chmod(0o755)
        keeper = subprocess.Popen([*NAMESPACES, ROOT / "tests" / "cluster" / "slurm.sh", folder])
        try:
            own = Cluster(folder, keeper)
            wait_until(lambda: keeper.poll() is not None or (folder / "node2.pid").exists())
            assert keeper.poll() is None
            wait_until(lambda: own.call("sinfo", "-h", "-o", "%t %D", check=False) == "idle 2", 0.2)
            yield own
        finally:
            keeper.kill()
            keeper.wait()


@pytest.fixture(autouse=True)
def empty_queue(cluster, workspace):
    yield
    print(workspace.log.read_text())
    cluster.call("scancel", "--user=root")


def warn_by_the_limit(cluster, job, path):
    """The ranks are stopped until Slurm warns them, since the test must repeat what they evolve."""
    found = subprocess.check_output(["pgrep", "-f", f"^{SKERRY} run {path} "])
    ranks = [int(word) for word in found.split()]

    def warned(rank):
        pending = re.search(r"ShdPnd:\s+(\w+)", Path(f"/proc/{rank}/status").read_text())[1]
        return int(pending, 16) >> (signal.SIGUSR1 - 1) & 1

    for rank in ranks:
        os.kill(rank, signal.SIGSTOP)
    cluster.call("scontrol", "update", f"JobId={job}", "TimeLimit=4")
    wait_until(lambda: any(map(warned, ranks)), 0.2)
    for rank in ranks:
        os.kill(rank, signal.SIGCONT)


@pytest.mark.parametrize(
    "script, launcher, nodes, by_limit",
    [
        ("many-nodes.sbatch", "srun", 2, True),
        ("many-nodes.sbatch", "mpirun", 2, False),
        ("one-node.sbatch", "srun", 1, False),
        ("one-node.sbatch", "mpirun", 1, False),
    ],
)
def test_a_script_saves_requeues_and_finishes(
    cluster, workspace, script, launcher, nodes, by_limit
):
    """Slurm looks at time limits twice a minute, so most tests send its warning themselves."""
    job = small_job(interval=1)
    path = workspace.write(job | {"stop": {"generations": 10**9}})
    number = cluster.submit(workspace, script, path, workspace.result, SKERRY_LAUNCHER=launcher)
    workspace.wait_for("\ngeneration ")
    if by_limit:
        warn_by_the_limit(cluster, number, path)
    else:
        cluster.call("scancel", "--batch", "--signal=USR1", number)
    cluster.wait_for(number, "PENDING")
    shown = workspace.shown()
    assert shown["status"] == "interrupted"
    job["stop"] = {"generations": shown["generations"] + 50}
    workspace.write(job)
    cluster.call("scontrol", "update", f"JobId={number}", "TimeLimit=60")
    assert cluster.wait_for(number, "COMPLETED", "FAILED") == "COMPLETED"
    assert cluster.field(number, "Restarts") == "1"
    assert f"resuming from generation {shown['generations']}\n" in workspace.log.read_text()
    with h5py.File(workspace.result) as result:
        assert (
            list(result["ranks/host"].asstr()) == ["node1", "node1", "node2", "node2"][: 2 * nodes]
        )
    assert workspace.answer(job, "--resume") == workspace.answer(job)


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_a_warning_during_the_launch_still_requeues(cluster, workspace, launcher):
    """A launcher that drops the first signal stands in front of the real one."""
    slow = workspace.folder / launcher
    slow.write_text(
        f'#!/bin/sh\ntrap : USR1\necho launching\nsleep 3\nexec {shutil.which(launcher)} "$@"\n'
    )
    slow.chmod(0o755)
    path = workspace.write(small_job() | {"stop": {"time": "10m"}})
    search = f"{workspace.folder}:{cluster.environment['PATH']}"
    number = cluster.submit(
        workspace,
        "many-nodes.sbatch",
        path,
        workspace.result,
        SKERRY_LAUNCHER=launcher,
        PATH=search,
    )
    workspace.wait_for("launching")
    cluster.call("scancel", "--batch", "--signal=USR1", number)
    assert cluster.wait_for(number, "PENDING", "FAILED") == "PENDING"


def test_a_cancelled_job_saves_and_stays_cancelled(cluster, workspace):
    path = workspace.write(small_job() | {"stop": {"time": "10m"}})
    number = cluster.submit(workspace, "many-nodes.sbatch", path, workspace.result)
    workspace.wait_for("\ngeneration ")
    cluster.call("scancel", number)
    assert cluster.wait_for(number, "CANCELLED", "PENDING") == "CANCELLED"
    assert workspace.shown()["status"] == "interrupted"


def test_a_bad_job_fails_and_is_not_requeued(cluster, workspace):
    number = cluster.submit(workspace, "many-nodes.sbatch", "no.yaml", workspace.result)
    assert cluster.wait_for(number, "COMPLETED", "FAILED") == "FAILED"
    assert workspace.log.read_text().count("cannot read the job no.yaml") == 1


@pytest.mark.parametrize("launcher", ["srun", "mpirun"])
def test_the_site_check_passes_on_cpus(cluster, workspace, launcher):
    number = cluster.submit(workspace, "check-site.sbatch", SKERRY_LAUNCHER=launcher)
    assert cluster.wait_for(number, "COMPLETED", "FAILED") == "COMPLETED"
    rows = re.findall(r"^ +(\d) .*%  (\w{16})$", workspace.log.read_text(), re.M)
    assert rows == [(ranks, rows[0][1]) for ranks in "124"]


@pytest.mark.parametrize(
    "variables, wanted",
    [
        ({"SKERRY_BACKEND": "cuda"}, "FAILED"),
        ({"SLURM_MPI_TYPE": "none"}, "cannot reach each other"),
    ],
)
def test_the_site_check_fails_on_a_bad_site(cluster, workspace, variables, wanted):
    number = cluster.submit(workspace, "check-site.sbatch", **variables)
    assert cluster.wait_for(number, "COMPLETED", "FAILED") == "FAILED"
    assert wanted in workspace.log.read_text()


@pytest.mark.unsanitized
def test_a_study_is_submitted_once_and_packed_one_run_a_gpu(cluster, workspace):
    """The jobs are held at first, so that the second `run` is sure to find them in the queue."""
    workspace.log.touch()
    home = workspace.folder / "it's a study"
    home.mkdir()
    program = home / "spy"
    program.write_text(f'#!/bin/sh\necho "GPUs: $CUDA_VISIBLE_DEVICES" >&2\nexec {SKERRY} "$@"\n')
    program.chmod(0o755)
    site = {"gpus_per_node": 2, "time": "10m", "options": ["--hold"], "setup": ["touch set-up"]}
    study = {"job": small_job(), "sweep": {"ranks": [1, 3], "seeds": 3}, "slurm": site}
    (home / "s.yaml").write_text(json.dumps(study | {"keep": "records"}))

    def tool(verb):
        words = [verb, home / "s.yaml", "-o", home / "out", "--skerry", program]
        return cluster.call(sys.executable, ROOT / "tools" / "skerry-study", *words)

    def queue():
        return cluster.call("squeue", "-h", "-o", "%F %C %K").splitlines()

    tool("run")
    queued = queue()
    assert sorted(line.split(" ", 1)[1] for line in queued) == ["2 0-1", *["3 N/A"] * 3]
    tool("run")
    assert queue() == queued
    assert tool("status").startswith("s on test, 6 runs: 6 queued\n")
    cluster.call("scontrol", "release", ",".join(line.split()[0] for line in queued))
    wait_until(lambda: not queue(), 0.2)
    tool("run")
    with (home / "out" / "runs.csv").open() as table:
        rows = list(csv.DictReader(table))
    assert [row["ranks"] for row in rows] == list("111333") and not queue()
    assert [row["digest"] for row in rows[:3]] == [row["digest"] for row in rows[3:]]
    assert rows[0]["digest"] == workspace.run(small_job() | {"seed": 1})["digest"]
    logs = [(home / "out/test/runs" / f"{row['run']}.log").read_text() for row in rows]
    assert len({re.match(r"GPUs: (\d)\n", log)[1] for log in logs[:2]}) == 2
    assert "host node1" in logs[3] and "host node2" in logs[3]
    assert (home / "set-up").exists() and not list(home.rglob("*.h5"))
