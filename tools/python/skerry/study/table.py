"""The CSV file: a row for each run."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

from .. import spreadsheet
from ..errors import SkerryInputError
from .columns import (
    AFTER_AXES,
    ALWAYS_FILLED,
    BEFORE_AXES,
    COLUMNS,
    MEASURED,
    OPTIONAL,
    WHOLE,
    Row,
    fault_of,
)
from .folder import rows_in


def axes_of(rows: Iterable[Row]) -> list[str]:
    """Job keys and demes_per_rank, if any of these rows has a value for them."""
    columns = dict.fromkeys(column for row in rows for column, cell in row.items() if cell)
    return [column for column in columns if column not in COLUMNS]


def as_text(rows: list[Row]) -> str:
    columns = BEFORE_AXES + axes_of(rows) + AFTER_AXES
    cells = ([row.get(column, "") for column in columns] for row in rows)
    return "".join(map(spreadsheet.line, [columns, *cells]))


def checked(row: Row, where: str) -> Row:
    # pandas writes 2 as 2.0 in a column that has an empty cell.
    row = row | {name: re.sub(r"^([0-9]+)\.0*$", r"\1", row[name]) for name in WHOLE if name in row}
    also = [*MEASURED, "search"] if row["status"] == "finished" else ["status"]
    if fault := fault_of(row, ALWAYS_FILLED + also):
        raise SkerryInputError(f"{where}: {fault}")
    return row


def check_header(header: list[str], where: str) -> None:
    missing = [column for column in COLUMNS if column not in header + OPTIONAL]
    if len(missing) > len(COLUMNS) // 2:
        raise SkerryInputError(
            f"{where}: a study's CSV file starts with its header, in lower case and with commas "
            "between the names, as in study,machine,ranks"
        )
    if missing:
        raise SkerryInputError(f"{where}: there is no column {', '.join(missing)}")
    for column in filter(None, header):
        if header.count(column) > 1:
            raise SkerryInputError(f"{where}: the column {column} is repeated")


def read(path: Path) -> list[Row]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        raise SkerryInputError(f"{path} is not a CSV file in UTF-8") from failure
    reader = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    header: list[str] = []
    rows = []
    try:
        for line in reader:
            cells = [spreadsheet.original(cell.strip()) for cell in line]
            where = f"{path}:{reader.line_num}"
            if not any(cells) or cells == header:
                continue
            if not header:
                header = cells
                check_header(header, where)
            elif len(cells) != len(header):
                raise SkerryInputError(
                    f"{where}: {len(cells)} cells, but the header has {len(header)}"
                )
            else:
                named = {name: cell for name, cell in zip(header, cells, strict=True) if name}
                rows.append(checked(named, where))
    except csv.Error as failure:
        raise SkerryInputError(f"{path}:{reader.line_num}: {failure}") from failure
    if not header:
        raise SkerryInputError(f"{path} is empty")
    return rows


def merged(rows: list[Row]) -> list[Row]:
    """Each measurement once in each study that has it, as its last source labels it. A success
    replaces a failure."""
    finished = {(row["study"], row["run"]) for row in rows if row["status"] == "finished"}
    unique = {}
    for row in rows:
        if row["status"] == "finished":
            unique[row["study"], row["run"], row["ended"]] = row
        elif (row["study"], row["run"]) not in finished:
            unique[row["study"], row["run"], ""] = row
    return [dict.fromkeys(COLUMNS, "") | row for row in unique.values()]


def distinct(rows: list[Row]) -> list[Row]:
    """Each measurement once, though several studies have it."""
    return list({(row["run"], row["ended"]): row for row in rows}.values())


def gather(sources: Iterable[Path]) -> list[Row]:
    """From study folders and CSV files."""
    return merged([row for path in sources for row in (rows_in if path.is_dir() else read)(path)])
