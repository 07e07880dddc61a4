"""The equations come back from generated trajectories."""

import re

import numpy as np
import pytest
from support.driver import skerry
from support.dynamics import TIMES, job_for, job_of, logistic, predation, solve, starts, table
from support.exports import in_python, predicted

PREDATION = "du/dt = c1 * u - c2 * u * v\ndv/dt = c3 * u * v - c4 * v"


def errors_away(shown, truth):
    constants = shown["best"]["constants"]
    return np.array([(c["value"] - t) / c["error"] for c, t in zip(constants, truth, strict=True)])


def test_fit_finds_exact_equations_given_only_the_time(workspace):
    data = table(workspace, "day u v", TIMES, *solve(predation, [4, 1], TIMES).T)
    keys = ["problem.time=day", "stop.generations=2", "islands.demes=1", "islands.size=16"]
    done = skerry("fit", data, "-o", workspace.result, *(f"--set={key}" for key in keys))
    assert done.stdout.splitlines()[:2] == [
        "du/dday = 1.3 * u - 0.7 * u * v",
        "dv/dday = 0.2 * u * v - 0.6 * v",
    ]


def test_noisy_uneven_shuffled_and_repeated_rows_with_gaps_give_the_law(workspace):
    random = np.random.default_rng(1)
    times = np.sort(random.uniform(0, 12, 70))
    rows = random.permutation([*range(70), *range(0, 70, 5)])
    states = solve(predation, [4, 1], times)[rows] * random.normal(1, 0.04, (84, 2))
    states[random.random(states.shape) < 0.15] = np.nan
    shown = workspace.run(job_for(table(workspace, "t u v", times[rows], *states.T)))
    assert shown["best"]["form"] == PREDATION
    assert np.abs(errors_away(shown, [1.3, 0.7, 0.2, 0.6])).max() < 3
    assert shown["train"]["segments"] == 1


def test_errors_are_those_of_an_independent_least_squares_fit(workspace):
    least_squares = pytest.importorskip("scipy.optimize").least_squares
    observed = solve(logistic, [0.3], TIMES)[:, 0] + np.random.default_rng(2).normal(0, 0.05, 60)
    shown = workspace.run(job_for(table(workspace, "t n", TIMES, observed)))

    def residuals(p):
        return solve(lambda _, n: p[0] * n - p[1] * n**2, p[2:], TIMES)[:, 0] - observed

    found = least_squares(residuals, [0.9, 0.15, 0.3], diff_step=1e-6, xtol=1e-12)
    variances = np.diag(np.linalg.inv(found.jac.T @ found.jac)) * 2 * found.cost / (60 - 3)
    constants = shown["best"]["constants"]
    assert [each["value"] for each in constants] == pytest.approx(found.x[:2], rel=1e-4)
    assert [each["error"] for each in constants] == pytest.approx(variances[:2] ** 0.5, rel=0.01)


def test_short_trajectories_share_one_law(workspace):
    times = np.linspace(0, 1.5, 6)
    states = np.concatenate([solve(logistic, [start], times) for start in (0.2, 2, 5, 9)])
    data = table(workspace, "run t n", np.repeat([*"dcba"], 6), np.tile(times, 4), states[:, 0])
    shown = workspace.run(job_for(data, groups="run"))
    assert shown["best"]["solution"] == "dn/dt = 0.9 * n - 0.15 * n * n"
    np.testing.assert_allclose(predicted(workspace.result, data)[1].astype(float), states, 1e-7)


def test_a_term_that_two_equations_share_has_one_constant(workspace):
    def epidemic(_, state):
        flow = 0.4 * state[0] * state[1]
        return [-flow, flow - 0.7 * state[1]]

    states = solve(epidemic, [6, 0.3], TIMES) * np.random.default_rng(3).normal(1, 0.02, (60, 2))
    shown = workspace.run(job_for(table(workspace, "t s i", TIMES, *states.T)))
    assert np.abs(errors_away(shown, [0.4, 0.7])).max() < 3


def test_the_trees_supply_a_term_that_is_in_no_library(workspace):
    job = job_of(
        workspace, lambda _, s: -1.7 * s / (0.8 + s), [8], "t s", functions="add sub mul div"
    )
    workspace.run(job | {"stop": {"generations": 30}})
    rate = in_python(workspace.result)["derivatives"](0, [40])
    assert rate == pytest.approx(-1.7 * 40 / 40.8, rel=1e-5)


def test_inputs_and_the_time_drive_a_system(workspace):
    heat = np.where(np.arange(60) % 20 < 10, 3.0, 0.5)

    def room(t, x):
        return 0.6 * np.interp(t, TIMES, heat) - 0.8 * x + 0.25 * t

    warmth = solve(room, [1], TIMES, max_step=0.02)[:, 0]
    data = table(workspace, "t x heat", TIMES, warmth, heat)
    workspace.run(job_for(data, inputs=["heat", "t"]))
    derivatives = in_python(workspace.result)["derivatives"]
    assert derivatives(2, [5], 7) == pytest.approx(0.6 * 7 - 0.8 * 5 + 0.25 * 2, rel=1e-5)
    assert derivatives(2, [5], lambda t: 3.5 * t) == derivatives(2, [5], 7)
    np.testing.assert_allclose(
        predicted(workspace.result, data)[1].astype(float)[:, 0], warmth, 1e-5
    )


