"""The report as one HTML page, which needs nothing else."""

import base64
import hashlib
from typing import NamedTuple

from ..reader.file import ResultFile
from ..reader.summary import Summary
from . import facts
from .assets import SCRIPT, STYLE
from .caveats import timeline_caveats
from .comparison import Entry
from .drawing import HALF, Chart, render
from .markup import Html, folded, inline_svg, join, tag
from .solutions import best_solution, trade_off_table
from .time_profile import Finding


class Parts(NamedTuple):
    """Of a result's section, in its order."""

    answer_figures: list[Html]
    targets: list[Html]
    run_figures: list[Html]


def figure_block(name: str, title: str, chart: Chart) -> Html:
    """`name` is the figure's id, and the stem of its file."""
    caption = tag("figcaption", " ".join(chart.notes))
    if not chart.figure:
        return tag("figure", tag("header", tag("h3", title)), caption, id=name, class_="missing")
    buttons = (
        tag(
            "button", form.upper(), data_format=form, title=f"Download as {form.upper()}", hidden=""
        )
        for form in ("svg", "png")
    )
    svg = inline_svg(render(chart.figure, "svg").decode(), name)
    return tag(
        "figure",
        tag("header", tag("h3", title), *buttons),
        tag("div", svg, class_="scroll", role="img", aria_label=title),
        caption,
        id=name,
        class_="wide" if chart.figure.get_figwidth() > HALF else "half",
    )


def verdict_block(result: ResultFile, findings: list[Finding]) -> Html:
    limit, *others = findings
    caveats = timeline_caveats(result) if result.timeline else []
    return tag(
        "div",
        tag("h3", f"What limited the run: {limit.cause}"),
        tag("p", f"{limit.evidence} {limit.advice}".strip()),
        *(tag("p", finding.evidence) for finding in others),
        tag("p", " ".join(caveats), class_="aside") if caveats else "",
        class_="verdict",
    )


def target_block(summary: Summary, figures: list[Html]) -> Html:
    return tag(
        "div",
        tag("h2", f"Target {summary.target}"),
        facts.best_model(summary),
        tag("div", *figures, class_="figures"),
        facts.front_table(summary) if summary.front else "",
    )


def result_section(
    result: ResultFile,
    number: int | None,
    findings: list[Finding],
    parts: Parts,
) -> Html:
    """A result that is alone on its page has no number."""
    summary = result.summary
    origin = f"{result.path}: {facts.outcome(summary)}. Skerry {summary.version}."
    return tag(
        "section",
        tag("h2", f"{number}. {result.label}") if number else tag("h1", result.label),
        tag("p", origin, class_="aside"),
        facts.fact_list(summary),
        best_solution(summary) if summary.has_lists else facts.best_model(summary),
        tag("div", *parts.answer_figures, class_="figures") if parts.answer_figures else "",
        facts.front_table(summary) if summary.front else "",
        trade_off_table(summary.trade_offs) if summary.trade_offs else "",
        *parts.targets,
        tag("h2", "The run"),
        verdict_block(result, findings),
        facts.worker_table(summary.workers) if summary.workers else "",
        tag("div", *parts.run_figures, class_="figures"),
        facts.rank_table(result.islands) if result.islands else "",
        folded("The job", tag("pre", summary.job)),
        id=f"result-{number or 1}",
    )


def comparison_section(entries: list[Entry], figures: list[Html]) -> Html:
    return tag(
        "section",
        tag("h1", f"{len(entries)} results"),
        facts.result_table(entries),
        facts.settings_table(entries),
        tag("div", *figures, class_="figures"),
        id="results",
    )


def document(title: str, sections: list[Html]) -> str:
    """Its policy has the browser fetch nothing, and run no script but ours."""
    digest = base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
    policy = (
        "default-src 'none'; img-src data: blob:; style-src 'unsafe-inline'; "
        f"script-src 'sha256-{digest}'"
    )
    head = Html(
        '<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<link rel="icon" href="data:,">\n'
    )
    page = tag(
        "html",
        tag("head", head, tag("title", f"{title} – Skerry report"), tag("style", Html(STYLE))),
        tag("body", tag("main", join(sections)), tag("script", Html(SCRIPT))),
        lang="en",
    )
    return f"<!DOCTYPE html>\n{page}\n"
