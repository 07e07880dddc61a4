"""CMA-ES: what it solves, its defaults for a user's own problem, and its one answer."""

import json

import h5py
import numpy as np
import pytest
import yaml
from support.driver import compute_sanitizer, refusal, skerry
from support.scripted import logged, scripted_job

# Its axes are turned, and their curvatures differ by a factor of a million.
VALLEY = "(x0+x1+x2+x3-2)^2 + 1e2*(x0-x1+x2-x3-1)^2 + 1e4*(x0+x1-x2-x3)^2 + 1e6*(x0-x1-x2+x3)^2"
CUDA = ["--set", "backend=cuda"]


def function_job(problem, size=8, demes=1, evaluations=4000, **selection):
    return {
        "problem": {"type": "function"} | problem,
        "selection": {"method": "cmaes"} | selection,
        "islands": {"demes": demes, "size": size, "interval": 3},
        "stop": {"evaluations": evaluations},
        "backend": "cpu",
    }


def formula_job(formula, dimensions, **more):
    return function_job({"formula": formula, "dimensions": dimensions}, **more)


def command_job(workspace, answer, evaluations, **problem):
    job = scripted_job(workspace, f"for n, p in requests(): say({answer})", workers=1, **problem)
    return {"problem": job["problem"], "stop": {"evaluations": evaluations}}


def best_of(workspace, job):
    return workspace.run(job)["best"]["fitness"]


def stored_job(workspace):
    return yaml.safe_load(skerry("show", workspace.result, "--job").stdout)


def test_a_full_matrix_learns_a_turned_valley_and_a_diagonal_one_cannot(workspace):
    assert best_of(workspace, formula_job(VALLEY, 4, evaluations=2000)) < 1e-7
    assert (
        best_of(workspace, formula_job(VALLEY, 4, evaluations=2000, covariance="diagonal")) > 1e-4
    )


def test_the_surrogate_solves_a_quadratic_in_a_few_times_its_terms(workspace):
    assert best_of(workspace, formula_job(VALLEY, 4, size=2, evaluations=60, surrogate=True)) < 1e-6
    assert best_of(workspace, formula_job(VALLEY, 4, size=2, evaluations=60)) > 1


def test_restarts_find_the_best_of_many_minima(workspace):
    terms = (f"(x{i}-1.5)^2 + 10 - 10*cos(6.283185307179586*(x{i}-1.5))" for i in range(4))
    assert best_of(workspace, formula_job("+".join(terms), 4, evaluations=60000)) < 1e-8


def test_the_diagonal_form_descends_in_thousands_of_dimensions(workspace):
    job = function_job({"name": "rosenbrock", "dimensions": 2000}, size=26, evaluations=26 * 150)
    workspace.run(job)
    with h5py.File(workspace.result) as result:
        best = result["fitness/best"][:].ravel()
    assert best[-1] < best[1] / 1.5


@pytest.mark.parametrize("surrogate", [False, True])
def test_a_minimum_on_the_bounds_is_reached_exactly(workspace, surrogate):
    job = formula_job("x0 - x1 + (x2 - 3)^2 + (x3 - 20)^2", 4, surrogate=surrogate)
    found = workspace.run(job)["best"]["solution"]
    assert found == [-10, 10, pytest.approx(3, abs=1e-5), 10]


@pytest.mark.parametrize("formula", ["0 * x0", "log(-1 - x0^2)", "1e300 * x0^8", "sqrt(x0) + x1^2"])
def test_flat_and_unruly_functions_leave_the_state_finite(workspace, formula):
    workspace.run(formula_job(formula, 2, size=3, evaluations=3000, surrogate=True))
    with h5py.File(workspace.result) as result:
        for name in ("mean", "covariance", "sigma_path", "covariance_path", "proposal"):
            assert np.isfinite(result["demes"][name][:]).all()


def test_it_follows_a_constraint_to_the_minimum(workspace):
    answer = 'p["x"] + p["y"], p["x"] ** 2 + p["y"] ** 2 - 2'
    best = workspace.run(command_job(workspace, answer, 1000, constraints=1))["best"]
    assert -2 <= best["fitness"] < -2 + 1e-4


def test_integers_keep_moving_after_the_reals_have_settled(workspace):
    reals = {name: [-3, 3] for name in "abc"}
    integers = {name: {"integer": [-10, 10]} for name in "ijk"}
    bits = {name: {"integer": [0, 1]} for name in "uvw"}
    answer = 'sum(abs(v - 1) * (100 if k in "abc" else 0.1) for k, v in p.items() if k != "seed")'
    job = command_job(workspace, answer, 2500, parameters=reals | integers | bits)
    found = workspace.run(job)["best"]["solution"]
    assert [found[name] for name in "ijkuvw"] == 6 * [1]


def test_demes_share_their_record_and_keep_their_own_distributions(workspace):
    def state(topology):
        job = formula_job(VALLEY, 4, demes=2, evaluations=16 * 4)
        workspace.run(job, "--set", f"islands.topology={topology}")
        with h5py.File(workspace.result) as result:
            return result["demes/record_point"][:], result["demes/mean"][:]

    (alone, means), (joined, joined_means) = state("none"), state("loop")
    assert (alone[0] != alone[1]).any() and (joined[0] == joined[1]).all()
    assert (means == joined_means).all()


