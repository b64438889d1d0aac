from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

from popsizer_tui.widgets.ascii import is_ascii
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, line_width

ALWAYS_SHOWN = ("commands", "help", "quit")
_ARROWS = {"←": "left", "→": "right", "↑": "up", "↓": "down"}


def key_name(node: DOMNode, binding: Binding, alone: bool = False) -> str:
    """As the footer shows it, where one entry may stand for a pair of keys, unless `alone`."""
    name = binding.key_display
    if alone or not name:
        key = binding.key
        name = key if key in ("enter", "backspace") else format_key(key).replace("ctrl+", "^")
    return "".join(_ARROWS.get(sign, sign) for sign in name) if is_ascii(node) else name


class KeyBar(Canvas):
    """The shown bindings that work now: as many as fit, and always the ways to the rest."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; background: $surface; }"

    def __init__(self) -> None:
        super().__init__()
        self._keys: list[tuple[int, str]] = []  # the column at which each one ends

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def _entry(self, binding: Binding) -> Line:
        key = (f" {key_name(self, binding)}", "bold accent")
        return [key, *self.spelled([(f" {binding.description} ", "")])]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        by_label: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                by_label.setdefault(binding.description, binding)
        last = [by_label.pop(label) for label in ALWAYS_SHOWN if label in by_label]
        room = width - sum(line_width(self._entry(binding)) for binding in last)
        shown = []
        for binding in by_label.values():
            if (needed := line_width(self._entry(binding))) > room:
                break
            shown.append(binding)
            room -= needed
        line: list[Piece] = []
        self._keys = []
        for binding in (*shown, *last):
            if binding in last[:1] and room > 0:
                line.append((" " * room, ""))
            line += self._entry(binding)
            self._keys.append((line_width(line), binding.key))
        return [line if line_width(line) <= width else ()]

    def on_click(self, event: events.Click) -> None:
        if key := next((key for end, key in self._keys if event.x < end), None):
            self.app.simulate_key(key)
