"""The batch scripts: a job of its own shape for a run, or an array that packs one-rank runs."""

import math
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from .folder import Folder, Run
from .identity import hash_of_file
from .machine import as_label
from .messages import spelled
from .study import SlurmSettings, Study

T = TypeVar("T")
# Slurm may warn a minute early, so a shorter job would be requeued before it had done anything.
LEAST_MINUTES_TO_REQUEUE = 5

STOP_AT_ERROR = """trap 'echo "skerry-study: set-up failed at: $BASH_COMMAND" >&2; exit 1' ERR"""

ALONE = """\
# Slurm warns this shell alone of the time limit. Then, or on pre-emption, skerry-slurm saves the
# run and requeues it. It also requeues if a rank stalls or is lost.
{runner} run jobs/{job}.yaml runs/{run}.h5 --set seed={seed} --threads {threads} \\
    >>runs/{run}.log 2>&1 &
child=$!
trap 'kill -USR1 "$child"' USR1
trap : TERM # the job must last until the run has saved
while kill -0 "$child" 2>/dev/null; do wait "$child"; done
wait "$child"
{record} {run} {job} "$?"
"""

PACKED = """\
# lane PLACE [RUN JOB SEED]...: makes these runs in turn, on the GPU at that place.
# A job that was requeued skips the runs that it has finished, and resumes the others.
lane() {{
{choose_gpu}    shift
    local failed=0 start=--force
    [ "${{SLURM_RESTART_COUNT:-0}}" = 0 ] || start=--resume
    trap 'exit 1' TERM # once the run, which gets it too, has saved
    while [ $# -gt 0 ]; do
        if ! grep -qs '"status": "finished"' "runs/$1.json"; then
            {program} run "jobs/$2.yaml" -o "runs/$1.h5" "$start" --set "seed=$3" \\
                --threads {threads} >>"runs/$1.log" 2>&1
            {record} "$1" "$2" "$?" || failed=1
            if grep -qs 'stop.stalled ends' "runs/$1.json"; then
                echo "runs/$1.h5" >"$stalled"
                return 1 # the GPU may have hung, so the rest wait for the next start
            fi
        fi
        shift 3
    done
    return "$failed"
}}

trap 'wait "${{lanes[@]}}"; exit 1' TERM
exec 3> >({runner} requeue-if-preempted)
lanes=() stalled=slurm/$SLURM_JOB_ID.stalled
case ${{SLURM_ARRAY_TASK_ID:-0}} in
{tasks}esac
status=0
for each in "${{lanes[@]}}"; do wait "$each" || status=1; done
exec 3>&-
if [ -f "$stalled" ]; then
    read -r result <"$stalled" && rm "$stalled"
    {runner} retry "$result" "a run has stalled"
fi
exit "$status"
"""
CHOOSE_GPU = """\
    IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-}"
    export CUDA_VISIBLE_DEVICES=${gpus[$1]:-$1}
"""


@dataclass(frozen=True)
class Script:
    text: str
    tasks: list[list[Run]]
    is_array: bool


def pieces(items: Sequence[T], size: int) -> list[list[T]]:
    return [list(items[start : start + size]) for start in range(0, len(items), size)]


