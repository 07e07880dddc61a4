"""What each command does. Each gives its exit status."""

import math
import subprocess
import sys
import time
from argparse import Namespace
from dataclasses import dataclass
from pathlib import Path

from ..errors import SkerryInputError
from ..files import write_whole
from ..program import find_for_command
from ..words import counted
from . import digests, local, machine, plan, record, slurm, status, submit, table
from .columns import Row
from .folder import (
    EARLIER,
    Folder,
    Run,
    count_unrecorded,
    earlier_rows_in,
    plans_in,
)
from .machine import Machine
from .messages import say
from .plan import Plan
from .scripts import Writer
from .study import SlurmSettings, Study, load

STUDY_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Prepared:
    """A study, as it would run here and now."""

    study: Study
    site: SlurmSettings | None
    program: Path
    machine: Machine
    plan: Plan
    folder: Folder


def folder_of(study_file: Path) -> Path:
    return Path(f"{study_file.stem}.study")


def find_program(given: str | None) -> Path:
    program = find_for_command(given)
    said = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    if not said.returncode and not said.stdout.startswith(b"skerry "):
        raise SkerryInputError(f"{program} is not Skerry")
    return program


def prepare(options: Namespace) -> Prepared:
    """Checks all that can be checked, and writes nothing."""
    loaded, program = load(options.study), find_program(options.skerry)
    site = None if options.local else loaded.site
    if site:
        where = machine.cluster(loaded, site, options.machine)
    else:
        where = machine.this_host(loaded, program, options.machine)
    folder = Folder((options.output or folder_of(options.study)) / where.label)
    return Prepared(loaded, site, program, where, plan.make(loaded, program, where), folder)


def digests_agree(rows: list[Row]) -> bool:
    verdict = digests.check(rows)
    if verdict.groups or verdict.unchecked:
        say("\n".join(digests.summary(verdict)))
    return not verdict.differences


def what_is_left(prepared: Prepared) -> list[Run]:
    statuses = status.statuses(prepared.folder, prepared.plan.runs)
    say(f"{prepared.study.path.stem} on {prepared.machine.label}, {status.count_states(statuses)}")
    left = {each.run.name for each in statuses if each.state in (status.FAILED, status.TO_DO)}
    runs = [run for run in plan.in_fair_order(prepared.plan.runs) if run.name in left]
    note_outdated(prepared.folder, prepared.plan.runs, prepared.study.path.stem)
    local.warn_of_oversubscription(runs, prepared.machine.cores)
    return runs


def note_outdated(folder: Folder, runs: list[Run], study: str) -> None:
    if count := sum(folder.has_finished(run.name) for run in folder.outdated(study, runs)):
        say(
            f"leaving out {counted(count, 'finished run')}: the study, its job, the data, the "
            "program or the hardware has changed. They count again if it is changed back; "
            f"`run` keeps their rows in {folder.path.parent / EARLIER}, for `report` and `merge`"
        )


def note_earlier(top: Path) -> None:
    if (top / EARLIER).exists():
        say(f"leaving out the runs that no longer count, which are in {top / EARLIER}")


def write_tables(csv: Path, had_earlier: bool) -> list[Row]:
    """Writes `csv`, and beside it the table of outdated runs. Gives the rows of `csv`."""
    if earlier := table.merged(earlier_rows_in(csv.parent)):
        write_whole(csv.with_name(EARLIER), table.as_text(earlier))
    elif had_earlier:
        csv.with_name(EARLIER).unlink(missing_ok=True)
    rows = table.gather([csv.parent])
    write_whole(csv, table.as_text(rows))
    return rows


