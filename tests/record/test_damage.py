"""Every reader refuses a damaged result, or one of a newer format, and none hangs or crashes."""

import shutil
import subprocess
import zlib

import h5py
import numpy as np
import pytest
import skerry as package
from skerry.reader.integrity import NEWEST_FORMAT
from skerry.study import record
from skerry.study.folder import Folder
from support.driver import SKERRY, Workspace, refusal, skerry
from support.editing import edited
from support.reporting import report
from support.stored import FORMATS, INPUTS

JOB = (INPUTS / "tree.yaml").read_text()
OLD = FORMATS / "format-2" / "tree.h5"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("whole"))
    workspace.run(JOB, "--set", "backend=cpu")
    return workspace.result.read_bytes()


def program_messages(workspace):
    path, before = workspace.result, workspace.result.read_bytes()
    attempts = [
        skerry("show", path),
        skerry("show", path, "--job"),
        skerry("predict", path, INPUTS / "points.csv"),
        skerry("export", path, "--to", "c"),
        skerry("export", path, "--to", "svg"),
        workspace.attempt(JOB, "--resume", "--set", "stop.generations=9"),
    ]
    assert path.read_bytes() == before
    return [refusal(done) for done in attempts]


def python_messages(workspace):
    with pytest.raises(package.SkerryInputError) as loading:
        package.load(workspace.result)
    folder = Folder(workspace.folder / "study")
    folder.file("run", ".h5").parent.mkdir(parents=True)
    shutil.copy(workspace.result, folder.file("run", ".h5"))
    return [
        str(loading.value),
        report(workspace.result, "--csv", workspace.folder / "fitness.csv", status=2),
        record.outcome(folder, "run", 0, None)["error"],
    ]


def is_refused_by_all(workspace, words):
    for message in program_messages(workspace) + python_messages(workspace):
        assert words in message


def overwritten(content, place, new):
    return (content[:place] + new + content[place + len(new) :])[: len(content)]


def without_heap(content):
    """HDF5 loops for ever on zeros in the heap where it keeps texts."""
    return overwritten(content, content.index(b"GCOL") + 16, bytes(512))


