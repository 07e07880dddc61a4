"""The wheels of `make check-wheel`, in a fresh virtual environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from support.driver import BUILD, ENVIRONMENT, SKERRY, skip_unless_it_works, small_job

pytestmark = pytest.mark.wheel

KINDS = {"portable": "*-manylinux*.whl", "native": "native/*.whl"}
OURS = ("PYTHONPATH", "SKERRY", "PYTHONDONTWRITEBYTECODE")
USERS = {key: text for key, text in ENVIRONMENT.items() if key not in OURS}
SESSION = """
import numpy as np, skerry
x = np.linspace(1, 3, 40)[:, None]
model = skerry.SkerryRegressor(generations=4, random_state=1).fit(x, 3 * x[:, 0] ** 2)
assert np.allclose(model.predict([[2.5]]), 18.75)
found = skerry.minimize(lambda x: (x[0] - 1) ** 2, [(-5, 5)], evaluations=200, seed=1)
assert abs(found.x[0] - 1) < 0.01
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, env=USERS, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def hiding(*libraries):
    """A wrapper under which the system's copies of these libraries are empty."""
    skip_unless_it_works("unshare", "-rm", "true")
    linked = re.findall(r"=> (\S+)", run("ldd", SKERRY))
    paths = [path for path in linked if os.path.basename(path).startswith(libraries)]
    assert len(paths) >= len(libraries)
    mounts = "".join(f"mount --bind /dev/null {path} && " for path in paths)
    return ["unshare", "-rm", "sh", "-c", mounts + 'exec "$@"', "sh"]


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "a venv"
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    return folder


@pytest.fixture(scope="module", params=KINDS)
def programs(request, environment):
    """The environment's bin/, with one kind of wheel. The second reuses the dependencies."""
    wheels = list((BUILD / "wheel").glob(KINDS[request.param]))
    if not wheels:
        pytest.skip("there is no wheel; `make check-wheel` builds it")
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin" / "python"]
    run(*pip, "install", "--no-compile", *wheels)
    yield environment / "bin"
    run(*pip, "uninstall", "--yes", "skerry")


def check_a_session(programs, folder, wrapper=()):
    (folder / "t.csv").write_text("x,y\n" + "".join(f"{x},{3 * x * x}\n" for x in range(1, 30)))
    fit = ["fit", "t.csv", "--set", "stop.generations=10", "--set", "seed=1"]
    fit += ["--set", "stop.stalled=10m"]  # the watchdog of a lone rank must not call MPI
    assert "3 * square(x)" in run(*wrapper, programs / "skerry", *fit, cwd=folder)
    run(*wrapper, programs / "skerry-report", "t.h5", "-o", "t.html", cwd=folder)
    assert "<svg" in (folder / "t.html").read_text()
    run(*wrapper, programs / "python", "-c", SESSION, cwd=folder)


def test_fit_a_report_an_estimator_and_minimize_work(programs, tmp_path):
    check_a_session(programs, tmp_path)


def test_two_ranks_give_the_answer_of_the_build(programs, workspace):
    shown = workspace.run(small_job(), program=programs / "skerry", ranks=2, env=USERS)
    assert (shown["ranks"], shown["digest"]) == (2, workspace.run(small_job())["digest"])


def test_the_examples_and_the_header_for_plugins_are_installed(programs, tmp_path):
    shared = programs.parent / "share" / "skerry"
    shutil.copytree(shared / "examples" / "plugin", tmp_path, dirs_exist_ok=True)
    flags = ["-shared", "-fPIC", "-O2", f"-I{programs.parent}/include"]
    run("cc", *flags, "tour.c", "-o", "tour.so", "-lm", cwd=tmp_path)
    assert "stopped by target" in run(programs / "skerry", "run", "tour.yaml", cwd=tmp_path)
    study = ["run", shared / "jobs" / "studies" / "example.yaml", "--dry-run"]
    assert "/skerry/bin/skerry" in run(programs / "skerry-study", *study, cwd=tmp_path)


@pytest.mark.parametrize("programs", ["portable"], indirect=True)
class TestThePortableWheel:
    def test_it_needs_none_of_the_systems_libraries(self, programs, tmp_path):
        libraries = ["libmpi", "libhdf5", "libyaml", "libjansson", "libpng", "libgomp"]
        check_a_session(programs, tmp_path, hiding(*libraries))

    def test_several_ranks_without_mpi_say_how_to_get_it(self, programs, workspace):
        options = {"program": programs / "skerry", "env": USERS}
        done = workspace.attempt(small_job(), ranks=2, wrapper=hiding("libmpi"), **options)
        assert done.returncode == 2 and "LD_LIBRARY_PATH" in done.stderr
        assert not workspace.result.exists()

    def test_the_launcher_of_another_mpi_is_refused(self, programs, workspace):
        hydra = USERS | {"PMI_RANK": "1", "PMI_SIZE": "2"}
        done = workspace.attempt(small_job(), program=programs / "skerry", env=hydra)
        assert done.returncode == 2 and "another MPI's" in done.stderr

    @pytest.mark.parametrize("preload", [{}, {"LD_PRELOAD": "libm.so.6"}])
    def test_workers_do_not_inherit_the_preloaded_mpi(self, programs, workspace, preload):
        script = '(printenv LD_PRELOAD || echo none) >>"$SEEN"; echo 1'
        seen = workspace.folder / "seen"
        problem = {"type": "command", "once": True, "parameters": {"x": [0, 1]}}
        problem["run"] = [
            "sh",
            "-c",
            script,
            str(seen),
            "{x}",
        ]
        job = {"problem": problem, "stop": {"generations": 1}}
        workspace.run(
            job, program=programs / "skerry", ranks=2, env=USERS | preload | {"SEEN": str(seen)}
        )
        assert set(seen.read_text().split()) == {preload.get("LD_PRELOAD", "none")}