def run(options: Namespace) -> int:
    deadline = time.monotonic() + (options.budget or math.inf)
    prepared = prepare(options)
    folder, here = prepared.folder, (prepared.study, prepared.program, prepared.folder)
    writer = prepared.site and Writer(prepared.study, prepared.site, prepared.program, folder)
    if writer and options.budget:
        raise SkerryInputError("--budget is for local runs; under Slurm, set slurm.time")
    if options.dry_run:
        if writer:
            submit.print_scripts(writer, what_is_left(prepared))
        else:
            local.print_commands(*here, what_is_left(prepared))
        return 0
    if writer:
        slurm.require(labelled=bool(options.machine))
    csv = folder.path.parent / "runs.csv"
    with folder.locked():
        runs = what_is_left(prepared)
        had_earlier = folder.earlier(prepared.study.path.stem).exists()
        folder.replace_plan(prepared.study.path.stem, prepared.plan.runs, prepared.plan.jobs)
        try:
            if writer:
                submit.submit_all(writer, runs)
            else:
                local.run_all(*here, runs, deadline)
        finally:
            rows = write_tables(csv, had_earlier)
    statuses = status.statuses(folder, prepared.plan.runs)
    say(f"{status.count_states(statuses)}; wrote {csv}")
    return int(not digests_agree(rows) or any(each.state == status.FAILED for each in statuses))


def show_status(options: Namespace) -> int:
    if options.study.is_dir():
        plans = plans_in(options.study)
        note_earlier(options.study)
    else:
        prepared = prepare(options)
        plans = [(prepared.folder, prepared.plan.runs)]
        note_outdated(prepared.folder, prepared.plan.runs, options.study.stem)
    failed, rows = False, []
    for folder, runs in plans:
        statuses = status.statuses(folder, runs)
        status.show(folder, statuses)
        failed |= any(each.state == status.FAILED for each in statuses)
        rows += folder.rows(runs)
    sys.stdout.flush()
    return int(not digests_agree(table.merged(rows)) or failed)


def gather(sources: list[Path]) -> list[Row]:
    """A study file stands for its default folder."""
    for path in sources:
        if path.suffix in STUDY_SUFFIXES and not folder_of(path).is_dir():
            raise SkerryInputError(
                f"there is no {folder_of(path)} here; name a study's folder or CSV file"
            )
    paths = [folder_of(path) if path.suffix in STUDY_SUFFIXES else path for path in sources]
    rows = table.gather(paths)
    for path in filter(Path.is_dir, paths):
        if missing := count_unrecorded(path):
            say(f"warning: {path} lacks {counted(missing, 'run')}; see `skerry-study status`")
        if path / EARLIER not in paths:
            note_earlier(path)
    return rows


def merge(options: Namespace) -> int:
    output = options.output
    earlier = [output] if output and output.exists() and output.stat().st_size else []
    rows = gather([*earlier, *options.sources])
    if output:
        write_whole(output, table.as_text(rows))
        machines = counted(len({row["machine"] for row in rows}), "machine")
        say(f"wrote {output}: {counted(len(table.distinct(rows)), 'run')} from {machines}")
    else:
        sys.stdout.write(table.as_text(rows))
    return int(not digests_agree(rows))


def report(options: Namespace) -> int:
    # Only this command needs SciPy, and only its plot needs matplotlib.
    from .report import check_baselines, markdown
    from .section import sections_of

    rows, baselines = gather(options.sources), dict(options.baseline)
    sections = sections_of(rows, options.seconds)
    if not sections:
        raise SkerryInputError("no run has finished yet; see `skerry-study status`")
    check_baselines(baselines, rows)
    if options.plot:
        from .plot import draw

        draw(sections, options.plot)
    verdict = digests.check(rows)
    print(markdown(rows, sections, verdict, baselines, options.seconds))
    if verdict.differences:
        say("error: digests differ; the end of the report says where")
    return int(bool(verdict.differences))


def record_run(options: Namespace) -> int:
    folder, program = Folder(Path()), find_program(options.skerry)
    row = record.keep(
        folder,
        options.run,
        options.job,
        program,
        options.status,
        not options.discard,
        options.ranks,
    )
    return int(row["status"] == status.FAILED)
