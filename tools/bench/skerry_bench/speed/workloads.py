"""The parts `workloads`, `ceilings` and `cpu`."""

import json
from functools import partial

from skerry.errors import SkerryError
from skerry.program import output_of

from ..figures import Entry, over_seeds
from .context import Context, skip
from .points import POINTS, STEADY_SIZES, Plan

# Each is some seconds' work for one thread, with trees of a size that counts.
SCALING = {
    "tree-wide": ["stop.generations=25"],
    "tree-tall": [*STEADY_SIZES, "stop.generations=5"],
}


def measure(context: Context, point: str, more: list[str]) -> Entry:
    job, settings = POINTS[point]
    settings = [*settings, f"backend={context.backend}", *more]
    runs = context.skerry.run_seeds(job, settings, context.seeds, in_full=True)
    return {"job": job, "set": settings} | over_seeds(runs)


def plan_workloads(context: Context) -> Plan:
    for point in context.points:
        name = f"{point} on {context.backend}"
        yield name, partial(measure, context, point, [])
        if context.on_gpu:
            yield f"{name}, fast", partial(measure, context, point, ["math=fast"])


def plan_ceilings(context: Context) -> Plan:
    def ask(*words: str) -> Entry:
        return dict(json.loads(output_of([context.ceilings, *words])))

    def on_cpu() -> Entry:
        return {str(threads): ask("cpu", str(threads)) for threads in context.thread_counts}

    if not context.ceilings.exists():
        skip("ceilings", f"there is no {context.ceilings}; run `make bench`, or give --ceilings")
        return
    yield "ceilings on cpu", on_cpu
    if context.on_gpu:
        yield "ceilings on cuda", partial(ask, "cuda")


def require_one_digest(runs: list[Entry], what: str) -> None:
    if len({run["digest"] for run in runs}) > 1:
        raise SkerryError(f"{what} changed the digest: {', '.join(run['digest'] for run in runs)}")


def measure_scaling(context: Context, job: str) -> Entry:
    settings = ["backend=cpu", *SCALING[job]]
    runs = {str(n): context.skerry.run(job, settings, threads=n) for n in context.thread_counts}
    require_one_digest(list(runs.values()), "the number of threads")
    return {"job": job, "set": settings, "threads": runs}


def plan_cpu(context: Context) -> Plan:
    for job in SCALING:
        yield f"threads of {job}", partial(measure_scaling, context, job)
