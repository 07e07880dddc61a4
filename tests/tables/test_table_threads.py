"""Tables of many sections give the same values and messages on any number of threads."""

import io

import numpy as np
import pytest
from support.driver import ENVIRONMENT, refusal, skerry
from support.reading import Reader, settings

ROWS, LATE = 16_000, 13_000  # a file of five sections, and a row in the last but one
RANDOM = np.random.RandomState(7)
A, Y = RANDOM.normal(size=ROWS), RANDOM.normal(size=ROWS).round(3)
TIMES = 1.7e9 + 0.25 * np.arange(ROWS)
SITES = RANDOM.choice(["north", "south", "west"], ROWS)
LINES = ["id,a,time,site,pad,y"] + [
    f"{row},{A[row]:.17g},{TIMES[row]},{SITES[row]},{RANDOM.rand():.20f},{Y[row]}"
    for row in range(ROWS)
]


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def with_cells(column, cell, rows, lines=LINES):
    lines = list(lines)
    for row in rows:
        cells = lines[row + 1].split(",")
        cells[LINES[0].split(",").index(column)] = cell
        lines[row + 1] = ",".join(cells)
    return lines


def with_line(line):
    return [*LINES[: LATE + 1], line, *LINES[LATE + 1 :]]


def read_alike(reader, content, **keys):
    plain = "--set=genome={simplify: false, max_nodes: 8}"
    one, many = (reader.fit(content, plain, f"--threads={count}", **keys) for count in (1, 3))
    for found in one, many:
        found["notes"] = [line for line in found["notes"].splitlines() if str(reader.path) in line]
    assert many == one
    return many | {"notes": "\n".join(many["notes"])}


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\n\n"])
def test_every_row_is_read_once(reader, end):
    found = read_alike(reader, end.join(LINES))
    assert found["names"] == ["a", "time", "site_north", "site_south", "site_west", "pad", "y"]
    assert found["ranges"][:2] == [[A.min(), A.max()], [TIMES[0], TIMES[-1]]]


NOTED = {
    "gaps": (
        with_cells("a", "", range(LATE, ROWS, 100)),
        {},
        f"30 rows of {ROWS} (first on line {LATE + 2}) have a missing input: dropped",
    ),
    "no target": (
        with_cells("y", "NA", [LATE]),
        {},
        f"1 row of {ROWS} (line {LATE + 2}) has no target, but 'NA'",
    ),
    "new category": (with_cells("site", "east", [LATE]), {}, "has 4 categories (east, north"),
    "line breaks in quotes": (
        with_cells("site", '"far\nfar\nfar\neast"', range(5, ROWS)),
        {},
        "(far far far east, ",
    ),
    "comment": (with_line("# pump changed"), {}, f":{LATE + 2}: passed over 1 line"),
    "second header": (with_line(LINES[0]), {}, "1 line among the rows, for repeating the header"),
    "skipped line": (
        with_cells("y", "", [ROWS], with_line("0,1,2,north,3,4")),
        {"skip_lines": LATE + 2},
        f"1 row of {ROWS} (line {ROWS + 2}) has no target",
    ),
    "lags": (
        with_cells("a", "", [LATE]),
        {"type": "series", "lags": "[1, 300]"},
        f"2 rows of {ROWS} (first on line {LATE + 3}) have a missing input",
    ),
}


@pytest.mark.parametrize("case", NOTED)
def test_a_late_oddity_is_noted_with_its_line(reader, case):
    lines, keys, note = NOTED[case]
    assert note in read_alike(reader, "\n".join(lines) + "\n", **keys)["notes"]


REFUSED = {
    "word": ("a", "oops", "is not a number"),
    "decimal comma": ("a", '"1,5"', "has a decimal comma, but line 2 has a point"),
    "unit": ("a", "5%", "but a cell above it has none"),
    "case": ("site", "North", "differs from 'north' only in case"),
    "width": ("a", "1,2", "this row has 7 fields"),
    "encoding": ("site", "s\udcfcd", "this is not UTF-8 text"),
    "code": ("a", "-999", "may stand for a missing cell"),
    "overflow": ("a", "1e60", "is beyond float32"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_first_of_two_late_faults_is_named(reader, case):
    column, cell, fault = REFUSED[case]
    text = "\n".join(with_cells(column, cell, [ROWS // 2, LATE]))
    path = reader.write(text.encode(errors="surrogateescape"))
    threads = ENVIRONMENT | {"OMP_NUM_THREADS": "4"}
    message = refusal(skerry("check", path, *settings({"rescale": "false"}), env=threads))
    assert f"{path}:{ROWS // 2 + 2}: " in message
    assert fault in message


@pytest.mark.parametrize(("shape", "order"), [((30_000, 6), "F"), ((40, 5_000), "C")])
def test_an_array_is_read_alike(reader, shape, order):
    table = np.asarray(np.random.RandomState(1).normal(size=shape), order=order)
    table[-9, 2] = np.nan
    np.save(content := io.BytesIO(), table)
    found = read_alike(reader, content.getvalue())
    kept = np.delete(table, -9, axis=0)[:, :-1]
    assert found["ranges"] == np.column_stack([kept.min(axis=0), kept.max(axis=0)]).tolist()
    assert f"(row {shape[0] - 8}) has a missing input" in found["notes"]
