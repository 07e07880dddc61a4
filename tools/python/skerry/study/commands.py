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
from .folder import (
    EARLIER,
    Folder,
    Row,
    Run,
    count_unrecorded,
    earlier_rows_in,
    plans_in,
)
from .machine import Machine
from .messages import say
from .plan import Plan
from .scripts import Writer
from .study import Site, Study, load

STUDY_SUFFIXES = (".yaml", ".yml")


@dataclass(frozen=True)
class Setting:
    """A study, as it would run here and now."""

    study: Study
    site: Site | None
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


def prepare(options: Namespace) -> Setting:
    """Checks all that can be checked, and writes nothing."""
    loaded, program = load(options.study), find_program(options.skerry)
    site = None if options.local else loaded.site
    if site:
        where = machine.cluster(loaded, site, options.machine)
    else:
        where = machine.this_host(loaded, program, options.machine)
    folder = Folder((options.output or folder_of(options.study)) / where.label)
    return Setting(loaded, site, program, where, plan.make(loaded, program, where), folder)


def digests_agree(rows: list[Row]) -> bool:
    verdict = digests.check(rows)
    if verdict.groups or verdict.unchecked:
        say("\n".join(digests.summary(verdict)))
    return not verdict.differences


def what_is_left(setting: Setting) -> list[Run]:
    standings = status.standings(setting.folder, setting.plan.runs)
    say(f"{setting.study.path.stem} on {setting.machine.label}, {status.tally(standings)}")
    left = {each.run.name for each in standings if each.state in (status.FAILED, status.TO_DO)}
    runs = [run for run in plan.in_fair_order(setting.plan.runs) if run.name in left]
    tell_of_departed(setting.folder, setting.plan.runs, setting.study.path.stem)
    local.warn_of_crowding(runs, setting.machine.cores)
    return runs


def tell_of_departed(folder: Folder, runs: list[Run], study: str) -> None:
    if count := sum(folder.has_finished(run.name) for run in folder.departed(study, runs)):
        say(
            f"leaving out {counted(count, 'finished run')}: the study, its job, the data, the "
            "program or the hardware has changed. They count again if it is changed back; "
            f"`run` keeps their rows in {folder.path.parent / EARLIER}, for `report` and `merge`"
        )


def tell_of_earlier(top: Path) -> None:
    if (top / EARLIER).exists():
        say(f"leaving out the runs that no longer count, which are in {top / EARLIER}")


def write_tables(csv: Path, had_earlier: bool) -> list[Row]:
    """That file, and beside it the one of runs that no longer count. Gives the rows that do."""
    if earlier := table.merged(earlier_rows_in(csv.parent)):
        write_whole(csv.with_name(EARLIER), table.as_text(earlier))
    elif had_earlier:
        csv.with_name(EARLIER).unlink(missing_ok=True)
    rows = table.gather([csv.parent])
    write_whole(csv, table.as_text(rows))
    return rows


def run(options: Namespace) -> int:
    deadline = time.monotonic() + (options.budget or math.inf)
    setting = prepare(options)
    folder, here = setting.folder, (setting.study, setting.program, setting.folder)
    writer = setting.site and Writer(setting.study, setting.site, setting.program, folder)
    if writer and options.budget:
        raise SkerryInputError("--budget is for local runs; under Slurm, set slurm.time")
    if options.dry_run:
        if writer:
            submit.print_scripts(writer, what_is_left(setting))
        else:
            local.print_commands(*here, what_is_left(setting))
        return 0
    if writer:
        slurm.require(labelled=bool(options.machine))
    csv = folder.path.parent / "runs.csv"
    with folder.locked():
        runs = what_is_left(setting)
        had_earlier = folder.earlier(setting.study.path.stem).exists()
        folder.adopt(setting.study.path.stem, setting.plan.runs, setting.plan.jobs)
        try:
            if writer:
                submit.submit_all(writer, runs)
            else:
                local.run_all(*here, runs, deadline)
        finally:
            rows = write_tables(csv, had_earlier)
    standings = status.standings(folder, setting.plan.runs)
    say(f"{status.tally(standings)}; wrote {csv}")
    return int(not digests_agree(rows) or any(each.state == status.FAILED for each in standings))


def show_status(options: Namespace) -> int:
    if options.study.is_dir():
        plans = plans_in(options.study)
        tell_of_earlier(options.study)
    else:
        setting = prepare(options)
        plans = [(setting.folder, setting.plan.runs)]
        tell_of_departed(setting.folder, setting.plan.runs, options.study.stem)
    failed, rows = False, []
    for folder, runs in plans:
        standings = status.standings(folder, runs)
        status.show(folder, standings)
        failed |= any(each.state == status.FAILED for each in standings)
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
            tell_of_earlier(path)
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