@dataclass(frozen=True)
class Writer:
    study: Study
    site: SlurmSettings
    program: Path
    folder: Folder

    @property
    def runner(self) -> Path:
        """A copy of skerry-slurm, which takes the `skerry` that is linked beside it."""
        return Path("slurm") / hash_of_file(self.program) / "skerry-slurm"

    def record(self, ranks: int) -> str:
        """The command that calls this tool again, as it was started, after a run."""
        words = [sys.executable, str(Path(sys.argv[0]).absolute()), "record", "--ranks", str(ranks)]
        words += ["--skerry", str(self.program), *["--discard"] * (not self.study.keep_results)]
        return shlex.join(words)

    def head(self, shape: list[str], gpus: int) -> str:
        """All that comes before the runs. Later options override earlier ones."""
        site = self.site
        options = [f"--job-name={as_label(self.study.path.stem) or 'study'}", *shape]
        options += [f"--account={site.account}"] * bool(site.account)
        options += [f"--partition={site.partition}"] * bool(site.partition)
        options += [f"--gres=gpu:{site.gpu_type}{':' * bool(site.gpu_type)}{gpus}"] * bool(gpus)
        options += [f"--time={site.minutes}", "--open-mode=append", *site.options]
        lines = ["#!/bin/bash"]
        for name, equals, value in (option.partition("=") for option in options):
            lines.append(f"#SBATCH {name}{equals}{shlex.quote(value) if equals else ''}")
        if site.setup:
            lines.append(f"cd {shlex.quote(str(self.study.path.parent.absolute()))} || exit")
            lines += [STOP_AT_ERROR, *site.setup, "trap - ERR"]
        for name, value in self.study.environment.items():
            lines.append(f"export {name}={shlex.quote(value)}")
        lines.append(f"cd {shlex.quote(str(self.folder.path.absolute()))} || exit")
        return "\n".join(lines) + "\n\n"

    def alone(self, run: Run) -> Script:
        ranks, threads, site = int(run.values["ranks"]), run.values["threads"], self.site
        nodes = math.ceil(ranks / (site.ranks_per_node or ranks))
        each = math.ceil(ranks / nodes)
        shape = [f"--nodes={nodes}", f"--ntasks={ranks}", f"--ntasks-per-node={each}"]
        shape += [f"--cpus-per-task={threads}", "--output=slurm/%j.log", "--requeue"]
        if site.minutes >= LEAST_MINUTES_TO_REQUEUE:
            shape.append(f"--signal=B:USR1@{min(300, site.minutes * 60 // 5)}")
        body = ALONE.format(
            runner=self.runner,
            record=self.record(ranks),
            run=run.name,
            job=run.job,
            seed=run.values["seed"],
            threads=threads,
        )
        head = self.head(shape, min(each, site.gpus_per_node))
        return Script(f"{head}# {spelled(run.values)}\n{body}", [[run]], is_array=False)

    def packed(self, tasks: list[list[Run]], lanes: int, is_array: bool) -> Script:
        threads, has_gpus = int(tasks[0][0].values["threads"]), bool(self.site.gpus_per_node)
        shape = ["--nodes=1", "--ntasks=1", f"--cpus-per-task={lanes * threads}", "--requeue"]
        shape += [f"--array=0-{len(tasks) - 1}"] * is_array
        shape.append(f"--output=slurm/{'%A_%a' if is_array else '%j'}.log")
        cases = ""
        for number, runs in enumerate(tasks):
            cases += f"{number})\n"
            for place in range(min(lanes, len(runs))):
                in_lane = runs[place::lanes]
                cases += "".join(f"    # {spelled(run.values)}\n" for run in in_lane)
                words = " ".join(f"{run.name} {run.job} {run.values['seed']}" for run in in_lane)
                cases += f'    lane {place} {words} &\n    lanes+=("$!")\n'
            cases += "    ;;\n"
        body = PACKED.format(
            choose_gpu=CHOOSE_GPU * has_gpus,
            program=shlex.quote(str(self.program)),
            runner=self.runner,
            record=self.record(1),
            threads=threads,
            tasks=cases,
        )
        return Script(self.head(shape, lanes * has_gpus) + body, tasks, is_array)

    def scripts(self, runs: list[Run], most_tasks: int) -> Iterator[Script]:
        """`most_tasks` is the site's limit for an array."""
        site = self.site
        by_threads: dict[str, list[Run]] = {}
        for run in runs:
            if run.values["ranks"] == "1" and site.pack:
                by_threads.setdefault(run.values["threads"], []).append(run)
            else:
                yield self.alone(run)
        for alike in by_threads.values():
            room = site.gpus_per_node or site.ranks_per_node or 1
            lanes = min(room, math.ceil(len(alike) / site.pack))
            for tasks in pieces(pieces(alike, lanes * site.pack), most_tasks or 1):
                yield self.packed(tasks, lanes, is_array=most_tasks > 0)
