"""make dist and make install, with the source gone afterwards."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support.driver import ENVIRONMENT, OTHER_BUILDS, ROOT, make, make_other, skerry, small_job

pytestmark = [pytest.mark.unsanitized, pytest.mark.slow]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    make("dist", f"BUILD={folder}")
    (tarball,) = folder.glob("*.tar.gz")
    subprocess.run(["tar", "-xf", tarball], cwd=folder, check=True)
    source = folder / tarball.name.removesuffix(".tar.gz")
    # It shares its objects with another test's build, which would hide a source that is missing.
    for path in ROOT.glob("src/**/*"):
        assert (source / path.relative_to(ROOT)).exists(), path
    make_other(OTHER_BUILDS[-1], "install", f"PREFIX={folder}/prefix", cwd=source)
    make_other(OTHER_BUILDS[-1], "install", "PREFIX=/usr", f"DESTDIR={folder}/staged", cwd=source)
    assert (folder / "staged/usr/lib/pkgconfig/skerry.pc").read_text().startswith("prefix=/usr\n")
    subprocess.run([sys.executable, "-E", folder / "staged/usr/bin/skerry-study", "-h"], check=True)
    make("uninstall", "PREFIX=/usr", f"DESTDIR={folder}/staged", cwd=source)
    assert all(path.is_dir() for path in (folder / "staged").rglob("*"))
    shutil.rmtree(source)
    return folder / "prefix"


def test_the_installed_program_runs_the_installed_examples(prefix, workspace):
    shared = prefix / "share" / "skerry"
    topology = f"islands.topology={shared}/topologies/hypercube-8.txt"
    job = (shared / "jobs" / "quickstart.yaml").read_text()
    installed = workspace.answer(job, "--set", topology, program=prefix / "bin" / "skerry", ranks=2)
    assert installed == workspace.answer(job, "--set", topology)


def test_skerry_slurm_is_installed(prefix):
    usage = subprocess.run([prefix / "bin" / "skerry-slurm"], capture_output=True, text=True)
    assert usage.returncode == 2 and "usage" in usage.stderr


def test_the_installed_tools_find_their_package_and_the_program(prefix, workspace):
    def tool(name, *words):
        command = [sys.executable, "-E", prefix / "bin" / f"skerry-{name}", *words]
        return subprocess.check_output(command, cwd=workspace.folder, text=True)

    example = prefix / "share" / "skerry" / "jobs" / "studies" / "example.yaml"
    assert f"{prefix}/bin/skerry run" in tool("study", "run", example, "--dry-run")
    workspace.run(small_job() | {"stop": {"generations": 30}})
    assert tool("report", workspace.result, "--csv", "-").startswith("result,generation,deme")


def test_the_man_page_has_every_option(prefix):
    page = (prefix / "share" / "man" / "man1" / "skerry.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+) ", skerry("--help").stdout, re.MULTILINE)
    helps = "".join(skerry(command, "--help").stdout for command in commands)
    assert set(re.findall(r"--\w+", page)) == set(re.findall(r"--\w+", helps)) - {"--help"}


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_a_program_builds_against_the_installed_library(prefix, workspace, linkage):
    query = ["pkg-config", "--cflags", "--libs", "skerry", *["--static"] * (linkage == "static")]
    environment = os.environ | {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    flags = subprocess.check_output(query, env=environment, text=True)
    flags = flags.replace("-lskerry", "-l:libskerry.a") if linkage == "static" else flags
    program = workspace.folder / "embed"
    compiler = os.environ.get("CC", "cc")
    subprocess.run(
        [compiler, ROOT / "tests/install/embed.c", *flags.split(), "-o", program], check=True
    )
    shown = workspace.run(small_job())
    paths = [workspace.folder / "job.yaml", workspace.folder / "embedded.h5"]
    version, digest, fitness, solution = skerry(
        *paths, program=program, ranks=2
    ).stdout.splitlines()
    assert (version, digest) == (shown["skerry_version"], shown["digest"])
    assert (float(fitness), solution) == (shown["best"]["fitness"], shown["best"]["solution"])
    refused = skerry(*paths, "seed=6", program=program, ranks=2).stdout
    assert refused.count("seed was 5, and is now 6") == 2


def test_the_examples_build_against_the_installed_headers_alone_and_run(prefix, workspace):
    folder = shutil.copytree(
        prefix / "share" / "skerry" / "examples", workspace.folder / "examples"
    )
    environment = ENVIRONMENT | {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig")}
    examples = ["plugin/tour.c", "embed/decay.c", *["cuda/valley.cu"] * bool(shutil.which("nvcc"))]
    for source in (folder / name for name in examples):
        text = source.read_text().replace("\\\n *", "")
        (command,) = re.findall(r"^ \*     ((?:nv)?cc .*)", text, re.MULTILINE)
        subprocess.run(command, shell=True, cwd=source.parent, env=environment, check=True)
    for job in (path for path in folder.glob("*/*.yaml") if list(path.parent.glob("*.so"))):
        assert "stopped by target" in skerry("run", job, cwd=folder).stdout
    beam = skerry(
        "run", folder / "command" / "beam.yaml", "--set", "stop.evaluations=3000", cwd=folder
    )
    assert '"aluminium"' in beam.stdout and "mass 29." in beam.stdout
    embed = folder / "embed"
    alone, together = (
        skerry("decay.yaml", f"{ranks}.h5", program=embed / "decay", ranks=ranks, cwd=embed).stdout
        for ranks in (1, 3)
    )
    assert alone == together and json.loads(alone.split(" ", 1)[1]) == pytest.approx(
        [3, 0.125], rel=1e-5
    )
