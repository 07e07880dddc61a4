"""python -m skerry.convert SOURCE COPY REQUEST, which only the program runs."""

import errno
import json
import sys
import warnings
import zipfile
from typing import BinaryIO

from ..errors import SkerryInputError
from .request import Request, library, one_line

WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
MOST_EXPANSION, FREELY_UNPACKED = 2000, 1 << 28  # deflate alone reaches about 1,000


def kind_in_zip(source: BinaryIO) -> str:
    with zipfile.ZipFile(source) as archive:
        names, size = archive.namelist(), sum(each.file_size for each in archive.infolist())
    if size > max(FREELY_UNPACKED, MOST_EXPANSION * source.seek(0, 2)):
        raise SkerryInputError("it unpacks to far more than real data does")
    if WORKBOOK_MEMBERS & set(names):
        return "workbook"
    if all(name.endswith(".npy") for name in names):
        return "npz"
    raise SkerryInputError("it is a zip archive, but no workbook or .npz file; unpack it")


def convert(source: BinaryIO, copy: BinaryIO, request: Request) -> None:
    kind = kind_in_zip(source) if request.kind == "zip" else request.kind
    module, files = {
        "workbook": ("workbook", "workbooks"),
        "xls": ("workbook", "workbooks"),
        "parquet": ("parquet", "Parquet files"),
        "npz": ("npz", ".npz files"),
        "netcdf3": ("netcdf", "classic NetCDF files"),
        "netcdf4": ("netcdf", "NetCDF files with grids"),
    }[kind]
    source.seek(0)
    library(f"skerry.convert.{module}", files).convert(source, copy, request)


def explained(failure: BaseException) -> str:
    if isinstance(failure, SkerryInputError):
        return str(failure)
    if isinstance(failure, MemoryError):
        return "it does not fit in memory; save fewer rows, or save the table as CSV"
    if isinstance(failure, OSError) and failure.errno in (errno.ENOSPC, errno.EFBIG, errno.EDQUOT):
        return f"there is no room for its copy ({failure.strerror}); TMPDIR names the folder"
    cause = f"{type(failure).__name__}: {failure!s:.200}"
    if isinstance(failure, ImportError):
        return f"a package of {sys.executable} is broken ({cause})"
    return f"it is damaged, cut short or locked ({cause}); save it again, or as CSV"


def main() -> None:
    source_path, copy_path, request = sys.argv[1:]
    warnings.simplefilter("ignore")
    try:
        with open(source_path, "rb") as source, open(copy_path, "r+b") as copy:
            convert(source, copy, Request(**json.loads(request)))
    except BaseException as failure:  # a panic in a library's Rust code is no Exception
        sys.exit(one_line(explained(failure)))


if __name__ == "__main__":
    main()