@pytest.mark.parametrize(("size", "pace", "zero"), [(1e-9, 1e6, 0), (1e12, 1e-4, 1.7e9)])
def test_units_and_the_zero_of_time_do_not_matter(workspace, size, pace, zero):
    times = zero + TIMES / pace
    data = table(workspace, "t n", times, size * solve(logistic, [0.3], TIMES)[:, 0])
    workspace.run(job_for(data))
    found = predicted(workspace.result, starts(workspace, "t n", times, [11 * size]))[1]
    np.testing.assert_allclose(found.astype(float), size * solve(logistic, [11], TIMES), 1e-5)


def test_a_long_table_is_sampled_for_the_search_and_fitted_whole(workspace):
    times = np.linspace(0, 8, 6000)
    observed = solve(logistic, [0.3], times)[:, 0] + np.random.default_rng(4).normal(0, 0.2, 6000)
    shown = workspace.run(job_for(table(workspace, "t n", times, observed)))
    assert shown["train"]["rows"] == 6000
    assert np.abs(errors_away(shown, [0.9, 0.15])).max() < 3


def test_a_long_oscillation_is_followed_from_one_start(workspace):
    times = np.linspace(0, 600, 3000)
    states = np.array([np.cos(2 * times), -2 * np.sin(2 * times)])
    states += np.random.default_rng(6).normal(0, 0.05, states.shape)
    shown = workspace.run(job_for(table(workspace, "t x v", times, *states), generations=1))
    assert shown["train"]["segments"] == 1 and shown["train"]["r2"] > 0.99


def test_an_approximation_is_called_one(workspace):
    job = job_of(workspace, lambda t, x: 2 * np.sin(3 * t) - 0.5 * x, [1], "t x")
    assert "problem.inputs" in workspace.run(job)["stdout"]


def test_a_position_without_its_velocity_is_called_unexplained(workspace):
    shown = workspace.run(job_for(table(workspace, "t x", TIMES, np.cos(3 * TIMES))))
    assert "do not explain how x changes" in shown["best"]["caveat"]
    assert "velocity" in skerry("show", workspace.result).stdout


def test_few_rows_that_rise_and_fall_are_called_unexplained(workspace):
    hours = np.array([0, 0.25, 0.5, 1, 2, 3, 4, 6, 8, 12, 24])
    data = table(workspace, "hour c", hours, np.exp(-0.2 * hours) - np.exp(-1.5 * hours))
    assert "do not explain how c changes" in workspace.run(job_for(data))["best"]["caveat"]


def test_a_small_state_is_not_reported_as_its_sine(workspace):
    times = np.linspace(0, 20, 100)
    states = solve(lambda _, s: [s[1], -s[0] - 0.1 * s[1]], [1, 0], times) * [1e-9, 1e-3]
    states += 0.01 * states.std(0) * np.random.default_rng(1).standard_normal(states.shape)
    data = table(workspace, "t q i", times * 1e-6, *states.T)
    best = workspace.run(job_for(data, functions="add sub mul sin"))["best"]
    assert "sin" not in best["solution"] and "caveat" not in best


def test_constants_get_their_units_and_a_unit_needs_a_constant(workspace):
    job = job_of(workspace, lambda _, s: [s[1], -s[0] - 0.3 * s[1]], [1, 0], "t x v")
    job["problem"]["units"] = {"t": "s", "x": "m", "v": "m/s"}
    best = workspace.run(job)["best"]
    assert best["form"].startswith("dx/dt = v\n")
    assert {round(c["value"], 6): c["unit"] for c in best["constants"]} == {1: "1/s^2", 0.3: "1/s"}


def test_a_limit_on_nesting_holds_for_every_system(workspace):
    job = job_of(workspace, logistic, [0.3], "t n", functions="add sub mul sin")
    job["genome"]["nesting"] = {"mul": {"mul": 0}}
    shown = workspace.run(job)
    terms = [term for each in shown["front"] for term in re.split(" [+-] ", each["solution"])]
    assert terms and not any(re.search(r"\* \w+ \*", term) for term in terms)


def test_ranks_threads_and_resuming_change_nothing(workspace):
    states = solve(predation, [4, 1], TIMES[:30]) * np.random.default_rng(5).normal(
        1, 0.02, (30, 2)
    )
    job = job_for(table(workspace, "t u v", TIMES[:30], *states.T))
    job["islands"]["demes"] = 1
    whole = workspace.answer(job, "--threads", "1")
    assert workspace.answer(job, "--threads", "3") == whole
    assert workspace.answer(job, "--threads", "1", ranks=3) == whole
    workspace.run(job | {"stop": {"generations": 2}})
    assert workspace.answer(job, "--resume") == whole


@pytest.mark.gpu
def test_a_gpu_integrates_as_a_cpu_does(workspace):
    functions = "add sub mul div sqrt square pow exp log sin cos"
    job = job_of(workspace, predation, [4, 1], "t u v", functions=functions, generations=12)
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)
