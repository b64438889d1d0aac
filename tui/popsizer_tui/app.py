"""The shell that every screen runs in: themes, ASCII mode, and the keys that work everywhere."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.geometry import Size
from textual.screen import Screen

from popsizer_tui import screenshot
from popsizer_tui.terminal import TerminalDriver
from popsizer_tui.widgets.ascii import ASCII_CLASS, AsciiFilter
from popsizer_tui.widgets.themes import DARK, LIGHT, PLAIN, THEMES

if TYPE_CHECKING:
    from popsizer_tui.explorer.player import Player

QUIT = "Quit; sessions save themselves"
SMALLEST = Size(30, 8)


class Popsizer(App[None]):
    TITLE = "popsizer"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Go back"),
        Binding("question_mark", "help", "help", key_display="?", tooltip="This help"),
        Binding("f1", "help", show=False, tooltip="This help"),
        Binding("q", "quit", "quit", tooltip=QUIT),
        Binding("ctrl+c,ctrl+q", "quit", show=False, priority=True, tooltip=QUIT),
        Binding("t", "switch_theme", show=False, tooltip="Light or dark"),
        Binding("s", "save('svg')", show=False, tooltip="Save the screen as SVG, in this folder"),
        Binding("S", "save('txt')", show=False, tooltip="Save the screen as text"),
    ]

    def __init__(self, first_screen: Screen[Any], ascii_only: bool = False) -> None:
        plain = bool(os.environ.get("NO_COLOR"))
        if not plain:
            os.environ.pop("NO_COLOR", None)  # Textual takes even an empty one as set
        super().__init__(driver_class=TerminalDriver, ansi_color=plain or None)
        self.first_screen = first_screen
        self.hung_up = False  # the terminal went away, so work in hand should carry on
        self.players: list[Player] = []  # those of the explorers that are open
        self._ascii_filters = [AsciiFilter()] if ascii_only else []
        if ascii_only:
            self._classes.add(ASCII_CLASS)
        for theme in THEMES.values():
            self.register_theme(theme)
        self.theme = PLAIN.name if plain else DARK.name
        self.animation_level = "none"

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    def on_mount(self) -> None:
        self.push_screen(self.first_screen)

    def on_resize(self, event: events.Resize) -> None:
        """Textual's own widgets crash with no room, so a tinier terminal shows part of this."""
        size = Size(*map(max, event.size, SMALLEST))
        event.size = event.virtual_size = event.container_size = size

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            return len(self.screen_stack) > 2  # Textual keeps a blank screen at the bottom
        return not (action == "switch_theme" and self.no_color)

    def action_help(self) -> None:
        from popsizer_tui.screens.help import HelpScreen

        self.push_screen(HelpScreen(self.screen))

    def action_switch_theme(self) -> None:
        self.theme = LIGHT.name if self.theme == DARK.name else DARK.name

    async def action_save(self, kind: str) -> None:
        self.clear_notifications()  # they don't belong on a slide
        await self.screen.query("Toast").remove()
        self.screen.call_after_refresh(self._save, kind)

    def _save(self, kind: str) -> None:
        content = screenshot.as_svg(self) if kind == "svg" else screenshot.as_text(self)
        try:
            self.notify(f"Saved {screenshot.save(content, '.' + kind).name}", timeout=2)
        except OSError as error:
            self.notify(f"Cannot save the screen here: {error.strerror}.", severity="error")
