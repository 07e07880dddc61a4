"""Tables as users have them. Equal fingerprints mean equal names, numbers and splits, so a table is
checked against a plain one that NumPy made."""

import gzip
import io
import sys

import h5py
import numpy as np
import pytest
from support.driver import SHARED_DATA, Workspace, refusal, skerry

ROWS = np.array([[i / 4 - 1, 1000 + 375.5 * (i * i % 7), i * 3 % 11] for i in range(12)])


def lines(rows, header="u,v,y", between=","):
    cells = [header.split(",")] * bool(header) + [[str(cell) for cell in row] for row in rows]
    return "".join(between.join(row) + "\n" for row in cells)


PLAIN, BARE = lines(ROWS), lines(ROWS, "")


def job_for(workspace, table, **problem):
    if table is not None:
        content = table.encode() if isinstance(table, str) else table
        (workspace.folder / "t").write_bytes(content)
    return {
        "problem": {"data": "t"} | problem,
        "genome": {"max_nodes": 3},
        "islands": {"demes": 1, "size": 8},
        "stop": {"generations": 1},
        "backend": "cpu",
    }


def load(workspace, table, **problem):
    """The fingerprint, the notes, and what the result keeps of the table."""
    done = workspace.attempt(job_for(workspace, table, **problem), "--force", "--threads=1")
    assert done.returncode == 0, done.stderr
    with h5py.File(workspace.result) as result:
        kept = {name: array[:] for name, array in result["problem"].items()}
        texts = {key: kept[key].tobytes().decode().split("\0")[:-1] for key in ("names", "classes")}
        return kept | texts | {"print": result.attrs["fingerprint"], "notes": done.stderr}


def check(workspace, table, **problem):
    return skerry("check", workspace.write(job_for(workspace, table, **problem)))


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("plain"))
    return {table: load(workspace, table)["print"] for table in (PLAIN, BARE)}


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def hdf5(**datasets):
    with h5py.File(file := io.BytesIO(), "w") as content:
        content.update(datasets)
    return file.getvalue()


def records(types):
    return np.array([tuple(row) for row in ROWS], list(zip("uvy", types, strict=True)))


def beside(name, cells, table=PLAIN):
    return "".join(
        f"{a},{b}\n" for a, b in zip([name, *cells], table.split("\n")[:-1], strict=True)
    )


GERMAN = lines(ROWS, between=";").replace(".", ",")
GROUPED = [[u, f'"{v:,}"', y] for u, v, y in ROWS]
NAMED = {
    "decimal commas": (GERMAN, {}),
    "spaces and decimal commas": (GERMAN.replace(";", "  "), {}),
    "thousands": (lines(GROUPED), {}),
    "thousands alone": (lines(GROUPED).replace('.0"', '"'), {}),
    "UTF-16": (
        lines(ROWS, between="\t").replace("\n", "\r\n").encode("utf-16"),
        {"encoding": "UTF-16"},
    ),
    "UTF-16 with no mark": (PLAIN.encode("utf-16-be"), {"encoding": "UTF-16BE"}),
    "titles": ("Flow, as measured\nSite,7\n\n" + PLAIN, {}),
    "settings": ("Site,A,B\nGain,7,2\n\n" + PLAIN, {}),
    "a padded title": ("Flow;;\n;;\n" + GERMAN + ";;\n", {}),
    "a title of as many words": ("Flow at noon\n" + PLAIN.replace(",", " "), {"skip": 1}),
    "units": (PLAIN.replace("y\n", "y\n(m),m/s,%\n"), {}),
    "plain units": (PLAIN.replace("y\n", "y\nm,s,kg\n"), {"header": "units"}),
    "NumPy's header": ("# " + PLAIN, {"target": "y"}),
    "R's header": (lines([[f'"{i}"', *row] for i, row in enumerate(ROWS)], between=" "), {}),
    "an index": (beside("PatientId", [i * 5 % 12 for i in range(12)]), {}),
    "dates": (beside("day", [f"{1 + i % 2}/3/2024" for i in range(12)]), {}),
    "names": (beside("who", [f'"A, ""{i}""\nB"' for i in range(12)]), {}),
    "an empty last column": (PLAIN.replace("\n", ",\n").replace("y,", "y,remarks"), {}),
    "gzip": (gzip.compress(PLAIN.encode()), {}),
    "npy records": (npy(records(["<f2", ">f8", "i1"])), {}),
    "HDF5 records": (hdf5(table=records([">f4", "f8", "u2"])), {}),
    "HDF5 vectors": (hdf5(**{"g/u": ROWS[:, 0], "g/v": ROWS[:, 1], "g/y": ROWS[:, 2]}), {}),
}
UNNAMED = {
    "remarks": ("% run 3\n% u v y\n" + BARE.replace(",", " "), {}),
    "a title alone": ("Flow at noon\n" + BARE, {}),
    "npy": (npy(ROWS), {}),
    "npy by column": (npy(np.asfortranarray(ROWS, ">f4")), {}),
    "npy packed": (gzip.compress(npy(np.asfortranarray(ROWS))), {}),
    "HDF5 matrix": (hdf5(a=ROWS, b=ROWS[:3]), {"dataset": "/a"}),
}


