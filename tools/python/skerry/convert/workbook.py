"""A sheet as CSV, with a line for each of its rows and a field for each of its columns. The program
then finds titles, units and totals as it does in any text."""

import csv
import datetime
import io
import re
import zipfile
from typing import Any, BinaryIO

import python_calamine

from ..errors import SkerryInputError
from .request import Request, answer, library, listed

Rows = list[list[Any]]
FORMULA_OR_ERROR = re.compile(rb"""<(\w+:)?f[ >/]|t=["']e["']""")
SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')
FEWEST_ROWS = 3  # with numbers, in a sheet that is taken for a table


def has_table(sheet: Any) -> bool:
    rows = (row for row in sheet.iter_rows() if any(type(cell) in (int, float) for cell in row))
    return all(next(rows, None) for _ in range(FEWEST_ROWS))


def named_sheet(names: list[str], wanted: str) -> str:
    for fold in (str, lambda name: name.strip().casefold()):
        if found := [name for name in names if fold(name) == fold(wanted)]:
            return found[0]
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise SkerryInputError(
        f"it has no sheet {wanted!r}; set problem.sheet to a number from 1 to {len(names)}, or to "
        f"one of {listed(map(repr, names))}"
    )


def only_sheet(book: Any) -> str:
    """The one visible sheet that holds a table."""
    sheets = {
        each.name: book.get_sheet_by_name(each.name)
        for each in book.sheets_metadata
        if each.typ == python_calamine.SheetTypeEnum.WorkSheet
        and each.visible == python_calamine.SheetVisibleEnum.Visible
    }
    filled: list[str] = [name for name, sheet in sheets.items() if sheet.height]
    tables = [name for name in filled if has_table(sheets[name])] or filled
    if not tables:
        raise SkerryInputError("its visible sheets are all empty")
    if len(tables) > 1:
        raise SkerryInputError(
            f"the sheets {listed(map(repr, tables))} may each hold the table; name one in "
            f"problem.sheet, as with --set problem.sheet={book.sheet_names.index(tables[0]) + 1} "
            f"for {tables[0]!r}"
        )
    if others := [name for name in filled if name not in tables]:
        answer(
            f"note: read the sheet {tables[0]!r}, and not {listed(map(repr, others))}; "
            "problem.sheet names another"
        )
    return tables[0]


def put(rows: Rows, row: int, column: int, value: Any) -> None:
    """From 0. A formula's cell may lie beyond all that have values."""
    rows += [[] for _ in range(row + 1 - len(rows))]
    rows[row] += [""] * (column + 1 - len(rows[row]))
    rows[row][column] = value


def check_formulas(source: BinaryIO, name: str, rows: Rows) -> None:
    """In an .xlsx file, restores errors such as #DIV/0!, and refuses formulas with no stored
    value. Calamine gives empty cells for both; openpyxl tells them apart, but is much slower."""
    with zipfile.ZipFile(source) as archive:
        members = [each for each in archive.namelist() if re.match(r"xl/worksheets/.*xml$", each)]
        if not any(FORMULA_OR_ERROR.search(archive.read(each)) for each in members):
            return
        # A program that writes formulas may store 0 for each, and ask Excel to work them out.
        awaits_excel = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    load = library("openpyxl", "workbooks with formulas").load_workbook
    sheets = [load(source, True, data_only=only, keep_links=False)[name] for only in (False, True)]
    for sheet in sheets:
        sheet.reset_dimensions()  # which some programs state wrongly
    unworked, zeros, has_values = [], [], False
    for written_row, stored_row in zip(*sheets, strict=True):
        for written, stored in zip(written_row, stored_row, strict=True):
            if stored.data_type == "e":
                put(rows, stored.row - 1, stored.column - 1, stored.value or "")
            elif written.data_type != "f":
                continue
            elif stored.value is None and stored.data_type == "n":
                unworked.append(written.coordinate)
            elif stored.value == 0 and awaits_excel:
                zeros.append(written.coordinate)
            else:
                has_values = True
    if cells := unworked or ([] if has_values else zeros):
        raise SkerryInputError(
            f"cell {cells[0]} of the sheet {name!r} has a formula whose value was never worked "
            "out; open the workbook in a spreadsheet, recalculate it, and save it"
        )


def merged_ranges(source: BinaryIO, sheet: Any) -> Any:
    """Of a workbook that is a zip archive. Calamine does not know those of .ods and .xlsb files."""
    with zipfile.ZipFile(source) as archive:
        names = archive.namelist()
        if "content.xml" in names and SPANS_ROWS.search(archive.read("content.xml")):
            answer("note: a cell merged over rows counts only in the first, unless saved as .xlsx")
    return sheet.merged_cell_ranges if "xl/workbook.xml" in names else []


def fill_merged(rows: Rows, ranges: Any) -> None:
    """A cell that spans rows belongs to each of them. One that spans columns is a title."""
    for (top, left), (bottom, _) in ranges or []:
        if top < len(rows) and left < len(rows[top]):
            for row in range(top + 1, min(bottom + 1, len(rows))):
                put(rows, row, left, rows[top][left])


def text_of(cell: Any, decimal_comma: bool) -> str:
    if isinstance(cell, str):
        return " ".join(cell.replace("\0", " ").splitlines())
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        cell = cell.total_seconds()
    if not isinstance(cell, float):
        return str(cell)
    text = repr(cell).removesuffix(".0")
    if text[-4:-3] == "." and "e" not in text:
        text += "0"  # since 1.234 might be thousands
    return text.replace(".", ",") if decimal_comma else text


def write(rows: Rows, copy: BinaryIO, decimal_comma: bool) -> None:
    width = max(map(len, rows))
    with io.TextIOWrapper(copy, "utf-8", "replace", newline="") as text:
        lines, has_begun = csv.writer(text, lineterminator="\n"), False
        for row in rows:
            fields = [text_of(cell, decimal_comma) for cell in row]
            has_begun |= any(fields)
            is_blank = not has_begun or (width == 1 and not any(fields))
            lines.writerow([] if is_blank else fields + [""] * (width - len(fields)))


def convert(source: BinaryIO, copy: BinaryIO, request: Request) -> None:
    book = python_calamine.CalamineWorkbook.from_filelike(source)
    name = (
        only_sheet(book) if request.sheet is None else named_sheet(book.sheet_names, request.sheet)
    )
    sheet = book.get_sheet_by_name(name)
    rows = sheet.to_python(skip_empty_area=False)
    is_zip = request.kind == "zip"
    if is_zip:
        check_formulas(source, name, rows)
    if not rows:
        raise SkerryInputError(f"the sheet {name!r} is empty; name another in problem.sheet")
    fill_merged(rows, merged_ranges(source, sheet) if is_zip else sheet.merged_cell_ranges)
    write(rows, copy, request.decimal_comma)
    answer(f"sheet: {name}")
