"""Boolean problems, subsets of rows, passes over wide tables, and the applications' jobs."""

import itertools
import json
import re
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from skerry_bench.applications import pictures, points, tables
from support.driver import ENVIRONMENT, PLAIN, ROOT, SKERRY, compute_sanitizer, refusal, skerry
from support.exports import c_texts, c_values, export, in_c, in_python, predicted, write_table

JOBS = ROOT / "jobs" / "applications"
GATES = "and or nand nor xor not if".split()
ISLANDS = {"demes": 4, "size": 45, "interval": 3, "migrants": 4}
KINDS = ["gates", "images", "subsets", "passes"]


def small(kind, folder):
    """A job of each kind, with its data in the folder."""
    job = {"islands": dict(ISLANDS), "stop": {"generations": 14}, "backend": "cpu"}
    if kind == "gates":  # it is solved in time, so that checks and inherited proofs count
        job["problem"] = {"type": "multiplexer", "address_bits": 2, "sample": 33}
        job["islands"]["size"] = 150
        return job | {"genome": {"functions": GATES, "max_nodes": 100}, "stop": {"generations": 40}}
    if kind == "images":
        pictures.write_pairs(folder, None, side=40)
        train = [["train.png", "train-sobel.png"]]
        return job | {"problem": {"type": "image-filter", "train": train, "sample": 600}}
    if kind == "subsets":
        tables.write_tall(folder / "tall.csv", 1500)
        job["genome"] = {"max_nodes": 32, "fit_rows": 128, "fit_steps": 2}
        return job | {"problem": {"type": "classification", "data": "tall.csv", "sample": 200}}
    tables.write_wide(folder / "wide.npy", 300)
    job["problem"] = {"type": "classification", "data": "wide.npy"}
    return job | {"genome": {"max_nodes": 15, "passes": {"every": 4, "keep": [30, 6]}}}


def until(job, generations):
    return job | {"stop": {"generations": generations}}


@pytest.mark.parametrize("kind", KINDS)
def test_ranks_widths_and_resuming_give_one_answer(workspace, kind):
    job = small(kind, workspace.folder)
    wanted = workspace.answer(job, "--threads", 1, "--vector", "portable")
    assert kind != "gates" or wanted["best"]["fitness"] == 0
    workspace.run(until(job, 4))  # the end of a pass
    workspace.run(until(job, 6), "--resume", ranks=3)
    assert workspace.answer(job, "--resume", "--threads", 2) == wanted


@pytest.mark.unsanitized
@pytest.mark.parametrize("kind", KINDS)
def test_compilers_give_one_answer(workspace, other_build, kind):
    job = small(kind, workspace.folder)
    assert workspace.answer(job, program=other_build) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize("kind", KINDS)
def test_cpu_and_gpu_give_one_answer(workspace, kind):
    job = small(kind, workspace.folder)
    wanted = workspace.answer(job)
    assert workspace.answer(job | {"backend": "cuda"}) == wanted
    workspace.run(until(job, 5))
    evaluator = "auto" if kind == "gates" else "compile"
    job |= {"backend": "cuda", "evaluator": evaluator}
    assert workspace.answer(job, "--resume", ranks=2) == wanted


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["multiplexer-11", "multiplexer-20", "parity"])
def test_cpu_and_gpu_solve_the_examples_alike(workspace, name):
    job = (JOBS / f"{name}.yaml").read_text()
    on_gpu = workspace.answer(job, "--set", "backend=cuda")
    assert on_gpu["best"]["fitness"] == 0
    assert on_gpu == workspace.answer(job, "--set", "backend=cpu")


@pytest.mark.gpu
@pytest.mark.parametrize("tool", ["memcheck", "racecheck"])
@pytest.mark.parametrize("kind", KINDS)
def test_runs_are_clean_under_compute_sanitizer(workspace, kind, tool):
    job = until(small(kind, workspace.folder), 40 if kind == "gates" else 5) | {"backend": "cuda"}
    shown = workspace.run(job, wrapper=compute_sanitizer(tool))
    assert "0 errors" in shown["stdout"]


def every_case(bits):
    return np.array(list(itertools.product([0, 1], repeat=bits)))


def multiplexed(cases, address_bits):
    address = cases[:, :address_bits] @ (1 << np.arange(address_bits))
    return cases[np.arange(len(cases)), address_bits + address]


@pytest.mark.unsanitized
def test_the_11_multiplexer_is_solved_and_its_c_is_right_on_every_case(workspace):
    shown = workspace.run((JOBS / "multiplexer-11.yaml").read_text(), "--set", "backend=cpu")
    assert (shown["best"]["fitness"], shown["stopped_by"]) == (0, "target")
    assert shown["train"] == {"accuracy": 1, "cases": 2048, "checked": 2048}
    library, cases = in_c(workspace.result), every_case(11)
    assert c_texts(library, "inputs", 11) == ["a0", "a1", "a2", *(f"d{i}" for i in range(8))]
    np.testing.assert_array_equal(c_values(library, cases), multiplexed(cases, 3))


