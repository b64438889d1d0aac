"""One line of things to click on, such as a question's answers or the lab's pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message

from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, line_width, part_at


class ChoiceRow(Canvas):
    DEFAULT_CSS = "ChoiceRow { height: 1; }"

    @dataclass
    class Picked(Message):
        row: ChoiceRow
        place: int

    def __init__(self, heading: str = "", *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._heading: Line = [(heading, "bold primary")]
        self._choices: Sequence[Line] = ()
        self._chosen = 0
        self._drawn: list[Line] = []

    def show(self, choices: Sequence[Line], chosen: int = 0) -> None:
        """Where the line is too long, its start is dropped to keep the `chosen` one in view."""
        self._choices, self._chosen = choices, chosen
        self.display = bool(choices)
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        self._drawn = parts = [self._heading, *self._choices]
        for place in range(self._chosen + 1):
            if sum(map(line_width, parts[: self._chosen + 2])) > width:
                parts[place] = ()
        return [[*part for part in parts]]

    def on_click(self, event: events.Click) -> None:
        if place := part_at(self._drawn, event.x):  # Place 0 is the heading's.
            self.post_message(self.Picked(self, place - 1))
