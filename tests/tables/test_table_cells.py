"""What the cells of a table mean: encodings, units, levels, fill values, and the target."""

import json

import h5py
import numpy as np
import pytest
from support.driver import ROOT, refusal, skerry
from support.reading import CLEAN, QUICK, SITES, A, B, Reader, Y, advised, table


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


@pytest.mark.parametrize(
    "encoding, name",
    [
        ("windows-1251", "расход"),
        ("windows-1252", "€ débit"),
        ("UTF-16", "débit"),
        ("UTF-32", "débit"),
        ("shift_jis", "流量"),
    ],
)
def test_text_is_decoded_from_the_encoding_that_the_job_names(reader, encoding, name):
    text = table(**{name: A * 400}, b=B * 400, y=Y * 400)
    assert "t:1: this is not UTF-8 text; set problem.encoding" in reader.refuse(
        text.encode(encoding)
    )
    wanted = reader.fit(text)["print"]
    assert reader.fit(text.encode(encoding), encoding=encoding)["print"] == wanted
    assert len(reader.predict(text.encode(encoding))) == 4000
    assert "problem.encoding" in refusal(reader.attempt_predict(text))
    assert len(reader.predict(text, encoding="UTF-8")) == 4000


@pytest.mark.parametrize("bad", [b"\xe9", b"\xed\xa0\x80", b"\xe0\x80\x80", b"\xc3"])
def test_bytes_that_do_not_decode_are_placed(reader, bad):
    text = table(a=A * 300, k=["p", "q"] * 1500, y=Y * 300).encode() + b"1," + bad + b",2\n"
    assert "t:3002: this is not UTF-8 text" in reader.refuse(text)


@pytest.mark.parametrize("name", ["klingon", "UTF-8//IGNORE"])
def test_an_unknown_encoding_is_refused(reader, name):
    assert "must be a name that `iconv -l` lists" in reader.refuse(CLEAN, encoding=name)


def test_a_name_that_an_old_result_garbled_still_gives_valid_json(reader):
    reader.result.write_bytes((ROOT / "tests" / "formats" / "format-1-tree.h5").read_bytes())
    with h5py.File(reader.result, "r+") as result:
        kind = h5py.string_dtype("ascii")
        result["best"].attrs.create(
            "solution", b"`\xed\xa0\x80\xf4\x90\x80\x80\xc3\xa9`", dtype=kind
        )
    shown = json.loads(skerry("show", reader.result, "--json").stdout)
    assert shown["best"]["solution"] == "`???????é`"


@pytest.mark.parametrize(
    "form, scale",
    [("{}%", 100), ("{} %", 100), ("${}", 1), ("{} €", 1), ("USD {}", 1), ('"£{:,.2f}"', 1)],
)
def test_percentages_and_currency_are_numbers(reader, form, scale):
    values = [0.007, -0.125, 1234.5, *A[3:]] if scale > 1 else [0.07, -0.25, 1234.5, *A[3:]]
    cells = [form.format(round(value * scale, 4)) for value in values]
    wanted = reader.fit(table(a=values[::-1], y=values))["print"]
    assert reader.fit(table(a=cells[::-1], y=cells))["print"] == wanted


def test_a_loss_may_be_written_as_accountants_do(reader):
    cells = ["($5.50)", "-$2", "$-3", "(1.25)", "7.5-"] + [f"${value}" for value in Y[5:]]
    assert reader.fit(table(a=A, y=cells))["y"] == [-5.5, -2, -3, -1.25, -7.5, *Y[5:]]


@pytest.mark.parametrize("odd, usual", [("12", "5%"), ("5%", "12"), ("€3", "$4")])
def test_a_column_has_one_unit(reader, odd, usual):
    message = reader.refuse(table(a=[usual] * 9 + [odd], y=Y))
    assert f"t:11: column 1 (a): '{odd}' has" in message


MARKED = ["{}±0.1", "{}(3)", "{} +/- 1", "float({})", "<{}", "{} m/s2", "ca. {}", "[{}]", "{} dec"]


@pytest.mark.parametrize("form", [*MARKED, "1:0{}"])
def test_numbers_with_marks_are_not_taken_for_names_or_dates(reader, form):
    cells = [form.format(value) for value in A]
    text = table(m=cells, b=B, n=cells[::-1], y=Y)
    message = reader.refuse(text)
    assert "t:2: column 1 (m)" in message and "with marks" in message and "3 (n)" in message
    assert reader.fit(text, ignore="[m, n]")["names"] == ["b", "y"]
    assert "t:2: column 3 (y)" in reader.refuse(table(a=A, b=B, y=cells))


