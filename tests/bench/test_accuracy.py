"""skerry-accuracy, on small data of its own."""

import json
import subprocess
import sys

import numpy as np
import pytest
from support.driver import ROOT, SKERRY
from support.exports import write_table

pytestmark = pytest.mark.slow

HEADER = ["Filename", "Formula"]
HEADER += [f"v{i}_{field}" for i in range(1, 11) for field in ("name", "low", "high")]
EQUATIONS = {"product": "E * v", "boost": "E / sqrt(1 - v**2 / 900)", "wave": "sin(2*pi*v/E)**2"}


@pytest.fixture
def measure(tmp_path):
    (tmp_path / "feynman").mkdir()
    rows = [[*equation, "E", 3, 5, "v", 1, 2, *[""] * 24] for equation in EQUATIONS.items()]
    write_table(tmp_path / "feynman" / "equations.csv", HEADER, rows)

    def run(*words):
        tool = [
            sys.executable,
            ROOT / "tools" / "bench" / "skerry-accuracy",
            tmp_path,
            "--skerry",
            SKERRY,
        ]
        subprocess.run([*tool, "-o", tmp_path / "out.json", *words], check=True)
        return json.loads((tmp_path / "out.json").read_text())

    return run


def test_points_are_measured_once_with_every_fourth_row_held_out(measure, tmp_path):
    x = np.linspace(1, 2, 40)
    y = 2 * x + (np.arange(40) % 4 == 3) / 4
    table = write_table(tmp_path / "line.csv", "yx", np.column_stack([y, x]))
    words = ["--parts", "tables", "feynman", "--tables", f"{table}:y", "--equations", "product"]
    words += ["--seeds", "1", "--threads", "1", "--set", "stop.generations=5"]
    words += ["--set", "islands={demes: 1, size: 128}", "--set", "backend=cpu"]
    first = measure(*words)
    line, equation = first["points"]
    assert line["train_r2"] == pytest.approx(1) == equation["test_r2"]
    assert line["test_r2"] == pytest.approx(1 - 1 / 16 / np.var(y[3::4])) == line["linear_test_r2"]
    assert measure(*words) == first
    *_, other = measure(*words, "--quarters", "1", "4")["points"]
    assert other["quarter"] == 1 and other["train_r2"] < 0.99


def test_the_judge_takes_other_forms_of_an_equation_and_no_near_miss(measure, tmp_path):
    pytest.importorskip("sympy", reason="SymPy is not installed")
    cases = [
        ("product", "3e-9 + 0.318309886 * Symbol('E') * (v * 7.1234 + 2e-10)", True),
        ("product", "Symbol('E') * v + 1.234", True),
        ("product", "2 * Symbol('E') * v + 1.234", False),
        ("product", "Symbol('E') * v + 0.0001 * v", False),
        ("product", "1.5", False),
        ("boost", "Symbol('E') * 1.7 / sqrt(111.1111102 - 0.123456789 * v * v)", True),
        ("boost", "Symbol('E') * (1 + v**2 / 1800 + v**4 / 2160000)", False),
        ("wave", "0.5 - 0.50000001 * cos(12.5663706 * v / Symbol('E'))", True),
    ]
    point = {"part": "feynman", "seed": 1, "seconds": 5, "set": [], "threads": None}
    points = [point | {"name": name, "model": model} for name, model, _ in cases]
    (tmp_path / "out.json").write_text(json.dumps({"points": points}))
    judged = measure("--parts", "judge")["points"]
    assert [each["recovered"] for each in judged] == [wanted for *_, wanted in cases]
