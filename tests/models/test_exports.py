"""`predict` and `export`, on results whose models are written here to reach each case."""

import ctypes
import html
import math
import re
import shutil
import subprocess

import h5py
import numpy as np
import pytest
from skerry.report.symbols import symbol
from support.driver import RARE_FUNCTIONS, ROOT, refusal, skerry
from support.exports import (
    STRICT,
    assert_close,
    c_texts,
    c_values,
    export,
    in_c,
    in_python,
    predicted,
    sympy_values,
    write_table,
)

FORMATS = ROOT / "tests" / "formats"
ROWS = np.vstack([np.random.default_rng(1).uniform(-2, 2, (20, 2)), [[0, 1], [1, 0], [0, 0]]])


def packed(texts):
    return np.frombuffer("".join(f"{text}\0" for text in texts).encode(), np.uint8)


def make_result(path, solution, names=("x", "y"), classes=(), columns=None, inputs=None):
    """`inputs` are (column, level, lag, fill), as docs/results.md lays them out."""
    columns = columns or names
    inputs = inputs or [(i, "", 0, np.nan) for i in range(len(names))]
    texts = {column for column, level, *_ in inputs if level}
    arrays = {
        "names": packed([*names, "out"]),
        "classes": packed(classes),
        "inputs": np.array([(column, lag, fill) for column, _, lag, fill in inputs], float),
        "levels": packed([level for _, level, *_ in inputs] + [""] * len(columns)),
        "columns": np.array([(i, i in texts) for i in range(len(columns))], np.uint32),
        "column_names": packed(columns),
        "table": np.array([len(columns) + 1, len(columns), 1], np.uint32),
    }
    shutil.copy(FORMATS / "format-1-tree.h5", path)
    with h5py.File(path, "r+") as result:
        result["best"].attrs["solution"] = solution
        del result["problem/names"]
        for name, array in arrays.items():
            result[f"problem/{name}"] = array
    return path


