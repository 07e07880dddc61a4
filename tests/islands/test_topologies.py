"""The named topologies, and `skerry topology`."""

import json
import re
import subprocess

import h5py
import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from support.driver import ROOT, refusal, skerry, skip_unless_it_works, small_job


def described(*words):
    done = skerry("topology", *words, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def drawn(name, demes, *words):
    """The matrix of the edges in the DOT."""
    dot = skerry("topology", name, "--demes", demes, "--dot", *words).stdout
    matrix = np.zeros((demes, demes), bool)
    for a, b, both_ways in re.findall(r"(\d+) -> (\d+)( \[dir=none\])?;", dot):
        matrix[int(a), int(b)] = True
        matrix[int(b), int(a)] |= bool(both_ways)
    return matrix


def defined(name, demes, columns):
    a, b = np.indices((demes, demes))
    around = np.minimum((a - b) % demes, (b - a) % demes)
    across, down = abs(a % columns - b % columns), abs(a // columns - b // columns)
    wrapped = np.minimum(across, columns - across) + np.minimum(down, demes // columns - down)
    return (a != b) & {
        "none": False,
        "strip": abs(a - b) == 1,
        "loop": around == 1,
        "torus": wrapped == 1,
        "chain": b == a + 1,
        "one-way-chain": b == a + 1,
        "one-way-ring": b == (a + 1) % demes,
        "ring": around == 1,
        "ring+1+2": around <= 2,
        "ring+1+2+3": around <= 3,
        "cartwheel": (around == 1) | (abs(a - b) == demes // 2) & (np.minimum(a, b) < demes // 2),
        "lattice": across + down == 1,
        "hypercube": (a ^ b) & (a ^ b) - 1 == 0,
        "broadcast": a * b == 0,
        "fully-connected": True,
        "de-bruijn": (b - 4 * a) % demes < 4,
    }[name]


NAMES = """none strip loop torus chain one-way-chain one-way-ring ring ring+1+2 ring+1+2+3 cartwheel
    lattice hypercube broadcast fully-connected de-bruijn""".split()


@pytest.mark.parametrize(
    "name, edges, mean, diameter",
    [("strip", 11, 13 / 3, 11), ("loop", 12, 36 / 11, 6), ("torus", 24, 20 / 11, 3)],
)
def test_twelve_demes_give_lewis_s_table_11(name, edges, mean, diameter):
    shown = described(name, "--demes", 12)
    assert (shown["demes"], shown["edges"], shown["diameter"]) == (12, edges, diameter)
    assert shown["mean_distance"] == pytest.approx(mean)
    assert f"{mean:.3f}" in skerry("topology", name, "--demes", 12).stdout


@pytest.mark.parametrize("name", NAMES)
def test_a_topology_has_the_edges_and_distances_of_its_definition(name):
    for demes, columns in (2, 2), (3, 3), (15, 5), (16, 4):
        matrix = defined(name, demes, columns)
        np.testing.assert_equal(drawn(name, demes), matrix)
        steps = shortest_path(matrix, unweighted=True)
        paths = steps[np.isfinite(steps) & (steps > 0)]
        assert described(name, "--demes", demes) == {
            "demes": demes,
            "edges": (matrix | matrix.T).sum() // 2,
            "one_way_edges": (matrix & ~matrix.T).sum(),
            "mean_distance": pytest.approx(paths.mean()) if paths.size else None,
            "diameter": paths.max() if paths.size else None,
            "pairs_without_path": np.isinf(steps).sum(),
        }


def test_a_barabasi_albert_graph_has_its_degrees_and_follows_the_seed():
    matrix = drawn("barabasi-albert", 2000)
    np.testing.assert_equal(np.tril(matrix).sum(axis=1), [0, 1] + [2] * 1998)
    degrees = matrix.sum(axis=0)
    for degree in 2, 3, 4, 10:  # attaching uniformly would give 0.44, 0.30 and 0.04
        assert (degrees >= degree).mean() == pytest.approx(6 / degree / (degree + 1), abs=0.03)
    assert degrees.max() > 40
    assert (drawn("barabasi-albert", 30) != drawn("barabasi-albert", 30, "--seed", 2)).any()


@pytest.mark.parametrize("name", [*NAMES[4:], "barabasi-albert"])
def test_a_run_uses_the_edges_that_are_described(workspace, name):
    job = small_job(topology=name, demes=9)
    wanted = workspace.run(job)["digest"]
    with h5py.File(workspace.result) as result:
        edges = result["islands/edges"][:]
    np.testing.assert_equal(edges, np.argwhere(drawn(name, 9, "--seed", job["seed"])))
    if name in ("chain", "broadcast", "barabasi-albert"):
        assert workspace.run(job, ranks=4)["digest"] == wanted


def test_one_deme_has_no_edges():
    for name in [*NAMES, "barabasi-albert"]:
        shown = described(name, "--demes", 1)
        assert (shown["edges"], shown["mean_distance"], shown["diameter"]) == (0, 0, 0)


def test_files_shapes_and_ranks_are_described():
    assert described(ROOT / "topologies" / "hypercube-8.txt") == described("hypercube", "--demes=8")
    assert described("lattice", "--shape", "2x6")["diameter"] == 6
    assert described("torus", "--demes", 64, "--ranks", 16)["edges_between_ranks"] == 64


def test_a_file_with_the_name_of_a_topology_is_written_as_a_path(workspace):
    (workspace.folder / "ring").write_text("0 -> 5\n")
    workspace.run(small_job(topology="ring"))
    with h5py.File(workspace.result) as result:
        assert result["islands/edges"][0].tolist() == [0, 1]
    workspace.run(small_job(topology="./ring"))
    with h5py.File(workspace.result) as result:
        assert result["islands/edges"][:].tolist() == [[0, 5]]


def test_graphviz_draws_the_dot():
    skip_unless_it_works("dot", "-V")
    dot = skerry("topology", "cartwheel", "--demes", 8, "--ranks", 2, "--dot").stdout
    done = subprocess.run(["dot", "-Tsvg"], input=dot, capture_output=True, text=True, check=True)
    assert (done.stdout.count('class="edge"'), done.stderr) == (12, "")


@pytest.mark.parametrize(
    "words, message",
    [
        ("", "needs a name or a file"),
        ("tours --demes 4", "or one of none, strip, loop, torus"),
        ("torus", "--demes N"),
        ("torus --demes 0", "from 1 to 65536"),
        ("torus --demes 10 --shape 3x4", "is 12 demes, but --demes is 10"),
        ("torus --shape 3", "such as 3x4"),
        ("loop --shape 3x4", "for a torus or a lattice"),
        ("loop --demes 4 --ranks 5", "more than the 4 demes"),
        ("loop --demes 4 --json --dot", "not both"),
        ("fully-connected --demes 5000", "up to 4096 demes"),
        ("gone.txt", "gone.txt"),
    ],
)
def test_bad_usage_is_named(words, message):
    assert message in refusal(skerry("topology", *words.split()))
