"""Breeding in place changes the memory that a run needs, and not its answer."""

import re

import h5py
import pytest
from support.driver import refusal, skerry, small_job

IN_PLACE = ["--set", "selection.in_place=true"]
GENOMES = {
    "tmbl": {"type": "tmbl", "instructions": 30, "registers": 4},
    "linear": {"type": "linear", "instructions": 30, "crossover": "90%"},
    "cgp": {"type": "cgp", "nodes": 24},
}


def job_for(genome, generations=14, **selection):
    """Without `skip_unchanged`, two pools do the same work as one."""
    return small_job() | {
        "genome": GENOMES[genome] | {"skip_unchanged": False},
        "selection": {"tournament": 2, "elite": 3} | selection,
        "stop": {"generations": generations},
    }


def checked_bytes(workspace, job, *words):
    done = skerry("check", workspace.write(job), *words)
    number, unit = re.search(r"# rank 0: memory ([\d.]+) (\w+)", done.stdout).groups()
    return float(number) * {"KiB": 2**10, "MiB": 2**20}[unit]


@pytest.mark.parametrize("genome", GENOMES)
def test_transfers_and_threads_give_the_answer_of_two_pools(workspace, genome):
    job = job_for(genome, 30)
    assert workspace.answer(job, *IN_PLACE, "--threads", 2) == workspace.answer(job)


@pytest.mark.parametrize("genome", GENOMES)
def test_restarts_give_the_answer_of_two_pools(workspace, genome):
    """With no variation and no arrivals, only a restart can make a deme's best fitter."""
    job = job_for(genome, 100, restart=1)
    job["genome"] |= {"mutation": 0} | ({"crossover": 0} if genome == "linear" else {})
    job["islands"] |= {"size": 12, "topology": "none"}
    wanted = workspace.answer(job)
    with h5py.File(workspace.result) as result:
        best = result["fitness/best"][:]
    assert (best[1:] < best[:-1]).any()
    assert workspace.answer(job, *IN_PLACE) == wanted


def test_two_ranks_give_the_answer_of_two_pools(workspace):
    job = job_for("linear", 30, elite=0, restart=1)
    assert workspace.answer(job, *IN_PLACE, ranks=2) == workspace.answer(job)


def test_a_run_resumes_into_and_out_of_breeding_in_place(workspace):
    wanted = workspace.answer(job_for("linear"))
    workspace.run(job_for("linear", 4))
    workspace.run(job_for("linear", 9), "--resume", *IN_PLACE)
    assert workspace.answer(job_for("linear"), "--resume") == wanted


def test_a_run_goes_on_from_its_checkpoints(workspace):
    job = job_for("linear", 60)
    wanted = workspace.run(job)["digest"]
    shown = workspace.run(job | {"checkpoint": {"every": "0.001s"}}, *IN_PLACE)
    assert "checkpoint at generation" in shown["stderr"]
    assert shown["digest"] == wanted


@pytest.mark.parametrize("genome", ["tmbl", "cgp"])
def test_every_child_is_scored_whatever_skip_unchanged_says(workspace, genome):
    job = job_for(genome) | {"genome": GENOMES[genome]}
    skipping, in_place = workspace.run(job), workspace.run(job, *IN_PLACE)
    assert in_place["digest"] == skipping["digest"]
    assert in_place["gp_ops"] > skipping["gp_ops"]


def test_demes_smaller_than_their_spare_rooms_give_the_answer_of_two_pools(workspace):
    job = job_for("linear", elite=1)
    job["islands"] |= {"size": 3, "migrants": 1}
    assert workspace.answer(job, *IN_PLACE) == workspace.answer(job)


def test_check_counts_one_pool_only_if_no_rank_can_have_a_gpu(workspace):
    job = job_for("tmbl") | {"genome": {"type": "tmbl", "instructions": 1000}}
    job["islands"] |= {"demes": 2, "size": 500}
    pool = 2 * 500 * 1000 * 16
    two_pools = checked_bytes(workspace, job)
    assert 0.95 * pool < two_pools - checked_bytes(workspace, job, *IN_PLACE) < pool
    assert checked_bytes(workspace, job | {"backend": "auto"}, *IN_PLACE) == two_pools


def test_check_counts_the_plans_where_they_outweigh_a_pool(workspace):
    job = job_for("tmbl") | {"genome": {"type": "tmbl", "instructions": 1}, "backend": "auto"}
    job["islands"]["size"] = 5000
    assert checked_bytes(workspace, job, *IN_PLACE) > checked_bytes(workspace, job)


def test_trees_are_refused(workspace):
    message = refusal(workspace.attempt(small_job(), *IN_PLACE))
    assert "selection.in_place" in message and "a tree genome cannot breed in place" in message


@pytest.mark.gpu
def test_a_gpu_gives_the_same_digest(workspace):
    job = job_for("linear", in_place=True)
    assert workspace.run(job | {"backend": "cuda"})["digest"] == workspace.run(job)["digest"]
