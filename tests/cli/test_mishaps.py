"""Signals, killed ranks, full disks, short memory, and runs that collide."""

import json
import os
import random
import re
import signal
import subprocess
import time
from pathlib import Path

import h5py
import pytest
from support.driver import (
    ENVIRONMENT,
    RANK,
    SKERRY,
    TIMEOUT,
    last_checkpoint,
    mpirun,
    ranks_of,
    refusal,
    skip_unless_it_works,
    small_job,
    wait_until,
)

ENDLESS = {"stop": {"time": "10m"}}
OFTEN = {"checkpoint": {"every": "1ms"}}


def quick_job():
    """For tests that need thousands of generations, whatever is in them."""
    job = small_job(size=12)
    job["problem"]["rows"] = 16
    return job


@pytest.mark.parametrize(
    "name, ranks, victim",
    [
        ("SIGUSR1", None, None),
        ("SIGINT", None, None),
        ("SIGTERM", None, None),
        ("SIGHUP", None, None),
        ("SIGUSR1", 3, None),
        ("SIGUSR1", 3, 2),
    ],
)
def test_a_signal_saves_and_exits_0(workspace, name, ranks, victim):
    process = workspace.start(small_job() | ENDLESS, ranks=ranks)
    workspace.wait_for("\ngeneration ")
    os.kill(process.pid if victim is None else ranks_of(process)[victim], getattr(signal, name))
    assert process.wait(TIMEOUT) == 0
    shown = workspace.shown()
    assert (shown["status"], shown["stopped_by"]) == ("interrupted", "signal")
    job = small_job() | {"stop": {"generations": shown["generations"] + 20}}
    assert workspace.answer(job, "--resume", ranks=2) == workspace.answer(job)


def test_ctrl_c_saves_when_it_has_ended_the_reader_too(workspace):
    command = [SKERRY, "run", workspace.write(small_job() | ENDLESS), "-o", workspace.result]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    workspace.started.append(process)
    wait_until(lambda: process.stdout.readline().startswith(b"generation"))
    process.stdout.close()
    process.send_signal(signal.SIGINT)
    assert process.wait(TIMEOUT) == 0 and workspace.shown()["status"] == "interrupted"


def drafts(workspace):
    return list(workspace.folder.glob("*.tmp"))


def kill_in_a_write(workspace, writer):
    """Stops the writer until it is seen with a draft, so that the kill is sure to cut one short."""
    while True:
        os.kill(writer, signal.SIGSTOP)
        wait_until(lambda: Path(f"/proc/{writer}/stat").read_text().split()[2] == "T", 0)
        if any(draft.stat().st_size for draft in drafts(workspace)):
            return os.kill(writer, signal.SIGKILL)
        os.kill(writer, signal.SIGCONT)
        time.sleep(0.0005)


@pytest.mark.slow
@pytest.mark.parametrize("seed, by_target", [(1, False), (2, True), (3, True)])
@pytest.mark.unsanitized
def test_killed_runs_resume_to_the_digest_of_an_unbroken_one(workspace, seed, by_target):
    chance = random.Random(seed)
    job = small_job() | {"seed": seed, "stop": {"generations": 2500}}
    if by_target:
        job["stop"] = {"generations": 9000, "target": workspace.run(job)["best"]["fitness"]}
    wanted = workspace.answer(job)
    assert wanted["generations"] > 1000
    workspace.result.unlink()
    for turn in range(5):
        ranks = chance.choice([2, 3, 4])
        process = workspace.start(job | OFTEN, "--resume", ranks=ranks)
        workspace.wait_for("checkpoint at")
        processes = ranks_of(process)
        if turn % 2:
            kill_in_a_write(workspace, processes[0])
        else:
            time.sleep(chance.uniform(0, 0.03))
            os.kill(processes[chance.randrange(ranks)], signal.SIGKILL)
        assert process.wait(TIMEOUT) != 0
        assert turn % 2 == 0 or drafts(workspace)
        shown = workspace.shown()
        assert shown["status"] in ("running", "interrupted")
        assert shown["generations"] >= last_checkpoint(workspace.log.read_text()) > 0
        with h5py.File(workspace.result) as result:
            assert len(result["fitness/best"][:]) == shown["generations"]
    assert workspace.answer(job, "--resume", ranks=5) == wanted
    assert sorted(path.name for path in workspace.folder.iterdir()) == ["job.yaml", "log", "out.h5"]


