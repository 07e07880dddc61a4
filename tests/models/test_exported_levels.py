"""The Python export reads levels as `predict` does."""

import numpy as np
import pytest
from support.driver import skerry
from support.reading import A, Reader, table


def test_na_is_a_level_and_case_does_not_matter(tmp_path):
    reader, zones = Reader(tmp_path), ["NA", "EU", "AS", "NA", "EU"] * 2
    target = np.add(A, [100, 10, 0, 100, 10] * 2)
    reader.model(table(a=A, zone=zones, y=target), "a + 100 * zone_NA + 10 * zone_EU")
    exec(skerry("export", reader.result, "--to=python").stdout, module := {})
    found = module["predict"]([[1, "NA"], [1, "eu"], [1, "AS"]])
    np.testing.assert_allclose(found, [101, 11, 1])
    assert reader.predict("a,zone\n1,NA\n1,eu\n1,AS\n") == [101, 11, 1]
    with pytest.warns(match="keep_default_na"):
        module["predict"]([[1, np.nan]])
