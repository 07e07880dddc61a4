"""Which lines of a text table are rows: preambles, headers, comments, totals and footers."""

import numpy as np
import pytest
from support.reading import CLEAN, SITES, A, B, Reader, Y, advised, table

BARE = table(header=False, a=A, b=B, y=Y)
NAMED = table(site=SITES, a=A, b=B, y=Y)


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def inserted(text, number, line):
    lines = text.splitlines()
    return "\n".join([*lines[: number - 1], line, *lines[number - 1 :]]) + "\n"


def summary(label, how, rows=slice(None), digits=6):
    return ",".join([label, *(f"{how(cells[rows]):.{digits}f}" for cells in (A, B, Y))])


PROSE = (
    "A study of flow\n\nRuns:  2 pumps (see below)\n  k1 =  3  4.5\n  k2 =  5  6.5\nIn short\n\n"
)
PREAMBLES = {
    "settings": "".join(f"Option {i}: on\n" for i in range(900)) + CLEAN,
    "pairs": "".join(f"key{i},{i}\n" for i in range(300)) + CLEAN,
    "as wide as the rows": "".join(f"key{i},{i},V\n" for i in range(300)) + CLEAN,
    "scope": "Model,X9\nUnits,V,V\nOffset,0,0\nLabel,,\n" + CLEAN,
    "comment column": "Logger\t\nRate\t2\t2\t\n***End***\t\t\t\na\tb\ty\tComment\n"
    + BARE.replace(",", "\t"),
    "prose": PROSE * 4 + "Data:  a  b  y\n" + BARE.replace(",", "  "),
    "footer": CLEAN + "\nSource: the plant's log\nEND\n",
    "padded footer": CLEAN + "Checked by hand,,\n",
    "joined files": inserted(CLEAN, 6, "a,b,y"),
    "commented row": inserted(CLEAN, 4, "#1.5,2,300"),
    "comment with commas": inserted(CLEAN, 4, '# pump, "valve, seal'),
}


@pytest.mark.parametrize("form", PREAMBLES)
def test_lines_that_are_surely_no_rows_are_passed_over(reader, form):
    found = reader.fit(PREAMBLES[form])
    assert (found["names"], found["y"]) == (["a", "b", "y"], Y)


@pytest.mark.parametrize(
    "above, between",
    [
        ("@relation r\n@attribute a real\n@attribute c {1,2,3}\n@data\n", ","),
        ('@ title "T"\n@ s0 "Flow"\n@ s1 "Head"\n', " "),
        ('TITLE = "t"\nVARIABLES = "a" "b" "y"\nZONE I=10 F=POINT\n', " "),
    ],
    ids=["ARFF", "Grace", "Tecplot"],
)
def test_a_declaration_is_not_the_header(reader, above, between):
    found = reader.fit(above + BARE.replace(",", between))
    assert (found["names"], found["y"]) == (["x1", "x2", "x3"], Y)


