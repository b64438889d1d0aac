"""The study's cells, with a row for each case and a column for each GA.

Where the GAs outnumber the cases, as in a grid of variants, they are the rows instead.
Only what is in view is drawn.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.message import Message

from popsizer.chart import Dots
from popsizer.study.report.marks import SeriesMarks
from popsizer.study.spec.cell import Case, Study
from popsizer_tui.study import wording
from popsizer_tui.study.board import Board, CellKey
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, scrolled, shortened_name

SIZE_WIDTH, COST_WIDTH, NOTE_WIDTH = 7, 10, 10
NARROWEST = SIZE_WIDTH + COST_WIDTH + NOTE_WIDTH
WIDEST = NARROWEST + 24
SHORTEST_BAR = 3
HEADER_ROWS = 2


def _fitted(text: str, width: int) -> str:
    return set_cell_size(shortened_name(text, width), width)


class CellGrid(Canvas):
    DEFAULT_CLASSES = "panel"

    @dataclass
    class Moved(Message):
        opens: bool = False  # by a double click

    def __init__(self, study: Study) -> None:
        super().__init__()
        self.board = Board()
        # The means over instances come first, and then the instances one by one.
        cases = [cell.case._replace(instance=None) for cell in study.cells]
        self.cases = list(dict.fromkeys([*cases, *(cell.case for cell in study.cells)]))
        self.gas = list(dict.fromkeys(cell.ga for cell in study.cells))
        # A GA has the same marker and colour here as in the plots.
        marks = SeriesMarks(self.gas)
        self._marks = {ga: marks.of(ga, [(1, 1, None)])[-1] for ga in self.gas}
        self.gas_are_rows = len(self.gas) > max(len(self.cases), 2)
        means = {case._replace(instance=None) for case in self.cases if case.instance}
        case_names = [f"{case} (mean)" if case in means else str(case) for case in self.cases]
        names = [case_names, self.gas]
        self.row_names, self.column_names = names[::-1] if self.gas_are_rows else names
        self.row = self.column = self._top = self._left = 0
        self._longest_name = max(map(cell_len, self.row_names)) + 2
        self._name_width, self._column_width = 0, NARROWEST

    @property
    def wanted_height(self) -> int:
        return len(self.row_names) + HEADER_ROWS + 2

    def key_at(self, row: int, column: int) -> CellKey:
        case, ga = (column, row) if self.gas_are_rows else (row, column)
        return self.cases[case], self.gas[ga]

    @property
    def chosen(self) -> CellKey:
        return self.key_at(self.row, self.column)

    def move(self, rows: int, columns: int, opens: bool = False) -> None:
        self.row = max(0, min(self.row + rows, len(self.row_names) - 1))
        self.column = max(0, min(self.column + columns, len(self.column_names) - 1))
        self.redraw()
        self.post_message(self.Moved(opens))

    def choose_case(self, case: Case) -> None:
        place = self.cases.index(case)
        self.move(*((0, place - self.column) if self.gas_are_rows else (place - self.row, 0)))

    def on_click(self, event: events.Click) -> None:
        """A click on a name moves along that name's own direction only."""
        cell = event.get_content_offset(self)
        if cell is None or cell.y >= len(self.lines):
            return
        down, across = cell.y - HEADER_ROWS, (cell.x - self._name_width) // self._column_width
        rows = self._top + down - self.row if down >= 0 else 0
        columns = self._left + across - self.column if across >= 0 else 0
        self.move(rows, columns, opens=event.chain > 1)

    def on_mouse_scroll_down(self) -> None:
        self.move(1, 0)

    def on_mouse_scroll_up(self) -> None:
        self.move(-1, 0)

    def _entry(self, row: int, column: int) -> Line:
        room = self._column_width - NARROWEST
        pieces: list[Piece] = [(" " * self._column_width, "")]
        key = self.key_at(row, column)
        if entry := self.board.entries.get(key):
            size, cost = wording.figures(entry)
            note, tone = wording.note(entry)
            bar = "▆" * math.ceil((room - 1) * entry.share) if room > SHORTEST_BAR else ""
            pieces = [
                (f"{size:>{SIZE_WIDTH}}{cost:>{COST_WIDTH}}", "bold" if "bold" in tone else ""),
                (_fitted(f" {note}", NOTE_WIDTH), tone),
                (bar.ljust(room), self._marks[key[1]].tone),
            ]
        if (row, column) == (self.row, self.column):
            pieces[0] = pieces[0][0], "bold reverse primary"
        return pieces

    def _heading(self, name: str, width: int, of_column: bool) -> Line:
        if of_column == self.gas_are_rows:
            return [(f" {_fitted(name, width - 2)} ", "bold")]
        mark = self._marks[name]
        assert isinstance(mark, Dots)
        return [(f" {mark.marker} ", f"bold {mark.tone}"), (f"{_fitted(name, width - 4)} ", "bold")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        # The names may take half of the width, or more if all the columns still fit.
        spare = max(width // 2, width - NARROWEST * len(self.column_names))
        self._name_width = min(self._longest_name + 2, max(spare, 5))
        rows, room = max(height - HEADER_ROWS, 1), width - self._name_width
        columns = max(1, min(room // NARROWEST, len(self.column_names)))
        self._column_width = max(NARROWEST, min(room // columns, WIDEST))
        self._top = scrolled(self._top, self.row, rows, len(self.row_names))
        self._left = scrolled(self._left, self.column, columns, len(self.column_names))
        shown = range(self._left, self._left + columns)
        self.set_title(f"Population size, and its cost in {self.board.cost_label}")
        self._show_position(rows, columns)
        margin = " " * self._name_width
        names = (self._heading(self.column_names[c], self._column_width, True) for c in shown)
        labels = f"{'size':>{SIZE_WIDTH}}{'cost':>{COST_WIDTH}}".ljust(self._column_width)
        lines: list[Line] = [[(margin, ""), *(*name for name in names)]]
        lines.append([(margin + labels * columns, "muted")])
        for row in range(self._top, min(self._top + rows, len(self.row_names))):
            name = self._heading(self.row_names[row], self._name_width, False)
            lines.append([*name, *(*self._entry(row, column) for column in shown)])
        return lines

    def _show_position(self, rows: int, columns: int) -> None:
        """Only where there is more than fits."""
        places = []
        if rows < len(self.row_names):
            places.append(f"row {self.row + 1:,} of {len(self.row_names):,}")
        if columns < len(self.column_names):
            places.append(f"column {self.column + 1:,} of {len(self.column_names):,}")
        self.footnote([(", ".join(places), "muted")] if places else ())
