"""Circuits from truth tables, judged by arithmetic on the rows."""

import ctypes
import itertools
import json
import re

import numpy as np
import pandas as pd
import pytest
import skerry as package
from skerry.reader.file import open_result
from skerry.report.circuit_chart import circuit_chart
from support import exports
from support.driver import SKERRY, refusal, skerry

INPUTS, OUTPUTS = "a0 a1 a2 b0 b1 b2".split(), "s0 s1 s2 carry".split()
X = np.array(list(itertools.product([0, 1], repeat=6)))
Y = (X @ [1, 2, 4, 1, 2, 4])[:, None] >> np.arange(4) & 1
BRIEF = ["--set", "genome.local_search=40"]
HALF_ADDER = "a,b,s,c\n0,0,0,0\n0,1,1,0\n1,0,1,0\n1,1,0,1\n"


def write(folder, table):
    path = folder / "table.csv"
    if isinstance(table, str):
        path.write_text(table)
        return path
    return exports.write_table(path, INPUTS + OUTPUTS, table)


def attempt(folder, table, *words):
    output = ["-o", folder / "out.h5", "--force", "--threads", "1"]
    return skerry("fit", write(folder, table), *output, *words)


def fit(folder, table, *words):
    done = attempt(folder, table, *words)
    assert done.returncode == 0, done.stderr
    shown = json.loads(exports.output("show", folder / "out.h5", "--json"))
    return shown | {"stdout": done.stdout, "stderr": done.stderr}


def predictions(folder):
    return exports.predicted(folder / "out.h5", folder / "table.csv")[1].astype(float)


def adder_job(folder, **keys):
    problem = {"type": "circuit", "data": str(write(folder, np.c_[X, Y])), "target": OUTPUTS}
    return {
        "problem": problem,
        "genome": {"local_search": 20, "nodes": 100},
        "islands": {"demes": 2, "size": 3, "interval": 3},
        "stop": {"generations": 10, "target": None},
    } | keys


@pytest.fixture(scope="module")
def adder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adder")
    return folder, fit(folder, np.c_[X, Y], "--target", ",".join(OUTPUTS))


def test_the_adder_comes_back_by_default_with_as_few_gates_as_a_ripple_adder(adder):
    folder, shown = adder
    header, cells = exports.predicted(folder / "out.h5", folder / "table.csv")
    assert (header, cells.astype(int).tolist()) == (OUTPUTS, Y.tolist())
    assert (shown["stopped_by"], shown["best"]["fitness"]) == ("target", 0)
    assert shown["best"]["size"] == shown["best"]["solution"].count("(") <= 2 + 5 + 5


def test_the_exports_add(adder):
    result = adder[0] / "out.h5"
    assert np.array_equal(exports.in_python(result)["predict"](X), Y)
    assert np.array_equal(exports.sympy_values(result, INPUTS, X.astype(bool)), Y)
    library, sums = exports.in_c(result), (ctypes.c_double * 4)()
    for row, wanted in zip(X, Y, strict=True):
        library.skerry_model((ctypes.c_double * 6)(*row), sums)
        assert list(sums) == wanted.tolist()
    assert "\\text{carry} &=" in exports.export(result, "latex")


GATES = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "nand": lambda a, b: 1 - (a & b),
    "nor": lambda a, b: 1 - (a | b),
    "xor": lambda a, b: a ^ b,
    "not": lambda a: 1 - a,
}


def simulate(label, sources, node):
    if label[node] in INPUTS:
        return X[:, INPUTS.index(label[node])]
    operands = [simulate(label, sources, each) for each in sources[node]]
    return GATES.get(label[node], lambda a: a)(*operands)


def test_the_drawing_for_graphviz_is_the_circuit_with_each_gate_once(adder):
    folder, shown = adder
    text = exports.export(folder / "out.h5", "dot")
    label = dict(re.findall(r'(\w+) \[shape=\w+, label="(\w+)"', text))
    sources = {node: re.findall(rf"(\w+) -> {node};", text) for node in label}
    assert len(label) == 6 + 4 + shown["best"]["size"]
    assert np.array_equal([simulate(label, sources, f"y{k}") for k in range(4)], Y.T)


