"""A worker for the part `own`: simulator.py rosenbrock|rastrigin [sleeps] [fails].

It sleeps for 10 to 100 ms, or crashes on 5% of its inputs and hangs on 1%, as their seeds say.
"""

import json
import math
import os
import random
import sys
import time
from itertools import pairwise


def value(name: str, x: list[float]) -> float:
    if name == "rosenbrock":
        return sum(100 * (b - a * a) ** 2 + (1 - a) ** 2 for a, b in pairwise(x))
    return sum(a * a - 10 * math.cos(2 * math.pi * a) + 10 for a in x)


def main() -> None:
    name, *behaviours = sys.argv[1:]
    for line in sys.stdin:
        parameters = json.loads(line)
        seed = parameters.pop("seed")
        draw = random.Random(seed).random() if behaviours else 1
        if "sleeps" in behaviours:
            time.sleep(0.01 + 0.09 * draw)
        if "fails" in behaviours and draw < 0.05:
            os._exit(1)
        if "fails" in behaviours and draw < 0.06:
            time.sleep(3600)
        print(value(name, list(parameters.values())), flush=True)


if __name__ == "__main__":
    main()
