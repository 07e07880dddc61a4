"""skerry-study's run, status and merge, with the real program."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import h5py
import pytest
from skerry.reader.file import ResultFile
from skerry.study import record, slurm
from support.driver import ENVIRONMENT, IS_OPEN_MPI, ROOT, SKERRY, skerry, wait_until
from support.editing import edited
from support.made_up import make_up, resume
from support.studies import TOOL, rows_of, study

pytestmark = pytest.mark.unsanitized


def runs_made(done):
    return [line.split("] ")[1].split(": ")[0] for line in done.err.splitlines() if ": [" in line]


def commands_in(done):
    assert done.status == 0, done.err
    return [shlex.split(line) for line in done.out.splitlines() if " run " in line]


def script(name, text):
    path = Path(name).absolute()
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def spy(text):
    """A program that does `text` and then what Skerry does."""
    return ["--skerry", script("spy", f'{text}\nexec {SKERRY} "$@"')]


def test_the_example_runs_and_reports(tool):
    example = (ROOT / "jobs/studies/example.yaml").read_text().replace("seeds: 6", "seeds: 1")
    done = tool("run", study(example.replace("../", f"{ROOT}/jobs/"), job=""))
    assert done.status == 0 and "Digests agree: 4 runs, in 2 groups" in done.err
    assert not list(Path().rglob("*.h5"))
    report = tool("report", "s.study").out
    assert "### Strong scaling" in report and "### Time to target" in report
    assert report == tool("report", "s.study/runs.csv").out == tool("report", "s.yaml").out


def test_every_shipped_study_is_sound(tool):
    studies = [path for path in ROOT.glob("jobs/studies/*.yaml") if "\nsweep:" in path.read_text()]
    assert studies
    for path in studies:
        done = tool("run", path, "--dry-run")
        assert done.status == 0 and "--set seed=1" in done.out, done.err


def test_a_row_has_what_a_direct_run_gives(tool):
    text = "set: {stop.target: 1e9}\nsweep: {seeds: [7], ranks: 2, demes_per_rank: 3, math: exact}"
    assert tool("run", study(text)).status == 0
    (row,) = rows_of()
    settings = ["--set", "seed=7", "--set", "islands.demes=6", "--set", "stop.target=1e9"]
    skerry("run", "job.yaml", *settings)
    shown = json.loads(skerry("show", "job.h5", "--json").stdout)
    assert (row["digest"], row["demes"], row["ranks"]) == (shown["digest"], "6", "2")
    assert (row["math"], row["target"], row["target_generation"]) == ("exact", "1e9", "1")
    wanted = {key: shown[key] for key in ("generations", "evaluations", "gp_ops", "mean_size")}
    wanted |= {"fitness": shown["best"]["fitness"], "test_score": shown["test"]["r2"]}
    assert {key: float(row[key]) for key in wanted} == wanted
    with h5py.File(Path("s.study", row["machine"], "runs", f"{row['run']}.h5")) as result:
        evolve, kinds = result["seconds"].attrs["evolve"], list(result["timeline/kinds"].asstr())
        spent = dict(zip(kinds, result["timeline/seconds"][:].sum(axis=0), strict=True))
    transfers = spent["donate"] + spent["receive"] + spent["copy"]
    assert [float(row[key]) for key in ("seconds_evolve", "wait_share", "transfer_share")] == (
        pytest.approx([evolve, spent["wait"] / 2 / evolve, transfers / 2 / evolve], abs=1e-6)
    )


def test_the_shares_of_a_resumed_run_are_those_of_its_last_start(tmp_path):
    with edited(make_up(tmp_path / "out.h5", latency=0.006)) as result:
        once = record.measure(ResultFile(result, "out.h5", ""))
        resume(result)
        twice = record.measure(ResultFile(result, "out.h5", ""))
    assert float(twice["seconds_evolve"]) == pytest.approx(2 * float(once["seconds_evolve"]))
    assert twice["wait_share"] == once["wait_share"] and 0.45 < float(once["wait_share"]) < 0.5


def test_an_extended_study_runs_only_its_new_points(tool):
    assert len(runs_made(tool("run", study("sweep: {seeds: 2}")))) == 2
    before = rows_of()
    assert runs_made(tool("run", "s.yaml")) == [] and rows_of() == before
    made = runs_made(tool("run", study("sweep: {seeds: 2, islands.topology: [torus, loop]}")))
    assert [run.split()[0] for run in made] == ["islands.topology=loop"] * 2
    assert rows_of()[:2] == [row | {"islands.topology": "torus"} for row in before]


@pytest.mark.parametrize(
    "file, old, new, again",
    [
        ("job.yaml", "size: 16", "size: 17", True),
        ("edges.txt", "2 3", "1 3", True),
        ("s.yaml", "A: 1", "A: 2", True),
        ("spy", "# 1", "# 2", True),
        ("job.yaml", "backend: cpu", "backend: 'cpu'  # the same\nmath: exact", False),
        ("s.yaml", "edges.txt", "copy.txt", False),
    ],
)
def test_an_edit_runs_again_only_if_it_could_change_a_run(tool, file, old, new, again):
    for name in ("edges.txt", "copy.txt"):
        Path(name).write_text("0 1\n2 3\n")
    words = [study("set: {islands.topology: edges.txt}\nenvironment: {A: 1}"), *spy("# 1")]
    tool("run", *words)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    done = tool("run", *words)
    assert len(runs_made(done)) == again and len(rows_of()) == 1
    assert ("leaving out 1 finished run" in done.err) == again


def test_the_rows_of_earlier_builds_are_kept_and_can_be_reported(tool):
    tool("run", study(""), *spy("# 1"))
    first = rows_of()
    for verb in (["status"], ["run", "--dry-run"], ["run"]):
        assert not Path("s.study/earlier.csv").exists()
        said = tool(*verb, "s.yaml", *spy("# 2")).err
        assert "leaving out 1 finished run" in said and "s.study/earlier.csv" in said
    second = rows_of()
    tool("run", "s.yaml", *spy("# 3"), "--budget", "0.000001s")
    assert rows_of() == [] and rows_of("s.study/earlier.csv") == first + second
    assert all("earlier.csv" in tool(verb, "s.study").err for verb in ("status", "report"))
    assert tool("report", "s.study", "s.study/earlier.csv").out.count(", set-up h") == 2
    assert runs_made(tool("run", "s.yaml", *spy("# 1"))) == []
    assert (rows_of(), rows_of("s.study/earlier.csv")) == (first, second)


def test_data_that_changes_during_a_study_fails_its_runs(tool):
    Path("edges.txt").write_text("0 1\n2 3\n")
    meddler = spy('case "$*" in *seed=2*) echo 1 2 >>edges.txt;; esac')
    done = tool("run", study("set: {islands.topology: edges.txt}\nsweep: {seeds: 2}"), *meddler)
    assert done.status == 1 and "the data or the program changed" in done.err
    assert [row["status"] for row in rows_of()] == ["finished", "failed"]


def test_values_reach_skerry_as_they_were_written(tool):
    text = """\
