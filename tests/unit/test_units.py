"""Runs the cmocka programs, so that one report lists every test that failed or was skipped."""

import re
import subprocess

import pytest
from support.driver import BUILD, ROOT

SOURCES = sorted((ROOT / "tests" / "unit").glob("test_*.c"))


@pytest.mark.parametrize("name", [source.stem for source in SOURCES])
def test_unit_program_passes(name):
    done = subprocess.run([BUILD / "tests" / "unit" / name], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    lacking = set(re.findall(r"SKIPPED \] \w+ on (\w+)", done.stdout + done.stderr))
    if lacking:
        pytest.skip(f"{name} passed, but this machine lacks {' and '.join(sorted(lacking))}")
