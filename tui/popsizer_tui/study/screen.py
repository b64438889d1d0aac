"""A study as it runs: what is proven so far, a grid of its cells, and its plots."""

import asyncio
import math
import signal
import time
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal
from textual.screen import Screen

from popsizer.errors import PopsizerError
from popsizer.naming import as_keys
from popsizer.session.session import Session
from popsizer.study.analysis.state import CellState
from popsizer.study.report.document import CaptionedChart
from popsizer.text import one_line, printable
from popsizer_tui.app import Popsizer
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.screens.notice import Notice, notify_error
from popsizer_tui.study import wording
from popsizer_tui.study.board import board_of
from popsizer_tui.study.grid import CellGrid
from popsizer_tui.study.running import RunningStudy
from popsizer_tui.study.verdict_panel import VerdictPanel
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.lines import percent
from popsizer_tui.widgets.panel import Panel, show_each
from popsizer_tui.widgets.sentence import Sentence
from popsizer_tui.widgets.title_bar import TitleBar

FRAME_SECONDS = 0.3
ANALYSIS_SHARE = 0.1  # of the time, so that watching a large study hardly slows it
TWO_PLOTS_FROM = 110  # columns
TALL_FROM = 32  # rows
SHORTEST_PLOT = 9
OTHER_ROWS = 4  # of the title, the sentence and the keys
FAR = 1_000_000


