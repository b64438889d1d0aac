"""What `compare` and `sweep` share: run a study with progress, and print its report."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from popsizer.errors import Interrupted
from popsizer.naming import as_keys
from popsizer.study.analysis.state import CellState
from popsizer.study.report.base import Report, can_draw
from popsizer.study.run.runner import StudyRunner, Watcher
from popsizer.text import counted
from popsizer_tui.console.background import stopping_on_signals
from popsizer_tui.console.output import INTERRUPTED, NO_ANSWER, print_json, say, warn
from popsizer_tui.console.progress import ProgressLine
from popsizer_tui.console.report import paragraph, report_text


def run_and_print(
    runner: StudyRunner, run: Callable[[StudyRunner, Watcher], Report[Any]], as_json: bool
) -> int:
    """Gives the exit status."""
    folder = runner.folder
    saving = f", saved in {folder.path}" if folder else ""
    warn(f"{counted(len(runner.states), 'cell')}, seed {runner.seed}{saving}")
    try:
        report = _run_with_progress(runner, run)
    except Interrupted:
        return interrupted(runner)
    return conclude(report, as_json)


def interrupted(runner: StudyRunner) -> int:
    advice = " Every run is saved; the same command carries on." if runner.folder else ""
    warn(f"Interrupted.{advice}")
    return INTERRUPTED


def _run_with_progress(
    runner: StudyRunner, run: Callable[[StudyRunner, Watcher], Report[Any]]
) -> Report[Any]:
    told: set[str] = set()  # a GA tends to fail alike in all its cells, and the report has them all
    with stopping_on_signals(runner.interrupt), ProgressLine() as line:

        def watch(states: list[CellState]) -> None:
            for state in states:
                if state.error and state.cell.family not in told:
                    told.add(state.cell.family)
                    new_line = "\n" if sys.stderr.isatty() else ""  # to leave the progress line
                    warn(f"{new_line}Error in {state.cell}: {as_keys(state.error)}")
            line.show(runner.progress_words())

        return run(runner, watch)


def conclude(report: Report[Any], as_json: bool) -> int:
    """Print the report, and give the exit status."""
    if as_json:
        print_json(report.to_json())
    else:
        say(report_text(report.sections(for_terminal=True)))
    if report.folder:
        warn(paragraph(f"Written to {report.folder}: {_file_names(report.files, report.folder)}"))
        if not can_draw():
            warn("For PDF and PNG figures too: pip install matplotlib")
    statuses = {cell.status for cell in report.cells}
    if "error" in statuses:
        return 1
    return 0 if statuses & {"found", "measured"} else NO_ANSWER


def _file_names(files: list[Path], folder: Path) -> str:
    """A folder stands for its files, and a pattern for the figures."""

    def name(file: Path) -> str:
        if file.parent != folder:
            return f"{file.parent.name}/"
        return f"*{file.suffix}" if file.suffix in (".pdf", ".png") else file.name

    return " ".join(dict.fromkeys(map(name, files)))
