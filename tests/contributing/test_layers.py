"""tools/check-layers, on small made-up trees."""

import subprocess
import sys

import pytest
from support.driver import ROOT

LAYERS = "# from the top\nsrc/run\nsrc/problems\nsrc/job cuda\nsrc/base\ninclude\n"
SOUND = {
    "include/skerry/status.h": [],
    "src/base/status.h": ["<skerry/status.h>", "<stdio.h>"],
    "src/job/job.h": ['"base/status.h"'],
    "cuda/engine.h": ['"base/status.h"'],
    "src/problems/problem.h": ['"job/job.h"'],
    "src/problems/maze/maze.h": ['"problems/problem.h"'],
    "src/problems/tour/tour.h": ['"problems/maze/maze.h"'],
    "src/problems/tour/moves.h": [],
    "src/run/run.c": ['"problems/problem.h"', '"cuda/engine.h"'],
    "src/run/registry.c": ['"problems/tour/tour.h"'],
}


def check(root, file=None, include=None):
    for name, includes in (
        SOUND | ({file: [*SOUND.get(file, []), include]} if file else {})
    ).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f"#include {header}\n" for header in includes))
    (root / "src" / "layers.txt").write_text(LAYERS)
    command = [sys.executable, ROOT / "tools" / "check-layers", root]
    return subprocess.run(command, capture_output=True, text=True)


def test_includes_that_go_down_the_layers_pass(tmp_path):
    done = check(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "include", "fault"),
    [
        ("src/base/text.c", '"job/job.h"', "src/job/job.h, which is not in a layer below src/base"),
        ("src/base/text.c", '"../job/job.h"', "src/job/job.h, which is not in a layer below"),
        ("src/base/team.cuh", "<cuda/engine.h>", "cuda/engine.h, which is not in a layer below"),
        ("cuda/sort.cu", '"job/job.h"', "src/job/job.h, which is not in a layer below cuda"),
        ("src/new/thing.c", "<stdio.h>", "src/new/thing.c: its folder is not in src/layers.txt"),
        ("src/job/job.h", '"job.h"', "circle of includes: src/job/job.h -> src/job/job.h"),
        ("src/problems/problem.h", '"problems/maze/maze.h"', "maze.h -> src/problems/problem.h"),
        ("src/problems/maze/maze.c", '"problems/tour/moves.h"', "maze -> src/problems/tour"),
        ("src/run/run.c", '"problems/maze/maze.h"', "run.c: includes src/problems/maze/maze.h,"),
        ("src/problems/problem.h", '"tour/moves.h"', "moves.h through src/problems/problem.h"),
    ],
)
def test_a_faulty_include_is_named(tmp_path, file, include, fault):
    done = check(tmp_path, file, include)
    assert done.returncode == 1
    assert fault in done.stderr
