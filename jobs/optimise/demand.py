"""Writes silom-line.txt to standard output. Its demand is generated, and is no measurement."""

import math

STATIONS = "W1 CEN S1 S2 S3 S5 S6 S7 S8 S9 S10 S11 S12".split()
MINUTES_A_HOP, TURN, PERIOD = 2, 4, 30
FIRST, LAST = 5 * 60, 24 * 60
HEADING = f"""\
# A line of 13 stations, shaped after Bangkok's Silom line. A train cycle goes out and comes back.
# The running times and the demand are GENERATED, by demand.py, and are no measurements: there are
# sharp peaks at 08:00, mostly towards the centre, and at 18:00, mostly away from it.
service 05:00 24:00
period {PERIOD}
stops {2 * len(STATIONS)}
# stop, minutes from the departure, per cent who get off; then passengers an hour, by period"""


def bell(hour: float, middle: float, width: float) -> float:
    return math.exp(-(((hour - middle) / width) ** 2) / 2)


def demand(hour: float, place: int, outwards: bool) -> int:
    """`place` counts the stops already passed in this direction."""
    morning, evening = (3, 12) if outwards else (14, 4)
    level = (
        0.12 + bell(hour, 13, 3.5) + morning * bell(hour, 8, 0.6) + evening * bell(hour, 18, 0.8)
    )
    still_to_go = 1 - place / (len(STATIONS) - 1)
    return round(420 * still_to_go * level)


def main() -> None:
    print(HEADING)
    hours = [(start + PERIOD / 2) / 60 for start in range(FIRST, LAST + 60, PERIOD)]
    minute = 0
    for outwards in (True, False):
        for place, station in enumerate(STATIONS if outwards else reversed(STATIONS)):
            alighting = round(100 / (len(STATIONS) - place)) if place else 0
            name = f"{station}-{'out' if outwards else 'back'}"
            print(name, minute, alighting, *(demand(hour, place, outwards) for hour in hours))
            minute += MINUTES_A_HOP
        minute += TURN - MINUTES_A_HOP


if __name__ == "__main__":
    main()
