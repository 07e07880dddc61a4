"""aarch64, under qemu, against this machine. `make check-aarch64` also runs whole jobs."""

import os
import re
import shutil
import subprocess

import pytest
import yaml
from support.driver import BUILD, ROOT, Workspace
from support.stored import INPUTS, copy_inputs

CROSS, QEMU = "aarch64-linux-gnu-gcc", "qemu-aarch64"
LIBRARIES = os.environ.get("SKERRY_AARCH64_ROOT")

pytestmark = [
    pytest.mark.slow,
    pytest.mark.unsanitized,
    pytest.mark.skipif(
        not (shutil.which(CROSS) and shutil.which(QEMU)), reason=f"needs {CROSS} and {QEMU}"
    ),
]


def test_vector_functions_have_the_same_bits_and_use_neon(tmp_path):
    exact = re.search(r"^EXACT := (.*)", (ROOT / "Makefile").read_text(), re.M)[1].split()
    source = [f"-I{ROOT}/src", f"-I{ROOT}/include", "-O1", *exact]
    source += [ROOT / "tests" / "programs" / "tile_digests.c"]
    own, cross = tmp_path / "own", tmp_path / "cross"
    subprocess.run(["cc", *source, "-lm", "-o", own], check=True)
    subprocess.run([CROSS, *source, "-static", "-lm", "-o", cross], check=True)
    wanted = subprocess.check_output([own], text=True)
    assert "sqrt " in wanted and subprocess.check_output([QEMU, cross], text=True) == wanted
    code = subprocess.check_output(["aarch64-linux-gnu-objdump", "-d", cross], text=True)
    assert re.search(r"fmla\s+v\d+\.4s", code) and re.search(r"fsqrt\s+v\d+\.4s", code)


def searched(method, **problem):
    return {"problem": {"type": "function", **problem}, "selection": {"method": method}}


# A plug-in is built for one processor alone.
STORED = [path for path in sorted(INPUTS.glob("*.yaml")) if path.stem != "plugin"]
NEWER = {
    "cmaes": searched("cmaes", name="rastrigin", dimensions=6),
    "bayesian": yaml.safe_load((INPUTS / "command.yaml").read_text())
    | {"selection": {"method": "bayesian"}},
    "nsga3": searched("nsga3", name="zdt3", dimensions=4),
    "form": {"problem": {"data": "series.csv", "target": "x", "form": "a * exp(-b * t) + f(t)"}},
    "dynamics": {"problem": {"type": "dynamics", "data": "series.csv", "time": "t"}},
    "circuit": {"problem": {"type": "circuit", "data": "xor.csv"}},
}
SMALL = {"islands": {"demes": 2, "size": 8}, "stop": {"generations": 6}}
JOBS = {name: job | SMALL for name, job in NEWER.items()}
JOBS |= {path.stem: yaml.safe_load(path.read_text()) for path in STORED}


@pytest.mark.skipif(not LIBRARIES, reason="`make check-aarch64` builds the whole program for this")
def test_every_family_of_problems_gives_one_answer(tmp_path):
    copy_inputs(tmp_path, with_plugin=False)
    rows = (f"{t / 8},{3 / (1 + t / 8)}" for t in range(24))
    (tmp_path / "series.csv").write_text("\n".join(["t,x", *rows]))
    (tmp_path / "xor.csv").write_text("a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    workspace = Workspace(tmp_path)
    emulated = {"wrapper": [QEMU, "-L", LIBRARIES], "program": BUILD / "aarch64" / "skerry"}
    differing = [
        name
        for name, job in JOBS.items()
        if workspace.answer(job, "--threads", 1, **emulated)
        != workspace.answer(job, "--threads", 1)
    ]
    assert differing == []
