"""Runs the cmocka programs, and reports each of their cases as a subtest."""

import re
import subprocess

import pytest
from support.driver import BUILD, ROOT

SOURCES = sorted((ROOT / "tests" / "unit").glob("test_*.c"))
OUTCOME = re.compile(r"^\[ *(OK|SKIPPED|FAILED) *\] (\D.*)$", re.MULTILINE)


@pytest.mark.parametrize("name", [source.stem for source in SOURCES])
def test_unit_program_passes(name, subtests):
    program = BUILD / "tests" / "unit" / name
    done = subprocess.run([program], capture_output=True, text=True, cwd=ROOT)
    outcomes = {case: outcome for outcome, case in OUTCOME.findall(done.stdout)}
    for case, outcome in outcomes.items():
        # The case is named in the messages, since pytest gives all skipped subtests one label.
        with subtests.test("C"):
            if outcome == "SKIPPED":
                pytest.skip(f"this machine cannot run {case}")
            assert outcome == "OK", f"{case} failed:\n{done.stderr}"
    assert outcomes and done.returncode == 0, done.stdout + done.stderr
