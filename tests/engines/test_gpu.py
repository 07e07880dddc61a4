"""The CUDA engine against the CPU engine. A GPU is slow to start, so the runs are few and mixed."""

import os
import subprocess

import h5py
import pytest
from support.driver import (
    BUILD,
    GENOMES,
    REGISTER_GENOMES,
    ROOT,
    TOPOLOGIES,
    compute_sanitizer,
    passing,
    refusal,
    small_job,
    with_reachable_target,
)

pytestmark = pytest.mark.gpu

CUDA = ["--set", "backend=cuda"]
SAVINGS = [f"genome.skip_{what}=true" for what in ("unchanged", "inactive", "settled")]
FEW_ITERATIONS = ["genome.iterations=9", "problem.rows=70", "stop.generations=3"]
EVERY_CHEAP_FUNCTION = "genome.functions=[add, sub, mul, div, pdiv, square, abs, min, max]"
LONG_TREES_ON_ODD_BLOCKS = ["genome.max_nodes=200", "problem.rows=1300", "islands.size=99"]


@pytest.mark.parametrize(
    "name",
    [
        "test_engines",
        "test_evaluators",
        "test_genomes",
        "test_fitting",
        "test_samples",
        "test_grafts",
        "test_pareto",
        "test_gpu_choice",
    ],
)
def test_unit_program_passes_on_the_gpu(name):
    environment = os.environ | {"SKERRY_REQUIRE_GPU": "1"}
    subprocess.run([BUILD / "tests" / "unit" / name], env=environment, check=True)


def slow_float64(name):
    path = BUILD / "tests" / "slow_float64" / name
    if not path.exists():
        pytest.skip("needs `make slow-float64`, which `make check-gpu` runs")
    return path


def test_the_division_for_slow_float64_is_correctly_rounded():
    environment = os.environ | {"SKERRY_REQUIRE_GPU": "1"}
    subprocess.run([slow_float64("test_engines")], env=environment, check=True)


@pytest.mark.parametrize("genome", ["tree", "cgp", "cyclic", "tmbl"])
def test_the_division_for_slow_float64_gives_the_cpus_answer(workspace, genome):
    job = small_job(genome)
    assert workspace.answer(job, *CUDA, program=slow_float64("skerry")) == workspace.answer(job)


@pytest.mark.parametrize("genome", GENOMES)
@pytest.mark.parametrize("topology", TOPOLOGIES)
def test_cpu_and_gpu_give_one_answer(workspace, genome, topology):
    turn = list(GENOMES).index(genome) + TOPOLOGIES.index(topology)
    job = small_job(genome, topology=topology, transfer="naive" if turn == 4 else "smart")
    if turn % 2:
        job = with_reachable_target(workspace, job)
    on_gpu = workspace.answer(job, *CUDA, ranks=[None, 2, None, 3, 2, None, 5, None][turn])
    assert on_gpu == workspace.answer(job)


@pytest.mark.parametrize(
    "name, settings",
    [
        ("tree-wide", ["islands.size=5000", "stop.generations=25"]),
        ("tree-tall", ["islands.size=64", "genome.functions=[add, sub, mul, div, sin, cos]"]),
        ("cgp-cyclic", ["islands.size=100", "stop.generations=12"]),
        ("cgp-cyclic", ["islands.size=100", "problem.rows=300", *SAVINGS]),
        ("cgp-cyclic", ["islands.size=32", "genome.nodes=4096", *FEW_ITERATIONS, *SAVINGS]),
        ("tree-small", ["genome.max_nodes=1024", "genome.initial_depth=[2, 10]", SAVINGS[0]]),
        ("tree-small", [EVERY_CHEAP_FUNCTION, *LONG_TREES_ON_ODD_BLOCKS]),
        ("tree-small", ["genome.functions=[add, sub, div, pow, sin]", *LONG_TREES_ON_ODD_BLOCKS]),
        ("tree-small", ["islands.demes=300", "islands.size=200", "stop.generations=12"]),
    ],
)
def test_cpu_and_gpu_agree_on_the_benchmarks(workspace, name, settings):
    job = (ROOT / "jobs" / "bench" / f"{name}.yaml").read_text()
    words = [word for setting in settings for word in ("--set", setting)]
    on_cpu = workspace.answer(job, *words, "--set", "backend=cpu")
    assert workspace.answer(job, *words, *CUDA) == on_cpu


@pytest.mark.parametrize(
    "genome, keys",
    [
        *((genome, {}) for genome in REGISTER_GENOMES),
        ("tmbl", {"skip_unchanged": False, "iterations": 50, "instructions": 33}),
        ("tmbl", {"instructions": 4096, "registers": 64}),
        ("linear", {"instructions": 4096, "initial_length": [1, 4096], "segment": 4096}),
        ("linear", {"instructions": 1, "registers": 1}),
    ],
)
def test_cpu_and_gpu_agree_on_register_programs(workspace, genome, keys):
    job = small_job(genome)
    job["genome"] |= keys
    assert workspace.answer(job, *CUDA, ranks=None if keys else 2) == workspace.answer(job)


@pytest.mark.parametrize("genome", ["fitted", "cgp", "tmbl", "linear"])
def test_cpu_and_gpu_agree_on_classes_weights_and_a_jobs_own_loss(workspace, genome):
    rows = "".join(f"{i % 7},{i * i % 11},{i % 3 + 1},{i * i % 11 // 4}\n" for i in range(300))
    (workspace.folder / "table.csv").write_text("u,v,w,y\n" + rows)
    job = small_job(genome) | {"stop": {"generations": 40}}
    job["genome"]["functions"] = ["add", "mul", "div", {"own": "a * b - a"}]
    for keys in ({"type": "classification"}, {"loss": "abs(error) / (1 + target)"}):
        job["problem"] = {"data": "table.csv", "weights": "w"} | keys
        assert workspace.answer(job, *CUDA) == workspace.answer(job)


