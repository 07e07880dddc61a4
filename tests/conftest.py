import os
import signal

import pytest
from support.driver import OTHER_BUILDS, Workspace, make_other, small_job

pytest_plugins = ["support.private_slurm", "support.studies"]  # for their fixtures


@pytest.fixture(scope="session", autouse=True)
def children_get_default_signals():
    """Under nohup or `&` some signals are ignored, and every program that a test starts would
    inherit that. A handler that does nothing has the same effect here, and is not inherited."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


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


@pytest.fixture(
    scope="session", params=[pytest.param(build, marks=pytest.mark.slow) for build in OTHER_BUILDS]
)
def other_build(request):
    """The program from another compiler, or at another level of optimisation."""
    return make_other(request.param)
