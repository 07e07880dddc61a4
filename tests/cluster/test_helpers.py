"""Ranks beyond the demes share their scoring, and change nothing."""

import signal

import h5py
import pytest
from support.driver import refusal, skerry, small_job
from support.optimising import mixed_job

CUDA = ["--set", "backend=cuda"]
ROWS = ["--set", "split=rows"]


def one_deme(genome, rows=3000):
    job = small_job(genome, demes=1) | {"stop": {"generations": 6}}
    job["problem"]["rows"] = rows
    return job


@pytest.mark.unsanitized
def test_one_deme_gives_one_answer_on_1_2_and_5_ranks_by_individuals_and_by_rows(workspace):
    job = one_deme("fitted", 43_000)  # slices of two blocks on 5 ranks, and of four on 2
    wanted = workspace.answer(job)
    for ranks in (2, 5):
        assert workspace.answer(job, ranks=ranks) == wanted
        assert workspace.answer(job, *ROWS, ranks=ranks) == wanted
    with h5py.File(workspace.result) as result:
        spent = dict(
            zip(result["timeline/kinds"].asstr(), result["timeline/seconds"][:].T, strict=True)
        )
    assert (
        (spent["score"] > 0).all() and (spent["improve"] > 0).all() and not spent["breed"][1:].any()
    )


@pytest.mark.parametrize("genome, rows", [("cyclic", 3000), ("tmbl", 300)])
def test_other_programs_may_be_split_by_rows_even_if_some_ranks_get_none(workspace, genome, rows):
    job = one_deme(genome, rows)
    assert workspace.answer(job, *ROWS, ranks=3) == workspace.answer(job)


def other_job(workspace, kind):
    if kind == "scheduling":
        job = mixed_job(workspace, kind)
    else:
        job = small_job("cgp") | {"selection": {"in_place": True}}
        job["problem"]["sample"] = 100
    if kind == "multiplexer":
        job = {"problem": {"type": kind, "address_bits": 2, "sample": 32}, "backend": "cpu"}
    return job | {"islands": {"demes": 2, "size": 35, "interval": 3}, "stop": {"generations": 14}}


@pytest.mark.parametrize("kind", ["scheduling", "sample", "multiplexer"])
def test_several_demes_resume_with_helpers_for_some(workspace, kind):
    job = other_job(workspace, kind)
    wanted = workspace.answer(job)
    workspace.run(job | {"stop": {"generations": 4}})
    assert workspace.answer(job, "--resume", ranks=3) == wanted


def test_a_deme_may_have_fewer_individuals_than_ranks_and_a_signal_saves_it(workspace):
    job = small_job(demes=1, size=2, migrants=0) | {
        "selection": {"tournament": 2},
        "stop": {"time": "1h"},
    }
    process = workspace.start(job | {"checkpoint": {"every": "20ms"}}, ranks=3)
    workspace.wait_for("checkpoint at")
    process.send_signal(signal.SIGUSR1)
    assert process.wait() == 0
    shown = workspace.shown()
    assert (shown["status"], shown["ranks"]) == ("interrupted", 3)
    assert (
        workspace.run(skerry("show", workspace.result, "--job").stdout)["digest"] == shown["digest"]
    )


def test_by_rows_a_rank_needs_memory_for_its_share_alone(workspace):
    job = workspace.write(one_deme("tree", 400_000))
    whole, share = (
        [float(line.split()[4]) for line in done.stdout.splitlines() if line.startswith("# rank")]
        for done in (skerry("check", job, "--ranks", 4, *words) for words in ([], ROWS))
    )
    assert len(share) == 4 and max(share) < 0.4 * min(whole)


def test_what_helpers_cannot_do_is_refused(workspace):
    job = workspace.write(other_job(workspace, "sample"))
    assert "has rows to share out" in refusal(skerry("check", job, *ROWS))


@pytest.mark.gpu
@pytest.mark.parametrize(
    "genome, ranks", [("fitted", 2), ("fitted", 5), ("cyclic", 3), ("tmbl", 2)]
)
def test_helpers_on_gpus_give_the_cpus_answer(workspace, genome, ranks):
    job = one_deme(genome, 43_000 if ranks > 2 else 3000)
    wanted = workspace.answer(job)
    assert workspace.answer(job, *CUDA, ranks=ranks) == wanted
    assert workspace.answer(job, *CUDA, *ROWS, ranks=ranks) == wanted


@pytest.mark.gpu
@pytest.mark.parametrize("kind", ["scheduling", "sample", "multiplexer"])
def test_helpers_on_gpus_share_other_work_too(workspace, kind):
    job = other_job(workspace, kind)
    assert workspace.answer(job, *CUDA, ranks=4) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize("genome, split", [("fitted", []), ("tmbl", []), ("tmbl", ROWS)])
def test_helpers_on_gpus_compile(workspace, genome, split):
    job = one_deme(genome, 43_000)
    wanted = workspace.answer(job)
    assert workspace.answer(job, *CUDA, *split, "--set", "evaluator=compile", ranks=3) == wanted
    assert workspace.shown()["evaluator"] == "compile"
