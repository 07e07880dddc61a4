"""Fitness sharing, and the search that it guides."""

import itertools
import random

import h5py
import numpy as np
import pytest
from skerry_bench import store
from skerry_bench.speed import recheck_covers, table
from skerry_bench.speed.sharing import UNSOLVED
from support.covers import (
    EXAMPLES,
    MIXES,
    cover_text,
    grid_text,
    job_for,
    langford,
    mixed_job,
    queens,
    sudoku_grid,
)
from support.driver import ROOT, SHARED_DATA, compute_sanitizer, refusal

PLAIN = {"method": "plain"}
PUZZLES = SHARED_DATA / "sudoku"
needs_puzzles = pytest.mark.skipif(not PUZZLES.is_dir(), reason="Rogers's puzzles are not here")


def stored(workspace, name):
    with h5py.File(workspace.result) as result:
        return result[name][:]


def figure_1(species, updates):
    """Horn's algorithm, with every pair's overlap, in float64."""
    overlaps = np.array([[len(x & y) / len(x) for y in species] for x in species])
    proportions = np.full(len(species), 1 / len(species))
    for _ in range(updates):
        shared = 1 / (overlaps @ proportions)
        proportions *= shared / (proportions @ shared)
    return proportions


def assert_agrees_with_figure_1(workspace, species, generations):
    ours, wanted = stored(workspace, "demes/proportions")[0], figure_1(species, generations - 1)
    np.testing.assert_allclose(ours / ours.sum(), wanted, rtol=2e-4, atol=1e-12)
    assert wanted.max() > 20 * wanted.min()
    return wanted


