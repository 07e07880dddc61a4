"""The Markdown tables of a file's entries. A section with nothing measured is left out."""

from collections.abc import Iterator

from ..figures import MEDIAN_RATE, RATE, Entry, median
from ..machine import describe
from . import compiling, fitting, genetic, growth, own, sharing, solutions, sweeps
from .cells import LEAST_MEAN_SIZE, Row, cell, percent, section, size_of
from .overheads import LAUNCHERS, SAVINGS
from .peers import ONE_THREAD
from .points import POINTS
from .workloads import SCALING

LANES = "giga_fp32_lanes_per_second"
GPU_CEILINGS = {
    LANES: "FP32 instructions, 10⁹ lanes/s",
    "giga_special_lanes_per_second": "special functions, 10⁹ lanes/s",
    "shared_gigabytes_per_second": "shared memory in 16-byte loads, GB/s",
    "copy_gigabytes_per_second": "device copy, read and written, GB/s",
    "launch_microseconds": "one dependent empty launch, µs",
}
COSTS = {"ms_per_generation": "Time", "engine_mib": "Engine memory", "host_mib": "Host memory"}
SWEPT = {"giga_gpops": "10⁹ GPops", RATE: "10⁹ GPop/s", "ms_per_generation": "ms a generation"}
SWEPT |= {"mean_size": "Mean size", "engine_mib": "Engine MiB", "host_mib": "Peak host MiB"}


