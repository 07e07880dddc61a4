"""The compiling evaluator against the interpreters. tests/unit/test_compiler.c needs no GPU."""

import subprocess

import h5py
import numpy as np
import pytest
from support.driver import (
    BUILD,
    ENVIRONMENT,
    EVERY_FUNCTION,
    GENOMES,
    ROOT,
    refusal,
    skerry,
    small_job,
)
from support.editing import edited

OWN = [*EVERY_FUNCTION, {"own": "a * b - exp(a) / 3"}]
KINDS = GENOMES | {
    "cyclic": GENOMES["cyclic"] | {"skip_settled": False},
    "tmbl": {"type": "tmbl", "functions": OWN, "instructions": 60, "registers": 6, "iterations": 3},
    "linear": {"type": "linear", "functions": ["add", "sub", "mul", "div", "pdiv", "sqrt"]},
}
COMPILE = ["--set", "backend=cuda", "--set", "evaluator=compile"]
WITHOUT_NVJITLINK = ENVIRONMENT | {"SKERRY_NVJITLINK": "/no/such/library.so"}


def job_of(genome, generations=7, **islands):
    job = small_job(genome if genome in GENOMES else "tree", demes=3, size=21) | {
        "genome": dict(KINDS[genome]),
        "stop": {"generations": generations},
    }
    job["islands"] |= islands
    return job


def heavy_job(*settings):
    """One for which compiling pays on any GPU, and the words that set it up."""
    settings = ("genome.iterations=4000", "genome.instructions=40", "backend=cuda", *settings)
    settings = ("islands.demes=2", "problem.rows=16384", "stop.generations=8", *settings)
    text = (ROOT / "jobs" / "bench" / "tmbl-long.yaml").read_text()
    return text, *(word for setting in settings for word in ("--set", setting))


def test_a_cpu_interprets_whatever_the_job_asks_and_says_so(workspace):
    job = job_of("tmbl")
    plain = workspace.run(job)
    assert (plain["evaluator"], plain["compiled"]) == ("interpret", None)
    assert "evaluator" not in plain["stderr"]
    workspace.run(job | {"stop": {"generations": 3}})
    asked = workspace.run(job | {"evaluator": "compile", "compiler": {"align": False}}, "--resume")
    assert (asked["digest"], asked["evaluator"]) == (plain["digest"], "interpret")
    assert "compile changes nothing on a CPU" in asked["stderr"]


def test_under_fast_math_the_stored_job_has_the_choice(workspace):
    workspace.run(job_of("tmbl") | {"math": "fast"})
    with h5py.File(workspace.result) as result:
        assert "evaluator: interpret" in result.attrs["job"]


def test_a_fast_job_that_was_stored_with_no_evaluator_is_replayed_by_the_interpreter(workspace):
    workspace.run(job_of("tmbl") | {"math": "fast"})
    with edited(workspace.result) as result:
        result.attrs["job"] = result.attrs["job"].replace("evaluator: interpret\n", "")
        result.attrs["format_version"] = 2
        assert "evaluator" not in result.attrs["job"]
    assert "evaluator: interpret" in skerry("show", workspace.result, "--job").stdout


@pytest.mark.parametrize(
    "keys, words",
    [({"evaluator": "jit"}, "interpret or compile"), ({"compiler": {"allign": 1}}, "align")],
)
def test_a_wrong_key_is_refused(workspace, keys, words):
    assert words in refusal(workspace.attempt(job_of("tmbl") | keys))


@pytest.mark.gpu
@pytest.mark.parametrize("genome", KINDS)
def test_compiled_aligned_interpreted_and_cpu_scoring_give_one_answer(workspace, genome):
    job = job_of(genome)
    wanted = workspace.answer(job)
    assert workspace.answer(job, "--set", "backend=cuda") == wanted
    assert workspace.answer(job, *COMPILE, "--threads", "2") == wanted
    shown = workspace.shown()
    assert shown["evaluator"] == "compile"
    assert shown["compiled"]["kernels"] < shown["compiled"]["programs"] / 2
    assert workspace.answer(job | {"compiler": {"align": False}}, *COMPILE) == wanted
    compiled = workspace.shown()["compiled"]
    assert compiled["kernels"] == compiled["programs"]


@pytest.mark.gpu
@pytest.mark.parametrize(
    "ranks, overlap, islands",
    [
        (None, False, {}),
        (None, True, {"demes": 1}),
        (2, True, {"demes": 7, "topology": "loop", "interval": 2}),
        (3, True, {"demes": 6, "transfer": "naive", "interval": 1}),
    ],
)
def test_the_pipeline_changes_no_answer(workspace, ranks, overlap, islands):
    job = job_of("linear", 13, **islands) | {"compiler": {"overlap": overlap}}
    wanted = workspace.answer(job)
    workspace.run(job | {"stop": {"generations": 6}, "backend": "cuda"})
    assert workspace.answer(job, *COMPILE, "--resume", ranks=ranks) == wanted
    shown = workspace.shown()
    assert shown["evaluator"] == "mixed"
    assert shown["compiled"]["evaluations"] == shown["evaluations"] * 7 // 13


