"""Results that releases have written open whole, give what they gave, and resume."""

import json
import shutil

import h5py
import numpy as np
import pytest
import skerry as package
import yaml
from PIL import Image
from skerry.reader.integrity import NEWEST_FORMAT
from support.driver import SKERRY, skerry
from support.reporting import Page, report
from support.stored import FORMATS, INPUTS, RESULTS, copy_inputs, expected, name_of, output

every_result = pytest.mark.parametrize("stored", RESULTS, ids=name_of)


def as_in(wanted, found):
    """`found`, without the fields that later versions have added."""
    if isinstance(wanted, dict) and isinstance(found, dict):
        return {key: as_in(wanted[key], found[key]) for key in wanted if key in found}
    if isinstance(wanted, list) and isinstance(found, list) and len(wanted) == len(found):
        return [as_in(*pair) for pair in zip(wanted, found, strict=True)]
    return found


def unpack(stored, workspace):
    """Puts the result, its log and its inputs in the workspace, as if its folder had moved."""
    copy_inputs(workspace.folder, with_plugin=stored.stem == "plugin")
    shutil.copyfile(stored, workspace.result)
    if stored.with_suffix(".h5.log").exists():
        shutil.copyfile(stored.with_suffix(".h5.log"), workspace.result.with_suffix(".h5.log"))


@every_result
def test_show_predict_and_export_give_what_they_gave(workspace, stored):
    unpack(stored, workspace)
    wanted = expected(stored)
    assert as_in(wanted["shown"], workspace.shown()) == wanted["shown"]
    assert wanted["shown"]["digest"] in output(workspace.result, "show")
    for command, text in wanted["outputs"].items():
        assert output(workspace.result, command) == text, command


@pytest.mark.parametrize("picture", sorted(FORMATS.glob("format-*/*.png")), ids=name_of)
def test_a_filter_makes_the_image_that_it_made(tmp_path, picture):
    made = tmp_path / "made.png"
    done = skerry("predict", picture.with_suffix(".h5"), INPUTS / "speckled.png", "-o", made)
    assert done.returncode == 0, done.stderr
    np.testing.assert_equal(np.asarray(Image.open(made)), np.asarray(Image.open(picture)))


@pytest.mark.slow
@every_result
def test_python_loads_it_and_saves_a_copy(tmp_path, stored):
    wanted = expected(stored)
    shown = wanted["shown"]
    package.load(stored, SKERRY).save(tmp_path / "copy.h5")
    for path in (stored, tmp_path / "copy.h5"):
        result = package.load(path, SKERRY)
        np.testing.assert_equal(result.solution, shown["best"]["solution"])
        assert list(result.front["size"]) == [point["size"] for point in shown["front"]]
        assert (result.train or None) == shown["train"]
    assert package.load(stored).history["generation"].iloc[-1] == shown["generations"]
    copied = json.loads(output(tmp_path / "copy.h5", "show --json"))
    assert as_in(shown, copied) == shown
    if "export --to python" in wanted["outputs"]:
        assert result.export("python") == wanted["outputs"]["export --to python"]


@pytest.mark.slow
@pytest.mark.unsanitized
@every_result
def test_it_makes_a_report(tmp_path, stored):
    report(stored, "-o", tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert expected(stored)["shown"]["digest"] in page and "fitness" in Page(page).drawn()


@every_result
def test_it_resumes_from_its_populations(workspace, stored):
    """Today's search may differ from that release's, so no digest is known beforehand."""
    unpack(stored, workspace)
    before = expected(stored)["shown"]
    with h5py.File(stored) as file:
        job, history = file.attrs["job"], file["fitness/best"][:]
    if (source := INPUTS / f"{stored.stem}.yaml").exists():
        job = source.read_text()

    def resume(more):
        limit = f"stop.generations={before['generations'] + more}"
        return workspace.answer(job, "--resume", "--set", limit, "--set", "backend=cpu")

    after = resume(4)
    assert after["generations"] == before["generations"] + 4
    with h5py.File(workspace.result) as file:
        np.testing.assert_equal(file["fitness/best"][: len(history)], history)
        record = file["fitness/best"][:] * (-1 if before["goal"] == "maximise" else 1)
    if stored.stem not in ("sampled", "passes"):  # whose best may get worse
        assert record[len(history) :].min() <= record[len(history) - 1].min()
    unpack(stored, workspace)
    resume(1)
    assert resume(4) == after


@every_result
def test_show_job_gives_its_job_and_says_that_a_replay_may_differ(stored):
    done = skerry("show", stored, "--job")
    shown = expected(stored)["shown"]
    assert yaml.safe_load(done.stdout)["stop"] == {"generations": shown["generations"]}
    ours = skerry("--version").stdout.split()[1], NEWEST_FORMAT
    is_ours = (shown["skerry_version"], shown["format_version"]) == ours
    assert ("another release" in done.stderr) != is_ours
