"""A worker for beam.yaml: reads a line of parameters, and answers with a line of JSON.

It sizes a cantilever of rectangular section, 2 m long, that carries 5 kN at its end.
"""

import json
import sys

LENGTH, LOAD, MOST_SAG = 2.0, 5e3, 0.01
# Density, stiffness and the stress allowed, in SI units.
MATERIALS = {"steel": (7850, 200e9, 165e6), "aluminium": (2700, 69e9, 95e6)}


def assess(material: str, width: float, depth: float, beams: int) -> dict[str, object]:
    density, stiffness, allowed = MATERIALS[material]
    inertia = beams * width * depth**3 / 12
    stress = LOAD * LENGTH * depth / 2 / inertia
    sag = LOAD * LENGTH**3 / (3 * stiffness * inertia)
    mass = density * beams * width * depth * LENGTH
    # A constraint is met at 0 or below. The last keeps the beam from tipping sideways.
    constraints = [stress / allowed - 1, sag / MOST_SAG - 1, depth / width - 8]
    return {"fitness": mass, "constraints": constraints}


for line in sys.stdin:
    parameters = json.loads(line)
    del parameters["seed"]  # for models that draw random numbers
    print(json.dumps(assess(**parameters)), flush=True)
