"""A form's rows, made from the options that describe a job."""

import os
import shlex
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import HorizontalGroup, VerticalGroup
from textual.suggester import Suggester
from textual.widgets import Input, Label, Static

from popsizer.errors import UsageError
from popsizer.job.options import Option
from popsizer.job.options import text as parse_text
from popsizer.naming import as_fields
from popsizer.text import one_line, printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.key_bar import key
from popsizer_tui.widgets.lines import Line, line_width, part_at

SWITCH = ("no", "yes")
MOST_FILES = 20_000  # of one folder, to look through for a completion


class Choice(Canvas):
    """One of a few words, all in view where there is room."""

    DEFAULT_CSS = "Choice { height: 1; width: 1fr; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        # With the form's own priority, or keys that arrive together would change their order.
        key("right,space", "move(1)", "Next choice", "choose", "←/→", priority=True),
        key("left", "move(-1)", "Choice before", priority=True),
    ]
    can_focus = True

    def __init__(self, choices: Sequence[str], value: str, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.chosen = chosen
        self.choices = list(dict.fromkeys([*choices, value]))
        self.value = value

    def draw(self, width: int, height: int) -> Sequence[Line]:
        def word(choice: str) -> tuple[str, str]:
            if choice == self.value:
                return f"[{one_line(choice)}]", "bold primary"
            return f" {one_line(choice)} ", "muted"

        line = list(map(word, self.choices))
        if line_width(line) <= width:
            return [line]
        return [[word(self.value), (f" ◂▸ one of {len(self.choices)}", "muted")]]

    def action_move(self, places: int) -> None:
        self.value = self.choices[(self.choices.index(self.value) + places) % len(self.choices)]
        self.redraw()
        self.chosen()

    def on_click(self, event: events.Click) -> None:
        words = self.lines[0]
        if len(words) != len(self.choices):
            self.action_move(1)
        elif (place := part_at(([word] for word in words), event.x)) is not None:
            self.action_move(place - self.choices.index(self.value))


class PathSuggester(Suggester):
    """Completes the last word as a path. The right arrow accepts."""

    def __init__(self) -> None:
        super().__init__(use_cache=False, case_sensitive=True)

    async def get_suggestion(self, value: str) -> str | None:
        word = value.rpartition(" ")[2]
        folder, start = os.path.split(word)
        try:
            with os.scandir(Path(folder).expanduser()) as entries:
                names = [
                    f"{entry.name}/" if entry.is_dir() else entry.name
                    for entry in islice(entries, MOST_FILES)
                    if entry.name.startswith(start) and (start or entry.name[0] != ".")
                ]
        except OSError, RuntimeError, ValueError:
            return None
        return value + printable(min(names)[len(start) :]) if word and names else None


def form_option(name: str, metavar: str, help: str, choices: tuple[str, ...] = ()) -> Option:
    """For a field that is no option of a job."""
    return Option(name, None, parse_text, metavar, help, (), choices)


def takes_paths(option: Option) -> bool:
    return "FILE" in option.metavar or "PROG" in option.metavar


def _placeholder(option: Option) -> str:
    """The default, else the form that a value takes, else what it is for."""
    if option.default not in (None, ()):
        return str(option.default)
    if any(sign in option.metavar for sign in ":|{="):
        return "such as " + option.metavar.strip("'").replace("|", " or ")
    return as_fields(option.help) if option.metavar.isupper() else option.metavar


class Field(VerticalGroup):
    """An option's name and value and, under them, what is wrong with it."""

    DEFAULT_CSS = """
    Field {
        Label { width: 19; padding-left: 1; }
        &.-current Label { text-style: bold reverse; color: $primary; }
        Input, Input:focus { width: 1fr; background: $surface; }
        .error { display: none; padding-left: 3; }
    }
    """

    def __init__(self, option: Option, value: Any, chosen: Callable[[], object]) -> None:
        super().__init__()
        self.option = option
        self.control: Choice | Input
        if not option.metavar:
            self.control = Choice(SWITCH, "yes" if value else "no", chosen)
        elif option.choices:
            first = value or option.default or option.choices[0]
            self.control = Choice(option.choices, first, chosen)
        else:
            text = shlex.join(value) if isinstance(value, tuple) else "" if value is None else value
            self.control = Input(printable(str(text)), _placeholder(option), compact=True)
            self.control.cursor_blink = False
            self.control.suggester = PathSuggester() if takes_paths(option) else None
        self.complaint = Static(markup=False, classes="error")

    def compose(self) -> ComposeResult:
        yield HorizontalGroup(Label(self.option.name.replace("_", "-")), self.control)
        yield self.complaint

    @property
    def value(self) -> Any:
        """As a flag would give it: None where it is left empty."""
        text = self.control.value.strip()
        if not self.option.metavar:
            return text == "yes" or None
        if text and self.option.default == ():
            try:
                return shlex.split(text)
            except ValueError:
                raise UsageError("A quotation mark is not closed.", self.option.name) from None
        return text or None

    @property
    def is_typed(self) -> bool:
        return isinstance(self.control, Input) and bool(self.control.value.strip())

    def on_click(self) -> None:
        self.control.focus()

    def suggest(self, placeholder: str | None) -> None:
        """None restores the option's own."""
        if isinstance(self.control, Input):
            self.control.placeholder = placeholder or _placeholder(self.option)

    def complain(self, message: str) -> None:
        self.complaint.update(spell(self, f"! {printable(as_fields(message))}"))
        self.complaint.display = bool(message)
