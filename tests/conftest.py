import fcntl
import os
import shutil

import pytest
from driver import BUILD, Workspace, make, small_job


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
    scope="session",
    params=[
        "CC=gcc CFLAGS=-O0",
        "CC=clang CFLAGS=-O2",
        "CC=gcc CFLAGS=-O3 CPPFLAGS=-DSK_WITHOUT_RANDOM123",
    ],
)
def other_build(request):
    """The program from another compiler, at another level of optimisation, or with our Philox."""
    settings = request.param.split()
    compiler = settings[0].removeprefix("CC=")
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    folder = BUILD / "others" / "".join(setting.split("=")[1] for setting in settings)
    with open(__file__) as lock:  # against the other pytest workers
        fcntl.flock(lock, fcntl.LOCK_EX)
        make(f"BUILD={folder}", *settings, folder / "skerry")
    return folder / "skerry"
