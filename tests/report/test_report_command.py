"""skerry-report's command line, its care with files, and its CSV."""

import csv
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
from skerry.report import fitness_csv, outputs
from support.editing import edited
from support.made_up import make_up, put
from support.reporting import TOOL, report

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_up(tmp_path / "a.h5")
    return tmp_path


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def refusal(folder, *words, status=2):
    """The one message of a command that changed nothing."""
    before = contents(folder)
    (message,) = report(*words, status=status).splitlines()
    assert message.startswith("skerry-report: error: ") and contents(folder) == before
    return message


@pytest.mark.parametrize(
    "words, wanted",
    [
        ("", "RESULT.h5"),
        ("a.h5", "name an output"),
        ("a.h5 -o a.h5", "never overwritten"),
        ("a.h5 --csv link", "never overwritten"),
        ("a.h5 --perfetto renamed", "never overwritten"),
        ("-o new.h5 a.h5", "named like a result"),
        ("a.h5 -o .", "is a folder"),
        ("a.h5 -o absent/r.html", "there is no folder"),
        ("a.h5 -o same --csv ./same", "the same name"),
        ("a.h5 --figures a.h5", "needs a folder"),
        ("a.h5 -o r --format png", "--figures"),
        ("a.h5 absent.h5 -o r", "cannot read absent.h5: No such file"),
        ("a.h5 notes --figures f", "notes is not a result"),
        ("short -o r", "damaged or cut short"),
        ("a.h5 -o r --ranks 3-1", "as in 0-3,8"),
        ("a.h5 -o r --ranks 4", "it has 4 ranks"),
        ("a.h5 -o r --seconds 2:1", "FROM:TO"),
        ("a.h5 -o r --seconds nan:1", "FROM:TO"),
        ("a.h5 -o r --seconds 9:", "has 0 to 0.048"),
        ("a.h5 -o r --generations 25:30", "has 1 to 24"),
        ("a.h5 -o r --generations 1:2 --seconds 0:1", "not allowed with"),
    ],
)
def test_bad_usage_gets_one_message_and_changes_nothing(folder, words, wanted):
    (folder / "link").symlink_to("a.h5")
    (folder / "renamed").write_bytes((folder / "a.h5").read_bytes())
    (folder / "short").write_bytes((folder / "a.h5").read_bytes()[:9000])
    (folder / "notes").write_text("not HDF5")
    assert wanted in refusal(folder, *words.split())


@pytest.mark.parametrize(
    "name, change",
    [
        ("fitness/best", lambda own: own[:-1]),
        ("islands/edges", lambda own: own + 1),
        ("islands/rank", lambda own: own + 1),
        ("timeline/kind", lambda own: own + 20),
        ("timeline/rank", lambda own: own[::-1]),
        ("timeline/end", lambda own: own * np.nan),
        ("ranks/host", lambda own: ["one"]),
    ],
)
def test_a_damaged_result_is_bad_input(folder, name, change):
    with edited("a.h5") as file:
        put(file, name, change(file[name][:]))
    assert "damaged" in refusal(folder, "a.h5", "--perfetto", "trace.json")


def test_a_newer_format_asks_for_an_update(folder):
    with edited("a.h5") as file:
        file.attrs["format_version"] = 4
    assert "has format 4" in refusal(folder, "a.h5", "-o", "r.html")


@pytest.mark.parametrize("flag, group", [("--csv", "fitness"), ("--perfetto", "timeline")])
def test_an_export_needs_one_result_that_has_its_part(folder, flag, group):
    with edited(make_up(folder / "b.h5")) as file:
        del file[group]
    assert "saved without" in refusal(folder, "b.h5", flag, "out")
    assert "b.h5 is not in the" in report("b.h5", "a.h5", flag, "out")


def test_a_failure_while_writing_keeps_the_old_output(folder, monkeypatch):
    def fill_the_disk(file, result):
        raise OSError(28, os.strerror(28))

    (folder / "out.csv").write_text("old")
    monkeypatch.setattr(fitness_csv, "write_fitness", fill_the_disk)
    assert "No space left" in refusal(folder, "a.h5", "--csv", "out.csv", status=1)


def test_sigterm_is_caught_only_while_there_is_a_file_to_remove(folder, monkeypatch):
    seen = []

    def look(*_):
        seen.append((signal.getsignal(signal.SIGTERM), len(os.listdir())))

    monkeypatch.setattr(fitness_csv, "write_fitness", look)
    monkeypatch.setattr(outputs.shutil, "copyfileobj", look)
    before = signal.signal(signal.SIGTERM, signal.SIG_DFL)
    report("a.h5", "--csv", "out.csv")
    assert signal.signal(signal.SIGTERM, before) == signal.SIG_DFL
    assert seen == [(signal.SIG_DFL, 1), (signal.default_int_handler, 2)]


def test_the_csv_has_every_number_exactly_and_names_as_text(folder):
    name = '=1+2,"x".h5'
    with edited(make_up(folder / name)) as file:
        file["fitness/best"][0, :2] = [np.inf, -0.1]
        record = {key: item[:] for key, item in file["fitness"].items()}
    report("a.h5", name, "--csv", "out.csv")
    with open("out.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["result"] for row in rows] == ["a.h5"] * 192 + [f"./{name}"] * 192
    places = [(int(row["generation"]), int(row["deme"])) for row in rows[192:]]
    assert places == [(own, deme) for own in record.pop("generation") for deme in range(8)]
    for key, values in record.items():
        assert [float(row[key]) for row in rows[192:]] == values.ravel().tolist()


def test_the_command_writes_to_a_pipe_and_gives_its_status(folder):
    done = subprocess.run([sys.executable, TOOL, "a.h5", "--csv", "-"], capture_output=True)
    assert (done.returncode, done.stderr, done.stdout.count(b"\n")) == (0, b"", 1 + 24 * 8)
    assert subprocess.run([sys.executable, TOOL], capture_output=True).returncode == 2