set:
  stop.target: 1e-9
  islands.size: 010
  islands.migrants: 10%
  selection.replacement: no
  problem.test: ~
  problem.loss: min(abs(error), 1)
sweep:
  genome.max_nodes: 0020
  genome:
    - functions:
        - add
        - own: max(a, b)
"""
    done = tool("run", study(text), "--dry-run", *spy('printf "%s\\n" "$@" >>words'))
    assert done.status == 0, done.err
    assert [word for word in Path("words").read_text().splitlines() if "=" in word][-8:] == [
        'genome={functions: [add, {own: "max(a, b)"}]}',
        *("stop.target=1e-9", "islands.size=010", "islands.migrants=10%"),
        *("selection.replacement=no", "problem.test=null", 'problem.loss="min(abs(error), 1)"'),
        "genome.max_nodes=0020",
    ]


def test_an_inline_job_finds_its_data_beside_the_study(tool):
    Path("inner").mkdir()
    Path("inner/t.csv").write_text("x,y\n" + "".join(f"{x / 2},{x * x}\n" for x in range(30)))
    Path("inner/s.yaml").write_text(
        "job:\n  seed: 9\n  problem: {data: t.csv}\n  islands: {demes: 1, size: 8}\n"
        "  stop: {generations: 1}\n"
    )
    assert tool("run", "inner/s.yaml").status == 0
    assert [(row["seed"], row["status"]) for row in rows_of()] == [("9", "finished")]


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("swep: {}", "s.yaml:2: swep: unknown key; the nearest is 'sweep'"),
        ("sweep:\n  rank: [1]", "s.yaml:3: sweep.rank: unknown key; the nearest is 'ranks'"),
        ("sweep:\n  seed: [1]", "s.yaml:3: sweep.seed: unknown key; the nearest is 'seeds'"),
        ("sweep:\n  islands.sise: [8]", ":3: sweep.islands.sise: unknown key; the nearest is 'siz"),
        ("set:\n  islands:\n    sise: 8", "s.yaml:4: set.islands.sise: unknown key"),
        ("slurm:\n  acount: a", "s.yaml:3: slurm.acount: unknown key; the nearest is 'account'"),
        ("sweep:\n  ranks: 1\n  ranks: 2", ":4: sweep.ranks: repeated key; it is also on line 3"),
        ("sweep:\n  islands.size:\n  - 8\n  - big", "s.yaml:5: sweep.islands.size: "),
        (
            "set: {islands.weights: [1, 2]}\nsweep: {ranks: [2, 3]}",
            "or `measured` (at ranks=3 threads=1)",
        ),
        ("sweep: {ranks: [0]}", "must be a whole number from 1"),
        ("sweep: {threads: 1025}", "must be a whole number from 1 to 1024"),
        ("sweep: {ranks: []}", "needs at least one value"),
        ("sweep: {seeds: [1, 01]}", "01 is listed twice"),
        ("sweep: {seeds: 2000, repeats: 2000}", "this makes 4,000,000 runs"),
        ("sweep: {islands: {size: [8]}}", "name an inner key with dots"),
        ("sweep: {islands.topology: [torus, null]}", "these points have the same job"),
        ("sweep: {demes_per_rank: 1, islands.demes: 2}", "demes_per_rank sets this"),
        ("scaling: weak", "a weak study has demes_per_rank"),
        ("set: {ranks: 2}", "this belongs under sweep"),
        ("set: {math: fast}\nsweep: {math: exact}", "also swept, on line 3"),
        ("launcher: --bind-to core\nsweep: {threads: 2}", "all of a rank's threads to one core"),
        ("launcher: -np 2\nsweep: {ranks: [1, 2]}", "-np would override the study's ranks"),
        ("launcher: no-such-launcher", "there is no program no-such-launcher"),
        ("environment: {A B: 1}", "a variable's name"),
        ("slurm: {time: soon}", "must be a time such as"),
        ("slurm: {options: [-N 2]}", "write each as --name or --name=value"),
        ("sweep: [1,\nkeep: 2", "s.yaml:3: not valid YAML"),
        ("set: &loop {a: *loop}", "nested too deep"),
    ],
)
def test_a_bad_study_gets_one_message_and_nothing_runs(tool, text, wanted):
    done = tool("run", study(text))
    assert (done.status, done.out, done.err.count("\n")) == (2, "", 1)
    assert wanted in done.err and not Path("s.study").exists()


@pytest.mark.parametrize(
    "line, wanted",
    [
        ("run none.yaml", "none.yaml: No such file"),
        ("run job.yaml", "job.yaml is a job; a study names one"),
        ("run s.yaml --budget 5", "must be a time such as 90s"),
        ("run s.yaml --machine a/b", "use only letters"),
        ("run s.yaml --skerry none", "there is no program none"),
        ("run s.yaml --skerry true", "true is not Skerry"),
        ("status .", "is not the folder of a study"),
        ("report s.yaml", "there is no s.study here"),
        ("merge . -o job.yaml", "name a file that ends in .csv"),
    ],
)
def test_bad_usage_gets_one_message(tool, line, wanted):
    study("")
    done = tool(*line.split())
    assert (done.status, done.err.count("\n")) == (2, 1) and wanted in done.err


def test_every_point_takes_a_turn_before_any_takes_another(tool):
    text = "sweep: {seeds: [5, 3], repeats: 2, islands.size: [8, 9, 10, 11, 12, 13]}"
    done = tool("run", study(text), "--dry-run")
    lines = [line.split() for line in done.out.splitlines() if line.startswith("#")]
    turns = [lines[start : start + 6] for start in range(0, 24, 6)]
    assert [{tuple(line[-2:]) for line in turn} for turn in turns] == [
        {(f"seed={seed}", f"repeat={repeat}")} for repeat in (1, 2) for seed in (5, 3)
    ]
    orders = {tuple(line[1] for line in turn) for turn in turns}
    assert len(orders) == 4 and all(len(set(order)) == 6 for order in orders)
    assert tool("run", "s.yaml", "--dry-run") == done and not Path("s.study").exists()


@pytest.mark.parametrize(
    "text, wanted",
    [
        ("", "mpirun --bind-to none --oversubscribe -n 2"),
        ("environment: {A: b}", "mpirun --bind-to none --oversubscribe -x A -n 2"),
        ("launcher: --map-by slot:PE={threads}", "mpirun --oversubscribe -n 2 --map-by slot:PE=3"),
        ("launcher: env RANKS={ranks}", "env RANKS=2"),
    ],
)
def test_the_launcher_has_defaults_that_the_file_overrides(tool, text, wanted):
    if not IS_OPEN_MPI:
        wanted = wanted.replace("--oversubscribe", "").replace("-x A", "")
    (words,) = commands_in(
        tool("run", study(text + "\nsweep: {ranks: 2, threads: 3}"), "--dry-run")
    )
    assert words[: words.index(str(SKERRY))] == wanted.split()


def test_a_run_on_other_ranks_than_were_planned_fails(tool):
    done = tool("run", study("launcher: env N={ranks}\nsweep: {ranks: [1, 2]}"))
    assert done.status == 1
    assert [row["error"] for row in rows_of()] == [
        "",
        "it ran on 1 rank, and not 2; check the launcher",
    ]


def test_too_few_cores_get_a_warning(tool):
    done = tool("run", study("sweep: {threads: [1, 1000]}"), "--dry-run")
    assert "too few cores" in done.err and "ranks x threads is 1 x 1000." in done.err


def test_a_failure_is_shown_with_its_log_and_is_retried(tool):
    Path("broken").touch()
    words = [
        study("sweep: {seeds: 3}\nenvironment: {NEWS: disk on fire}"),
        *spy('case "$*" in *seed=2*) [ -e broken ] && echo "$NEWS" && exit 3;; esac'),
    ]
    assert tool("run", *words).status == 1
    assert [row["status"] for row in rows_of()] == ["finished", "failed", "finished"]
    shown = tool("status", *words)
    assert shown.status == 1 and "3 runs: 2 finished, 1 failed" in shown.out
    assert "seed=2 repeat=1: it ended with exit status 3" in shown.out
    assert "\n    disk on fire\n" in shown.out and shown == tool("status", "s.study")
    assert "the 1 run that failed" in tool("report", "s.study/runs.csv").out
    tool("merge", "s.study", "-o", "all.csv")
    Path("broken").unlink()
    done = tool("run", *words)
    assert (done.status, runs_made(done)) == (0, ["ranks=1 threads=1 seed=2 repeat=1"])
    tool("merge", "s.study", "-o", "all.csv")
    assert [row["status"] for row in rows_of("all.csv")] == ["finished"] * 3


def test_a_study_may_have_any_name(tool):
    name = os.fsdecode(b"-n\xff")
    Path(study("")).rename(f"{name}.yaml")
    command = [sys.executable, TOOL, "run", f"./{name}.yaml", "--skerry", SKERRY]
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert [row["study"] for row in rows_of(f"{name}.study/runs.csv")] == ["'-n\\xff"]


def test_a_record_or_a_plan_of_the_wrong_shape_is_made_again(tool):
    tool("run", study(""))
    (kept,), (plan,) = (list(Path().rglob(f"*.{end}")) for end in ("json", "plan"))
    (entry,), measured = json.loads(plan.read_text()), json.loads(kept.read_text())
    for wrong in ([1], "x", {"status": "finished"}, measured | {"gp_ops": 1}):
        kept.write_text(json.dumps(wrong))
        assert "1 to do" in tool("status", "s.study").out
    for wrong in ([], {}, 1, [entry | {"values": []}], [entry | {"facts": {}}]):
        plan.write_text(json.dumps(wrong))
        done = tool("status", "s.study")
        assert done.status == 2 and "is damaged" in done.err
    assert len(runs_made(tool("run", "s.yaml"))) == 1


def test_no_run_starts_once_the_budget_is_spent(tool):
    done = tool("run", study("sweep: {seeds: 2}"), "--budget", "0.000001s")
    assert done.status == 0 and "with 2 runs left" in done.err and rows_of() == []
    assert "2 runs: 2 to do" in tool("status", "s.yaml").out
    assert "lacks 2 runs" in tool("merge", "s.study").err


def test_ctrl_c_ends_the_run_under_way_and_keeps_the_rest(tool):
    """As on a login node, the tool can import neither SciPy nor matplotlib."""
    Path("absent").mkdir()
    for package in ("scipy", "matplotlib"):
        Path("absent", f"{package}.py").write_text("raise ImportError")
    hang = 'case "$*" in *seed=2*) [ -e pid ] || { echo $$ >pid; exec sleep 100; };; esac'
    words = [study("sweep: {seeds: 2}"), *spy(hang)]
    with subprocess.Popen(
        ["env", "--default-signal=INT", sys.executable, TOOL, "run", *words],
        env=ENVIRONMENT | {"PYTHONPATH": "absent"},
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        wait_until(lambda: process.poll() or Path("pid").exists() and Path("pid").read_text())
        rival = tool("run", *words)
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().endswith("interrupted; the same command goes on from here\n")
    assert rival.status == 2 and "another skerry-study is running" in rival.err
    assert process.returncode == 1 and not Path("/proc", Path("pid").read_text().strip()).exists()
    assert [row["seed"] for row in rows_of()] == ["1"]
    assert runs_made(tool("run", *words)) == ["ranks=1 threads=1 seed=2 repeat=1"]


def test_machines_merge_without_colliding_and_their_digests_are_compared(tool):
    study("sweep: {islands.transfer: [smart, naive]}")
    for label in "ab":
        tool("run", "s.yaml", "--machine", label, "-o", label)
    done = tool("merge", "a", "b/runs.csv", "-o", "all.csv")
    assert done.status == 0 and "Digests agree: 4 runs, in 1 group" in done.err
    once = Path("all.csv").read_text()
    assert len({row["run"] for row in rows_of("all.csv")}) == 4
    tool("merge", "b", "a", "all.csv", "-o", "all.csv")
    assert Path("all.csv").read_text() == once == tool("merge", "a", "b").out


def test_studies_in_one_folder_each_keep_a_run_that_they_share(tool):
    Path(study("sweep: {threads: [1, 2]}")).rename("a.yaml")
    tool("run", "a.yaml", "-o", "all")
    done = tool("run", study(""), "-o", "all")
    assert runs_made(done) == [] and "Digests agree: 2 runs, in 1 group" in done.err
    rows = [(row["study"], row["threads"]) for row in rows_of("all/runs.csv")]
    assert rows == [("a", "1"), ("a", "2"), ("s", "1")]
    assert tool("merge", "all", "all/runs.csv").out == Path("all/runs.csv").read_text()


def test_a_run_that_gives_another_digest_fails_the_study(tool):
    cheat = spy('case "$*" in *"--threads 2"*) set -- "$@" --set seed=99;; esac')
    done = tool("run", study("sweep: {threads: [1, 2]}"), *cheat)
    assert done.status == 1 and "DIGESTS DIFFER in 1 of 1 group" in done.err
    assert [tool(verb, "s.study").status for verb in ("status", "merge", "report")] == [1, 1, 1]


@pytest.fixture
def mock_slurm(tool, monkeypatch):
    """It allows arrays of two tasks, and its queue is the file `queue`."""
    Path("bin").mkdir()
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    script("bin/scontrol", "echo 'ClusterName = mock'; echo 'MaxArraySize = 2'")
    script("bin/squeue", f"cat {Path('queue').absolute()}")
    script("bin/sbatch", "cat >/dev/null; echo >>count; wc -l <count")


def test_a_dry_run_prints_sound_scripts_within_the_sites_array_size(tool, mock_slurm):
    text = """\
