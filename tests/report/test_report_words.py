"""Numbers as a reader sees them."""

import pytest
from skerry.words import rate


@pytest.mark.parametrize(
    ("count", "seconds", "wanted"),
    [
        (10518e9, 2, "5.26 trillion x/s"),
        (999.7e6, 1, "1 billion x/s"),
        (4e7, 1, "40 million x/s"),
        (123456, 1, "123000 x/s"),
        (4, 100, "2.4 x/min"),
        (1, 7200, "0.5 x/h"),
        (0, 1, "0 x/s"),
        (5, 0, "- x/s"),
    ],
)
def test_a_rate_has_three_digits_and_a_unit_that_suits_it(count, seconds, wanted):
    assert rate(count, seconds, "x") == wanted
