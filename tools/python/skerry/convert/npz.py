"""The arrays of an .npz file, as the datasets of an HDF5 file."""

from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from ..errors import SkerryInputError
from .request import Request, chosen

ADVICE = "list the arrays to read in problem.dataset"


def storable(array: NDArray[Any], name: str) -> NDArray[Any]:
    if fields := array.dtype.names:
        columns = [storable(array[field], field) for field in fields]
        return np.rec.fromarrays(
            columns, [(f, c.dtype) for f, c in zip(fields, columns, strict=True)]
        )
    if array.dtype.kind == "b":
        return array.astype(np.uint8)
    if array.dtype.kind == "m":
        return np.asarray(array / np.timedelta64(1, "s"))
    if array.dtype.kind in "UM":
        return np.char.encode(array.astype(str), "utf-8")
    if array.dtype.kind not in "iufS":
        raise SkerryInputError(f"{name!r} holds neither real numbers, text nor dates; {ADVICE}")
    return array


def read(archive: Any, name: str) -> NDArray[Any]:
    try:
        array: NDArray[Any] = archive[name]
    except ValueError as failure:
        if "allow_pickle" not in str(failure):
            raise
        raise SkerryInputError(
            f"{name!r} holds pickled Python objects, which are never loaded; save it as numbers or "
            f"with astype(str), or {ADVICE}"
        ) from failure
    return array


def convert(source: BinaryIO, copy: BinaryIO, request: Request) -> None:
    with np.load(source, allow_pickle=False) as archive:
        with h5py.File(copy, "w", track_order=True) as file:
            for number, name in enumerate(chosen(archive.files, request, "arrays")):
                array = read(archive, name)
                if array.ndim == 0 and not request.datasets:
                    continue
                array = storable(array, name)
                if "/" in name and array.ndim == 1 and not array.dtype.names:
                    # A dataset's name cannot have a slash, but a field's can.
                    file[f"array {number}"] = np.rec.fromarrays([array], [(name, array.dtype)])
                else:
                    file[name.replace("/", "_")] = array
