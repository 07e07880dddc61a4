"""The results that releases have written, in tests/formats, and what those releases made of them.

Each release that brings a new format adds a folder of its own, and never changes an older one:

    PYTHONPATH=tests python -m support.stored build/skerry

A result records its host and the full paths of its inputs. So the script runs the jobs in Linux
namespaces, on a host named `node` and in the folder /mnt.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.driver import ENVIRONMENT, ROOT, SKERRY, skerry

FORMATS = ROOT / "tests" / "formats"
INPUTS = FORMATS / "inputs"
RESULTS = sorted(FORMATS.rglob("*.h5"))
LANGUAGES = ["c", "python", "sympy", "latex", "dot", "svg"]
TABLES = {
    "text-columns": "beams.csv",
    "two-classes": "beams.csv",
    "three-classes": "beams.csv",
    "sampled": "beams.csv",
    "series": "tide.csv",
    "passes": "wide.csv",
    "multiplexer": "bits.csv",
    "parity": "bits.csv",
}


def name_of(result):
    return str(result.relative_to(FORMATS).with_suffix(""))


def copy_inputs(folder, with_plugin=True):
    shutil.copytree(INPUTS, folder, dirs_exist_ok=True)
    if with_plugin:
        source = [f"-I{ROOT}/include", INPUTS / "sphere.c"]
        command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", *source]
        subprocess.run([*command, "-o", folder / "sphere.so"], check=True)


def expected(result):
    """The JSON of `show`, and by command line the output of `predict` and `export`."""
    return json.loads(result.with_suffix(".json").read_text())


def output(result, command, program=SKERRY):
    """Of a command such as `export --to c`, or None if it is refused."""
    first, *rest = command.split()
    done = skerry(first, result.name, *rest, program=program, cwd=result.parent)
    assert done.returncode in (0, 2), done.stderr
    return done.stdout if done.returncode == 0 else None


def describe(result, program):
    shown = json.loads(output(result, "show --json", program))
    table = TABLES.get(result.stem, "points.csv")
    commands = [f"export --to {language}" for language in LANGUAGES]
    commands += ["export --to sympy --model 0", f"predict {table}"]
    commands += [f"predict {table} --probabilities", f"predict {table} --model 0"]
    outputs = {command: output(result, command, program) for command in commands}
    return {"shown": shown, "outputs": {key: text for key, text in outputs.items() if text}}


def run(program, *words):
    done = skerry(*words, program=program, env=ENVIRONMENT | {"OMP_NUM_THREADS": "1"})
    assert done.returncode == 0, done.stderr


def store(job, program):
    result = job.with_suffix(".h5")
    run(program, "run", job.name, "--set", "backend=cpu")
    if job.stem == "command":  # its log runs ahead of the result, as after a kill
        checkpoint = result.read_bytes()
        run(program, "run", job.name, "--resume", "--set", "stop.generations=4")
        result.write_bytes(checkpoint)
    if job.stem == "image":
        run(program, "predict", result.name, "speckled.png", "-o", result.with_suffix(".png"))
    described = describe(result, program)
    result.with_suffix(".json").write_text(json.dumps(described, indent=1) + "\n")
    folder = FORMATS / f"format-{described['shown']['format_version']}"
    folder.mkdir(exist_ok=True)
    for suffix in (".h5", ".h5.log", ".json", ".png"):
        if job.with_suffix(suffix).exists():
            shutil.copy(job.with_suffix(suffix), folder)


def main(program, in_namespaces=False):
    program = Path(program).resolve()
    if not in_namespaces:
        script = 'hostname node && mount -t tmpfs tmpfs /mnt && cd /mnt && exec "$@"'
        again = [sys.executable, "-m", __spec__.name, program, "in-namespaces"]
        os.environ["PYTHONPATH"] = str(ROOT / "tests")
        os.execvp("unshare", ["unshare", "-rum", "sh", "-c", script, "sh", *again])
    copy_inputs(Path.cwd())
    for job in sorted(Path.cwd().glob("*.yaml")):
        store(job, program)


if __name__ == "__main__":
    main(*sys.argv[1:])
