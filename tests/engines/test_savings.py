"""Savings change no result and count as no work; fast math is tied to one kind of engine."""

import h5py
import numpy as np
import pytest
from support.driver import GENOMES, NO_VARIATION, REGISTER_GENOMES, refusal, skerry, small_job
from support.editing import edited

SAVINGS = [(genome, "unchanged") for genome in GENOMES | REGISTER_GENOMES]
SAVINGS += [("cgp", "inactive"), ("cyclic", "inactive"), ("cyclic", "settled")]


def without_work(answer):
    return answer | {"gp_ops": None, "record": answer["record"] | {"gp_ops": None}}


@pytest.mark.parametrize("genome, what", SAVINGS)
def test_a_saving_is_on_by_default_and_changes_only_the_work(workspace, genome, what):
    job = small_job(genome)
    if genome == "cyclic":
        job["genome"]["iterations"] = 21
    saving = workspace.answer(job)
    plain = workspace.answer(job, "--set", f"genome.skip_{what}=false")
    assert without_work(saving) == without_work(plain)
    assert saving["gp_ops"] < plain["gp_ops"]


@pytest.mark.parametrize("genome", ["tree", "cgp", "cyclic"])
def test_copies_count_as_no_work(workspace, genome):
    job = small_job(genome)
    job["genome"] |= NO_VARIATION if genome == "tree" else {"mutation": 0}
    workspace.run(job, ranks=2)
    with h5py.File(workspace.result) as result:
        work = result["fitness/gp_ops"][:]
    assert (work[0] > 0).all()
    np.testing.assert_equal(work[1:], 0)


def test_savings_may_change_when_a_run_resumes(workspace):
    job = small_job("cyclic")
    wanted = workspace.run(job)["digest"]
    job["genome"] |= {f"skip_{what}": False for what in ("unchanged", "inactive", "settled")}
    workspace.run(job | {"stop": {"generations": 5}})
    job["genome"] |= {key: True for key in job["genome"] if key.startswith("skip_")}
    assert workspace.run(job, "--resume")["digest"] == wanted


def test_fast_math_is_exact_on_a_cpu_and_says_so(workspace):
    wanted = workspace.answer(small_job())
    job = small_job() | {"math": "fast"}
    assert "changes nothing on a CPU" in workspace.run(job | {"stop": {"generations": 5}})["stderr"]
    assert workspace.answer(job, "--resume", ranks=2) == wanted
    assert workspace.shown()["math"] == "fast"
    assert "with fast math" in skerry("show", workspace.result).stdout


def test_fast_math_resumes_only_on_its_kind_of_engine_and_with_its_math(workspace):
    job = small_job() | {"math": "fast"}
    workspace.run(job | {"stop": {"generations": 5}})
    assert "math was fast" in refusal(workspace.attempt(small_job(), "--resume"))
    with edited(workspace.result) as result:
        result["ranks/engine"][0] = "GPU 3 (Some Card)"
    stored = workspace.result.read_bytes()
    message = refusal(workspace.attempt(job, "--resume"))
    assert "(Some Card)" in message and "(CPU)" in message
    assert workspace.result.read_bytes() == stored
