"""Commands whose worker is a few lines of Python that a test gives."""

import json
import sys
import textwrap

PRELUDE = """\
import json, os, sys, time
def f(p): return 1 + (p["x"] - 0.5) ** 2 + abs(p["y"])
def say(*words): print(*words, flush=True)
def requests(): return enumerate(map(json.loads, sys.stdin), 1)
def once(name):
    try: os.close(os.open(name, os.O_CREAT | os.O_EXCL))
    except FileExistsError: return False
    return True
"""
CLEAN = "for n, p in requests(): say(f(p))"


def scripted_job(workspace, script=CLEAN, generations=4, **problem):
    (workspace.folder / "model.py").write_text(PRELUDE + textwrap.dedent(script) + "\n")
    usual = {
        "type": "command",
        "run": [sys.executable, "-SE", "model.py"],
        "parameters": {"x": [-3, 3], "y": [-3, 3]},
        "workers": 2,
    }
    islands = {"demes": 2, "size": 6, "interval": 3}
    return {"problem": usual | problem, "islands": islands, "stop": {"generations": generations}}


def logged(workspace, suffix=".log"):
    path = workspace.folder / f"out.h5{suffix}"
    lines = path.read_text().splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]


def wrong_lines(workspace):
    def is_right(line):
        x, y = line["solution"].values()
        return abs(line["values"][0] - (1 + (x - 0.5) ** 2 + abs(y))) < 1e-9

    return [line for line in logged(workspace) if "values" in line and not is_right(line)]
