"""Changes results on purpose."""

from contextlib import contextmanager

import h5py
from skerry import update_checksum


@contextmanager
def edited(path):
    """The result, open for writing. It has the checksum of its new contents afterwards."""
    with h5py.File(path, "r+") as file:
        yield file
    update_checksum(path)
