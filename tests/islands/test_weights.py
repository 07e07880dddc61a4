"""Placement by the ranks' speeds."""

import re

import h5py
import numpy as np
import pytest
from support.driver import BUILD, RANK, passing, refusal, skerry, small_job


def placed(workspace, weights, ranks):
    done = skerry("check", workspace.write(small_job(demes=21, weights=weights)), "--ranks", ranks)
    assert done.returncode == 0, done.stderr
    return [len(demes.split()) for demes in re.findall(r"# rank .* demes? (.*)", done.stdout)]


def stored(workspace):
    with h5py.File(workspace.result) as result:
        return result["islands/weights"][:], np.bincount(result["islands/rank"][:])


@pytest.mark.parametrize(
    "weights, ranks, counts",
    [
        ([1, 1, 1, 0.5], 4, [6, 6, 6, 3]),
        ([5, 2], 6, [5, 2] * 3),
        ([1000, 1, 1], 3, [19, 1, 1]),
        ([2, 1], 1, [21]),
        ("equal", 4, [5, 5, 5, 6]),
    ],
)
def test_ranks_get_demes_by_their_weights(workspace, weights, ranks, counts):
    assert placed(workspace, weights, ranks) == counts


def test_weights_change_no_answer_and_may_change_on_resuming(workspace):
    wanted = workspace.answer(small_job())
    workspace.run(small_job(weights=[1, 4, 1]), "--set", "stop.generations=7", ranks=3)
    np.testing.assert_equal(stored(workspace), ([1, 4, 1], [1, 4, 1]))
    assert "weights" not in skerry("show", workspace.result, "--job").stdout
    assert workspace.answer(small_job(weights="measured"), "--resume", ranks=2) == wanted
    weights, counts = stored(workspace)
    assert weights.max() == 1 and weights.min() > 0
    assert max(counts / weights) == min(
        max(n / weights[0], (6 - n) / weights[1]) for n in range(1, 6)
    )


def test_measuring_leaves_the_hosts_one_copy_of_a_large_table(workspace):
    job = small_job(demes=2, size=8, weights="measured") | {"stop": {"generations": 2}}
    job["problem"]["rows"] = 100_000
    assert workspace.answer(job, "--threads=1", ranks=2) == workspace.answer(job)


def test_scattered_demes_have_no_neighbour_on_their_rank_and_give_the_same_answer(workspace):
    job = small_job(demes=16, topology="loop")
    wanted = workspace.answer(job)
    workspace.run(job, "--set", "stop.generations=7")
    assert workspace.answer(job, "--resume", "--set=islands.placement=scattered", ranks=8) == wanted
    with h5py.File(workspace.result) as result:
        ranks = result["islands/rank"][:]
    assert (np.bincount(ranks) == 2).all() and (ranks != np.roll(ranks, 1)).all()


@pytest.mark.parametrize("demes, ranks", [(6, 2), (32, 2), (48, 3), (48, 4), (100, 5)])
def test_scattering_parts_most_neighbours_at_any_size(workspace, demes, ranks):
    job = workspace.write(small_job(demes=demes, topology="strip", placement="scattered"))
    lines = re.findall(r"# rank .* demes? (.*)", skerry("check", job, "--ranks", ranks).stdout)
    held = [set(map(int, line.split())) for line in lines]
    assert set.union(*held) == set(range(demes))
    assert sum(deme + 1 in own for own in held for deme in own) <= 0.25 * demes


@pytest.mark.unsanitized
def test_a_rank_to_whose_clock_the_work_takes_far_longer_gets_one_deme(workspace):
    skew = passing(LD_PRELOAD=BUILD / "tests" / "skew.so", SKEW_TENTHS=1000)
    job = small_job(weights="measured", placement="compact")
    workspace.run(job, "--threads", 1, ranks=2, mpi=skew)
    assert stored(workspace)[1].tolist() == [5, 1]


def test_a_host_must_hold_the_sum_of_its_ranks_and_not_a_multiple_of_the_largest(workspace):
    def needed(weights):
        job = small_job(demes=60, size=1 << 24, weights=weights)
        job["genome"]["max_nodes"] = 4096
        return float(re.search(r"needs ([\d.]+) TiB", refusal(workspace.attempt(job, ranks=3)))[1])

    assert needed([100, 1, 1]) == pytest.approx(needed("equal"), rel=0.1)


@pytest.mark.gpu
def test_a_gpu_is_measured_as_faster_than_one_core(workspace):
    job = small_job("cyclic", demes=16, size=2000, weights="measured") | {"backend": "auto"}
    wanted = workspace.answer(job)
    hide = [
        "sh",
        "-c",
        f'[ "${RANK}" = 0 ] || export CUDA_VISIBLE_DEVICES=; exec "$@"',
    ]
    assert workspace.answer(job, "--threads", 1, ranks=2, wrapper=[*hide, "-"]) == wanted
    assert stored(workspace)[1].tolist() == [15, 1]


@pytest.mark.parametrize(
    "weights, message",
    [
        ([1, 2], "2 weights do not fit 3 ranks"),
        ([1, 0, 1], "must be a number from"),
        ("fast", "must be equal, measured, or"),
        ([], "must be equal, measured, or"),
    ],
)
def test_bad_weights_are_refused(workspace, weights, message):
    job = workspace.write(small_job(weights=weights))
    assert re.search(f"islands.weights: {message}", refusal(skerry("check", job, "--ranks", 3)))
