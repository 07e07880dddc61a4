"""Ranks on hosts that only a network joins."""

import h5py
import pytest
from support.driver import BUILD, IS_OPEN_MPI, ROOT, passing, skip_unless_it_works, small_job

HOSTS = ROOT / "tests" / "cluster" / "hosts.sh"


def test_ranks_in_network_namespaces_give_the_same_answer(workspace):
    """Only rank 0 can see the job, the data, the topology and the result."""
    skip_unless_it_works("unshare", "-Urnmu", "ip", "link", "add", "lan", "type", "bridge")
    (workspace.folder / "a.csv").write_text(
        "".join(f"{i},{i % 7},{i * i % 11}\n" for i in range(90))
    )
    (workspace.folder / "edges.txt").write_text("0 1\n1 2\n2 -> 3\n3 4\n4 5\n5 -> 0\n1 4\n")
    job = small_job(topology="edges.txt", size=3000, migrants="20%") | {
        "problem": {"data": "a.csv"}
    }
    wanted = workspace.answer(job)
    workspace.run(job, "--set", "stop.generations=6")
    options = [
        "--host",
        "10.77.0.1:1,10.77.0.2:2,10.77.0.3:1",
        "--mca",
        "plm_rsh_agent",
        f"{HOSTS} --enter",
        "--mca",
        "plm_rsh_no_tree_spawn",
        "1",
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,tcp",
    ]
    if not IS_OPEN_MPI:
        pytest.skip("hosts.sh stands in for ssh under Open MPI alone")
    around = ["unshare", "-Urnmu", HOSTS, workspace.folder]
    assert workspace.answer(job, "--resume", ranks=4, mpi=options, around=around, cwd="/") == wanted
    with h5py.File(workspace.result) as result:
        assert list(result["ranks/host"].asstr()) == ["host1", "host2", "host2", "host3"]


@pytest.mark.unsanitized
def test_clocks_that_are_set_and_run_differently_are_aligned(workspace):
    """Under naive transfers, no deme begins an epoch before all have ended the last."""
    job = small_job(demes=3, size=2000, interval=1, transfer="naive") | {
        "stop": {"generations": 40}
    }
    workspace.run(job, ranks=3, mpi=passing(LD_PRELOAD=BUILD / "tests" / "skew.so"))
    with h5py.File(workspace.result) as result:
        spans = {name: column[:] for name, column in result["timeline"].items()}
    errors = spans["clock_error"]
    assert errors[0] == 0 and (errors[1:] > 0).all()
    advances = spans["deme"] >= 0
    starts = (spans["start"] + errors[spans["rank"]])[advances].reshape(3, 40)
    ends = (spans["end"] - errors[spans["rank"]])[advances].reshape(3, 40)
    assert (starts.min(axis=0)[1:] >= ends.max(axis=0)[:-1]).all()
    assert starts.min() >= 0


def test_ranks_of_one_host_have_one_clock(workspace):
    workspace.run(small_job(), ranks=3)
    with h5py.File(workspace.result) as result:
        assert result["timeline/clock_error"][:].tolist() == [0, 0, 0]
