"""The same job gives the same answer, however it is run."""

import pytest
from driver import GENOMES, TOPOLOGIES, skerry, small_job, with_reachable_target

NAIVE = ["--set", "islands.transfer=naive"]


@pytest.fixture(params=GENOMES)
def genome(request):
    return request.param


@pytest.fixture(params=TOPOLOGIES, ids=lambda name: name.split("/")[-1])
def topology(request):
    return request.param


@pytest.fixture(params=["generations", "target"])
def job(request, workspace, genome, topology):
    job = small_job(genome, topology=topology)
    return with_reachable_target(workspace, job) if request.param == "target" else job


@pytest.mark.unsanitized
def test_ranks_threads_and_transfers_give_one_answer(workspace, job):
    wanted = workspace.answer(job, "--threads", 1)
    assert wanted["stopped_by"] == ("target" if "target" in job["stop"] else "generations")
    assert workspace.answer(job, "--threads", 2) == wanted
    assert workspace.answer(job, *NAIVE) == wanted
    for ranks in (1, 2, 3, 5):
        assert workspace.answer(job, ranks=ranks) == wanted
    assert workspace.answer(job, *NAIVE, ranks=5) == wanted


@pytest.mark.parametrize("vector", ["avx2", "avx512"])
@pytest.mark.unsanitized
def test_vector_widths_give_one_answer(workspace, job, vector):
    if "this processor offers" in workspace.attempt(job, "--force", "--vector", vector).stderr:
        pytest.skip(f"this processor lacks {vector}")
    wanted = workspace.answer(job, "--vector", "portable")
    assert workspace.answer(job, "--vector", vector) == wanted


@pytest.mark.unsanitized
def test_compilers_give_one_answer(workspace, other_build, job):
    wanted = workspace.answer(job)
    assert workspace.answer(job, program=other_build) == wanted
    assert workspace.answer(job, "--vector", "portable", program=other_build) == wanted


def test_long_epochs_on_ranks_with_threads_give_one_answer(workspace, genome):
    job = small_job(genome, interval=13) | {"stop": {"generations": 30}}
    assert workspace.answer(job, "--threads", 2, ranks=2) == workspace.answer(job)


@pytest.mark.parametrize(
    "setting",
    [
        "seed=6",
        "seed=4294967301",
        "islands.topology=loop",
        "islands.interval=4",
        "islands.migrants=5",
        "islands.migrants_per=deme",
        "selection.replacement=true",
        "selection.elite=0",
        "stop.generations=15",
        "problem.loss=mae",
    ],
)
@pytest.mark.unsanitized
def test_the_digest_notices_a_change_in_the_job(workspace, setting):
    job = small_job()
    assert workspace.run(job, "--set", setting)["digest"] != workspace.run(job)["digest"]


@pytest.mark.parametrize("stop", [{"time": "0.3s"}, {"target": 100}])
def test_the_shown_job_replays_a_run_that_stopped_early(workspace, stop):
    first = workspace.run(small_job() | {"stop": stop}, ranks=2)
    assert first["stopped_by"] == next(iter(stop))
    again = workspace.run(skerry("show", workspace.result, "--job").stdout)
    assert (again["digest"], again["generations"]) == (first["digest"], first["generations"])
