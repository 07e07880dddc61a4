"""The part `compiling`: the compiling evaluator against the interpreter, on a GPU."""

import json
import statistics
from functools import partial

import h5py
from skerry.program import output_of

from ..figures import RATE, Entry, significant
from ..program import JOBS
from .cells import Row, cell, percent, section, size_of
from .context import Context, skip
from .points import Plan
from .workloads import require_one_digest

JOB = "tmbl-long"
LONGEST = 1000
SCORED = [  # instructions, rows and math
    (length, rows, math)
    for length, rows in [(200, 2**16), (200, 2**20), (LONGEST, 2**16)]
    for math in ("exact", "fast")
]
EVOLVED = 200  # generations, before one is scored
EVALUATORS = ["interpret", "compile", "auto"]
LOOP = ["backend=cuda", "islands.demes=4", "stop.generations=30"]
# Each series' job, settings and rows.
SERIES: dict[str, tuple[str, list[str], list[int]]] = {
    "TMBL": (JOB, [*LOOP, "genome.iterations=1"], [10**3, 10**4, 10**5, 10**6, 3 * 10**6, 10**7]),
    "TMBL, 50 iterations": (JOB, LOOP, [10**3, 10**4, 3 * 10**4, 10**5]),
    "TMBL, 50 iterations, fast": (JOB, [*LOOP, "math=fast"], [10**4, 10**5]),
    "trees": ("tree-tall", [*LOOP, "islands.size=120"], [10**5, 10**7]),
}
# Of the smaller run, half the programs are too few to keep 16 threads busy without repeating work.
OVERLAPS = {"overlap": 8, "overlap, 32 demes": 32}
SETTLED = 10  # generations, after which overlap is timed


def score(context: Context, ways: list[str], settings: list[str]) -> Entry:
    program = context.ceilings.with_name("skerry-scoring")
    words = [str(EVOLVED), ",".join(ways), "backend=cuda", *settings]
    runs = list(map(json.loads, output_of([program, JOBS / f"{JOB}.yaml", *words]).splitlines()))
    if "math=fast" not in settings:
        require_one_digest(runs, "the evaluator")
    for run in runs:
        run[RATE] = significant(run["gp_ops"] / run["scoring_seconds"] / 1e9)
    return {run.pop("way"): run for run in runs}


def scoring_name(length: int, rows: int, math: str) -> str:
    return f"scoring {length} instructions on {rows} rows, {math}"


def measure_scoring(context: Context, length: int, rows: int, math: str) -> Entry:
    settings = [f"genome.instructions={length}", f"problem.rows={rows}", f"math={math}"]
    ways, seeds = ["interpret", f"compile:{context.cores}"], range(1, context.seeds + 1)
    return {"runs": [score(context, ways, [*settings, f"seed={seed}"]) for seed in seeds]}


def measure_compiler(context: Context) -> Entry:
    ways = [f"unaligned:{context.cores}", f"compile:{context.cores}", "compile:1"]
    return score(context, ways, [f"genome.instructions={LONGEST}"])


def run_loop(context: Context, job: str, settings: list[str]) -> Entry:
    """A run that is too short to time well is made three times, and the fastest counts."""
    runs: list[Entry] = []
    while not runs or (len(runs) < 3 and runs[0]["ms_per_generation"] < 2):
        runs.append(context.skerry.run(job, settings))
    return max(runs, key=lambda run: run[RATE])


def measure_loops(context: Context, job: str, settings: list[str]) -> Entry:
    runs = {way: run_loop(context, job, [*settings, f"evaluator={way}"]) for way in EVALUATORS}
    if "math=fast" not in settings:
        require_one_digest(list(runs.values()), "the evaluator")
    return runs


def time_host_and_device(context: Context, demes: int, rows: int, overlap: bool) -> Entry:
    """Seconds, from the end of a generation by which programs have come to resemble each other."""
    settings = ["backend=cuda", "evaluator=compile", "stop.generations=30", f"problem.rows={rows}"]
    settings += [f"islands.demes={demes}", f"compiler.overlap={overlap}"]
    with context.skerry.result(JOB, settings) as (path, _):
        with h5py.File(path) as result:
            spans = {key: item[:] for key, item in result["timeline"].items()}
            ends, digest = result["fitness/seconds"][:].max(axis=1), result.attrs["digest"]
    lengths = (spans["end"] - spans["start"]) * (spans["generation"] > SETTLED)
    kinds = spans["kinds"][spans["kind"]]
    seconds = {
        "host": lengths[kinds == b"compile"].sum(),
        "device": lengths[kinds == b"score"].sum(),
        "wall": ends[-1] - ends[SETTLED - 1],
    }
    return {"digest": digest} | {name: significant(value) for name, value in seconds.items()}


