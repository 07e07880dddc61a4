"""Image filters: the files that they read and write, and what they find."""

import struct
import subprocess
import zlib

import numpy as np
import pytest
from PIL import Image
from skerry.report.picture_chart import picture_chart
from skerry_bench.applications import pictures
from support.driver import ENVIRONMENT, ROOT, SKERRY, refusal, skerry
from support.exports import c_texts, c_values, in_c
from support.reporting import chart_of, page_of

RANDOM = np.random.RandomState(1)
GREY, COLOUR = RANDOM.randint(256, size=(12, 17)), RANDOM.randint(256, size=(9, 11, 3))


def save(path, levels, kind=np.uint8):
    Image.fromarray(levels.astype(kind)).save(path)
    return path


def load(path):
    with Image.open(path) as image:
        return np.asarray(image).astype(int)


def job_of(*pairs, formula="c", **problem):
    """Its one tree is the formula."""
    return {
        "problem": {"type": "image-filter", "train": [list(map(str, pair)) for pair in pairs]}
        | problem,
        "genome": {
            "type": "tree",
            "linear_scaling": False,
            "fit_constants": False,
            "start": [formula] * 2,
        },
        "selection": {"tournament": 1},
        "islands": {"demes": 1, "size": 2},
        "stop": {"generations": 1},
    }


def filtered(workspace, source):
    made = workspace.folder / "made.png"
    done = skerry("predict", workspace.result, source, "-o", made, "--force")
    assert done.returncode == 0, done.stderr
    return load(made)


def test_values_are_clipped_and_rounded_alike_in_fitness_predict_and_c(workspace):
    source = save(workspace.folder / "in.png", GREY)
    shown = workspace.run(job_of([source, source], formula="1.5 * ne - sw + sqrt(c - 9) * 0"))
    around = pictures.neighbours(GREY)
    levels = np.where(GREY < 9, 0, np.clip(1.5 * around[2] - around[6], 0, 255))
    np.testing.assert_array_equal(filtered(workspace, source), np.floor(levels + 0.5))
    errors = (np.floor(levels + 0.5) - GREY)[1:-1, 1:-1]
    assert shown["train"] == pytest.approx(
        {
            "mae": np.abs(errors).mean(),
            "mse": np.square(errors).mean(),
            "pixels": 150,
            "wrong": np.count_nonzero(errors),
        }
    )
    library = in_c(workspace.result)
    assert c_texts(library, "inputs", 9) == "nw n ne w c e sw s se".split()
    np.testing.assert_array_equal(c_values(library, around.reshape(9, -1).T), levels.ravel())


def test_colour_alpha_palettes_and_16_bits_are_filtered_plane_by_plane(workspace):
    folder = workspace.folder
    shifted = np.concatenate([COLOUR[:1], COLOUR[:1], COLOUR[:-2]])
    deep = RANDOM.randint(65536, size=GREY.shape)
    deep_shifted = np.concatenate([deep[:1], deep[:1], deep[:-2]])
    pairs = [
        [save(folder / "colour.png", COLOUR), save(folder / "colour-wanted.png", shifted)],
        [
            save(folder / "deep.png", deep, np.uint16),
            save(folder / "deep-wanted.png", deep_shifted, np.uint16),
        ],
        [
            save(folder / "grey.png", 0 * GREY + 7),
            save(folder / "grey-as-colour.png", np.full((*GREY.shape, 3), 7)),
        ],
    ]
    shown = workspace.run(job_of(*pairs, formula="n2", radius=2))
    assert (shown["train"]["wrong"], shown["train"]["pixels"]) == (0, 3 * 5 * 7 + 2 * 8 * 13)
    np.testing.assert_array_equal(filtered(workspace, pairs[1][0]), deep_shifted)
    alpha = COLOUR[:, :, :1] // 2
    made = filtered(workspace, save(folder / "alpha.png", np.dstack([COLOUR, alpha])))
    np.testing.assert_array_equal(made, np.dstack([shifted, alpha]))
    Image.open(pairs[0][0]).quantize(128).save(folder / "palette.png")
    colours = np.asarray(Image.open(folder / "palette.png").convert("RGB"))
    np.testing.assert_array_equal(filtered(workspace, folder / "palette.png")[2:], colours[:-2])
    np.testing.assert_array_equal(
        filtered(workspace, save(folder / "bit.png", GREY[:1, :1] > -1, bool)), [[255]]
    )


def test_pairs_that_cannot_be_used_are_refused_by_name(workspace):
    folder = workspace.folder
    grey = save(folder / "grey.png", GREY)
    whole = grey.read_bytes()
    header = b"IHDR" + struct.pack(">II", 900_000, 900_000) + whole[24:29]
    for name, contents in {
        "text": b"P2 1 1 255 0",
        "short": whole[:-30],
        "spoilt": whole[:60] + bytes(8) + whole[68:],
        "vast": whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:],
    }.items():
        (folder / f"{name}.png").write_bytes(contents)
    save(folder / "small.png", GREY[:2])
    save(folder / "colour.png", np.dstack([GREY, GREY, 255 - GREY]))
    for pair, words in [
        ("grey small", "grey.png is 17 x 12 pixels, but"),
        ("small small", "needs 3 x 3 or more"),
        ("grey colour", "colour.png is in colour, but"),
        ("grey text", "text.png: it is not a PNG"),
        ("short grey", "cut short"),
        ("spoilt grey", "the PNG is damaged"),
        ("vast grey", "crop it"),
        ("grey absent", "No such file"),
        ("grey", "a list of pairs"),
    ]:
        assert words in refusal(workspace.attempt(job_of([f"{name}.png" for name in pair.split()])))
    assert "needs `train:" in refusal(workspace.attempt(job_of()))


def test_predict_overwrites_nothing_unasked_and_can_write_to_a_pipe(workspace):
    source, made = save(workspace.folder / "in.png", GREY), workspace.folder / "made.png"
    workspace.run(job_of([source, source]))
    filtered(workspace, source)
    assert "--force" in refusal(skerry("predict", workspace.result, source, "-o", made))
    for own in (source, workspace.result):
        assert "is an input" in refusal(
            skerry("predict", workspace.result, source, "-o", own, "--force")
        )
    assert (
        subprocess.check_output([SKERRY, "predict", workspace.result, source], env=ENVIRONMENT)
        == made.read_bytes()
    )


@pytest.mark.unsanitized
def test_the_report_shows_input_wanted_and_evolved(workspace):
    source, wanted = (
        save(workspace.folder / "in.png", COLOUR),
        save(workspace.folder / "out.png", COLOUR // 2),
    )
    workspace.run(
        job_of([source, source], formula="255 - c", validate=[[str(source), str(wanted)]])
    )
    figure, notes = chart_of(workspace.result, lambda own: picture_chart(own.pictures, own.summary))
    for axes, levels in zip(figure.axes, [COLOUR, COLOUR // 2, 255 - COLOUR], strict=True):
        np.testing.assert_array_equal(axes.images[0].get_array(), levels)
    assert "validation" in notes and "images" in page_of(workspace.folder, workspace.result).drawn()


@pytest.mark.unsanitized
def test_noise_is_removed_better_than_by_a_median(workspace):
    folder = workspace.folder / "data"
    folder.mkdir()
    pictures.write_pairs(folder, None)
    job = (ROOT / "jobs" / "applications" / "denoise.yaml").read_text()
    shown = workspace.run(job, "--set", "stop.generations=60")
    median = pictures.median(load(folder / "validate-noisy.png")) - load(folder / "validate.png")
    assert shown["test"]["mae"] < np.abs(median[1:-1, 1:-1]).mean()