def test_plain_sharing_of_a_sudoku_agrees_with_figure_1(workspace):
    def needs(r, c, v):
        return {("cell", r, c), ("row", r, v), ("column", c, v), ("box", r // 3, c // 3, v)}

    grid = np.array(sudoku_grid(3, 3, 0.35))
    taken = set().union(*(needs(r, c, v) for (r, c), v in np.ndenumerate(grid) if v))
    entries = itertools.product(range(9), range(9), range(1, 10))
    active = [entry for entry in entries if not needs(*entry) & taken]
    job = job_for(workspace, "sudoku", grid_text(grid), selection=PLAIN, stop={"generations": 200})
    shown = workspace.run(job)
    wanted = assert_agrees_with_figure_1(workspace, [needs(*entry) for entry in active], 200)
    ours, extracted = stored(workspace, "demes/proportions")[0], grid.copy()
    for at in np.lexsort((-np.arange(len(wanted)), ours)):
        extracted[active[at][:2]] = active[at][2]
    latest = recheck_covers.sudoku_violations(grid, extracted)
    assert stored(workspace, "fitness/mean")[-1, 0] == latest > 0
    assert shown["best"]["fitness"] == recheck_covers.sudoku_violations(
        grid, shown["best"]["solution"]
    )


def test_plain_sharing_of_uneven_sets_agrees_with_figure_1(workspace):
    draw = random.Random(1)
    sets = [set(draw.sample(range(20), draw.randint(1, 9))) for _ in range(70)]
    text = cover_text(range(20), sets)
    workspace.run(
        job_for(workspace, "exact-cover", text, selection=PLAIN, stop={"generations": 99})
    )
    assert_agrees_with_figure_1(workspace, sets, 99)


def test_demes_start_as_rogers_tried_and_then_at_random(workspace):
    job = job_for(workspace, "exact-cover", "a b c\na b\nb c\nb\n", selection=PLAIN)
    workspace.run(job | {"islands": {"demes": 5}, "stop": {"generations": 1}})
    starts, rivals = stored(workspace, "demes/proportions"), np.array([5, 5, 4])
    np.testing.assert_allclose(starts[:3], [[1, 1, 1], 1 / rivals, 1 - 1 / rivals], rtol=1e-6)
    assert len(set(starts[3:].flat)) == 6


@needs_puzzles
@pytest.mark.unsanitized
def test_plain_sharing_solves_the_28_small_puzzles_that_rogers_solved(workspace):
    small = [path for path in PUZZLES.glob("*.txt") if path.read_text().split()[0] == "9"]
    solved = [path for path in small if not UNSOLVED.match(path.stem)]
    assert len(solved) == 28
    for path in solved:
        job = job_for(workspace, "sudoku", path.read_text(), selection=PLAIN)
        grid = workspace.run(job)["best"]["solution"]
        assert recheck_covers.sudoku_violations(recheck_covers.read_clues(path), grid) == 0


@needs_puzzles
@pytest.mark.parametrize("name", ["sudokugeantG25_171Evil", "enjoysudoku225"])
def test_the_defaults_solve_giant_puzzles(workspace, name):
    path = PUZZLES / f"{name}.txt"
    best = workspace.run(job_for(workspace, "sudoku", path.read_text(), islands={"demes": 2}))[
        "best"
    ]
    clues = recheck_covers.read_clues(path)
    assert recheck_covers.sudoku_violations(clues, best["solution"]) == best["fitness"] == 0


@needs_puzzles
@pytest.mark.parametrize("name", ["16x16_1", "16x16_2"])
def test_rogerss_contradictory_puzzles_are_refused(workspace, name):
    job = job_for(workspace, "sudoku", (PUZZLES / f"{name}.txt").read_text())
    assert "two clues clash" in refusal(workspace.attempt(job))


def test_momentum_solves_in_fewer_generations(workspace):
    job = job_for(workspace, "sudoku", grid_text(sudoku_grid(3, 3, 0.42, 7)), selection=PLAIN)
    job["stop"] = {"target": 0, "generations": 20000}
    plain, fast = (workspace.run(job | {"genome": {"momentum": m}})["target_met"] for m in (0, 1))
    assert 4 * fast["generation"] < plain["generation"]


def test_the_k_best_fill_what_the_best_leave(workspace):
    job = job_for(workspace, "sudoku", grid_text(sudoku_grid(4, 4, 0.3)), stop={"generations": 30})
    found = []
    for k in (1, 2, 8):
        workspace.run(job | {"selection": PLAIN | {"k_best": k}})
        found.append(stored(workspace, "fitness/mean")[-1, 0])
    assert found[2] < min(found[:2])


def has_cover(required, sets):
    if not required:
        return True
    rarest = min(required, key=lambda item: sum(item in own for own in sets))
    return any(
        has_cover(required - own, [other for other in sets if not other & own])
        for own in sets
        if rarest in own
    )


SEARCHES = [{}, {"guided": False}, {"propagate": False}, {"matching": False, "k_best": 1}]


def test_the_search_finds_a_cover_or_refutes_it_as_a_plain_one_does(workspace):
    """Half are three-dimensional matchings, where the rule of matching applies."""
    outcomes = set()
    for seed in range(16):
        draw, optional = random.Random(seed), [] if seed % 2 else [21, 22, 23]
        if optional:
            sets = [{draw.randrange(21), *draw.sample(range(24), 3)} for _ in range(60)]
        else:
            sets = [{7 * kind + draw.randrange(7) for kind in range(3)} for _ in range(29)]
        text = cover_text(range(21), sets, optional)
        selection = SEARCHES[seed // 2 % 4] | {"settle": 1}
        islands = {"demes": 3, "interval": 1}
        shown = workspace.run(
            job_for(workspace, "exact-cover", text, selection=selection, islands=islands)
        )
        exists = has_cover(set(range(21)), sets)
        left = recheck_covers.cover_violations(
            workspace.folder / "instance", shown["best"]["solution"]
        )
        assert (left, shown["stopped_by"]) == (
            shown["best"]["fitness"],
            "target" if exists else "proof",
        )
        assert shown["details"]["solved"] == (left == 0) == exists != shown["details"]["impossible"]
        outcomes.add((seed % 2, exists))
    assert len(outcomes) == 4


def test_matching_sees_what_forcing_cannot(workspace):
    """Three workers share two jobs, and so on, though every item has two sets or more."""
    sets = [(w, j) for w in "abc" for j in "vw"] + [(w, j) for w in "de" for j in "xyz"]
    job = job_for(workspace, "exact-cover", cover_text("abcdevwxyz", sets), stop={"generations": 1})
    found = [workspace.run(job | {"selection": {"matching": on}}) for on in (True, False)]
    assert [shown["details"]["impossible"] for shown in found] == [1, 0]


def test_a_proof_ends_a_run_at_one_generation_however_it_is_resumed(workspace):
    job = mixed_job(workspace, "refuted") | {"stop": {"target": 0}}
    wanted = workspace.answer(job)
    assert (wanted["stopped_by"], wanted["met"]) == ("proof", None)
    cut = workspace.run(job | {"stop": {"target": 0, "generations": wanted["generations"] - 1}})
    assert "there is no solution" in cut["stderr"]
    assert workspace.answer(job, "--resume") == wanted
    assert "has finished" in workspace.run(job, "--resume")["stderr"]


def test_demes_commit_differently_and_donate_what_they_learn(workspace):
    job = job_for(workspace, "exact-cover", langford(9), selection={"settle": 1, "steps": 1024})
    learnt = {}
    for topology in ("none", "fully-connected"):
        islands = {"demes": 4, "interval": 20, "topology": topology}
        workspace.run(job | {"islands": islands, "stop": {"generations": 21}})
        learnt[topology] = stored(workspace, "demes/barred")
        assert len({marks.tobytes() for marks in stored(workspace, "demes/marks")}) == 4
    everyones = np.bitwise_and.reduce
    assert everyones(learnt["fully-connected"]).any() and not everyones(learnt["none"]).any()


@pytest.mark.parametrize(
    "text", [(EXAMPLES / "pentominoes.txt").read_text(), queens(12)], ids=["tiles", "queens"]
)
def test_the_defaults_solve_classic_covers(workspace, text):
    shown = workspace.run(job_for(workspace, "exact-cover", text, islands={"demes": 2}))
    sets = shown["best"]["solution"]
    assert recheck_covers.cover_violations(workspace.folder / "instance", sets) == 0
    assert len(sets) == 12 and " ".join(sets[0]) in shown["stdout"].splitlines()


# These only guard against change: a stored result must resume to the answer that it was bound for.
DIGESTS = {
    "sudoku": "3c8112605367a032",
    "restarts": "72f844216bc6d2f7",
    "nesting": "bf89c1d9a05262ba",
}


@pytest.mark.parametrize("mix", DIGESTS)
def test_ranks_threads_and_resuming_change_nothing(workspace, mix):
    job = mixed_job(workspace, mix)
    wanted = workspace.answer(job, "--threads", 1)
    assert wanted["digest"] == DIGESTS[mix]
    workspace.run(mixed_job(workspace, mix, 17), "--set", "islands.transfer=naive", ranks=2)
    assert workspace.answer(job, "--resume", "--threads", 3) == wanted


def test_ranks_beyond_the_demes_are_idle(workspace):
    job = mixed_job(workspace, "plain") | {"islands": {"demes": 1}}
    shown = workspace.run(job, ranks=2)
    assert "will be idle" in shown["stderr"] and shown["digest"] == workspace.run(job)["digest"]


@pytest.mark.unsanitized
def test_other_compilers_give_the_same_answer(workspace, other_build):
    for mix in ("sudoku", "nesting"):
        job = mixed_job(workspace, mix)
        assert workspace.answer(job, program=other_build) == workspace.answer(job)


def test_the_stored_table_is_that_of_the_stored_runs():
    (path,) = (ROOT / "results").glob("*-sharing.json")
    assert table.markdown(store.load(path)) == path.with_suffix(".md").read_text()


CUDA = ["--set", "backend=cuda"]


@pytest.mark.gpu
@pytest.mark.parametrize("mix", MIXES)
def test_a_run_that_changes_engines_gives_the_cpus_answer(workspace, mix):
    wanted = workspace.answer(mixed_job(workspace, mix, 300))
    workspace.run(mixed_job(workspace, mix, 25), *CUDA, ranks=2 if mix == "restarts" else None)
    workspace.run(mixed_job(workspace, mix, 32), "--resume")
    assert workspace.answer(mixed_job(workspace, mix, 300), "--resume", *CUDA) == wanted


@pytest.mark.gpu
@pytest.mark.parametrize(
    "name, backend", [("blank", "cpu"), ("tiles", "cpu"), ("giant", "cuda"), ("circles", "cuda")]
)
def test_a_search_for_a_cover_gets_the_cpu_and_sharing_the_gpu(workspace, name, backend):
    kind, text, selection = LARGE[name]
    job = job_for(workspace, kind, text, selection=selection, stop={"generations": 2})
    assert workspace.run(job | {"backend": "auto"})["backend"] == backend


LARGE = {
    "blank": ("sudoku", "25\n0\n", {}),
    "full": ("sudoku", grid_text(sudoku_grid(2, 2, 1)), {}),
    "giant": ("sudoku", grid_text(sudoku_grid(8, 8, 0.5)), PLAIN),
    "tiles": ("exact-cover", (EXAMPLES / "pentominoes.txt").read_text(), {}),
    "circles": ("nesting", (EXAMPLES / "circles.txt").read_text(), {"settle": 2}),
}


@pytest.mark.gpu
@pytest.mark.parametrize("name", LARGE)
def test_cpu_and_gpu_agree_on_other_shapes(workspace, name):
    kind, text, selection = LARGE[name]
    job = job_for(workspace, kind, text, selection=selection, stop={"generations": 120})
    assert workspace.answer(job, *CUDA) == workspace.answer(job)


@pytest.mark.gpu
@pytest.mark.parametrize("mix", ["sudoku", "restarts", "nesting"])
def test_runs_are_clean_under_compute_sanitizer(workspace, mix):
    job = mixed_job(workspace, mix, 12)
    shown = workspace.run(job, *CUDA, wrapper=compute_sanitizer("memcheck"))
    assert "0 errors" in shown["stdout"] and shown["digest"] == workspace.run(job)["digest"]
