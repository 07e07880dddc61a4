"""Sorting rows into groups, and pairing the runs of two points."""

from collections.abc import Iterable, Sequence

from .columns import Row

Key = tuple[str, ...]
Units = list[list[Row]]  # each is one observation: a run, or the repeats of a seed


def grouped(rows: Iterable[Row], columns: Sequence[str]) -> dict[Key, list[Row]]:
    """In the order in which the groups first appear."""
    groups: dict[Key, list[Row]] = {}
    for row in rows:
        groups.setdefault(tuple(row.get(column, "") for column in columns), []).append(row)
    return groups


def varying(rows: list[Row], columns: Iterable[str]) -> list[str]:
    return [column for column in columns if len(grouped(rows, [column])) > 1]


def by_seed(rows: list[Row]) -> Units:
    return list(grouped(rows, ["seed"]).values())


def units_of(rows: list[Row]) -> Units:
    """Repeats of a seed do the same work, so they count singly only if there is one seed."""
    seeds = by_seed(rows)
    return seeds if len(seeds) > 1 else [[row] for row in rows]


def matched(
    base: list[Row], other: list[Row], columns: Sequence[str]
) -> tuple[list[Row], list[Row]] | None:
    """The runs that have a partner, in the same order; None if most have not."""
    sides = grouped(base, columns), grouped(other, columns)
    shared = [key for key in sides[0] if key in sides[1]]
    if 2 * len(shared) <= min(map(len, sides)):
        return None
    first, second = ([row for key in shared for row in side[key]] for side in sides)
    return first, second


def units_for_times(base: list[Row], other: list[Row]) -> tuple[Units, Units, bool]:
    """The observations of each point, and whether they are paired.

    Where both points do the same work from a seed, their ratio varies only by the machine's noise,
    and every pair of runs is an observation.
    """
    pairs = matched(base, other, ["seed", "repeat"])
    if not pairs:
        return units_of(base), units_of(other), False
    same_work = base[0]["search"] == other[0]["search"]
    unit = ["seed", "repeat"] if same_work or len(by_seed(pairs[0])) == 1 else ["seed"]
    first, second = (list(grouped(side, unit).values()) for side in pairs)
    return first, second, True


def units_for_outcomes(base: list[Row], other: list[Row]) -> tuple[Units, Units, bool]:
    """The same for fitness and success. An observation is a seed, since its repeats agree."""
    pairs = matched(base, other, ["seed"])
    first, second = pairs or (base, other)
    return by_seed(first), by_seed(second), bool(pairs)