def unsaved_answer(done):
    """The JSON that a run prints after its summary, when it cannot save."""
    assert done.returncode == 1 and done.stderr.count("skerry: error: ") == 1, done.stderr
    summary, brace, rest = done.stdout.partition('\n{\n  "format_version"')
    shown = json.loads(brace + rest)
    assert shown["digest"] in summary and "the answer is on standard output" in done.stderr
    return shown


def is_answer_of(workspace, job, shown):
    wanted = workspace.run(job | {"stop": {"generations": shown["generations"]}})
    return all(shown[key] == wanted[key] for key in ("digest", "best", "front", "train"))


def run_on_small_disk(workspace, job, size):
    """Resumes any result in the workspace, and then puts the disk's result there."""
    skip_unless_it_works("unshare", "-Urm", "mount", "-t", "tmpfs", "none", str(workspace.folder))
    script = f"""mkdir disk; mount -t tmpfs -o size={size} none disk; mv out.h5 disk
        {SKERRY} run {workspace.write(job)} -o disk/out.h5 --resume; status=$?
        ls disk >listing; cp disk/out.h5 .; exit $status"""
    return subprocess.run(
        ["unshare", "-Urm", "sh", "-c", script],
        cwd=workspace.folder,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )


@pytest.mark.parametrize("ranks, every", [(None, "1h"), (2, "1h"), (None, "20ms")])
def test_the_whole_answer_is_printed_if_the_folder_has_gone(workspace, ranks, every):
    """The usual summary would abridge so long a solution."""
    job = {"problem": {"type": "onemax", "bits": 900}, "islands": {"demes": 2, "size": 8}}
    job["checkpoint"] = {"every": every}
    gone = workspace.folder / "gone"
    gone.mkdir()
    command = [SKERRY, "run", workspace.write(job | ENDLESS), "-o", gone / "out.h5"]
    with workspace.log.open("w") as log:
        process = subprocess.Popen(
            [*(mpirun(ranks) if ranks else []), *command],
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            env=ENVIRONMENT,
        )
    workspace.started.append(process)
    workspace.wait_for("\ngeneration " if every == "1h" else "checkpoint at")
    gone.rename(workspace.folder / "elsewhere")
    if every == "1h":
        process.send_signal(signal.SIGUSR1)
    printed = process.communicate(timeout=TIMEOUT)[0]
    log = workspace.log.read_text()
    shown = unsaved_answer(subprocess.CompletedProcess([], process.returncode, printed, log))
    assert "No such file" in log and "still has" not in log
    assert is_answer_of(workspace, job, shown)


def test_the_answer_is_printed_if_the_last_save_fills_the_disk(workspace):
    done = run_on_small_disk(workspace, small_job(), "32k")
    assert "No space left on device" in done.stderr
    assert (workspace.folder / "listing").read_text() == ""
    assert is_answer_of(workspace, small_job(), unsaved_answer(done))


@pytest.mark.parametrize(
    "size, every", [("900k", "1ms"), ("400k", "1h")], ids=["in a save", "between saves"]
)
def test_a_full_disk_keeps_the_last_checkpoint(workspace, size, every):
    workspace.run(quick_job())
    job = quick_job() | {"stop": {"generations": 3000}, "checkpoint": {"every": every}}
    done = run_on_small_disk(workspace, job, size)
    kept = max(14, last_checkpoint(done.stderr))
    shown = unsaved_answer(done)
    assert "No space left on device" in done.stderr and shown["generations"] > kept
    assert f"still has generation {kept}," in done.stderr and (kept > 14) == (every == "1ms")
    assert (workspace.folder / "listing").read_text() == "out.h5\n"
    job = quick_job() | {"stop": {"generations": kept + 10}}
    assert workspace.answer(job, "--resume") == workspace.answer(job)
    assert is_answer_of(workspace, job, shown)


