"""Keys: how a screen declares them, and the bar at the bottom that shows them."""

from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import format_key

from popsizer_tui.widgets.ascii import is_ascii, spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, line_width, part_at

ALWAYS_SHOWN = ("back", "commands", "help", "quit")
_ARROWS = {"←": "left", "→": "right", "↑": "up", "↓": "down"}


def key(
    keys: str,
    action: str,
    meaning: str,
    label: str = "",
    shown_as: str | None = None,
    priority: bool = False,
) -> Binding:
    """Help and the command palette list it by its `meaning`. With a `label`, the key bar does."""
    return Binding(keys, action, label, bool(label), shown_as, priority, meaning)


def key_name(node: DOMNode, binding: Binding, alone: bool = False) -> str:
    """As the footer shows it, where one entry may stand for a pair of keys, unless `alone`."""
    name = binding.key_display
    if alone or not name:
        name = binding.key if binding.key in ("enter", "backspace") else format_key(binding.key)
        name = name.replace("ctrl+", "^")
    return "".join(_ARROWS.get(sign, sign) for sign in name) if is_ascii(node) else name


class KeyBar(Canvas):
    """The shown bindings that work now: as many as fit, and always the ways to the rest."""

    DEFAULT_CSS = "KeyBar { dock: bottom; height: 1; background: $surface; }"
    _entries: Sequence[tuple[str, Line]] = ()  # each with the key that a click on it presses

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.redraw())

    def _entry(self, binding: Binding) -> tuple[str, Line]:
        name = (f" {key_name(self, binding)}", "bold accent")
        return binding.key, [name, (spell(self, f" {binding.description} "), "")]

    def draw(self, width: int, height: int) -> Sequence[Line]:
        by_label: dict[str, tuple[str, Line]] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled:
                by_label.setdefault(binding.description, self._entry(binding))
        last = [by_label.pop(label) for label in ALWAYS_SHOWN if label in by_label]
        first = list(by_label.values())
        while (room := width - sum(line_width(line) for _, line in first + last)) < 0 and first:
            first.pop()
        self._entries = [*first, ("", [(" " * room, "")]), *last] if room >= 0 else []
        return [[*line for _, line in self._entries]]

    def on_click(self, event: events.Click) -> None:
        place = part_at((line for _, line in self._entries), event.x)
        if place is not None and (pressed := self._entries[place][0]):
            self.app.simulate_key(pressed)
