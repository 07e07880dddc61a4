"""Follows docs/contributing.md in a copy of the source."""

import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from support.driver import OTHER_BUILDS, ROOT, make, make_other, skerry
from support.exports import (
    assert_close,
    c_values,
    in_c,
    in_python,
    predicted,
    sympy_values,
    write_table,
)

pytestmark = pytest.mark.unsanitized

PAGE = (ROOT / "docs" / "contributing.md").read_text()
TABLE = "src/base/functions/table.h"


def blocks(language):
    """The page's code blocks, each with the file that it names."""
    return re.findall(rf"^```{language}\b ?(\S*)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


def insert(path, lines, before):
    text = path.read_text()
    assert text.count(before) == 1, before
    path.write_text(text.replace(before, lines + before))


@pytest.fixture
def source(tmp_path):
    """A copy with the page's changes. Other files keep their times, so their objects stay valid."""
    for (
        folder
    ) in "cuda examples include jobs make packaging src tests/unit tools topologies".split():
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy2(ROOT / "Makefile", tmp_path)
    for _, commands in blocks("sh"):
        subprocess.run(commands, shell=True, check=True, cwd=tmp_path)
    for name, diff in blocks("diff"):
        *added, context = (line[1:] for line in diff.splitlines(keepends=True))
        insert(tmp_path / name, "".join(added), context)
    for name, job in blocks("yaml"):
        (tmp_path / name).write_text(job)
    return tmp_path


def run(job, *words, **options):
    program = job.parent / "build" / "skerry"
    done = skerry("run", job, *words, "-o", job.with_suffix(".h5"), program=program, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(skerry("show", job.with_suffix(".h5"), "--json", program=program).stdout)


def check_function(source):
    subprocess.run([source / "build/tests/unit/test_function_table"], check=True)
    program, rows = source / "build" / "skerry", np.linspace(-3, 3, 13)[:, None]
    table = write_table(source / "new.csv", "x", rows)

    def check_exports(result):
        wanted = predicted(result, table, program=program)[1][:, 0].astype(float)
        assert_close(in_python(result, program=program)["predict"](rows), wanted)
        assert_close(c_values(in_c(result, program=program), rows), wanted)
        return wanted

    assert run(source / "sigmoid.yaml")["best"]["solution"] == "3 * sigmoid(2 * x)"
    result, wanted = source / "sigmoid.h5", 3 / (1 + np.exp(-2 * rows[:, 0]))
    assert_close(check_exports(result), wanted)
    assert_close(sympy_values(result, "x", rows, program=program)[:, 0], wanted)
    assert f"    {skerry('export', result, '--to', 'latex', program=program).stdout}" in PAGE
    job = shutil.copy(source / "sigmoid.yaml", source / "registers.yaml")
    listing = run(job, "--set", "genome.type=linear")["best"]["solution"]
    assert "in float32" in listing and "sigmoid(" in listing
    check_exports(source / "registers.h5")


def check_problem(source):
    shown = run(source / "trap.yaml")
    assert shown["best"]["solution"] == [1] * 15
    assert (shown["stopped_by"], shown["details"]) == ("target", {"solved_blocks": 5})


def check_method(source):
    job = source / "truncation.yaml"
    shown = run(job)
    assert shown["best"]["fitness"] == 64
    run(job, "--force", "--set", "stop.generations=7")
    assert run(job, "--resume", ranks=2)["digest"] == shown["digest"]


@pytest.mark.slow
def test_the_examples_build_and_do_what_the_page_says(source):
    """One test for all three, so that they share one build."""
    settings = OTHER_BUILDS[0]
    built = make_other(settings).parent  # other tests need this build too
    shutil.copytree(built / "obj", source / "build" / "obj")
    shutil.copy2(built / "flags", source / "build")
    for rules in (source / "build").rglob("*.d"):
        rules.write_text(rules.read_text().replace(str(built), "build"))
    for name, _ in blocks("diff"):  # those objects may have been made since the change
        (source / name).touch()
    make(*settings.split(), "build/skerry", "build/tests/unit/test_function_table", cwd=source)
    check_function(source)
    check_problem(source)
    check_method(source)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not on the PATH")
def test_the_examples_compile_for_a_gpu(source):
    kernels = ["problems/trap/trap", "methods/truncation/truncation"]
    objects = [f"build/obj/src/{name}.cu.o" for name in kernels]
    make("CUDA=1", "CUDA_ARCHS=90", "WERROR=1", *objects, "build/obj/library.ptx", cwd=source)
    assert "skerry_sigmoid" in (source / "build/obj/library.ptx").read_text()


def test_the_page_quotes_the_examples_as_they_are():
    assert len(blocks("c")) == 2
    for name, quoted in blocks("c"):
        assert quoted in (ROOT / name).read_text(), name


def test_the_table_of_functions_takes_32_rows_and_no_more(source):
    def compile_with_rows(count):
        for row in range((source / TABLE).read_text().count("    X(SK_"), count):
            columns = "1, 1.0f, 0, a, a, SK_MONOTONIC, SK_NO_HELPER, SK_SLOPE(one)"
            insert(source / TABLE, f"    X(SK_F{row}, f{row}, {columns}) \\\n", "    /* A new row")
        command = ["cc", "-fsyntax-only", "-Isrc", "src/base/functions.c"]
        return subprocess.run(command, cwd=source, capture_output=True, text=True)

    assert compile_with_rows(32).returncode == 0
    assert "there may be 32 built-in functions" in compile_with_rows(33).stderr
