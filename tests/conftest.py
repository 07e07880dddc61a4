import gc
import os

import pytest
from support.driver import OTHER_BUILDS, Workspace, make_other, small_job

pytest_plugins = ["support.private_slurm", "support.studies"]  # for their fixtures

# By default a fifth of pytest's own time goes on searching the imported packages for garbage.
gc.set_threshold(100_000)


@pytest.fixture
def workspace(tmp_path):
    own = Workspace(tmp_path)
    yield own
    for process in own.started:
        process.terminate()
        process.wait()


@pytest.fixture(scope="session")
def has_gpu(tmp_path_factory):
    job = small_job() | {"backend": "cuda"}
    done = Workspace(tmp_path_factory.mktemp("gpu")).attempt(job)
    if done.returncode == 2 and not os.environ.get("SKERRY_REQUIRE_GPU"):
        return False
    assert done.returncode == 0, done.stderr
    return True


@pytest.fixture(autouse=True)
def skip_without_gpu(request):
    if request.node.get_closest_marker("gpu") and not request.getfixturevalue("has_gpu"):
        pytest.skip("there is no GPU")


@pytest.fixture(scope="session", params=OTHER_BUILDS)
def other_build(request):
    """The program from another compiler, or at another level of optimisation."""
    return make_other(request.param)
