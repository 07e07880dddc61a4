"""Bayesian optimisation: what it solves in spaces with choices, and its one answer."""

import pytest
import yaml
from support.driver import refusal, skerry
from support.scripted import logged, scripted_job

# Each metal has its own cost and its own best x. The least is 0, for zinc at x = 2 and n = 3.
METALS = {"iron": (1, -2), "tin": (0.5, 0), "zinc": (0, 2), "lead": (2, 1), "gold": (3, -1)}
SPACE = {"metal": {"choice": [*METALS]}, "x": [-3, 3], "n": {"integer": [0, 9]}}
COST = f"(lambda cost, x: cost + (p['x'] - x) ** 2 + abs(p['n'] - 3))(*{METALS}[p['metal']])"


def job_for(workspace, answer=COST, evaluations=100, parameters=SPACE, **problem):
    script = f"for n, p in requests(): say({answer})"
    job = scripted_job(workspace, script, parameters=parameters, workers=1, **problem)
    return {"problem": job["problem"], "stop": {"evaluations": evaluations}}


def test_it_is_the_default_for_choices_and_finds_the_one_that_suits_the_reals(workspace):
    best = workspace.run(job_for(workspace))["best"]
    assert best["solution"]["metal"] == "zinc" and best["fitness"] < 1e-3
    stored = yaml.safe_load(skerry("show", workspace.result, "--job").stdout)
    assert stored["selection"] == {"method": "bayesian"}


def test_it_solves_many_choices_and_repeats_no_point(workspace):
    space = {"c": {"choice": list(range(8)), "count": 5}}
    answer = "sum((3 * c + i) % 8 for i, c in enumerate(p['c']))"
    assert workspace.run(job_for(workspace, answer, 150, space))["best"]["fitness"] == 0
    assert len({tuple(line["solution"]["c"]) for line in logged(workspace)}) == 150


def test_it_meets_a_constraint_despite_failures(workspace):
    answer = f"{COST} if p['seed'] % 10 else 'nan', p['x'] - 1.5"
    best = workspace.run(job_for(workspace, answer, 200, constraints=1))["best"]
    assert best["solution"]["x"] <= 1.5 and 0.25 <= best["fitness"] < 0.51


@pytest.mark.parametrize("answer", ["7", "1e308 * (-1) ** (p['metal'] == 'tin')"])
def test_a_flat_or_extreme_function_of_a_tiny_space_is_no_trouble(workspace, answer):
    shown = workspace.run(job_for(workspace, answer, 40, {"metal": SPACE["metal"]}))
    assert shown["best"]["fitness"] == (7 if answer == "7" else -1e308)


def test_ranks_and_resuming_give_one_answer(workspace):
    job = job_for(workspace, evaluations=360) | {"islands": {"demes": 2, "size": 9, "interval": 3}}
    wanted = workspace.answer(job)
    workspace.run(job | {"stop": {"evaluations": 110}}, ranks=2)
    assert workspace.answer(job, "--resume") == wanted


def test_float32_genes_are_refused(workspace):
    job = job_for(workspace) | {"selection": {"method": "bayesian"}, "genome": {"type": "real"}}
    assert "needs genome.type float64" in refusal(workspace.attempt(job))


def test_the_first_generation_grows_to_hold_the_known_points(workspace):
    start = [{"metal": metal, "x": 0, "n": 1} for metal in METALS]
    workspace.run(job_for(workspace, evaluations=20, start=start))
    assert [line["solution"] for line in logged(workspace)[:5]] == start


def test_a_small_first_generation_may_fail_by_chance(workspace):
    shown = workspace.run(job_for(workspace, f"{COST} if n > 5 else 'nan'"))
    assert shown["workers"]["bad_answers"] == 5 and shown["best"]["fitness"] < 0.1


@pytest.mark.parametrize("ranks", [None, 2])
def test_a_short_run_in_which_everything_fails_has_no_result(workspace, ranks):
    done = workspace.attempt(job_for(workspace, "'nan'", 6), ranks=ranks)
    assert done.returncode and "all 6 evaluations have failed" in done.stderr
    assert not workspace.result.exists()
