"""The shipped batch scripts, on a real Slurm of two nodes with no real GPUs."""

import csv
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from support.driver import ROOT, SKERRY, small_job, wait_until

pytestmark = pytest.mark.slurm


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


def pid_of_a_rank(path):
    return int(subprocess.check_output(["pgrep", "-nf", f"^{SKERRY} run {path} "]))


@pytest.mark.parametrize(
    "launcher, number, reason",
    [("srun", signal.SIGSTOP, "has stalled"), ("mpirun", signal.SIGKILL, "was lost")],
)
def test_a_job_whose_rank_stalls_or_is_lost_is_requeued(
    cluster, workspace, launcher, number, reason
):
    job = small_job() | {"stop": {"generations": 10**9, "stalled": "3s"}}
    path = workspace.write(job | {"checkpoint": {"every": "1s"}})
    queued = cluster.submit(
        workspace, "many-nodes.sbatch", path, workspace.result, SKERRY_LAUNCHER=launcher
    )
    workspace.wait_for("checkpoint at")
    os.kill(pid_of_a_rank(path), number)
    assert cluster.wait_for(queued, "PENDING", "FAILED") == "PENDING"
    assert f"a rank {reason}" in workspace.log.read_text()
    saved = workspace.shown()["generations"]
    workspace.write(job | {"stop": {"generations": saved + 5}})
    assert cluster.wait_for(queued, "COMPLETED", "FAILED") == "COMPLETED"
    assert workspace.shown()["generations"] == saved + 5
    assert not list(workspace.folder.glob("*.retries"))


def test_a_cancelled_job_saves_and_stays_cancelled(cluster, workspace):
    path = workspace.write(small_job() | {"stop": {"time": "10m"}})
    number = cluster.submit(workspace, "many-nodes.sbatch", path, workspace.result)
    workspace.wait_for("\ngeneration ")
    cluster.call("scancel", number)
    assert cluster.wait_for(number, "CANCELLED", "PENDING") == "CANCELLED"
    assert workspace.shown()["status"] == "interrupted"


@pytest.mark.parametrize(
    "script, launcher, partition, saves",
    [
        ("many-nodes.sbatch", "srun", "all", True),
        ("many-nodes.sbatch", "mpirun", "all", False),
        ("one-node.sbatch", "mpirun", "cancelling", True),
    ],
)
def test_a_job_that_is_preempted_with_a_grace_time_is_requeued(
    cluster, workspace, script, launcher, partition, saves
):
    job = small_job() | {"checkpoint": {"every": "1s"}}
    path = workspace.write(job | {"stop": {"generations": 10**9}})
    options = [f"--partition={partition}"]
    number = cluster.submit(
        workspace, script, path, workspace.result, options=options, SKERRY_LAUNCHER=launcher
    )
    workspace.wait_for("checkpoint at")
    urgent = cluster.preempt()
    assert cluster.wait_for(number, "PENDING", "COMPLETED", "FAILED") == "PENDING"
    shown = workspace.shown()
    assert shown["status"] == "interrupted" or not saves
    job["stop"] = {"generations": shown["generations"] + 50}
    workspace.write(job)
    cluster.call("scancel", urgent)
    assert cluster.wait_for(number, "COMPLETED", "FAILED") == "COMPLETED"
    assert cluster.field(number, "Restarts") == "1"
    assert workspace.shown()["generations"] == shown["generations"] + 50
    assert workspace.answer(job, "--resume") == workspace.answer(job)


def test_a_job_that_is_cancelled_in_its_grace_time_stays_cancelled(cluster, workspace):
    """A launcher that outlasts its ranks stands for a long save."""
    slow = workspace.folder / "srun"
    slow.write_text(f'#!/bin/sh\n{shutil.which("srun")} "$@"\necho lingering\nsleep 100\n')
    slow.chmod(0o755)
    path = workspace.write(small_job() | {"stop": {"time": "10m"}})
    search = f"{workspace.folder}:{cluster.environment['PATH']}"
    number = cluster.submit(workspace, "many-nodes.sbatch", path, workspace.result, PATH=search)
    workspace.wait_for("\ngeneration ")
    cluster.preempt()
    workspace.wait_for("lingering")
    cluster.call("scancel", number)
    assert cluster.wait_for(number, "CANCELLED", "PENDING") == "CANCELLED"
    assert "requeueing" not in workspace.log.read_text()


