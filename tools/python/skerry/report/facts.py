"""The page's lists and tables of figures."""

from ..reader.islands import Islands
from ..reader.summary import Summary
from ..reader.workers import Workers
from ..words import counted, duration, number, percent, precise, ranges, rate, shorten
from .comparison import Entry, differing_settings
from .constants import constants_block
from .markup import Html, folded, table, tag

MEASURE_NAMES = {"r2": "R²", "chi2": "χ²", "dof": "degrees of freedom", "log_loss": "log loss"}
SEVERAL_TARGETS = (
    "Size, and any χ² and dof, are sums over the targets. Any other figure is their worst."
)
ONE_PROGRAM = "Unexplained is the mean over the targets. Any other loss or score is their worst."
STOPS = {
    "generations": "at its last generation",
    "target": "at its target",
    "time": "at its time limit",
    "proof": "with a proof that there is no solution",
    "stagnation": "when it stopped improving",
    "evaluations": "at its limit of evaluations",
}


def outcome(summary: Summary) -> str:
    if summary.status == "running":
        return "a checkpoint of a run that had not ended"
    if summary.status == "interrupted":
        return "interrupted by a signal"
    return f"{summary.status} {STOPS.get(summary.stopped_by, '')}".strip()


def headline_measure(measures: dict[str, float]) -> str:
    key = next((key for key in ("r2", "accuracy") if key in measures), None)
    return f"{MEASURE_NAMES.get(key, key)} {number(measures[key])}" if key else "–"


def population(summary: Summary) -> str:
    parts = "targets" if summary.targets else "states"
    each = f", for each of {summary.subproblems} {parts}" * (summary.subproblems > 1)
    return f"{summary.setting('islands.demes')} × {summary.setting('islands.size')}{each}"


def speed(summary: Summary) -> str:
    if summary.evolve <= 0:
        return ""
    if mutants := summary.details.get("mutants"):  # which a circuit's GPops leave out
        return rate(mutants, summary.evolve, "mutants")
    if summary.gp_ops:
        return rate(summary.gp_ops, summary.evolve, "GPop")
    return rate(summary.evaluations, summary.evolve, "evaluations")


def goal(summary: Summary) -> str:
    """A model's loss is always minimised, and needs no mention."""
    if not summary.has_lists:
        return ""
    names = summary.trade_offs.names if summary.trade_offs else [summary.fitness_name]
    aim = f"{'maximise' if summary.maximises else 'minimise'} {shorten(', '.join(names), 60)}"
    if (front := summary.trade_offs) and len(set(front.maximised)) > 1:
        higher, lower = (shorten(", ".join(front.named(way)), 60) for way in (True, False))
        aim = f"maximise {higher}; minimise {lower}"
    if target := shorten(summary.setting("stop.target"), 30):
        whose = f"{shorten(names[0], 30)} of " * (len(names) > 1)
        aim += f", to {whose}{target} or {'more' if summary.maximises else 'less'}"
    return aim


def command(summary: Summary) -> str:
    run = summary.setting("problem.run")
    return run[1:-1].replace(", ", " ") if run.startswith("[") and run.endswith("]") else run


def fact_list(summary: Summary) -> Html:
    setting = summary.setting
    target = f" of {shorten(summary.target, 80)}" if summary.target else ""
    name = f" {shorten(setting('problem.name'), 40)}" if setting("problem.name") else ""
    several = not summary.has_one_deme
    facts = {
        "Problem": setting("problem.type") + name + target,
        "Command": shorten(command(summary), 80),
        "Goal": goal(summary),
        "Constraints": setting("problem.constraints") * summary.has_constraints,
        "Genome": setting("genome.type"),
        "Method": setting("selection.method"),
        "Demes × size": population(summary),
        "Topology": shorten(setting("islands.topology"), 60) * several,
        "Transfers": f"{setting('islands.transfer')}, interval {setting('islands.interval')}"
        * several,
        "Ran on": f"{counted(summary.ranks, 'rank')}, {summary.backend}, {summary.math} math",
        "Generations": f"{summary.generations:,}",
        "Target met": f"in generation {summary.target_met:,.0f}" if summary.target_met else "",
        "Evaluations": f"{summary.evaluations:,}",
        "Time": f"{duration(summary.total)}; {duration(summary.evolve)} evolving",
        "Speed": speed(summary),
        "Seed": setting("seed"),
        "Digest": summary.digest,
    }
    pairs = (tag("div", tag("dt", name), tag("dd", each)) for name, each in facts.items() if each)
    return tag("dl", *pairs)


