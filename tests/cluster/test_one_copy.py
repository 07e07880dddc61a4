"""The ranks of a host share one copy of a table."""

import re
from pathlib import Path

import numpy as np
import pytest
from support.driver import ranks_of

ROWS, INPUTS = 40_000, 100
TABLE_KIB = ROWS * INPUTS * 4 // 1024


def job_for(workspace, **problem):
    table = np.random.RandomState(1).rand(ROWS, INPUTS).astype(np.float32)
    table[:, -1] = np.floor(3 * table[:, 0])
    np.save(path := workspace.folder / "t.npy", table)
    return {
        "problem": {"data": str(path), "missing": "error", "keep_copies": True} | problem,
        "genome": {"max_nodes": 8, "simplify": False, "fit_constants": False},
        "islands": {"demes": 4, "size": 4},
        "stop": {"generations": 2},
        "backend": "cpu",
    }


def private_kib(pid):
    return int(re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


PROBLEMS = {
    "one target": {},
    "classes": {"type": "classification"},
    "two targets": {"target": [INPUTS - 1, INPUTS]},
}


@pytest.mark.unsanitized
@pytest.mark.parametrize("problem", PROBLEMS)
def test_no_rank_has_a_table_of_its_own(workspace, problem):
    job = job_for(workspace, **PROBLEMS[problem]) | {"stop": {"time": 600}}
    launcher = workspace.start(job, "--threads=1", ranks=2)
    workspace.wait_for("rows to train")
    ranks = ranks_of(launcher).values()
    sharing = [pid for pid in ranks if "skerry-data" in Path(f"/proc/{pid}/maps").read_text()]
    assert len(sharing) == 2
    assert max(map(private_kib, sharing)) < TABLE_KIB


def test_the_answer_is_the_same_with_one_copy_or_with_many(workspace):
    job = job_for(workspace, **PROBLEMS["two targets"])
    alone = workspace.answer(job, "--threads=1")
    assert workspace.answer(job, "--threads=1", ranks=2) == alone
    no_room_to_share = ["prlimit", f"--fsize={TABLE_KIB * 1024}"]
    assert workspace.answer(job, "--threads=1", ranks=2, wrapper=no_room_to_share) == alone
