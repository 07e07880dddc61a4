"""A rank that stops or hangs is named, and one that is only slow is not. Clocks here run fast."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.driver import ROOT, TIMEOUT, ranks_of, small_job, wait_until

# The sanitizers' runtime is inside the program, and its clock comes before a preloaded one.
pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

ENDLESS = {"stop": {"generations": 10**9}}
SLEEPY_WORKER = """
import os, pathlib, sys, time
now = pathlib.Path(sys.argv[1])
for line in sys.stdin:
    if os.environ["SKERRY_RANK"] == "1" and now.exists():
        time.sleep(9)
        now.unlink()
    print(1, flush=True)
"""


@pytest.fixture(scope="module")
def troubles(tmp_path_factory):
    path = tmp_path_factory.mktemp("troubles") / "troubles.so"
    source = [f"-I{ROOT}/include", ROOT / "tests" / "mpi" / "troubles.c"]
    subprocess.run(
        [os.environ.get("CC", "cc"), "-shared", "-fPIC", *source, "-o", path], check=True
    )
    return path


def options(workspace, troubles, trouble="", rank=0, seconds=0):
    variables = {
        "LD_PRELOAD": troubles,
        "TROUBLE": trouble,
        "TROUBLE_RANK": rank,
        "TROUBLE_SECONDS": seconds,
        "TROUBLE_FILE": workspace.folder / "now",
    }
    return ["env", *(f"{name}={value}" for name, value in variables.items())]


def plugin_job(troubles, demes, **keys):
    problem = {"type": "plugin", "library": str(troubles), "genes": 2, "bounds": [0, 1]} | keys
    return {"problem": problem, "islands": {"demes": demes, "size": 16}, "backend": "cpu"}


def is_alive(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def end(workspace, launcher):
    """Gives the ranks that each warning named."""
    launcher.send_signal(signal.SIGUSR1)
    assert launcher.wait(TIMEOUT) == 0
    lines = [line for line in workspace.log.read_text().splitlines() if "been silent" in line]
    return [list(map(int, re.findall(r"rank (\d+) on ", line))) for line in lines]


@pytest.mark.parametrize("ranks, demes, stopped", [(2, 4, [1]), (3, 1, [0]), (4, 4, [0, 1])])
def test_stopped_ranks_are_named_once_and_the_run_goes_on(
    workspace, troubles, ranks, demes, stopped
):
    job = small_job(demes=demes) | ENDLESS | {"checkpoint": {"every": "1s"}}
    launcher = workspace.start(job, ranks=ranks, wrapper=options(workspace, troubles))
    for _ in range(3):
        workspace.wait_for("checkpoint at")
        time.sleep(0.3)  # for the first heartbeats, which give the hosts
    victims = [ranks_of(launcher)[rank] for rank in stopped]
    try:
        for victim in victims:
            os.kill(victim, signal.SIGSTOP)
        workspace.wait_for("been silent")
    finally:
        for victim in victims:
            os.kill(victim, signal.SIGCONT)
    workspace.wait_for("come back")
    assert end(workspace, launcher) == [stopped]
    assert workspace.shown()["status"] == "interrupted"


@pytest.mark.parametrize("ranks, victim", [(3, 2), (2, 0)])
def test_a_stopped_rank_ends_the_run_which_can_be_resumed(workspace, troubles, ranks, victim):
    job = small_job() | {"stop": {"generations": 10**9, "stalled": "6s"}}
    job["checkpoint"] = {"every": "1s"}
    launcher = workspace.start(job, ranks=ranks, wrapper=options(workspace, troubles))
    workspace.wait_for("checkpoint at")
    found = ranks_of(launcher)
    os.kill(found[victim], signal.SIGSTOP)
    assert launcher.wait(TIMEOUT) == 1
    errors = re.findall(r"error: (rank \d).* has been silent .* ends", workspace.log.read_text())
    assert errors == [f"rank {victim}"]
    wait_until(lambda: not any(map(is_alive, found.values())))
    job["stop"]["generations"] = workspace.shown()["generations"] + 1
    assert workspace.run(job, "--resume")["status"] == "finished"


@pytest.mark.parametrize("ranks, rank", [(None, 0), (2, 1)])
def test_a_hung_plug_in_ends_a_run_that_has_a_limit(workspace, troubles, ranks, rank):
    job = plugin_job(troubles, 2) | {"stop": {"generations": 10**9, "stalled": "6s"}}
    words = options(workspace, troubles, "spin", rank, seconds=10**6)
    launcher = workspace.start(job, ranks=ranks, wrapper=words)
    wait_until(lambda: workspace.log.read_text().count("\ngeneration ") > 1)
    (workspace.folder / "now").touch()
    assert launcher.wait(TIMEOUT) == 1
    assert re.search(rf"error: rank {rank} on \S+ has been stuck", workspace.log.read_text())


def test_stalled_alone_leaves_the_usual_limit(workspace):
    job = small_job(demes=1, size=8) | {"stop": {"stalled": "10m"}}
    assert workspace.run(job)["generations"] == 100


def test_a_job_that_is_suspended_whole_names_nobody(workspace, troubles):
    launcher = workspace.start(small_job() | ENDLESS, ranks=2, wrapper=options(workspace, troubles))
    workspace.wait_for("\ngeneration ")
    for number, seconds in [(signal.SIGSTOP, 3), (signal.SIGCONT, 1)]:
        for each in ranks_of(launcher).values():
            os.kill(each, number)
        time.sleep(seconds)
    assert end(workspace, launcher) == []


@pytest.mark.parametrize(
    "trouble, rank, demes, keys",
    [("spin", 0, 2, {}), ("score", 1, 1, {}), ("score", 1, 2, {"slow": True})],
)
def test_a_rank_that_hangs_in_scoring_is_named(workspace, troubles, trouble, rank, demes, keys):
    wrapper = options(workspace, troubles, trouble, rank, seconds=10**6)
    job = plugin_job(troubles, demes, **keys) | ENDLESS
    launcher = workspace.start(job, ranks=2, wrapper=wrapper)
    workspace.wait_for("\ngeneration ")
    (workspace.folder / "now").touch()
    workspace.wait_for("may have hung")
    assert re.findall(r"rank (\d) on \S+ has been silent", workspace.log.read_text()) == [str(rank)]
    os.kill(ranks_of(launcher)[rank], signal.SIGKILL)  # MPICH's launcher would wait for it


def test_a_long_save_is_no_alarm(workspace, troubles):
    (workspace.folder / "now").touch()
    shown = workspace.run(
        small_job(), ranks=2, wrapper=options(workspace, troubles, "fsync", 0, 34)
    )
    assert "been silent" not in shown["stderr"] and not (workspace.folder / "now").exists()


def test_a_long_first_evaluation_is_no_alarm_even_after_a_replay_of_the_log(workspace, troubles):
    job = plugin_job(troubles, 2, slow=True)
    workspace.run(job | {"stop": {"generations": 2}})
    earlier = workspace.result.read_bytes()
    workspace.run(job | {"stop": {"generations": 20}}, "--resume")
    workspace.result.write_bytes(earlier)
    (workspace.folder / "now").touch()
    wrapper = options(workspace, troubles, "score", 1, 34)
    shown = workspace.run(job | {"stop": {"generations": 40}}, "--resume", ranks=2, wrapper=wrapper)
    assert "been silent" not in shown["stderr"] and not (workspace.folder / "now").exists()


def test_a_worker_that_is_suddenly_slow_is_no_alarm(workspace, troubles):
    worker, now = workspace.folder / "worker.py", workspace.folder / "now"
    worker.write_text(SLEEPY_WORKER)
    run = ["env", "-u", "LD_PRELOAD", sys.executable, str(worker), str(now)]
    problem = {"type": "command", "run": run, "parameters": {"x": [0, 1]}, "workers": 1}
    job = {"problem": problem, "islands": {"demes": 1, "size": 8}} | ENDLESS
    launcher = workspace.start(job, ranks=2, wrapper=options(workspace, troubles))
    wait_until(lambda: workspace.log.read_text().count("\ngeneration ") > 1)
    now.touch()
    wait_until(lambda: not now.exists())
    assert end(workspace, launcher) == []
