"""Lengths of time, as jobs and as Slurm write them. The readers give seconds, or None."""

import re

UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
PART = r"(\d+(?:\.\d+)?) ?([dhms]) ?"


def with_units(text: str) -> float | None:
    """As in 90s or 1h30m."""
    if not re.fullmatch(f"(?:{PART})+", text):
        return None
    return sum(float(number) * UNITS[unit] for number, unit in re.findall(PART, text))


def as_in_slurm(text: str) -> float | None:
    """Minutes, M:S, H:M:S, or D-H with any :M and :S."""
    found = re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", text)
    if not found:
        return None
    parts = [int(part) for part in found[2].split(":")]
    units = "hms" if found[1] or len(parts) == 3 else "ms"
    days = int(found[1] or 0) * UNITS["d"]
    return days + sum(part * UNITS[unit] for part, unit in zip(parts, units, strict=False))
