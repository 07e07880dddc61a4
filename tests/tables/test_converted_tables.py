"""Workbooks, Parquet, NetCDF and .npz files give the answer of the same table as CSV."""

import datetime
import json
import os
import re
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import netcdf_file
from support.driver import ENVIRONMENT, refusal, skerry

RANDOM = np.random.default_rng(5)
A, B = RANDOM.integers(1000, 3000, (2, 24)) / 1000
KIND = np.repeat(["tin", "iron", "zinc"], 8)
TABLE = pd.DataFrame({"kind": KIND, "a": A, "b": B, "y": (A * B + (KIND == "tin")).round(6)})
KEYS = ["stop.generations=2", "islands.demes=2", "islands.size=16", "backend=cpu"]
OWN_PYTHON = ENVIRONMENT | {"SKERRY_PYTHON": sys.executable}


def attempt(path, *keys, words=(), **options):
    sets = [f"--set={key}" for key in (*KEYS, *keys)]
    options.setdefault("env", OWN_PYTHON)
    return skerry("fit", path, "-o", f"{path}.h5", "--threads=1", *sets, *words, **options)


def answer(path, *keys, **options):
    done = attempt(path, *keys, **options)
    assert done.returncode == 0, done.stderr
    shown = json.loads(skerry("show", f"{path}.h5", "--json").stdout)
    return shown["digest"], shown["best"]["solution"], shown["train"]


def answer_as_csv(folder, table, *keys):
    table.to_csv(folder / "clean.csv", index=False)
    return answer(folder / "clean.csv", *keys)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active.title = "Blank"
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


def rows_of(table):
    return [list(table), *table.to_numpy().tolist()]


def test_a_workbook_as_people_keep_one_reads_as_its_clean_table(tmp_path):
    days = [datetime.date(2024, 3, day + 1) for day in range(24)]
    rows = [[None, day, *row] for day, row in zip(days, rows_of(TABLE)[1:], strict=True)]
    heading = [
        [],
        [None, "Trial 7"],
        [],
        [None, "day", *TABLE],
        [None, "", "", "(m)", "(s)", "(J)"],
    ]
    totals = [None, None, "Total", *TABLE[["a", "b", "y"]].sum()]
    path = tmp_path / "lab.xlsx"
    book = workbook(path, Notes=[["by the night shift"]], Data=[*heading, *rows, totals])
    for cells in ("B2:F2", "C6:C13", "C14:C21", "C22:C29"):
        book["Data"].merge_cells(cells)
    book.save(path)
    assert answer(path) == answer_as_csv(tmp_path, TABLE)
    printed = [
        skerry("predict", f"{path}.h5", table, env=OWN_PYTHON).stdout.split()[:25]
        for table in (path, tmp_path / "clean.csv")
    ]
    assert len(printed[0]) == 25 and printed[0] == printed[1]


def test_a_sheet_is_chosen_by_name_or_number_and_a_run_resumes_from_it(tmp_path):
    path = tmp_path / "two.xlsx"
    workbook(path, Old=rows_of(TABLE[:9]), New=rows_of(TABLE))
    assert "'Old', 'New' may each hold the table" in refusal(attempt(path))
    assert "has no sheet '4'" in refusal(attempt(path, "problem.sheet=4"))
    answer(path, "problem.sheet=New")
    resumed = answer(path, "problem.sheet=3", "stop.generations=4", words=["--resume"], ranks=2)
    assert resumed == answer_as_csv(tmp_path, TABLE, "stop.generations=4")
    assert "is for a workbook" in refusal(attempt(tmp_path / "clean.csv", "problem.sheet=1"))


def test_a_test_table_may_be_another_sheet(tmp_path):
    path, new = tmp_path / "two.xlsx", tmp_path / "new.csv"
    workbook(path, Old=rows_of(TABLE), New=rows_of(TABLE[::3]))
    TABLE[::3].to_csv(new, index=False)
    for test in (f"{{data: {path}, sheet: New}}", new):
        done = attempt(path, "problem.sheet=Old", f"problem.test={test}", words=["--force"])
        assert "24 rows to train and 8 to test" in done.stderr


def store_values(path, values):
    """Gives each formula the value that a spreadsheet would have stored."""
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            stored = re.sub(
                rb"</f><v ?(/>|></v>)", lambda _: b"</f><v>%r</v>" % values.pop(0), text
            )
            archive.writestr(name, stored)


@pytest.mark.parametrize("values", [[*TABLE["y"]], [0] * 24, []], ids=["stored", "zeros", "none"])
def test_formulas_count_only_if_they_have_been_worked_out(tmp_path, values):
    path = tmp_path / "sums.xlsx"
    workbook(path, Data=rows_of(TABLE.assign(y="=B2*C2")))
    if values:
        store_values(path, values.copy())
    if any(values):
        assert answer(path) == answer_as_csv(tmp_path, TABLE)
    else:
        assert "cell D2 of the sheet 'Data' has a formula" in refusal(attempt(path))


