"""The build with MPICH, against the first build. `make check-mpich` runs this."""

import os
from pathlib import Path

import h5py
import pytest
from support.driver import BUILD, IS_OPEN_MPI, TCP, refusal, small_job

FIRST = {"program": Path(os.environ.get("SKERRY_FIRST_BUILD", BUILD)) / "skerry"}

pytestmark = pytest.mark.skipif(IS_OPEN_MPI, reason="this is for make check-mpich")


@pytest.mark.parametrize(
    "ranks, islands, mpi",
    [(3, {}, []), (2, {"transfer": "naive"}, TCP), (3, {"demes": 1}, [])],
    ids=["smart", "naive over TCP", "helpers"],
)
def test_it_resumes_the_other_builds_result_to_the_same_answer(workspace, ranks, islands, mpi):
    job = small_job(**islands) | {"checkpoint": {"files": 1}}
    wanted = workspace.answer(job, **FIRST)
    workspace.run(job, "--set=stop.generations=5", **FIRST)
    assert workspace.answer(job, "--resume", "--threads=1", ranks=ranks, mpi=mpi) == wanted
    assert workspace.shown()["ranks"] == ranks


def test_demes_move(workspace):
    job = small_job(interval=1)
    wanted = workspace.answer(job, **FIRST)
    slow = ["env", f"LD_PRELOAD={BUILD / 'tests' / 'skew.so'}", "SKEW_TENTHS=10000000"]
    assert workspace.answer(job, "--threads=1", ranks=2, wrapper=slow) == wanted
    with h5py.File(workspace.result) as result:
        assert len(result["islands/moves"])


def test_a_refusal_has_one_message_and_its_status(workspace):
    assert "islands.demes" in refusal(workspace.attempt(small_job(demes=0), ranks=2))
