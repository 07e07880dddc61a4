"""The same job gives the same answer, however it is run."""

import functools

import pytest
from support.driver import GENOMES, TOPOLOGIES, Workspace, skerry, small_job, with_reachable_target

NAIVE = ["--set", "islands.transfer=naive"]


@pytest.fixture(params=GENOMES)
def genome(request):
    return request.param


@pytest.fixture(params=TOPOLOGIES, ids=lambda name: name.split("/")[-1])
def topology(request):
    return request.param


@pytest.fixture(scope="module")
def made_once(tmp_path_factory):
    """Many tests compare with one run. This gives its job and its answer."""
    workspace = Workspace(tmp_path_factory.mktemp("reference"))

    @functools.cache
    def make(genome, topology, stop):
        job = small_job(genome, topology=topology)
        job = with_reachable_target(workspace, job) if stop == "target" else job
        return job, workspace.answer(job, "--threads", 1, "--vector", "portable")

    return make


@pytest.fixture(params=["generations", "target"])
def reference(request, made_once, genome, topology):
    return made_once(genome, topology, request.param)


@pytest.mark.unsanitized
def test_ranks_threads_and_transfers_give_one_answer(workspace, reference):
    job, wanted = reference
    assert wanted["stopped_by"] == ("target" if "target" in job["stop"] else "generations")
    for threads in (1, 2):
        assert workspace.answer(job, "--threads", threads) == wanted
    assert workspace.answer(job, *NAIVE) == wanted
    for ranks in (1, 2, 3, 5):
        assert workspace.answer(job, ranks=ranks) == wanted
    assert workspace.answer(job, *NAIVE, ranks=5) == wanted


@pytest.fixture(scope="module")
def lacks(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("vector"))

    @functools.cache
    def ask(vector):
        done = workspace.attempt(small_job(), "--force", "--vector", vector)
        return "this processor offers" in done.stderr

    return ask


@pytest.mark.parametrize("vector", ["avx2", "avx512"])
@pytest.mark.unsanitized
def test_vector_widths_give_one_answer(workspace, reference, lacks, vector):
    job, wanted = reference
    if lacks(vector):
        pytest.skip(f"this processor lacks {vector}")
    assert workspace.answer(job, "--vector", vector) == wanted


@pytest.mark.unsanitized
def test_compilers_give_one_answer(workspace, other_build, reference):
    job, wanted = reference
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
