"""The workloads: each is a job of jobs/bench/, with some settings."""

from collections.abc import Callable, Iterator

from ..figures import Entry

Plan = Iterator[tuple[str, Callable[[], Entry]]]  # each entry's name, and how to measure it

WAVES = "genome.functions=[add, sub, mul, div, sin, cos]"
# With no selection the trees keep their first sizes.
STEADY_SIZES = ["selection.tournament=1", "genome.initial_depth=[6, 6]"]
POINTS: dict[str, tuple[str, list[str]]] = {
    "cgp-cyclic": ("cgp-cyclic", []),
    "tree-small": ("tree-small", []),
    "tree-wide": ("tree-wide", []),
    "tree-tall": ("tree-tall", []),
    "tree-wide-waves": ("tree-wide", [WAVES]),
    "tree-tall-waves": ("tree-tall", [WAVES]),
}
