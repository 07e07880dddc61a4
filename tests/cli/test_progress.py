"""What a run shows while it lasts, on a terminal and in a log."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess

import pytest
from support.driver import ENVIRONMENT, SKERRY, refusal, skerry
from support.fitting import NOISE, U, V, write

SMALL = ["--threads=1", "--set=islands.demes=2", "--set=islands.size=16", "--force"]
NAME = "u\x1b]0;title\x07\u202e"
FORMULA = re.compile(r"left  generation \d+  best \w+ \S+\r\n  (.*title.*)\x1b\[\?7h")


def table_in(workspace):
    return write(workspace.folder / "t.csv", **{NAME: U[:40], "y": (U**2 + NOISE / 99)[:40]})


def digest_of(workspace, *words):
    assert skerry("fit", *words, "-o", workspace.result, *SMALL).returncode == 0
    return workspace.shown()["digest"]


@pytest.mark.parametrize("backend", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_a_terminal_shows_the_formula_so_far_and_the_answer_is_the_same(workspace, backend):
    table, (ours, theirs), screen = table_in(workspace), pty.openpty(), b""
    command = [SKERRY, "fit", table, "-o", workspace.result, "--time=1h", *SMALL]
    process = subprocess.Popen(
        [*command, f"--set=backend={backend}"],
        stdout=theirs,
        stderr=theirs,
        env=ENVIRONMENT | {"TERM": "xterm"},
    )
    workspace.started.append(process)
    os.close(theirs)
    while not FORMULA.search(screen.decode(errors="replace")):
        screen += os.read(ours, 4096)
    process.send_signal(signal.SIGUSR1)
    with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as rest:
        while piece := rest.read(4096):
            screen += piece
    assert process.wait() == 0
    text = re.sub(r"\x1b\[(\?7[hl]|\d+A|J)", "", screen.decode())
    assert not set(text) & set("\x1b\x07\u202e")
    watched = workspace.shown()
    limit = f"--set=stop.generations={watched['generations']}"
    assert digest_of(workspace, table, limit, "--set=backend=cpu") == watched["digest"]


def test_a_log_stays_plain_and_json_has_a_line_for_each_report(workspace):
    words = ["fit", write(workspace.folder / "t.csv", u=U, y=V), "-o", workspace.result, *SMALL]
    words.append("--set=stop.generations=3")
    log = skerry(*words).stderr
    assert "generation 3/3  best" in log and "\x1b" not in log
    last = json.loads(skerry(*words, "--quiet", "--progress=json").stderr.splitlines()[-1])
    assert (last["generation"], last["seconds_left"]) == (3, 0)
    assert "live, lines or json" in refusal(skerry(*words, "--progress=yes"))
