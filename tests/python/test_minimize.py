"""skerry.minimize."""

import json
import linecache
import os
import re
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import traceback
from functools import partial

import numpy as np
import pytest
import skerry
from skerry.optimiser.fingerprint import fingerprint
from support.driver import ENVIRONMENT, SKERRY, TIMEOUT, mpirun, wait_until

pytestmark = pytest.mark.unsanitized

SQUARE = [(-2, 2), (-2, 2)]


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    for name in ("here", "temporary"):
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "here")
    monkeypatch.setenv("SKERRY", str(SKERRY))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))


def bowl(tmp_path):
    """A closure that records its calls."""
    record = str(tmp_path / "calls")

    def f(x):
        with open(record, "a") as file:
            print(json.dumps(x.tolist()), file=file)
        return ((x - [0.5, -1]) ** 2).sum()

    return f


def calls(tmp_path):
    path = tmp_path / "calls"
    return path.read_text().splitlines() if path.exists() else []


def start_script(tmp_path, text, launcher=()):
    (tmp_path / "script.py").write_text("import os, time, skerry\n" + textwrap.dedent(text))
    return subprocess.Popen(
        [*launcher, sys.executable, tmp_path / "script.py"],
        env=ENVIRONMENT | {"SKERRY": str(SKERRY), "TMPDIR": tempfile.tempdir},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def test_a_closure_is_minimised_within_its_budget_and_leaves_no_files(tmp_path):
    found = skerry.minimize(bowl(tmp_path), SQUARE, evaluations=1000, workers=2, seed=1)
    assert 900 < len(calls(tmp_path)) == found.nfev <= 1000
    assert found.x == pytest.approx([0.5, -1], abs=0.05)
    assert found.fun == ((found.x - [0.5, -1]) ** 2).sum()
    assert os.listdir() == os.listdir(tempfile.tempdir) == []


def test_a_search_is_random_and_its_seed_repeats_it(tmp_path):
    first, other = (skerry.minimize(bowl(tmp_path), SQUARE, 6) for _ in range(2))
    again = skerry.minimize(bowl(tmp_path), SQUARE, 6, seed=first.seed)
    assert again.fun == first.fun != other.fun


def test_a_map_of_bounds_gives_keywords_of_the_right_types():
    def f(rate, layers, shape):
        assert (type(rate), type(layers)) == (float, int)
        return abs(layers - 3) + {(1, 2): 0, None: 1, "1": 2}[shape] + rate

    bounds = {
        "rate": {"log": (1e-6, 1e-2)},
        "layers": {"integer": np.array([1, 4])},
        "shape": {"choice": [None, (1, 2), "1"]},
    }
    found = skerry.minimize(f, bounds, 300, seed=1)
    assert (found.x["layers"], found.x["shape"], found.fun) == (3, (1, 2), f(**found.x))


def test_starting_points_are_evaluated_exactly():
    needle = [0.1234567890123, -1 / 3]
    found = skerry.minimize(lambda x: float(list(x) != needle), SQUARE, 100, x0=np.array(needle))
    assert (list(found.x), found.fun) == (needle, 0)
    bounds = {"w": {"real": [-1, 1], "count": 2}, "k": 2}
    starts = [{"w": [0, 0]}, {"w": np.array(needle)}]
    found = skerry.minimize(lambda w, k: abs(w - needle).sum() * k, bounds, 100, x0=starts)
    assert (list(found.x["w"]), found.x["k"], found.fun) == (needle, 2, 0)


@pytest.mark.parametrize("bounds", [[(0, 1)], [(0, 1), (3, 3), (-9, -8)], [(0, 1)] * 1200])
def test_every_item_of_the_array_keeps_to_its_own_bounds(bounds):
    low, high = np.transpose(bounds)
    found = skerry.minimize(lambda x: -x.sum(), bounds, 100, x0=(low + high) / 2)
    assert found.x.shape == low.shape and (low <= found.x).all() and (found.x <= high).all()
    assert found.fun == -found.x.sum() <= -(low + high).sum() / 2


def test_prints_reach_the_caller_and_are_no_answers(capsys):
    def f(x):
        print(-1000)
        os.write(1, b"-2000\n")
        print("é" * 2000, sys.stdin.read(), file=sys.stderr)
        return x[0] ** 2

    found = skerry.minimize(f, SQUARE, 100)
    printed, said = capsys.readouterr()
    assert found.fun >= 0 and printed == "-1000\n-2000\n" * found.nfev
    assert said == ("é" * 2000 + " \n") * found.nfev


def test_an_exception_in_a_notebooks_cell_is_raised_with_its_lines(monkeypatch):
    cell = "class Odd(ValueError): pass\ndef f(x):\n    raise Odd('no ' + 'mesh')\n"
    monkeypatch.setitem(linecache.cache, "<cell>", (0, None, cell.splitlines(True), "<cell>"))
    notebook = {"__name__": "__main__"}
    exec(compile(cell, "<cell>", "exec"), notebook)
    with pytest.raises(notebook["Odd"], match="no mesh") as caught:
        skerry.minimize(notebook["f"], SQUARE, 100, workers=2)
    told = "".join(traceback.format_exception(caught.value))
    assert "line 3, in f\n    raise Odd('no ' + 'mesh')" in told and "at array([" in told
    assert os.listdir() == os.listdir(tempfile.tempdir) == []


def test_a_mended_function_goes_on_from_the_exception(tmp_path):
    f = bowl(tmp_path)
    whole = skerry.minimize(f, SQUARE, 200, seed=1)
    wanted = calls(tmp_path)
    (tmp_path / "calls").unlink()
    late, run = json.loads(wanted[150]), partial(skerry.minimize, output="run.h5", resume=True)
    with pytest.raises(ZeroDivisionError):
        run(lambda x: 1 / 0 if list(x) == late else f(x), SQUARE, 200, seed=1)
    with pytest.raises(skerry.SkerryInputError, match="f, or a value that it uses, has changed"):
        run(f, SQUARE, 200)
    assert run(f, SQUARE, 200, settings={"problem.code": []}).fun == whole.fun
    assert sorted(calls(tmp_path)) == sorted(wanted)


def test_an_output_is_kept_and_goes_on_only_if_asked(tmp_path):
    first = skerry.minimize(bowl(tmp_path), SQUARE, 100, output="run.h5")
    assert skerry.load("run.h5").best["fitness"] == first.fun
    with pytest.raises(skerry.SkerryInputError, match="resume=True"):
        skerry.minimize(bowl(tmp_path), SQUARE, 100, output="run.h5")
    more = skerry.minimize(bowl(tmp_path), SQUARE, 300, 2, output="run.h5", resume=True)
    assert more.fun <= first.fun and 200 < len(calls(tmp_path)) == more.nfev <= 300


def test_values_that_are_not_finite_score_worst_with_a_warning():
    with pytest.warns(skerry.SkerryWarning, match="scores worst"):
        found = skerry.minimize(lambda x: x[0] if x[0] > 0 else np.nan, SQUARE, 200, seed=1)
    assert 0 < found.fun < 0.5


@pytest.mark.parametrize(
    "change, kind, message",
    [
        ({"bounds": [1, 2, 3]}, ValueError, "list of .low, high. pairs"),
        ({"bounds": [(0, None)]}, ValueError, "finite numbers"),
        ({"bounds": [(0, 1), (1, 0)]}, ValueError, r"^bounds.x\[1\]"),
        ({"bounds": {"a": {"choice": [len]}}}, ValueError, "not <built-in"),
        ({"x0": [1]}, ValueError, "x0 must have 2 numbers"),
        ({"workers": 0}, ValueError, "^workers"),
        ({"resume": True}, ValueError, "needs the run's output"),
        ({"f": partial(print, threading.Lock())}, ValueError, "cannot be sent"),
        ({"f": lambda x: None}, TypeError, "one number, but returned None"),
        ({"f": lambda x: sys.exit(0)}, skerry.SkerryError, "f raised SystemExit"),
    ],
)
def test_mistakes_are_named_in_the_words_of_the_call(change, kind, message):
    with pytest.raises(kind, match=message):
        skerry.minimize(**{"f": sum, "bounds": SQUARE, "evaluations": 100} | change)


def test_a_fingerprint_follows_code_and_values_but_not_their_place():
    def made(text):
        cell = {"__name__": "__main__", "np": np, "partial": partial}
        exec(text, cell)
        return fingerprint(cell["f"])

    text = """
data = np.ones(3)
class Model:
    def __init__(self): self.scale = 2
    def __call__(self, x, shift): return sum(helper(v) for v in x) * self.scale + shift
def helper(v): return np.sin(v - data) if v else helper(7)
f = partial(Model(), shift=5)
"""
    assert made(text) == made("\n\nscale = 1" + text)
    for old, new in ("ones", "zeros"), ("= 2", "= 3"), ("sin", "cos"), ("=5", "=6"), ("7", "8"):
        assert made(text.replace(old, new)) != made(text)


SLOW = """
    def f(x):
        with open("../calls", "a") as file:
            print(x.tolist(), file=file)
        while os.path.exists("../hold") and len(open("../calls").readlines()) > %d:
            time.sleep(0.01)
        return x @ x
    found = skerry.minimize(f, [(-2, 2)] * 2, 200, **eval(os.getenv("MORE", "{}")))
    print(found.nfev)
"""


@pytest.mark.parametrize("answers", [3, 150])
def test_ctrl_c_loses_no_evaluation_and_says_how_to_go_on(tmp_path, monkeypatch, answers):
    (tmp_path / "hold").touch()
    script = start_script(tmp_path, SLOW % answers)
    wait_until(lambda: len(calls(tmp_path)) > answers)
    os.killpg(script.pid, signal.SIGINT)
    said = script.communicate(timeout=TIMEOUT)[1]
    assert said.endswith("KeyboardInterrupt\n") and f"after {answers} evaluations" in said
    (tmp_path / "hold").unlink()
    monkeypatch.setitem(ENVIRONMENT, "MORE", f"dict({re.search('output=.*', said)[0]})")
    printed, said = start_script(tmp_path, SLOW % answers).communicate(timeout=TIMEOUT)
    assert printed == f"{len(calls(tmp_path)) - 1}\n", said


def test_the_ranks_of_mpirun_share_one_search_and_all_get_its_result(tmp_path):
    text = """
        def f(x):
            with open("../calls", "a") as file:
                print(os.environ["SKERRY_RANK"], file=file)
            time.sleep(0.003)
            return x @ x
        found = skerry.minimize(f, [(-2, 2)] * 2, 200)
        os.write(1, f"{found.fun} {found.nfev}\\n".encode())
    """
    printed, said = start_script(tmp_path, text, mpirun(2)).communicate(timeout=TIMEOUT)
    assert printed == 2 * f"{printed.split()[0]} {len(calls(tmp_path))}\n", said
    assert set(calls(tmp_path)) == {"0", "1"} and len(calls(tmp_path)) <= 200
    assert os.listdir() == []


def test_an_exception_on_another_rank_ends_mpirun_with_its_traceback(tmp_path):
    text = """
        def f(x):
            time.sleep(0.003)
            return 1 / (1 - int(os.environ["SKERRY_RANK"]))
        skerry.minimize(f, [(-2, 2)], 2000)
    """
    script = start_script(tmp_path, text, mpirun(2))
    assert "return 1 / (1 - int(" in script.communicate(timeout=TIMEOUT)[1] and script.returncode


def test_a_repeatable_function_is_called_once_for_each_point():
    bounds = {"n": {"integer": [0, 5]}}
    found = skerry.minimize(lambda n: abs(n - 4), bounds, 100, seed=1, repeatable=True)
    assert found.x == {"n": 4} and found.nfev <= 6 and found.error is None


def test_a_noisy_function_is_measured_afresh_within_the_budget(tmp_path):
    def noisy(x, draws=np.random.default_rng(1)):  # noqa: B008
        with (tmp_path / "count").open("a") as count:
            count.write(".")
        return x @ x + draws.normal()

    found = skerry.minimize(noisy, SQUARE, 330, seed=1, noisy=True)
    assert abs(found.fun - found.x @ found.x) < 4 * found.error < 2
    assert found.nfev < len((tmp_path / "count").read_text()) <= 330
