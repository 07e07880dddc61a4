"""Where tables come from and answers go: HDF5, NetCDF, pipes, `check TABLE` and -o."""

import gzip
import io
import os
import resource
import shlex
import subprocess
import tarfile

import h5py
import numpy as np
import pytest
from support.driver import ENVIRONMENT, SKERRY, mpirun, refusal, skerry, wait_until
from support.reading import CLEAN, QUICK, SITES, A, B, Reader, Y, table


@pytest.fixture
def reader(tmp_path):
    return Reader(tmp_path)


def with_inputs(reader, **options):
    file = h5py.File(reader.path, "w", **options)
    file["a"], file["b"] = A, B
    return file


def virtual(reader, fill=0.0, parts=((0, 5), (5, 10))):
    layout = h5py.VirtualLayout((10,), "f8")
    for first, end in parts:
        with h5py.File(reader.folder / f"part{first}", "w") as part:
            part["v"] = Y[first:end]
        layout[first:end] = h5py.VirtualSource(f"part{first}", "v", (end - first,))
    with with_inputs(reader) as file:
        file.create_virtual_dataset("y", layout, fill)


def test_a_virtual_dataset_needs_all_its_sources(reader):
    virtual(reader)
    assert reader.fit(None)["y"] == Y
    with h5py.File(reader.folder / "part5", "w") as part:
        part["v"] = Y[5:8]
    assert "y is a virtual dataset whose source, v in part5, is too short" in reader.refuse(None)
    (reader.folder / "part5").unlink()
    assert "v in part5, is absent" in reader.refuse(None)
    assert reader.fit(None, dataset="[a, b]")["y"] == B


def test_unmapped_cells_are_never_zeros(reader):
    virtual(reader, parts=[(0, 7)])
    assert "no source for some of its cells" in reader.refuse(None)
    virtual(reader, np.nan, [(0, 7)])
    assert reader.fit(None)["y"] == Y[:7]


def test_links_are_followed_and_a_broken_one_is_named(reader):
    with h5py.File(reader.folder / "other", "w") as other:
        other["v"] = Y
    with with_inputs(reader) as file:
        file["y"] = h5py.ExternalLink("other", "v")
    assert reader.fit(None)["y"] == Y
    (reader.folder / "other").unlink()
    assert "y is a link to something that is absent" in reader.refuse(None)
    with with_inputs(reader) as file:
        file["y"] = h5py.SoftLink("/gone")
    assert "y is a link" in reader.refuse(None, dataset="[a, y]")


def test_a_dataset_that_cannot_be_opened_or_has_no_data_is_named(reader):
    with with_inputs(reader) as file:
        file.create_dataset("y", (10,), "f8")
        header = h5py.h5o.get_info(file["y"].id).addr
    assert "y was created but never written" in reader.refuse(None)
    with reader.path.open("r+b") as raw:
        raw.seek(header)
        raw.write(b"\xff" * 4)
    assert "y cannot be opened" in reader.refuse(None)
    with with_inputs(reader) as file:
        file.create_dataset("y", (10,), "f8", external=str(reader.write(bytes(16), "raw")))
    assert "cut short" in reader.refuse(None)


def test_a_user_block_is_passed_over(reader):
    with with_inputs(reader, userblock_size=2048) as file:
        file["y"] = Y
    with reader.path.open("r+b") as raw:
        raw.write(b'<?xml version="1.0"?>')
    assert reader.fit(None)["y"] == Y


def test_netcdf_numbers_are_unpacked_and_fills_are_missing(reader):
    default = 9.969209968386869e36
    with h5py.File(reader.path, "w", track_order=True) as file:
        file.attrs["_NCProperties"] = "version=2"
        file.create_dataset("n", (10,), "f4").make_scale(
            "This is a netCDF dimension but not a netCDF variable.        10"
        )
        file.create_dataset("a", data=[default, *A[1:]], fillvalue=default)
        file["b"] = np.array([1, 2, 3, 4, 5, 6, 7, 8, -56, 100], "i1")
        file["b"].attrs.update({"_Unsigned": "true", "valid_min": 3})
        file["y"] = np.array([0, 1, 2, -7, -8, 5, 6, 7, 8, 9], "i2")
        file["y"].attrs.update(scale_factor=0.5, add_offset=10, _FillValue=-7, missing_value=[-8])
        file["time"] = np.arange(10.0) / 2
        file["time"].make_scale("time")
    found = reader.fit(None)
    assert found["names"] == ["a", "b", "time", "y"] and found["ranges"][1] == [3, 200]
    assert found["y"] == [11, 12.5, 13, 13.5, 14, 14.5]
    assert reader.fit(None, unpack="false", dataset="[b, y]")["y"][3:5] == [-7, -8]


def test_the_strings_of_a_binary_file_are_decoded(reader):
    with with_inputs(reader) as file:
        file["k"] = np.array([word.encode("cp1251") for word in ["да", "нет"] * 5])
    assert "row 1: a name or a cell is not UTF-8" in reader.refuse(None)
    assert reader.fit(None, encoding="cp1251")["classes"] == ["да", "нет"]


def archive():
    with tarfile.open(fileobj=(raw := io.BytesIO()), mode="w") as file:
        file.addfile(tarfile.TarInfo("t.csv"))
    return gzip.compress(raw.getvalue())


