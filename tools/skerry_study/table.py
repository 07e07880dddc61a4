"""The CSV file: a row for each run. Any column that is not listed here is an axis."""

import csv
import io
import math
import re
from collections.abc import Iterable
from pathlib import Path

from .folder import Row, rows_in
from .messages import BadInput
from .study import PER_RANK

BEFORE_AXES = ["study", "machine"]
AFTER_AXES = [
    *("ranks", "threads", "seed", "repeat", "demes", "status", "digest", "generations"),
    *("stopped_by", "fitness", "test_score", "target", "target_generation", "target_evaluations"),
    *("target_seconds", "seconds_evolve", "seconds_total", "evaluations", "gp_ops", "mean_size"),
    *("wait_share", "transfer_share", "time_limit", "arithmetic", "device", "host", "cores"),
    *("version", "build", "setup", "search", "run", "ended", "error"),
]
COLUMNS = BEFORE_AXES + AFTER_AXES
COUNTS = ["ranks", "threads", PER_RANK, "repeat", "generations", "cores"]
POSITIVE = ["seconds_evolve", "seconds_total"]
AMOUNTS = ["target_seconds", "target_evaluations", "gp_ops", "wait_share", "transfer_share"]
SCORES = ["fitness", "test_score"]
ALWAYS_FILLED = ["machine", "ranks", "threads", "seed", "repeat", "run"]
FILLED_IF_FINISHED = [
    *("digest", "generations", "fitness", "gp_ops", "wait_share", "transfer_share", "search"),
    *POSITIVE,
]


def axes_of(rows: Iterable[Row]) -> list[str]:
    """Job keys and demes_per_rank, if any of these rows has a value for them."""
    columns = dict.fromkeys(column for row in rows for column, cell in row.items() if cell)
    return [column for column in columns if column not in COLUMNS]


def as_text(rows: list[Row]) -> str:
    text = io.StringIO()
    columns = BEFORE_AXES + axes_of(rows) + AFTER_AXES
    writer = csv.DictWriter(text, columns, extrasaction="ignore", lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def number_in(cell: str) -> float | None:
    try:
        return float(cell)
    except ValueError:
        return None


def fault_in(column: str, cell: str) -> str | None:
    """What a cell that is not empty should be, if it is not."""
    number = number_in(cell)
    if column == "status" and cell not in ("finished", "failed"):
        return "finished or failed"
    if column == "digest" and not re.fullmatch("[0-9a-f]{16}", cell):
        return "16 hexadecimal digits"
    if column == "seed" and not re.fullmatch("[0-9]+", cell):
        return "a whole number"
    if column in COUNTS and not re.fullmatch("[1-9][0-9]{0,17}", cell):
        return "a whole number from 1"
    if column in POSITIVE and (number is None or not 0 < number < math.inf):
        return "a number above 0, such as 1.5"
    if column in AMOUNTS and (number is None or not 0 <= number < math.inf):
        return "a number from 0, such as 1.5"
    return "a number, such as 1.5" if column in SCORES and number is None else None


def checked(row: Row, where: str) -> Row:
    needed = ALWAYS_FILLED + (FILLED_IF_FINISHED if row["status"] == "finished" else ["status"])
    for column, cell in row.items():
        if not cell and column in needed:
            raise BadInput(f"{where}: {column} is empty")
        if cell and (fault := fault_in(column, cell)):
            raise BadInput(f"{where}: {column} must be {fault}, not '{cell}'")
    return row


def check_header(header: list[str], where: str) -> None:
    missing = [column for column in COLUMNS if column not in header]
    if len(missing) > len(COLUMNS) // 2:
        raise BadInput(
            f"{where}: a study's CSV file starts with its header, in lower case and with commas "
            "between the names, as in study,machine,ranks"
        )
    if missing:
        raise BadInput(f"{where}: there is no column {', '.join(missing)}")
    for column in filter(None, header):
        if header.count(column) > 1:
            raise BadInput(f"{where}: the column {column} is repeated")


def read(path: Path) -> list[Row]:
    try:
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as failure:
        raise BadInput(f"{path} is not a CSV file in UTF-8") from failure
    reader = csv.reader(io.StringIO(text, newline=""), skipinitialspace=True)
    header: list[str] = []
    rows = []
    try:
        for line in reader:
            cells, where = [cell.strip() for cell in line], f"{path}:{reader.line_num}"
            if not any(cells) or cells == header:
                continue
            if not header:
                header = cells
                check_header(header, where)
            elif len(cells) != len(header):
                raise BadInput(f"{where}: {len(cells)} cells, but the header has {len(header)}")
            else:
                named = {name: cell for name, cell in zip(header, cells, strict=True) if name}
                rows.append(checked(named, where))
    except csv.Error as failure:
        raise BadInput(f"{path}:{reader.line_num}: {failure}") from failure
    if not header:
        raise BadInput(f"{path} is empty")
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
