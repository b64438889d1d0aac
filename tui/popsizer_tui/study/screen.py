"""A study as it runs: a grid of its cells, its plots, and at the end its report."""

import asyncio
import signal
from collections.abc import Sequence
from importlib import import_module
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from popsizer.errors import PopsizerError
from popsizer.session.session import Session
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.verdict import Comparison
from popsizer.study.report.charts import effort_figure, fits_figure, size_figure
from popsizer.study.report.document import Figure
from popsizer.text import counted, one_line
from popsizer_tui.app import Popsizer
from popsizer_tui.cli.studies import sections_text
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.screens.notice import Notice
from popsizer_tui.study import wording
from popsizer_tui.study.grid import Grid
from popsizer_tui.study.plots import chart_of, plot_title
from popsizer_tui.study.running import RunningStudy
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.plot import Plot
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar

FRAME_SECONDS = 0.25
TWO_PLOTS_FROM = 110  # columns
FIGURES = 3
_CHOOSE = "Choose a cell"


class StudyScreen(Screen[None]):
    app: Popsizer
    CSS_PATH = "study.tcss"
    HELP = wording.HELP
    GLOSSARY = wording.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "move(1, 0)", "cell", key_display="↑/↓/←/→", tooltip=_CHOOSE),
        Binding("up", "move(-1, 0)", show=False),
        Binding("right", "move(0, 1)", show=False),
        Binding("left", "move(0, -1)", show=False),
        Binding("pagedown", "move(10, 0)", show=False),
        Binding("pageup", "move(-10, 0)", show=False),
        Binding("end", "move(1_000_000, 0)", show=False),
        Binding("home", "move(-1_000_000, 0)", show=False),
        Binding("enter", "open", "open", tooltip="Watch or rewind the cell's sizing"),
        Binding("p", "next_plot", "plot", tooltip="Next plot: evaluations, fitted curves, sizes"),
        Binding("v", "report", "verdict", tooltip="The verdict and all tables, once it is done"),
        Binding("exclamation_mark", "error", "error", key_display="!", tooltip="The cell's error"),
    ]

    def __init__(self, study: RunningStudy) -> None:
        super().__init__()
        self.study = study
        self.bar = TitleBar("Study")
        self.grid, self.plots, self.sentence = Grid(study), (Plot(), Plot()), Sentence()
        self._first_figure = 0
        self._plotted: object = None
        self._offered: object = None
        self._comparisons: Sequence[Comparison] = ()

    def compose(self) -> ComposeResult:
        yield from (self.bar, self.grid, Horizontal(*self.plots), self.sentence, KeyBar())

    def on_mount(self) -> None:
        self.grid.styles.height = len(self.grid.cases) + 3
        self.study.start()
        self.run_worker(self._keep_drawing())

    def on_resize(self) -> None:
        self.plots[1].display = self.size.width >= TWO_PLOTS_FROM

    async def on_unmount(self) -> None:
        if self.app.hung_up:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.study.stop)
        else:
            self.study.stop()
        if not self.app.is_running:
            await asyncio.to_thread(self.study.ended.wait)

    async def _keep_drawing(self) -> None:
        self._draw()
        await asyncio.to_thread(import_module, "popsizer_tui.widgets.raster")
        while not self.study.ended.is_set():
            if self.is_current:
                self._draw()
                self._draw_plots()
            await asyncio.sleep(FRAME_SECONDS)
        if error := self.study.error:
            if not isinstance(error, PopsizerError):
                raise error
            self.app.push_screen(Notice("The study has stopped", str(error)))
        if result := self.study.result:
            self._comparisons = result.comparisons
            self.grid.winners = wording.winners_of(result.comparisons)
        self._draw()
        self._draw_plots()

    def _draw(self) -> None:
        self.grid.states = self.study.conductor.states
        self.grid.redraw()
        target = self.grid.states[0].cell.job.goal.target
        self.bar.show(self.study.title, f"target {target:g}", self._progress())
        state = self.grid.chosen
        if state is None:
            self.sentence.show("This GA does not run on this problem.", "muted")
        elif cell := self.study.figures_of(state):
            tone = "error" * (cell.status != "found" or cell.below_target)
            self.sentence.show(wording.finished(cell, self._comparisons), tone)
        else:
            self.sentence.show(wording.under_way(state))
        if (offered := self._possible()) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _progress(self) -> str:
        study, states = self.study, self.grid.states
        done = sum(state.phase == "done" for state in states)
        progress = f"{done} of {counted(len(states), 'cell')}"
        if study.result:
            progress = f"done; reports in {one_line(study.result.files[0].parent.name, 24)}"
        elif study.ended.is_set():
            progress = f"stopped at {progress}"
        return progress

    def _finished_cells(self) -> list[CellResult]:
        """Those on the chosen problem."""
        problem = self.grid.cases[self.grid.row].problem
        states = (state for state in self.grid.states if state.cell.case.problem == problem)
        return [cell for state in states if (cell := self.study.figures_of(state))]

    def _draw_plots(self) -> None:
        cells, grid = self._finished_cells(), self.grid
        case, ga = grid.cases[grid.row], grid.gas[grid.column]
        if (wanted := (len(cells), case.problem, ga, self._first_figure)) == self._plotted:
            return
        self._plotted = wanted
        fits = fits_figure(case.problem, [cell for cell in cells if cell.ga == ga])
        figures = [effort_figure(case.problem, cells), fits, size_figure(case.problem, cells)]
        for place, plot in enumerate(self.plots, start=self._first_figure):
            self._show(plot, figures[place % FIGURES] if case.length else fits)

    def _show(self, plot: Plot, figure: Figure) -> None:
        note = "" if figure.series else "Nothing to plot"
        plot.show(chart_of(figure)._replace(note=note), plot_title(figure))

    def _possible(self) -> dict[str, bool]:
        state = self.grid.chosen
        return {
            "open": bool(state and state.session),
            "error": bool(state and state.error),
            "report": self.study.result is not None,
            "next_plot": bool(self.grid.cases[self.grid.row].length),
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._possible().get(action, True)

    def action_move(self, rows: int, columns: int) -> None:
        self.grid.move(rows, columns)
        self._draw()
        self._draw_plots()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.grid:
            self.grid.move_to(event)
            self.action_move(0, 0)
            if event.chain > 1:
                self.call_next(self.action_open)

    def action_next_plot(self) -> None:
        self._first_figure += 1
        self._draw_plots()

    async def action_open(self) -> None:
        state = self.grid.chosen
        if not (state and state.session):
            return
        try:
            session = await asyncio.to_thread(Session.read, state.session)
        except PopsizerError as error:
            self.notify(str(error), severity="error", markup=False)
        else:
            if self.is_active:
                self.app.push_screen(ExplorerScreen(session, watch_only=True))

    def action_report(self) -> None:
        if result := self.study.result:
            sections = sorted(result.sections(), key=lambda each: each.table is not None)
            text = "\n\n".join(sections_text(sections, max(min(self.size.width, 96) - 5, 20)))
            self.app.push_screen(Notice("Report", text))

    def action_error(self) -> None:
        if (state := self.grid.chosen) and state.error:
            self.app.push_screen(Notice("The cell's error", f"{state.cell}: {state.error}"))
