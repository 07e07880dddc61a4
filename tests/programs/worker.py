"""A simulator for the tests: the squared distance from (1, 1, ...). Its words are its faults."""

import json
import os
import sys
import time

faults = dict(word.split("=") for word in sys.argv[1:])
if "child" in faults and os.fork() == 0:
    os.setpgid(0, 0)  # as timeout(1) and shells do
    time.sleep(300)
for count, line in enumerate(sys.stdin, 1):
    request = json.loads(line)
    if "trace" in faults:
        with open(faults["trace"], "a") as trace:
            trace.write(line)
    chance = request.pop("seed") % 100
    numbers = [value for value in request.values() if not isinstance(value, str)]
    answer = sum((value - 1) ** 2 for value in numbers)
    time.sleep(float(faults.get("sleep", 0)) * (1 + 9 * chance / 99))
    if (chance := chance - int(faults.get("crash", 0))) < 0:
        print("the mesh has folded", file=sys.stderr, flush=True)
        os.abort()
    if (chance := chance - int(faults.get("hang", 0))) < 0:
        time.sleep(300)
    if chance < int(faults.get("babble", 0)):
        answer = "loading..."
    elif "answer" in faults:
        answer = json.dumps(eval(faults["answer"], request))
    print(answer, flush=True)
    if count == int(faults.get("quit", 0)):
        break