def test_fitness_is_the_count_of_wrong_cases_in_predict_and_every_export(workspace):
    """A tournament of one selects nothing, so a large tree of every gate is the best."""
    genome = {"functions": GATES, "initial_depth": [7, 7]}
    job = {"problem": {"type": "parity", "bits": 7, "sample": 32}, "genome": genome}
    job |= {"islands": {"demes": 1, "size": 8}, "selection": {"front": False}, "seed": 2}
    best = workspace.run(until(job, 1))["best"]
    assert all(f"{gate}(" in best["solution"] for gate in GATES)
    cases, names = every_case(7), [f"d{i}" for i in range(7)]
    table = write_table(workspace.folder / "cases.csv", names, cases)
    values = predicted(workspace.result, table)[1][:, 0].astype(float)
    assert best["fitness"] == np.count_nonzero(values != 1 - cases.sum(axis=1) % 2)
    np.testing.assert_array_equal(c_values(in_c(workspace.result), cases), values)
    np.testing.assert_array_equal(in_python(workspace.result)["predict"](cases), values)
    formula = pytest.importorskip("sympy").sympify(export(workspace.result, "sympy"))
    for case, value in list(zip(cases, values, strict=True))[::16]:
        assert (
            bool(
                formula.xreplace(
                    {own: bool(case[int(own.name[1])]) for own in formula.free_symbols}
                )
            )
            == value
        )
    assert "\\operatorname{if}" in export(workspace.result, "latex")
    assert 'label="then"' in export(workspace.result, "dot")


def test_passing_a_sample_is_not_meeting_the_target(workspace):
    """One that passes, and is not proved right, is charged half a case of its sample."""
    problem = {"type": "multiplexer", "address_bits": 3, "sample": 32}
    job = {"problem": problem, "genome": {"functions": ["if"], "max_nodes": 100}}
    job |= {"islands": {"demes": 1, "size": 1000}, "stop": {"generations": 500, "target": 0}}
    shown = workspace.run(job)
    with h5py.File(workspace.result) as result:
        before, after = np.split(
            result["fitness/best"][:, 0], [shown["target_met"]["generation"] - 1]
        )
    assert before.min() == 2048 / 32 / 2 and not after.any()
    assert shown["best"]["fitness"] == 0


def test_a_large_problem_that_is_not_solved_is_measured_on_a_million_cases(workspace):
    job = {"problem": {"type": "multiplexer", "address_bits": 5}, "genome": {"max_nodes": 1}}
    train = workspace.run(until(job, 1))["train"]
    assert (train["cases"], train["checked"]) == (2**37, 2**20)
    assert train["accuracy"] == pytest.approx(1 / 2 + 1 / 64, abs=0.002)  # a data bit's


def test_subsets_are_what_is_scored_and_all_rows_what_is_reported(workspace):
    job = small("subsets", workspace.folder) | {"genome": {"type": "cgp"}}
    job["problem"] |= {"type": "regression", "target": "count1", "test": 0, "loss": "sum_abs"}
    shown = workspace.run(job)
    assert shown["best"]["fitness"] == pytest.approx(1500 * shown["train"]["mae"])
    with h5py.File(workspace.result) as result:
        assert result["fitness/best"][-1].min() == pytest.approx(shown["best"]["fitness"], rel=0.15)
        assert shown["gp_ops"] == pytest.approx(200 * 45 * result["fitness/size"][:].sum())
    whole = workspace.run(job, "--set", "problem.sample=null")["digest"]
    assert workspace.run(job, "--set", "problem.sample=1500")["digest"] == whole != shown["digest"]


def test_a_pass_draws_only_on_the_inputs_that_the_last_one_kept(workspace):
    shown = workspace.run(small("passes", workspace.folder))
    assert "pass 1 keeps " in shown["stderr"]
    assert 2 <= int(re.search(r"pass 2 keeps (\d+) inputs", shown["stderr"])[1]) <= 6
    with h5py.File(workspace.result) as result:
        genes, kept = result["demes/genes"][:], result["demes/shortlist"][0, :6]
    assert set(genes[genes >= 0xFF800000] - 0xFF800000) <= set(kept)


def test_a_lucky_sample_does_not_hide_the_exact_answer(workspace):
    """On most samples, x alone seems exact."""
    rows = [(x, 9 * (x % 100 == 0), x + 9 * (x % 100 == 0)) for x in range(400)]
    write_table(workspace.folder / "t.csv", ["x", "rare", "y"], rows)
    problem = {"data": "t.csv", "sample": 32, "test": 0, "standardize": False}
    job = {
        "problem": problem,
        "genome": PLAIN | {"max_nodes": 7},
        "islands": {"demes": 2, "size": 500},
    }
    assert workspace.run(until(job, 30))["train"]["mse"] == 0