class StudyScreen(Screen[None]):
    app: Popsizer
    CSS_PATH = "study.tcss"
    HELP = wording.HELP
    GLOSSARY = wording.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = [
        key("exclamation_mark", "error", "The cell's error", "error"),
        key("enter", "open", "Watch or rewind the cell's sizing", "open"),
        key("p", "next_plot", "Show the next plot", "plot"),
        key("v", "verdict", "Read the verdict and every comparison", "verdict"),
        key("d", "detach", "Quit, and leave the study running", "detach"),
        key("down", "move(1, 0)", "The cell below", "cell", "↑/↓/←/→"),
        key("up", "move(-1, 0)", "The cell above"),
        key("right", "move(0, 1)", "The cell on the right"),
        key("left", "move(0, -1)", "The cell on the left"),
        key("pagedown", "move(10, 0)", "Ten rows down"),
        key("pageup", "move(-10, 0)", "Ten rows up"),
        key("end", f"move({FAR}, 0)", "The last row"),
        key("home", f"move(-{FAR}, 0)", "The first row"),
    ]

    def __init__(self, study: RunningStudy) -> None:
        super().__init__()
        self.study = study
        self.title_bar, self.verdict = TitleBar("Study"), VerdictPanel()
        self.grid, self.sentence = CellGrid(study.runner.study), Sentence(most_lines=2)
        self.plots = Panel(), Panel()
        self.plot_area = Horizontal(*self.plots)
        self._page = 0  # how often the user has asked for the next plot
        self._offered: object = None
        self._is_detaching = False

    def compose(self) -> ComposeResult:
        yield from (self.title_bar, self.verdict, self.grid, self.plot_area, self.sentence)
        yield KeyBar()

    def on_mount(self) -> None:
        self.study.start()
        self.run_worker(self._keep_drawing())

    def on_resize(self) -> None:
        self._draw()

    def on_screen_resume(self) -> None:
        self._draw()

    async def on_unmount(self) -> None:
        if self.app.hung_up:
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.study.stop)
        else:
            self.study.stop()
        if not self.app.is_running:
            await asyncio.to_thread(self.study.ended.wait)

    async def _keep_drawing(self) -> None:
        due = 0.0
        while not self.study.ended.is_set():
            if self.is_current and time.monotonic() >= due:
                await self._analyse()
                due = time.monotonic() + self.grid.board.cpu_seconds / ANALYSIS_SHARE
            self._draw_status()
            await asyncio.sleep(FRAME_SECONDS)
        if error := self.study.error:
            if not isinstance(error, PopsizerError):
                raise error
            self.app.push_screen(Notice("The study has stopped", as_keys(str(error))))
        await self._analyse()

    async def _analyse(self) -> None:
        is_final = self.study.result is not None
        board = await asyncio.to_thread(board_of, self.study.runner)
        self.verdict.board = self.grid.board = board
        self.verdict.is_final = is_final
        self._draw()

    def _draw(self) -> None:
        self._draw_status()
        self._draw_panels()
        self.verdict.redraw()
        self.grid.redraw()
        if (offered := self._possible()) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def _draw_status(self) -> None:
        """The top line and the sentence, which need no new analysis."""
        study, runner, board = self.study, self.study.runner, self.grid.board
        if self.verdict.is_final and runner.folder:
            progress = f"done; report in {one_line(runner.folder.path.name, 24)}"
        elif study.ended.is_set():
            progress = "done" if study.result else "stopped"
        else:
            progress = wording.progress(runner.states, board.work_left)
        target = percent(runner.study.cells[0].job.goal.target)
        self.title_bar.show(study.title, progress, [f"sizes for {target} success"])
        if self._is_detaching:
            self.sentence.show("Handing the study over to a background process...", "muted")
        elif not study.ended.is_set() and (delay := runner.delay()):
            self.sentence.show(f"{delay[0].upper()}{delay[1:]}.", "bold accent")
        elif entry := board.entries.get(self.grid.chosen):
            self.sentence.show(wording.details(entry, board.cost_label))
        elif board.entries:
            self.sentence.show("This GA does not run on this problem.", "muted")

    def _charts(self) -> list[CaptionedChart]:
        """Those about the chosen cell's problem. Of the fitted curves, only its own length's."""
        case = self.grid.chosen[0]._replace(instance=None)
        return [
            each
            for each in self.grid.board.charts
            if (each.case == case if each.case else each.problem in (case.problem, ""))
        ]

    def _draw_panels(self) -> None:
        """Where the grid and a plot don't both fit, they take turns in the same place."""
        width, height = self.size
        wanted, charts = self.grid.wanted_height, self._charts()
        spare = height - OTHER_ROWS - wanted - 2  # for the verdict's lines, if the grid is whole
        most = 6 if height >= TALL_FROM else min(max(spare, 3), 6)
        lines = len(self.verdict.wrapped(width - 4, most))
        self.verdict.styles.height = verdict_height = min(max(lines, 2), most) + 2
        room = height - verdict_height - OTHER_ROWS
        fits_both = room - min(wanted, room // 2 if height >= TALL_FROM else room) >= SHORTEST_PLOT
        across = min(2 if width >= TWO_PLOTS_FROM else 1, len(charts))
        pages = [charts[start : start + across] for start in range(0, len(charts), across or 1)]
        if not (fits_both and pages):
            pages.insert(0, [])
        shown = pages[self._page % len(pages)]
        self.grid.display = fits_both or not shown
        self.grid.styles.height = min(wanted, max(room // 2, room - 20)) if shown else "1fr"
        self.plot_area.display = bool(shown)
        show_each(self.plots, [each.chart for each in shown])

    @property
    def _chosen_state(self) -> CellState | None:
        """Of the chosen cell or, for a mean over instances, of the first of them."""
        entry = self.grid.board.entries.get(self.grid.chosen)
        return entry.cells[0].state if entry else None

    def _possible(self) -> dict[str, bool]:
        state = self._chosen_state
        return {
            "open": bool(state and state.session),
            "error": bool(state and state.error),
            "next_plot": bool(self._charts()),
            "detach": self.study.can_detach,
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._possible().get(action, True)

    def action_move(self, rows: int, columns: int) -> None:
        self.grid.move(rows, columns)

    async def on_cell_grid_moved(self, event: CellGrid.Moved) -> None:
        self._draw()
        if event.opens:
            await self.action_open()

    def on_panel_clicked(self, event: Panel.Clicked) -> None:
        """A click in a plot by length chooses the nearest length."""
        shown = next((each for each in self._charts() if each.chart == event.panel.picture), None)
        if shown and shown.kind in ("cost", "sizes"):
            own = (case for case in self.grid.cases if case.problem == shown.problem)
            nearest = min(own, key=lambda case: abs(math.log((case.length or 1) / event.x)))
            self.grid.choose_case(nearest)

    def action_next_plot(self) -> None:
        self._page += 1
        self._draw_panels()

    async def action_open(self) -> None:
        state = self._chosen_state
        if not (state and state.session):
            return
        try:
            session = await asyncio.to_thread(Session.read, state.session)
        except PopsizerError as error:
            notify_error(self, error)
        else:
            if self.is_active:
                self.app.push_screen(ExplorerScreen(session, watch_only=True))

    def action_verdict(self) -> None:
        self.app.push_screen(Notice(self.verdict.heading, wording.full_verdict(self.grid.board)))

    def action_error(self) -> None:
        if (state := self._chosen_state) and state.error:
            self.app.push_screen(Notice("The cell's error", f"{state.cell}: {state.error}"))

    async def action_detach(self) -> None:
        self._is_detaching = True
        self._draw_status()
        try:
            farewell = await asyncio.to_thread(self.study.detach)
        except PopsizerError as error:
            self._is_detaching = False
            self.app.push_screen(Notice("The study has stopped", str(error)))
        else:
            self.app.exit(message=Text(printable(farewell)))
