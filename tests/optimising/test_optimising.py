"""The optimisation problems, each against separate code, and the same answer for all of them."""

import math
import subprocess
import sys
from itertools import combinations, permutations

import h5py
import numpy as np
import pytest
from skerry_bench.speed import recheck, solutions
from support.driver import SHARED_DATA, Workspace, refusal, skerry, small_job
from support.optimising import LINE, MIXES, TEXTS, job_for, mixed_job, numbers, qap_text


def until(job, generations, **stop):
    return job | {"stop": {"generations": generations} | stop}


@pytest.fixture(scope="module", params=MIXES)
def reference(request, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("mix"))
    job = mixed_job(workspace, request.param)
    return workspace, job, workspace.answer(job, "--threads", 1)


def test_resuming_gives_one_answer(reference):
    workspace, job, wanted = reference
    workspace.run(until(job, 6))
    assert workspace.answer(job, "--resume", "--threads", 2) == wanted


@pytest.mark.unsanitized
def test_ranks_give_one_answer(reference):
    workspace, job, wanted = reference
    assert workspace.answer(job, ranks=3) == wanted


@pytest.mark.unsanitized
def test_compilers_give_one_answer(reference, other_build):
    workspace, job, wanted = reference
    assert workspace.answer(job, program=other_build) == wanted


@pytest.mark.parametrize("method, genome", [("cellular", "fitted"), ("steady-state", "cgp")])
def test_programs_evolve_in_other_demes_too(workspace, method, genome):
    job = small_job(genome)
    job["selection"]["method"] = method
    first = workspace.run(until(job, 1))["best"]["fitness"]
    resumed = workspace.answer(job, "--resume")
    assert resumed["best"]["fitness"] < first and resumed == workspace.answer(job)


def test_a_maximised_fitness_is_in_the_users_units_everywhere(workspace):
    job = until(job_for(workspace, "onemax", bits=70), 500, target=70)
    workspace.run(until(job, 4))
    shown = workspace.run(job, "--resume")
    assert (shown["stopped_by"], shown["goal"]) == ("target", "maximise")
    assert (shown["best"]["fitness"], shown["best"]["solution"]) == (70, [1] * 70)
    assert "best        ones 70\n" in shown["stdout"] and "evaluations/s" in shown["stdout"]
    with h5py.File(workspace.result) as result:
        best, mean = result["fitness/best"][:], result["fitness/mean"][:]
        assert result["search"].attrs["fitness"] == 70
    assert (best >= mean).all() and mean.min() > 30
    assert best.max(axis=1).argmax() + 1 == shown["target_met"]["generation"]
    assert (
        workspace.run(skerry("show", workspace.result, "--job").stdout)["digest"] == shown["digest"]
    )
    for words in (["predict", workspace.result, LINE], ["export", workspace.result, "--to", "c"]):
        assert "no model" in refusal(skerry(*words))


def best_load(items, capacity):
    best = np.zeros(capacity + 1, np.int64)
    for value, weight in items:
        if weight <= capacity:
            best[weight:] = np.maximum(best[weight:], best[: capacity + 1 - weight] + value)
    return best[-1]


@pytest.mark.parametrize("kind", ["uncorrelated", "correlated", "awkward"])
def test_a_knapsack_is_filled_as_well_as_dynamic_programming_fills_it(workspace, kind):
    items = np.random.default_rng(3).integers(1, 200, (333, 2))
    if kind == "correlated":
        items[:, 0] = items[:, 1] + 20
    if kind == "awkward":  # what weighs nothing, is worth nothing or never fits; and huge values
        items[:4] = [[5, 0], [0, 0], [0, 7], [10**9, 10**6]]
        items[:, 0] += 10**12
    job = job_for(workspace, "knapsack", numbers([[333, 9001], *items]))
    best = workspace.run(until(job, 400, target=int(best_load(items, 9001))))["best"]
    value = recheck.knapsack_value(workspace.folder / "instance", best["solution"])
    assert best["fitness"] == value == best_load(items, 9001)


