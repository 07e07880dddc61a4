"""skerry-bench, and the program that measures the ceilings."""

import json
import shutil
import subprocess
import sys

import h5py
import numpy as np
import pytest
from skerry import SkerryError
from skerry_bench import machine
from skerry_bench.program import Skerry, function_shares, time_shares
from skerry_bench.speed import fitting, rows, sweeps, table
from skerry_bench.speed.context import Context
from skerry_bench.speed.workloads import require_one_digest
from support.driver import BUILD, ROOT, SKERRY, skerry

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]
TWO_POINTS = ["--backend", "cpu", "--points", "tree-wide", "tree-small", "--seeds", "1"]


def bench(*words):
    return skerry(ROOT / "tools" / "bench" / "skerry-bench", *words, program=sys.executable)


def skerry_that_refuses(word, folder):
    path = folder / "fussy"
    path.write_text(
        f'#!/bin/sh\ncase "$*" in *{word}*) echo refused >&2; exit 2;; esac\nexec "{SKERRY}" "$@"\n'
    )
    path.chmod(0o755)
    return path


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """Its first point fails."""
    folder = tmp_path_factory.mktemp("bench")
    program = skerry_that_refuses("tree-wide", folder)
    return bench(folder / "out.json", *TWO_POINTS, "--skerry", program), folder / "out.json"


def test_a_failed_point_is_reported_and_the_others_are_kept(first_run, workspace):
    done, path = first_run
    assert done.returncode == 1 and "tree-wide on cpu failed: refused" in done.stderr
    entries = json.loads(path.read_text())
    assert list(entries) == ["machine", "commands", "tree-small on cpu"]
    (run,) = entries["tree-small on cpu"]["seeds"]
    shown = workspace.run((ROOT / "jobs/bench/tree-small.yaml").read_text())
    assert run["digest"] == shown["digest"]
    giga_gpops = run["giga_gpops_per_second"] * run["ms_per_generation"] * 50 / 1e3
    assert giga_gpops == pytest.approx(shown["gp_ops"] / 1e9, rel=0.01)
    assert "| `tree-small` | exact |" in path.with_suffix(".md").read_text()
    assert "/" not in entries["commands"][0]["command"]


def test_finished_points_are_skipped(first_run, tmp_path):
    entries = json.loads(first_run[1].read_text())
    entries["tree-wide on cpu"] = entries["tree-small on cpu"]
    path = tmp_path / "out.json"
    path.write_text(json.dumps(entries))
    done = bench(path, *TWO_POINTS, "--skerry", skerry_that_refuses("seed=", tmp_path))
    assert done.returncode == 0, done.stderr
    assert json.loads(path.read_text()) == entries


def test_in_a_folder_another_build_starts_afresh_and_the_same_one_goes_on(tmp_path):
    folder = tmp_path / "results"
    folder.mkdir()
    bench(folder, *TWO_POINTS, "--skerry", skerry_that_refuses("tree-wide", tmp_path))
    (path,) = folder.glob("*.json")
    first = path.read_text()
    assert "refused" in bench(folder, *TWO_POINTS, "--skerry", tmp_path / "fussy").stderr
    assert path.read_text() == first
    bench(folder, *TWO_POINTS, "--skerry", skerry_that_refuses("-wide", tmp_path))
    assert path.with_suffix(".previous.json").read_text() == first
    assert json.loads(path.read_text())["build"] != json.loads(first)["build"]


def test_the_json_alone_gives_the_table_and_the_plot(first_run, tmp_path):
    pytest.importorskip("matplotlib")
    path = shutil.copy(first_run[1], tmp_path)
    assert bench(path, "--redraw", "--skerry", tmp_path / "absent").returncode == 0
    assert (tmp_path / "out.md").read_text() == first_run[1].with_suffix(".md").read_text()
    assert (tmp_path / "out.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    "text, complaint",
    [
        ('{"machine": {"cpu": "Z80"}}', "Z80"),
        ('{"tree-wide on cuda": {"seeds": []}}', "Name another file"),
        ("[1]", "not a file of skerry-bench"),
        ("{", "not JSON"),
    ],
)
def test_a_file_from_other_hardware_or_programs_is_left_alone(tmp_path, text, complaint):
    path = tmp_path / "out.json"
    path.write_text(text)
    done = bench(path, *TWO_POINTS, "--skerry", SKERRY)
    assert done.returncode == 1 and complaint in done.stderr and "Traceback" not in done.stderr
    assert path.read_text() == text


