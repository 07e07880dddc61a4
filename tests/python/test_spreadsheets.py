"""Labels and names in the tools' CSV files stay text in a spreadsheet."""

import csv
import io

import pytest
from skerry import spreadsheet
from skerry.study import table
from support.driver import ROOT

pytestmark = pytest.mark.unsanitized

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", "'=1", '=A("x",1)']
PLAIN = ["", "tin", "a=b", "-1", "+2.5e-07", "-.5", "-inf", "'tis", "a,b", 'say "x"', "a\nb"]


def parsed(text, **options):
    return list(csv.reader(io.StringIO(text, newline=""), **options))


def test_formulas_get_an_apostrophe_and_all_else_is_unchanged():
    [cells] = parsed(spreadsheet.line(FORMULAS + PLAIN))
    assert cells == [f"'{text}" for text in FORMULAS] + PLAIN
    assert [spreadsheet.original(cell) for cell in cells] == FORMULAS + PLAIN


@pytest.mark.parametrize("separator", [";", "\t"])
def test_another_separator_does_not_start_a_formula(separator):
    text = f"a{separator}=1+1"
    assert parsed(spreadsheet.line([text]), delimiter=separator) == [[text]]


def test_a_study_writes_its_names_as_text_and_reads_them_back(tmp_path):
    [row, *_] = table.read(ROOT / "results" / "xeon-16-studies.csv")
    row |= {"study": "=s2", "machine": "@home", "error": "-bash: no", "=axis": "+x", "seed2": "-1"}
    (tmp_path / "runs.csv").write_text(table.as_text([row]))
    written = dict(zip(*parsed((tmp_path / "runs.csv").read_text()), strict=True))
    wanted = {"study": "'=s2", "machine": "'@home", "error": "'-bash: no", "'=axis": "'+x"}
    assert written.items() >= (wanted | {"seed2": "-1"}).items()
    [again] = table.read(tmp_path / "runs.csv")
    assert {key: own for key, own in again.items() if own} == {
        key: own for key, own in row.items() if own
    }