DAMAGE = {
    "a digit of the formula": lambda own: own.replace(b" * x", b" + x"),
    "the heap of texts": without_heap,
    "the last byte": lambda own: own[:-1] + bytes([own[-1] ^ 1]),
    "the marker": lambda own: overwritten(own, 0, b"s"),
    "the user block": lambda own: overwritten(own, 0, bytes(512)),
    "the user block cut off": lambda own: own[512:],
    "the end cut off": lambda own: own[:-1],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_every_reader_refuses_damage(workspace, whole, damage):
    workspace.result.write_bytes(DAMAGE[damage](whole))
    is_refused_by_all(workspace, "damaged")


@pytest.mark.slow
@pytest.mark.unsanitized
def test_python_refuses_a_changed_byte_a_zeroed_block_and_a_cut_at_every_place(tmp_path, whole):
    (tmp_path / "whole.h5").write_bytes(whole)
    path = tmp_path / "small.h5"
    package.load(tmp_path / "whole.h5").save(path)
    small = path.read_bytes()

    def is_refused():
        try:
            package.load(path)
        except package.SkerryInputError:
            return True
        return False

    with path.open("r+b", buffering=0) as file:
        for place, byte in enumerate(small):
            for new in (bytes([byte ^ 1 << place % 8]), bytes(min(512, len(small) - place))):
                old = small[place : place + len(new)]
                if new != old:
                    file.seek(place), file.write(new)
                    assert is_refused(), place
                    file.seek(place), file.write(old)
        assert not is_refused()
        for size in [*range(len(small) - 1, 0, -97), 0]:
            file.truncate(size)
            assert is_refused(), size


def test_the_user_block_is_as_documented_in_a_file_that_threads_sum_in_parts(workspace):
    job = {"problem": {"type": "onemax", "bits": 2**20}, "islands": {"demes": 5, "size": 128}}
    workspace.run(job | {"stop": {"generations": 1}, "backend": "cpu"})
    content = workspace.result.read_bytes()
    assert len(content) > 2**26
    text = f"Skerry result\nbytes {len(content)}\ncrc32 {zlib.crc32(content[512:]):08x}\n"
    assert content[:512] == text.encode().ljust(512, b"\0")


@pytest.mark.parametrize("has_checksum", [True, False])
def test_every_reader_refuses_a_newer_format(workspace, whole, has_checksum):
    workspace.result.write_bytes(whole)
    with edited(workspace.result) as result:
        result.attrs["format_version"] = NEWEST_FORMAT + 1
        del result["best"], result.attrs["digest"]
    workspace.result.write_bytes(workspace.result.read_bytes()[0 if has_checksum else 512 :])
    is_refused_by_all(workspace, f"has format {NEWEST_FORMAT + 1}, and this Skerry reads up to")


def annotate(path):
    with h5py.File(path, "r+") as result:
        result.attrs["remark"] = "für Tisch 3"
        result["mine/flags"] = np.array([True, False])


def repack(path):
    if not shutil.which("h5repack"):
        pytest.skip("there is no h5repack")
    subprocess.run(["h5repack", "-f", "demes/genes:GZIP=4", path, f"{path}.packed"], check=True)
    shutil.move(f"{path}.packed", path)


def copy_objects(path):
    with h5py.File(path) as result, h5py.File(f"{path}.copy", "w") as copy:
        copy.attrs.update(result.attrs)
        for group in result:
            result.copy(group, copy)
    shutil.move(f"{path}.copy", path)


@pytest.mark.parametrize("change", [annotate, repack, copy_objects])
def test_a_result_changed_on_purpose_opens_once_its_checksum_is_updated(workspace, whole, change):
    workspace.result.write_bytes(whole)
    wanted = workspace.shown()
    change(workspace.result)
    assert "skerry.update_checksum()" in refusal(skerry("show", workspace.result))
    package.update_checksum(workspace.result)
    assert workspace.shown() == wanted
    assert package.load(workspace.result).solution == wanted["best"]["solution"]
    more = "--resume", "--set", "stop.generations=9"
    assert workspace.run(JOB, *more)["digest"] == workspace.run(JOB, *more[1:])["digest"]


@pytest.mark.parametrize("change", [annotate, repack, copy_objects])
def test_an_older_result_changed_on_purpose_opens_as_it_is(workspace, change):
    shutil.copyfile(OLD, workspace.result)
    wanted = workspace.shown()
    change(workspace.result)
    assert workspace.shown() == wanted
    assert package.load(workspace.result).solution == wanted["best"]["solution"]


OLD_DAMAGE = {
    "the heap of texts": without_heap,
    "one of two copies of the formula": lambda own: own.replace(b"0.62 * x +", b"0.72 * x +", 1),
    "the status": lambda own: own.replace(b"finished", b"finishef"),
    "the goal": lambda own: own.replace(b"minimise", b"minimisd"),
    "the end of the job": lambda own: own.replace(b"\nstop:", bytes(6)),
    "the name of a figure": lambda own: own.replace(b"mae\0", b"m\xe1e\0"),
    "the end cut off": lambda own: own[:-1],
}


@pytest.mark.slow
@pytest.mark.parametrize("damage", OLD_DAMAGE)
def test_every_reader_refuses_damage_that_shows_in_an_older_result(workspace, damage):
    workspace.result.write_bytes(OLD_DAMAGE[damage](OLD.read_bytes()))
    assert "damaged" in refusal(skerry("show", workspace.result))
    assert "damaged" in refusal(workspace.attempt(JOB, "--resume", ranks=2))
    with pytest.raises(package.SkerryInputError, match="damaged"):
        package.load(workspace.result)


@pytest.mark.parametrize("name", ["onemax", "knapsack", "reals", "plugin", "qap", "scheduling"])
@pytest.mark.parametrize("part", ["solution", "fitness", "history"])
def test_an_older_vector_is_checked_against_what_else_the_result_says(workspace, name, part):
    shutil.copyfile(FORMATS / "format-2" / f"{name}.h5", workspace.result)
    with h5py.File(workspace.result, "r+") as result:
        best = result["best"].attrs
        if part == "history":
            result["fitness/generation"][2:] = 0
        else:
            best[part] = best[part].replace("1", "0", 1) if part == "solution" else best[part] + 1
    assert "damaged" in refusal(skerry("show", workspace.result))
    with pytest.raises(package.SkerryInputError, match="damaged"):
        package.load(workspace.result)


@pytest.mark.parametrize("name", ["passes", "nsga2", "sudoku"])
def test_the_program_checks_every_array_of_an_older_result_against_its_digest(workspace, name):
    stored = FORMATS / "format-2" / f"{name}.h5"
    content = stored.read_bytes()
    with h5py.File(stored) as result:
        ends = [own.id.get_offset() + own.nbytes - 1 for own in result["demes"].values()]
    for place in ends:
        workspace.result.write_bytes(overwritten(content, place, bytes([content[place] ^ 1])))
        assert "damaged" in refusal(skerry("show", workspace.result))


@pytest.mark.parametrize("stored", [FORMATS / "format-1-cgp.h5", OLD], ids=["1", "2"])
def test_no_damage_to_an_older_result_crashes_or_hangs_the_program(workspace, stored):
    content, chance = stored.read_bytes(), np.random.default_rng(1)
    for turn, place in enumerate(chance.integers(len(content), size=40)):
        new = bytes([content[place] ^ 0xFF]) if turn % 4 else bytes(512)
        workspace.result.write_bytes(overwritten(content, place, new))
        done = skerry("export", workspace.result, "--to", "c")
        assert done.returncode == 0 or "is " in refusal(done), place


@pytest.mark.unsanitized
def test_damage_that_only_copying_would_meet_does_not_crash_python(workspace):
    """The byte is in the header of a dataset, and HDF5's H5Ocopy crashes on it."""
    content = OLD.read_bytes()
    workspace.result.write_bytes(overwritten(content, 35673, bytes([content[35673] ^ 32])))
    assert package.load(workspace.result).solution == package.load(OLD).solution


def test_damage_that_corrupts_memory_unnoticed_does_not_crash_the_program(workspace):
    """The byte is in the size of a text. HDF5 reads on, and aborts when it closes the file."""
    content = (FORMATS / "format-1-tree.h5").read_bytes()
    workspace.result.write_bytes(overwritten(content, 12633, bytes([content[12633] ^ 32])))
    done = skerry("export", workspace.result, "--to", "sympy")
    assert done.stdout == "y * x\n" or "damaged" in refusal(done)


def test_a_result_in_a_pipe_is_refused_as_such():
    done = skerry("show", "/dev/stdin", input="anything")
    assert "it is a pipe" in refusal(done)


@pytest.mark.unsanitized
def test_an_estimator_whose_pickle_is_damaged_exports_nothing(tmp_path, whole):
    (tmp_path / "out.h5").write_bytes(whole)
    result = package.load(tmp_path / "out.h5", SKERRY)
    result._file = result._file.replace(b" * x", b" + x")
    with pytest.raises(package.SkerryInputError, match="damaged"):
        result.predict(np.ones((1, 2)))