def median_run(entry: Entry) -> Entry:
    """The seed with the median rate; of two, the slower."""
    runs: list[Entry] = sorted(entry["seeds"], key=lambda run: run[RATE])
    return runs[(len(runs) - 1) // 2]


def spread(entry: Entry) -> str:
    rates = [run[RATE] for run in entry["seeds"]]
    return " to ".join(map(cell, sorted({min(rates), max(rates)})))


def speed_cells(entry: Entry, point: str) -> Row:
    run = median_run(entry)
    return [run[RATE], spread(entry), run["ms_per_generation"], size_of(run, point)]


SPEED_HEADER = ["10⁹ GPop/s", "Over the seeds", "ms a generation", "Mean size"]


def times(entry: Entry, peer: Entry | None) -> float | None:
    return entry[MEDIAN_RATE] / peer[MEDIAN_RATE] if peer else None


def workloads(entries: Entry, backend: str) -> str:
    ceilings = entries.get(f"ceilings on {backend}")
    if ceilings and backend == "cpu":
        ceilings = ceilings[max(ceilings, key=int)]
    shares = {"division_share": "Divisions", "wave_share": "sin, cos", "scoring_share": "Scoring"}
    shares |= {"busy_share": "GPU busy"} if backend == "cuda" else {}
    rows = []
    for point in POINTS:
        for math, suffix in [("exact", ""), ("fast", ", fast")]:
            if entry := entries.get(f"{point} on {backend}{suffix}"):
                run = median_run(entry)
                row = [f"`{point}`", math, *speed_cells(entry, point)]
                row += [percent(run.get(share)) for share in shares]
                row += [percent(run[RATE] / ceilings[LANES] if ceilings else None)]
                row += [times(entry, entries.get(f"{point} by evogp"))] * (backend == "cuda")
                rows.append(row)
    header = ["Point", "Math", *SPEED_HEADER, *shares.values(), "Of the FP32 ceiling"]
    header += ["Times EvoGP"] * (backend == "cuda")
    note = "Divisions, sin and cos are shares of the last generation's functions. A graph's mean "
    note += "size is its active nodes, though all are evaluated. A GPU is busy from the start of a "
    note += "batch's first kernel to the end of its last, gaps between them included."
    return section(f"Workloads on {backend}", note, header, rows)


def ceilings(entries: Entry) -> str:
    gpu, cpu = entries.get("ceilings on cuda", {}), entries.get("ceilings on cpu", {})
    rows: list[Row] = [[f"GPU: {GPU_CEILINGS[name]}", value] for name, value in gpu.items()]
    rows += [[f"CPU: add and mul, 10⁹ lanes/s, threads: {n}", cpu[n][LANES]] for n in cpu]
    return section("Ceilings", "", ["Of", "Measured"], rows)


def peers(entries: Entry) -> str:
    rows: list[Row] = []
    for point in POINTS:
        if evogp := entries.get(f"{point} by evogp"):
            rows.append([f"`{point}`", "EvoGP", *speed_cells(evogp, point), None])
    for point in ONE_THREAD:
        if operon := entries.get(f"{point} by operon"):
            rows.append([f"`{point}`", "Operon, one thread", *speed_cells(operon, point), None])
        if ours := entries.get(f"{point} on one thread"):
            cells = [*speed_cells(ours, point), times(ours, operon)]
            rows.append([f"`{point}`", "Skerry, one thread", *cells])
    note = "Peers have Skerry's rows, functions and size limit, and its individuals as one "
    note += "population. A variable of Operon counts as one node, although it carries a weight."
    return section("Peers", note, ["Point", "Program", *SPEED_HEADER, "Times Operon"], rows)


def threads(entries: Entry) -> str:
    rows = []
    lanes = {n: each[LANES] for n, each in entries.get("ceilings on cpu", {}).items()}
    for job in SCALING:
        runs = entries.get(f"threads of {job}", {}).get("threads", {})
        for n, run in runs.items():
            efficiency = percent(run[RATE] / runs["1"][RATE] / int(n))
            possible = percent(lanes[n] / lanes["1"] / int(n) if n in lanes else None)
            rows.append([f"`{job}`", n, run[RATE], size_of(run, job), efficiency, possible])
    header = ["Job", "Threads", "10⁹ GPop/s", "Mean size", "Efficiency", "The ceiling's efficiency"]
    return section("CPU threads", "Each job has one digest on all counts of threads.", header, rows)


def cliffs(entries: Entry, backend: str) -> str:
    rows: list[Row] = []
    for axis in sweeps.AXES:
        points = sweeps.points_of(entries, axis, backend)
        worst = [found for cost in COSTS if (found := sweeps.worst_growth(points, cost))]
        if worst:
            verdict = "met" if max(worst)[0] <= sweeps.ALLOWED else "**missed**"
            cells = [f"{ratio:.2f} ({low:,} to {high:,})" for ratio, low, high in worst]
            rows.append([axis, *cells, verdict])
    note = "The worst growth in cost over growth in work, among points up to about ten times "
    note += f"apart. The rule allows {sweeps.ALLOWED}. Work is the GPops done for time, and the "
    note += "axis's value for memory."
    return section(f"Cliffs on {backend}", note, ["Axis", *COSTS.values(), "Rule"], rows)


def axes(entries: Entry, backend: str) -> str:
    rows: list[Row] = [
        [axis, value, *(run[field] for field in SWEPT)]
        for axis in sweeps.AXES
        for value, run in sweeps.points_of(entries, axis, backend).items()
    ]
    note = f"From `tree-small`, with `{'`, `'.join(sweeps.STEADY)}`. "
    note += "On the last axis, the depth is the most that a full tree can have."
    return section(f"Sweeps on {backend}", note, ["Axis", "Value", *SWEPT.values()], rows)


def grid(entries: Entry, backend: str) -> str:
    rows = []
    for cases in sweeps.GRID_CASES:
        names = [f"grid {cases}x{count} on {backend}" for count in sweeps.GRID_ITERATIONS]
        rates = [entries.get(name, {}).get(RATE) for name in names]
        rows += [[cases, *rates]] if any(rates) else []
    note = "`cgp-cyclic`, in 10⁹ GPop/s. With one GTX 260, Table 9 of Lewis's thesis has 0.065 at "
    note += "32 cases and 10 iterations, and 1.277 at 512 and 160."
    header = ["Cases", *(f"{count} iterations" for count in sweeps.GRID_ITERATIONS)]
    return section(f"Lewis's grid on {backend}", note, header, rows)


def graphs(entries: Entry, backend: str) -> str:
    runs = {nodes: entries.get(f"graph nodes={nodes} on {backend}") for nodes in sweeps.GRAPH_NODES}
    rows = [[nodes, *(run[field] for field in SWEPT)] for nodes, run in runs.items() if run]
    note = "Inactive nodes are skipped, so the graphs differ in size."
    return section(f"Cyclic graphs on {backend}", note, ["Nodes", *SWEPT.values()], rows)


def overhead_rows(entries: Entry, backend: str) -> Iterator[Row]:
    if entry := entries.get(f"transfers on {backend}"):
        what = "transfers every second generation"
        share = median(entry["with"]["seeds"], "transfer_share")
        yield [f"{what}: share of the time", f"{share:.2%}"]
        lost = 1 - entry["with"][MEDIAN_RATE] / entry["without"][MEDIAN_RATE]
        rates = f"{spread(entry['with'])}, against {spread(entry['without'])}"
        yield [f"{what}: rate lost against no topology", f"{lost:.1%} ({rates})"]
    if entry := entries.get(f"recording on {backend}"):
        yield ["recording: share of the time", f"{entry['record_share']:.2%}"]
    for name in LAUNCHERS:
        if entry := entries.get(f"{name} on {backend}"):
            yield [f"{name}: seconds to the first generation", entry["median_seconds"]]


def overheads(entries: Entry, backend: str) -> str:
    note = "On `tree-wide`. With no topology other trees evolve, which also changes the rate."
    rows = list(overhead_rows(entries, backend))
    return section(f"Overheads on {backend}", note, ["Of", "Measured"], rows)


def savings(entries: Entry, backend: str) -> str:
    rows: list[Row] = []
    for job in SAVINGS:
        if entry := entries.get(f"savings of {job} on {backend}"):
            plain, saving = (median(entry[key], "ms_per_generation") for key in ("without", "with"))
            rows.append([f"`{job}`", plain, saving, plain / saving])
    header = ["Job", "ms a generation", "With the savings", "Times as fast"]
    return section(f"Savings on {backend}", "The digests are equal.", header, rows)


def preface(entries: Entry) -> str:
    lines = ["# Benchmarks"]
    lines += [f"{describe(entries['machine'])}."] if "machine" in entries else []
    for each in entries.get("commands", []):
        versions = ", ".join(f"{name} {number}" for name, number in each["versions"].items())
        lines.append(f"`{each['command']}`, with {versions}.")
    lines.append(
        "Rates are over the whole loop, and a row of several seeds is that with the median rate. "
        f"† marks a mean tree size under {LEAST_MEAN_SIZE}, at which a rate does not count."
    )
    return "\n\n".join(lines) + "\n"


def markdown(entries: Entry) -> str:
    backends = ["cuda", "cpu"]
    parts = [preface(entries), *fitting.sections(entries)]
    parts += [workloads(entries, backend) for backend in backends]
    parts += [peers(entries), ceilings(entries), threads(entries)]
    for write in (overheads, savings, cliffs, axes, grid, graphs):
        parts += [write(entries, backend) for backend in backends]
    parts += genetic.sections(entries) + [solutions.section_on(entries, each) for each in backends]
    parts += growth.sections(entries)
    parts += own.sections(entries) + compiling.sections(entries) + sharing.sections(entries)
    return "\n".join(filter(None, parts))
