"""The runs whose times may be compared: those of one study and one set-up, on one machine."""

from dataclasses import dataclass

from ..errors import SkerryInputError
from .columns import Row
from .groups import grouped, varying
from .markdown import Cell
from .measures import Measure, column
from .messages import spelled
from .study import PER_RANK
from .table import axes_of

WORKERS = ["ranks", "threads"]


@dataclass(frozen=True)
class Section:
    title: str
    rows: list[Row]
    axes: list[str]  # those with several values, but for ranks and threads
    shown: list[str]  # those, and ranks and threads if they have several
    seconds: Measure

    @property
    def weak(self) -> bool:
        return bool(self.rows[0].get(PER_RANK))

    def points(self) -> list[list[Row]]:
        return list(grouped(self.rows, self.shown).values())

    def label(self, point: list[Row], without: str = "") -> dict[str, Cell]:
        return {axis: point[0].get(axis, "") for axis in self.shown if axis != without}


def workers(point: list[Row]) -> int:
    return int(point[0]["ranks"]) * int(point[0]["threads"])


def is_oversubscribed(point: list[Row]) -> bool:
    return bool(point[0]["cores"]) and workers(point) > int(point[0]["cores"])


def devices_of(rows: list[Row]) -> list[str]:
    return list(dict.fromkeys(row["device"] for row in rows))


def note_on(point: list[Row], base: list[Row] | None = None) -> str:
    """Why a point's times, or their ratio to those of `base`, may mislead."""
    rows = [*(base or []), *point]
    crowded = is_oversubscribed(point) or bool(base and is_oversubscribed(base))
    return "; ".join(["too few cores"] * crowded + ["devices differ"] * (len(devices_of(rows)) > 1))


def refuse_mixed_points(section: Section) -> None:
    """The hash `setup` leaves out files that an axis names, so one of those may have changed."""
    for point in section.points():
        if varying(point, ["search"]):
            where = spelled({axis: point[0].get(axis, "") for axis in axes_of(point)})
            raise SkerryInputError(
                f"{section.title}: the runs with {where or 'one set-up'} differ in their job or "
                "data; report on the earlier and the later ones apart"
            )


def sections_of(rows: list[Row], clock: str) -> list[Section]:
    """Of the finished runs. `clock` is evolve or total."""
    sections = []
    finished = [row for row in rows if row["status"] == "finished"]
    for (study, machine), runs in grouped(finished, ["study", "machine"]).items():
        setups = grouped(runs, ["setup"])
        for (setup,), alike in setups.items():
            title = f"{study} on {machine}" + f", set-up {setup}" * (len(setups) > 1)
            axes = varying(alike, axes_of(alike))
            shown = axes + varying(alike, WORKERS)
            sections.append(Section(title, alike, axes, shown, column(f"seconds_{clock}")))
            refuse_mixed_points(sections[-1])
    return sections
