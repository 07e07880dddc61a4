"""Runs skerry-report, and reads what it wrote."""

import contextlib
import io
import re
from html.parser import HTMLParser

from skerry.reader.file import open_result
from skerry.report import cli
from skerry.report.drawing import render, use_style

from support.driver import ROOT, small_job

TOOL = ROOT / "tools" / "skerry-report"
FIGURES = [
    "formula",
    "predictions",
    "front",
    "fitness",
    "population",
    "topology",
    "shares",
    "timeline",
]

SCRIPT = "<script>window.ran=1</script>"
IMAGE = "<img src=x onerror=ran=1>"
DOLLARS = "$\\frac{$ & 日本"


def report(*words, status=0):
    """In this process, which saves importing matplotlib each time. Gives the messages."""
    with contextlib.redirect_stderr(io.StringIO()) as messages:
        assert cli.run([str(word) for word in words]) == status, messages.getvalue()
    return messages.getvalue()


class Page(HTMLParser):
    """The text within each element that has an id, and every tag with its attributes."""

    def __init__(self, markup):
        super().__init__()
        self.tags, self.text, self.open = [], {}, []
        self.feed(markup)

    def handle_starttag(self, name, attributes):
        self.tags.append((name, dict(attributes)))
        if name in ("section", "figure"):
            self.open.append(dict(attributes)["id"])

    def handle_endtag(self, name):
        if name in ("section", "figure"):
            self.open.pop()

    def handle_data(self, data):
        for name in self.open:
            self.text[name] = f"{self.text.get(name, '')} {data}"

    def drawn(self):
        figures = (own for name, own in self.tags if name == "figure")
        return [own["id"] for own in figures if own["class"] != "missing"]


def page_of(folder, *words):
    report(*words, "-o", folder / "report.html")
    return Page((folder / "report.html").read_text())


def chart_of(path, draw):
    """One figure, which is far quicker than a page; with its notes as one text."""
    use_style()
    with open_result(path, path.name) as result:
        chart = draw(result)
    return chart.figure, " ".join(chart.notes)


def texts_in(figure):
    return re.findall(r"<text[^>]*>([^<]*)<", render(figure, "svg").decode())


def run_on_awkward_names(workspace):
    """A classification whose column, target and classes look like markup."""
    rows = [f"{x},{IMAGE if x % 40 < 20 else DOLLARS}" for x in range(40)]
    (workspace.folder / "table.csv").write_text("\n".join([f"{IMAGE}$x$,{SCRIPT}", *rows]) + "\n")
    problem = {"type": "classification", "data": "table.csv", "target": SCRIPT}
    return workspace.run(small_job("fitted", demes=2) | {"problem": problem})