@pytest.mark.parametrize(
    "start, name",
    [
        (b"SIMPLE  =                    T", "a FITS file"),
        (b"<stata_dta><header>", "a Stata file"),
        (b"\x71\2\1\0", "a Stata file"),
        (b"$FL2@(#) SPSS", "an SPSS file"),
        (gzip.compress(b"X\n\0\0\0\3"), "an R data file"),
        (archive(), "a tar archive"),
        (b"\x13\x37\0\xff", "If the file is not text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_formats_are_named(reader, start, name):
    assert name in (message := reader.refuse(start)) and "CSV" in message


def test_the_layout_of_pandas_is_named(reader):
    with h5py.File(reader.path, "w") as file:
        file["df/block0_values"] = np.column_stack([A, Y])
        file["df"].attrs["pandas_type"] = "frame"
    assert "pandas" in reader.refuse(None)


def in_shell(reader, script, ranks=None):
    program = shlex.join([*(mpirun(ranks) if ranks else []), str(SKERRY)])
    command = ["bash", "-c", script.format(skerry=program, quick=shlex.join(QUICK))]
    env = ENVIRONMENT | {"TMPDIR": str(reader.folder)}
    done = subprocess.run(command, cwd=reader.folder, env=env, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


@pytest.mark.parametrize("ranks", [None, 2])
@pytest.mark.parametrize(
    "script",
    [
        "gzip -c t | {skerry} fit - {quick}",
        "{skerry} fit <(cat t) {quick}",
        "mkfifo fit; cat t > fit & {skerry} fit fit {quick}",
    ],
    ids=["standard input", "substitution", "named"],
)
def test_a_table_may_come_through_a_pipe(reader, script, ranks):
    wanted = reader.fit(CLEAN)["print"]
    in_shell(reader, script, ranks)
    with h5py.File(reader.folder / "fit.h5") as result:
        assert result.attrs["fingerprint"] == wanted
    assert not list(reader.folder.glob("skerry-*"))


def test_predict_and_check_read_pipes_of_any_format(reader):
    reader.model(CLEAN, "a * b")
    with_inputs(reader).close()
    assert list(map(float, in_shell(reader, "cat t | {skerry} predict t.h5 -").split()[1:])) == Y
    assert "target" in in_shell(reader, "cat t | {skerry} check -")
    assert "OneMax" in in_shell(reader, "echo 'problem: {{type: onemax}}' | {skerry} check -")


def test_check_shows_each_column_and_the_rows_left_out(reader):
    shares = [f"{value}%" for value in B]
    text = table(site=SITES, k=["p", "q"] * 5, share=shares, y=[*Y[:3], "", *Y[4:]], w=A, z=B)
    words = ["--target=y", "--set=problem.weights=w", "--set=problem.ignore=z"]
    done = skerry("check", reader.write(text), *words)
    rows = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert rows[1].startswith("1 site text left out: IDs or names")
    assert rows[2:5] == ["2 k category input", "3 share number, in % input", "4 y number target"]
    assert rows[5] == "5 w number weights" and rows[6].endswith("left out: problem.ignore")
    assert "9 rows to train" in done.stdout and "left out, on line 5" in done.stdout
    assert list(reader.folder.iterdir()) == [reader.path]


@pytest.mark.parametrize(
    "words, wanted",
    [
        (["run"], "If it is a table, use skerry fit"),
        (["fit", "--missing-marks", "0"], "--set problem.missing_marks=VALUE"),
        (["fit", "--set", "ignore=a"], "as problem.ignore"),
    ],
)
def test_a_near_miss_gets_the_right_hint(reader, words, wanted):
    assert wanted in refusal(skerry(words[0], reader.write(CLEAN), *words[1:], cwd=reader.folder))


@pytest.mark.parametrize("command", ["predict", "export"])
def test_an_answer_goes_to_a_file_whole_or_not_at_all(reader, command):
    reader.model(CLEAN, "a * b")
    words = [command, reader.result, reader.path if command == "predict" else "--to=c"]
    out = reader.folder / "out"
    assert skerry(*words, "-o", out).stdout == "" and out.read_text() == skerry(*words).stdout
    out.write_text("kept")
    before = {path: path.read_bytes() for path in reader.folder.iterdir()}
    assert "--force" in refusal(skerry(*words, "-o", out))
    assert "--model" in refusal(skerry(*words, "-o", out, "--force", "--model=99"))
    os.link(words[2 if command == "predict" else 1], link := reader.folder / "link")
    assert "is an input" in refusal(skerry(*words, "-o", link, "--force"))
    link.unlink()

    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))

    assert "too large" in refusal(skerry(*words, "-o", out, "--force", preexec_fn=limit_files), 1)
    assert {path: path.read_bytes() for path in reader.folder.iterdir()} == before
    assert skerry(*words, "-o", out, "--force").returncode == 0 and out.read_text() != "kept"


def test_a_signal_ends_the_wait_for_a_pipe(reader):
    os.mkfifo(reader.path)
    command = [SKERRY, "fit", reader.path, "-o", reader.result]
    with subprocess.Popen(command, env=ENVIRONMENT, stderr=subprocess.PIPE, text=True) as process:
        with reader.path.open("w"):

            def has_ended():
                process.terminate()
                return process.poll() is not None

            wait_until(has_ended, 0.2)
        assert "interrupted while waiting for the pipe" in process.communicate()[1]
    assert not reader.result.exists()
