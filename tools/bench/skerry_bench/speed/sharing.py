"""The part `sharing`: Rogers's puzzles, by sharing alone and with the search; tilings; nestings."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from skerry.errors import SkerryError

from ..figures import Entry, significant
from ..program import HOME
from . import recheck_covers
from .context import Context, skip
from .points import Plan

Check = Callable[[Entry], bool]

EXAMPLES = HOME / "jobs" / "covers"
GENERATIONS, PACED, SECONDS, THREADS = 1_500_000, 20_000, 20, 2
GIANT = "enjoysudoku225"
UNTIL_SOLVED = f"stop={{target: 0, generations: {GENERATIONS}}}"
IN_TIME = f"stop={{target: 0, time: {SECONDS}s}}"
ALONE = {"plain": [], "with momentum": ["genome.momentum=1"]}
# With no guide, the search must not give the proportions time to find the solution themselves.
GUIDES = {
    "guided": ["selection.steps=1"],
    "unguided": ["selection.guided=false", "selection.steps=10000", "selection.settle=1"],
}
PACES = {
    "plain": ["selection.method=plain"],
    "plain, extracting every tenth generation": ["selection.method=plain", "selection.settle=10"],
    "plain, in 8 demes": ["selection.method=plain", "islands.demes=8"],
}
# Each has a proved optimum, or one that its area bounds.
NESTINGS: dict[str, tuple[Callable[[], str], int]] = {
    "circles": ((EXAMPLES / "circles.txt").read_text, 12),
    "brackets": ((EXAMPLES / "brackets.txt").read_text, 40),
    "pallet": (lambda: "sheet 0 0 22 0 22 16 0 16\npiece 0 0 5 0 5 3 0 3", 23),
    "triangles": (lambda: "sheet 0 0 8 0 0 4\npiece 0 0 2 0 0 1", 16),
}
# The puzzles that Rogers's Table 13 does not mark as solved.
UNSOLVED = re.compile(r"9x9Hard|16x16_|KDB|.*Evil|.*G36_171Diff|.*G(49|64|81)_|enjoy")


def run(context: Context, problem: Entry, more: list[str], check: Check) -> Entry:
    settings = [f"problem={json.dumps(problem)}", "stop=null", *more]
    threads = THREADS if "backend=cpu" in more else None
    with context.skerry.result("genetic", settings, threads) as (path, _):
        shown = context.skerry.show(path)
    if not check(shown["best"]):
        raise SkerryError(f"the solution of {problem['data']} is not what Skerry says it is")
    met = shown["target_met"]
    return {
        "digest": shown["digest"],
        "fitness": shown["best"]["fitness"],
        "generations": met["generation"] if met else shown["generations"],
        "seconds": significant(shown["seconds"]["total"]),
        "us_per_generation": significant(1e6 * shown["seconds"]["evolve"] / shown["generations"]),
    } | {name: shown["details"][name] for name in ("species", "steps", "fixed_at_outset")}


def run_seeds(context: Context, one: Callable[[list[str]], Entry], more: list[str]) -> Entry:
    """On one deme of a CPU. A seed that takes no step, or runs out of time, is the last."""
    runs: list[Entry] = []
    while len(runs) < context.seeds and all(
        run["steps"] and run["seconds"] < 0.9 * SECONDS for run in runs
    ):
        runs.append(one([f"seed={len(runs) + 1}", "backend=cpu", "islands.demes=1", *more]))
    return {"seeds": runs}


def describe(context: Context, path: Path) -> Entry:
    clues = recheck_covers.read_clues(path)
    entry = {"side": len(clues), "empty": int((clues == 0).sum())}
    try:
        context.skerry.check("genetic", [f"problem={json.dumps(sudoku(path))}"])
    except SkerryError as failure:
        if "clash" not in str(failure):
            raise
        return entry | {"clash": True}
    return entry


def sudoku(path: Path) -> Entry:
    return {"type": "sudoku", "data": str(path.absolute())}


def plan_puzzle(context: Context, path: Path) -> Plan:
    def check(best: Entry) -> bool:
        clues = recheck_covers.read_clues(path)
        return bool(recheck_covers.sudoku_violations(clues, best["solution"]) == best["fitness"])

    name, backend = f"sudoku {path.stem}", f"backend={context.backend}"
    one = partial(run, context, sudoku(path), check=check)
    yield name, partial(describe, context, path)
    if name not in context.entries or "clash" in context.entries[name]:
        return
    for how, more in ALONE.items():
        yield (
            f"{name}: {how}",
            partial(one, ["selection={method: plain, settle: 10}", UNTIL_SOLVED, backend, *more]),
        )
    yield f"{name}: defaults", partial(one, [IN_TIME, "backend=cpu"])
    for how, more in GUIDES.items():
        settings = [IN_TIME, "selection.matching=false", *more]
        yield f"{name}: {how}", partial(run_seeds, context, one, settings)
    for how, more in PACES.items() if path.stem == GIANT else []:
        yield f"pace of sharing: {how}", partial(one, [f"stop.generations={PACED}", backend, *more])


def nest(context: Context, name: str, more: list[str]) -> Entry:
    text, optimum = NESTINGS[name]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "nesting"
        path.write_text(text())

        def check(best: Entry) -> bool:
            is_clear = recheck_covers.nesting_is_clear(path, best["solution"])
            return is_clear and len(best["solution"]) == best["fitness"]

        settings = [f"stop={{target: {optimum}, time: {SECONDS}s}}", *more]
        return run(context, {"type": "nesting", "data": str(path)}, settings, check)


def tile(context: Context, more: list[str]) -> Entry:
    path = EXAMPLES / "pentominoes.txt"

    def check(best: Entry) -> bool:
        return bool(recheck_covers.cover_violations(path, best["solution"]) == best["fitness"])

    return run(context, {"type": "exact-cover", "data": str(path)}, [IN_TIME, *more], check)


def plan_sharing(context: Context) -> Plan:
    cases = {"pentominoes": partial(tile, context)}
    cases |= {name: partial(nest, context, name) for name in NESTINGS}
    for name, one in cases.items():
        for backend in dict.fromkeys([context.backend, "cpu"]):
            yield f"cover {name}: defaults on {backend}", partial(one, [f"backend={backend}"])
        for how, more in GUIDES.items():
            yield f"cover {name}: {how}", partial(run_seeds, context, one, more)
    puzzles = sorted((context.instances / "sudoku").glob("*.txt")) if context.instances else []
    if not puzzles:
        skip("Rogers's puzzles", "--instances names no folder that has sudoku/*.txt")
    for path in puzzles:
        yield from plan_puzzle(context, path)
