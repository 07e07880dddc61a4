"""Names such as theta_0 and T_c as mathematics, by the rule of the program's LaTeX export."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

from matplotlib.figure import Figure

GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
).split()
SPELT = dict(zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ", GREEK, strict=True))
LETTER = f"{'|'.join(GREEK)}|[{''.join(SPELT)}A-Za-z]"
SYMBOL = re.compile(f"({LETTER})(?:_?([0-9]+)|_({LETTER})([0-9]*)|_([A-Za-z0-9]+))?")


def letter(name: str) -> str:
    name = SPELT.get(name, name)
    return f"\\{name}" if name in GREEK else name


def symbol(name: str) -> str | None:
    """As mathtext; None if it is not a letter with at most one subscript."""
    plain = re.sub("[₀-₉\u00b5\u2126]", lambda each: unicodedata.normalize("NFKC", each[0]), name)
    if not (found := SYMBOL.fullmatch(plain)):
        return None
    base, digits, index, number, word = found.groups("")
    below = digits + letter(index) + number + (word and f"\\mathrm{{{word}}}")
    return f"${letter(base)}_{{{below}}}$" if below else f"${letter(base)}$"


def symbols(names: Iterable[str]) -> dict[str, str]:
    """Names that would look alike, such as x1 and x_1, are left out, and so stay text."""
    found = {name: each for name in names if (each := symbol(name))}
    uses = Counter(found.values())
    return {name: each for name, each in found.items() if uses[each] == 1}


def set_symbols(figure: Figure) -> None:
    """Sets the names that label a figure's axes. Only text made here is ever read as mathtext."""
    labels = [axis.label for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)]
    parts = [re.fullmatch("(?s)(predicted |actual |)(.*)", each.get_text()) for each in labels]
    known = symbols(each[2] for each in parts if each)
    for label, each in zip(labels, parts, strict=True):
        if each and each[2] in known:
            label.set(text=each[1] + known[each[2]], parse_math=True)