def best_model(summary: Summary) -> Html:
    best = summary.best
    names = ["training", "test", "new rows, estimated"]
    measured = [summary.train, summary.test, summary.estimate]
    sets = {name: each for name, each in zip(names, measured, strict=True) if each}
    keys = sorted(
        {key for each in sets.values() for key in each}, key=lambda key: (key != "rows", key)
    )

    def cell(measures: dict[str, float], key: str) -> str:
        if key not in measures:
            return "–"
        return f"{measures[key]:,.0f}" if key in ("rows", "dof") else number(measures[key])

    rows = [[name, *(cell(each, key) for key in keys)] for name, each in sets.items()]
    solution = tag("pre", best.solution)
    if summary.setting("problem.groups") and summary.form and summary.form.constants:
        solution = folded("With a column of 0s and 1s for each group", solution)
    details = summary.details
    return tag(
        "div",
        tag(
            "h3", f"Best solution: {summary.fitness_name} {number(best.fitness)}, size {best.size}"
        ),
        solution,
        tag("p", f"Caution: {summary.caveat}.") if summary.caveat else "",
        "" if summary.targets and summary.targets[0].form else constants_block(summary.form),
        table(["", *(MEASURE_NAMES.get(key, key) for key in keys)], rows) if rows else "",
        table([*details], [[*map(precise, details.values())]]) if "gates" in details else "",
        tag("p", ONE_PROGRAM if summary.is_joint else SEVERAL_TARGETS, class_="aside")
        if summary.targets
        else "",
    )


def worker_table(workers: Workers) -> Html:
    figures = {
        "Workers": f"{workers.count:,}",
        "Busy": percent(workers.busy),
        "Answered": f"{workers.answered:,}",
        "Crashes": f"{workers.crashes:,}",
        "Timeouts": f"{workers.timeouts:,}",
        "Bad answers": f"{workers.bad_answers:,}",
        "Reused from the log": f"{workers.reused:,}",
    }
    if workers.abandoned:
        figures["Abandoned answers"] = f"{workers.abandoned:,}"
    return table(list(figures), [list(figures.values())])


def front_table(summary: Summary) -> Html:
    rows = (
        [f"{at} (chosen)" if at == summary.chosen else str(at), str(model.size)]
        + [number(model.fitness), tag("code", model.solution)]
        for at, model in enumerate(summary.front)
    )
    header = ["Model", "Size", summary.fitness_name, "Solution"]
    return folded(f"The front's {counted(len(summary.front), 'model')}", table(header, rows))


def rank_table(islands: Islands) -> Html:
    """Ranks that are alike share a row."""
    alike: dict[tuple[str, ...], list[int]] = {}
    weights = [] if islands.weights is None else [islands.weights]
    for rank, place in enumerate(zip(islands.hosts, islands.engines, islands.cores, strict=True)):
        load = (str(islands.counts[rank]), *(f"{each[rank]:.3g}" for each in weights))
        alike.setdefault((*place, *load), []).append(rank)
    header = ["Ranks", "Host", "Engine", "Cores", "Demes each", *["Weight"] * len(weights)]
    rows = ([ranges(ranks), *cells] for cells, ranks in alike.items())
    return folded(f"The hardware of {counted(islands.ranks, 'rank')}", table(header, rows))


def result_cells(entry: Entry) -> dict[str, str]:
    """By heading; empty where a figure means nothing for such a result."""
    summary, lists = entry.summary, entry.summary.has_lists
    fitness = (precise if lists else number)(summary.best.fitness)
    fitness = "infeasible" if summary.is_infeasible else fitness
    volume = summary.details.get("hypervolume")
    return {
        "Best": f"{summary.fitness_name} {fitness}" + " (maximised)" * summary.maximises,
        "Points": f"{len(summary.trade_offs.points):,}" if summary.trade_offs else "",
        "Hypervolume": "" if volume is None else precise(volume),
        "Size": "" if lists else str(summary.best.size),
        "Training": "" if lists else headline_measure(summary.train),
        "Test": "" if lists else headline_measure(summary.test),
        "Estimate": "" if lists else headline_measure(summary.estimate),
        "Generations": f"{summary.generations:,}"
        + f" ({summary.status})" * (summary.status != "finished"),
        "Evaluations": f"{summary.evaluations:,}" if lists else "",
        "Evolving": duration(summary.evolve),
        "Ranks": f"{summary.ranks:,} {summary.backend}",
        "Digest": summary.digest[:8],
        "Limited by": entry.cause,
    }


def result_table(entries: list[Entry]) -> Html:
    cells = [*map(result_cells, entries)]
    header = [heading for heading in cells[0] if any(row[heading] for row in cells)]
    rows = (
        [
            tag("a", f"{at}. {shorten(entry.label, 48)}", href=f"#result-{at}", title=entry.label),
            *(row[heading] or "–" for heading in header),
        ]
        for at, (entry, row) in enumerate(zip(entries, cells, strict=True), 1)
    )
    return table(["Result", *header], rows, "results")


def settings_table(entries: list[Entry]) -> Html:
    if not (keys := differing_settings(entries)):
        return tag("p", "Their jobs are the same.", class_="aside")
    rows = (
        [f"{at}. {shorten(entry.label, 48)}"]
        + [shorten(entry.summary.setting(key), 60) or "–" for key in keys]
        for at, entry in enumerate(entries, 1)
    )
    title = f"Their jobs differ in {counted(len(keys), 'key')}"
    return folded(title, table(["Result", *keys], rows, "results"))
