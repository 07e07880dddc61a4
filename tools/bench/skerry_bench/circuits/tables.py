"""Truth tables, generated from their definitions. Input i and output i are bit i of a number."""

import random
from dataclasses import dataclass

DIGITS = [0x3F, 0x06, 0x5B, 0x4F, 0x66, 0x6D, 0x7D, 0x07, 0x7F, 0x6F]
LETTERS = [0x77, 0x7C, 0x39, 0x5E, 0x79, 0x71]


@dataclass(frozen=True)
class Table:
    inputs: int
    outputs: int
    values: list[int]  # for the first so many combinations

    @property
    def targets(self) -> list[str]:
        return [f"y{i}" for i in range(self.outputs)]

    def rows(self) -> list[list[int]]:
        width = self.inputs + self.outputs
        joined = (value << self.inputs | case for case, value in enumerate(self.values))
        return [[row >> i & 1 for i in range(width)] for row in joined]

    def csv(self) -> str:
        names = [f"x{i}" for i in range(self.inputs)] + self.targets
        lines = [names, *([*map(str, row)] for row in self.rows())]
        return "".join(",".join(line) + "\n" for line in lines)


def pairs(bits: int) -> list[tuple[int, int]]:
    return [(a, b) for b in range(2**bits) for a in range(2**bits)]


def adder(bits: int, carry_in: bool = False) -> Table:
    sums = [a + b + carry for carry in range(1 + carry_in) for a, b in pairs(bits)]
    return Table(2 * bits + carry_in, bits + 1, sums)


def multiplier(bits: int) -> Table:
    return Table(2 * bits, 2 * bits, [a * b for a, b in pairs(bits)])


TABLES = {
    "adder-3": adder(3),
    "adder-3-carry": adder(3, True),
    "adder-5": adder(5),
    "multiplier-2": multiplier(2),
    "multiplier-3": multiplier(3),
    "comparator-4": Table(8, 3, [1 if a < b else 2 if a == b else 4 for a, b in pairs(4)]),
    "segments-decimal": Table(4, 7, DIGITS),
    "segments-hex": Table(4, 7, DIGITS + LETTERS),
    "random-6-3": Table(6, 3, random.Random(1).choices(range(8), k=64)),
}