@pytest.mark.parametrize(
    "text, taken, value",
    [
        ("3 0.3\n0.1 0.1\n0.2 0.2\n0.25 0.25\n", [1, 1, 0], 0.3),  # in float64 these are too heavy
        ("2 0\n1 1\n2 2\n", [0, 0], 0),
        ("3 1\n1 0.25\n1 0.75\n1 1e15\n", [1, 1, 0], 2),
        ("101 1000\n" + "2 1\n" * 100 + "1900 1000\n", [0] * 100 + [1], 1900),
        ("2 1e15\n1 1\n2 2\n1 1\n", [1, 1], 3),
        ("2\r\n1\r\n5,0.5000000000000001\r\n4,0.5 # the last", [1, 0], 5),
    ],
)
def test_an_awkward_knapsack_is_filled_exactly(workspace, text, taken, value):
    best = workspace.run(until(job_for(workspace, "knapsack", text), 3))["best"]
    assert (best["solution"], best["fitness"]) == (taken, value)


@pytest.mark.parametrize("size", [1, 2, 6])
def test_a_qap_reaches_the_least_of_all_costs(workspace, size):
    best = workspace.run(until(job_for(workspace, "qap", qap_text(size)), 3))["best"]
    path = workspace.folder / "instance"
    least = min(recheck.qap_cost(path, p) for p in permutations(range(size)))
    assert best["fitness"] == recheck.qap_cost(path, best["solution"]) == least


def test_a_schedule_is_near_the_bound_of_linear_programming(workspace):
    optimize = pytest.importorskip("scipy.optimize")
    shown = workspace.run(job_for(workspace, "scheduling"))
    times = np.array(TEXTS["scheduling"].split()[3:], float).reshape(70, 5)
    loads = np.column_stack([np.hstack([np.diag(row) for row in times]), -np.ones(5)])
    whole = np.column_stack([np.kron(np.eye(70), np.ones(5)), np.zeros(70)])
    bound = optimize.linprog([0] * 350 + [1], loads, np.zeros(5), whole, np.ones(70)).fun
    best = shown["best"]
    assert best["fitness"] == recheck.makespan(workspace.folder / "instance", best["solution"])
    assert (
        0.999 * bound < shown["details"]["lower_bound"] <= bound <= best["fitness"] < 1.03 * bound
    )


def test_a_generated_schedule_depends_on_its_own_seed_alone(workspace):
    job = {"problem": {"type": "scheduling", "tasks": 30, "machines": 4}, "islands": {"size": 8}}
    settings = ["seed=1", "seed=2", "problem.instance_seed=2", "problem.consistent=false"]
    prints = [workspace.run(until(job, 1), "--set", each)["fingerprint"] for each in settings]
    assert prints[0] == prints[1] and len(set(prints)) == 3


@pytest.mark.parametrize("name", recheck.FUNCTIONS)
def test_a_named_function_has_its_published_values_and_falls(workspace, name):
    dimensions = 3 if name == "weierstrass" else 133
    best = workspace.run(job_for(workspace, "function", name=name, dimensions=dimensions))["best"]
    value = recheck.FUNCTIONS[name](np.array(best["solution"], float))
    assert best["fitness"] == pytest.approx(value, rel=1e-11) and best["size"] == dimensions
    with h5py.File(workspace.result) as result:
        assert value < 0.8 * result["fitness/best"][0].min()


def test_a_formula_is_maximised_within_its_ranges_in_float64(workspace):
    formula = {"formula": "exp(a / 3) * sin(b) + log(c)", "goal": "maximise"}
    job = job_for(
        workspace, "function", inputs={"a": [-1, 0.1], "b": [0, 3], "c": [-9, 1]}, **formula
    )
    best = workspace.run(until(job, 60))["best"]
    a, b, c = best["solution"]
    assert 0.0999 < a <= 0.1 and b == pytest.approx(math.pi / 2, abs=0.01) and c == 1
    assert best["fitness"] == pytest.approx(math.exp(a / 3) * math.sin(b), rel=1e-14)


@pytest.mark.parametrize("formula", ["log(x0 - 99)", ["x0", "log(x0 - 99)"]])
def test_a_formula_with_no_value_is_warned_of(workspace, formula):
    shown = workspace.run(job_for(workspace, "function", formula=formula, dimensions=1))
    assert (shown["best"]["fitness"], shown["front"]) == (None, []) and "finite" in shown["stderr"]


@pytest.mark.parametrize("name, method", [("zdt1", "nsga2"), ("zdt2", "pddr"), ("zdt3", "nsga2")])
@pytest.mark.unsanitized
def test_a_zdt_front_has_nearly_the_true_hypervolume(workspace, name, method):
    job = job_for(workspace, "function", name=name, dimensions=8)
    shown = workspace.run(until(job, 150) | {"selection": {"method": method, "archive": 100}})
    figures = solutions.check_zdt(name, shown)
    assert 0 < figures["gap"] < 0.01 and len(shown["front"]) == 100
    assert shown["details"]["hypervolume"] == pytest.approx(figures["hypervolume"])


