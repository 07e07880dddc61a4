"""From a user's data to the formula and its errors."""

import re

import h5py
import numpy as np
import pytest
from support.driver import PLAIN, ROOT, SHARED_DATA, skerry, small_job

FUNCTIONS = {
    name: getattr(np, name) for name in ["sqrt", "square", "exp", "log", "sin", "cos", "tanh"]
} | {
    "pi": np.pi,
    "abs": np.abs,
    "pdiv": lambda a, b: np.where(b == 0, 0, a / b),
    "min": lambda a, b: np.where(a < b, a, b),
    "max": lambda a, b: np.where(a > b, a, b),
}


def evaluate(solution, columns):
    """Reads a solution as docs/jobs.md describes it, with NumPy."""
    *steps, last = solution.split("\n")
    names = FUNCTIONS | {name: column for name, column in columns.items()}
    repeat = re.match(r"repeat (\d+)", steps[0]) if steps else None
    lines = dict(line.strip().split(" = ") for line in steps[1 if repeat else 0 :])

    def value(text):
        typed = re.sub(r"(?<![\w.])\d[\d.]*(e[-+]?\d+)?", r"double(\g<0>)", text)
        with np.errstate(all="ignore"):
            return eval(typed, names | {"double": np.float64})

    if repeat:
        names |= dict.fromkeys(lines, np.float64(0))
        for _ in range(int(repeat[1])):
            names |= {name: value(text) for name, text in lines.items()}
    else:
        for name, text in lines.items():
            names[name] = value(text)
    return value(last).astype(float)


def write_table(path, rows, header="u,v,y"):
    np.savetxt(path, rows, delimiter=",", header=header, comments="")


def sample(count, seed, offset=0.0, scale=1.0):
    u, v = np.random.default_rng(seed).uniform(0.5, 3, (2, count))
    return np.column_stack([u, v, offset + scale * (np.sin(3 * u) * v - u / v)])


def data_job(genome=None, **problem):
    return {
        "problem": {"type": "regression", "data": "train.csv"} | problem,
        "genome": genome or PLAIN,
        "islands": {"demes": 2, "size": 200},
        "stop": {"generations": 25},
        "backend": "cpu",
    }


@pytest.mark.parametrize("offset, scale", [(0, 1), (5e4, 3e3), (-0.02, 1e-3)])
@pytest.mark.parametrize(
    "genome",
    [
        {"functions": ["add", "sub", "mul", "div", "min", "square", "sin"], "max_nodes": 20},
        {"type": "cgp", "nodes": 20},
        {"type": "cgp", "nodes": 60, "levels_back": 60, "functions": ["add", "sub", "max"]},
        {
            "type": "cgp",
            "nodes": 16,
            "cyclic": True,
            "iterations": 5,
            "functions": ["add", "mul", "pdiv"],
        },
    ],
    ids=["tree", "cgp", "long cgp", "cyclic"],
)
def test_the_printed_solution_has_the_printed_errors(workspace, genome, offset, scale):
    sets = {"train": sample(700, 1, offset, scale), "test": sample(90, 2, offset, scale)}
    write_table(workspace.folder / "train.csv", sets["train"])
    write_table(workspace.folder / "test.csv", sets["test"][:, ::-1], header="y,v,u")
    shown = workspace.run(data_job(genome, test="test.csv"))
    assert shown["stdout"].startswith(shown["best"]["solution"] + "\n")
    for name, rows in sets.items():
        errors = (
            evaluate(shown["best"]["solution"], {"u": rows[:, 0], "v": rows[:, 1]}) - rows[:, 2]
        )
        mse = np.mean(errors**2)
        wanted = {
            "mse": mse,
            "mae": np.mean(abs(errors)),
            "r2": 1 - mse / rows[:, 2].var(),
            "rows": len(rows),
        }
        assert shown[name] == pytest.approx(wanted, rel=1e-7, abs=1e-12 * scale)
    assert shown["best"]["fitness"] == pytest.approx(shown["train"]["mse"], rel=1e-4)
    assert shown["train"]["r2"] > 0.05


@pytest.mark.parametrize("loss, rows", [("mae", 1), ("sum_abs", 100)])
def test_fitness_is_the_loss_in_the_users_units(workspace, loss, rows):
    write_table(workspace.folder / "train.csv", sample(100, 1, 900, 40))
    shown = workspace.run(data_job(loss=loss))
    assert shown["best"]["fitness"] == pytest.approx(rows * shown["train"]["mae"], rel=1e-4)