def drawn(result):
    if not shutil.which("dot"):
        pytest.skip("Graphviz is not installed")
    done = subprocess.run(
        ["dot", "-Tsvg"], input=export(result, "dot").encode(), capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")
    return [html.unescape(text) for text in re.findall(">(.*)</text>", done.stdout.decode())]


def typeset(folder, formulas):
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is not installed")
    (folder / "page.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath}\begin{document}"
        + "".join(f"\\[{formula}\\]" for formula in formulas)
        + r"\end{document}",
        encoding="utf-8",
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "page.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def pdiv(a, b):
    return np.where(b == 0, 0, a / b)


def repeated(times, step, *state):
    for _ in range(times):
        state = step(*state)
    return state


REPEAT = "repeat {} times, from zeros, all lines at once:\n"
MODELS = {
    "smooth": (
        "(-1.5) * sin(x) - (cos(y) - tanh(x / (y - 3))) + exp(abs(x)) / (2e-05 * pow(1.5, y))"
        " + square((-2) + x) * sqrt(log(square(y) + 2)) - pow(-2, square(2))",
        lambda x, y: (
            -1.5 * np.sin(x)
            - (np.cos(y) - np.tanh(x / (y - 3)))
            + np.exp(abs(x)) / (2e-5 * 1.5**y)
            + (x - 2) ** 2 * np.sqrt(np.log(y * y + 2))
            - 16
        ),
    ),
    "rounding and roots": (
        "floor(x) - 2 / ceil(y + 9) + frac(x * y) / rsqrt(y + 9) + log2(x * x + 1) * cbrt(x - y)",
        lambda x, y: (
            np.floor(x)
            - 2 / np.ceil(y + 9)
            + x * y % 1 * np.sqrt(y + 9)
            + np.log2(x * x + 1) * np.cbrt(x - y)
        ),
    ),
    "arcs and hyperbolas": (
        "asin(x / 2) - 2 * acos(y / 2) + atan(x * y) * tan(x) + sinh(x) / cosh(y)",
        lambda x, y: (
            np.arcsin(x / 2)
            - 2 * np.arccos(y / 2)
            + np.arctan(x * y) * np.tan(x)
            + np.sinh(x) / np.cosh(y)
        ),
    ),
    "error function": ("erf(x - y) * y", lambda x, y: np.vectorize(math.erf)(x - y) * y),
    "simple constants": (
        "4 * pi / 3 * x - pow(y + 3, 1 / 3) / sqrt(2 * pi) + exp(1) * y",
        lambda x, y: 4 * np.pi / 3 * x - np.cbrt(y + 3) / np.sqrt(2 * np.pi) + np.e * y,
    ),
    "guarded": (
        "pdiv(x + 1, x * y) + pdiv(y, 4) + pdiv(x, 1 - 1) + max(sqrt(x), y) + min(x, 1 / 0)",
        lambda x, y: pdiv(x + 1, x * y) + y / 4 + np.fmax(np.sqrt(x), y) + x,
    ),
    "nested guards": (
        "pdiv(x, pdiv(y, x)) * pdiv(1, max(log(-1), y)) + min(pdiv(x, y), max(pdiv(y, x), x))",
        lambda x, y: (
            pdiv(x, pdiv(y, x)) * pdiv(1, y) + np.minimum(pdiv(x, y), np.maximum(pdiv(y, x), x))
        ),
    ),
    "constant": ("square(1.5)", lambda x, y: 2.25 + 0 * x),
    "own": (
        "cube(for(x, 2)) - é(y)\nwhere cube(a) = a * a * a\nwhere é(a) = 1 / 4\n"
        "where for(a, b) = pdiv(b, a)",
        lambda x, y: pdiv(2, x) ** 3 - 0.25,
    ),
    "steps": (
        "n2 = 1 - 1\nn4 = max(x, y) + pdiv(3, n2)\nn9 = n4 * n4\n0.5 + 2 * (n9 - n4)",
        lambda x, y: 0.5 + 2 * (np.maximum(x, y) ** 2 - np.maximum(x, y)),
    ),
    "cycle": (
        REPEAT.format(3) + "  n0 = n1 + x\n  n1 = n0 * y\nn0 + n1",
        lambda x, y: sum(repeated(3, lambda a, b: (b + x, a * y), 0, 0)),
    ),
    "long cycle": (
        REPEAT.format(14) + "  n0 = (n1 - n0) / 3 + x\n  n1 = n0 / 2 + n1 * y\nn1",
        lambda x, y: repeated(14, lambda a, b: ((b - a) / 3 + x, a / 2 + b * y), 0, 0)[1],
    ),
    "deep": (
        "x - 0.5 * (" * 260 + "y + 1" + ")" * 260,
        lambda x, y: repeated(260, lambda a: (x - 0.5 * a,), y + 1)[0],
    ),
}


@pytest.mark.parametrize("name", MODELS)
def test_predict_and_every_export_give_the_models_values(tmp_path, name):
    solution, formula = MODELS[name]
    result = make_result(tmp_path / "model.h5", solution)
    with np.errstate(all="ignore"):
        wanted = formula(*ROWS.T)
    table = write_table(tmp_path / "t.csv", ["y", "other", "x"], [(y, 7, x) for x, y in ROWS])
    header, cells = predicted(result, table)
    assert header == ["out"]
    assert_close(cells[:, 0], wanted)
    assert_close(in_python(result)["predict"](ROWS), wanted)
    assert_close(c_values(in_c(result), ROWS), wanted)
    assert_close(sympy_values(result, "xy", ROWS)[:, 0], wanted)
    assert export(result, "sympy").startswith("([") == (name in ("long cycle", "deep"))
    assert "out" in drawn(result)


REGISTERS = "repeat {}, from zeros, line by line, in float32:\n  n0 = x\n  n1 = y\n"


def assert_same_bits(got, wanted):
    np.testing.assert_array_equal(got, wanted)
    assert (np.signbit(got) == np.signbit(wanted))[~np.isnan(wanted)].all()


def test_a_register_listing_is_rounded_at_each_operation_even_by_an_eager_compiler(tmp_path):
    steps = "  n2 = ifneg(n0, n4, n1 * 0.1)\n  n3 = n2 * n0 + n1\n  n4 = gap(n3, 0.3)\n"
    solution = REGISTERS.format("3 times") + steps + "n4\nwhere gap(a, b) = a * a - b / 0.7"
    result = make_result(tmp_path / "model.h5", solution)
    (x, y), (tenth, b, divisor) = np.float32(ROWS.T), np.float32([0.1, 0.3, 0.7])
    value = np.zeros_like(x)
    for _ in range(3):
        value = np.square(np.where(x < 0, value, y * tenth) * x + y) - b / divisor
    _, cells = predicted(result, write_table(tmp_path / "t.csv", "xy", ROWS))
    assert_same_bits(cells[:, 0].astype(float), value)
    assert_same_bits(in_python(result)["predict"](ROWS), value)
    assert_same_bits(
        c_values(in_c(result, "-O3", "-march=native", "-ffp-contract=fast"), ROWS), value
    )
    np.testing.assert_allclose(sympy_values(result, "xy", ROWS)[:, 0], value, rtol=1e-4)
    assert "float32" in skerry("export", result, "--to", "sympy").stderr
    assert r"\operatorname{ifneg}(t, a, b) &= " in export(result, "latex")
    graph = export(result, "dot")
    assert graph.count("dashed,") == 1 and "h0_2 -> h0_4 [style=dashed" in graph
    assert "n3 = n2 * n0 + n1" in drawn(result)
    typeset(tmp_path, [export(result, "latex")])


@pytest.mark.parametrize("function", [*"exp log pow sin cos tanh".split(), *RARE_FUNCTIONS])
def test_exports_of_register_listings_have_the_searchs_own_functions(tmp_path, function):
    random = np.random.default_rng(3)
    ends = [0, 1e-45, 0.625, 0.70710677, 1, 2, 3, 88.72, 104, 2**17, 2**17 + 0.02, 2**23 + 1, 1e39]
    ends += [0.5, 0.50000006, 4, 88, 89.41, 89.42]
    ends += [-end for end in map(float, ends)]
    rows = np.vstack(
        [
            np.reshape(np.meshgrid(ends, ends), (2, -1)).T,
            random.normal(0, 3, (2000, 2)),
            random.choice([-1, 1], (1000, 2)) * 2 ** random.uniform(-150, 128, (1000, 2)),
        ]
    )
    call = "pow(n0, n1)" if function == "pow" else f"{function}(n0)"
    result = make_result(tmp_path / "model.h5", REGISTERS.format("1 time") + f"  n2 = {call}\nn2")
    wanted = predicted(result, write_table(tmp_path / "t.csv", "xy", rows))[1][:, 0].astype(float)
    assert_same_bits(in_python(result)["predict"](rows), wanted)
    assert_same_bits(c_values(in_c(result), rows), wanted)


def test_a_long_register_listing_exports_with_advice(tmp_path):
    steps = "".join(f"  n{i} = ifneg(n{i - 2}, n{i - 1}, n{i - 1} + n1)\n" for i in range(2, 1200))
    result = make_result(tmp_path / "model.h5", REGISTERS.format("1 time") + steps + "n1199")
    before, y = np.float32(ROWS.T)
    value = y
    for _ in range(2, 1200):
        before, value = value, np.where(before < 0, value, value + y)
    assert_same_bits(in_python(result)["predict"](ROWS), value)
    for language, advice in [("sympy", "definitions"), ("latex", "align*"), ("dot", "sfdp")]:
        done = skerry("export", result, "--to", language)
        assert advice in done.stderr and done.returncode == 0
    assert done.stdout.count("shape=box") == 1200


@pytest.mark.parametrize(
    ("solution", "wanted"),
    [
        ("(-2) * x / (y - 1e-07)", r"\frac{-2 \cdot x}{y - 1 \times 10^{-7}}"),
        ("square(x / y) * (-3)", r"\left(\frac{x}{y}\right)^{2} \cdot \left(-3\right)"),
        ("pow(square(x), y + 1)", r"\left(x^{2}\right)^{y + 1}"),
        (
            "n1 = sqrt(x)\nf(n1)\nwhere f(a) = abs(a)",
            "\\begin{aligned}\nn_{1} &= \\sqrt{x} \\\\\n"
            "\\text{out} &= \\text{f}\\left(n_{1}\\right) \\\\\n"
            "\\text{f}(a) &= \\left|a\\right|\n\\end{aligned}",
        ),
    ],
)
def test_latex_has_fractions_powers_and_definitions(tmp_path, solution, wanted):
    assert export(make_result(tmp_path / "model.h5", solution), "latex") == wanted + "\n"


def latex_of_sum(folder, names):
    result = make_result(folder / "model.h5", " + ".join(f"`{name}`" for name in names), names)
    return skerry("export", result, "--to", "latex", encoding="utf-8")


def test_latex_spells_out_greek_and_says_what_it_cannot(tmp_path):
    done = latex_of_sum(tmp_path, ["ω", "θ12", "Δt", "CO₂"])
    assert done.stdout == "\\omega + \\theta_{12} + \\text{$\\Delta$t} + \\text{CO$_2$}\n"
    assert not done.stderr and not latex_of_sum(tmp_path, ["débit", "łódź"]).stderr
    assert "LuaLaTeX" in latex_of_sum(tmp_path, ["x", "温度"]).stderr


SYMBOLS = {
    "alpha": r"\alpha",
    "theta_0": r"\theta_{0}",
    "T_c": "T_{c}",
    "x1": "x_{1}",
    "Delta_E": r"\Delta_{E}",
    "v_max": r"v_{\mathrm{max}}",
    "sigma_phi2": r"\sigma_{\phi2}",
    "k₁₂": "k_{12}",
    "alphabet": r"\text{alphabet}",
    "Alpha": r"\text{Alpha}",
    "a_b_c": r"\text{a\_b\_c}",
    "y_": r"\text{y\_}",
    "z_%": r"\text{z\_\%}",
}


def test_latex_sets_greek_names_and_subscripts(tmp_path):
    assert latex_of_sum(tmp_path, [*SYMBOLS]).stdout == " + ".join(SYMBOLS.values()) + "\n"


def test_a_report_sets_the_same_symbols_as_latex():
    for name, latex in SYMBOLS.items():
        assert symbol(name) == (None if latex.startswith(r"\text") else f"${latex}$")


@pytest.mark.parametrize(
    ("names", "wanted"),
    [
        (["x1", "x_1", "x2"], r"\text{x1} + \text{x\_1} + x_{2}"),
        (["omega", "ω"], r"\text{omega} + \text{$\omega$}"),
        (["phi", "φ"], r"\text{phi} + \text{$\varphi$}"),
        (["\u00b5", "\u03bc"], r"\text{$\mu$}_{\dagger 1} + \text{$\mu$}_{\dagger 2}"),
        (["a  b", "a b"], r"\text{a  b}_{\dagger 1} + \text{a b}_{\dagger 2}"),
    ],
)
def test_latex_never_sets_two_columns_alike(tmp_path, names, wanted):
    assert latex_of_sum(tmp_path, names).stdout == wanted + "\n"


def test_latex_tells_a_column_from_a_step(tmp_path):
    result = make_result(tmp_path / "model.h5", "n_1 = sqrt(n1)\nn_1 * n_1", ["n1"])
    assert r"\text{n\_1} &= \sqrt{\text{n1}}" in export(result, "latex")


def test_pdflatex_sets_every_kind_of_model_and_name(tmp_path):
    greek = [chr(code) for code in [*range(0x391, 0x3AA), *range(0x3B1, 0x3CA)] if code != 0x3A2]
    names = [
        *greek,
        *SYMBOLS,
        "".join(greek),
        "µg⋅m⁻³",
        "x₁₂≥5′",
        "T (°C)",
        "temp_%",
        "débit",
        "$}{&#^~<|",
    ]
    formulas = [latex_of_sum(tmp_path, names).stdout]
    for solution, _ in (model for name, model in MODELS.items() if name != "deep"):
        formulas.append(export(make_result(tmp_path / "model.h5", solution), "latex"))
    classes = make_result(
        tmp_path / "model.h5", "log-odds of `β` against `a_1`:\n  x", classes=["a_1", "β"]
    )
    typeset(tmp_path, [*formulas, export(classes, "latex")])


def test_awkward_names_stay_text_in_every_export(tmp_path):
    names = "N lambda temp_% débit E I S gamma E1 x1 pi n1 sin np".split()
    names += ["my col", "a\\", "*/ ??/", "'); 1/0 #", "$}&amp;\\N", "a`b", "\u202e", '"q"\nr']
    quoted = [re.sub(r"[`\\]", r"\\\g<0>", name).replace("\n", "\\n") for name in names]
    solution = " + ".join(f"{i + 2} * `{name}`" for i, name in enumerate(quoted))
    result = make_result(tmp_path / "model.h5", solution, names)
    rows = np.random.default_rng(2).uniform(1, 2, (5, len(names)))
    wanted = rows @ np.arange(2, len(names) + 2)
    module, library = in_python(result), in_c(result)
    assert module["COLUMNS"] == c_texts(library, "inputs", len(names)) == names
    assert_close(module["predict"](rows), wanted)
    assert_close(c_values(library, rows), wanted)
    assert_close(sympy_values(result, names, rows)[:, 0], wanted)
    latex = export(result, "latex")
    for escaped in [r"temp\_\%", r"\$\}\&amp;\textbackslash{}N", "my col", "débit"]:
        assert f"\\text{{{escaped}}}" in latex
    assert set(names[:-1]) <= set(drawn(result))


CLASSES = ['say "no", */', "débit", "1"]
HEADINGS = [f"log-odds of `{name}` against the rest:\n  " for name in CLASSES]


@pytest.mark.parametrize("count", [2, 3])
def test_classes_come_as_labels_with_probabilities(tmp_path, count):
    x, y = ROWS.T
    with np.errstate(all="ignore"):
        odds = np.column_stack([np.log(x), y, x * y])[:, : 1 if count == 2 else 3]
    if count == 2:
        solution = f"log-odds of `{CLASSES[1]}` against `{CLASSES[0]}`:\n  log(x)"
    else:
        solution = "\n".join(map(str.__add__, HEADINGS, ["log(x)", "y", "n1 = x * y\n  n1"]))
    result = make_result(tmp_path / "model.h5", solution, classes=CLASSES[:count])
    logistics = np.nan_to_num(1 / (1 + np.exp(-odds)))
    shares = np.hstack([1 - logistics, logistics]) if count == 2 else logistics
    shares /= shares.sum(axis=1, keepdims=True)
    labels = [CLASSES[k] for k in shares.argmax(axis=1)]
    table = write_table(tmp_path / "t.csv", "xy", ROWS)
    header, cells = predicted(result, table, "--probabilities")
    assert header == ["out", *(f"p({name})" for name in CLASSES[:count])]
    module, library = in_python(result), in_c(result)
    assert list(cells[:, 0]) == list(module["predict"](ROWS)) == labels
    assert_close(cells[:, 1:], shares)
    assert_close(module["predict_proba"](ROWS), shares)
    assert_close(c_values(library, ROWS), shares.argmax(axis=1))
    assert c_texts(library, "classes", count) == CLASSES[:count]
    assert_close(sympy_values(result, "xy", ROWS), odds)
    assert f"log-odds of {CLASSES[1]}" in drawn(result)
    if count == 3 and shutil.which("g++"):
        subprocess.run(["g++", *STRICT, "-fsyntax-only", result.with_suffix(".c")], check=True)


def test_levels_fills_and_lags_are_written_out(tmp_path):
    inputs = [(0, "", 0, 1.5), (0, "", 2, np.nan), (1, 'b"', 0, 1.0), (1, "7", 1, 0.0)]
    solution = "now + 10 * before + 100 * b + 1000 * seven"
    result = make_result(
        tmp_path / "m.h5", solution, ["now", "before", "b", "seven"], (), "vk", inputs
    )
    rows = [(1, "7"), (2, "7"), (3, 'b"'), (None, "new"), (5, None), (6, "7"), (7, "a")]
    wanted = [np.nan, np.nan, 1113, 21.5, 135, np.nan, 1057]
    assert_close(predicted(result, write_table(tmp_path / "t.csv", "vk", rows))[1][:, 0], wanted)
    with pytest.warns(UserWarning, match="k has levels that the model lacks, such as a"):
        assert_close(in_python(result)["predict"](rows), wanted)
    table = in_c(result).skerry_table
    table.restype = ctypes.c_double
    numbers = (ctypes.c_double * 14)(*(x for value, _ in rows for x in (value or np.nan, 0)))
    texts = (ctypes.c_char_p * 14)(*(x for _, text in rows for x in (None, text and text.encode())))
    assert_close([table(numbers, texts, ctypes.c_long(row)) for row in range(7)], wanted)


@pytest.mark.filterwarnings("error")
def test_python_knows_the_levels_that_pandas_changes(tmp_path):
    inputs = [(0, level, 0, 0.0) for level in ["TRUE", "false", "None"]]
    result = make_result(tmp_path / "m.h5", "a + 2 * b + 4 * c", "abc", (), "k", inputs)
    predict = in_python(result)["predict"]
    assert_close(predict(np.array([True, False])), [1, 2])
    assert_close(predict([True, "false", "None"]), [1, 2, 4])
    with pytest.warns(UserWarning, match="keep_default_na"):
        predict([np.nan])


@pytest.mark.parametrize("genome", ["tree", "cgp"])
def test_results_of_format_1_predict_and_export(tmp_path, genome):
    result = FORMATS / f"format-1-{genome}.h5"
    _, cells = predicted(result, write_table(tmp_path / "t.csv", "xy", ROWS))
    assert_close(cells[:, 0], ROWS.prod(axis=1))
    assert_close(in_python(result)["predict"](ROWS), ROWS.prod(axis=1))
    assert "no front" in refusal(skerry("export", result, "--to", "c", "--model", "0"))


def with_front(path, solutions):
    with h5py.File(make_result(path, solutions[-1]), "r+") as result:
        result["front/size"] = np.arange(len(solutions), dtype=np.uint32) * 2 + 1
        result["front/fitness"] = 1 / np.arange(1, len(solutions) + 1)
        result["front/solution"] = np.array(solutions, h5py.string_dtype())
        result["front"].attrs["chosen"] = np.uint32(len(solutions) - 1)
        result["best"].attrs.update(size=result["front/size"][-1], fitness=1 / len(solutions))
    return path


def test_any_model_of_the_front_can_be_taken(tmp_path):
    result = with_front(tmp_path / "model.h5", ["y", "x * 0.123456789"])
    assert export(result, "sympy", "--model", "0") == "y\n"
    assert export(result, "sympy") == export(result, "sympy", "--model=1") == "x * 0.123456789\n"
    assert re.search(r"\n\* +1 +3 +0.5 +x \* 0.1235\n", skerry("show", result).stdout)
    for number in ["2", "-1", "best"]:
        assert "from 0 to 1" in refusal(skerry("export", result, "--to", "c", "--model", number))


def test_bad_usage_is_explained(tmp_path):
    result = make_result(tmp_path / "model.h5", "x")
    table = write_table(tmp_path / "t.csv", ["x", "z"], ROWS)
    for words, wanted in [
        (["export", result], "--to c, python, sympy, latex or dot"),
        (["export", result, "--to", "cobol"], "not 'cobol'"),
        (["predict", result], "RESULT.h5 DATA"),
        (["predict", result, table, table], "two files"),
        (["predict", table, result], "is not a result"),
        (["predict", result, table], "'y'"),
        (["predict", result, table, "--probabilities"], "is for classes"),
        (["predict", result, table, "--set", "problem.decimals=comma"], "nearest is 'decimal'"),
    ]:
        assert wanted in refusal(skerry(*words))


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("problem/names", None),
        ("problem/names", np.frombuffer(b"x\0\xff\0out\0", np.uint8)),
        ("problem/names", "x"),
        ("problem/inputs", np.full((2, 3), 9.0)),
        ("problem/columns", np.zeros((2, 2, 2), np.uint32)),
        ("front/size", np.uint32([1])),
        ("front/fitness", None),
        ("front/solution", [1, 2]),
        ("front/solution", np.array(["x +", "y"], h5py.string_dtype())),
    ],
)
def test_a_damaged_result_is_refused(tmp_path, path, value):
    with h5py.File(with_front(tmp_path / "model.h5", ["x", "y"]), "r+") as result:
        del result[path]
        if value is not None:
            result[path] = value
    assert "damaged" in refusal(skerry("export", tmp_path / "model.h5", "--to=c", "--model=0"))