@pytest.mark.gpu
def test_compiled_programs_take_many_rows_columns_weights_and_any_loss(workspace):
    """More columns than a kernel holds in registers, and more outputs than fit at once."""
    table = np.random.default_rng(1).normal(size=(700, 62))
    table[:, 60] = abs(table[:, 60])
    names = ",".join([*(f"x{i}" for i in range(60)), "w", "y"])
    np.savetxt(workspace.folder / "t.csv", table, delimiter=",", header=names, comments="")
    wide = job_of("tmbl", 3) | {"problem": {"data": "t.csv", "weights": "w", "loss": "huber"}}
    wide["genome"] |= {"instructions": 200, "input_share": 0.6, "functions": ["add", "pdiv"]}
    tall = job_of("linear", 4, size=64, demes=1)
    tall["problem"]["rows"] = 1_500_001
    for job in wide, tall:
        assert workspace.answer(job, *COMPILE, "--threads", "1") == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize("genome", KINDS)
def test_compiled_fast_math_gives_one_answer_however_programs_are_grouped(workspace, genome):
    job = job_of(genome) | {"math": "fast"}
    wanted = workspace.answer(job, *COMPILE, "--threads", "1")
    workspace.run(job | {"stop": {"generations": 4}}, *COMPILE, ranks=2)
    done = workspace.attempt(job | {"backend": "cuda", "evaluator": "interpret"}, "--resume")
    assert "keeps its evaluator, which was compile" in refusal(done)
    again = job | {"backend": "cuda", "compiler": {"align": False}}
    assert workspace.answer(again, "--resume") == wanted


@pytest.mark.gpu
def test_auto_compiles_where_that_pays_and_the_timeline_shows_the_overlap(workspace):
    wanted = workspace.answer(*heavy_job("evaluator=interpret"))
    assert workspace.answer(*heavy_job()) == wanted
    assert workspace.shown()["evaluator"] != "interpret"
    with h5py.File(workspace.result) as result:
        spans = {key: item[:] for key, item in result["timeline"].items()}
    kinds = spans["kinds"][spans["kind"]]
    host, device = kinds == b"compile", kinds == b"score"
    assert not spans["on_device"][host].any() and spans["on_device"][device].all()
    shared = np.minimum.outer(spans["end"][host], spans["end"][device]) - np.maximum.outer(
        spans["start"][host], spans["start"][device]
    )
    assert (shared.max(axis=1) > 0).sum() > host.sum() / 2


@pytest.mark.gpu
def test_under_fast_math_auto_chooses_once_and_records_it(workspace):
    shown = workspace.run(*heavy_job("math=fast"), ranks=2)
    assert f"auto chose {shown['evaluator']}" in shown["stderr"]
    with h5py.File(workspace.result) as result:
        assert f"evaluator: {shown['evaluator']}" in result.attrs["job"]
    resumed = workspace.run(*heavy_job("math=fast", "stop.generations=9"), "--resume")
    assert resumed["evaluator"] == shown["evaluator"] and "chose" not in resumed["stderr"]


@pytest.mark.gpu
def test_without_nvjitlink_auto_interprets_and_compile_is_refused(workspace):
    shown = workspace.run(*heavy_job("stop.generations=1"), env=WITHOUT_NVJITLINK)
    assert shown["evaluator"] == "interpret"
    assert "auto will interpret, since nvJitLink cannot be loaded" in shown["stderr"]
    done = workspace.attempt(job_of("tmbl"), *COMPILE, "--force", env=WITHOUT_NVJITLINK)
    assert "SKERRY_NVJITLINK" in refusal(done)


@pytest.mark.gpu
def test_when_nvjitlink_fails_during_a_run_auto_interprets_and_compile_ends(workspace):
    failing = ENVIRONMENT | {"SKERRY_NVJITLINK": str(BUILD / "tests" / "failing_jit.so")}
    wanted = workspace.answer(*heavy_job("evaluator=interpret"))
    assert workspace.answer(*heavy_job(), env=failing) == wanted
    assert workspace.shown()["evaluator"] == "interpret"
    done = workspace.attempt(job_of("tmbl"), *COMPILE, "--force", env=failing)
    assert "(out of order); set evaluator to interpret" in refusal(done, 1)


@pytest.mark.gpu
def test_compiled_functions_have_the_bits_of_the_plain_ones():
    environment = ENVIRONMENT | {"SKERRY_REQUIRE_GPU": "1"}
    subprocess.run([BUILD / "tests" / "unit" / "test_compiler"], env=environment, check=True)
