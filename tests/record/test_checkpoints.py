"""Populations beside the result, the checkpoint before the last, and saving in the background."""

import json
import os
import random
import re
import shutil
import signal
import time

import h5py
import numpy as np
import pytest
from skerry import SkerryInputError, read_demes
from support.driver import (
    RANK,
    TCP,
    TIMEOUT,
    last_checkpoint,
    ranks_of,
    refusal,
    skerry,
    skip_unless_it_works,
    small_job,
)

RESUME = "--resume"


def job_of(generations, **checkpoint):
    job = small_job(size=12, placement="scattered")
    job["problem"]["rows"] = 16
    return job | {"stop": {"generations": generations}, "checkpoint": checkpoint}


def beside(result):
    return result.with_name(result.name + ".checkpoints")


def sets(result):
    return sorted(path for path in beside(result).glob("*") if path.is_dir())


def latest_set(result):
    with h5py.File(result) as file:
        return beside(result) / file["checkpoints"].attrs["set"]


def flip_a_bit(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def interrupt(workspace, job, *words):
    """Leaves a result, and a checkpoint before it."""
    process = workspace.start(job | {"stop": {"time": "10m"}}, *words)
    workspace.wait_for("checkpoint at")
    process.send_signal(signal.SIGUSR1)
    assert process.wait(TIMEOUT) == 0
    return workspace.shown()["generations"]


def on_rank(rank, script):
    """A wrapper that runs one rank through a shell script."""
    return ["sh", "-c", f'[ "${RANK}" != {rank} ] || {script}; exec "$0" "$@"']


def test_files_hold_what_one_result_would_and_resume_on_other_ranks(workspace):
    wanted = workspace.answer(job_of(20))
    workspace.run(job_of(9))
    assert not beside(workspace.result).exists()
    with h5py.File(workspace.result) as result:
        inside = {name: array[:] for name, array in result["demes"].items()}
    np.testing.assert_equal(read_demes(workspace.result, "genes"), inside["genes"])
    workspace.run(job_of(9, files=2), ranks=3)
    assert sorted(os.listdir(latest_set(workspace.result))) == ["0.demes", "1.demes"]
    np.testing.assert_equal({name: read_demes(workspace.result, name) for name in inside}, inside)
    workspace.run(job_of(14, files=9, every="0.01ms"), RESUME, ranks=7)
    assert [len(os.listdir(path)) for path in beside(workspace.result).iterdir()] == [6]
    assert workspace.answer(job_of(20), RESUME) == wanted
    assert not beside(workspace.result).exists()


def test_a_checkpoint_written_during_the_search_is_the_result_of_its_generation(workspace):
    process = workspace.start(job_of(10**8, every="5ms", files=1))
    workspace.wait_for("checkpoint at")
    process.kill()
    process.wait()
    taken = workspace.shown()
    with h5py.File(workspace.result) as result:
        history = result["fitness/mean"][:]
    genes = read_demes(workspace.result, "genes")
    wanted = workspace.run(job_of(taken["generations"]))
    for key in ("digest", "best", "front", "train", "gp_ops", "evaluations"):
        assert taken[key] == wanted[key]
    with h5py.File(workspace.result) as result:
        np.testing.assert_equal((history, genes), (result["fitness/mean"], result["demes/genes"]))
    assert not beside(workspace.result).exists()


@pytest.mark.unsanitized
def test_demes_of_megabytes_are_saved_and_resumed(workspace):
    """Their copy is prepared before the first checkpoint, and they are sent one at a time."""
    job = {"problem": {"type": "onemax", "bits": 2**15}, "checkpoint": {"every": "0.01ms"}}
    job["islands"] = {"demes": 5, "size": 850, "interval": 1, "placement": "scattered"}
    workspace.run(job | {"stop": {"generations": 8}}, ranks=2)
    resumed = workspace.run(job | {"stop": {"generations": 9}}, RESUME, ranks=3)
    assert resumed["digest"] == workspace.run(job | {"stop": {"generations": 9}})["digest"]


@pytest.mark.parametrize("damaged", ["result", "result with files", "file", "short file", "set"])
def test_a_damaged_checkpoint_costs_one_period(workspace, damaged):
    settings = {"every": "5ms", "files": int(damaged != "result")}
    end = interrupt(workspace, job_of(1, **settings)) + 5
    before = json.loads(skerry("show", beside(workspace.result) / "previous.h5", "--json").stdout)
    if damaged.startswith("result"):
        flip_a_bit(workspace.result, 3000)
    elif damaged == "file":
        flip_a_bit(latest_set(workspace.result) / "0.demes", -9)
    elif damaged == "short file":
        os.truncate(latest_set(workspace.result) / "0.demes", 5000)
    else:
        shutil.rmtree(latest_set(workspace.result))
    left = workspace.result.read_bytes()
    resumed = workspace.run(job_of(end), RESUME, ranks=2 if damaged == "file" else None)
    assert (workspace.folder / "out.h5.damaged").read_bytes() == left
    assert "is damaged, so the checkpoint before it is resumed" in resumed["stderr"]
    assert f"resuming from generation {before['generations']}\n" in resumed["stderr"]
    assert not beside(workspace.result).exists()
    assert resumed["digest"] == workspace.run(job_of(end))["digest"]


def test_two_damaged_checkpoints_are_refused_and_kept(workspace):
    end = interrupt(workspace, job_of(1, every="5ms", files=1)) + 5
    for path in (before := sets(workspace.result)):
        flip_a_bit(path / "0.demes", 7)
    assert "does not match its checksum" in refusal(workspace.attempt(job_of(end), RESUME))
    assert sets(workspace.result) == before and len(before) == 2


def test_the_previous_checkpoint_has_its_populations(workspace):
    interrupt(workspace, job_of(1, every="5ms", files=1))
    previous = beside(workspace.result) / "previous.h5"
    genes = read_demes(previous, "genes")
    workspace.run(job_of(json.loads(skerry("show", previous, "--json").stdout)["generations"]))
    np.testing.assert_equal(genes, read_demes(workspace.result, "genes"))


def test_a_sound_result_does_not_give_way_to_the_checkpoint_of_another_run(workspace):
    workspace.run(job_of(9, files=1))
    sound = workspace.result.read_bytes()
    end = interrupt(workspace, job_of(1, every="5ms", files=1), "--force") + 5
    workspace.result.write_bytes(sound)
    assert "files are missing" in refusal(workspace.attempt(job_of(end), RESUME))
    assert workspace.result.read_bytes() == sound


def test_a_folder_that_was_made_for_the_populations_is_the_one_that_gets_them(workspace):
    """On a cluster, it may have settings for striping."""
    beside(workspace.result).mkdir(mode=0o700)
    workspace.run(job_of(3, files=1))
    assert beside(workspace.result).stat().st_mode & 0o777 == 0o700


@pytest.mark.unsanitized
@pytest.mark.parametrize("ranks, every", [(None, "1h"), (2, "0.01ms")])
def test_a_quota_with_room_for_two_checkpoints_is_enough(workspace, ranks, every):
    """A limit on the number of files stands for the quota, since the free space hides it too."""
    skip_unless_it_works("unshare", "-Urm", "mount", "-t", "tmpfs", "none", str(workspace.folder))
    job = job_of(interrupt(workspace, job_of(1, every="5ms", files=1)) + 30, every=every, files=1)
    disk = workspace.folder / "disk"
    disk.mkdir()
    script = """mount -t tmpfs -o nr_inodes=11 none disk && cp -r out.h5* disk && "$0" "$@" &&
        cp disk/out.h5 ."""
    around = ["unshare", "-Urm", "sh", "-c", script]
    words = ["run", workspace.write(job), "-o", disk / "out.h5", RESUME]
    done = skerry(*words, ranks=ranks, around=around, cwd=workspace.folder)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("the previous checkpoint is removed first") == 1
    shown, wanted = workspace.shown(), workspace.run(job)
    assert (shown["status"], shown["digest"]) == ("finished", wanted["digest"])


def test_a_result_that_was_removed_starts_afresh(workspace):
    interrupt(workspace, job_of(1, every="5ms"))
    workspace.result.unlink()
    assert "resuming" not in workspace.run(job_of(3), RESUME)["stderr"]
    assert not beside(workspace.result).exists()


@pytest.mark.parametrize("with_folder", [False, True])
def test_a_renamed_result_keeps_its_populations_from_a_new_run(workspace, with_folder):
    wanted = workspace.answer(job_of(20))
    workspace.run(job_of(9, files=1))
    kept = workspace.result.rename(workspace.folder / "kept.h5")
    if with_folder:
        beside(workspace.result).rename(beside(kept))
    workspace.run(job_of(3, files=1))
    log = workspace.run(job_of(4, files=1))["stderr"]
    assert ("populations of an earlier result" in log) != with_folder
    other, workspace.result = workspace.result, kept
    assert workspace.answer(job_of(20, files=1), RESUME) == wanted
    assert (len(sets(kept)), len(sets(other))) == (1, 2 - with_folder)


def test_a_copy_without_its_files_shows_but_does_not_resume(workspace):
    digest = workspace.run(job_of(9, files=1))["digest"]
    (workspace.folder / "elsewhere").mkdir()
    workspace.result = shutil.copy(workspace.result, workspace.folder / "elsewhere")
    assert workspace.shown()["digest"] == digest
    message = refusal(workspace.attempt(job_of(20), RESUME))
    assert "files are missing" in message and "out.h5.checkpoints" in message
    with pytest.raises(SkerryInputError, match="lacks them"):
        read_demes(workspace.result, "genes")


def test_a_forced_run_removes_the_old_populations_and_nothing_of_the_user(workspace):
    interrupt(workspace, job_of(1, every="5ms", files=1))
    notes = [beside(workspace.result) / "notes.txt", latest_set(workspace.result) / "1.txt"]
    for path in notes:
        path.write_text("mine")
    workspace.run(job_of(3))
    assert {path for path in beside(workspace.result).rglob("*") if path.is_file()} == set(notes)


def test_a_file_in_the_place_of_the_folder_is_refused_at_the_start(workspace):
    beside(workspace.result).write_text("mine")
    assert "cannot keep checkpoints in" in refusal(workspace.attempt(job_of(3), "--force"))
    assert beside(workspace.result).read_text() == "mine"


def test_a_result_that_is_set_aside_can_still_be_resumed(workspace):
    wanted = workspace.answer(job_of(20))
    workspace.run(job_of(9, files=1))
    process = workspace.start(job_of(10**8, files=1), "--force")
    workspace.wait_for("\ngeneration ")
    process.send_signal(signal.SIGUSR1)
    assert process.wait(TIMEOUT) == 0
    workspace.result = workspace.folder / "out.h5.old"
    assert workspace.answer(job_of(20), RESUME) == wanted


@pytest.mark.unsanitized
@pytest.mark.parametrize("every", ["1ms", "1h"])
def test_a_failed_write_on_one_rank_keeps_the_last_checkpoint(workspace, every):
    wanted = workspace.answer(job_of(20))
    workspace.run(job_of(9, files=1))
    before = workspace.result.read_bytes(), sets(workspace.result)
    limit = on_rank(1, "{ trap '' XFSZ; ulimit -f 2050; }")  # just past the start of its demes
    job = job_of(10**8 if every == "1ms" else 30, files=1, every=every)
    done = workspace.attempt(job, RESUME, ranks=2, mpi=TCP, wrapper=limit)
    assert done.returncode == 1 and '"digest"' in done.stdout, done.stderr
    assert re.search(r"error: rank 1: cannot write \S+: File too large", done.stderr), done.stderr
    assert "still has generation 9," in done.stderr and last_checkpoint(done.stderr) == 0
    assert (workspace.result.read_bytes(), sets(workspace.result)) == before
    assert workspace.answer(job_of(20), RESUME) == wanted


@pytest.mark.unsanitized
def test_rank_0_writes_and_reads_for_a_rank_that_has_another_file_system(workspace):
    skip_unless_it_works("unshare", "-Urm", "mount", "-t", "tmpfs", "none", str(workspace.folder))
    wanted = workspace.answer(job_of(60))
    hide = f"""exec unshare -m sh -c 'mount -t tmpfs none {workspace.folder}; exec "$0" "$@"' """
    apart = {"ranks": 3, "mpi": TCP, "around": ["unshare", "-Ur"]}
    apart["wrapper"] = on_rank(1, hide + '"$0" "$@"')
    log = workspace.run(job_of(40, files=2, every="0.01ms"), **apart)["stderr"]
    assert log.count("rank 1 cannot write beside the result") == 1 and last_checkpoint(log)
    assert workspace.answer(job_of(60), RESUME, **apart) == wanted


@pytest.mark.unsanitized
def test_killed_runs_with_files_resume_to_one_digest(workspace):
    chance = random.Random(1)
    for ranks in (3, 2, 4):
        process = workspace.start(job_of(10**8, every="1ms", files=2), RESUME, ranks=ranks)
        workspace.wait_for("checkpoint at")
        time.sleep(chance.uniform(0, 0.05))
        victims = list(ranks_of(process).values())
        os.kill(chance.choice(victims), signal.SIGKILL)
        assert process.wait(TIMEOUT) != 0
        reached = workspace.shown()["generations"]
        assert reached >= last_checkpoint(workspace.log.read_text())
    resumed = workspace.answer(job_of(reached + 5, files=2), RESUME)
    assert list(beside(workspace.result).iterdir()) == [latest_set(workspace.result)]
    assert resumed == workspace.answer(job_of(reached + 5))


def test_a_result_without_populations_has_the_same_answer_and_is_not_resumed(workspace):
    wanted = workspace.answer(job_of(9))
    assert workspace.answer(job_of(9, populations=False), ranks=2) == wanted
    with h5py.File(workspace.result) as result:
        assert "demes" not in result and "populations" not in result
    assert "left as it is" in workspace.run(job_of(9), RESUME)["stderr"]
    assert "without its populations" in refusal(workspace.attempt(job_of(20), RESUME))
    both = job_of(9, populations=False, files=2)
    assert "remove one of the two" in refusal(workspace.attempt(both, "--force"))


@pytest.mark.parametrize(
    "size, ranks, wanted",
    [
        (12, 16, "of populations in the result"),
        (2**13, 1, "of populations in the result; up to 4.0 GiB more"),
        (2**13, 8, "4.0 GiB of populations in 8 files beside the result; up to 51"),
        (2**16, 128, "in 64 files"),
    ],
)
def test_check_says_where_populations_go_and_what_memory_that_takes(workspace, size, ranks, wanted):
    job = {"problem": {"type": "onemax", "bits": 2**15}, "islands": {"demes": 128, "size": size}}
    assert wanted in skerry("check", workspace.write(job), "--ranks", ranks).stdout