@pytest.mark.parametrize("form", NAMED | UNNAMED)
def test_every_form_of_a_table_reads_alike(workspace, plain, form):
    table, problem = (NAMED | UNNAMED)[form]
    assert load(workspace, table, **problem)["print"] == plain[PLAIN if form in NAMED else BARE]


@pytest.mark.parametrize("pack", [lambda a: npy(np.asfortranarray(a)), lambda a: hdf5(a=a)])
def test_a_binary_table_of_several_blocks_reads_whole(workspace, pack):
    rows = np.random.default_rng(1).integers(0, 100, (8500, 250)).astype(float)
    assert load(workspace, pack(rows))["print"] == load(workspace, npy(rows.astype("i1")))["print"]


@pytest.mark.parametrize(
    "table, problem, wanted",
    [
        (
            'u,y\n"1,234",1\n"2,500",2\n',
            {},
            "t:2: column 1 (u): '1,234' is ambiguous; set problem.dec",
        ),
        (GERMAN + "1;2.5;3\n", {}, "t:14: column 2 (v): '2.5' has a decimal point, but line 2"),
        ("y\n1,5\n2,5\n", {}, "t:3: column 1: '2,5' may be one number or two"),
        ("Flow at noon\n" + PLAIN.replace(",", " "), {}, "t:2: either this line or line 1"),
        ("u,v,w,y\n" + BARE, {}, "t:1: this line has 4 fields, but the rows have 3"),
        (PLAIN + "1,1.2.3,3\n", {}, "t:14: column 2 (v): '1.2.3' is not a number"),
        (PLAIN + "#DIV/0!,1,3\n", {}, "t:14: column 1 (u): '#DIV/0!' is not a number"),
        (
            beside("p", [f"{i % 2}.5 kg" for i in range(12)]),
            {},
            "t:2: column 1 (p): '0.5 kg' is a number with marks",
        ),
        (
            beside("who", "abcdefghijkl") + "Total,1,2,3\n",
            {},
            "t:14: column 1 (who): 'Total' seems",
        ),
        (
            beside("who", "abcdefghijkl") + "Mean,1,2,3\nSD,1,1,1\n",
            {},
            "t:14: column 1 (who): 'Mean' seems",
        ),
        ("u (m) v y\n" + BARE.replace(",", " "), {"header": True}, "t:1: this line has 4 fields"),
        (PLAIN.replace("y\n", "y\n1,1/s,kg\n"), {}, "set problem.header to units"),
        ("u,y\n#a,2\n#b,3\n", {}, "t:2: this line starts with '#a', and may be a comment"),
        (PLAIN + "1,,3\n", {"missing": "error"}, "t:14: column 2 (v): '' is a missing value"),
        (PLAIN + "1,1e39,3\n", {"rescale": False}, "t:14: column 2 (v): 1e+39 is beyond float32"),
        (PLAIN + "1,1e999,3\n", {}, "t:14: column 2 (v): '1e999' is not finite"),
        (PLAIN, {"weights": "u"}, "t:2: column 1 (u): '-1.0' is negative"),
        (PLAIN, {"type": "series", "lags": 12}, "12 rows, too few for a lag of 12"),
        (PLAIN, {"missing_marks": {"u": 0}}, "missing_marks: must be a number or a word"),
        (PLAIN, {"lags": 2}, "goes with `type: series`"),
        (PLAIN, {"delimter": ";"}, "the nearest is 'delimiter'"),
        ("u,y\n1,a\n2,a\n3,b\n", {}, "t:2: column 2 (y): 'a' is not a number; a target of text"),
        (lines([[1, i] for i in range(65)], ""), {"type": "classification"}, "t:65: column 2"),
        (b"PK\3\4" + bytes(40), {}, "damaged, cut short"),
        (gzip.compress(PLAIN.encode())[:-12], {}, "cut short"),
        (npy(ROWS)[:-1], {}, "cut short"),
        (npy(np.zeros((2, 2, 2))), {}, "one or two dimensions"),
        (npy(np.array([[1, np.inf]])), {}, "t: row 1: column 2 (x2): 'inf' is not finite"),
        (hdf5(a=ROWS, b=ROWS[:3]), {}, "it has a (12 rows), b (3 rows); name a dataset"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_is_in_doubt_is_refused_with_its_place(workspace, table, problem, wanted):
    assert wanted in refusal(check(workspace, table, **problem))


@pytest.mark.parametrize(
    "table, names",
    [
        ("Time (s)  v\tMy y \n" + BARE.replace(",", "  "), ["Time (s)", "v", "My y"]),
        ("€ cost,‰,Œuvre é\n" + BARE, ["€ cost", "‰", "Œuvre é"]),
        ("Data:   u   v   y\n" + BARE.replace(",", " "), ["u", "v", "y"]),
    ],
    ids=["aligned", "signs", "labelled"],
)
def test_names_are_read_whole(workspace, table, names):
    assert load(workspace, table)["names"] == names


def test_a_label_such_as_mean_among_the_rows_is_data(workspace):
    for labels in (["Max"] * 10 + ["Mean"] * 2, ["a"] * 10 + ["Mean", "a"]):
        assert "12 rows to train" in check(workspace, beside("k", labels), test=0).stdout


@pytest.mark.parametrize(
    "table, problem, noted",
    [
        ("u;y\n1.000;1\n2.500;2\n", {}, True),
        ("u,y\n900,1\n1.100,2\n", {}, True),
        ("u;y\n900;1\n1.100;2\n", {"decimal": "point"}, False),
        ("u;y\n1.000;1.5\n2.500;2\n", {}, False),
        ("u,y\n1.000,1\n2.500,2\n", {}, False),
    ],
)
def test_points_that_may_part_thousands_get_a_note(workspace, table, problem, noted):
    assert ("parts thousands" in load(workspace, table, test=0, **problem)["notes"]) == noted


@pytest.mark.parametrize("form", ["2024-{}-1", "2024-01-01T{:02}:00", "1/3/{}990"])
def test_a_series_whose_dates_fall_gets_a_note(workspace, form):
    dates = [form.format(1 + i * 9 // 12) for i in range(12)]
    for order in (1, -1):
        notes = load(workspace, beside("day", dates[::order]), type="series", lags=1)["notes"]
        assert ("oldest row first" in notes) == (order < 0)


def test_predict_says_where_the_model_extrapolates(workspace):
    job = job_for(workspace, lines([[u, v, u] for u, v, _ in ROWS]), test=0, keep_copies=True)
    assert workspace.run(job | {"islands": {"demes": 1, "size": 64}})["best"]["solution"] == "u"
    assert not skerry("predict", workspace.result, workspace.folder / "t").stderr
    (new := workspace.folder / "new").write_text("u,v\n0,-5\n2,1000\n-3,1000\n,1000\n")
    notes = skerry("predict", workspace.result, new).stderr
    assert "on 2 rows of 4" in notes and "row 3 has u = -3, but training had -1 to 1.75" in notes


def test_a_blank_line_in_a_single_column_keeps_its_prediction(workspace):
    load(workspace, lines(ROWS[:, 1:], "v,y"))
    (new := workspace.folder / "new").write_text("v\n1000\n\n3000\n")
    assert len(skerry("predict", workspace.result, new).stdout.split()) == 4


@pytest.mark.unsanitized
def test_files_beyond_the_limits_are_refused(workspace):
    assert "unpacks to over" in refusal(check(workspace, gzip.compress(b"1,2\n" * 2**18) * 1000))
    assert "t:1: this line is over the limit" in refusal(check(workspace, b"1" * (2**26 + 1)))
    assert "limit of 2097152 columns" in refusal(check(workspace, b"1," * 2**21 + b"1"))
    assert "a terminal or a device" in refusal(check(workspace, None, data="/dev/zero"))
    with h5py.File(workspace.folder / "t", "w") as file:
        file.create_dataset("a", (2**30 + 1, 2), "f4", chunks=True)
    assert "limit of 1073741824 rows" in refusal(check(workspace, None))


def test_text_becomes_inputs_for_the_levels_of_the_training_rows(workspace):
    kinds, flags = np.array(["é", "b", "none"] * 4), np.array(["no", "yes", "no"] * 4)
    table = lines(zip(kinds, flags, ROWS[:, 2], strict=True), "k,f,y")
    (workspace.folder / "test").write_text("y,f,k\n1,yes,new\n2,,é\n")
    found = load(workspace, table, test="test")
    assert "1 row of 2 (line 2) has a category that is rare, or not in training" in found["notes"]
    header = "k_b,k_none,k_é,f_yes,y"
    columns = [kinds == "b", kinds == "none", kinds == "é", flags == "yes", ROWS[:, 2]]
    (workspace.folder / "test").write_text(lines([[0, 0, 0, 1, 1], [0, 0, 1, 0, 2]], header))
    wanted = load(workspace, lines(np.column_stack(columns), header), test="test")
    assert found["print"] == wanted["print"]


@pytest.mark.parametrize(
    "kind", ["<U2", "S5", h5py.string_dtype()], ids=["npy", "fixed", "variable"]
)
def test_binary_tables_have_text_and_gaps_too(workspace, kind):
    rows = [(["é€", "b", ""][i % 3], i % 2, y) for i, y in enumerate([np.nan, *ROWS[:, 2]])]
    stored = [(k.encode() if kind == "S5" else k, f, y) for k, f, y in rows]
    array = np.array(stored, [("k", kind), ("f", "?"), ("y", "f4")])
    table, text = npy(array) if kind == "<U2" else hdf5(table=array), lines(rows, "k,f,y")
    assert load(workspace, table)["print"] == load(workspace, text)["print"]


def test_the_job_overrules_the_guesses(workspace):
    table = beside("id", range(12), beside("k", ["1", "2.0", "2", "3"] * 3))
    found = load(workspace, table, keep_ids=True, categories="k", test=0)
    assert found["names"] == ["id", "k_1", "k_2.0", "k_3", "u", "v", "y"]


def test_missing_cells_follow_the_policy(workspace, plain):
    table = PLAIN + "NA,1000,1\n2,1000,\n"
    dropped = load(workspace, table, missing="drop")
    assert dropped["print"] == plain[PLAIN]
    assert "1 row of 14 (line 15) has no target" in dropped["notes"]
    # The test rows would move the median, if they had a say.
    (workspace.folder / "test").write_text("u,v,y\n" + "50,1000,1\n" * 20)
    imputed = load(workspace, table, test="test", missing="impute")
    assert "1 row of 14 (line 14) has a missing input: given the training" in imputed["notes"]
    filled = PLAIN + f"{np.median(ROWS[:, 0])},1000,1\n"
    assert imputed["print"] == load(workspace, filled, test="test")["print"]


@pytest.mark.parametrize("gaps, policy", [(11, "drop"), (12, "impute")])
def test_rows_with_gaps_are_dropped_if_most_are_whole(workspace, gaps, policy):
    table = PLAIN + ",1000,1\n" * gaps
    assert load(workspace, table)["print"] == load(workspace, table, missing=policy)["print"]
    (workspace.folder / "test").write_text("u,v,y\n,1000,1\n1,1000,1\n1,1000,1\n")
    found = load(workspace, table, test="test")
    assert "and 3 to test" in found["notes"] and not np.isnan(found["inputs"]).any()


@pytest.mark.parametrize(
    "form",
    [
        lambda rows: lines(rows, "").replace("nan", "-999.90"),
        lambda rows: lines(rows, "").replace("nan", "n.d."),
        lambda rows: lines(rows, "", ";").replace("nan", "-999.9").replace(".", ","),
        lambda rows: npy(np.nan_to_num(rows, nan=-999.9).astype("f4")),
    ],
    ids=["number", "word", "decimal comma", "float32"],
)
def test_the_jobs_marks_are_missing_cells(workspace, form):
    rows = ROWS.copy()
    rows[0, 1] = rows[5, 2] = np.nan
    keys = {"missing_marks": [-999.9, "n.d."], "test": {"data": "t"}}
    found = load(workspace, form(rows), **keys)
    assert found["print"] == load(workspace, npy(rows), test="t")["print"]
    assert "has no target" in found["notes"] and "missing_marks" not in found["notes"]


def test_predict_knows_the_jobs_marks_in_any_table(workspace):
    load(workspace, PLAIN, missing_marks=-999, missing="drop")
    (new := workspace.folder / "new").write_text("u,v\n1,-999\n1,-1\n")
    for words, gaps in [([], [1, 0]), (["--set", "problem.missing_marks=[-1]"], [0, 1])]:
        cells = skerry("predict", workspace.result, new, *words).stdout.split()[1:]
        assert [cell == "nan" for cell in cells] == gaps


def test_only_inputs_that_float32_serves_badly_are_rescaled(workspace):
    noise = np.random.default_rng(1).uniform(1, 3, (40, 6))
    rows = noise * [1, 1e-30, 1e200, 100, 1e5, 1e-120] + [0, 0, 0, 1.7e9, 0, 0]
    found = load(workspace, npy(rows), test=0)
    centres, scales = found["input_scalings"].T
    assert list(scales) == [1, 1e-30, 1e200, 10, 1]
    assert list(centres) == [0, 0, 0, 1.7e9 + 200, 0]
    wanted = np.array([noise[:, 5].mean(), noise[:, 5].std()])
    np.testing.assert_allclose(found["scaling"] * 1e120, wanted, atol=wanted[1] / 20)


def test_weights_are_no_input_and_their_scale_does_not_matter(workspace, plain):
    found = [
        load(workspace, beside("w", np.arange(12) * scale), weights="w") for scale in (1, 2.0**900)
    ]
    assert found[0]["names"] == ["u", "v", "y"]
    assert found[0]["print"] == found[1]["print"] != plain[PLAIN]


def test_classes_are_sorted_and_each_is_in_training(workspace):
    labels = ["10", "9.0", "9", "-1"] + ["10"] * 8
    table = lines(zip(ROWS[:, 0], labels, strict=True), "u,y")
    found = load(workspace, table, type="classification", test=0.9)
    assert found["classes"] == ["-1", "9.0", "10"]
    assert "3 rows to train and 9 to test" in found["notes"]
    (workspace.folder / "test").write_text("u,y\n1,9\n2,11\n")
    notes = check(workspace, table, type="classification", test="test").stderr
    assert "1 row of 2 (line 3) has a class that is not in training" in notes


def test_a_series_is_lagged_and_split_in_time_order_around_its_gaps(workspace):
    series = np.arange(24.0) ** 2 % 13
    series[7] = np.nan
    text = lines(series[:, None], "y").replace("nan", "")
    found = load(workspace, text, type="series", lags=[1, 3], test=0.25)
    rows = np.column_stack([series[2:-1], series[:-3], series[3:]])
    rows = rows[~np.isnan(rows).any(axis=1)]
    (workspace.folder / "test").write_bytes(npy(rows[-5:]))
    wanted = load(workspace, lines(rows[:-5], "y_lag1,y_lag3,y"), test="test")
    assert found["print"] == wanted["print"]


def test_a_test_file_may_have_keys_of_its_own(workspace):
    table = hdf5(**{"a/X": ROWS[:, :2], "a/y": ROWS[:, 2], "b": ROWS[:4]})
    found = load(workspace, table, dataset=["a/X", "a/y"], test={"data": "t", "dataset": "b"})
    (workspace.folder / "test").write_text(lines(ROWS[:4], ""))
    assert found["print"] == load(workspace, lines(ROWS, "X1,X2,y"), test="test")["print"]


def test_predict_matches_columns_with_or_without_a_header(workspace):
    table = beside("who", "abcdefghijkl", lines([[v, u, u * v] for u, v, _ in ROWS], "v,u,y"))
    search = {"genome": {}, "islands": {"demes": 1, "size": 500}, "stop": {"generations": 5}}
    workspace.run(job_for(workspace, table, target="y") | search)

    def predict(text):
        (workspace.folder / "new").write_text(text)
        return skerry("predict", workspace.result, workspace.folder / "new")

    wanted = predict(table).stdout
    found = np.loadtxt(wanted.splitlines()[1:])
    np.testing.assert_allclose(found, ROWS[:, 0] * ROWS[:, 1], rtol=1e-3, atol=1)
    for text in (PLAIN, table.split("\n", 1)[1], lines(ROWS[:, 1::-1], "")):
        assert predict(text).stdout == wanted
    assert "no column 'v', which the model reads" in refusal(predict(lines(ROWS, "u,w,y")))
    assert "may be the target or the one" in refusal(predict(BARE))
    gappy = predict("v,u\n1000,1\n,\n1000,1\n")
    assert (
        len(gappy.stdout.splitlines()) == 4 and "1 row of 3 (line 3) has a missing" in gappy.stderr
    )


@pytest.mark.unsanitized
def test_a_long_table_loads_in_little_more_than_its_columns(workspace):
    # A child's peak starts at its parent's, so it needs a smaller parent than pytest.
    watcher = (
        "import os, sys; _, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], "
        "os.environ), 0); assert status == 0; print(usage.ru_maxrss)"
    )

    def peak(rows):
        job = workspace.write(job_for(workspace, "1.5,2,3,4,5\n6,7,8,9,10\n" * (rows // 2)))
        done = skerry("check", job, wrapper=[sys.executable, "-S", "-c", watcher])
        return 1024 * int(done.stdout.splitlines()[-1])

    rows = 1_100_000  # too many to be kept in float64 as well
    assert peak(rows) - peak(2) < 1.2 * rows * (5 * 4 + 8)


@pytest.mark.parametrize(
    "name, problem, inputs, rows",
    [
        ("regression/AirfoilSelfNoise.csv", {}, 5, 1503),
        ("regression/Concrete.csv", {}, 8, 1030),
        ("regression/Chemical-II.csv", {}, 57, 1066),
        ("regression/winequality-red.csv", {"target": "quality"}, 11, 1599),
        ("regression/auto-mpg.data", {"target": 1}, 7, 392),
        ("regression/abalone.csv", {}, 10, 4177),
        ("regression/ENB2012_data_messy.csv", {"target": "Y1", "ignore": "Y2"}, 8, 768),
        ("regression/MackeyGlass_t17.txt", {"type": "series", "lags": 4}, 4, 9996),
        ("classification/iris.csv", {"type": "classification"}, 4, 150),
        ("classification/ecoli.data", {"type": "classification"}, 7, 336),
        ("classification/two_spiral.csv", {"type": "classification"}, 2, 152),
    ],
)
def test_the_public_tables_read_as_they_are(workspace, name, problem, inputs, rows):
    if not (SHARED_DATA / name).exists():
        pytest.skip(f"there is no {name}")
    done = check(workspace, None, data=str(SHARED_DATA / name), test=0, **problem)
    assert f" {inputs} inputs" in done.stdout and f" {rows} rows to train" in done.stdout