def test_the_report_draws_the_circuit(adder):
    with open_result(adder[0] / "out.h5") as result:
        circuit = result.circuit
    values = [simulate(circuit.names, circuit.sources, signal) for _, signal in circuit.outputs]
    assert np.array_equal(values, Y.T)
    drawn = [text.get_text() for text in circuit_chart(circuit).figure.axes[0].texts]
    assert sorted(drawn) == sorted(INPUTS + circuit.names[8:] + OUTPUTS)


def test_the_estimator_fits_booleans_and_takes_nan_for_either():
    wanted = pd.DataFrame(Y[:, :2], columns=OUTPUTS[:2], dtype=float)
    wanted.iloc[5, 1] = np.nan
    frame = pd.DataFrame(X.astype(bool), columns=INPUTS)
    settings = {"genome.local_search": 40}
    model = package.SkerryCircuit(settings=settings, random_state=1, threads=1, program=SKERRY)
    assert np.array_equal(model.fit(frame, wanted).predict(frame), Y[:, :2])
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit(X * 2, Y)


@pytest.mark.parametrize(
    "text",
    [
        "a,b,s,c\nTRUE,true,False,TRUE\nFALSE,false,False,FALSE\nTRUE,false,True,FALSE\n"
        "FALSE,true,True,FALSE\n",
        "a b | s c\nF F | F F\nF T | T F\nT F | T F\nT T | F T\n",
        "|a|b|s|c|\n|-|-|-|-|\n|0|0|0|0|\n|0|1|1|0|\n|1|0|1|0|\n|1|1|0|1|\n",
        "row;a;b;s;c\n1;no;0;0;0\n2;no;1;1;0\n3;yes;0;1;0\n4;yes;1,0;0;1\n",
        "a,b,s,c\n0,x,-,0\n0,0,0,\n0,1,1,?\n1,0,1,0\n1,1,0,1\n",
    ],
)
def test_a_table_as_people_type_it_gives_the_result_of_a_clean_one(tmp_path, text):
    clean = fit(tmp_path, HALF_ADDER, "--target", "s,c", *BRIEF)
    typed = fit(tmp_path, text, "--target", "s,c", *BRIEF)
    assert (typed["digest"], typed["best"]) == (clean["digest"], clean["best"])


def test_predict_reads_words_for_bits(tmp_path):
    fit(tmp_path, HALF_ADDER, "--target", "s,c", *BRIEF)
    write(tmp_path, "b,a\nT,false\nT,TRUE\n")
    assert predictions(tmp_path).tolist() == [[1, 0], [0, 1]]
    write(tmp_path, "b,a\n1,0\n1,2\n")
    done = skerry("predict", tmp_path / "out.h5", tmp_path / "table.csv")
    assert "table.csv:3: column 2 (a): '2' is not a bit" in refusal(done)


def test_outputs_that_may_be_either_save_gates_and_some_need_none(tmp_path):
    table = "a,b,c,one,zero\n0,0,0,1,0\n0,1,x,1,0\n1,0,1,1,0\n1,1,1,-,0\n"
    shown = fit(tmp_path, table, "--target", "c,one,zero", *BRIEF)
    assert (shown["best"]["solution"], shown["best"]["size"]) == ("c = a\none = 1\nzero = 0", 0)


def test_an_incomplete_table_gives_the_adder_and_says_what_it_lacks(tmp_path):
    kept = np.random.default_rng(1).permutation(64)[:56]
    words = ["--target", ",".join(OUTPUTS), "--set", "genome.local_search=200"]
    shown = fit(tmp_path, np.c_[X, Y][kept], *words)
    assert "56 of the inputs' 64 combinations" in shown["stdout"]
    write(tmp_path, np.c_[X, Y])
    assert np.array_equal(predictions(tmp_path), Y)


@pytest.mark.parametrize("gates", ["[nand]", "[nor]", "[and, or, not]"])
def test_a_table_with_no_pattern_is_met_with_any_complete_set_of_gates(tmp_path, gates):
    wanted = np.random.default_rng(2).integers(2, size=(32, 4))
    words = ["--target", ",".join(OUTPUTS), "--set", f"genome.functions={gates}"]
    words += ["--set", "islands.demes=1", "--set", "genome.local_search=300"]
    shown = fit(tmp_path, np.c_[X[:32], wanted], *words)
    assert np.array_equal(predictions(tmp_path), wanted)
    assert set(re.findall(r"(\w+)\(", shown["best"]["solution"])) <= set(re.findall(r"\w+", gates))


