"""The package's warnings, and the checks that find rows whose predictions deserve one."""

import inspect
import re
import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray


class SkerryWarning(UserWarning):
    """What the package's own warnings derive from."""


class ExtrapolationWarning(SkerryWarning):
    """A model read an input outside the range that it had in training."""


class MissingValueWarning(SkerryWarning):
    """A missing value was filled in, or its row was dropped."""


def warn(message: str, kind: type[SkerryWarning] = SkerryWarning) -> None:
    """Attributes the warning to the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, kind, stacklevel=level)


def inputs_read(source: str, module: dict[str, Any], X: Any) -> dict[int, NDArray[np.float64]]:
    """By number, the inputs that a Python export's formulas read, with NaN where one is missing."""
    formulas = "".join(re.findall(r"^def formulas?_\d+\(.*\n(?: .*\n)*", source, re.MULTILINE))
    columns, inputs = module["columns_of"](X), {}
    for number in sorted({int(found) for found in re.findall(r"\bx\[(\d+)\]", formulas)}):
        _, column, level, lag, _ = module["INPUTS"][number]
        cells = columns[column]
        if level is not None:
            with warnings.catch_warnings():  # the prediction has told of any new level
                warnings.simplefilter("ignore")
                cells = module["levels_of"](cells, "", module["LEVELS"][column])
        inputs[number] = module["input_of"](cells, level, lag, np.nan)
    return inputs


def some_rows(flags: NDArray[Any]) -> str:
    """For flags of inputs by rows."""
    found = np.count_nonzero(flags.any(axis=0))
    return f"{found} row{'' if found == 1 else 's'} of {flags.shape[1]}"


def check_rows(source: str, module: dict[str, Any], X: Any, extents: NDArray[Any] | None) -> None:
    """Warns of what `skerry predict` notes. `module` is what running the export's `source` made."""
    inputs = inputs_read(source, module, X)
    if not inputs:
        return
    names, _, _, lags, fills = zip(*(module["INPUTS"][number] for number in inputs), strict=True)
    values = np.array(list(inputs.values()))
    reached = np.arange(values.shape[1]) >= np.array(lags)[:, None]
    filled = np.isnan(values) & reached & ~np.isnan(fills)[:, None]
    if filled.any():
        row, which = np.argwhere(filled.T)[0]
        warn(
            f"a missing value (NaN) was replaced by the training median on {some_rows(filled)}; "
            f"row {row} lacks {names[which]}, which became {fills[which]:g}",
            MissingValueWarning,
        )
    if extents is None:
        return
    least, greatest = extents[list(inputs)].T[:, :, None]
    beyond = (values < least) | (values > greatest)
    if beyond.any():
        with np.errstate(all="ignore"):
            excess = np.maximum(least - values, values - greatest) / (greatest - least)
        which, row = np.unravel_index(np.where(beyond, excess, -1).argmax(), values.shape)
        warn(
            f"the model extrapolates on {some_rows(beyond)}, and may be far out there; row {row} "
            f"has {names[which]} = {values[which, row]:g}, outside the training range of "
            f"{least[which, 0]:g} to {greatest[which, 0]:g}",
            ExtrapolationWarning,
        )
