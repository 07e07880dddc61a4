"""The worker of command.yaml. Stored results depend on this file, so do not edit it."""

import json
import sys

for line in sys.stdin:
    point = json.loads(line)
    cost = (point["x"] - 1) ** 2 + point["layers"] + (point["metal"] == "tin")
    print(json.dumps([cost, 2 - point["layers"]]), flush=True)
