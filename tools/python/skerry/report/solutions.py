"""What the page says of solutions that are lists of numbers, or values with names."""

import re

from ..reader.summary import Summary
from ..reader.trade_offs import TradeOffs
from ..words import counted, precise, shorten
from .markup import Html, folded, table, tag

WHOLE = "skerry show --json has {} in full."
MOST_PARAMETERS = 100


def searched(summary: Summary, name: str) -> str:
    """A parameter's range or choices, as the job has them."""
    key = f"problem.parameters.{name.partition('[')[0]}"
    for kind in ("choice", "log", "integer"):
        if given := summary.setting(f"{key}.{kind}"):
            return f"{kind} {given}"
    return summary.setting(key) or summary.setting(f"problem.inputs.{name}") or "–"


def named_values(summary: Summary) -> dict[str, str]:
    """A command's parameters; or a formula's inputs, if the job names each."""
    found = (re.fullmatch(r"problem\.inputs\.([^.]+)", key) for key in summary.settings)
    names, values = [each[1] for each in found if each], summary.best.solution[1:-1].split(", ")
    if summary.parameters or len(names) != len(values) or "…" in values:
        return summary.parameters
    return dict(zip(names, values, strict=True))


def values_of(summary: Summary) -> tuple[Html, str]:
    """The best solution, and what to say of its length."""
    best = summary.best
    if named := named_values(summary):
        rows = (
            [name, value, shorten(searched(summary, name), 80)]
            for name, value in list(named.items())[:MOST_PARAMETERS]
        )
        shown = table(["Parameter", "Value", "Searched in"], rows)
        noun, is_cut = "parameter", len(named) > MOST_PARAMETERS
    elif summary.has_species:
        shown, noun, is_cut = tag("pre", best.solution), "row", "…" in best.solution
    else:
        shown, noun, is_cut = tag("pre", best.solution), "number", best.solution.endswith("…]")
    return shown, f"It has {counted(best.size, noun)}" + (
        f"; {WHOLE.format('it')}" if is_cut else "."
    )


def best_solution(summary: Summary) -> Html:
    best, front = summary.best, summary.trade_offs
    title = "Best solution in the first objective" if front else "Best solution"
    figures = dict(zip(front.names, front.points[0].tolist(), strict=True)) if front else {}
    for name, value in summary.details.items():
        figures["the front's hypervolume" if name == "hypervolume" else name] = value
    title += f": {summary.fitness_name} {precise(best.fitness)}"
    if summary.is_infeasible:
        title = "No solution meets the constraints; this one comes nearest"
    if summary.details.get("impossible"):
        title = "It is proved that there is no solution; this comes nearest"
    values, length = values_of(summary)
    names = [name.replace("_", " ") for name in figures]
    return tag(
        "div",
        tag("h3", title),
        values,
        tag("p", length, class_="aside"),
        table(names, [[*map(precise, figures.values())]]) if names else "",
    )


def trade_off_table(front: TradeOffs) -> Html:
    rows = (
        [str(at), *map(precise, front.points[at].tolist()), tag("code", solution)]
        for at, solution in front.solutions.items()
    )
    thinned = len(front.solutions) < len(front.points)
    note = f"These are {len(front.solutions)} of them, evenly spaced. " * thinned
    return folded(
        f"The front's {counted(len(front.points), 'point')}",
        tag("p", note + WHOLE.format("every point and solution"), class_="aside"),
        table(["Point", *front.names, "Solution"], rows),
    )
