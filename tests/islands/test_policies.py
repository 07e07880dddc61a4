"""Which individuals a deme donates, and which its arrivals replace."""

import h5py
import numpy as np
import pytest
from support.driver import NO_VARIATION, small_job

SIZE, MIGRANTS = 400, 100


def before_and_after(workspace, tournament, elite, **islands):
    """The sorted fitnesses of a chain of demes around one transfer. Each tree is one constant of
    its own, and the elite of the second generation are the best that the transfer left."""
    job = small_job(demes=30, size=SIZE, topology="chain", interval=1, migrants=MIGRANTS, **islands)
    job["problem"]["rows"] = 8
    job["genome"] |= NO_VARIATION | {"max_nodes": 1, "constant_share": 1, "constant_range": [0, 99]}
    job["selection"] = {"tournament": tournament, "elite": elite, "replacement": True}
    for generations in 1, 2:
        workspace.run(job | {"stop": {"generations": generations}})
        with h5py.File(workspace.result) as result:
            yield np.sort(result["demes/fitness"][:])


def origins(before, after, behind):
    """The ranks, in the deme so far behind, of the distinct individuals that came from there."""
    return [np.flatnonzero(np.isin(before[d - behind], after[d])) for d in range(1, len(before))]


@pytest.mark.parametrize(
    "donors, tournament, from_the_best_quarter",
    [("best", 1, 1), ("random", 1, 1 / 4), ("tournament", 1, 1 / 4)],
)
def test_donors_come_from_the_ranks_of_their_policy(
    workspace, donors, tournament, from_the_best_quarter
):
    ranks = np.concatenate(origins(*before_and_after(workspace, tournament, 0, donors=donors), 1))
    assert (ranks < SIZE / 4).mean() == pytest.approx(from_the_best_quarter, abs=0.04)
    kept = 1 - (1 - 1 / SIZE) ** SIZE  # by selection at random
    distinct = (
        SIZE * (1 - np.exp(-kept * MIGRANTS / SIZE)) if donors == "tournament" else 100 * kept
    )
    assert len(ranks) / 29 == pytest.approx(distinct, abs=3)


def test_tournament_donors_are_winners_of_the_deme_s_tournament(workspace):
    before, after = before_and_after(workspace, 3, SIZE - MIGRANTS, donors="tournament")
    ranks = np.concatenate(origins(before, after, 1))
    wins = -np.diff((1 - np.arange(SIZE + 1) / SIZE) ** 3)
    chosen = 1 - (1 - wins) ** MIGRANTS
    for ranked in range(0, 100), range(100, 200):  # which are all among the next elite
        assert np.isin(ranks, ranked).sum() / 29 == pytest.approx(chosen[ranked].sum(), rel=0.1)


@pytest.mark.parametrize("replace, among_the_worst", [("worst", 0), ("random", 1 / 4)])
def test_arrivals_take_the_places_of_their_policy(workspace, replace, among_the_worst):
    ranks = np.concatenate(origins(*before_and_after(workspace, 1, 0, replace=replace), 0))
    assert (ranks >= SIZE - MIGRANTS).mean() == pytest.approx(among_the_worst, rel=0.1)
    assert len(ranks) / 29 == pytest.approx((SIZE - MIGRANTS) * (1 - np.exp(-1)), rel=0.03)


@pytest.mark.parametrize("donors, replace", [("random", "worst"), ("tournament", "random")])
def test_a_policy_gives_one_answer_on_any_ranks_and_over_a_resume(workspace, donors, replace):
    job = small_job("fitted", donors=donors, replace=replace)
    wanted = workspace.answer(job)
    workspace.run(job, "--set", "stop.generations=6", ranks=4)
    assert workspace.answer(job, "--resume") == wanted


@pytest.mark.gpu
@pytest.mark.parametrize("size", [45, 5000])
@pytest.mark.parametrize("replace", ["random", "worst"])
@pytest.mark.parametrize("donors", ["best", "random", "tournament"])
def test_a_policy_gives_one_answer_on_both_engines(workspace, donors, replace, size):
    job = small_job(donors=donors, replace=replace, size=size, migrants="10%", topology="broadcast")
    job["selection"] = {"pressure": "85%", "duplicates": size == 45}
    assert workspace.answer(job | {"backend": "cuda"}) == workspace.answer(job)
