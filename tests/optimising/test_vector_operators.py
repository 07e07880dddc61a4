"""What one generation does to vectors, against each operator's and method's definition."""

from itertools import combinations

import h5py
import numpy as np
import pytest
from scipy import stats
from skerry_bench.speed import recheck
from support.optimising import job_for, qap_text, scheduling_text

PLAIN = {"elite": 0, "tournament": 1, "restart": 0, "duplicates": True}


def state_of(workspace, job, generations):
    workspace.run(job | {"stop": {"generations": generations}})
    with h5py.File(workspace.result) as result:
        return result["demes/genes"][:], result["demes/fitness"][:]


def two_generations(workspace, job, genome, demes, size, **selection):
    """The genes and the fitness of each, by deme and slot."""
    job = job | {"genome": genome, "selection": PLAIN | selection}
    job["islands"] = {"demes": demes, "size": size, "topology": "none"}
    return state_of(workspace, job, 1), state_of(workspace, job, 2)


def bits_of(genes, count):
    bits = np.unpackbits(genes.view(np.uint8), axis=-1, bitorder="little")
    assert not bits[..., count:].any()
    return bits[..., :count]


def is_likely(count, trials, chance):
    return stats.binomtest(int(count), int(trials), chance).pvalue > 1e-4


@pytest.mark.parametrize("mutations", [0, 3, 60, 200])
def test_each_bit_flips_with_the_same_chance(workspace, mutations):
    job, genome = job_for(workspace, "onemax", bits=200), {"crossover": 0, "mutations": mutations}
    (before, _), (after, fitness) = two_generations(workspace, job, genome, 600, 1)
    assert is_likely(bits_of(before, 200).sum(), 600 * 200, 0.5)
    flips = bits_of(before ^ after, 200)[:, 0]
    assert is_likely(flips.sum(), flips.size, mutations / 200)
    assert all(is_likely(flips[:, end].sum(), 600, mutations / 200) for end in (0, -1))
    assert (bits_of(after, 200).sum(axis=-1) == -fitness).all()


@pytest.mark.parametrize("recombination", ["uniform", "two-point"])
def test_a_cross_of_bits_takes_half_of_them_or_one_segment(workspace, recombination):
    genome = {"crossover": 1, "mutations": 0, "recombination": recombination}
    job = job_for(workspace, "onemax", bits=300)
    (before, _), (after, _) = two_generations(workspace, job, genome, 200, 2)
    sources = []
    for (a, b), children in zip(bits_of(before, 300), bits_of(after, 300), strict=True):
        assert (children[:, a == b] == a[a == b]).all()
        sources += [own for own in (children == a)[:, a != b] if 0 < own.mean() < 1]
    changes = [np.count_nonzero(np.diff(own)) for own in sources]
    assert is_likely(len(sources), 400, 0.5)  # the rest had one parent twice
    if recombination == "uniform":
        assert is_likely(sum(changes), sum(len(own) - 1 for own in sources), 0.5)
    else:
        assert max(changes) == 2


def reals(workspace, genome, size):
    job = job_for(workspace, "function", name="ellipsoid", dimensions=40, bounds=[-1, 1])
    states = two_generations(workspace, job, genome, 200, size)
    return (genes.view(np.float32).astype(float) for genes, _ in states)


def test_sbx_spreads_children_as_deb_defines(workspace):
    before, after = reals(workspace, {"crossover": 1, "mutations": 0, "crossover_index": 4}, 2)
    assert stats.kstest(before.ravel(), stats.uniform(-1, 2).cdf).pvalue > 1e-4
    a, b = before[:, :1], before[:, 1:]
    crossed = (after != a) & (after != b)
    assert is_likely(crossed.sum(), 40 * crossed.any(axis=-1).sum(), 0.5)
    far_from_bounds = (abs(a + b) < 0.6) & (abs(a - b) < 0.3)
    beta = ((2 * after - a - b) / (a - b))[crossed & far_from_bounds]
    assert len(beta) > 200 and is_likely((beta > 0).sum(), len(beta), 0.5) and abs(after).max() == 1
    spread = stats.kstest(abs(beta), lambda x: np.where(x < 1, x**5 / 2, 1 - x**-5 / 2))
    assert spread.pvalue > 1e-4


