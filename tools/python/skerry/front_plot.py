"""A result's front, on Matplotlib axes."""

import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .errors import SkerryInputError
from .progress import printable

if TYPE_CHECKING:
    from .result import Result


def literal(text: str) -> str:
    """Matplotlib would set what lies between dollar signs as mathematics."""
    return printable(text).replace("$", r"\$")


def plot_models(axes: Any, front: pd.DataFrame, chosen: int | None, label: str) -> None:
    sizes, fitness = front["size"].to_numpy(), front["fitness"].to_numpy()
    (line,) = axes.step(sizes, fitness, "o-", where="post", markersize=4)
    for model, point in enumerate(zip(sizes, fitness, strict=True)):
        axes.annotate(model, point, (3, 4), textcoords="offset points", fontsize="x-small")
    if chosen is not None:
        text = literal(textwrap.shorten(label, 70, placeholder=" ..."))
        axes.plot(sizes[chosen], fitness[chosen], "*", color=line.get_color(), ms=14, label=text)


def scale_losses(axes: Any, losses: Any) -> None:
    """An exact formula's loss is 0, which a plain log scale would leave out."""
    positive = losses[np.isfinite(losses) & (losses > 0)]
    if not len(positive) or losses.min() < 0:
        return
    if losses.min() == 0:
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(positive.min())))
        axes.set_ylim(bottom=0)
    elif positive.max() > 10 * positive.min():
        axes.set_yscale("log")


def plot_front(result: "Result", axes: Any) -> Any:
    import matplotlib.pyplot as plt  # which takes a while, and chooses a backend

    if result.front.empty:
        raise SkerryInputError("this result has one solution, and no front to plot")
    axes = plt.subplots(layout="constrained")[1] if axes is None else axes
    if result.objective_names:
        axes.scatter(*result.objectives.T[:2], s=14)
        axes.set(
            xlabel=literal(result.objective_names[0]), ylabel=literal(result.objective_names[1])
        )
        return axes
    has_several = result.front.index.nlevels > 1
    answers: dict[str, Any] = result.by_target if has_several else {result.target: result}
    for name, answer in answers.items():
        plot_models(axes, answer.front, answer.chosen, f"chosen for {name}: {answer.solution}")
    scale_losses(axes, result.front["fitness"].to_numpy())
    losses = dict.fromkeys(answer.best["fitness_name"] for answer in answers.values())
    axes.set(xlabel="size, in nodes", ylabel=literal(", ".join(losses)))
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend(fontsize="small", loc="lower left", bbox_to_anchor=(0, 1), frameon=False)
    return axes
