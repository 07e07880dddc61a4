"""What the page says of solutions that are lists of numbers."""

from .markup import Html, folded, table, tag
from .summary import Summary
from .trade_offs import TradeOffs
from .words import count, precise

WHOLE = "skerry show --json has {} in full."


def best_solution(summary: Summary) -> Html:
    best, front = summary.best, summary.trade_offs
    title = "Best solution in the first objective" if front else "Best solution"
    figures = dict(zip(front.names, front.points[0].tolist(), strict=True)) if front else {}
    for name, value in summary.details.items():
        figures["the front's hypervolume" if name == "hypervolume" else name] = value
    length = f"It has {count(best.size, 'number')}"
    length += f"; {WHOLE.format('it')}" if best.solution.endswith("…]") else "."
    names = [name.replace("_", " ") for name in figures]
    return tag(
        "div",
        tag("h3", f"{title}: {summary.fitness_name} {precise(best.fitness)}"),
        tag("pre", best.solution),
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
        f"The front's {count(len(front.points), 'point')}",
        tag("p", note + WHOLE.format("every point and solution"), class_="aside"),
        table(["Point", *front.names, "Solution"], rows),
    )
