"""The study's cells: a row for each case, a column for each GA. Only what is in view is drawn."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from textual import events

from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.report.document import amount
from popsizer.study.run.work import CellState
from popsizer.study.spec.cell import Case
from popsizer_tui.study.running import RunningStudy
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, shortened

NARROWEST, WIDEST = 21, 34
WIDEST_CASE = 24


def _under_way(state: CellState) -> Piece:
    if state.phase == "sizing":
        guess = f"~{state.estimate:,}" if state.estimate else "..."
        return f"{guess:>6}  run {state.runs:,}", "secondary"
    if state.phase == "waiting":
        return f"{'·':>6}", "muted"
    share = state.runs / state.planned if state.planned else 0
    return f"{amount(state.estimate):>6}  measure {share:.0%}", "secondary"


def _finished(cell: CellResult, wins: bool) -> Piece:
    if cell.status != "found":
        return f"{'✗':>6}  {cell.mark}", "error"
    size = f"{'≤' * cell.saturated}{amount(cell.size)}".rjust(6)
    if cell.below_target:
        return f"{size}  below target", "error"
    mean = amount(cell.effort.mean) if cell.effort else "-"
    return f"{size}  {mean:>7}{' best' * wins}", "bold success" if wins else ""


def _fitted(text: str, width: int) -> str:
    return set_cell_size(shortened(text, width - 1), width)


class Grid(Canvas):
    DEFAULT_CLASSES = "panel"

    def __init__(self, study: RunningStudy) -> None:
        super().__init__()
        self.study = study
        self.states = study.conductor.states
        cells = [state.cell for state in self.states]
        self.cases = list(dict.fromkeys(cell.case for cell in cells))
        self.gas = list(dict.fromkeys(cell.ga for cell in cells))
        self.winners: set[tuple[Case, str]] = set()
        self.row = self.column = self._top = self._left = 0
        self._places = {(cell.case, cell.ga): index for index, cell in enumerate(cells)}
        self._case_width = min(max(cell_len(str(case)) for case in self.cases), WIDEST_CASE) + 2
        self._column_width = NARROWEST

    def _state(self, case: Case, ga: str) -> CellState | None:
        index = self._places.get((case, ga))
        return None if index is None else self.states[index]

    @property
    def chosen(self) -> CellState | None:
        """None where the GA does not run on the problem."""
        return self._state(self.cases[self.row], self.gas[self.column])

    def move(self, rows: int, columns: int) -> None:
        self.row = max(0, min(self.row + rows, len(self.cases) - 1))
        self.column = max(0, min(self.column + columns, len(self.gas) - 1))

    def move_to(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y and offset.x >= self._case_width:
            self.row = self._top + offset.y - 1
            self.column = self._left + (offset.x - self._case_width) // self._column_width
            self.move(0, 0)

    def _entry(self, case: Case, ga: str) -> Piece:
        state = self._state(case, ga)
        cell = state and self.study.figures_of(state)
        if cell:
            text, tone = _finished(cell, (case, ga) in self.winners)
        else:
            text, tone = _under_way(state) if state else ("", "")
        if (case, ga) == (self.cases[self.row], self.gas[self.column]):
            tone = "reverse primary"
        return _fitted(self.spelled([(text, tone)])[0][0], self._column_width), tone

    def draw(self, width: int, height: int) -> Sequence[Line]:
        rows, room = max(height - 1, 1), width - self._case_width
        columns = max(1, min(room // NARROWEST, len(self.gas)))
        self._column_width = max(NARROWEST, min(room // columns, WIDEST))
        self._top = _scrolled(self._top, self.row, rows, len(self.cases))
        self._left = _scrolled(self._left, self.column, columns, len(self.gas))
        gas = self.gas[self._left : self._left + columns]
        self.set_title("n* and mean evaluations")
        more = [f"row {self.row + 1:,} of {len(self.cases):,}"] * (rows < len(self.cases))
        more += [f"GA {self.column + 1} of {len(self.gas)}"] * (columns < len(self.gas))
        self.footnote([(", ".join(more), "muted")] * bool(more))
        names = "".join(_fitted(f"    {ga}", self._column_width) for ga in gas)
        lines: list[Line] = [[(" " * self._case_width + names, "bold")]]
        for case in self.cases[self._top : self._top + rows]:
            label = (_fitted(f" {_case_name(case)}", self._case_width), "muted")
            lines.append([label, *(self._entry(case, ga) for ga in gas)])
        return lines


def _case_name(case: Case) -> str:
    """Rows differ by their length or instance, so it is the problem's name that gives way."""
    rest = str(case._replace(problem=""))
    problem = shortened(case.problem, WIDEST_CASE - cell_len(rest) - 1)
    return f"{problem} {rest}".strip()


def _scrolled(first: int, chosen: int, shown: int, count: int) -> int:
    """The first index in view, moved as little as keeps the chosen one there."""
    return max(0, min(max(first, chosen + 1 - shown), chosen, count - shown))
