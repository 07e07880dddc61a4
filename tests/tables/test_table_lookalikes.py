"""Rows and values that only look like totals, units, comments or fill values, and some that are."""

import numpy as np
import pandas as pd
import pytest
from support.reading import SITES, A, B, Reader, Y, advised, table

NAMED = table(site=SITES, a=A, y=Y)
SUMS = f"{sum(A)},{sum(Y)}\n"
MEANS = f"{np.mean(A):.3f},{np.mean(Y):.3f}\n"


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def test_a_column_that_does_not_vary_makes_no_row_a_mean(reader):
    pools = ["max", "last", "mean"] * 3 + ["last"]
    assert reader.fit(table(pool=pools, rate=[0.01] * 10, y=Y))["y"] == Y


def test_a_mean_that_may_agree_by_chance_is_not_dropped(reader):
    text = table(pool=["cls", "last", "mean", "rnn", "top"], layers=[2, 4, 3, 2, 4], y=Y[:5])
    assert ":4: column 1 (pool): 'mean' seems to label" in reader.refuse(text)
    assert reader.fit(text, totals="keep")["y"] == Y[:5]


@pytest.mark.parametrize(("name", "place"), [("SD", 9), ("SD", 4), ("Total", 3)])
def test_a_state_or_a_company_is_no_summary(reader, name, place):
    sites = [name if i == place else site[:2].upper() for i, site in enumerate(SITES)]
    assert reader.fit(table(site=sites, a=A, y=Y))["y"] == Y


@pytest.mark.parametrize(
    "ending", [f"Earth,{SUMS}Source: a survey,,\n", f"Snitt,{MEANS}", f",{MEANS},1.52,9.71\n"]
)
def test_a_summary_with_no_known_label_is_never_trained_on(reader, ending):
    assert ":12: this row's numbers are the sums or means" in reader.refuse(NAMED + ending)
    assert reader.fit(NAMED + ending, totals="drop")["y"] == Y


def test_a_lone_deviation_below_names_is_not_trained_on(reader):
    assert "'SD' seems to label" in reader.refuse(NAMED + "SD,1.52,9.71\n")


def test_a_description_below_the_rows_is_left_out_whole(reader):
    frame = pd.DataFrame({"a": A, "y": Y})
    text = pd.concat([frame, frame.describe()]).to_csv()
    assert "seems to label a summary" in reader.refuse(text)
    assert reader.fit(text, totals="drop")["y"] == Y


@pytest.mark.parametrize(
    "values",
    [
        [1, 2, 4, 9, 17, 40, 75, 180, 420, 999],
        [149, 199, 249, 299, 199, 399, 499, 149, 999, 999],
        [99.0, 99.1, 99.2, 99.99] * 2 + [99.0, 99.1],
    ],
)
def test_nines_that_the_column_leads_up_to_are_values(reader, values):
    assert reader.fit(table(a=A, y=values))["y"] == values


@pytest.mark.parametrize(
    ("values", "marks"),
    [
        ([34, 61, 998, 45, 27, 999, 52, 70, 38, 23], "[999, 998]"),
        ([34, 61, 777, 45, 27, 999, 52, 70, 38, 23], "[999, 777]"),
        ([34, 61, -888, 45, 27, 41, 52, 70, 38, 23], "[-888]"),
        ([0, 45, 90, 135, 180, 225, 270, 315, 360, 999], "[999]"),
    ],
)
def test_codes_for_gaps_are_named_even_beside_each_other(reader, values, marks):
    assert advised(reader.refuse(table(v=values, y=Y)), "missing_marks") == marks


@pytest.mark.parametrize("first", ["S0,lost,lost", "Rome,ND,ND", "Rome,n/d,"])
def test_a_first_row_without_results_is_no_line_of_units(reader, first):
    rows = table(header=False, site=[f"S{i + 1}" for i in range(10)], a=A, y=Y)
    assert f"'{first.split(',')[1]}' is not a" in reader.refuse(
        f"site,a,y\n{first}\n{rows}", target=2
    )


def test_three_large_numbers_in_order_may_be_a_row(reader):
    rows = "900,700,200\n" + table(header=False, a=A, b=B, y=Y)
    assert reader.fit("a,b,y\n" + rows)["y"] == [200, *Y]
    assert "may be the header, a row or a title" in reader.refuse(rows)
    assert reader.fit(rows, header="true")["names"] == ["900", "700", "200"]


@pytest.mark.parametrize("row", ["#11,lost,4.5", "#11,2.5", "Rome", "Rome,lost"])
def test_a_faulty_last_row_is_no_comment_or_footer(reader, row):
    assert ":12: " in reader.refuse(f"{NAMED}{row}\n")


def test_a_cell_of_hashes_is_no_comment(reader):
    assert "'#####' is not a number" in reader.refuse(table(a=[*A[:9], "#####"], y=Y))


def test_predict_reads_a_labelled_row_with_a_word_that_it_does_not_need(reader):
    reader.model(table(a=A, b=B, y=Y), "a * b")
    assert reader.predict("tag,a,b,y\n#1,1,2,2\n#2,2,3,later\n#3,3,4,12\n") == [2, 6, 12]


def test_whole_measures_named_as_an_index_may_be_are_inputs(reader):
    gas = [41, 7, 88, 23, 65, 12, 130, 54, 31, 19]
    assert reader.fit(table(NO=gas, a=A, y=Y))["names"] == ["NO", "a", "y"]
    assert reader.fit(table(NO=range(10), a=A, y=Y))["names"] == ["a", "y"]


def test_settings_beside_the_rows_are_to_be_ignored_not_skipped(reader):
    settings = [10, 0.5, "", "CH2", 2] + [""] * 5
    text = table(header=False, value=settings, a=A, y=Y)
    message = reader.refuse(text)
    assert "problem.ignore" in message
    assert "skip_lines" not in message
    assert reader.fit(text, ignore=1)["y"] == Y
