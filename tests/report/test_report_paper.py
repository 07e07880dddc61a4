"""Figures for a paper: PDFs, and names set as symbols."""

import re

import numpy as np
import pytest
from matplotlib.legend import Legend
from skerry.report.drawing import HALF, WIDE, new_figure, render, use_style
from skerry.report.paper import for_paper
from skerry.report.symbols import set_symbols
from support.driver import ROOT
from support.reporting import report

pytestmark = pytest.mark.unsanitized


def width_of(pdf):
    return float(re.search(rb"/MediaBox \[ 0 0 (\S+)", pdf)[1]) / 72


def test_pdfs_fit_a_column_or_a_page_and_embed_their_fonts(tmp_path):
    report(ROOT / "tests/formats/format-1-tree.h5", "--figures", tmp_path, "--format", "pdf")
    pdfs = [path.read_bytes() for path in tmp_path.glob("*.pdf")]
    assert {round(width_of(pdf), 2) for pdf in pdfs} == {3.4, 7}
    for pdf in pdfs:
        assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"CreationDate" not in pdf


def test_a_pdf_has_no_pixels_and_leaves_the_pages_figure_alone():
    use_style()
    figure = new_figure(HALF, 3)
    (dots,) = figure.subplots().plot(np.arange(50), "o", rasterized=True)
    assert b"/Subtype /Image" in render(figure, "pdf")
    assert b"/Subtype /Image" not in render(for_paper(figure), "pdf")
    assert dots.get_rasterized() and figure.get_figwidth() == HALF


def test_a_long_legend_is_wrapped_to_the_printed_width():
    use_style()
    figure = new_figure(WIDE, 3)
    axes, labels = figure.subplots(), [f"the line number {at}" for at in range(7)]
    for label in labels:
        axes.plot([0, 1], label=label)
    axes.legend(ncols=7)
    printed = for_paper(figure)
    (legend,) = printed.findobj(Legend)
    assert [each.get_text() for each in legend.get_texts()] == labels
    assert legend.get_window_extent().width < printed.bbox.width


def test_labels_become_symbols_unless_two_would_look_alike():
    use_style()
    figure = new_figure(WIDE, 3)
    names = ["predicted theta_0", "x1", "x_1", "$x^2$"]
    for axes, name in zip(figure.subplots(1, 4), names, strict=True):
        axes.set_xlabel(name)
    set_symbols(figure)
    labels = [(axes.get_xlabel(), axes.xaxis.label.get_parse_math()) for axes in figure.axes]
    assert labels == [(r"predicted $\theta_{0}$", True), *((name, False) for name in names[1:])]
