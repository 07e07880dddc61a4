"""NetCDF variables as HDF5 vectors, with a row for each point of their grid. The numbers stay as
they are stored, with the attributes by which the program unpacks them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import h5py
import numpy as np
from numpy.typing import NDArray

from ..errors import SkerryInputError
from .request import Request, chosen, library, listed

PACKING = ("scale_factor", "add_offset", "_FillValue", "missing_value", "_Unsigned")
VALIDITY = ("valid_min", "valid_max", "valid_range")
DEFAULT_FILLS = {"i2": -32767, "i4": -2147483647, "f4": 15 * 2.0**119, "f8": 15 * 2.0**119}
MOST_ROWS = 1 << 30


@dataclass(frozen=True)
class Variable:
    sizes: dict[str, int]  # of its dimensions, in order
    attributes: Mapping[str, Any]
    data: Any  # which is read when it is indexed

    def words(self, attribute: str) -> list[str]:
        text = self.attributes.get(attribute, "")
        return (text.decode(errors="replace") if isinstance(text, bytes) else str(text)).split()


def variable(dimensions: Any, attributes: Any, data: Any, fill: Any) -> Variable:
    sizes = dict(zip(dimensions, data.shape, strict=True))
    if len(sizes) < len(data.shape):  # as in a covariance, which is on no grid
        sizes = {f"{name} {at}": data.shape[at] for at, name in enumerate(dimensions)}
    if data.dtype == "S1" and sizes:  # its last dimension holds the letters of a text
        length = sizes.popitem()[1]
        data = np.ascontiguousarray(data[...]).view(f"S{length}")[..., 0]
    return Variable(sizes, ({} if fill is None else {"_FillValue": fill}) | dict(attributes), data)


def classic_variables(source: BinaryIO) -> dict[str, Variable]:
    file = library("scipy.io", "classic NetCDF files").netcdf_file(source, mmap=False)
    return {
        name.encode("latin1").decode(errors="replace"): variable(
            [each.encode("latin1").decode(errors="replace") for each in own.dimensions],
            own._attributes,
            own.data,
            DEFAULT_FILLS.get(own.data.dtype.str[1:]),
        )
        for name, own in file.variables.items()
    }


def hdf5_variable(dataset: Any) -> Variable:
    dimensions = [
        (scales[0].name if len(scales) else dataset.name if dataset.is_scale else f"/axis {at}")[1:]
        for at, scales in enumerate(dataset.dims)
    ]
    wanted = (*PACKING, *VALIDITY, "bounds", "climatology", "coordinates")
    attributes = {key: dataset.attrs[key] for key in wanted if key in dataset.attrs}
    has_fill = dataset.dtype.kind in "iuf" and abs(float(dataset.fillvalue)) >= 32767
    return variable(dimensions, attributes, dataset, dataset.fillvalue if has_fill else None)


def hdf5_variables(group: Any, prefix: str = "") -> dict[str, Variable]:
    """By their paths. Links are not followed."""
    found: dict[str, Variable] = {}
    for name in group:
        if not isinstance(group.get(name, getlink=True), h5py.HardLink):
            continue
        if isinstance(item := group[name], h5py.Group):
            found |= hdf5_variables(item, f"{prefix}{name}/")
        elif "but not a netCDF variable" not in str(item.attrs.get("NAME")):
            found[prefix + name] = hdf5_variable(item)
    return found


def wanted_names(variables: dict[str, Variable], request: Request) -> list[str]:
    """Those that the job lists, where a group stands for its variables; or else all the data."""
    bounds = {
        name
        for each in variables.values()
        for name in each.words("bounds") + each.words("climatology")
    }
    data = [name for name, each in variables.items() if each.sizes and base(name) not in bounds]
    paths = []
    for path in (each.strip("/") for each in request.datasets):
        paths += [name for name in data if name.rpartition("/")[0] == path] or [path]
    return chosen(list(variables), replace(request, datasets=paths), "variables") if paths else data


def base(path: str) -> str:
    return path.rpartition("/")[2]


def grid_of(variables: dict[str, Variable], names: list[str]) -> dict[str, int]:
    """The dimensions of the rows."""
    data = {name: variables[name].sizes for name in names if list(variables[name].sizes) != [name]}
    data = data or {name: variables[name].sizes for name in names}
    grid = max(data.values(), key=len, default={})
    # Beside a vector, a matrix whose second dimension has no coordinate is several columns.
    if len(grid) == 2 and list(grid)[1] not in variables:
        rows = dict(list(grid.items())[:1])
        if rows in data.values() and all(list(each)[:1] == list(rows) for each in data.values()):
            return rows
    if not grid or any(not each.items() <= grid.items() for each in data.values()):
        shapes = (f"{name}({', '.join(map(base, sizes))})" for name, sizes in data.items())
        raise SkerryInputError(
            f"its variables do not lie on one grid: {listed(shapes) or 'it has none'}; list those "
            "to read in problem.dataset"
        )
    if math.prod(grid.values()) > MOST_ROWS:
        raise SkerryInputError(f"its grid is over the limit of {MOST_ROWS} rows")
    return grid


def spread(own: Variable, grid: dict[str, int]) -> NDArray[Any]:
    """Its value at each point, with the last dimension changing fastest."""
    values = np.asarray(own.data[...])
    if not own.sizes.keys() <= grid.keys():
        return values
    order = [list(own.sizes).index(name) for name in grid if name in own.sizes]
    shaped = values.transpose(order).reshape([own.sizes.get(name, 1) for name in grid])
    return np.broadcast_to(shaped, list(grid.values())).ravel()


def write(variables: dict[str, Variable], copy: BinaryIO, request: Request) -> None:
    names = wanted_names(variables, request)
    grid = grid_of(variables, names)
    attached = {each for name in names for each in variables[name].words("coordinates")}
    axes = [name for name in grid if name in variables] + [
        name for name, each in variables.items() if base(name) in attached and each.sizes
    ]
    with h5py.File(copy, "w", track_order=True) as file:
        for name in dict.fromkeys(axes + names):
            own = variables[name]
            if not own.sizes.items() <= grid.items() and (name in axes or len(own.sizes) == 1):
                continue  # the coordinate of a dimension that is not used
            if base(name) in file:
                raise SkerryInputError(
                    f"two groups have {base(name)!r}; name one in problem.dataset"
                )
            column = file.create_dataset(base(name), data=spread(own, grid))
            column.attrs.update(
                {k: v for k, v in own.attributes.items() if k in PACKING + VALIDITY}
            )
            if name in axes:
                column.attrs["CLASS"] = np.bytes_("DIMENSION_SCALE")


def convert(source: BinaryIO, copy: BinaryIO, request: Request) -> None:
    if request.kind == "netcdf3":
        write(classic_variables(source), copy, request)
    else:
        with h5py.File(source) as file:
            write(hdf5_variables(file), copy, request)
