"""Draws each result's figures, for the page and as files."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..reader.file import ResultFile
from . import page
from .circuit_chart import circuit_chart
from .comparison import Entry, comparison_chart, make_entry
from .drawing import Chart, missing, render, use_style
from .evaluation_charts import evaluation_charts
from .fitness_charts import fitness_chart, front_chart, population_chart
from .formula_chart import formula_chart, has_formula_chart
from .markup import Html
from .outputs import writing
from .paper import for_paper
from .picture_chart import nesting_chart, picture_chart
from .prediction_charts import prediction_chart
from .shares_chart import shares_chart
from .symbols import set_symbols
from .timeline_chart import timeline_chart
from .topology_chart import topology_chart
from .trade_off_charts import fronts_chart, trade_off_chart
from .trajectory_chart import trajectory_chart
from .verdict import find_limits
from .window import Window

Charts = Iterator[tuple[str, str, Chart]]  # each with its name and title


def answer_charts(result: ResultFile) -> Charts:
    """What was found: by a run, or for one of its targets."""
    summary = result.summary
    if result.layout:
        yield "layout", "The layout", nesting_chart(result.layout)
    if summary.workers:
        yield from evaluation_charts(result)
    if summary.trade_offs:
        yield "front", "The front of trade-offs", trade_off_chart(summary.trade_offs)
    if result.trajectories:
        chart = trajectory_chart(result.trajectories, summary)
        yield "trajectories", "The trajectories over the data", chart
    if result.circuit:
        yield "circuit", "The circuit", circuit_chart(result.circuit)
    elif not summary.has_lists and not result.targets:
        yield from fit_charts(result)


def fit_charts(result: ResultFile) -> Charts:
    if has_formula_chart(result):
        title = "The formula over the data" if result.curves else "Residuals"
        yield "formula", title, formula_chart(result)
    if result.pictures:
        yield "images", "Input, wanted and evolved", picture_chart(result.pictures, result.summary)
    elif not result.trajectories:
        yield "predictions", "Predicted against actual", prediction_chart(result)


def front_charts(result: ResultFile) -> Charts:
    """A form that leaves nothing to search for has only one model."""
    summary = result.summary
    is_given = summary.setting("problem.form") and not summary.front
    if not (summary.has_lists or result.circuit or is_given):
        yield "front", "The front", front_chart(result)


def search_charts(result: ResultFile) -> Charts:
    by = "generation" if result.summary.has_one_deme else "deme"
    yield "fitness", f"Fitness by {by}", fitness_chart(result)
    what = "Diversity" if result.summary.has_lists else "Size and diversity"
    yield "population", f"{what} by {by}", population_chart(result)


def target_charts(target: ResultFile) -> Charts:
    yield from fit_charts(target)
    if not target.summary.is_joint:
        yield from front_charts(target)
        yield from search_charts(target)


def run_charts(result: ResultFile, window: Window | str) -> Charts:
    """If there is no window to draw, `window` is the reason."""
    if has_own_search(result):
        yield from search_charts(result)
    if not result.summary.has_one_deme:
        yield "topology", "Topology, by rank", topology_chart(result)
    yield "shares", "Where each rank's time went", shares_chart(result)
    if isinstance(window, Window):
        yield "timeline", "Timeline", timeline_chart(result, window)
    else:
        yield "timeline", "Timeline", missing(f"There is none to draw: {window}.")


def has_own_search(result: ResultFile) -> bool:
    """False if each target has its own."""
    return result.summary.is_joint or not result.targets


class FigureSet:
    def __init__(self, results: int, for_page: bool, folder: Path | None, form: str) -> None:
        use_style()
        self._several, self._for_page = results > 1, for_page
        self._folder, self._form = folder, form
        self._entries: list[Entry] = []
        self._sections: list[Html] = []
        self.files = 0

    def _show(self, name: str, title: str, chart: Chart) -> Html:
        if figure := chart.figure:
            set_symbols(figure)
            figure = for_paper(figure) if self._form == "pdf" else figure
        block = page.figure_block(name, title, chart) if self._for_page else Html()
        if self._folder and figure:
            self._folder.mkdir(parents=True, exist_ok=True)
            with writing(self._folder / f"{name}.{self._form}") as file:
                file.write(render(figure, self._form))
            self.files += 1
        return block

    def _show_all(self, prefix: list[str], named: Charts) -> list[Html]:
        return [self._show("-".join([*prefix, name]), title, chart) for name, title, chart in named]

    def add(self, result: ResultFile, window: Window | str) -> None:
        findings = find_limits(result)
        self._entries.append(make_entry(result, findings[0].cause))
        number = len(self._entries) if self._several else None
        words = re.findall(r"[A-Za-z0-9_]+", result.label.removesuffix(".h5")[-60:])
        prefix = [str(number), *words] if number else []
        answers = self._show_all(prefix, answer_charts(result))
        if has_own_search(result):
            answers += self._show_all(prefix, front_charts(result))
        targets = [
            page.target_block(
                each.summary, self._show_all([*prefix, f"target{at}"], target_charts(each))
            )
            for at, each in enumerate(result.targets, 1)
        ]
        figures = self._show_all(prefix, run_charts(result, window))
        if self._for_page:
            parts = page.Parts(answers, targets, figures)
            self._sections.append(page.result_section(result, number, findings, parts))

    def finish(self) -> str:
        """Draws the comparison, and gives the page."""
        entries = self._entries
        if not self._several:
            return page.document(entries[0].label, self._sections)
        figures = [self._show("comparison", "Fitness", comparison_chart(entries))]
        if fronts := fronts_chart(entries):
            figures.append(self._show("fronts", "Fronts", fronts))
        sections = [page.comparison_section(entries, figures), *self._sections]
        return page.document(f"{len(entries)} results", sections)