def test_a_run_that_meets_its_target_ends_before_the_next_pass_forgets_it(workspace):
    job = small("passes", workspace.folder)
    target = (
        workspace.run(until(job, 3) | {"selection": {"model": "fittest"}})["best"]["fitness"] * 1.01
    )
    shown = workspace.run(job | {"stop": {"generations": 50, "target": target}})
    assert (shown["generations"], shown["stopped_by"]) == (4, "target")
    assert shown["best"]["fitness"] <= target


@pytest.mark.parametrize("genome", [{}, PLAIN])
def test_a_pass_keeps_inputs_and_not_classes_and_begins_new_careers(workspace, genome):
    job = small("subsets", workspace.folder) | {"selection": {"restart": 2}}
    job["genome"] = genome | {"passes": {"every": 6, "keep": [3]}}
    workspace.run(until(job, 7))
    with h5py.File(workspace.result) as result:
        inputs, genes = len(result["problem/inputs"]), result["demes/genes"][:]
        kept = set(result["demes/shortlist"][0])
        assert max(kept) < inputs and not result["demes/career"][:].any()
    assert set(genes[genes >= 0xFF800000] - 0xFF800000) == kept | set(range(inputs, inputs + 3))


def test_the_examples_read_what_the_tool_generates(tmp_path):
    sources = points.Sources(tmp_path / "data", None, None, wide_inputs=10)
    for name in ("pictures", "wide", "mackey-glass"):
        points.write_data(name, sources)
    tables.write_tall(sources.folder / "tall.csv", 100)
    for path in JOBS.glob("*.yaml"):
        done = skerry("check", shutil.copy(path, tmp_path))
        assert done.returncode == 0, done.stderr


MULTIPLEXER = {"problem": {"type": "multiplexer"}}
FORMULA = {"problem": {"formula": "x", "inputs": {"x": [0, 1]}}}


@pytest.mark.parametrize(
    "job, setting, words",
    [
        (MULTIPLEXER, "problem.address_bits=6", "from 1 to 5"),
        (MULTIPLEXER, "genome.type=cgp", "needs a tree"),
        (MULTIPLEXER, "genome.functions=[and, add]", "takes and, or"),
        (MULTIPLEXER, "genome.functions=null", "must list gates"),
        (MULTIPLEXER, "genome.constant_share=0.1", "the functions are gates"),
        (MULTIPLEXER, "genome.max_nodes=2048", "at most 2047"),
        (MULTIPLEXER, "evaluator=compile", "always interpreted"),
        (FORMULA, "genome.functions=[and]", "a gate is for truths"),
        (FORMULA, "genome.functions=[add_const]", "needs genome.type cgp"),
        (FORMULA, "genome.functions=[floor, {floor: a}]", "that no other has"),
        (FORMULA, "genome.passes={keep: [5, 6]}", "more than the one before"),
        (FORMULA | {"selection": {"front": False}}, "genome.passes={}", "must be true"),
        (FORMULA, "genome={type: cgp, cyclic: true, graft_mutation: 1}", "to be 0"),
    ],
)
def test_a_job_that_cannot_work_is_refused(workspace, job, setting, words):
    assert words in refusal(skerry("check", workspace.write(job), "--set", setting))


def test_the_mackey_glass_series_solves_its_equation():
    """Until t = 17 the delayed value is 1.2, and so the solution is an exponential."""
    rest = 2 * 1.2 / (1 + 1.2**10)
    early = rest + (1.2 - rest) * np.exp(-0.1 * np.arange(18))
    np.testing.assert_allclose(tables.mackey_glass(18), early, rtol=1e-9)
    np.testing.assert_allclose(tables.mackey_glass(300), tables.mackey_glass(300, 40), atol=1e-7)


@pytest.mark.slow
@pytest.mark.unsanitized
def test_the_tool_measures_the_examples_and_goes_on_where_it_stopped(tmp_path):
    def measure(*words):
        tool, file = ROOT / "tools" / "bench" / "skerry-applications", tmp_path / "out.json"
        command = [
            sys.executable,
            tool,
            "measure",
            file,
            "--seeds",
            "1",
            "--skerry",
            SKERRY,
            *words,
        ]
        done = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)
        assert done.returncode == 0, done.stderr
        return json.loads(file.read_text())

    first = measure("--points", "erode")["erode"]
    small_wide = ["--wide-inputs", "1000", "--set", "islands={demes: 8, size: 512, topology: none}"]
    entries = measure("--points", "erode", "wide", "mackey-glass-plain", *small_wide)
    erode, wide, series = (entries[name]["seeds"][0] for name in list(entries)[2:])
    assert entries["erode"] == first and erode["wrong_pixels"] == erode["test"]["wrong"] == 0
    assert (wide["planted_read"], wide["others_read"]) == (3, 0)
    assert wide["test"]["rows"] == 63 and wide["test"]["accuracy"] > 0.85
    assert series["train"]["rows"] == 1200
    assert series["test"]["mse"] ** 0.5 < series["last_value_rmse"]
