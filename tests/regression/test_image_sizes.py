"""Images that are too large are refused from their headers. These files have no pixels to speak
of, so a reader that went further would say that they are cut short."""

import os
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from support.driver import refusal, skerry
from support.stored import FORMATS

FILTER = FORMATS / "format-2" / "image.h5"
GREY, COLOUR, PALETTE = 0, 2, 3
MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")


def chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def write_start(path, width, height, kind=GREY, first_row=b"", more=b""):
    packer = zlib.compressobj()
    pixels = packer.compress(b"\0" + first_row) + packer.flush(zlib.Z_SYNC_FLUSH)
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, kind, 0, 0, 0))
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + header + more + chunk(b"IDAT", pixels))
    return path.name


def checked(workspace, **problem):
    return refusal(
        skerry("check", workspace.write({"problem": {"type": "image-filter"} | problem}))
    )


@pytest.mark.skipif(MEMORY > 220 * 2**30, reason="the largest images fit this host")
def test_training_pixels_that_would_not_fit_in_memory_are_refused(workspace):
    name = write_start(workspace.folder / "a.png", 16384, 16384)
    assert "need at least 226.6 GiB" in checked(workspace, train=[[name, name]], radius=7)


@pytest.mark.skipif(MEMORY > 220 * 2**30, reason="the largest images fit this host")
def test_an_image_that_would_fit_only_if_grey_is_refused_at_its_first_colour(workspace):
    side = int((MEMORY * 0.4 / (226 * 4)) ** 0.5) + 14
    row = bytes([1, 2, 3]) * side
    name = write_start(workspace.folder / "a.png", side, min(side, 2**28 // 3 // side), COLOUR, row)
    assert "need at least" in checked(workspace, train=[[name, name]], radius=7)


def test_every_header_is_checked_before_any_pixel(workspace):
    small, large = (write_start(workspace.folder / f"{n}.png", n, n) for n in (9, 12000))
    train = [[small, small]]
    assert "a pair must match" in checked(workspace, train=train, validate=[[small, large]])
    assert "2^29 samples" in checked(workspace, train=train, validate=[[large, large]] * 2)


@pytest.mark.parametrize(
    "shape, wanted",
    [
        ((16385, 16384), "over 2^28 samples"),
        ((9500, 9500, COLOUR), "over 2^28 samples"),
        ((9000, 9000, PALETTE, b"", chunk(b"PLTE", bytes(3)) + chunk(b"tRNS", b"\0")), "2^28"),
        ((1_000_001, 1), "a side may have 1000000"),
        ((2**31 - 1, 2**31 - 1), "a side may have 1000000"),
    ],
)
def test_training_and_predict_refuse_an_image_past_the_limits(workspace, shape, wanted):
    name = write_start(workspace.folder / "a.png", *shape)
    assert wanted in checked(workspace, train=[[name, name]])
    done = skerry("predict", FILTER, name, "-o", "made.png", cwd=workspace.folder)
    assert wanted in refusal(done)


@pytest.mark.parametrize("mode, key", [("L", 7), ("RGB", (7, 7, 7)), ("P", 7)])
def test_a_transparent_colour_becomes_alpha(workspace, mode, key):
    levels = np.arange(20, dtype=np.uint8).reshape(4, 5)
    Image.fromarray(levels).convert(mode).save(workspace.folder / "a.png", transparency=key)
    done = skerry("predict", FILTER, "a.png", "-o", "made.png", cwd=workspace.folder)
    assert done.returncode == 0, done.stderr
    with Image.open(workspace.folder / "made.png") as made:
        np.testing.assert_equal(np.asarray(made)[..., -1], 255 * (levels != 7))
