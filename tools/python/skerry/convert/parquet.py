"""A Parquet file as CSV, with its columns in the order in which pandas would write them."""

import re
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import pyarrow.parquet

from ..errors import SkerryInputError
from .request import Request, answer, chosen, listed

PER_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}
UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def plain(column: Any) -> Any:
    """A column as numbers, text or dates; None if it holds anything else."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        return plain(column.cast(kind.value_type))
    if pa.types.is_duration(kind):
        ticks = column.cast(pa.int64()).cast(pa.float64(), safe=False)
        return pyarrow.compute.divide(ticks, PER_SECOND[kind.unit])
    if pa.types.is_timestamp(kind):
        return column.cast(pa.timestamp(kind.unit))  # in UTC, which needs no table of zones
    if pa.types.is_float16(kind):
        return column.cast(pa.float32())
    if pa.types.is_nested(kind) or isinstance(kind, pa.BaseExtensionType):
        return None
    if "binary" in str(kind) or "string" in str(kind):
        try:
            return column.cast(pa.string())
        except pa.ArrowInvalid:
            return None
    return column


def index_first(table: Any) -> Any:
    """pandas stores an index last, where it would be the target, and an even one as a range."""
    names = table.column_names
    indices = (table.schema.pandas_metadata or {}).get("index_columns", [])
    first = [names.index(each) for each in indices if each in names]
    table = table.select(first + [place for place in range(len(names)) if place not in first])
    for each in indices:
        if isinstance(each, dict) and each["name"] is not None and str(each["name"]) not in names:
            steps = range(each["start"], each["stop"], each["step"])
            if len(steps) == table.num_rows:
                table = table.add_column(0, str(each["name"]), pa.array(steps))
    return table


def convert(source: BinaryIO, copy: BinaryIO, request: Request) -> None:
    table = index_first(pyarrow.parquet.ParquetFile(source).read(use_threads=False)).flatten()
    if request.datasets:
        table = table.select(chosen(table.column_names, request, "columns"))
    names, columns, others = [], [], []
    for name, stored in zip(table.column_names, table.columns, strict=True):
        if UNNAMED_INDEX.fullmatch(name):
            continue
        if (column := plain(stored)) is None:
            others.append(name)
        else:
            names.append(" ".join(name.splitlines()))
            columns.append(column)
    if others or not names:
        raise SkerryInputError(
            f"the columns {listed(map(repr, others))} hold neither numbers, text nor dates; list "
            "those to read in problem.dataset"
            if others
            else "it has no columns"
        )
    pyarrow.csv.write_csv(pa.table(columns, names), copy)
    answer("header")
