"""What the package imports, and how its commands start."""

import ast
import subprocess
import sys

import pytest
from support.driver import ROOT, small_job

pytestmark = pytest.mark.unsanitized


def imports_of(path):
    """Every part of the name of everything that a file imports, at any depth."""
    names = []
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names += [getattr(node, "module", None) or "", *(each.name for each in node.names)]
    return {part for name in names for part in name.split(".")}


def python(*words, **options):
    return subprocess.run([sys.executable, *words], capture_output=True, text=True, **options)


def test_the_product_imports_no_benchmark():
    files = list((ROOT / "tools" / "python" / "skerry").rglob("*.py"))
    assert files and not [path for path in files if "skerry_bench" in imports_of(path)]


def test_no_test_file_is_imported():
    files = list((ROOT / "tests").rglob("*.py"))
    tests = {path.stem for path in files if path.stem.startswith("test_")}
    assert tests and not [path for path in files if tests & imports_of(path)]


def test_reports_and_studies_need_neither_pandas_nor_scikit_learn():
    code = "import sys, skerry.report.figure_set, skerry.study.commands, skerry.study.report\n"
    done = python("-c", code + "print({'pandas', 'sklearn'} & set(sys.modules))")
    assert done.stdout == "set()\n", done.stderr


def test_the_speed_and_accuracy_benchmarks_start_with_numpy_and_h5py_alone():
    code = "import sys, skerry_bench.speed.cli, skerry_bench.accuracy.cli\n"
    code += "print({'pandas', 'sklearn', 'scipy', 'yaml', 'PIL'} & set(sys.modules))"
    done = python("-c", code, cwd=ROOT / "tools" / "bench")
    assert done.stdout == "set()\n", done.stderr


def test_the_scripts_find_the_package_that_lies_beside_them(workspace):
    workspace.run(small_job())
    done = python("-E", ROOT / "tools" / "skerry-report", workspace.result, "--csv", "-")
    assert done.stdout.startswith("result,generation,deme"), done.stderr


@pytest.mark.parametrize("name, words", [("report", "a.h5 -o r.html"), ("study", "report a.csv")])
def test_a_python_without_the_packages_gives_help_and_says_what_it_lacks(name, words):
    bare = ["-S", "-E", ROOT / "tools" / f"skerry-{name}"]
    assert python(*bare, "--help").stdout.startswith(f"usage: skerry-{name}")
    done = python(*bare, *words.split())
    assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert f"{sys.executable} lacks " in done.stderr and "pip install" in done.stderr