def test_polynomial_mutation_steps_as_deb_defines(workspace):
    before, after = reals(workspace, {"crossover": 0, "mutations": 20, "mutation_index": 30}, 1)
    assert is_likely((before != after).sum(), before.size, 0.5)
    steps = ((after - before) / 2)[(before != after) & (abs(before) < 0.4)]
    spread = stats.kstest(steps, lambda x: 0.5 + np.sign(x) * (1 - (1 - abs(x)) ** 31) / 2)
    assert spread.pvalue > 1e-4


def order_crosses(a, b):
    for start, end in combinations(range(len(a) + 1), 2):
        rest = [value for value in b if value not in a[start:end]]
        yield rest[:start] + a[start:end] + rest[start:]


def reversals(a):
    return (a[:i] + a[i:j][::-1] + a[j:] for i, j in combinations(range(len(a) + 1), 2))


@pytest.mark.parametrize("operator", ["crossover", "reversal"])
def test_a_permutation_is_an_order_cross_or_a_reversal_of_its_parents(workspace, operator):
    genome = dict.fromkeys(["crossover", "reversal", "mutations", "local_search"], 0)
    job = job_for(workspace, "qap", qap_text(8))
    (before, _), (after, _) = two_generations(workspace, job, genome | {operator: 1}, 100, 2)
    new = 0
    for (a, b), children in zip(before.tolist(), after.tolist(), strict=True):
        assert sorted(a) == list(range(8))
        crosses = [a, b, *order_crosses(a, b), *order_crosses(b, a)]
        allowed = crosses if operator == "crossover" else [*reversals(a), *reversals(b)]
        assert all(child in allowed for child in children)
        new += sum(child not in (a, b) for child in children)
    assert new > 60


def edges_of(tour):
    return {frozenset(pair) for pair in zip(tour, tour[1:] + tour[:1], strict=True)}


def test_an_edge_cross_has_at_most_one_edge_that_its_parents_lack(workspace):
    genome = dict.fromkeys(["reversal", "mutations", "local_search"], 0)
    genome |= {"recombination": "edge", "crossover": 1}
    job = job_for(workspace, "qap", qap_text(12))
    (before, _), (after, _) = two_generations(workspace, job, genome, 200, 2)
    new = 0
    for (a, b), children in zip(before.tolist(), after.tolist(), strict=True):
        for child in children:
            assert sorted(child) == list(range(12))
            assert len(edges_of(child) - edges_of(a) - edges_of(b)) <= 1
            assert edges_of(a) & edges_of(b) <= edges_of(child)
            new += edges_of(child) not in (edges_of(a), edges_of(b))
    assert new > 120


def insertions(tour):
    for first in range(len(tour)):
        for end in range(first + 1, first + 4):
            moved, rest = tour[first:end], tour[:first] + tour[end:]
            for place in range(len(rest) + 1):
                yield from (rest[:place] + way + rest[place:] for way in (moved, moved[::-1]))


def test_an_insertion_moves_up_to_three_neighbours(workspace):
    genome = dict.fromkeys(["crossover", "reversal", "mutations", "local_search"], 0)
    job = job_for(workspace, "qap", qap_text(12))
    (before, _), (after, _) = two_generations(workspace, job, genome | {"insertion": 1}, 200, 1)
    pairs = list(zip(before[:, 0].tolist(), after[:, 0].tolist(), strict=True))
    assert all(child in insertions(parent) for parent, child in pairs)
    assert sum(child != parent for parent, child in pairs) > 120


def test_swaps_keep_a_permutation_and_two_opt_leaves_no_swap_that_gains(workspace):
    job, path = job_for(workspace, "qap", qap_text(8)), workspace.folder / "instance"
    genome = {"crossover": 0, "reversal": 0, "mutations": 2, "local_search": 0}
    (before, _), (after, _) = two_generations(workspace, job, genome, 200, 1)
    assert (np.sort(after) == np.arange(8)).all() and 2 < (before != after).sum() / 200 < 4
    genes, fitness = state_of(workspace, job | {"islands": {"demes": 1, "size": 12}}, 1)
    for p, cost in zip(genes[0], fitness[0], strict=True):
        assert recheck.qap_cost(path, p) == cost
        for pair in map(list, combinations(range(8), 2)):
            swapped = p.copy()
            swapped[pair] = p[pair[::-1]]
            assert recheck.qap_cost(path, swapped) >= cost


