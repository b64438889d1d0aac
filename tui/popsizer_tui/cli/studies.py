"""What `compare` and `sweep` share: run a study with progress, and print its report."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from popsizer.errors import Interrupted
from popsizer.study.report.base import Report, can_draw
from popsizer.study.report.document import Section
from popsizer.study.run.runner import StudyRunner, Watcher
from popsizer.study.run.work import CellState, progress_words
from popsizer.text import counted, one_line
from popsizer_tui.console.background import stopping_on_signals
from popsizer_tui.console.output import INTERRUPTED, NO_ANSWER, print_json, say, table, warn
from popsizer_tui.console.progress import ProgressLine
from popsizer_tui.study.plots import plain_plot

WIDEST = 100
PLOT_HEIGHT = 16
MOST_PLOTS = 6
PLOTTED = ("evaluations", "sweep")  # the other figures are left to the files and the screen


def run_and_print(
    conductor: StudyRunner, run: Callable[[StudyRunner, Watcher], Report[Any]], as_json: bool
) -> int:
    """Gives the exit status."""
    folder = conductor.folder
    saving = f", saved in {folder.path}" if folder else ""
    warn(f"{counted(len(conductor.states), 'cell')}, seed {conductor.seed}{saving}")
    try:
        report = _run_with_progress(conductor, run)
    except Interrupted:
        return interrupted(conductor)
    return conclude(report, as_json)


def interrupted(conductor: StudyRunner) -> int:
    advice = " Every run is saved; the same command carries on." if conductor.folder else ""
    warn(f"Interrupted.{advice}")
    return INTERRUPTED


def _run_with_progress(
    conductor: StudyRunner, run: Callable[[StudyRunner, Watcher], Report[Any]]
) -> Report[Any]:
    told: set[int] = set()
    with stopping_on_signals(conductor.interrupt), ProgressLine() as line:

        def watch(states: list[CellState]) -> None:
            for index, state in enumerate(states):
                if state.error and index not in told:
                    told.add(index)
                    warn("\n" * sys.stderr.isatty() + f"Error in {state.cell}: {state.error}")
            line.show(progress_words(states))

        return run(conductor, watch)


def conclude(report: Report[Any], as_json: bool) -> int:
    """Print the report, and give the exit status."""
    if as_json:
        print_json(report.to_json())
    else:
        _print_report(report)
    if report.files:
        names = " ".join(file.name for file in report.files)
        warn(_wrapped(f"Written to {report.files[0].parent}: {names}", _width()))
        if not can_draw():
            warn("For PDF and PNG figures too: pip install matplotlib")
    statuses = {cell.status for cell in report.cells}
    if "error" in statuses:
        return 1
    return 0 if statuses & {"found", "measured"} else NO_ANSWER


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, WIDEST))


def _wrapped(paragraph: str, width: int) -> str:
    return textwrap.fill(
        one_line(paragraph),
        width,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )


def sections_text(sections: Sequence[Section], width: int) -> list[str]:
    return [
        "\n".join(
            [
                section.title,
                *([table(*section.table)] if section.table else []),
                *(_wrapped(paragraph, width) for paragraph in section.paragraphs),
            ]
        )
        for section in sections
    ]


def _print_report(report: Report[Any]) -> None:
    width = _width()
    blocks = sections_text(report.sections(), width)
    if (sys.stdout.encoding or "").lower().startswith("utf"):
        figures = [
            figure
            for figure in report.figures()
            if figure.name.startswith(PLOTTED) and any(series.line for series in figure.series)
        ]
        # The last section, which is the verdict, stays in view.
        blocks[-1:-1] = [plain_plot(each, width - 2, PLOT_HEIGHT) for each in figures[:MOST_PLOTS]]
    say("\n\n".join(blocks))