sweep: {ranks: [1, 4], seeds: 9}
environment: {ODD: "it's $HOME"}
slurm:
  account: my lab
  partition: gpu
  time: 1-02:00
  gpus_per_node: 2
  gpu_type: h100
  pack: 2
  options: --qos=short
  setup: [module load mpi]
"""
    done = tool("run", study(text), "--dry-run")
    scripts = ["#!/bin/bash" + each for each in done.out.split("#!/bin/bash")[1:]]
    assert len(scripts) == 9 + 2 and not Path("s.study").exists()
    common = ["--account='my lab'", "--partition=gpu", "--time=1560", "--gres=gpu:h100:2"]
    shapes = {0: "--nodes=2 --ntasks=4 --requeue", 9: "--array=0-1", 10: "--array=0-0"}
    for place, shape in shapes.items():
        assert all(f"#SBATCH {word}\n" in scripts[place] for word in [*common, *shape.split()])
        assert "#SBATCH --qos=short\n" in scripts[place] and "\nmodule load mpi\n" in scripts[place]
        subprocess.run(["bash", "-n"], input=scripts[place], text=True, check=True)
    assert " record --ranks 4 " in scripts[0] and " record --ranks 1 " in scripts[9]
    lanes = [line.split()[2:-1] for line in done.out.splitlines() if line.startswith("    lane ")]
    assert ["".join(words[2::3]) for words in lanes] == ["13", "24", "57", "68", "9"]
    (export,) = [line for line in scripts[0].splitlines() if "ODD" in line]
    assert shlex.split(export) == ["export", "ODD=it's $HOME"]
    assert len(commands_in(tool("run", "s.yaml", "--dry-run", "--local"))) == 18


def test_a_slurm_that_does_not_answer_allows_only_a_dry_run(tool, mock_slurm):
    script("bin/scontrol", "echo no controller >&2; exit 1")
    done = tool("run", study("slurm: {setup: [test -e absent, touch reached]}"), "--dry-run")
    assert done.status == 0 and "no controller" in done.err
    assert tool("run", "s.yaml").status == 1 and not Path("s.study").exists()
    job = subprocess.run(["bash"], input=done.out, capture_output=True, text=True)
    assert (job.returncode, job.stderr) == (1, "skerry-study: set-up failed at: test -e absent\n")
    assert not Path("reached").exists()


def test_only_runs_that_slurm_has_lost_are_submitted_again(tool, mock_slurm):
    assert tool("run", study("sweep: {seeds: 3}\nslurm:")).status == 1  # it has no queue yet
    Path("queue").write_text("1_0 RUNNING\n2_0 PENDING\n")
    Path("s.study/mock/slurm/1_1.log").write_text("CANCELLED DUE TO TIME LIMIT\n")
    shown = tool("status", "s.yaml")
    assert shown.status == 1 and "3 runs: 1 failed, 1 running, 1 queued" in shown.out
    assert "job 1_1 ended before the run did" in shown.out and "TIME LIMIT" in shown.out
    Path("queue").write_text("1_0 RUNNING\n2_0 PENDING\n3_0 PENDING\n")
    done = tool("run", "s.yaml")
    assert done.status == 0 and done.err.count("submitted") == 1
    assert "seed=2" in Path("s.study/mock/slurm/3.sbatch").read_text()
    script("bin/scontrol", "echo 'ClusterName = another'")
    slurm.configuration.cache_clear()
    assert "3 runs: 3 submitted elsewhere" in tool("status", "s.study").out
