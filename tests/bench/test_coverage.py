"""skerry-coverage, on a few of its sets."""

from dataclasses import replace

import pytest
from skerry_bench.coverage import laws, trial
from support.driver import SKERRY

pytestmark = pytest.mark.slow


def test_intervals_hold_the_truth_and_miss_what_is_far_from_it():
    data = laws.make(1, 2)
    counts = trial.run(SKERRY, data, True, [])
    assert counts["constants_held"] == len(data.truth) and counts["new_rows_held"] > 30
    wrong = {name: 2 * value for name, value in data.truth.items()}
    moved = replace(data, truth=wrong, new=data.new | {"y": data.new["y"] + 100})
    counts = trial.run(SKERRY, moved, True, [])
    assert counts["constants_held"] == counts["new_rows_held"] == 0
