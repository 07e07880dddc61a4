"""Workers that use MPI themselves, under each launcher."""

import subprocess

import pytest
from support.driver import ROOT, SKERRY, mpirun
from support.scripted import logged

each_size = pytest.mark.parametrize("size", [1, 2], ids=["alone", "under its own mpirun"])


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("mpi") / "worker"
    subprocess.run(["mpicc", ROOT / "tests" / "programs" / "mpi_worker.c", "-o", path], check=True)
    return str(path)


def job_for(program, size):
    run = [*(mpirun(size) if size > 1 else []), program]
    problem = {"type": "command", "run": run, "parameters": {"x": [-2, 2]}, "workers": 1}
    return {"problem": problem, "islands": {"demes": 2, "size": 6}, "stop": {"generations": 2}}


def check(workspace, size):
    assert workspace.shown()["ranks"] == 2 and len(logged(workspace)) == 24
    for line in logged(workspace):
        assert line["values"] == [pytest.approx(size * (1 + line["solution"]["x"] ** 2))]


@each_size
def test_under_mpirun(workspace, program, size):
    workspace.run(job_for(program, size), ranks=2)
    check(workspace, size)


@pytest.mark.slurm
@each_size
def test_under_srun(cluster, workspace, program, size):
    job = workspace.write(job_for(program, size))
    cluster.call("srun", "--mpi=pmix", "-N2", "-n2", SKERRY, "run", job, "-o", workspace.result)
    check(workspace, size)
