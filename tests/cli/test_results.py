"""What run, check and show give."""

import shutil
import subprocess

import h5py
import numpy as np
import pytest
import skerry as package
from support.driver import (
    BUILD,
    ENVIRONMENT,
    ROOT,
    passing,
    skerry,
    small_job,
    with_reachable_target,
)
from support.editing import edited


def test_json_has_the_documented_fields(workspace):
    shown = workspace.run(small_job(), ranks=2)
    wanted = {
        "format_version": 3,
        "status": "finished",
        "generations": 14,
        "backend": "cpu",
        "math": "exact",
        "ranks": 2,
        "test": None,
        "target_met": None,
        "evaluations": 14 * 6 * 45,
    }
    assert {key: shown[key] for key in wanted} == wanted
    assert {"fitness", "size", "solution"} <= set(shown["best"])
    assert 0 < shown["seconds"]["evolve"] < shown["seconds"]["total"]
    assert skerry("show", workspace.result).stdout == shown["stdout"]


@pytest.mark.parametrize("elite", [0, 1])
def test_the_record_of_fitness_agrees_with_the_demes(workspace, elite):
    settings = ["--set", f"selection.elite={elite}", "--set", "genome.skip_unchanged=false"]
    shown = workspace.run(small_job(), *settings, ranks=3)
    with h5py.File(workspace.result) as result:
        record = {key: item[:] for key, item in result["fitness"].items()}
        fitness, sizes = result["demes/fitness"][:], result["demes/sizes"][:]
    np.testing.assert_equal(record.pop("generation"), np.arange(1, 15))
    assert {item.shape for item in record.values()} == {(14, 6)}
    np.testing.assert_equal(record["best"][-1], fitness.min(axis=1))
    np.testing.assert_allclose(
        record["mean"][-1], [row[np.isfinite(row)].mean() for row in fitness]
    )
    np.testing.assert_allclose(record["size"][-1], sizes.mean(axis=1))
    np.testing.assert_allclose(record["diversity"][-1], [len(set(row)) / 45 for row in fitness])
    np.testing.assert_equal(record["gp_ops"][-1], sizes.sum(axis=1) * 600)
    assert (shown["gp_ops"], shown["best"]["fitness"]) == (
        record["gp_ops"].sum(),
        record["best"].min(),
    )
    assert (np.diff(record["best"], axis=0) <= 0).all() == bool(elite)


def test_target_met_is_the_first_generation_that_met_it(workspace):
    job = with_reachable_target(workspace, small_job())
    shown = workspace.run(job, ranks=2)
    with h5py.File(workspace.result) as result:
        first = 1 + np.argmax(result["fitness/best"][:].min(axis=1) <= job["stop"]["target"])
    assert (shown["target_met"]["generation"], shown["target_met"]["evaluations"]) == (
        first,
        first * 270,
    )
    assert shown["generations"] == (first + 2) // 3 * 3 + 6  # two legs after the one that met it


def test_every_rank_has_a_timeline_of_every_kind(workspace):
    late = passing(LD_PRELOAD=f"{BUILD}/tests/delays.so")  # or the slowest rank might never wait
    shown = workspace.run(small_job(transfer="naive"), ranks=3, mpi=late)
    with h5py.File(workspace.result) as result:
        spans = {key: item[:] for key, item in result["timeline"].items()}
    kinds = spans["kinds"][spans["kind"]]
    assert (spans["start"] >= 0).all() and (spans["end"] >= spans["start"]).all()
    assert spans["end"].max() < shown["seconds"]["total"]
    for rank in range(3):
        own = spans["rank"] == rank
        assert {b"breed", b"score", b"copy", b"donate", b"wait", b"receive"} <= set(kinds[own])
        scoring = own & (kinds == b"score")
        assert set(spans["generation"][scoring]) == set(range(1, 15))
        total = (spans["end"] - spans["start"])[scoring].sum()
        assert spans["seconds"][rank, list(spans["kinds"]).index(b"score")] == pytest.approx(total)


def test_h5dump_reads_a_result(workspace):
    if not shutil.which("h5dump"):
        pytest.skip("there is no h5dump")
    digest = workspace.run(small_job())["digest"]
    dump = subprocess.run(["h5dump", workspace.result], capture_output=True, text=True, check=True)
    assert digest in dump.stdout


def test_check_prints_a_job_that_gives_the_same_answer(workspace):
    wanted = workspace.answer(small_job(migrants=20))
    checked = skerry("check", workspace.folder / "job.yaml", "--ranks", 2).stdout
    assert "offered up to 60 an epoch, and the cap is 22" in checked
    assert "demes 0 1 2\n" in checked and "demes 3 4 5\n" in checked
    assert workspace.answer(checked) == wanted


@pytest.mark.parametrize(
    "name, demes, edges", [("hypercube-8", 8, 24), ("star-8", 8, 14), ("one-way-ring-6", 6, 6)]
)
def test_a_topology_file_sets_the_demes(workspace, name, demes, edges):
    workspace.run(small_job(demes=None, topology=str(ROOT / "topologies" / f"{name}.txt")), ranks=2)
    with h5py.File(workspace.result) as result:
        assert (len(result["islands/rank"]), len(result["islands/edges"])) == (demes, edges)


def test_quiet_leaves_only_the_answer_and_the_default_result(workspace):
    done = skerry("run", workspace.write(small_job()), "--quiet", cwd=workspace.folder)
    assert done.stderr == "" and "digest" in done.stdout
    assert sorted(path.name for path in workspace.folder.iterdir()) == ["job.h5", "job.yaml"]


def test_values_that_no_built_in_problem_writes_reach_the_json_the_summary_and_python(workspace):
    workspace.run(small_job())
    with edited(workspace.result) as result:
        result.attrs["summary_groups"] += " noise"
        result.create_group("noise").attrs.update(error=0.1, source="repeats", spread=np.inf)
        result["noise"].attrs["seed"] = np.uint64(2**64 - 1)
        result["best/constants/name"] = np.array(["b1", "b2"], h5py.string_dtype())
        result["best/constants/value"] = [238.94, 1e-300]
        result.create_group("mine").attrs["unlisted"] = 1
    shown = workspace.shown()
    assert shown["noise"] == {"error": 0.1, "source": "repeats", "spread": None, "seed": 2**64 - 1}
    assert shown["best"]["constants"] == [
        {"name": "b1", "value": 238.94},
        {"name": "b2", "value": 1e-300},
    ]
    assert "mine" not in shown
    assert '"error": 0.1,' in skerry("show", workspace.result, "--json").stdout
    assert "\nnoise       error 0.1  seed " in skerry("show", workspace.result).stdout
    values = package.load(workspace.result).values
    assert values["noise"]["source"] == "repeats"
    assert list(values["best"]["constants"]["name"]) == ["b1", "b2"]


def test_options_may_come_anywhere_and_two_dashes_end_them(workspace):
    shutil.copy(workspace.write(small_job()), workspace.folder / "-job.yaml")
    words = "run", "--output=a.h5", "--set", "stop.generations=2", "--quiet", "--", "-job.yaml"
    assert "after 2 generations" in skerry(*words, cwd=workspace.folder).stdout
    strict = ENVIRONMENT | {"POSIXLY_CORRECT": "1"}
    assert (
        '"generations": 2' in skerry("show", workspace.folder / "a.h5", "--json", env=strict).stdout
    )