def test_watts_are_no_weeks(reader):
    assert "with marks" in reader.refuse(table(p=[f"{1500 + i} W" for i in range(10)], b=B, y=Y))


@pytest.mark.parametrize(
    "name, cells",
    [
        ("lap", [f"{i}:15" for i in range(10)]),
        ("size", [f"somewhere near {i}" for i in range(10)]),
        ("obs", [i * i for i in range(10)]),
        ("", A),
        ("yield", [""] * 10),
        ("class", ["pass"] * 10),
    ],
)
def test_the_target_does_not_move_past_a_column_that_may_be_it(reader, name, cells):
    text = table(b=B, y=Y, **{name: cells})
    assert "may be the target" in (message := reader.refuse(text)) and "--target 2" in message
    assert reader.fit(text, "--target", "2")["y"] == Y


@pytest.mark.parametrize(
    "name, cells",
    [("site", SITES), ("id", range(0, 90, 9)), ("day", [f"2024-03-1{i}" for i in range(10)])],
)
def test_a_last_column_that_could_be_no_target_is_passed_over(reader, name, cells):
    assert reader.fit(table(b=B, y=Y, **{name: cells}))["y"] == Y


@pytest.mark.parametrize("word, gaps", [("NA", []), ("NA", ["NA"]), ("null", []), ("N/A", [])])
def test_na_among_codes_is_a_level(reader, word, gaps):
    codes, bonus = [word, "EU", "AS", word, "EU"] * 2, [100, 0, 0, 100, 0] * 2
    text = table(a=A, zone=codes, y=np.add(A, bonus)) + "".join(f"{g},EU,1\n" for g in gaps)
    found = reader.fit(text, f"--set=genome.start=['a + 100 * `zone_{word}`']")
    assert len(found["y"]) == 10 and f"took '{word}'" in found["notes"]
    assert reader.predict(f"a,zone\n1,{word}\n1,EU\n") == [101, 1]
    assert len(reader.fit(text, missing_words="true")["y"]) == 6


def test_na_is_missing_where_the_numbers_have_it_too(reader):
    text = table(a=A, sex=["male", "female"] * 5, y=Y) + "1,NA,2\nNA,male,3\n"
    assert reader.fit(text)["y"] == Y


def test_null_as_a_class_is_in_doubt(reader):
    text = table(a=A, gene=["wt", "null", "het", "wt", "het"] * 2)
    assert "t:3: column 2 (gene): 'null' may be a class" in (message := reader.refuse(text))
    for keys in ({"missing_words": advised(message, "missing_words")}, {"missing_marks": "[]"}):
        assert reader.fit(text, **keys)["classes"] == ["het", "null", "wt"]
    for keys in ({"missing_words": "true"}, {"missing_marks": "[null]"}):
        assert reader.fit(text, **keys)["classes"] == ["het", "wt"]


@pytest.mark.parametrize("twins", [("red", "Red"), ("да", "Да"), ("ÉTÉ", "été")])
def test_levels_that_differ_only_in_case_are_in_doubt(reader, twins):
    cells = [*twins, "x", "x", twins[0]] * 2
    for text, key in [(table(k=cells, y=Y), "names"), (table(a=A, k=cells), "classes")]:
        assert f"'{twins[1]}' differs from '{twins[0]}' only in case" in reader.refuse(text)
        merged, apart = (reader.fit(text, match_case=flag)[key] for flag in ("false", "true"))
        assert (len(merged), len(apart)) == (2, 3 + (key == "names"))


def test_a_non_breaking_space_makes_no_new_level(reader):
    cells = ["cast iron", "cast\u00a0iron", "x", "x", "cast iron"] * 2
    assert reader.fit(table(a=A, k=cells))["classes"] == ["cast iron", "x"]


def test_truth_words_are_the_same_in_any_case(reader):
    assert reader.fit(table(a=A, ok=["yes", "No", "YES", "no", "Yes"] * 2))["classes"] == [
        "No",
        "yes",
    ]
    reader.model(table(a=A, on=[True, False] * 5, y=np.add(A, [9, 0] * 5)), "a + 9 * on_True")
    assert reader.predict("a,on\n1,TRUE\n1,false\n") == [10, 1]


