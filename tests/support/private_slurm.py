"""A real Slurm of two nodes with no real GPUs, in namespaces of its own."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.driver import BUILD, ENVIRONMENT, ROOT, TIMEOUT, skip_unless_it_works, wait_until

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
            command,
            env=self.environment | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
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

    def preempt(self):
        """Gives a job that needs both nodes, and keeps them until it is cancelled."""
        words = ["--partition=urgent", "--nodes=2", "--exclusive", "--output=/dev/null"]
        return self.call("sbatch", "--parsable", *words, "--wrap=sleep 600")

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
