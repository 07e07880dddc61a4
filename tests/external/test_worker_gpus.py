"""GPUs that are dealt out to workers. CUDA_VISIBLE_DEVICES stands in for the hardware."""

import pytest
from support.driver import ENVIRONMENT, refusal
from support.scripted import scripted_job

TELL = """
    with open(os.environ["TOLD"], "a") as file:
        file.write("{SKERRY_RANK} {SKERRY_WORKER} {CUDA_VISIBLE_DEVICES}\\n".format_map(os.environ))
    for n, p in requests(): say(f(p))
"""


def dealt(workspace, devices, ranks=None, **problem):
    told = workspace.folder / "told"
    job = scripted_job(workspace, TELL, generations=1, shared=["told"], **problem)
    if "workers" not in problem:
        del job["problem"]["workers"]
    environment = ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": devices, "TOLD": str(told)}
    shown = workspace.run(job, ranks=ranks, env=environment)
    return [line.split()[2] for line in sorted(set(told.read_text().splitlines()))], shown["stderr"]


@pytest.mark.parametrize(
    ("devices", "ranks", "problem", "expected"),
    [
        ("3,GPU-a1,5", None, {"gpus": 1}, ["3", "GPU-a1", "5"]),
        ("0,1,2,3,4", None, {"gpus": 2}, ["0,1", "2,3"]),
        ("4,5,6", 2, {"gpus": 1}, ["4", "5", "6"]),
        ("0,1,2,3", 2, {"gpus": 1, "workers": 2}, ["0", "1", "2", "3"]),
        ("0,1", None, {"workers": 2}, ["0,1", "0,1"]),
    ],
)
def test_each_worker_on_a_host_gets_its_own(workspace, devices, ranks, problem, expected):
    seen, messages = dealt(workspace, devices, ranks, **problem)
    assert seen == expected and "workers share" not in messages


def test_more_workers_than_gpus_share_them_evenly(workspace):
    seen, messages = dealt(workspace, "0,1", gpus=1, workers=4)
    assert seen == ["0", "1", "0", "1"] and "4 workers share the 2 GPUs" in messages


@pytest.mark.parametrize("devices", ["", "-1"])
def test_a_host_without_gpus_is_refused(workspace, devices):
    environment = ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": devices}
    done = workspace.attempt(scripted_job(workspace, gpus=1), env=environment)
    assert "sees 0 GPUs" in refusal(done)
