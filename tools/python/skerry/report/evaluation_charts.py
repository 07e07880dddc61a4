"""From a slow problem's log: the best value against evaluations, and the parameters' effects."""

import json
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..reader.datasets import Array
from ..reader.evaluations import Evaluations, are_numbers
from ..reader.file import ResultFile
from ..reader.summary import Summary
from ..words import counted, shorten, text
from . import drawing
from .drawing import BLUE, GREY, INK, RED, WIDE, Chart, drawable, missing, new_figure

MOST_PARAMETERS, COLUMNS, MOST_DOTS, MOST_CHOICES = 24, 4, 5000, 12
Goal = tuple[str, bool]  # an objective's name, and whether it is maximised


def goals_of(run: Summary) -> list[Goal]:
    front = run.trade_offs
    pairs = zip(front.names, front.maximised, strict=True) if front else None
    return list(pairs or [(run.fitness_name, run.maximises)])


def best_so_far(log: Evaluations, objective: int, maximised: bool) -> Array:
    values = np.where(log.feasible, drawable(log.objectives[:, objective]), np.nan)
    return (np.fmax if maximised else np.fmin).accumulate(values)


def sample(log: Evaluations) -> Array:
    """Which evaluations get a dot: all, or evenly spaced ones."""
    count = len(log.failed)
    return np.asarray(np.arange(count) % -(-count // MOST_DOTS) == 0)


def sample_note(log: Evaluations) -> list[str]:
    shown, count = int(sample(log).sum()), len(log.failed)
    return [f"The dots are {shown:,} of the {count:,}, evenly spaced."] * (shown < count)


def draw_dots(axes: Any, log: Evaluations, x: Array, objective: int, panels: int) -> None:
    y, shown = drawable(log.objectives[:, objective]), sample(log)
    top = {"transform": axes.get_xaxis_transform(), "marker": "|", "mew": 0.8, "ms": 7}
    kinds: list[tuple[str, Array, Array, dict[str, Any]]] = [
        ("breaks a constraint", ~log.feasible & ~log.failed, y, {"color": GREY}),
        ("an evaluation", log.feasible, y, {"color": BLUE}),
        ("failed", log.failed, np.full(len(y), 0.985), top | {"color": RED}),
    ]
    axes.set_ymargin(0.08)  # for the failures' marks
    for label, kind, heights, style in kinds:
        if (chosen := kind & shown).any():
            many = shown.sum() * panels > drawing.MOST_SHAPES
            usual = {"marker": "o", "ms": 3, "mew": 0, "alpha": 0.5, "rasterized": many}
            axes.plot(x[chosen], heights[chosen], ls="none", label=label, **usual | style)


def progress_chart(log: Evaluations, goals: list[Goal]) -> Chart:
    figure = new_figure(WIDE, 1.8 + 1.8 * len(goals))
    numbers = np.arange(1, len(log.failed) + 1)
    panels = figure.subplots(len(goals), sharex=True, squeeze=False)[:, 0]
    for at, (axes, (name, maximised)) in enumerate(zip(panels, goals, strict=True)):
        drawing.fitness_axis(axes, drawable(log.objectives[:, at]), shorten(name, 30))
        draw_dots(axes, log, numbers, at, len(goals))
        best = best_so_far(log, at, maximised)
        steps = np.isfinite(best) & (best != np.r_[np.nan, best[:-1]])
        steps[-1] = True
        axes.step(numbers[steps], best[steps], where="post", color=INK, label="the best so far")
    panels[-1].set_xlabel("evaluations")
    drawing.whole_ticks(panels[-1].xaxis)
    drawing.legend_above(figure)
    notes = [f"The log's {counted(len(numbers), 'evaluation')}, in the order in which they ended."]
    notes += ["None meets the constraints, so none is best."] * (not log.feasible.any())
    return Chart(figure, notes + sample_note(log))


def place_values(axes: Any, name: str, values: list[Any], run: Summary) -> Array:
    """Sets up a parameter's axis, and gives each value's place on it."""
    key = f"problem.parameters.{name.partition('[')[0]}"
    if are_numbers(values, 0) and not run.setting(f"{key}.choice"):
        places = drawable(np.array(values, float))
        if run.setting(f"{key}.log") not in ("", "false") and np.all(places > 0):
            axes.set_xscale("log")
            drawing.plain_ticks(axes.xaxis)
            axes.xaxis.get_major_locator().set_params(numticks=5)
        else:
            axes.locator_params("x", nbins=5, integer=all(type(each) is int for each in values))
        return places
    labels = [text(each if isinstance(each, str) else json.dumps(each)) for each in values]
    choices, places = np.unique(labels, return_inverse=True)
    ticks = range(0, len(choices), -(-len(choices) // MOST_CHOICES))
    axes.set_xticks(ticks, [shorten(choices[at], 12) for at in ticks])
    axes.tick_params("x", labelrotation=60 * (len(choices) > 3))
    axes.set_xlim(-0.5, len(choices) - 0.5)
    return places + np.random.default_rng(0).uniform(-0.2, 0.2, len(places))


def parameters_chart(log: Evaluations, goals: list[Goal], run: Summary) -> Chart:
    (objective, maximised), count = goals[0], len(log.parameters)
    columns, rows = min(count, COLUMNS), -(-count // COLUMNS)
    figure = new_figure(WIDE, 1 + 2.2 * rows)
    values, best = drawable(log.objectives[:, 0]), best_so_far(log, 0, maximised)
    ringed = np.flatnonzero(best == best[-1])[:1]
    for at, (name, tried) in enumerate(log.parameters.items()):
        axes = figure.add_subplot(rows, columns, at + 1, sharey=figure.axes[0] if at else None)
        drawing.fitness_axis(axes, values, shorten(objective, 30) * (at % columns == 0))
        axes.tick_params("y", labelleft=at % columns == 0)
        axes.set_xlabel(shorten(name, 30))
        places = place_values(axes, name, tried, run)
        draw_dots(axes, log, places, 0, count)
        axes.plot(places[ringed], values[ringed], "o", c=INK, mfc="none", ms=9, label="the best")
    drawing.legend_above(figure)
    notes = [
        f"{'Higher' if maximised else 'Lower'} is better. The other parameters vary from dot to "
        "dot, and the dots crowd where the search has spent its evaluations."
    ]
    notes += ["This is the first objective."] * (len(goals) > 1)
    if count < log.parameter_count:
        notes.append(f"These are the first {count} of {log.parameter_count:,} parameters.")
    return Chart(figure, notes + sample_note(log))


def evaluation_charts(result: ResultFile) -> Iterator[tuple[str, str, Chart]]:
    """Each with its name and title."""
    run, title = result.summary, "The best value against evaluations"
    goals, constraints = goals_of(run), int(run.setting("problem.constraints") or 0)
    log = Evaluations(result.location, len(goals), constraints, MOST_PARAMETERS)
    if log.failed.all() or not log.parameters:
        why = f"This needs the run's log, {result.label}.log, to lie beside the result."
        yield "evaluations", title, missing(why)
        return
    progress = progress_chart(log, goals)
    if run.setting("problem.noisy") == "true":
        progress.notes.append("The problem is noisy, so the best single draw is partly luck.")
    yield "evaluations", title, progress
    yield "parameters", "Each parameter against the objective", parameters_chart(log, goals, run)