SHAPES = {
    "restarts": function_job({"name": "rastrigin", "dimensions": 2}, 5, 9, 45 * 240),
    "surrogate": function_job(
        {"name": "rosenbrock", "dimensions": 7}, 3, 4, 12 * 120, surrogate=True
    ),
    "surrogate and restarts": formula_job(
        "sqrt(x0 + 5) + floor(x1)^2", 2, size=35, demes=3, evaluations=105 * 80, surrogate=True
    ),
    "wider than a warp": function_job(
        {"name": "ellipsoid", "dimensions": 37}, 40, 3, 120 * 12, surrogate=True
    ),
    "diagonal": function_job({"name": "rastrigin", "dimensions": 301}, 7, 3, 21 * 20),
}


def in_part(job, share):
    return job | {"stop": {"evaluations": int(job["stop"]["evaluations"] * share)}}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_answer_is_the_same_on_other_ranks_and_after_resuming(workspace, shape):
    job = SHAPES[shape]
    wanted = workspace.answer(job)
    workspace.run(in_part(job, 0.37), ranks=2)
    workspace.run(in_part(job, 0.71), "--resume", "--threads", "1")
    assert workspace.answer(job, "--resume") == wanted


@pytest.mark.gpu
@pytest.mark.parametrize("shape", SHAPES)
def test_a_run_that_changes_engines_gives_the_cpus_answer(workspace, shape):
    job = SHAPES[shape]
    wanted = workspace.answer(job)
    workspace.run(in_part(job, 0.37), *CUDA)
    workspace.run(in_part(job, 0.5), "--resume")
    assert workspace.answer(job, "--resume", *CUDA) == wanted


@pytest.mark.gpu
def test_thousands_of_demes_on_a_gpu_give_the_cpus_answer(workspace):
    job = function_job({"name": "rosenbrock", "dimensions": 10}, 10, 2048, 20480 * 20)
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize("shape", ["surrogate", "diagonal"])
def test_runs_are_clean_under_compute_sanitizer(workspace, shape):
    job = in_part(SHAPES[shape], 0.3)
    assert "0 errors" in workspace.run(job, *CUDA, wrapper=compute_sanitizer("memcheck"))["stdout"]


def test_fifty_evaluations_are_enough_for_a_command(workspace):
    shown = workspace.run(command_job(workspace, '(p["x"] - 1) ** 2 + (p["y"] + p["x"]) ** 2', 50))
    assert shown["best"]["fitness"] < 1e-9 and len(logged(workspace)) == 50
    stored = stored_job(workspace)
    assert stored["selection"]["method"] == "cmaes" and "crossover" not in stored["genome"]
    assert (stored["islands"]["demes"], stored["islands"]["size"]) == (1, 2)


def test_a_larger_budget_resumes_with_the_defaults_of_the_first(workspace):
    job = command_job(workspace, "f(p)", 300)
    wanted = workspace.answer(job | {"islands": {"size": 2}})
    workspace.run(job | {"stop": {"evaluations": 60}})
    assert workspace.answer(job, "--resume") == wanted


@pytest.mark.parametrize(
    "keys",
    [{"selection": {"tournament": 3}}, {"genome": {"mutations": 2}}, {"islands": {"migrants": 1}}],
)
def test_a_job_with_keys_of_the_genetic_algorithm_keeps_it(workspace, keys):
    workspace.run(command_job(workspace, "f(p)", 96) | keys)
    assert stored_job(workspace)["selection"]["method"] == "differential"


def test_a_result_of_an_earlier_default_resumes_with_it(workspace):
    job = command_job(workspace, "f(p)", 192)
    earlier = {"selection": {"method": "differential"}}
    wanted = workspace.answer(job | earlier)
    workspace.run(job | earlier | {"stop": {"evaluations": 96}})
    assert workspace.answer(job, "--resume") == wanted


def test_idle_workers_are_told_which_setting_would_fill_them(workspace):
    job = command_job(workspace, "f(p)", 50) | {"islands": {"size": 2}}
    assert "warning" not in workspace.run(job, "--set", "problem.workers=2")["stderr"]
    assert "islands.size: 5 " in workspace.run(job, "--set", "problem.workers=5")["stderr"]


@pytest.mark.parametrize(
    "change, complaint",
    [
        ({"genome": {"crossover": 0.5}}, "does not apply where selection.method is cmaes"),
        ({"islands": {"size": 20000}}, "at most 16384"),
        ({"selection": {"method": "cmaes", "covariance": "full"}}, "choose diagonal"),
        ({"selection": {"method": "cmaes", "surrogate": True}}, "a surrogate may have 200 genes"),
        ({"selection": {"method": "cmaes", "sigma": 0}}, "selection.sigma"),
        ({"problem": {"type": "function", "name": "zdt1"}}, "is for one objective"),
        ({"problem": {"type": "onemax"}}, "selection.method"),
    ],
)
def test_a_job_that_it_cannot_run_is_refused(workspace, change, complaint):
    job = function_job({"name": "ellipsoid", "dimensions": 3000}) | change
    assert complaint in refusal(skerry("check", workspace.write(json.dumps(job))))