def test_a_front_of_three_objectives_is_bounded_and_none_of_it_dominated(workspace):
    job = job_for(workspace, "function", formula=["x0", "x1", "2 - x0 - x1 + x2"], dimensions=3)
    job["problem"]["bounds"] = [0, 1]
    shown = workspace.run(job | {"selection": {"archive": 30}})
    points = np.array([each["objectives"] for each in shown["front"]])
    assert points.shape == (30, 3) and shown["objective_names"] == ["f1", "f2", "f3"]
    assert (points[:, None] <= points).all(axis=-1).sum() == 30
    assert points.tolist() == sorted(points.tolist()) and points.min(axis=0).max() < 0.2
    assert shown["best"]["solution"] == shown["front"][0]["solution"]


def test_dynamic_programming_finds_the_best_of_all_timetables():
    line = recheck.Line(0, [0, 50], np.array([[1, 9, 90, 30, 2, 1, 0, 5, 70, 9, 2]] * 2))
    best = {}
    for inner in (each for count in range(10) for each in combinations(range(1, 11), count)):
        times = [0, *inner, 11]
        if 2 <= np.diff(times).min() and np.diff(times).max() <= 5:
            best[len(times)] = min(best.get(len(times), math.inf), line.mean_wait(times, [2, 5], 0))
    assert line.exact_front([2, 5]) == pytest.approx(best)


@pytest.mark.parametrize("capacity", [0, 200])
def test_a_timetable_has_the_waits_that_its_queues_give(workspace, capacity):
    job = job_for(workspace, "timetable", capacity=capacity, headways=[4, 25])
    shown = workspace.run(until(job, 20 if capacity else 300))
    line, found = recheck.Line.read(workspace.folder / "instance"), {}
    for each in shown["front"]:
        wait, cycles = line.mean_wait(each["solution"], [4, 25], capacity), len(each["solution"])
        assert each["objectives"] == [pytest.approx(wait, rel=1e-12), cycles]
        found[cycles] = wait
    excess = recheck.excess_over(line.exact_front([4, 25]), found)
    assert min(excess) > (0.1 if capacity else -1e-12) and (capacity or max(excess) < 0.02)


def test_the_shipped_line_is_what_its_script_generates_and_rewards_an_uneven_timetable():
    assert (
        subprocess.check_output([sys.executable, LINE.with_name("demand.py")]) == LINE.read_bytes()
    )
    line = recheck.Line.read(LINE)
    assert line.exact_front([3, 30])[77] < 0.8 * line.mean_wait(range(300, 1441, 15), [3, 30], 0)


@pytest.mark.parametrize("path", sorted(LINE.parent.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_shipped_job_is_valid(path):
    assert skerry("check", path).returncode == 0


@pytest.mark.parametrize(
    "name", ["f5_l-d_kp_15_375", "knapPI_3_10000_1000_1", "bur26a.dat", "u_c_hihi.0"]
)
@pytest.mark.unsanitized
def test_a_public_instance_is_solved(workspace, name):
    (kind,) = (kind for kind, names in solutions.KNOWN.items() if name in names)
    path, known = SHARED_DATA / kind / name, solutions.KNOWN[kind][name]
    if not path.exists():
        pytest.skip(f"there is no {path}")
    job = {"problem": {"type": kind, "data": str(path)}, "islands": {"demes": 2, "size": 64}}
    shown = workspace.run(until(job, 25, target=known))
    assert solutions.check_instance(kind, path, shown)["gap"] <= (
        0.02 if kind == "scheduling" else 0
    )


@pytest.mark.parametrize("name", ["rosenbrock", "rastrigin"])
def test_differential_evolution_solves_ten_dimensions_in_small_demes(workspace, name):
    job = {"problem": {"type": "function", "name": name, "dimensions": 10}, "backend": "cpu"}
    job |= {"selection": {"method": "differential"}, "islands": {"size": 12}}
    shown = workspace.run(job | {"stop": {"evaluations": 100_000}})
    assert shown["best"]["fitness"] < 1e-9 and 100_000 - 96 < shown["evaluations"] <= 100_000
