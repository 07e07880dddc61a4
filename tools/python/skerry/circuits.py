"""A scikit-learn estimator for truth tables."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array
from sklearn.utils.validation import check_consistent_length

from .estimators import Estimator, target_names

KEYS_OF_MEASUREMENTS = ("test", "keep_ids", "keep_copies", "keep_extremes")


def as_bits(values: Any, name: str) -> NDArray[np.float64]:
    bits: NDArray[np.float64] = check_array(
        values, dtype=np.float64, ensure_2d=False, ensure_all_finite="allow-nan", input_name=name
    )
    if not np.isin(bits[~np.isnan(bits)], (0, 1)).all():
        raise ValueError(f"{name} must have only 0 and 1, False and True, or NaN in y for either")
    return bits


class SkerryCircuit(Estimator):
    """Finds a circuit of gates that is right on every row. NaN in y is a bit that may be either.

    Its parameters and attributes are those of Estimator, but for `max_nodes` and `loss`, and
    `functions` are gates. `result_.train["accuracy"]` is 1 unless time ran out first.
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        tags.input_tags.allow_nan = False
        return tags

    def _options(self, problem: dict[str, Any]) -> list[str]:
        return super()._options(problem | {f"problem.{key}": None for key in KEYS_OF_MEASUREMENTS})

    def fit(self, X: Any, y: Any) -> "SkerryCircuit":
        inputs, outputs = as_bits(self._validated(X), "X"), as_bits(y, "y")
        check_consistent_length(inputs, outputs)
        columns = outputs.reshape(len(inputs), -1).T
        targets = list(zip(target_names(y, len(columns)), columns, strict=True))
        return self._search("circuit", inputs, targets, None)

    def predict(self, X: Any) -> NDArray[np.int64]:
        """0 or 1, with a column for each of several outputs."""
        bits = as_bits(self._columns(X), "X")
        check_array(bits, input_name="X")
        return self.result_.predict(bits).astype(np.int64)
