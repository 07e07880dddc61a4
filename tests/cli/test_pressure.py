"""Lewis's many-from-few selection pressure, as a command and in a job."""

import json

import h5py
import numpy as np
import pytest
from support.driver import NO_VARIATION, refusal, skerry, small_job


def pressure(*words):
    done = skerry("pressure", *words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def deme(size):
    return ["--size", size] if size else ["--replacement"]


@pytest.mark.parametrize(
    "size, tournament, published",
    [
        (20, 4, 73.796),
        (20, 10, 86.492),
        (250, 25, 91.192),
        (20000, 14, 86.621),
        (20, 1, 50),
        (10, 9, 90),
        (None, 4, 72.449),
        (None, 90, 96.380),
    ],
)
def test_pressures_are_the_published_ones(size, tournament, published):
    shown = pressure(*deme(size), "--tournament", tournament)
    assert round(shown["many_from_few"], 3) == published
    inverse = pressure(*deme(size), "--pressure", f"{shown['many_from_few']}%")
    assert inverse["tournament"] == pytest.approx(tournament)


@pytest.mark.parametrize(
    "size, wanted, published",
    [(None, "99%", 458.211), (None, "0.9", 21.854), (3, "55", 1.247), (25000, "99%", 454.025)],
)
def test_tournaments_are_the_published_ones(size, wanted, published):
    assert round(pressure(*deme(size), "--pressure", wanted)["tournament"], 3) == published


def test_the_answer_is_put_in_words():
    said = skerry("pressure", "--size", 20, "--tournament", 4).stdout
    assert "73.796% of parents come from the best 26.204%" in said


@pytest.mark.parametrize("size, replacement", [(10, False), (40, False), (4000, False), (40, True)])
def test_a_job_s_pressure_holds_at_any_deme_size(workspace, size, replacement):
    """Each tree is one constant of its own, and children are copies of their parents."""
    job = small_job(demes=40000 // size, size=size, topology="none")
    job["problem"]["rows"] = 8
    job["genome"] |= NO_VARIATION | {"max_nodes": 1, "constant_share": 1, "constant_range": [0, 99]}
    job["selection"] = {"pressure": "80%", "elite": 0, "replacement": replacement, "front": False}
    fitness = []
    for generations in 1, 2:
        workspace.run(job | {"stop": {"generations": generations}})
        with h5py.File(workspace.result) as result:
            fitness.append(np.sort(result["demes/fitness"][:]))
    from_the_best_fifth = fitness[1] <= fitness[0][:, [size // 5 - 1]]
    assert from_the_best_fifth.mean() == pytest.approx(0.8, abs=0.008)  # four standard errors


def test_a_setting_takes_the_place_of_the_job_s_other_measure(workspace):
    job = small_job()
    by_tournament = workspace.run(job)["digest"]
    by_pressure = workspace.run(job, "--set", "selection.pressure=90%")["digest"]
    assert by_pressure != by_tournament
    assert workspace.run(skerry("show", workspace.result, "--job").stdout)["digest"] == by_pressure
    job["selection"] = {"pressure": "90%"}
    workspace.run(job, "--set", "stop.generations=5")
    assert workspace.run(job, "--resume")["digest"] == by_pressure
    assert workspace.run(job, "--set", "selection.tournament=4")["digest"] == by_tournament


@pytest.mark.parametrize(
    "selection, message",
    [
        ({"pressure": "90%", "tournament": 3}, "only one of the two"),
        ({"pressure": "10%"}, "selection.pressure: must be from 50%"),
        ({"pressure": "high"}, "not 'high'"),
        ({"pressure": "99.9%"}, "a tournament of the whole deme of 45"),
    ],
)
def test_a_job_s_impossible_pressure_is_refused(workspace, selection, message):
    assert message in refusal(workspace.attempt(small_job() | {"selection": selection}))


@pytest.mark.parametrize(
    "words, message",
    [
        ("--size 20", "give either"),
        ("--size 20 --tournament 2 --pressure 90%", "give either"),
        ("--tournament 4", "give --size"),
        ("--size 20 --tournament 21", "from 1 to 20"),
        ("--size 20 --pressure 100%", "below 100%"),
        ("20 4", "options alone"),
    ],
)
def test_bad_usage_is_named(words, message):
    assert message in refusal(skerry("pressure", *words.split()))
