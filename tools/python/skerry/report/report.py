"""From the results to all that was asked for. Each result is open once for all the outputs, since a
run that is going on may replace its checkpoint at any time."""

import os
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ..errors import SkerryInputError
from ..reader.file import ResultFile, open_result
from ..words import counted, series, text
from . import fitness_csv
from .options import Options
from .outputs import STANDARD_OUTPUT, check_output, writing
from .perfetto import Trace
from .window import Choice, Window, choose_window

WITHOUT = "it was saved without its {}, as the Python package saves one"


def label_results(paths: list[Path]) -> dict[Path, str]:
    """Each file once, with as much of the end of its path as tells it from the others."""
    files: dict[str, Path] = {}
    for path in paths:
        files.setdefault(os.path.realpath(path), path)
    parts = {path: Path(os.path.abspath(path)).parts for path in files.values()}
    endings = Counter(names[first:] for names in parts.values() for first in range(len(names)))

    def label(path: Path) -> str:
        names = parts[path]
        unique = (names[at:] for at in reversed(range(len(names))) if endings[names[at:]] == 1)
        return text(Path(*next(unique, path.parts)))

    return {path: label(path) for path in parts}


def window_of(result: ResultFile, choice: Choice) -> Window | str:
    """The timeline's window, or the reason why there is none."""
    if not result.timeline or not result.islands:
        return WITHOUT.format("timeline")
    return choose_window(result.timeline, result.islands, result.interval, choice)


def check_outputs(options: Options) -> None:
    for path in options.files:
        check_output(path)
    every = [os.path.realpath(path) for path in [*options.files, options.figures] if path]
    if len(set(every)) < len(every):
        raise SkerryInputError("two outputs have the same name; give each its own")
    if folder := options.figures:
        nearest = next(
            each for each in [folder, *folder.absolute().parents] if os.path.lexists(each)
        )
        if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
            raise SkerryInputError(
                f"--figures needs a folder to write in, and {text(nearest)} is not one"
            )


def check_results(options: Options, labels: dict[Path, str], choice: Choice) -> None:
    """Before anything is written, refuses bad files, and outputs that no result can supply."""
    needs_history, needs_window = bool(options.csv), bool(options.perfetto) or choice != Choice()
    lacks = []
    for path, label in labels.items():
        with open_result(path, label) as result:
            needs_history &= not result.history
            if needs_window:
                window = window_of(result, choice)
                needs_window = isinstance(window, str)
                lacks.append(f"{result.path}: {window}" if needs_window else "")
    if needs_history:
        raise SkerryInputError(
            f"no fitness to export from {result.path}: {WITHOUT.format('history')}"
        )
    if needs_window:
        raise SkerryInputError(f"no timeline to show from {lacks[0]}")


def make_report(options: Options, say: Callable[[str], None]) -> None:
    labels = label_results(options.results)
    choice = Choice(options.ranks, options.seconds, options.generations)
    check_outputs(options)
    check_results(options, labels, choice)
    figure_set = None
    if options.output or options.figures:
        from .figure_set import FigureSet  # matplotlib takes a while, and exports do without it

        figure_set = FigureSet(len(labels), bool(options.output), options.figures, options.format)
    with ExitStack() as stack:
        page, table, events = (
            stack.enter_context(writing(path)) if path else None
            for path in (options.output, options.csv, options.perfetto)
        )
        trace = Trace(events) if events else None
        if table:
            fitness_csv.write_header(table)
        for path, label in labels.items():
            with open_result(path, label) as result:
                window = window_of(result, choice) if figure_set or trace else ""
                if figure_set:
                    figure_set.add(result, window)
                if table and result.history:
                    fitness_csv.write_fitness(table, result)
                elif table:
                    say(f"{label} is not in the CSV: {WITHOUT.format('history')}")
                if trace and isinstance(window, Window):
                    for cut in trace.add(result, choice, window):
                        say(f"{label}: {cut}; --ranks, --generations and --seconds choose a part")
                elif trace:
                    say(f"{label} is not in the trace: {window}")
        if trace:
            trace.close()
        html = figure_set.finish() if figure_set else ""
        if page:
            page.write(html.encode())
    written = [text(path) for path in options.files if path != STANDARD_OUTPUT]
    if figure_set and options.figures:
        written.append(f"{counted(figure_set.files, 'figure')} in {text(options.figures)}")
    if written:
        say(f"wrote {series(written)}")
