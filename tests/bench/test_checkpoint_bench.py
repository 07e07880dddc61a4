"""skerry-checkpoints, at a tiny size."""

import json
import subprocess
import sys

import pytest
from support.driver import ENVIRONMENT, ROOT, SKERRY, TIMEOUT

pytestmark = pytest.mark.slow


@pytest.mark.unsanitized
def test_each_part_is_measured_and_stored(tmp_path):
    command = [sys.executable, ROOT / "tools" / "bench" / "skerry-checkpoints", "--program", SKERRY]
    command += ["--ranks=2", "--gigabytes=0.001", "--repeats=1", "--demes=64", "--kills=2"]
    command += ["--folder", tmp_path, "-o", tmp_path / "out.json"]
    subprocess.run(command, check=True, env=ENVIRONMENT, timeout=TIMEOUT)
    entries = json.loads((tmp_path / "out.json").read_text())
    assert entries["hold"]["seconds_waited"][0] <= entries["hold"]["seconds_until_whole"][0]
    assert (entries["demes"]["demes"], entries["kills"]["kills"]) == (64, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]
