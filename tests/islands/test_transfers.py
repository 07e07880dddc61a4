"""Migration, the protocol, and its freedom from hangs."""

import subprocess
import time
from collections import Counter

import h5py
import numpy as np
import pytest
from support.driver import (
    BUILD,
    ENVIRONMENT,
    NO_VARIATION,
    PLAIN,
    TCP,
    TIMEOUT,
    TOPOLOGIES,
    mpirun,
    passing,
    small_job,
    wait_until,
    with_reachable_target,
)


def distances_from(origin, topology):
    """Among six demes; a torus of six is 2 by 3."""
    demes = np.arange(6)
    apart = abs(demes - origin)
    return {
        "none": np.where(apart == 0, 0, np.inf),
        "strip": apart,
        "loop": np.minimum(apart, 6 - apart),
        "torus": 1 * (demes // 3 != origin // 3) + (demes % 3 != origin % 3),
    }.get(topology, (demes - origin) % 6)


@pytest.mark.parametrize("topology", TOPOLOGIES)
@pytest.mark.parametrize("ranks, transfer", [(None, "smart"), (3, "smart"), (5, "naive")])
@pytest.mark.unsanitized
def test_a_marked_individual_spreads_one_edge_an_epoch(workspace, topology, ranks, transfer):
    """Nothing varies, so the fitness of the first generation's best marks it for good."""
    job = small_job(topology=topology, transfer=transfer, migrants=1)
    job["genome"] |= NO_VARIATION | {"constant_share": 0.6}
    workspace.run(job | {"stop": {"generations": 20}}, ranks=ranks)
    with h5py.File(workspace.result) as result:
        best = result["fitness/best"][:]
    (origin,) = np.flatnonzero(best[0] == best.min())
    epochs_ended = np.arange(20)[:, None] // 3
    np.testing.assert_equal(best == best.min(), epochs_ended >= distances_from(origin, topology))


@pytest.mark.parametrize(
    "islands, elite, arrivals",
    [
        ({"migrants": 7}, 1, 14),
        ({"migrants": "10%"}, 1, 40),
        ({"migrants": 7, "migrants_per": "deme"}, 1, 7),
        ({"migrants": 90}, 1, 100),
        ({"migrants": 90}, 170, 30),
        ({"migrants": 0}, 1, 0),
    ],
)
def test_arrivals_are_the_donors_best_within_the_cap(workspace, islands, elite, arrivals):
    """Each tree is one constant of its own, so its fitness says where it came from."""
    job = small_job(demes=3, size=200, topology="loop", interval=1, **islands)
    job["genome"] |= NO_VARIATION | {"max_nodes": 1, "constant_share": 1, "constant_range": [0, 99]}
    job["selection"] = {"tournament": 1, "elite": elite}
    workspace.run(job | {"stop": {"generations": 1}})
    with h5py.File(workspace.result) as result:
        before = np.sort(result["demes/fitness"][:])
    workspace.run(job | {"stop": {"generations": 2}}, ranks=3)
    with h5py.File(workspace.result) as result:
        seen = set(result["demes/fitness"][0])
    offered = {before[donor, rank] for donor in (1, 2) for rank in range((arrivals + 1) // 2)}
    foreign = seen - set(before[0])
    assert foreign <= offered
    assert len(foreign) >= 0.4 * arrivals  # selection at random keeps about 63% of a deme
    assert before[:, 0].min() in seen or arrivals == 0


def simulate(tmp_path, transfer, demes, ranks, *mode):
    log = tmp_path / "log"
    log.touch()
    command = [*mpirun(ranks, *TCP), BUILD / "tests" / "protocol", transfer, str(demes), log, *mode]
    return subprocess.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, text=True), log


def legs_ended(log, demes):
    counts = Counter(int(line.split()[0]) for line in log.read_text().splitlines())
    return [counts[deme] for deme in range(demes)]


@pytest.mark.parametrize(
    "transfer, wanted", [("smart", [0, 1, 2, 3, 3]), ("naive", [0, 1, 1, 1, 1])]
)
def test_demes_far_from_a_held_one_go_on_only_under_smart(tmp_path, transfer, wanted):
    release = tmp_path / "release"
    process, log = simulate(tmp_path, transfer, 5, 5, "hold", release)
    wait_until(lambda: sum(legs_ended(log, 5)) >= sum(wanted))
    time.sleep(0.5)  # in which a deme that could go further would
    while_held = legs_ended(log, 5)
    release.touch()
    assert process.communicate(timeout=TIMEOUT)[0].splitlines() == ["done"] * 5
    assert while_held == wanted
    assert legs_ended(log, 5) == [12] * 5


@pytest.mark.parametrize("transfer, outcome", [("smart", "done"), ("naive", "nothing was queued")])
def test_a_leg_is_queued_before_the_last_has_ended(tmp_path, transfer, outcome):
    process, _ = simulate(tmp_path, transfer, 3, 1, "queue", "-")
    assert process.communicate(timeout=TIMEOUT)[0].strip().endswith(outcome)


@pytest.mark.parametrize("transfer", ["smart", "naive"])
@pytest.mark.parametrize("leg", [0, 5, 11])
def test_a_failure_on_one_rank_ends_all_with_its_message(tmp_path, transfer, leg):
    process, _ = simulate(tmp_path, transfer, 9, 4, "fail", str(leg))
    lines = process.communicate(timeout=TIMEOUT)[0].splitlines()
    assert lines == ["rank 3: a simulated failure"] * 4


@pytest.mark.parametrize("transfer", ["smart", "naive"])
@pytest.mark.parametrize(
    "topology, demes, ranks", [("loop", 2, 2), ("torus", 4, 4), ("torus", 4, 2)]
)
def test_large_donations_over_tcp_do_not_hang(workspace, topology, demes, ranks, transfer):
    job = small_job(
        topology=topology, demes=demes, size=4400, migrants="50%", interval=1, transfer=transfer
    )
    job["genome"] = PLAIN | {"max_nodes": 128}  # 2,200 migrants of 524 bytes: 1.15 MB
    job["problem"]["rows"] = 16
    assert workspace.answer(job, ranks=ranks, mpi=TCP) == workspace.answer(job)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.unsanitized
def test_random_delays_change_nothing(workspace, seed):
    transfer = "naive" if seed % 4 == 3 else "smart"
    job = small_job(topology=TOPOLOGIES[seed % 5], interval=1 + seed % 3, transfer=transfer)
    job = with_reachable_target(workspace, job) if seed % 2 else job | {"stop": {"generations": 40}}
    wanted = workspace.run(job)
    preload = passing(LD_PRELOAD=BUILD / "tests" / "delays.so", SKERRY_DELAY_SEED=seed)
    ranks = 2 + seed % 4
    delayed = workspace.run(job, ranks=ranks, mpi=preload + TCP)
    assert delayed["stderr"].count("delayed ") == ranks and "delayed 0 " not in delayed["stderr"]
    assert (delayed["digest"], delayed["generations"]) == (wanted["digest"], wanted["generations"])


def test_votes_and_reports_pass_through_other_ranks(workspace):
    """Rank 9 reaches rank 0 through rank 8."""
    job = with_reachable_target(workspace, small_job(demes=23, interval=2))
    assert workspace.answer(job, ranks=11) == workspace.answer(job)
