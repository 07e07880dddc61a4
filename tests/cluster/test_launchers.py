"""Which processes start MPI under a launcher, and which print."""

import os
import shlex
import sys

import pytest
from support.driver import ENVIRONMENT, RANK, SKERRY, skerry, small_job

# MPI cannot start with these: there is no such launcher, and no such component.
NO_MPI = ENVIRONMENT | {"OMPI_MCA_pml": "none-such", "MPIR_CVAR_CH4_NETMOD": "none-such"}
STEP = {
    "PMIX_RANK": "0",
    "PMIX_NAMESPACE": "slurm.pmix.7.0",
    "SLURM_JOB_ID": "7",
    "SLURM_STEP_ID": "0",
    "SLURM_PROCID": "0",
    "SLURM_STEP_NUM_TASKS": "4",
}
FIT = """
import os, sys, numpy, skerry
rank = int(os.environ[sys.argv[2]])
x = numpy.linspace(1, 2, 50)[:, None]
model = skerry.SkerryRegressor(generations=5, threads=1, program=sys.argv[1])
model.fit(x, (rank + 2) * x[:, 0])
sys.stdout.write(f"{rank} {model.predict([[10.0]])[0]:.0f}\\n")
"""


def test_other_commands_start_no_mpi_and_print_once(workspace):
    workspace.run(small_job())
    for words in (
        ["--version"],
        ["show", workspace.result],
        ["export", workspace.result, "--to=c"],
    ):
        done = skerry(*words, ranks=3, env=NO_MPI)
        assert (done.returncode, done.stdout) == (0, skerry(*words).stdout)
    failed = skerry("show", "absent.h5", ranks=3, env=NO_MPI)
    assert failed.returncode == 2 and failed.stderr.count("skerry: error") == 1


def test_check_plans_for_the_launchers_ranks(workspace):
    job = workspace.write(small_job())
    assert skerry("check", job, ranks=3).stdout == skerry("check", job, "--ranks=3").stdout


@pytest.mark.parametrize(
    "shell, script",
    [
        ("sh", 'echo "$({} --version)"; true'),
        ("bash", "{} --version"),
        ("sh", "exec {} --version >out$" + RANK),
    ],
)
def test_a_script_gets_its_answer_on_every_rank(tmp_path, shell, script):
    line = script.format(shlex.quote(str(SKERRY)))
    done = skerry("-c", line, program=shell, ranks=2, cwd=tmp_path)
    printed = done.stdout + "".join(path.read_text() for path in tmp_path.glob("out?"))
    assert printed == 2 * skerry("--version").stdout


@pytest.mark.parametrize(
    "variables",
    [
        STEP | {"SLURM_STEP_NUM_TASKS": "1"},
        STEP | {"SLURM_PTY_PORT": "1"},
        STEP | {"SLURM_PTY_PORT": "1", "SLURM_JOB_ID": "8", "SLURM_TASK_PID": str(os.getpid())},
        {"PMI_RANK": "0", "PMI_SIZE": "4", "SLURM_PTY_PORT": "1"},
    ],
    ids=["one task", "a terminal", "a job from a terminal", "PMI-2"],
)
def test_a_run_that_is_no_launchers_rank_starts_no_mpi(workspace, variables):
    shown = workspace.run(small_job(), env=NO_MPI | variables)
    assert shown["ranks"] == 1 and "copies" not in shown["stderr"]


def test_each_rank_of_a_python_program_fits_its_own_data():
    pytest.importorskip("sklearn")
    done = skerry("-c", FIT, SKERRY, RANK, program=sys.executable, ranks=2)
    assert sorted(done.stdout.splitlines()) == ["0 20", "1 30"], done.stderr