def test_the_time_to_an_earlier_error_is_measured_on_a_table(tmp_path):
    fitting.write_table(tmp_path / "law.npy", 100)
    words = [tmp_path / "out.json", "--parts", "sooner", "--backend", "cpu", "--seeds", "1"]
    words += ["--skerry", SKERRY, "--seconds", "0.3", "--tables", tmp_path / "law.npy"]
    assert "--earlier" in bench(*words).stderr
    assert bench(*words, "--earlier", SKERRY).returncode == 0
    run = json.loads(words[0].read_text())["sooner, law, seed 1 on cpu"]
    assert 0 < run["earlier_mse"] < np.load(tmp_path / "law.npy")[:, -1].var()
    assert (run["seconds"] is None) == (run["mse"] > 1.001 * run["earlier_mse"])


def test_a_run_that_never_has_the_earlier_error_counts_as_the_limit():
    assert fitting.seconds_to(0.5, np.array([1, 2, 3]), np.array([0.9, 0.5, 0.1])) == 2
    run = {"limit": 8, "earlier_mse": 1, "earlier_seconds": 2, "mse": 1}
    entries = {
        "sooner, a on cpu": run | {"seconds": 0.5},
        "sooner, b on cpu": run | {"seconds": None},
    }
    text = fitting.sooner(entries, "cpu")
    assert "4.0 times sooner than the limit, and 1.0 times" in text and "1 of 2 runs" in text


def test_fits_rates_agree_with_its_population():
    context = Context(Skerry(SKERRY), ROOT, "cpu", [], 1, 1, {})
    run = fitting.measure_rate(
        context, 100, ["islands.demes=8", "islands.size=16", "stop={generations: 5}"]
    )
    assert (run["individuals"], run["generations"]) == (8 * 16, 5)
    assert run["millions_per_second"] * run["ms_per_generation"] == pytest.approx(0.128, rel=0.01)


def test_peers_get_the_rows_that_skerry_generates(workspace):
    yaml = pytest.importorskip("yaml")
    settings = ["seed=7", "stop.generations=3", "backend=cpu"]
    job = yaml.safe_load(Skerry(SKERRY).check("tree-small", settings))
    np.save(workspace.folder / "rows.npy", np.column_stack(rows.generate(job["problem"], 7)))
    job["problem"] = {"data": "rows.npy", "test": 0, "standardize": False}
    assert workspace.run(job)["digest"] == Skerry(SKERRY).run("tree-small", settings)["digest"]


def test_operon_counts_each_tree_that_it_scores():
    yaml = pytest.importorskip("yaml")
    pytest.importorskip("pyoperon")
    from skerry_bench.speed import operon_peer

    job = yaml.safe_load(Skerry(SKERRY).check("tree-small", ["islands.size=16"]))
    sizes = []
    operon_peer.search(job | {"stop": {"generations": 3}}, 1, sizes)
    assert len(sizes) == pytest.approx(3 * 8 * 16, abs=3) and max(sizes) <= 64


def test_peak_memory_is_skerrys_and_not_the_tools():
    ballast = np.ones(300 * 2**20, np.uint8)
    settings = ["backend=cpu", "stop.generations=1"]
    run = Skerry(SKERRY).run("tree-small", settings, with_memory=True)
    assert 0 < run["engine_mib"] < run["host_mib"] < ballast.nbytes / 2**20


def test_shares_are_of_the_functions_alone():
    add, div, sin, first_input = 0x7F800000, 0x7F800003, 0x7F80000D, 0xFF800000
    genes = np.array([first_input, first_input + 3, div, sin, sin, 3, add, 0], np.uint32)
    assert function_shares(genes, True) == {"division_share": 0.25, "wave_share": 0.5}


