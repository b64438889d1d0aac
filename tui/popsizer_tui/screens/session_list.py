"""The browser's table of sessions, and its preview of one."""

import time
from collections.abc import Iterator, Sequence
from textwrap import wrap

from rich.cells import set_cell_size
from textual import events
from textual.message import Message

from popsizer.chart import Axis, Chart, Dots, Mark, Rule
from popsizer.job.methods import METHODS
from popsizer.outcome import Bar
from popsizer.session.listing import Entry
from popsizer.text import counted, duration, one_line
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, percent, shortened
from popsizer_tui.widgets.wording import range_words

STATE_TONES = {"found": "success", "running": "secondary", "error": "error", "unreadable": "error"}
# Each column's heading and width, and the table's width from which it is shown.
COLUMNS = (("method", 10, 100), ("runs", 9, 50), ("size", 8, 0), ("changed", 11, 70))
STATE_WIDTH = 13
LABEL_WIDTH = 8


def _cells(entry: Entry) -> tuple[str, ...]:
    return (
        entry.state.replace("_", " "),
        f"└ fork {entry.name}" if entry.origin else entry.name,
        entry.subject,
        entry.method,
        f"{entry.runs:,}",
        f"{entry.size:,}" if entry.size else f"~{entry.estimate:,}" if entry.estimate else "",
        f"{duration(time.time() - entry.modified)} ago",
    )


def _row(cells: Sequence[str], width: int) -> tuple[str, str]:
    """The state, and the rest. The name and the GA share what the other columns leave."""
    fixed = [room if width >= least else 0 for _, room, least in COLUMNS]
    shared = max(width - 1 - STATE_WIDTH - sum(fixed), 2)
    rooms = [STATE_WIDTH, shared - shared // 2, shared // 2, *fixed]
    state, *rest = (
        set_cell_size(shortened(one_line(cell), room - 1), room)
        for cell, room in zip(cells, rooms, strict=True)
        if room
    )
    return f" {state}", "".join(rest)


class SessionList(Canvas):
    """Only the rows in view are drawn, so thousands of sessions cost no more than ten."""

    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "SessionList { height: 3fr; }"
    can_focus = True

    class Pointed(Message):
        """The mouse has chosen a row, and asks to open it if it `opens`."""

        def __init__(self, place: int, opens: bool = False) -> None:
            super().__init__()
            self.place, self.opens = place, opens

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self.instead = "Reading..."  # shown when there are none
        self.place = self._top = 0

    @property
    def chosen(self) -> Entry | None:
        return self.entries[self.place] if self.entries else None

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title("Sessions")
        count, rows = len(self.entries), max(height - 1, 1)
        if not count:
            self.footnote(())
            return [[(f" {self.instead}", "muted")]]
        self.footnote([(f"{self.place + 1:,} of {counted(count, 'session')}", "muted")])
        self._top = max(0, min(max(self._top, self.place + 1 - rows), self.place, count - rows))
        heading = _row(["state", "name", "GA", *(name for name, *_ in COLUMNS)], width)
        lines: list[Line] = [[("".join(heading), "bold muted")]]
        for place, entry in enumerate(self.entries[self._top : self._top + rows], self._top):
            state, rest = _row(_cells(entry), width)
            if place == self.place:
                lines.append([(state + rest, "reverse primary")])
            else:
                lines.append([(state, STATE_TONES.get(entry.state, "")), (rest, "")])
        return lines

    def on_click(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        if cell is not None and 0 < cell.y < len(self.lines):
            self.post_message(self.Pointed(self._top + cell.y - 1, opens=event.chain > 1))

    def on_mouse_scroll_down(self) -> None:
        self.post_message(self.Pointed(self.place + 1))

    def on_mouse_scroll_up(self) -> None:
        self.post_message(self.Pointed(self.place - 1))


def _facts(entry: Entry) -> Iterator[tuple[str, str]]:
    if entry.status == "unreadable":
        yield "Cause", entry.subject
        return
    yield "GA", entry.subject
    if entry.target and entry.method in METHODS:
        yield "Goal", f"{percent(entry.target)} success, by {METHODS[entry.method].title}"
    if entry.size:
        yield "Answer", f"{entry.size:,}"
    if entry.interval:
        yield "Range", range_words(entry.interval)
    if entry.likely:
        yield "Likely", range_words(entry.likely, 0)
    if entry.origin:
        parent = entry.parent or "a session that is not saved"
        yield "Fork", f"{entry.origin.describe()}, from run {entry.origin.run:,} of {parent}"
    left = f", about {entry.runs_left:,} left" if entry.runs_left else ""
    yield "Runs", f"{entry.runs:,}{left}"


class SessionFacts(Canvas):
    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "SessionFacts { padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.entry: Entry | None = None

    def show(self, entry: Entry | None) -> None:
        self.entry = entry
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self.set_title(one_line(self.entry.name) if self.entry else "Preview")
        return [
            [(("" if place else label).ljust(LABEL_WIDTH), "muted"), (part, "")]
            for label, fact in (_facts(self.entry) if self.entry else ())
            for place, part in enumerate(wrap(one_line(fact, 300), max(width - LABEL_WIDTH, 1)))
        ]


def rates_chart(bars: Sequence[Bar], target: float | None) -> Chart:
    marks: list[Mark] = [Rule("target", target)] if target else []
    marks.append(Dots("seen", [(bar.size, bar.successes / bar.runs) for bar in bars if bar.runs]))
    return Chart(marks, Axis(log=True, whole=True), Axis(0, 1), "" if bars else "No runs yet")
