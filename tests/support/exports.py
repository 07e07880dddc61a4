"""Runs each export of a result with an independent tool: gcc, NumPy, SymPy and Graphviz."""

import csv
import ctypes
import io
import math
import subprocess

import numpy as np
import pytest

from support.driver import skerry

STRICT = "-Wall -Wextra -pedantic -Wshadow -Werror -trigraphs".split()


def write_table(path, names, rows):
    with path.open("w", newline="", encoding="utf-8") as table:
        csv.writer(table).writerows([names, *rows])
    return path


def output(*words, **options):
    done = skerry(*words, encoding="utf-8", **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def predicted(result, table, *words, **options):
    """The header, and the cells."""
    header, *rows = csv.reader(io.StringIO(output("predict", result, table, *words, **options)))
    return header, np.array(rows)


def export(result, language, *words, **options):
    return output("export", result, "--to", language, *words, **options)


def in_python(result, *words, **options):
    module = {}
    exec(export(result, "python", *words, **options), module)
    return module


def in_c(result, *flags, **options):
    source, library = result.with_suffix(".c"), result.with_suffix(".so")
    source.write_text(export(result, "c", **options), encoding="utf-8")
    subprocess.run(
        ["gcc", "-std=c99", *flags, *STRICT, "-shared", "-fPIC", source, "-lm", "-o", library],
        check=True,
    )
    return ctypes.CDLL(library)


def c_values(library, inputs):
    library.skerry_model.restype = ctypes.c_double
    return np.array([library.skerry_model((ctypes.c_double * len(row))(*row)) for row in inputs])


def c_texts(library, name, count):
    return [text.decode() for text in (ctypes.c_char_p * count).in_dll(library, f"skerry_{name}")]


def sympy_values(result, names, inputs, **options):
    """A column for each formula."""
    sympy = pytest.importorskip("sympy", reason="SymPy is not installed")
    read = sympy.sympify(export(result, "sympy", **options))
    if isinstance(read, tuple):
        definitions, values = read
    else:
        definitions, values = [], read if isinstance(read, sympy.Tuple) else [read]
    known = {sympy.Symbol(name): column for name, column in zip(names, inputs.T, strict=True)}

    def value(expression):
        symbols = list(expression.free_symbols)
        modules = [{"erf": np.vectorize(math.erf)}, "numpy"]
        function = sympy.lambdify(symbols, expression, modules, dummify=True)
        with np.errstate(all="ignore"):
            return function(*(known[symbol] for symbol in symbols)) + np.zeros(len(inputs))

    for symbol, expression in definitions:
        known[symbol] = value(expression)
    return np.column_stack([value(expression) for expression in values])


def assert_close(got, wanted):
    np.testing.assert_allclose(np.asarray(got, dtype=float), wanted, rtol=1e-11, atol=1e-12)