def test_the_split_follows_split_seed_and_otherwise_the_seed(workspace):
    write_table(workspace.folder / "train.csv", sample(101, 1))

    def fingerprint(seed, **problem):
        shown = workspace.run(data_job(test="30%", **problem) | {"seed": seed})
        assert (shown["train"]["rows"], shown["test"]["rows"]) == (71, 30)
        return shown["fingerprint"]

    assert fingerprint(1) != fingerprint(2)
    assert fingerprint(1, split_seed=9) == fingerprint(2, split_seed=9)


@pytest.mark.parametrize(
    "text, problem",
    [
        ("\ufeffu,v,y\r\n1,2,3\r\n4,5,6.5\r\n\r\n", {}),
        ('"u";"v";"y"\r1; 2; 3\r4; 5; 65e-1', {}),
        ("# a remark\nu   v y\n 1 2  3\n+4 5. 6.5\n", {}),
        ("id\ty\tu\tv\nfirst row\t3\t1\t2\nsecond\t6.5\t4\t5\n", {"target": "y", "ignore": ["id"]}),
        ('1  2   3\t"a car"\n4  5   6.5\t"a bus"\n', {"ignore": 4}),
        (",y,u,v,\n0,3,1,2,\n1,6.5,4,5,\n", {"target": 2}),
    ],
    ids=["Excel", "semicolons", "spaces", "chosen columns", "no header", "unnamed columns"],
)
def test_the_ways_to_write_a_table_read_alike(workspace, text, problem):
    header = "u,v,y\n" if "y" in text else ""
    (workspace.folder / "train.csv").write_text(header + "1,2,3\n4,5,6.5\n")
    wanted = workspace.run(data_job(test=0))["fingerprint"]
    (workspace.folder / "train.csv").write_bytes(text.encode())
    assert workspace.run(data_job(test=0, **problem))["fingerprint"] == wanted


@pytest.mark.parametrize(
    "formula",
    [
        "-x^2 + 2^-y",
        "x - y - 1 / x / y * pi",
        "x^y^0.5",
        "min(x, 2) * exp(-y) + sqrt(abs(x - y))",
        "(x + 1)**-3",
    ],
)
def test_formulas_mean_what_they_do_in_python(workspace, formula):
    """The one possible program is an input, whose errors show the targets."""
    job = small_job()
    job["problem"] |= {
        "formula": formula,
        "inputs": {"x": [1, 3], "y": [1, 3]},
        "rows": 25,
        "sampling": "grid",
        "standardize": False,
    }
    job["genome"] = {"max_nodes": 1, "constant_share": 0}
    shown = workspace.run(job)
    columns = dict(zip("xy", np.meshgrid(*[np.linspace(1, 3, 5)] * 2), strict=True))
    wanted = eval(formula.replace("^", "**"), FUNCTIONS | columns | {"pi": np.pi})
    errors = columns[shown["best"]["solution"]] - wanted
    assert shown["train"]["mse"] == pytest.approx(np.mean(errors**2), rel=1e-6)


@pytest.mark.unsanitized
def test_the_quickstart_finds_its_formula(workspace):
    shown = workspace.run((ROOT / "jobs" / "quickstart.yaml").read_text())
    assert shown["target_met"] and shown["test"]["r2"] > 0.999999


def test_every_shipped_job_passes_check():
    for path in (ROOT / "jobs").rglob("*.yaml"):
        # test_study.py checks the studies, and test_applications.py the jobs that need data made.
        if "\nsweep:" not in path.read_text() and "data/" not in path.read_text():
            assert skerry("check", path).returncode == 0, path


@pytest.mark.slow
@pytest.mark.parametrize(
    "keys",
    [
        pytest.param({}, id="defaults", marks=pytest.mark.unsanitized),
        pytest.param({"genome": PLAIN}, id="plain"),
    ],
)
def test_four_ranks_fit_the_airfoil_data(workspace, keys):
    path = SHARED_DATA / "regression" / "AirfoilSelfNoise.csv"
    if not path.exists():
        pytest.skip(f"there is no {path.name}")
    shown = workspace.run({"problem": {"data": str(path), "test": 0.25}} | keys, ranks=4)
    assert "generation 100/100" in shown["stderr"]
    assert shown["train"]["r2"] > 0.5 and shown["test"]["r2"] > 0.5
    with h5py.File(workspace.result) as result:
        assert result["problem/names"][:].tobytes() == b"X1\0X2\0X3\0X4\0X5\0Y\0"
