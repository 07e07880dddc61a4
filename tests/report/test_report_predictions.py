"""The sample of predictions that a result keeps for reports."""

import h5py
import numpy as np
import pytest
from support.driver import skerry, small_job

pytestmark = pytest.mark.slow


def sample_of(workspace):
    with h5py.File(workspace.result) as result:
        return {key: item[:] for key, item in result["predictions"].items()}


def table_job(workspace, header, rows, genome="tree", **problem):
    path = workspace.folder / "table.csv"
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n")
    return small_job(genome) | {"problem": {"data": path.name} | problem}


def predicted_by_the_program(workspace):
    done = skerry("predict", workspace.result, workspace.folder / "table.csv")
    return np.array([line.split(",")[0] for line in done.stdout.splitlines()[1:]])


@pytest.mark.parametrize("genome", ["fitted", "cyclic"])
def test_a_small_table_is_kept_whole_and_gives_the_reported_errors(workspace, genome):
    job = small_job(genome)
    job["problem"]["test"] = 0.25
    shown = workspace.run(job)
    sample = sample_of(workspace)
    for name, is_test in [("train", 0), ("test", 1)]:
        own = sample["is_test"] == is_test
        np.testing.assert_equal(sample["row"][own], np.arange(shown[name]["rows"]))
        errors = (sample["predicted"] - sample["actual"])[own]
        assert np.mean(errors**2) == pytest.approx(shown[name]["mse"])


def test_a_large_table_is_sampled_from_end_to_end(workspace):
    x = np.linspace(1, 2, 5000)
    job = table_job(workspace, "x,y", zip(x, x * x + np.sin(9 * x), strict=True), test=0)
    job["problem"]["type"] = "regression"
    workspace.run(job | {"stop": {"generations": 2}})
    sample = sample_of(workspace)
    rows = sample["row"].astype(int)
    assert len(rows) == 2000 and not sample["is_test"].any()
    assert set(np.diff([-1, *rows, 5000])) <= {1, 2, 3, 4, 5}
    np.testing.assert_equal(sample["actual"], (x * x + np.sin(9 * x))[rows])
    wanted = predicted_by_the_program(workspace).astype(float)[rows]
    np.testing.assert_allclose(sample["predicted"], wanted, rtol=1e-12)


@pytest.mark.parametrize("count", [2, 3])
def test_classes_are_kept_as_their_numbers(workspace, count):
    names = np.array(["high", "low", "middle"])
    labels = names[np.arange(90) * count // 90]
    rows = zip(np.sqrt(np.arange(90)), labels, strict=True)
    workspace.run(table_job(workspace, "x,y", rows, type="classification", test=0))
    sample = sample_of(workspace)
    np.testing.assert_equal(names[sample["actual"].astype(int)], labels)
    wanted = predicted_by_the_program(workspace)
    np.testing.assert_equal(names[sample["predicted"].astype(int)], wanted)


def test_the_sample_is_the_same_after_resuming_on_other_ranks(workspace):
    job = small_job()
    job["problem"] |= {"rows": 4400, "test": 0.5}
    workspace.run(job | {"stop": {"generations": 4}})
    wanted = sample_of(workspace)
    workspace.run(job | {"stop": {"generations": 2}})
    workspace.run(job | {"stop": {"generations": 4}}, "--resume", ranks=2)
    assert np.bincount(wanted["is_test"]).tolist() == [2000, 2000]
    np.testing.assert_equal(sample_of(workspace), wanted)


def test_the_curves_are_the_model_along_each_input_with_the_others_at_their_medians(workspace):
    random = np.random.default_rng(4)
    idle, weak, wide = *random.uniform(1, 2, (2, 61)), 10 ** random.uniform(-1, 2, 61)
    rows = zip(idle, weak, wide, weak + 3 * wide, strict=True)
    job = table_job(workspace, "idle,weak,wide,y", rows, "fitted", type="regression", test=0)
    job["genome"]["functions"] = ["add", "mul"]
    workspace.run(job)
    sample = sample_of(workspace)
    assert sample["read"].tolist() == [2, 1]
    np.testing.assert_equal(sample["inputs"], [wide, weak])
    spans = np.geomspace(wide.min(), wide.max(), 512), np.linspace(weak.min(), weak.max(), 512)
    np.testing.assert_allclose(sample["curve_inputs"], spans)
    wanted = np.median(weak) + 3 * spans[0], spans[1] + 3 * np.median(wide)
    np.testing.assert_allclose(sample["curves"], wanted, rtol=1e-5)


def test_a_constant_model_has_a_flat_curve_along_the_first_input(workspace):
    job = table_job(workspace, "x,y", [(i / 7, 0.5 + i % 2) for i in range(40)], type="regression")
    workspace.run(job | {"genome": job["genome"] | {"max_nodes": 1, "constant_share": 1}})
    sample = sample_of(workspace)
    assert sample["read"].tolist() == [0] and set(sample["curves"][0]) == {sample["predicted"][0]}
