"""NSGA-III: its fronts of many objectives, its defaults and its one answer."""

import itertools
import math

import numpy as np
import pytest
import yaml
from support.driver import refusal, skerry
from support.scripted import scripted_job


def sphere_job(scales=(1, 1, 1, 1), evaluations=12000, archive=35, **islands):
    """DTLZ2, whose front is a sphere, with four objectives."""
    cos, sin = ([f"{name}({math.pi / 2} * x{i})" for i in range(3)] for name in ("cos", "sin"))
    shapes = [cos, [*cos[:2], sin[2]], [cos[0], sin[1]], [sin[0]]]
    radius = "(1 + (x3 - 0.5)^2 + (x4 - 0.5)^2)"
    formula = [
        " * ".join([str(s), radius, *shape]) for s, shape in zip(scales, shapes, strict=True)
    ]
    return {
        "problem": {"type": "function", "formula": formula, "dimensions": 5, "bounds": [0, 1]},
        "selection": {"archive": archive},
        "islands": islands,
        "stop": {"evaluations": evaluations},
        "backend": "cpu",
    }


def front_of(workspace, job):
    return np.array([point["objectives"] for point in workspace.run(job)["front"]])


def gaps(wanted, front):
    return np.linalg.norm(wanted[:, None] - front, axis=2).min(axis=1)


@pytest.mark.parametrize(
    "scales, demes", [((1, 1, 1, 1), 1), ((1e-6, 1, 50, 1e9), 1), ((1, 1, 1, 1), 3)]
)
def test_the_front_has_a_point_in_each_direction_of_the_lattice(workspace, scales, demes):
    front = front_of(workspace, sphere_job(scales, 12000 * demes, demes=demes)) / scales
    lattice = np.array([p for p in itertools.product(range(5), repeat=4) if sum(p) == 4])
    assert len(front) == len(lattice) == 35
    assert gaps(lattice / np.linalg.norm(lattice, axis=1, keepdims=True), front).max() < 0.05


def test_a_front_of_any_size_is_full_and_spread(workspace):
    front = front_of(workspace, sphere_job(archive=47))
    apart = np.linalg.norm(front[:, None] - front, axis=2) + np.eye(47)
    assert apart.min() > 0.1 and np.abs(np.linalg.norm(front, axis=1) - 1).max() < 0.02


def test_a_front_that_is_only_a_line_is_spread_along_it(workspace):
    job = sphere_job(evaluations=3000)
    job["problem"]["formula"] = ["x0 + x1", "1 - x0 + x1", "2 * x0 + x1", "7"]
    assert np.diff([0, *sorted(front_of(workspace, job)[:, 0]), 1]).max() < 0.1


def test_ranks_threads_and_resuming_give_one_answer(workspace):
    job = sphere_job(evaluations=2000, demes=4, size=16, interval=3, migrants=2)
    wanted = workspace.answer(job, "--threads", "1")
    workspace.run(job | {"stop": {"generations": 9}}, ranks=2)
    assert workspace.answer(job, "--resume", "--threads", "2") == wanted


@pytest.mark.gpu
def test_a_gpu_gives_the_cpus_answer(workspace):
    job = sphere_job(evaluations=20000, demes=4, interval=3)
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)


def test_it_is_the_default_of_a_command_and_meets_its_constraint(workspace):
    answer = 'p["x"], -p["x"], p["y"], -p["y"], f(p) - 2 if p["x"] > -2 else "nan"'
    goals = {"goal": ["minimise"] * 4, "constraints": 1}
    job = scripted_job(workspace, f"for n, p in requests(): say({answer})", **goals)
    front = front_of(workspace, {"problem": job["problem"], "stop": {"evaluations": 480}})
    stored = yaml.safe_load(skerry("show", workspace.result, "--job").stdout)
    assert stored["selection"] == {"method": "nsga3", "archive": 32} and len(front) == 32
    assert ((front[:, 0] - 0.5) ** 2 + np.abs(front[:, 2])).max() <= 1


def test_a_deme_with_no_finite_value_goes_on_sampling(workspace):
    job = sphere_job(evaluations=4000, size=4)
    job["problem"]["formula"][0] += " + exp(1e5 * (0.98 - x4))"
    assert len(front_of(workspace, job)) == 35


def test_an_earlier_default_resumes_with_it(workspace):
    job = sphere_job(evaluations=600, demes=2, size=16)
    earlier = job | {"selection": {"method": "nsga2", "archive": 35}}
    wanted = workspace.answer(earlier)
    workspace.run(earlier | {"stop": {"generations": 5}})
    assert workspace.answer(job, "--resume") == wanted


def test_a_job_with_tournaments_keeps_nsga2_and_cannot_have_nsga3(workspace):
    job = sphere_job(donors="tournament")
    assert "method: nsga2" in skerry("check", workspace.write(job)).stdout
    assert "no tournaments" in refusal(workspace.attempt(job, "--set", "selection.method=nsga3"))


def test_it_reaches_a_constraint_that_its_first_points_are_far_from(workspace):
    answer = 'p["x"], -p["x"], p["y"], -p["y"], 5.6 - p["x"] - p["y"]'
    goals = {"goal": ["minimise"] * 4, "constraints": 1, "confirm": False}
    job = scripted_job(workspace, f"for n, p in requests(): say({answer})", **goals)
    for seed in range(1, 5):
        job = {"seed": seed, "problem": job["problem"], "stop": {"evaluations": 180}}
        assert workspace.run(job)["best"]["fitness"] is not None
