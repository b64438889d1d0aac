"""A form over options, checked as it is typed."""

import asyncio
from collections.abc import Callable, Iterable, Mapping
from typing import Any, ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Static

from popsizer.errors import PopsizerError, UsageError
from popsizer.job.options import Option, parse_value
from popsizer.naming import as_fields
from popsizer.text import printable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.fields import Field, form_option, takes_paths
from popsizer_tui.widgets.key_bar import KeyBar, key

MANY_CHOICES = 5  # more may not all be in view
HINTS = {  # in place of a flag's help, for someone who has not read the paper
    "tolerance": "how far the answer may be from the true size, such as 5 or 10%",
    "method": "the rule that chooses which size to run next; pb is Precise Bisection",
    "prior": "the first guess at the success rate: linear, or an S-shaped curve such as "
    "logistic:4,25 (its width, and the size at which half of the runs succeed)",
    "prior_weight": "how many made-up runs the first guess gives each size",
    "alpha": "the chance of running each neighbour in place of the best-looking size",
    "window": "how many neighbours on each side a size pools its runs with",
    "neighbour_weight": "how much a neighbour's run counts, from 0 to 1",
}


def _hint(option: Option) -> str:
    words = HINTS.get(option.name) or as_fields(option.help)
    if len(option.choices) > MANY_CHOICES:
        words += f": {', '.join(option.choices)}"
    if takes_paths(option):
        words += ". The right arrow completes a path"
    return f"{words[0].upper()}{words[1:]}."


class OptionsForm[Answer](ModalScreen[Answer | None]):
    """Dismissed with what `read` makes of the values, or with None by Esc.

    `read` gets the options that are not left empty, and raises UsageError to refuse them. Until
    the user submits, only a fault in something typed is pointed out.
    """

    AUTO_FOCUS = "Choice, Input"
    DEFAULT_CSS = "OptionsForm #hint { height: 2; margin-top: 1; }"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "submit", "Go ahead", "go", priority=True),
        key("down", "move(1)", "Next field", "field", "↑/↓", priority=True),
        key("up", "move(-1)", "Field before", priority=True),
        key("escape", "dismiss(None)", "Cancel", "cancel"),
        key("ctrl+p", "app.command_palette", "Commands", "commands"),
        key("f1", "app.help", "Help", "help"),
    ]

    def __init__(
        self,
        title: str,
        options: Iterable[Option],
        read: Callable[[dict[str, Any]], Answer],
        values: Mapping[str, Any] | None = None,
        introduction: str = "",
    ) -> None:
        super().__init__()
        self.heading, self.introduction, self.read = title, introduction, read
        self.fields = {
            each.name: Field(each, (values or {}).get(each.name), self.chosen) for each in options
        }
        self.hint = Static(id="hint", markup=False, classes="muted")
        self.submitted = False
        self.set_class(len(self.fields) == 1, "-prompt")

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog", can_focus=False) as page:
            page.border_title = self.heading
            if self.introduction:
                yield Static(spell(self, self.introduction) + "\n", markup=False)
            yield from self.fields.values()
            yield self.hint
        yield KeyBar()

    def values(self) -> dict[str, Any]:
        shown = {name: field.value for name, field in self.fields.items() if field.display}
        return {name: value for name, value in shown.items() if value is not None}

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for field in self.fields.values():
            field.set_class(field.control is event.widget, "-current")
            if field.control is event.widget:
                self.hint.update(spell(self, _hint(field.option)))
                self.hint.set_classes("muted")

    def chosen(self) -> None:
        """A choice has changed, which may decide what the next key acts on."""
        self.submitted = False
        self.check()

    @on(Input.Changed)
    def check(self) -> Answer | None:
        try:
            answer = self.read(self.values())
        except PopsizerError as error:
            self.complain(error)
            return None
        self.complain(None)
        return answer

    def complain(self, error: PopsizerError | None) -> None:
        """Under the field at fault or, if none is, in place of the hint."""
        at_fault = self.fields.get(error.option or "") if isinstance(error, UsageError) else None
        if not (self.submitted or (at_fault and at_fault.is_typed)):
            error = at_fault = None
        for field in self.fields.values():
            field.complain(str(error) if field is at_fault else "")
        if error and not (at_fault and at_fault.display):
            self.hint.update(spell(self, printable(as_fields(str(error)))))
            self.hint.set_classes("error")
        elif self.hint.has_class("error"):
            self.hint.update("")
            self.hint.set_classes("muted")

    def focus_fault(self) -> None:
        for field in self.fields.values():
            if field.complaint.display:
                field.control.focus()
                field.scroll_visible()

    def action_move(self, places: int) -> None:
        """Textual goes by place on the screen, which a field that has just appeared lacks."""
        stops: list[Widget] = [field.control for field in self.fields.values() if field.display]
        stops += self.query(Button)
        place = stops.index(self.focused) + places if self.focused in stops else 0
        self.set_focus(stops[place % len(stops)])

    async def action_submit(self) -> None:
        """Enter has priority, so it must wait for characters that arrived just before it."""
        for field in self.fields.values():
            caught_up = asyncio.Event()
            if field.control.call_later(caught_up.set):
                await caught_up.wait()
        self.submitted = True
        self.submit()

    def submit(self) -> None:
        if (answer := self.check()) is None:
            self.focus_fault()
        else:
            self.dismiss(answer)


def value_form[Answer](
    title: str, option: Option, parse: Callable[[str], Answer], value: str = ""
) -> OptionsForm[Answer]:
    """For one value. `parse` raises ValueError with the words that follow "must be"."""

    def read(values: dict[str, Any]) -> Answer:
        answer: Answer = parse_value(option.name, parse, values.get(option.name, ""))
        return answer

    return OptionsForm(title, [option], read, {option.name: value})


class RenameForm(OptionsForm[str]):
    """Dismissed with the new name, once `rename` has taken it."""

    def __init__(self, name: str, rename: Callable[[str], object]) -> None:
        option = form_option("name", "NAME", "what `popsizer open` knows it by")
        super().__init__("Name this session", [option], self._read, {"name": name})
        self.rename = rename

    def _read(self, values: dict[str, Any]) -> str:
        if "name" not in values:
            raise UsageError("Type a name.", "name")
        return str(values["name"])

    def submit(self) -> None:
        if name := self.check():
            try:
                self.rename(name)
            except PopsizerError as error:
                self.complain(UsageError(str(error), "name"))
            else:
                self.dismiss(name)
