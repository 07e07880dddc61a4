"""The demes' arrays, whether they are in a result or in files beside it."""

import os
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from ..errors import SkerryInputError
from ..words import text
from .integrity import LAST_LEGACY_FORMAT, open_checked, reading


def find_set(result: Path, names: Any) -> Path:
    """As in src/record/checkpoints.c. The previous checkpoint lies beside its set."""
    real = result.resolve()
    for folder in (f"{real.name}.checkpoints", ".", text(names["folder"])):
        if (found := real.parent / folder / text(names["set"])).is_dir():
            return found
    raise SkerryInputError(f"{result} has its populations in the folder {folder}, which lacks them")


def read_files(folder: Path, index: Any, name: str) -> NDArray[Any]:
    columns = zip(index["names"].asstr(), index["types"].asstr(), index["shapes"][:], strict=True)
    layout = np.dtype([(own, kind, tuple(shape[shape > 0])) for own, kind, shape in columns])
    wanted, start = layout[name], np.dtype(layout).fields[name][1]  # type: ignore[index]
    files, offsets = index["file"][:], index["offset"][:]
    array = np.empty(len(files), wanted)
    for number in np.unique(files):
        path = folder / f"{number}.demes"
        with path.open("rb") as file:
            for deme in np.flatnonzero(files == number):
                file.seek(int(offsets[deme]) + start)
                if file.readinto(array[deme].data) != wanted.itemsize:
                    raise SkerryInputError(f"{path} is cut short")
    return array


def read_demes(path: str | os.PathLike[str], name: str) -> NDArray[Any]:
    """One of the arrays that docs/results.md lists under /demes, such as "genes", with a row for
    each deme. Files beside the result are not checked against their hashes."""
    with open_checked(path) as result, reading(os.fspath(path)):
        index = result.get("populations")
        if int(result.attrs["format_version"]) <= LAST_LEGACY_FORMAT:
            with open(path, "rb") as raw, h5py.File(raw) as whole:
                return from_group(path, whole.get("demes", {}), name)
        if index is None:
            return from_group(path, result.get("demes", {}), name)
        require(path, list(index["names"].asstr()), name)
        return read_files(find_set(Path(path), result["checkpoints"].attrs), index, name)


def from_group(path: str | os.PathLike[str], demes: Any, name: str) -> NDArray[Any]:
    require(path, list(demes), name)
    return np.asarray(demes[name])


def require(path: str | os.PathLike[str], names: list[str], name: str) -> None:
    if not names:
        raise SkerryInputError(f"{path} was saved without its populations")
    if name not in names:
        raise SkerryInputError(f"the demes of {path} have no {name!r}, but {', '.join(names)}")
