"""The shell that every screen runs in: themes, ASCII mode, and the keys that work everywhere."""

import os
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from textual import events
from textual.app import App
from textual.binding import BindingType
from textual.filter import LineFilter
from textual.geometry import Size
from textual.screen import Screen

from popsizer_tui import screenshot
from popsizer_tui.terminal import TerminalDriver
from popsizer_tui.widgets.ascii import ASCII_CLASS, AsciiFilter
from popsizer_tui.widgets.key_bar import key
from popsizer_tui.widgets.themes import THEMES
from popsizer_tui.widgets.tones import DARK, LIGHT, PLAIN
lazy from popsizer_tui.screens.help import HelpScreen
lazy from popsizer_tui.screens.palette import palette_for

QUIT = "Quit; sessions save themselves"
HELP = "Help: the keys, and what the screen shows"
PALETTE = "Search every command"
SMALLEST = Size(30, 8)


class OpenJob(Protocol):
    """A job on a screen, which must be dealt with when the app ends."""

    def stop(self) -> None:
        """End the runs in flight."""

    def leave(self, hung_up: bool, detach: bool) -> None:
        """Save, and tell the user where the job stands."""


class Popsizer(App[object]):
    """It exits with the job that the user asked to leave running, if any."""

    TITLE = "popsizer"
    CSS_PATH = "app.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "back", "Go back", "back"),
        key("ctrl+p", "command_palette", PALETTE, "commands", priority=True),
        key("colon", "command_palette", PALETTE),
        key("question_mark", "help", HELP, "help"),
        key("f1", "help", HELP, priority=True),
        key("q", "quit", QUIT, "quit"),
        key("ctrl+c,ctrl+q", "quit", QUIT, priority=True),
        key("t", "switch_theme", "Switch between light and dark colours"),
        key("s", "save('svg')", "Save the screen as SVG, in this folder"),
        key("S", "save('txt')", "Save the screen as text"),
    ]

    def __init__(self, first_screen: Screen[Any], ascii_only: bool = False) -> None:
        plain = bool(os.environ.get("NO_COLOR"))
        if not plain:
            os.environ.pop("NO_COLOR", None)  # Textual takes even an empty one as set
        super().__init__(driver_class=TerminalDriver, ansi_color=plain or None)
        self.first_screen = first_screen
        self.hung_up = False  # the terminal went away, so work in hand should carry on
        self.players: list[OpenJob] = []  # of the explorers that are open, the newest first
        self._ascii_filters = [AsciiFilter()] if ascii_only else []
        if ascii_only:
            self._classes.add(ASCII_CLASS)
        for theme in THEMES:
            self.register_theme(theme)
        self.theme = PLAIN if plain else DARK
        self.animation_level = "none"

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    def on_mount(self) -> None:
        self.push_screen(self.first_screen)

    def on_resize(self, event: events.Resize) -> None:
        """Textual's own widgets crash with no room, so a tinier terminal shows part of this."""
        size = Size(*map(max, event.size, SMALLEST, strict=True))
        event.size = event.virtual_size = event.container_size = size

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "back":
            # Textual keeps a blank screen at the bottom, and a dialog has its own way out.
            return len(self.screen_stack) > 2 and not self.screen.is_modal
        if action in ("help", "command_palette"):
            return not self.screen.has_class("-lists-commands")
        return not (action == "switch_theme" and self.no_color)

    def action_command_palette(self) -> None:
        self.push_screen(palette_for(self.screen))

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self.screen))

    def action_switch_theme(self) -> None:
        self.theme = LIGHT if self.theme == DARK else DARK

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