def measure_overlap(context: Context, demes: int) -> Entry:
    """At the rows that should make host and device take as long as each other."""
    first = time_host_and_device(context, demes, 100_000, overlap=False)
    rows = int(round(100_000 * first["host"] / first["device"], -3))
    runs = {
        way: time_host_and_device(context, demes, rows, way == "with")
        for way in ("without", "with")
    }
    require_one_digest(list(runs.values()), "overlap")
    return {"rows": rows} | runs


def plan_compiling(context: Context) -> Plan:
    if not context.on_gpu:
        skip("compiling", "it needs a GPU")
        return
    for point in SCORED:
        yield scoring_name(*point), partial(measure_scoring, context, *point)
    yield "compiler", partial(measure_compiler, context)
    for name, demes in OVERLAPS.items():
        yield name, partial(measure_overlap, context, demes)
    for name, (job, settings, counts) in SERIES.items():
        for rows in counts:
            more = [*settings, f"problem.rows={rows}"]
            yield f"loop of {name} on {rows} rows", partial(measure_loops, context, job, more)


def middle_and_range(values: list[float]) -> str:
    return f"{cell(statistics.median(values))} ({cell(min(values))} to {cell(max(values))})"


def scoring(entries: Entry) -> str:
    rows: list[Row] = []
    for length, count, math in SCORED:
        if entry := entries.get(scoring_name(length, count, math)):
            interpreted, compiled = zip(*(run.values() for run in entry["runs"]), strict=True)
            figures = [
                [run["steps"] / run["programs"] for run in compiled],
                [run["programs"] / run["kernels"] for run in compiled],
                *([run[RATE] for run in runs] for runs in (interpreted, compiled)),
            ]
            rows.append([length, count, math, *map(middle_and_range, figures)])
    header = ["Instructions", "Rows", "Math", "Live", "In a kernel", "Interpreted", "Compiled"]
    note = (
        f"Generation {EVOLVED + 1} of `{JOB}`, in 10⁹ GPop/s of the `score` spans, and not of the "
        "whole loop: the median of the seeds, and their range."
    )
    return section("Scoring alone", note, header, rows)


def compiler(entries: Entry) -> str:
    rows: list[Row] = [
        [
            *way.replace("compile", "aligned").split(":"),
            run["programs"],
            run["kernels"],
            run["merged_steps"],
            1e3 * run["compiling_seconds"] / run["programs"],
            1e6 * run["compiling_seconds"] / run["steps"],
            run[RATE],
        ]
        for way, run in entries.get("compiler", {}).items()
    ]
    header = ["Programs are", "Threads", "Programs", "Kernels", "Instructions compiled"]
    header += ["ms a program", "ms for 1,000 live instructions", "Scoring, 10⁹ GPop/s"]
    note = f"Wall time for that generation, with {LONGEST:,} instructions and exact math."
    return section("Compiling", note, header, rows)


def loops(entries: Entry) -> str:
    rows: list[Row] = []
    for name, (_, _, counts) in SERIES.items():
        for count in counts:
            if entry := entries.get(f"loop of {name} on {count} rows"):
                rates = [entry[way][RATE] for way in EVALUATORS]
                shares = [entry["auto"]["compiled_share"], rates[2] / max(rates[:2])]
                rows.append(
                    [name, count, size_of(entry["auto"], name), *rates, *map(percent, shares)]
                )
    header = ["Programs", "Rows", "Mean size", *(f"`{way}`" for way in EVALUATORS)]
    header += ["Auto compiled", "Auto, of the better"]
    note = "In 10⁹ GPop/s, for 4 demes of 120 over 30 generations."
    return section("Whole loops by evaluator", note, header, rows)


def overlap(entries: Entry) -> str:
    rows: list[Row] = [
        [demes, entry["rows"], way, *(entry[way][key] for key in ("host", "device", "wall"))]
        + [entry["without"]["wall"] / entry[way]["wall"]]
        for name, demes in OVERLAPS.items()
        if (entry := entries.get(name))
        for way in ("without", "with")
    ]
    header = ["Demes", "Rows", "Overlap", "Host", "GPU", "Wall", "Times as fast"]
    note = f"Seconds after generation {SETTLED} of 30, for `{JOB}`."
    return section("Overlap", note, header, rows)


def sections(entries: Entry) -> list[str]:
    return [write(entries) for write in (scoring, compiler, loops, overlap)]