@pytest.mark.parametrize(
    "text, key",
    [
        ("X,C1,C2,Start,Step\nN,V,V,0.1,0.2\n" + BARE, "skip"),
        ("Who,Ann,Bo\nWhere,Lab,Hall\nWhy,Test,Fun\n" + CLEAN, "skip"),
        ("1,2\n3,5\n4,9\n" + CLEAN, "skip"),
        ("10 3\n" + BARE.replace(",", " "), "skip"),
        ("Gain,7\nRate,100\n" + table(header=False, a=A, y=Y), "skip"),
        (CLEAN + "".join(f"Note {i} on the data\n" for i in range(300)), "skip_lines"),
        (NAMED + "min,1,2,3\nmax,5,9,40\n", "totals"),
        (inserted(CLEAN, 5, "pump stopped"), "skip_lines"),
        (inserted(CLEAN, 5, "1,2"), "skip_lines"),
        (inserted(CLEAN, 5, "x,y,z"), "skip_lines"),
        (inserted(CLEAN, 2, "400,500,600"), "skip_lines"),
        (inserted(CLEAN, 5, "#7,1,2"), "comments"),
        (inserted(NAMED, 5, "#Rome,1,2,3"), "comments"),
        ("1,2,4\n" + BARE, "header"),
        ("time,7.5,3.5\n" + BARE, "header"),
        (NAMED + "Total,1,2,3\n", "totals"),
        (inserted(NAMED, 2, "Mean,1,2,3"), "totals"),
        (NAMED + summary("Yhteensä", sum) + "\n", "totals"),
        (CLEAN + summary("", sum)[1:] + "\n", "totals"),
        (NAMED + summary("", np.mean) + "\n", "totals"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_doubtful_line_stops_the_reading_and_the_advice_works(reader, text, key):
    assert reader.fit(text, **{key: advised(reader.refuse(text), key)})["y"] == Y


@pytest.mark.parametrize(
    "text, keys, first",
    [
        ("1,2,4\n" + BARE, {"header": "false"}, 4),
        (inserted(NAMED, 2, "#Rome,1,2,3"), {"comments": "false"}, 3),
        (inserted(NAMED, 2, "Total,1,2,3"), {"totals": "keep"}, 3),
    ],
    ids=["header", "comments", "totals"],
)
def test_the_other_answer_keeps_the_line_as_a_row(reader, text, keys, first):
    assert reader.fit(text, **keys)["y"] == [first, *Y]


@pytest.mark.parametrize(
    "header",
    ["300,350,400", "2001,2002,2003", "900,700,500", "t,1,2", '"7","1","4"', "t,620.5,640.25"],
)
def test_numbers_unlike_the_rows_are_the_header(reader, header):
    found = reader.fit(f"{header}\n{BARE}")
    assert (found["names"], found["y"]) == (header.replace('"', "").split(","), Y)
    assert len(reader.predict(f"{header}\n{BARE}")) == len(Y)


@pytest.mark.parametrize("first", ["0,0,0", "0,7,1", "2.5,7.5,20.5", "5,1,3"])
def test_an_ordinary_first_row_is_no_header(reader, first):
    assert reader.fit(f"{first}\n{BARE}")["y"][1:] == Y


def test_a_first_row_that_starts_a_time_is_no_header(reader):
    text = "".join(f"{i / 8:g},{0.7**i:g}\n" for i in range(8))
    assert len(reader.fit(text)["y"]) == 8


def test_the_target_shows_a_doubtful_line_to_be_the_header(reader):
    assert reader.fit("1,2,4\n" + BARE, target=4)["y"] == Y


@pytest.mark.parametrize("labels", [[f"#{i}" for i in range(10)], ["#ff8800", "red"] * 5])
def test_rows_that_start_with_a_label_such_as_a_colour_are_rows(reader, labels):
    text = table(tag=labels, a=A, b=B, y=Y)
    assert reader.fit(text)["y"] == Y
    assert len(reader.predict(text)) == len(Y)


def test_a_header_may_start_with_a_lone_hash(reader):
    assert reader.fit(table(**{"#": range(10)}, a=A, y=Y))["names"] == ["a", "y"]


def test_predict_stops_at_a_line_that_may_be_a_row(reader):
    reader.model(CLEAN, "a * b")
    text = "who,a,b\nann,1,2\n#bo,3,4\n"
    assert "new:3: this line starts with '#bo'" in reader.attempt_predict(text).stderr
    assert reader.predict(text, comments="false") == [2, 12]


def by_region():
    lines = table(region=["N"] * 4 + ["S"] * 6, site=SITES, a=A, b=B, y=Y)
    lines = inserted(lines, 6, "N," + summary("Total", sum, slice(4)))
    return f"{lines}S,{summary('Total', sum, slice(4, None))}\n{summary('Grand total,', sum)}\n"


TOTALS = {
    "last": NAMED + summary("TOTAL:", sum) + "\n",
    "first": inserted(NAMED, 2, summary("All sites", sum)),
    "rounded mean": NAMED + summary("Avg.", np.mean, digits=1) + "\n",
    "statistics": NAMED + f"{summary('Mean', np.mean)}\nSD,1,1,9\nMax,5,9,40\n",
    "subtotal": inserted(NAMED, 5, summary("Subtotal", sum, slice(3))),
    "above its rows": inserted(NAMED, 8, summary("East total", sum, slice(6, None))),
    "groups": by_region(),
    "among numbers": CLEAN + f"Summe,{sum(B)},{sum(Y)}\n",
}


@pytest.mark.parametrize("form", TOTALS)
def test_a_row_whose_label_and_numbers_show_a_summary_is_left_out(reader, form):
    found = reader.fit(TOTALS[form])
    assert found["y"] == Y and "of totals or means" in found["notes"]


def test_a_test_table_loses_its_totals_too(reader):
    test = reader.write(TOTALS["last"], "test")
    assert reader.fit(NAMED, test=test)["y"] == Y + Y


@pytest.mark.parametrize(
    "labels",
    [
        ["Good", "Average", "Poor", "Good", "Average"] * 2,
        ["Total", "Annular"] * 5,
        [*SITES[:4], "Total Recall", "SD", *SITES[6:9], "Max"],
    ],
)
def test_labels_that_only_sound_like_summaries_are_data(reader, labels):
    assert reader.fit(table(kind=labels, a=A, b=B, y=Y))["y"] == Y


@pytest.mark.parametrize("line", ["1,oops,3", "n.d.,n.d.,n.d.", "#DIV/0!,#DIV/0!,#DIV/0!"])
def test_a_bad_first_row_is_not_taken_for_names_or_units(reader, line):
    assert "t:2: " in reader.refuse(inserted(CLEAN, 2, line))


@pytest.mark.parametrize(
    "label", ["Avg", "durchschnitt", "Std. dev.", "Zwischensumme", "合計", "Σ"]
)
def test_labels_are_known_from_one_end_of_the_list_to_the_other(reader, label):
    assert "seems to label a summary" in reader.refuse(f"{NAMED}{label},1,2,3\n")