def test_ranks_say_when_they_share_a_gpu_and_record_its_spans(workspace):
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    job = small_job() | {"backend": "auto"}
    shown = workspace.run(job, ranks=2, mpi=passing(CUDA_VISIBLE_DEVICES=first))
    assert shown["backend"] == "cuda" and "2 ranks share 1 GPU" in shown["stderr"]
    with h5py.File(workspace.result) as result:
        spans = {key: item[:] for key, item in result["timeline"].items()}
    on_device = spans["on_device"] == 1
    kinds = set(spans["kinds"][spans["kind"][on_device]])
    assert kinds == {b"breed", b"score", b"copy", b"donate", b"receive", b"advance"}
    assert (spans["end"] >= spans["start"]).all()
    assert spans["start"].min() > -1e-3 and spans["end"].max() < shown["seconds"]["total"]


def test_ranks_take_one_each_of_a_list_with_mig_slices(workspace):
    """The first entry is a real GPU. The second is no slice that exists, so its rank gets none."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    visible = passing(CUDA_VISIBLE_DEVICES=f"{first},MIG-00000000-0000-0000-0000-000000000000")
    shown = workspace.run(small_job() | {"backend": "auto"}, ranks=2, mpi=visible)
    assert shown["backend"] == "mixed" and "1 of 2 ranks have no GPU" in shown["stderr"]


def test_a_result_has_the_uuid_that_nvidia_smi_gives(workspace):
    workspace.run(small_job(), *CUDA)
    with h5py.File(workspace.result) as result:
        uuid = result["ranks/gpu_uuid"].asstr()[0]
    listed = subprocess.check_output(["nvidia-smi", "-L"], text=True).replace("-", "")
    assert len(uuid) == 32 and uuid in listed


@pytest.mark.parametrize("genome", GENOMES)
def test_a_run_resumes_on_either_engine(workspace, genome):
    job = small_job(genome) | {"checkpoint": {"every": "1ms"}}
    wanted = workspace.answer(job | {"stop": {"generations": 70}})
    workspace.run(job | {"stop": {"generations": 6}})
    workspace.run(job | {"stop": {"generations": 40}}, "--resume", *CUDA, ranks=2)
    workspace.run(job | {"stop": {"generations": 45}}, "--resume")
    assert workspace.answer(job | {"stop": {"generations": 70}}, "--resume", *CUDA) == wanted


@pytest.mark.parametrize("genome", GENOMES)
def test_fast_math_gives_one_answer_on_one_kind_of_gpu_and_resumes_only_there(workspace, genome):
    job = small_job(genome) | {"backend": "cuda", "math": "fast"}
    wanted = workspace.answer(job)
    assert wanted["digest"] != workspace.run(small_job(genome))["digest"]
    workspace.run(job | {"stop": {"generations": 5}}, ranks=2)
    assert "(CPU)" in refusal(workspace.attempt(job | {"backend": "cpu"}, "--resume"))
    assert workspace.answer(job, "--resume") == wanted


def test_ranks_that_outgrow_their_gpu_together_all_end(workspace):
    """Either rank's demes would fit alone."""
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    query = ["nvidia-smi", "-i", first, "--query-gpu=memory.free", "--format=csv,noheader,nounits"]
    free = int(subprocess.check_output(query)) << 20
    job = small_job(demes=64, size=int(0.6 * free / 32 / (16 * 4096))) | {"backend": "cuda"}
    job["genome"]["max_nodes"] = 4096
    done = workspace.attempt(job, ranks=2, mpi=passing(CUDA_VISIBLE_DEVICES=first))
    message = refusal(done, done.returncode or 1)
    assert "GPU" in message and "GiB" in message and "lower islands.size" in message


def test_a_job_too_large_for_the_gpu_is_refused(workspace):
    job = small_job(demes=64, size=1 << 24) | {"backend": "cuda"}
    done = workspace.attempt(job)
    assert done.returncode == 2 and "of memory on GPU" in done.stderr


@pytest.mark.parametrize("tool", ["memcheck", "racecheck", "initcheck", "synccheck"])
@pytest.mark.parametrize("genome", [*GENOMES, "iterated", "linear", "compiled"])
def test_runs_are_clean_under_compute_sanitizer(workspace, tool, genome):
    evaluator, genome = ("compile", "iterated") if genome == "compiled" else ("auto", genome)
    job = small_job(genome, demes=2, size=2100 if genome == "tree" else 35, interval=1)
    if genome == "tree":  # enough keys for the sort's buckets, with little to score
        job["problem"]["rows"] = 40
    if genome == "cyclic":
        job["genome"]["iterations"] = 9
    job["stop"] = {"generations": 4 if genome == "fitted" else 2}
    if tool in ("racecheck", "synccheck"):  # the lean kernels
        job["genome"]["functions"] = ["add", "mul", "pdiv"]
    wrapper = compute_sanitizer(tool)
    shown = workspace.run(job | {"evaluator": evaluator}, *CUDA, wrapper=wrapper)
    assert "0 errors" in shown["stdout"]
    assert shown["digest"] == workspace.run(job)["digest"]
