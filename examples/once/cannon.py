"""A simulator that knows nothing of Skerry: it reads shot.in, and writes range.out.

It follows a ball through the air, and gives the distance at which it lands.
"""

import math
from pathlib import Path

GRAVITY, DRAG, STEP = 9.81, 0.0003, 0.01  # the drag is that of a ball of 1 kg

lines = Path("shot.in").read_text().splitlines()
given = {name: float(value) for name, value in map(str.split, lines)}
mass, angle = given["mass"], math.radians(given["angle"])
speed = math.sqrt(2 * given["energy"] / mass)
place, velocity = 0j, speed * complex(math.cos(angle), math.sin(angle))
while place.imag >= 0:
    velocity -= STEP * (GRAVITY * 1j + DRAG * mass ** (-1 / 3) * abs(velocity) * velocity)
    place += STEP * velocity
distance = place.real - place.imag * velocity.real / velocity.imag
Path("range.out").write_text(f"range in metres\n{distance:.3f}\n")