@pytest.mark.unsanitized
def test_a_studys_preempted_jobs_are_requeued_and_finish(cluster, workspace):
    """The packed job has finished one run by then, and must not make it again."""
    workspace.log.touch()
    sweep = {"ranks": [1, 2], "stop.time": ["0.2s", "10s"]}
    job = small_job() | {"stop": {"generations": 10**9}}
    study = {"job": job, "sweep": sweep, "slurm": {"gpus_per_node": 1, "time": "10m", "pack": 2}}
    path, out = workspace.folder / "s.yaml", workspace.folder / "out"
    path.write_text(json.dumps(study))
    tool = [sys.executable, ROOT / "tools" / "skerry-study", "run", path, "-o", out]

    def logs():
        return [log.read_text() for log in out.glob("*/runs/*.log")]

    def queue():
        return cluster.call("squeue", "-h", "-p", "all", "-o", "%T").split()

    cluster.call(*tool, "--skerry", SKERRY)
    wait_until(lambda: len(list(out.glob("*/runs/*.json"))) == 2, 0.2)
    wait_until(lambda: sum("\ngeneration " in log for log in logs()) == 4, 0.2)
    urgent = cluster.preempt()
    wait_until(lambda: set(queue()) <= {"PENDING"}, 0.2)
    assert queue() == ["PENDING"] * 2
    cluster.call("scancel", urgent)
    wait_until(lambda: not queue(), 0.2)
    records = [json.loads(record.read_text()) for record in out.glob("*/runs/*.json")]
    assert [record["status"] for record in records] == ["finished"] * 4
    assert sorted(log.count("resuming from") for log in logs()) == [0, 0, 1, 1]
    assert not any("left as it is" in log for log in logs())


@pytest.mark.unsanitized
def test_a_studys_packed_job_is_requeued_when_a_run_stalls(cluster, workspace):
    """A script stands in front of the program, and stalls in the job's first start."""
    workspace.log.touch()
    program, path = workspace.folder / "stalling", workspace.folder / "s.yaml"
    stall = "echo 'skerry: error: stop.stalled ends the run' >&2 && exit 1"
    program.write_text(
        f'#!/bin/sh\n[ "$1${{SLURM_RESTART_COUNT:-0}}" = run0 ] && {stall}\nexec {SKERRY} "$@"\n'
    )
    program.chmod(0o755)
    site = {"time": "10m", "pack": 2}
    path.write_text(json.dumps({"job": small_job(), "sweep": {"seeds": 2}, "slurm": site}))
    tool, out = [sys.executable, ROOT / "tools" / "skerry-study"], workspace.folder / "out"
    cluster.call(*tool, "run", path, "-o", out, "--skerry", program)
    wait_until(lambda: not cluster.call("squeue", "-h"), 0.2)
    records = [json.loads(record.read_text()) for record in out.glob("*/runs/*.json")]
    assert [record["status"] for record in records] == ["finished"] * 2
    assert sum("stalled ends" in log.read_text() for log in out.glob("*/runs/*.log")) == 1


def type_in_srun(cluster, workspace, options, line):
    """The shell's output goes to the log. It gets one line, as a launcher would read a second."""
    typed = workspace.folder / "typed"
    typed.write_text(f"cd {workspace.folder}; {line}; exit\n")
    shell = f"srun {options} --pty bash --norc"
    workspace.log.write_text(cluster.call("sh", "-c", f"script -qec '{shell}' /dev/null <{typed}"))


@pytest.mark.parametrize("options", ["--mpi=pmix", "--mpi=pmix -n 2", "--mpi=pmi2 -n 2"])
def test_commands_follow_each_other_in_an_interactive_shell(cluster, workspace, options):
    workspace.write(small_job())
    (workspace.folder / "a.csv").write_text("x,y\n" + "".join(f"{i},{3 * i}\n" for i in range(50)))
    lines = [
        "skerry --version",
        "skerry run job.yaml -o 1.h5",
        "skerry show 1.h5",
        "skerry fit a.csv --target y --set stop.generations=2 -o 2.h5",
        "mpirun --oversubscribe -n 2 skerry run job.yaml -o 3.h5",
        "srun --overlap --mpi=pmix sh -c 'skerry run job.yaml -o 4.h5; exit $?'",
        "sbatch --wait -o batch.log --wrap 'skerry run job.yaml -o 5.h5'",
    ]
    type_in_srun(cluster, workspace, options, "; ".join(f"{line} || touch bad" for line in lines))
    assert not (workspace.folder / "bad").exists()
    assert "copies" not in workspace.log.read_text() + (workspace.folder / "batch.log").read_text()
    ranks = []
    for number in "12345":
        with h5py.File(workspace.folder / f"{number}.h5") as result:
            ranks.append(result.attrs["ranks"])
    assert ranks == [1, 1, 2, 2 if "-n 2" in options else 1, 1]


def test_ranks_that_srun_starts_on_a_terminal_join_each_other(cluster, workspace):
    command = f"srun --mpi=pmix -n 2 --pty skerry run {workspace.write(small_job())}"
    line = f"script -qec '{command} -o {workspace.result}' /dev/null </dev/null"
    workspace.log.write_text(cluster.call("sh", "-c", line))
    assert workspace.shown()["ranks"] == 2


def test_a_job_from_an_interactive_shell_does_not_inherit_its_mpi_type(cluster, workspace):
    workspace.write(small_job())
    script = ROOT / "jobs" / "slurm" / "many-nodes.sbatch"
    line = f"sbatch --wait --ntasks-per-node=1 {script} job.yaml out.h5"
    type_in_srun(cluster, workspace, "--mpi=none", line)
    assert workspace.shown()["ranks"] == 2


@pytest.mark.parametrize("kind", ["pmix", "none"])
def test_other_commands_print_once_under_srun(cluster, workspace, kind):
    workspace.log.touch()
    printed = cluster.call("srun", f"--mpi={kind}", "-N2", "-n4", "skerry", "--version")
    assert printed == cluster.call("skerry", "--version")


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