@pytest.mark.parametrize("creep", [0, 1])
def test_an_assignment_mutates_to_any_other_choice_or_to_the_next(workspace, creep):
    genome = {"crossover": 0, "mutations": 20, "creep": creep, "local_search": 0}
    job = job_for(workspace, "scheduling", scheduling_text(40, 5))
    (before, _), (after, _) = two_generations(workspace, job, genome, 100, 1)
    steps = after.astype(int) - before
    assert is_likely(np.count_nonzero(steps), steps.size, 0.5) and after.max() == 4
    assert set(steps.ravel()) == ({-1, 0, 1} if creep else set(range(-4, 5)))


def test_proportional_recombination_favours_the_cheaper_parent_in_proportion(workspace):
    genome = {"crossover": 1, "mutations": 0, "recombination": "proportional", "local_search": 0}
    job = job_for(workspace, "scheduling", "400 2\n1 100000\n" + "1 1\n" * 399)
    (before, costs), (after, _) = two_generations(workspace, job, genome, 60, 2)
    shares = []
    for (a, b), cost, children in zip(before, costs, after, strict=True):
        for own in (children == a)[:, a != b]:
            if 0 < own.mean() < 1:
                shares.append(cost[1] / cost.sum())
                assert is_likely(own.sum(), len(own), shares[-1])
    assert min(shares) < 0.01 and max(shares) > 0.99 and any(0.4 < own < 0.6 for own in shares)


SQUARE = {(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)}
NEIGHBOURHOODS = {
    "L5": {cell for cell in SQUARE if 0 in cell},
    "C9": SQUARE,
    "D17": SQUARE | {cell for far in (-3, -2, 2, 3) for cell in [(0, far), (far, 0)]},
    "C25": {(down, across) for down in range(-2, 3) for across in range(-2, 3)},
}
COPYING = {"crossover": 0, "mutations": 0}


@pytest.mark.parametrize("name", NEIGHBOURHOODS)
def test_the_best_of_each_neighbourhood_takes_its_cell(workspace, name):
    cells = NEIGHBOURHOODS[name]
    job = job_for(workspace, "function", name="ellipsoid", dimensions=4)
    keys = {"method": "cellular", "neighbourhood": name, "grid": [8, 11], "tournament": len(cells)}
    (_, before), (_, after) = two_generations(workspace, job, COPYING, 2, 88, **keys)
    near = [np.roll(before.reshape(2, 8, 11), cell, (1, 2)) for cell in cells]
    assert (after.reshape(2, 8, 11) == np.min(near, axis=0)).all()


def test_a_cell_mixes_genes_from_its_whole_neighbourhood(workspace):
    genome = {"crossover": 1, "mutations": 0, "recombination": "proportional", "local_search": 0}
    job = {"problem": {"type": "scheduling", "tasks": 40, "machines": 1000}, "backend": "cpu"}
    (before, old), (after, new) = two_generations(workspace, job, genome, 1, 25, method="cellular")
    assert (new <= old).all() and (new < old).any()
    near = np.array(
        [np.roll(before.reshape(5, 5, -1), cell, (0, 1)) for cell in NEIGHBOURHOODS["L5"]]
    )
    given = (near == after.reshape(5, 5, -1))[:, (new < old).reshape(5, 5)]
    assert given.any(axis=0).all() and given.any(axis=-1).mean() > 0.9


def test_a_steady_state_replaces_so_many_and_only_by_the_better(workspace):
    job = job_for(workspace, "function", name="ellipsoid", dimensions=4)
    keys = {"method": "steady-state", "offspring": 7, "elite": 3, "tournament": 30}
    (_, before), (_, after) = two_generations(workspace, job, COPYING, 50, 30, **keys)
    assert ((after != before).sum(axis=1) == 7).all()
    assert ((after == before) | (after == before.min(axis=1, keepdims=True))).all()
    assert set(before.argsort().argsort()[after != before]) == set(range(3, 30))
    assert workspace.shown()["evaluations"] == 50 * (30 + 7)
    (_, before), (_, after) = two_generations(
        workspace, job, {}, 50, 30, **keys | {"tournament": 1}
    )
    assert (after <= before).all() and 0 < (after < before).sum() < 50 * 7
