"""The Markdown tables of the parts `genetic` and `solutions`."""

from ..figures import Entry, median
from .cells import Row, cell, section
from .genetic import COMPARED, DEME, DEMES, GENERATIONS, PACE
from .solutions import SECONDS


def against_memory(entries: Entry) -> str:
    speed = entries.get("ceilings on cuda", {}).get("copy_gigabytes_per_second")
    rows: list[Row] = []
    for name, counts in DEMES.items():
        for demes in counts:
            if entry := entries.get(f"{name} in {demes} demes"):
                copy = 2 * entry["genome_bytes"] / speed / 1e3 if speed else None
                took = entry["us_per_generation"]
                rows.append(
                    [name, demes * DEME, entry[PACE] / 1e6, took, copy, copy and took / copy]
                )
    note = (
        f"Over {GENERATIONS['cuda']:,} generations, in demes of {DEME:,}. A copy reads and writes "
    )
    note += "every genome once, at the measured ceiling. The knapsacks are generated."
    header = ["Job", "Individuals", "10⁶ evaluations/s", "µs a generation", "µs a copy", "Copies"]
    return section("Genetic algorithms against device memory", note, header, rows)


def races(entries: Entry) -> str:
    rows: list[Row] = []
    for name, (problem, size) in COMPARED.items():
        runs = [entries.get(f"race of {name} {how}") for how in ("on cuda", "on cpu", "by pagmo")]
        if any(runs):
            rows.append(
                [name, problem["dimensions"], size, *(run and run[PACE] / 1e6 for run in runs)]
            )
    note = "In 10⁶ evaluations a second. Each has a deme, or island, for every core."
    header = ["Problem", "Dimensions", "Size of a deme", "GPU", "CPU", "pagmo"]
    return section("Genetic algorithms beside pagmo", note, header, rows)


def extent(runs: list[Entry], field: str, scale: float = 1) -> str:
    values = [scale * run[field] for run in runs if field in run]
    return " to ".join(dict.fromkeys(map(cell, sorted(values)[:1] + sorted(values)[-1:])))


def solutions(entries: Entry, backend: str) -> str:
    rows: list[Row] = []
    for name, entry in entries.items():
        if name.startswith("solving ") and name.endswith(f" on {backend}"):
            runs, title = entry["seeds"], name.removeprefix("solving ").rsplit(" on ", 1)[0]
            figures = [extent(runs, "gap", 100), extent(runs, "evolving_to_known")]
            rows.append([title, len(runs), *figures, median(runs, "evaluations") / 1e6])
    note = f"In {SECONDS} s, or until the known value is met. A gap is to that value, to a lower "
    note += "bound on the makespan, to the true hypervolume, or the widest to the exact front."
    header = ["Problem", "Seeds", "Gap, %", "Seconds of evolving to 0", "10⁶ evaluations"]
    return section(f"Solutions on {backend}", note, header, rows)


def sections(entries: Entry) -> list[str]:
    found = [solutions(entries, backend) for backend in ("cuda", "cpu")]
    return [against_memory(entries), races(entries), *found]
