"""Problems whose fitness comes from a shared library."""

import functools
import os
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from support.driver import ROOT, refusal

CUDA = ["--set", "backend=cuda"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")

    @functools.cache
    def build(*flags):
        path = folder / f"plugin{len(list(folder.iterdir()))}.so"
        source = [f"-I{ROOT}/include", ROOT / "tests" / "programs" / "plugin.c", *flags, "-lm"]
        subprocess.run(
            [os.environ.get("CC", "cc"), "-shared", "-fPIC", *source, "-o", path], check=True
        )
        return str(path)

    return build


def job_for(library, genome="real", **problem):
    reals = {"bounds": [-1, 2]}
    keys = {"real": reals, "float64": reals, "assignment": {"choices": 5}}.get(genome, {})
    return {
        "problem": {"type": "plugin", "library": library, "genes": 6} | keys | problem,
        "genome": {"type": genome},
        "islands": {"demes": 2, "size": 37, "interval": 4},
        "stop": {"generations": 25},
        "backend": "cpu",
    }


@pytest.mark.parametrize(
    "genome, most",
    [("bits", 15), ("assignment", 60), ("permutation", 55), ("real", 30), ("float64", 30)],
)
def test_a_plugin_scores_any_vector(workspace, built, genome, most):
    best = workspace.run(job_for(built(), genome, goal="maximise"))["best"]
    assert best["fitness"] == np.arange(6) @ best["solution"] == pytest.approx(most, rel=0.03)


@pytest.mark.parametrize(
    "genome, start",
    [
        ("bits", [0, 1, 1, 1, 1, 1]),
        ("assignment", [1, 4, 4, 4, 4, 4]),
        ("permutation", [0, 1, 2, 3, 4, 5]),
        ("real", [0.25, 2, 2, 2, 2, 2]),
        ("float64", [1 / 3, 2, 2, 2, 2, 2]),
    ],
)
def test_a_plugin_starts_from_a_list_or_a_table(workspace, built, genome, start):
    (workspace.folder / "known.csv").write_text(",".join(map(str, start)) + "\n")
    for given in [start], "known.csv":
        job = job_for(built(), genome, goal="maximise", start=given)
        job |= {"islands": {"demes": 1, "size": 4}, "stop": {"generations": 1}}
        assert workspace.run(job)["best"]["solution"] == start


@pytest.mark.parametrize(
    "genome, start, complaint",
    [
        ("bits", [0, 1], "a list of 6 values"),
        ("assignment", 6 * [5], "from 0 to 4"),
        ("permutation", 6 * [1], "1 comes twice"),
        ("real", 6 * [2.001], "from -1 to 2"),
    ],
)
def test_a_start_that_is_no_vector_of_the_plugins_is_refused(
    workspace, built, genome, start, complaint
):
    assert complaint in refusal(workspace.attempt(job_for(built(), genome, start=[start])))


def test_the_defaults_find_the_shortest_tour_of_sixty_towns(workspace):
    source, library = ROOT / "examples" / "plugin" / "tour.c", workspace.folder / "tour.so"
    flags = ["-shared", "-fPIC", "-O2", f"-I{ROOT}/include", "-o", library, "-lm"]
    subprocess.run([os.environ.get("CC", "cc"), source, *flags], check=True)
    job = {
        "problem": {"type": "plugin", "library": "tour.so", "options": 10, "genes": 60},
        "genome": {"type": "permutation"},
        "stop": {"target": 62.81, "evaluations": 600000},
    }
    assert workspace.run(job)["best"]["fitness"] == pytest.approx(1200 * np.sin(np.pi / 60))


@pytest.mark.parametrize("method", ["nsga2", "pddr"])
def test_objectives_and_violations_are_stored_beside_the_genes(workspace, built, method):
    job = job_for(built(), goal=["minimise", "minimise"], constraints=1, bounds=[0.9, 4])
    job |= {"selection": {"method": method}, "stop": {"generations": 2}}
    wanted = workspace.answer(job)
    with h5py.File(workspace.result) as result:
        demes = {name: array[:] for name, array in result["demes"].items()}
    genes = demes["genes"].view(np.float32).astype(float)
    feasible, sums = genes[..., 0] <= 1, genes[..., :6] @ np.arange(6)
    assert genes.shape[-1] == 8 and feasible.any() and not feasible.all()
    np.testing.assert_equal(demes["violation"], np.maximum(genes[..., 0] - 1, 0))
    np.testing.assert_allclose(demes["fitness"], np.where(feasible, sums, np.inf))
    np.testing.assert_allclose(demes["objectives"][..., 1], np.where(feasible, -sums, np.inf))
    assert all(point["solution"][0] <= 1 for point in wanted["front"])
    assert workspace.answer(job, ranks=3) == wanted


def test_seeds_clones_helpers_and_slow_scoring_give_one_answer(workspace, built):
    job = job_for(built(), options={"with": "noise"}, constraints=1)
    job["selection"] = {"method": "steady-state"}
    job["islands"]["replace"] = "worst"
    wanted = workspace.answer(job)
    assert wanted["best"]["solution"][0] <= 1
    assert wanted["best"]["fitness"] != np.arange(6) @ wanted["best"]["solution"]
    assert workspace.answer(job, ranks=5) == wanted
    assert workspace.answer(job, "--set", "problem.slow=true", ranks=3) == wanted
    assert workspace.shown()["workers"]["answered"] == workspace.shown()["evaluations"]


def test_a_plugins_rounding_mode_does_not_reach_the_search(workspace, built):
    job = job_for(built(), goal=["min", "min"])
    assert workspace.answer(job, "--set", "problem.options=round") == workspace.answer(job)


@pytest.mark.parametrize(
    "flag, keys, complaint",
    [
        (
            "-DVERSION=9",
            {},
            "has version 9 of the plug-in interface, and this Skerry has version 1",
        ),
        ("-DWITHOUT_VERSION", {}, "lacks the symbol skerry_plugin_version"),
        ("-Dskerry_score=score", {}, "lacks the symbol skerry_score, and skerry_score_cuda"),
        ("-DONLY_CUDA", {}, "lacks the symbol skerry_score, which a rank with no GPU needs"),
        ("-Dfesetround=absent", {}, "undefined symbol: absent"),
        (None, {"options": {"refuse": [1, "a"]}}, 'its options are {"refuse": [1, "a"]}'),
        (None, {"library": "job.yaml"}, "cannot load the plug-in"),
        (None, {"library": None}, "needs library"),
        (None, {"genes": None}, "needs genes"),
        (None, {"bounds": [[0, 1], [0, 1]]}, "has 2 ranges, and there are 6 genes"),
    ],
)
def test_a_bad_plugin_is_refused(workspace, built, flag, keys, complaint):
    job = job_for(built(flag) if flag else built())
    job["problem"] |= keys
    assert complaint in refusal(workspace.attempt(job))


@pytest.mark.parametrize("slow", [False, True])
def test_a_plugins_failure_ends_all_ranks_with_its_message(workspace, built, slow):
    done = workspace.attempt(job_for(built(), options="fail", slow=slow), ranks=3)
    assert "failed to score, with code 7: out of licences" in refusal(done, 1)


@pytest.mark.gpu
@pytest.mark.parametrize("slow", [False, True])
def test_a_plugin_for_the_host_gives_the_same_answer_on_a_gpu(workspace, built, slow):
    job = job_for(
        built(), options="noise", constraints=1, slow=slow, goal=["min", "max"][: 1 + slow]
    )
    assert workspace.answer(job, *CUDA, ranks=3) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "selection",
    [
        {"method": "steady-state"},
        {"method": "differential", "duplicates": False, "restart": 1},
        {"method": "pddr"},
    ],
)
def test_mostly_infeasible_demes_give_the_same_answer_on_a_gpu(workspace, built, selection):
    goal = ["min", "min"][: 1 + (selection["method"] == "pddr")]
    job = job_for(built(), constraints=1, bounds=[0.99, 9], goal=goal) | {"selection": selection}
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize(
    "genome, method",
    [("float64", "generational"), ("float64", "differential"), ("permutation", "generational")],
)
def test_float64_genes_tours_and_starts_give_the_same_answer_on_a_gpu(
    workspace, built, genome, method
):
    start = list(range(71)) if genome == "permutation" else 71 * [1 / 3]
    job = job_for(built(), genome, genes=71, start=40 * [start])
    job["selection"] = {"method": method, "restart": 3}
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.gpu
def test_the_cuda_example_gives_the_same_answer_on_the_gpus_stream(workspace):
    example = ROOT / "examples" / "cuda"
    nvcc = shutil.which("nvcc") or pytest.skip("there is no nvcc")
    flags = ["-shared", "-Xcompiler", "-fPIC", "-fmad=false", "-arch=native", f"-I{ROOT}/include"]
    for name, more in [("valley", []), ("gpu", ["-Dskerry_score=unused"])]:
        subprocess.run(
            [nvcc, *flags, *more, example / "valley.cu", "-o", workspace.folder / f"{name}.so"],
            check=True,
        )
    job = (example / "valley.yaml").read_text()
    wanted = workspace.answer(job, "--set", "backend=cpu")
    assert wanted["stopped_by"] == "target"
    assert workspace.answer(job, *CUDA, "--set", "problem.library=gpu.so") == wanted
    few = ["--set", "islands.demes=1", "--set", "stop.generations=30"]
    assert workspace.answer(job, *few, *CUDA, ranks=2) == workspace.answer(
        job, *few, "--set", "backend=cpu"
    )


def test_a_slow_plugin_may_be_repeatable_or_noisy(workspace, built):
    job = job_for(built(), "bits", slow=True)
    cached = workspace.run(job_for(built(), "bits", slow=True, repeatable=True))
    assert cached["workers"]["answered"] <= 2**6
    assert cached["digest"] == workspace.run(job)["digest"]
    best = workspace.run(job_for(built(), "bits", slow=True, noisy=True, options="noise"))["best"]
    assert best["fitness"] == pytest.approx(2**30 * 1e-12, abs=4 * best["error"])
    assert "needs `slow: true`" in refusal(workspace.attempt(job_for(built(), noisy=True)))


@pytest.mark.gpu
def test_bayesian_optimisation_on_a_gpu_gives_the_cpus_answer(workspace, built):
    job = job_for(built(), "float64") | {"selection": {"method": "bayesian"}}
    job["stop"] = {"generations": 6}
    assert workspace.answer(job, *CUDA) == workspace.answer(job)
    assert workspace.run(job | {"backend": "auto"})["backend"] == "cpu"
