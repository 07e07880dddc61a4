"""When skerry-slurm requeues a run that has failed. Scripts stand in for Slurm's commands."""

import subprocess

import pytest
from support.driver import BUILD, ENVIRONMENT, small_job

STALL = "echo 'skerry: error: rank 1 has been silent for 9 s, so stop.stalled ends the run' >&2"


def attempt(workspace, launcher, state="RUNNING"):
    """Gives the script's status, and whether it requeued the job."""
    folder = workspace.folder
    for name, text in {"srun": launcher, "squeue": f"echo {state}", "scontrol": ">asked"}.items():
        (folder / name).write_text(f"#!/bin/sh\n{text}\n")
        (folder / name).chmod(0o755)
    (folder / "asked").unlink(missing_ok=True)
    slurm = {"PATH": f"{folder}:{ENVIRONMENT['PATH']}", "SLURM_JOB_ID": "7", "SLURM_NTASKS": "2"}
    command = [BUILD / "skerry-slurm", "run", "job.yaml", workspace.result]
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT | slurm, capture_output=True)
    return done.returncode, (folder / "asked").exists()


@pytest.mark.parametrize(
    "launcher, state, wanted",
    [
        (f"{STALL}; exit 1", "RUNNING", (0, True)),
        ("exit 137", "RUNNING", (0, True)),
        ("exit 137", "COMPLETING", (137, False)),
        ("echo 'skerry: error: the disk is full' >&2; exit 1", "RUNNING", (1, False)),
        ("exit 127", "RUNNING", (127, False)),
    ],
)
def test_only_a_stall_or_a_lost_rank_is_tried_again(workspace, launcher, state, wanted):
    assert attempt(workspace, launcher, state) == wanted


def test_three_requeues_that_bring_the_result_no_further_are_the_last(workspace):
    assert [attempt(workspace, "exit 137") for _ in range(2)] == [(0, True)] * 2
    workspace.run(small_job(), "--set=stop.generations=2")
    assert [attempt(workspace, "exit 137") for _ in range(4)] == [(0, True)] * 3 + [(1, False)]