def test_a_circuit_that_is_wrong_says_so_and_counts_its_wrong_bits(tmp_path):
    words = ["--set", "genome.nodes=6", "--set", "stop.generations=3", *BRIEF]
    shown = fit(tmp_path, np.c_[X, Y], "--target", ",".join(OUTPUTS), *words)
    wrong = predictions(tmp_path) != Y
    assert "not right on every row" in shown["stderr"] and shown["best"]["size"] <= 6
    assert shown["best"]["fitness"] == wrong.sum() > 0
    assert shown["train"]["accuracy"] == 1 - wrong.any(axis=1).mean()


NOISY = np.random.default_rng(3).integers(2, size=(300, 10))


@pytest.mark.parametrize(
    ("table", "words", "kind"),
    [
        (HALF_ADDER, ["--target", "s", "--set", "problem.ignore=c"], "regression"),
        (HALF_ADDER, ["--target", "s"], "regression"),
        (HALF_ADDER, ["--target", "s", "--set", "genome.functions=[xor]"], "circuit"),
        (HALF_ADDER, ["--target", "s", "--set", "problem.type=circuit"], "circuit"),
        ("a,b,y\n" + "0,0,0\n0,1,1\n1,0,1\n1,1,0\n" * 3, [], "regression"),
        ("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ["--set", "problem.loss=mae"], "regression"),
        ("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n", ["--set", "genome.type=tree"], "regression"),
        (NOISY, [], "regression"),
        (NOISY, ["--target", "s2,carry"], "regression"),
    ],
)
def test_measurements_that_are_bits_are_not_taken_for_a_truth_table(tmp_path, table, words, kind):
    assert f"\n{kind}" in exports.output("check", write(tmp_path, table), *words)


def test_a_factorial_experiment_gives_chances_and_a_note_on_circuits(tmp_path):
    levels = np.array(["low", "high"])[X[:16, 2:]]
    rows = np.c_[levels, np.array(["no", "yes"])[NOISY[:16, 0]]]
    table = "A,B,C,D,ok\n" + "".join(",".join(row) + "\n" for row in rows)
    assert (
        "set problem.type to circuit" in fit(tmp_path, table, "--set=stop.generations=2")["stderr"]
    )
    words = ["predict", tmp_path / "out.h5", tmp_path / "table.csv", "--probabilities"]
    assert exports.output(*words).startswith("ok,p(no),p(yes)\n")


@pytest.mark.parametrize(
    ("table", "setting", "message"),
    [
        (HALF_ADDER + "0,1,0,0\n", "seed=1", "lines 3 and 6 have the same inputs, but differ in s"),
        (HALF_ADDER + "1,x,x,1\n", "problem.type=circuit", "lines 4 and 6 have the same inputs"),
        (HALF_ADDER + "1,1,O,1\n", "problem.type=circuit", "6: column 3 (s): 'O' is not a bit"),
        (HALF_ADDER + "1,,0,1\n", "problem.type=circuit", "6: column 2 (b): '' is not a bit"),
        (HALF_ADDER, "genome.functions=[and, if]", "leave out `if`"),
        (HALF_ADDER, "genome.functions=[and, add]", "takes and, or"),
        (HALF_ADDER, "evaluator=compile", "always interpreted"),
        (
            "".join(f"i{i}," for i in range(60)) + "s,c\n" + "x," * 60 + "0,1\n",
            "problem.type=circuit",
            "over 131072 rows",
        ),
    ],
)
def test_what_no_circuit_can_be_made_of_is_refused(tmp_path, table, setting, message):
    assert message in refusal(attempt(tmp_path, table, "--target", "s,c", "--set", setting))


def test_ranks_threads_and_resuming_give_one_answer(workspace):
    job = adder_job(workspace.folder)
    alone = workspace.answer(job, "--threads", "1")
    assert workspace.answer(job, "--threads", "2", "--set", "selection.in_place=true") == alone
    assert workspace.answer(job, "--threads", "1", ranks=3) == alone
    workspace.run(job, "--set", "stop.generations=4")
    assert workspace.answer(job, "--resume") == alone


@pytest.mark.gpu
def test_cpu_and_gpu_find_one_circuit(workspace):
    job = adder_job(workspace.folder)
    assert workspace.sanitized_gpu_answer(job) == workspace.answer(job)
