"""skerry-simulate, on results whose times are made up, so that the outcome is known."""

import csv
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from skerry_bench.simulate.measured import fit, read
from support.driver import BUILD, ROOT, TIMEOUT, small_job
from support.editing import edited

pytestmark = [pytest.mark.unsanitized, pytest.mark.slow]
GENERATIONS = 8


def attempt(*words):
    if not shutil.which("smpirun"):
        pytest.skip("there is no SimGrid")
    command = [sys.executable, ROOT / "tools" / "bench" / "skerry-simulate", *map(str, words)]
    command += ["--program", BUILD / "skerry-replay"]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT)


def simulated(*words, column="seconds"):
    done = attempt(*words, "--poll", 500)
    assert done.returncode == 0, done.stderr
    return [float(row[column]) for row in csv.DictReader(done.stdout.splitlines())]


def made_up(workspace, seconds, ranks=None, device=False, **islands):
    """A result in which a batch takes seconds(demes, generation, GPops); a leg is a generation."""
    job = small_job(interval=1, **islands) | {"stop": {"generations": GENERATIONS}}
    workspace.run(job, ranks=ranks)
    path = workspace.result.rename(workspace.folder / f"{job['islands']['demes']}.h5")
    with edited(path) as result:
        spans = {name: column[:] for name, column in result["timeline"].items()}
        for i in np.flatnonzero(spans["deme"] >= 0):
            same = (spans["start"] == spans["start"][i]) & (spans["rank"] == spans["rank"][i])
            demes, generation = spans["deme"][same & (spans["deme"] >= 0)], spans["generation"][i]
            work = result["fitness/gp_ops"][generation - 1][demes].sum()
            spans["end"][i] = spans["start"][i] + seconds(demes, generation, work)
        result["timeline/end"][:] = spans["end"]
        result.attrs["backend"] = "cuda" if device else "cpu"
    return path


def test_smart_transfers_hide_demes_that_are_slow_in_turn_and_naive_ones_do_not(workspace):
    def seconds(demes, generation, _):
        return 0.3 if (demes[0] + generation) % 2 else 0.1

    path = made_up(workspace, seconds, ranks=2, demes=2, topology="one-way-chain")
    assert simulated(path) == pytest.approx([0.2 * GENERATIONS + 0.2], abs=0.02)  # one wait
    assert simulated(path, "--transfer", "naive") == pytest.approx([0.3 * GENERATIONS], abs=0.02)
    assert simulated(path, "--ranks", 1) == pytest.approx([0.4 * GENERATIONS], abs=0.02)


def test_a_slow_network_costs_its_latency_and_its_bytes(workspace):
    path = made_up(workspace, lambda demes, *_: 0.1 * len(demes), demes=2, topology="loop")
    with h5py.File(path) as result:
        in_a_tenth_of_a_second = result["islands/donation_bytes"][0] * 10 / 1e9
    (quick,) = simulated(path, "--ranks", 2)
    (narrow,) = simulated(path, "--ranks", 2, "--bandwidth", in_a_tenth_of_a_second)
    (far,) = simulated(path, "--ranks", 2, "--latency", 1e5)
    assert quick == pytest.approx(0.1 * GENERATIONS, abs=0.02)
    assert min(narrow, far) >= quick + 0.1 * (GENERATIONS - 1) - 0.02


def test_a_whole_run_pays_for_its_start_its_checkpoints_and_its_last_save(workspace):
    path = made_up(workspace, lambda demes, *_: 0.1 * len(demes), demes=2, topology="none")

    def beyond(*words):
        (whole,) = simulated(path, "--duration", 1000, *words, column="whole_run_efficiency")
        return 1000 / whole

    plain = beyond("--checkpoint-every", 1000)
    assert beyond("--checkpoint-every", 1000, "--start-up", 115) == pytest.approx(plain + 100, 2e-3)
    # Nine checkpoints have five barriers each, of ten generations of 0.2 s.
    assert beyond("--checkpoint-every", 100) == pytest.approx(plain + 9 * 5 * 10 * 0.2, 2e-3)
    assert beyond("--checkpoint-every", 1000, "--file-system", 1e-3) > plain + 100


def test_a_device_s_batches_are_fitted_and_scale_to_three_levels_of_votes(workspace):
    """The replay fails unless rank 0 gets every deme's report in its place."""

    def seconds(demes, _, work):
        return 2e-3 + 4e-3 * len(demes) + 1e-12 * work

    def measured(topology):
        return [
            made_up(workspace, seconds, device=True, demes=demes, topology=topology)
            for demes in (4, 1, 2)
        ]

    paths = measured("none")
    model = fit([read(path) for path in paths])
    fitted = model.each_generation, model.each_deme, model.each_gp_op
    assert fitted == pytest.approx((2e-3, 4e-3, 1e-12), rel=1e-3)
    efficiencies = simulated(*paths, "--ranks", "1,75", "--demes-a-rank", 4, column="efficiency")
    assert efficiencies == pytest.approx([1, 1], abs=0.04)

    # Where donations cross ranks, a leg of 18 ms is from two to four batches, at 2 ms each.
    paths = measured("strip")
    alone, paired = simulated(*paths, "--ranks", "1,2", "--demes-a-rank", 4, column="extra_work")
    assert alone == pytest.approx(0, abs=0.02)
    assert 2 / 18 - 0.02 <= paired <= 6 / 18


def test_scattering_evens_out_a_costly_region(workspace):
    path = made_up(
        workspace,
        lambda demes, *_: np.where(demes < 4, 0.3, 0.1).sum(),
        4,
        demes=16,
        topology="loop",
    )
    assert simulated(path) == pytest.approx([1.2 * GENERATIONS], rel=0.02)
    assert simulated(path, "--placement", "scattered")[0] < 0.82 * GENERATIONS


def test_what_cannot_be_simulated_is_refused(workspace):
    def refused(*words):
        done = attempt(*words)
        assert done.returncode == 2 and "Traceback" not in done.stderr
        return done.stderr

    assert "older Skerry" in refused(ROOT / "tests" / "formats" / "format-2-fitted.h5")
    assert "is not a result" in refused(ROOT / "README.md")
    workspace.run(small_job(topology=str(ROOT / "topologies" / "one-way-ring-6.txt")))
    assert "topology file" in refused(workspace.result)
    workspace.run(small_job())
    assert "7 ranks cannot hold 6 demes" in refused(workspace.result, "--ranks", 7)
    assert "--ranks" in refused(workspace.result, "--ranks", "0")
    torus = shutil.copy(workspace.result, workspace.folder / "torus.h5")
    workspace.run(small_job(topology="loop"))
    assert "not its topology" in refused(torus, workspace.result)
    workspace.run(small_job(demes=1))
    assert "no donations" in refused(workspace.result, "--ranks", 2, "--demes-a-rank", 1)
    workspace.run(small_job(weights=[2, 1]), ranks=2)
    assert "placed by weights" in refused(workspace.result)
    workspace.run(small_job(), "--resume", "--set", "stop.generations=30")
    assert "resumed" in refused(workspace.result)
