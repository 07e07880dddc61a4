"""The defaults for many demes, and the job that `fit` plans for many ranks."""

import math
import re

import h5py
import pytest
import yaml
from support.driver import refusal, skerry, small_job


def planned(*words, **options):
    done = skerry("check", *words, **options)
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["islands"], done.stdout


def with_default_topology(**islands):
    job = small_job(**islands)
    job["islands"].pop("topology", None)
    return job


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("x,u,v\n" + "".join(f"{x / 7},{x * x / 9},{1 / x}\n" for x in range(1, 41)))
    return path


@pytest.mark.parametrize("demes", [17, 64, 1021, 65536])
def test_many_demes_mix_in_a_time_that_grows_as_their_logarithm(workspace, demes):
    islands, text = planned(workspace.write(with_default_topology(demes=demes, interval=3)))
    assert islands["topology"] == "de-bruijn"
    epochs = math.ceil(math.log2(demes) / 2)
    assert f"can reach {demes - 1} other demes in {3 * epochs} generations" in text


@pytest.mark.parametrize("islands", [{"demes": 16}, {"demes": 64, "shape": [8, 8]}])
def test_few_demes_and_those_with_a_shape_make_a_torus(workspace, islands):
    assert planned(workspace.write(with_default_topology(**islands)))[0]["topology"] == "torus"


def test_a_deme_donates_to_one_rank(workspace):
    _, text = planned(workspace.write(with_default_topology(demes=64)), "--ranks", 8)
    held = [[*map(int, line.split())] for line in re.findall(r"; demes (.*)", text)]
    rank_of = {deme: rank for rank, demes in enumerate(held) for deme in demes}
    assert all(len({rank_of[(4 * deme + i) % 64] for i in range(4)}) == 1 for deme in range(64))


def test_a_stored_torus_resumes_as_one_where_the_job_names_no_topology(workspace):
    job = with_default_topology(demes=20, size=8, interval=2)
    wanted = workspace.answer(job, "--set", "islands.topology=torus")
    workspace.run(job, "--set", "islands.topology=torus", "--set", "stop.generations=3")
    assert workspace.answer(job, "--resume") == wanted
    with h5py.File(workspace.result) as result:
        assert len(result["islands/edges"]) == 4 * 20


@pytest.mark.parametrize("target", ["v", "u,v"])
def test_fit_gives_every_gpu_of_thousands_as_many_individuals_as_one(table, target):
    def each(ranks):
        words = ["--ranks", ranks, "--target", target, "--set", "backend=cuda"]
        islands, text = planned(table, *words)
        held = [len(line.split()) for line in re.findall(r"; demes (.*)", text)]
        assert len(held) == ranks and min(held) == max(held) >= 8
        assert int(re.search(r"demes in (\d+) generations", text)[1]) <= 80
        return held[0] * islands["size"]

    assert each(2) == each(600)


def test_fit_leaves_no_rank_without_demes_for_a_circuit_or_for_many_states(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert "helps" not in planned(path, "--ranks", 64, "--set", "problem.type=circuit")[1]
    rows = ([t, *(math.sin(k * t / 9) for k in range(1, 6))] for t in range(60))
    path.write_text("t,a,b,c,d,e\n" + "".join(",".join(map(str, row)) + "\n" for row in rows))
    words = ["--ranks", 300, "--set", "problem.time=t", "--set", "backend=cuda"]
    assert "helps" not in planned(path, *words)[1]


def test_check_shows_the_job_that_fit_runs(workspace, table):
    words = ["--threads", 1, "--set", "stop.generations=1", "--set", "backend=cpu"]
    assert skerry("fit", table, "-o", workspace.result, *words).returncode == 0
    stored = yaml.safe_load(skerry("show", workspace.result, "--job").stdout)
    assert yaml.safe_load(planned(table, "--ranks", 1, *words)[1]) == stored
    assert planned("-", *words, input=table.read_text())[0] == stored["islands"]


def test_a_job_has_no_use_for_the_time_of_a_fit(workspace):
    assert "for a table" in refusal(skerry("check", workspace.write(small_job()), "--time", "1s"))
