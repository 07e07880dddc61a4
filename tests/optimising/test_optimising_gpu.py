"""Genetic algorithms on the CUDA engine, against the CPU engine."""

import pytest
from support.driver import GENOMES, compute_sanitizer, small_job
from support.optimising import (
    LINE,
    MIXES,
    job_for,
    knapsack_text,
    mixed_job,
    qap_text,
    scheduling_text,
)

pytestmark = pytest.mark.gpu

CUDA = ["--set", "backend=cuda"]


@pytest.mark.parametrize("mix", MIXES)
def test_a_run_that_changes_engines_gives_the_cpus_answer(workspace, mix):
    job = mixed_job(workspace, mix)
    wanted = workspace.answer(job | {"stop": {"generations": 40}})
    workspace.run(job, *CUDA, ranks=2 if list(MIXES).index(mix) % 3 == 1 else None)
    workspace.run(job | {"stop": {"generations": 18}}, "--resume")
    assert workspace.answer(job | {"stop": {"generations": 40}}, "--resume", *CUDA) == wanted


# Longer than a warp, or shorter than a quad.
SHAPES = {
    "many items": ("knapsack", knapsack_text(5001), {}, ["genome.mutations=40"]),
    "one item": ("knapsack", "1 5\n3 4\n", {}, []),
    "large qap": ("qap", qap_text(70), {}, ["genome.local_search=2", "genome.reversal=1"]),
    "plain qap": ("qap", qap_text(33), {}, ["genome.local_search=0"]),
    "many machines": ("scheduling", scheduling_text(601, 530), {}, []),
    "most machines": (
        "scheduling",
        scheduling_text(3, 8192),
        {},
        ["genome.recombination=proportional"],
    ),
    "whole line": ("timetable", LINE.read_text(), {"capacity": 1000}, ["islands.size=1100"]),
    "ellipsoid": ("function", None, {"name": "ellipsoid", "dimensions": 1}, []),
    "rastrigin": (
        "function",
        None,
        {"name": "rastrigin", "dimensions": 130},
        ["islands.size=3000"],
    ),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_cpu_and_gpu_agree_on_other_shapes(workspace, shape):
    kind, text, problem, settings = SHAPES[shape]
    job = job_for(workspace, kind, text, **problem)
    words = [word for setting in settings for word in ("--set", setting)]
    assert workspace.answer(job, *words, *CUDA) == workspace.answer(job, *words)


@pytest.mark.parametrize("size", [7, 65, 1000, 1024, 1025])
def test_cpu_and_gpu_rank_alike_up_to_and_beyond_a_block_of_threads(workspace, size):
    job = job_for(workspace, "function", None, name="rastrigin", dimensions=3)
    job["islands"]["size"] = size
    job["selection"] = {"method": "generational", "duplicates": size % 2 == 0, "restart": 3}
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.parametrize(
    "genome, method", list(zip(GENOMES, 2 * ["steady-state", "cellular"], strict=True))
)
def test_cpu_and_gpu_agree_on_programs_in_other_demes(workspace, genome, method):
    job = small_job(genome)
    job["selection"]["method"] = method
    job["evaluator"] = "compile" if genome == "cgp" else "auto"
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("mix", MIXES)
def test_runs_are_clean_under_compute_sanitizer(workspace, tool, mix):
    job = mixed_job(workspace, mix) | {"stop": {"generations": 4}}
    job["islands"]["demes"] = 2
    shown = workspace.run(job, *CUDA, wrapper=compute_sanitizer(tool))
    assert "0 errors" in shown["stdout"]
    assert shown["digest"] == workspace.run(job)["digest"]