@pytest.mark.unsanitized
def test_one_rank_out_of_memory_ends_all(workspace):
    job = small_job(demes=3, size=20000)
    job["genome"]["max_nodes"] = 4096
    limit = ["sh", "-c", f'[ "${RANK}" != 1 ] || ulimit -v 800000; exec "$0" "$@"']
    message = refusal(workspace.attempt(job, ranks=3, wrapper=limit), 1)
    assert re.search(r"rank 1: out of host memory.* need 1\.2 GiB: lower islands\.size", message)


@pytest.mark.unsanitized
def test_data_too_large_for_memory_names_the_setting(workspace):
    limit = ["sh", "-c", 'ulimit -v 300000; exec "$0" "$@"']
    done = workspace.attempt(small_job(), "--set", "problem.rows=50000000", wrapper=limit)
    assert re.search(r"needs over [\d.]+ MiB.*problem.rows", refusal(done, 1))


@pytest.mark.slow
@pytest.mark.unsanitized
def test_memory_is_flat_from_10000_to_100000_generations(workspace):
    job = small_job(demes=4, size=8, interval=10) | {"checkpoint": {"every": "0.1s"}}
    job["problem"]["rows"] = 4
    peaks = []
    for generations in (10000, 100000):
        process = workspace.start(
            job | {"stop": {"generations": generations}}, "--force", "--threads=1"
        )
        peak = 0
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.002)
        assert process.returncode == 0
        peaks.append(peak)
        curves = 2 * 2 * 512 * 8
        assert workspace.result.stat().st_size < (48 * 4 + 4) * generations + curves + 1.4e6
    assert peaks[1] < peaks[0] + 2048  # KiB; the record of fitness alone grows by 17,000


def test_a_second_run_cannot_take_a_result_that_is_being_written(workspace):
    workspace.start(small_job() | ENDLESS | OFTEN)
    workspace.wait_for("checkpoint at")
    for flag in ("--force", "--resume"):
        assert "another run is writing" in refusal(workspace.attempt(small_job(), flag))


def test_a_file_that_appears_during_the_run_is_not_replaced(workspace):
    process = workspace.start(small_job() | ENDLESS)
    workspace.wait_for("\ngeneration ")
    workspace.result.write_text("somebody else's")
    process.terminate()
    assert process.wait(TIMEOUT) == 1 and workspace.result.read_text() == "somebody else's"
    workspace.result = Path(re.search(r"it is kept as (\S+)", workspace.log.read_text())[1])
    assert workspace.shown()["status"] == "interrupted"


@pytest.mark.parametrize("variable", ["PMI_SIZE", "SLURM_STEP_NUM_TASKS"])
def test_copies_from_a_foreign_launcher_warn_and_spare_each_others_result(workspace, variable):
    foreign = ENVIRONMENT | {variable: "3"}
    assert (
        "3 copies of Skerry that cannot reach each other"
        in workspace.run(small_job(), env=foreign)["stderr"]
    )
    before = workspace.result.read_bytes()
    assert "so it is kept" in refusal(workspace.attempt(small_job(), "--force", env=foreign))
    assert workspace.result.read_bytes() == before


def test_start_up_lists_the_ranks_and_warns_of_one_core(workspace):
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        pytest.skip("there is only one core")
    log = workspace.run(small_job(), ranks=2, wrapper=["taskset", "-c", cores[1]])["stderr"]
    for rank in range(2):
        assert f"rank {rank}: host {os.uname().nodename}, core {cores[1]}, CPU, 1 thread" in log
    assert "2 ranks are bound to one core" in log
    assert "warning" not in workspace.run(small_job(), ranks=2)["stderr"]


@pytest.mark.parametrize("binding", [{"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "threads"}])
def test_threads_that_openmp_binds_are_as_many_as_free_ones(workspace, binding):
    def seat(**more):
        log = workspace.run(small_job(), env=ENVIRONMENT | more)["stderr"]
        return next(line for line in log.splitlines() if "rank 0: host" in line)

    assert seat(**binding) == seat()