@pytest.mark.parametrize("column", [0, 2])
@pytest.mark.parametrize("fill", ["-99", "-999.25", "9999", "-32768", "1e30", "9.96921e36"])
def test_a_far_fill_value_is_in_doubt(reader, fill, column):
    text = CLEAN + ",".join(fill if i == column else "7" for i in range(3)) + "\n"
    assert f"t:12: column {column + 1}" in (message := reader.refuse(text))
    assert reader.fit(text, missing_marks=advised(message, "missing_marks"))["y"] == Y
    assert len(reader.fit(text, keep_extremes="true")["y"]) == 11


@pytest.mark.parametrize(
    "cells", [[*A[1:], 9998], [*range(990, 1000)], [10.0**i for i in range(10)]]
)
def test_other_large_numbers_are_values(reader, cells):
    assert reader.fit(table(a=cells, y=Y))["y"] == Y


@pytest.mark.parametrize(
    "copy, target",
    [(Y, Y), (np.float32(np.sqrt(Y)), np.sqrt(Y)), (["", *Y[1:]], Y), (["p", "q"] * 5,) * 2],
    ids=["exact", "float32", "with a gap", "classes"],
)
def test_a_copy_of_the_target_is_refused(reader, copy, target):
    text = table(a=A, twin=copy, y=target)
    assert "column 2 (twin) equals the target" in reader.refuse(text)
    assert reader.fit(text, ignore="twin")["names"] == ["a", "y"]
    assert len(reader.fit(text, keep_copies="true")["names"]) == 3


def test_predict_remembers_the_decimal_mark(reader):
    german = table(";", a=A, y=np.multiply(A, 2)).replace(".", ",")
    reader.model(german, "2 * a", decimal="comma")
    assert reader.predict("a\n1.500\n12\n") == [3000, 24]
    assert reader.predict("a\n1.500\n0.25\n") == [3, 0.5]
    reader.model(german, "2 * a")
    assert "new:2: column 1 (a): '1.500' is ambig" in refusal(reader.attempt_predict("a\n1.500\n"))
    assert reader.predict("a\n1.500\n", decimal="comma") == [3000]
    assert reader.predict("a\n1.500\n", decimal="point") == [3]
    assert "is ambiguous" in reader.refuse(german, test=reader.write("a;y\n1.500;3\n", "test"))


def test_labels_stay_text_in_a_spreadsheet(reader):
    labels = ["=2*3", "@x", "+A1", "-B2", "-1", "'=1", "ok"]
    text = table(a=range(70), **{"=y": [labels[i // 10] for i in range(70)]})
    start = "--set=islands={demes: 1, size: 200}", "--set=stop.generations=1"
    reader.fit(text, *start)
    lines = reader.attempt_predict(text, "--probabilities").stdout.splitlines()
    assert lines[0].startswith("'=y,p(")
    safe = {"'=2*3", "'@x", "'+A1", "'-B2", "-1", "''=1", "ok"}
    printed = {line.split(",")[0] for line in lines[1:]}
    assert printed <= safe and any(cell.startswith("'") for cell in printed)


def test_the_keys_for_reading_may_change_on_resuming_if_the_rows_do_not(reader):
    reader.fit(text := table(é=A, b=B, y=Y))
    words = ["fit", reader.write(text.encode("latin-1")), "-o", reader.result, *QUICK, "--resume"]
    words += ["--set=stop.generations=2"]
    assert "problem.encoding" in refusal(skerry(*words))
    assert "resuming from generation 1" in skerry(*words, "--set=problem.encoding=latin1").stderr


def test_predict_matches_names_in_another_case_unless_they_are_symbols(reader):
    reader.model(table(mass=A, t=B, y=Y), "mass * t")
    assert reader.predict("t,Mass\n2,3\n") == reader.predict("T,MASS\n2,3\n") == [6]
    assert "no column 't'" in refusal(reader.attempt_predict("T,mass\n2,3\n"))


def test_a_garbled_name_in_an_old_cover_still_gives_valid_json(reader):
    stored = ROOT / "tests" / "formats" / "format-2" / "exact-cover.h5"
    reader.result.write_bytes(stored.read_bytes())
    with h5py.File(reader.result, "r+") as result:
        kind = h5py.string_dtype("ascii")
        result["best"].attrs.create("solution", b'[["a\xed\xa0\x80"]]', dtype=kind)
    shown = json.loads(skerry("show", reader.result, "--json").stdout)
    assert shown["best"]["solution"] == [["a???"]]
