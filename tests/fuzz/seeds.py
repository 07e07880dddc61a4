"""Writes the inputs that a fuzzer starts from: seeds.py FUZZER FOLDER."""

import gzip
import json
import struct
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def npy(descr, fortran, shape, data):
    header = f"{{'descr': {descr}, 'fortran_order': {fortran}, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def tables():
    plain = "a,b,y\n" + "".join(f"{i / 2},{i * 7 % 5}e-1,{i % 3}\n" for i in range(8))
    texts = [
        plain,
        "\ufeffA title\r\n\r\nid;w;débit;y\r\n-;kg;(m/s);-\r\n"
        + "1;1.234,5;?;2,5\r\n2;3;4;5\r\n" * 3,
        '"k" "v" "y"\n' + "".join(f'"{i}" "{"ab"[i % 2]}\n""c" {i}e30 NA\n' for i in range(4)),
        "# t\tu\ty\n" + "".join(f"2024-01-0{i}\t{17e8 + i}\t{'pqr'[i % 3]}\n" for i in range(8)),
        "y\n1\n2\n\n4\n5\n−6\n1.5D3\n8\n1 234\n",
        ",0,1,2\nx|12%|1,234|0.12345678901234567890\nTotal,1,2,3\n",
    ]
    record = struct.pack("<e", 1.5) + "é€".encode("utf-32-be") + b"ab\0\0" + struct.pack(">i", -2)
    files = [text.encode() for text in texts] + [
        plain.encode("utf-16"),
        plain.replace("a", "é").encode("latin-1"),
        gzip.compress(plain.encode(), mtime=0),
        npy("'<f8'", False, (6, 2), struct.pack("<12d", *range(12))),
        npy("'>u2'", True, (5, 3), bytes(range(30))),
        npy(
            [("h", "<f2"), ("u", ">U2"), ("s", "|S3"), ("", "|V1"), ("y", ">i4")],
            False,
            (2,),
            record * 2,
        ),
    ]
    return [bytes([task, 0]) + file for file in files for task in range(3)]


def truths():
    texts = [
        "a,b,s,c\n0,0,0,0\n0,1,1,0\n1,0,1,-\n1,1,0,1\n0,1,0,0\n",
        "a b | s c\nF x | F F\nT F | T F\nT T | F T\n",
        "digit;p;q;y\n0;false;no;1\n1;TRUE;no;\n2;*;yes;0\n3;1;1;?\n4;0;1;x\n",
    ]
    return [bytes([keys]) + text.encode() for text in texts for keys in range(3)]


def jobs():
    table = {"data": "a.csv", "target": "y", "ignore": [1], "delimiter": ";", "missing": "drop"}
    problems = [
        table | {"type": "regression", "test": {"data": "b.h5", "dataset": ["X", "y"]}},
        table | {"type": "classification", "weights": "w", "categories": ["k"]},
        table | {"type": "series", "lags": [1, 12]},
    ]
    shipped = [path.read_bytes() for path in sorted((ROOT / "jobs").rglob("*.yaml"))]
    return shipped + [json.dumps({"problem": problem}).encode() for problem in problems]


def formulas():
    texts = ["-x^2 + 2**-y / pi", "min(x, 1e3) * exp(-`my col`)", "pow(sqrt(abs(débit)), .5) - (y)"]
    return [text.encode() for text in texts]


def forms():
    texts = ["log[y] = b1 - b2*x1 * exp[-b3*x2]", "y(t) ~ A[run] · e^{-k*t²} + f(`my col`, x/z)"]
    return [text.encode() for text in [*texts, "np.arctan(a./x)**-.5 + max(log10(x), g(x))"]]


def instances():
    texts = [
        "3 10.5\r\n4 5\r\n1.25 3e0 # light\r\n7,6\r\n1 0 1",
        "2 17\n\n0 1\n-2 3\n\n4 5\n6 7\n",
        "3 2 0\n1.5 2\n0 4e3\n5;6.125\n",
        "service 5:00 06:00\nperiod 30\nstops 2\nout 0 0 60 900\nback 9 50 7 0\n",
        "4\n2\n1 1 3\n4,2,1\n",
        "| two sets\na b | c\nb c\na\nc\n",
        "sheet 0 0 4 0 4 2 0 3\nhole 3 1 3.5 1 3 1.5\npiece 0 0 1 0 1 1 0 1\n",
    ]
    grids = ["1 . | . 4\n0 _ | . .\n----+----\n.. 2.\n,,,3\n", "1..4..........2. 3.5\n..\n"]
    seeds = [*enumerate(texts), *((4, grid) for grid in grids)]
    return [bytes([problem]) + text.encode() for problem, text in seeds]


def answers():
    texts = ["0.25", " 1.5D+03, -2.0-101 ***", "[1, NaN, null]", '{"fitness": [1, 2], "seed": 7}']
    texts.append('{"cost": 1e3, "lift": -4, "constraints": [0], "note": "\\ud83d"}')
    return [bytes([shape]) + text.encode() for text in texts for shape in range(16)]


def templates():
    return [b"x = {x}\n", b'{"v": [{a list}], {{x}} {{y}} ${HOME} { }}', b"{{x} {y}"]


def units():
    texts = ["kg*m**2/s^2", "J/(mol K)", "µm s⁻²", "°C", "L/100 km", "Hz^(1/2)", "kcell·m-3", "√$"]
    return [text.encode() for text in texts]


def dates():
    return [b"2024-01-31", b"1900/2/3 14:05", b"2024-02-29T23:59:09.25+01:00"]


def checksums():
    blocks = [b"Skerry result\nbytes 600\ncrc32 00000000\n", b"\x89HDF\r\n\x1a\n"]
    return [block.ljust(600, b"\0") for block in blocks]


if __name__ == "__main__":
    folder = Path(sys.argv[2])
    folder.mkdir(parents=True, exist_ok=True)
    makers = {
        "table": tables,
        "job": jobs,
        "formula": formulas,
        "unit": units,
        "instance": instances,
    }
    makers |= {"answer": answers, "template": templates, "checksum": checksums, "truths": truths}
    makers |= {"form": forms, "date": dates}
    for number, seed in enumerate(makers[sys.argv[1]]()):
        (folder / f"seed-{number}").write_bytes(seed)
