"""The compiler in the generation loop and on helper ranks, with tests/programs/emulated_jit.c in
place of a GPU and nvJitLink."""

import h5py
import pytest
from support.driver import BUILD, ENVIRONMENT, refusal, small_job

COMPILE = ["--set", "backend=auto", "--set", "evaluator=compile"]


def emulated(**variables):
    environment = ENVIRONMENT | {"CUDA_VISIBLE_DEVICES": ""} | variables
    return {"program": BUILD / "tests" / "emulated_jit", "env": environment}


def job_of(genome="linear", generations=7, rows=100, **islands):
    job = small_job(genome, **{"demes": 3, "size": 13} | islands)
    job["problem"]["rows"] = rows
    return job | {"stop": {"generations": generations}}


@pytest.mark.parametrize(
    "genome, ranks, keys, islands",
    [
        ("fitted", None, {}, {}),
        ("cgp", None, {"compiler": {"overlap": False}}, {}),
        ("iterated", None, {}, {"demes": 1}),
        ("linear", 2, {}, {"demes": 7, "topology": "loop", "interval": 2}),
        ("tree", 2, {}, {"demes": 5, "transfer": "naive", "interval": 1}),
    ],
)
def test_batches_in_parts_give_the_interpreters_answer(workspace, genome, ranks, keys, islands):
    job = job_of(genome, **islands) | keys
    wanted = workspace.answer(job)
    assert workspace.answer(job, *COMPILE, ranks=ranks, **emulated()) == wanted
    assert workspace.shown()["evaluator"] == "compile"


def test_parts_at_different_generations_each_get_their_own_sample(workspace):
    job = job_of(rows=600)
    job["problem"]["sample"] = 50
    assert workspace.answer(job, *COMPILE, **emulated()) == workspace.answer(job)


@pytest.mark.parametrize("overlap", [True, False])
def test_with_overlap_one_part_is_bred_before_the_other_is_compiled(workspace, overlap):
    job = job_of(generations=6, demes=2, topology="none") | {"compiler": {"overlap": overlap}}
    workspace.run(job, *COMPILE, **emulated())
    with h5py.File(workspace.result) as result:
        spans = {key: item[:] for key, item in result["timeline"].items()}
    kinds = spans["kinds"][spans["kind"]]
    compiled = spans["start"][kinds == b"compile"]
    # A part is timed as scoring twice: as its code is fetched, and as it runs.
    scored = spans["start"][kinds == b"score"]
    fetched_ahead = [(scored < start).sum() - 2 * done for done, start in enumerate(compiled)]
    assert fetched_ahead == ([2] * 11 + [1] if overlap else [1] * 6)


@pytest.mark.parametrize(
    "genome, split, rows, gpus, evaluator",
    [
        ("fitted", "individuals", 100, "012", "compile"),
        ("cgp", "individuals", 100, "12", "mixed"),
        ("linear", "rows", 2700, "012", "compile"),
        ("tree", "rows", 600, "012", "compile"),  # the first rank gets no rows
    ],
)
def test_helper_ranks_compile(workspace, genome, split, rows, gpus, evaluator):
    job = job_of(genome, 4, rows, demes=1) | {"split": split}
    wanted = workspace.answer(job)
    assert workspace.answer(job, *COMPILE, ranks=3, **emulated(EMULATED_GPUS=gpus)) == wanted
    assert workspace.shown()["evaluator"] == evaluator


def test_a_helper_that_fails_to_compile_ends_the_run_and_is_named(workspace):
    failing = emulated(EMULATED_GPUS="1", FAILING_JIT="1")
    done = workspace.attempt(job_of(demes=1), *COMPILE, ranks=2, **failing)
    assert "its helper, rank 1: out of order; set evaluator to interpret" in refusal(done, 1)


def worth_a_look(**keys):
    """Its programs are short, but its bounds are so large that auto considers compiling."""
    job = job_of("tree", 4, 100_000, demes=2) | keys | {"backend": "auto"}
    job["genome"] |= {"max_nodes": 4096, "functions": ["add", "mul"], "initial_depth": [2, 3]}
    return job


def test_auto_times_the_interpreter_and_changes_no_answer(workspace):
    wanted = workspace.answer(worth_a_look(), "--set", "backend=cpu")
    assert workspace.answer(worth_a_look(), **emulated(FAILING_JIT="1")) == wanted
    with h5py.File(workspace.result) as result:
        assert b"compile" in result["timeline/kinds"][:][result["timeline/kind"][:]]


def test_under_fast_math_a_trial_chooses_and_the_stored_job_says_what(workspace):
    shown = workspace.run(worth_a_look(math="fast"), ranks=2, **emulated(FAILING_JIT="1"))
    assert "auto chose interpret" in shown["stderr"]
    with h5py.File(workspace.result) as result:
        assert "evaluator: interpret" in result.attrs["job"]
