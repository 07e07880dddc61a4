"""The gates of a result's circuit, from its genes."""

from typing import Any

from .datasets import indices, numbers, problem_names
from .summary import Summary

FIRST_GATE = 40
GATES = ("and", "or", "nand", "nor", "xor", "not")


class Circuit:
    """Its signals are the inputs, 0 and 1, and then the gates. Each has a name and sources."""

    def __init__(self, file: Any, summary: Summary) -> None:
        inputs, targets = problem_names(file)
        room = 3 * int(summary.setting("genome.nodes"))
        genes = numbers(file, "best/genes", room + 2 + len(targets)).astype(int)
        self.inputs = len(inputs)
        self.names = [*inputs, "0", "1"]
        self.sources: list[list[int]] = [[] for _ in self.names]
        for gate in genes[:room].reshape(-1, 3)[: summary.best.size]:
            (number,) = indices(gate[:1] - FIRST_GATE, len(GATES))
            self.sources.append(sorted(set(indices(gate[1:], len(self.names)).tolist())))
            self.names.append(GATES[number])
        signals = indices(genes[[room, *range(room + 3, len(genes))]], len(self.names))
        self.outputs: list[tuple[str, int]] = list(zip(targets, signals.tolist(), strict=True))
