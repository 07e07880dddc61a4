"""What the page says of a model's constants."""

from ..reader.constants import Form
from ..words import counted
from .markup import Html, folded, join, table, tag

MOST_CONSTANTS = 200
MOST_CORRELATED = 12


def correlation_table(form: Form) -> str:
    if form.correlations is None or not 1 < len(form.constants) <= MOST_CORRELATED:
        return ""
    labels = [each.label for each in form.constants]
    rows = (
        [label, *(f"{each:.3f}".replace("nan", "–") for each in row)]
        for label, row in zip(labels, form.correlations.tolist(), strict=True)
    )
    return folded("Their correlations", table(["", *labels], rows))


def constants_block(form: Form | None) -> Html:
    if not form or not (form.constants or form.notes):
        return Html()
    shown = form.constants[:MOST_CONSTANTS]
    has_units = any(each.unit for each in shown)
    header = ["Constant", "Value", "Standard error", *["Unit"] * has_units]
    rows = ([each.label, *each.rounded(), *[each.unit] * has_units] for each in shown)
    aside = "The errors hold if the formula has the right form."
    if len(shown) < len(form.constants):
        aside += f" skerry show --json has all {counted(len(form.constants), 'constant')}."
    title = tag("p", "With its constants named:", class_="label")
    constants = [title, tag("pre", form.text), table(header, rows), tag("p", aside, class_="aside")]
    notes = (tag("p", f"Note: {note}.") for note in form.notes)
    return join([*constants * bool(shown), *notes, correlation_table(form)])