def test_a_cliff_is_judged_by_the_work_done_between_near_points():
    def point(work, ms):
        return {"giga_gpops": work, "ms_per_generation": ms, "engine_mib": 1, "host_mib": 1}

    points = {10: point(1, 1), 100: point(20, 21), 1000: point(200, 220.5)}
    assert sweeps.worst_growth(points, "ms_per_generation")[0] == pytest.approx(1.05)
    assert sweeps.worst_growth(points, "engine_mib")[0] == pytest.approx(0.1)
    entries = {"rows=100 on cpu": point(1, 1), "rows=1000 on cpu": point(10, 12)}
    assert "| 1.20 (100 to 1,000) |" in table.cliffs(entries, "cpu")
    assert "missed" in table.cliffs(entries, "cpu")


def test_the_table_gives_ratios_and_marks_small_trees():
    def entry(rate, size):
        run = {"giga_gpops_per_second": rate, "ms_per_generation": 2, "mean_size": size}
        return {"median_giga_gpops_per_second": rate, "seeds": [run]}

    entries = {
        "tree-wide on cuda": entry(4000, 24.9),
        "tree-wide by evogp": entry(200, 25),
        "ceilings on cuda": {"giga_fp32_lanes_per_second": 32000},
    }
    text = table.markdown(entries)
    assert "| 24.9 † |" in text and "| 25 |" in text and "| 12.5% | 20 |" in text


def test_unequal_digests_are_a_failure():
    with pytest.raises(SkerryError, match="threads changed the digest: a, b"):
        require_one_digest([{"digest": "a"}, {"digest": "b"}], "threads")


def test_files_are_named_for_the_gpu():
    gpus = ["NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-40GB", "NVIDIA GeForce RTX 4090", None]
    assert [machine.short_name(gpu) for gpu in gpus] == ["h100", "a100", "rtx-4090", "cpu"]


def test_the_ceilings_program_measures_the_cpu_and_refuses_bad_counts():
    program = BUILD / "skerry-ceilings"
    answer = json.loads(subprocess.check_output([program, "cpu", "1"]))
    assert list(answer) == [table.LANES]
    for count in ("0", "two", "99999"):
        done = skerry("cpu", count, program=program)
        assert done.returncode == 2 and "usage" in done.stderr


def test_the_scoring_program_scores_the_same_generation_each_time_and_refuses_bad_ways():
    def scoring(ways):
        words = [ROOT / "jobs" / "bench" / "tmbl-long.yaml", 3, ways, "backend=cpu"]
        words += ["problem.rows=1500", "genome.iterations=2", "islands.demes=2"]
        return skerry(*words, program=BUILD / "skerry-scoring")

    first, second = map(json.loads, scoring("interpret,interpret").stdout.splitlines())
    assert first["digest"] == second["digest"] and first["gp_ops"] == second["gp_ops"]
    assert first["gp_ops"] > 0 and first["gp_ops"] % (1500 * 2) == 0
    assert "needs a GPU" in scoring("compile:2").stderr
    assert "is not interpret, compile:T" in scoring("compile").stderr


def test_the_stored_results_of_compiling_give_their_tables():
    (stored,) = (ROOT / "results").glob("*-compiling.json")
    text = table.markdown(json.loads(stored.read_text()))
    assert "## Overlap" in text and text == stored.with_suffix(".md").read_text()


def test_the_gpu_is_busy_in_its_own_spans_but_for_copies(tmp_path):
    seconds = {"breed": 2, "score": 5, "copy": 1, "donate": 0.1, "receive": 0.2, "record": 0.3}
    seconds |= {"wait": 1}
    with h5py.File(tmp_path / "out.h5", "w") as result:
        result.create_group("seconds").attrs["evolve"] = 10
        result["timeline/kinds"] = list(seconds)
        result["timeline/seconds"] = [list(seconds.values())]
        result["timeline/kind"] = list(range(len(seconds)))
        result["timeline/on_device"] = [int(kind != "wait") for kind in seconds]
        shares = time_shares(result)
    wanted = {"scoring": 0.5, "transfer": 0.03, "record": 0.03, "busy": 0.76}
    assert shares == {f"{name}_share": share for name, share in wanted.items()}
