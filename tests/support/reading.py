"""Small tables, and what the program makes of them."""

import re

import h5py
import numpy as np

from support.driver import refusal, skerry

QUICK = ["--threads=1", "--force", "--set=stop.generations=1", "--set=backend=cpu"]
QUICK += ["--set=islands={demes: 1, size: 8}", "--set=problem.test=0"]

A = [2.5, 1.25, 4.75, 3.5, 0.75, 5.25, 2.25, 4.5, 1.5, 3.75]
B = [7.5, 9.25, 6.5, 8.75, 5.5, 6.25, 9.5, 7.25, 8.5, 5.75]
Y = [a * b for a, b in zip(A, B, strict=True)]
SITES = ["Oslo", "Lima", "Pune", "Graz", "Kobe", "Cork", "Waco", "Bern", "Fez", "Hue"]


def table(between=",", header=True, **columns):
    rows = [list(columns)] * header + list(zip(*columns.values(), strict=True))
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


CLEAN = table(a=A, b=B, y=Y)


def settings(keys):
    return [f"--set=problem.{key}={value}" for key, value in keys.items()]


class Reader:
    def __init__(self, folder):
        self.folder, self.path, self.result = folder, folder / "t", folder / "t.h5"

    def write(self, content, name="t"):
        if content is not None:
            raw = content.encode() if isinstance(content, str) else content
            (self.folder / name).write_bytes(raw)
        return self.folder / name

    def fit(self, content, *words, **keys):
        """What was trained on: `names`, `classes`, targets `y`, inputs' `ranges` and `print`."""
        done = skerry(
            "fit", self.write(content), "-o", self.result, *QUICK, *settings(keys), *words
        )
        assert done.returncode == 0, done.stderr
        with h5py.File(self.result) as result:
            texts = {
                key: result["problem"][key][:].tobytes().decode().split("\0")[:-1]
                for key in ("names", "classes")
            }
            return texts | {
                "y": result["predictions/actual"][:].tolist(),
                "ranges": result["problem/extents"][:].tolist(),
                "print": result.attrs["fingerprint"],
                "notes": done.stderr,
            }

    def model(self, content, formula, **keys):
        """Makes a result whose model is this formula, which must fit exactly."""
        self.fit(content, f'--set=genome.start=["{formula}"]', **keys)

    def refuse(self, content, **keys):
        return refusal(skerry("check", self.write(content), *settings(keys)))

    def attempt_predict(self, content, *words, **keys):
        return skerry("predict", self.result, self.write(content, "new"), *settings(keys), *words)

    def predict(self, content, **keys):
        done = self.attempt_predict(content, **keys)
        assert done.returncode == 0, done.stderr
        return np.array(done.stdout.splitlines()[1:], float).round(6).tolist()


def advised(message, key):
    """The first value that a message gives for a key."""
    return re.search(rf"problem\.{key} to (\[.*?\]|[\w-]+)", message)[1]
