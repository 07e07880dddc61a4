"""HTML in which every string is text unless it is marked as Html."""

import html
import re
from collections.abc import Iterable, Sequence


class Html(str):
    """Markup that is safe as it is."""


def join(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else html.escape(part) for part in parts))


def tag(name: str, /, *children: str, **attributes: str) -> Html:
    """In an attribute's name, _ stands for -, and is dropped at the end, as in `class_`."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{html.escape(value)}"'
        for key, value in attributes.items()
    )
    return Html(f"<{name}{listed}>{join(children)}</{name}>")


def table(header: Sequence[str], rows: Iterable[Sequence[str]], class_: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell, scope="col") for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), class_=f"scroll {class_}".strip())


def folded(title: str, *children: str) -> Html:
    return tag("details", tag("summary", title), *children)


def inline_svg(svg: str, prefix: str) -> Html:
    """Matplotlib's SVG, with ids that no other figure on the page has. It has escaped its texts."""

    def rename(element: re.Match[str]) -> str:
        return re.sub(r'( id="|url\(#|href="#)', rf"\g<1>{prefix}-", " ".join(element[0].split()))

    return Html(re.sub(r"<[^>]*>", rename, svg[svg.index("<svg") :]))