def test_a_bad_cell_is_named_with_its_sheet(tmp_path):
    rows = [["Title\nof two lines"], [], *rows_of(TABLE)]
    rows[9][2] = "#DIV/0!"
    workbook(tmp_path / "bad.xlsx", Data=rows)
    assert "bad.xlsx[Data]:10: cell C10 (b): '#DIV/0!'" in refusal(attempt(tmp_path / "bad.xlsx"))


def test_a_decimal_comma_is_for_a_workbooks_text_and_leaves_its_numbers(tmp_path):
    typed = TABLE.assign(b=[str(value).replace(".", ",") for value in B])
    workbook(tmp_path / "typed.xlsx", Data=rows_of(typed))
    assert answer(tmp_path / "typed.xlsx", "problem.decimal=comma") == answer_as_csv(
        tmp_path, TABLE
    )


def test_parquet_from_pandas_keeps_its_index_out_of_the_targets_place(tmp_path):
    table = TABLE.assign(a=TABLE["a"].mask(TABLE.index == 5)).rename(columns={"b": "v (m/s)"})
    stored = table.astype({"kind": "category", "a": "Float64"}).set_axis(RANDOM.permutation(24))
    stored.insert(0, "when", pd.date_range("2024-01-01", periods=24, freq="h", tz="UTC"))
    stored.set_index("when", append=True).to_parquet(tmp_path / "t.parquet")
    assert answer(tmp_path / "t.parquet") == answer_as_csv(tmp_path, table)


def test_npz_arrays_stand_side_by_side_and_are_never_unpickled(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    path = tmp_path / "t.npz"
    np.savez_compressed(path, y=TABLE["y"], X=np.c_[A, B], kind=KIND, seed=5, more=[Trap()])
    assert "'more' holds pickled Python objects" in refusal(attempt(path))
    table = TABLE.rename(columns={"a": "X1", "b": "X2"})
    assert answer(path, "problem.dataset=[kind, X, y]") == answer_as_csv(tmp_path, table)
    assert not (tmp_path / "sprung").exists()


LAT, LON, HEIGHT = np.arange(5.0), np.arange(5.0) * 2 + 1, RANDOM.integers(0, 99, (5, 5)) * 1.0
PACKED = RANDOM.integers(0, 900, (5, 5)).astype(np.int16)
PACKED[1, 2] = -99
PACKING = {"scale_factor": 0.25, "add_offset": 8.0, "_FillValue": np.int16(-99)}
VARIABLES = {
    "height": (("lon", "lat"), HEIGHT.T, {}),
    "T": (("lat", "lon"), PACKED, PACKING),
    "lat_edges": (("lat", "side"), np.c_[LAT, LAT + 1], {}),
    "lon": (("lon",), LON, {}),
    "lat": (("lat",), LAT, {"bounds": "lat_edges"}),
}


def write_classic(path):
    with netcdf_file(path, "w") as file:
        for name, size in {"lat": 5, "lon": 5, "side": 2}.items():
            file.createDimension(name, size)
        for name, (dimensions, values, attributes) in VARIABLES.items():
            file.createVariable(name, values.dtype, dimensions)[:] = values
            file.variables[name]._attributes.update(attributes)


def write_netcdf4(path):
    with h5py.File(path, "w", track_order=True) as file:
        for name, (_, values, attributes) in VARIABLES.items():
            file.create_dataset(name, data=values).attrs.update(attributes)
        side = file.create_dataset("side", 2, "f4")
        side.make_scale("This is a netCDF dimension but not a netCDF variable.")
        for name in ("lat", "lon"):
            file[name].make_scale(name)
        for name in ("height", "T", "lat_edges"):
            for axis, dimension in zip(file[name].dims, VARIABLES[name][0], strict=True):
                axis.attach_scale(file[dimension])


@pytest.mark.parametrize("write", [write_classic, write_netcdf4])
def test_a_grid_has_a_row_for_each_point(tmp_path, write):
    write(tmp_path / "grid.nc")
    points = [
        (lon, lat, HEIGHT[i, j], np.nan if PACKED[i, j] == -99 else PACKED[i, j] / 4 + 8)
        for j, lon in enumerate(LON)
        for i, lat in enumerate(LAT)
    ]
    table = pd.DataFrame(points, columns=["lon", "lat", "height", "T"])
    assert answer(tmp_path / "grid.nc") == answer_as_csv(tmp_path, table)


def test_nothing_is_imported_from_the_datas_or_the_current_folder(tmp_path):
    for name in ("skerry", "json", "python_calamine", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('imported')")
    workbook(tmp_path / "t.xlsx", Data=rows_of(TABLE))
    done = skerry("check", "t.xlsx", cwd=tmp_path, env=OWN_PYTHON | {"PYTHONPATH": ".:"})
    assert "24 rows to train" in done.stdout, done.stderr


def test_what_is_not_installed_is_named(tmp_path):
    path, bare = tmp_path / "t.xlsx", tmp_path / "bare"
    workbook(path, Data=rows_of(TABLE))
    bare.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "$@"\n')
    bare.chmod(0o755)
    for python, advice in [(bare, "-m pip install python-calamine"), ("absent", "install Python")]:
        assert advice in refusal(attempt(path, env=ENVIRONMENT | {"SKERRY_PYTHON": str(python)}))
