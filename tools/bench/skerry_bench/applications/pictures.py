"""Pairs of images for filters to be evolved from, made by the filters' own definitions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from skerry.errors import SkerryInputError

from .tables import Array

ROLES, FILTERS = ["train", "validate"], ["erode", "dilate", "sobel", "denoise"]


def read_grey(path: Path) -> Array:
    with Image.open(path) as image:
        if image.mode not in ("L", "P", "RGB", "RGBA", "LA"):
            raise SkerryInputError(f"{path} does not have 8 bits a sample")
        return np.asarray(image.convert("L"), np.int64)


def scene(seed: int, side: int) -> Array:
    """A generated picture: shaded discs, with some grain."""
    random = np.random.RandomState(seed)
    y, x = np.mgrid[:side, :side]
    picture = 60 + (x + y) * 60 // side
    for _ in range(side // 4):
        down, across = y - random.randint(side), x - random.randint(side)
        radius, level, tilt = random.randint(4, 32), random.randint(256), random.randint(-4, 5, 2)
        inside = down * down + across * across < radius * radius
        picture = np.where(inside, level + tilt[0] * down + tilt[1] * across, picture)
    return np.asarray(np.clip(picture + random.randint(-4, 5, picture.shape), 0, 255))


def neighbours(picture: Array) -> Array:
    """Nine pictures, from the north-west neighbours to the south-east. Edges are repeated."""
    height, width = picture.shape
    padded = np.pad(picture, 1, "edge")
    return np.array([padded[y : y + height, x : x + width] for y in range(3) for x in range(3)])


def sobel(picture: Array) -> Array:
    nw, n, ne, w, _, e, sw, s, se = neighbours(picture)
    across, down = ne + 2 * e + se - nw - 2 * w - sw, sw + 2 * s + se - nw - 2 * n - ne
    return np.asarray(np.round(np.minimum(255, np.sqrt(across * across + down * down) / 4)))


def median(picture: Array) -> Array:
    return np.asarray(np.sort(neighbours(picture), axis=0)[4])


def with_noise(picture: Array, seed: int) -> Array:
    """5% of the pixels become black or white."""
    draws = np.random.RandomState(seed).randint(40, size=picture.shape)
    return np.where(draws < 2, 255 * draws, picture)


def pair(folder: Path, role: str, name: str) -> tuple[Path, Path]:
    """The input of one of FILTERS, and what is wanted of it."""
    given, wanted = ("-noisy", "") if name == "denoise" else ("", f"-{name}")
    return folder / f"{role}{given}.png", folder / f"{role}{wanted}.png"


def write_pairs(folder: Path, given: Sequence[Path] | None, side: int = 256) -> None:
    """`given` has a picture for each of ROLES. Without it they are generated, with this side."""
    for seed, role in enumerate(ROLES):
        picture = read_grey(given[seed]) if given else scene(seed, side)
        made = {
            "": picture,
            "-erode": neighbours(picture).min(axis=0),
            "-dilate": neighbours(picture).max(axis=0),
            "-sobel": sobel(picture),
            "-noisy": with_noise(picture, seed),
        }
        for suffix, levels in made.items():
            Image.fromarray(levels.astype(np.uint8)).save(folder / f"{role}{suffix}.png")
