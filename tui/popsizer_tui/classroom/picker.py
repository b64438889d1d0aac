"""The list of lessons to choose from."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList

from popsizer.classroom.lessons.lesson import read_lesson, shipped_lessons
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer_tui.classroom.lesson import LessonScreen
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar, key


class LessonPicker(ModalScreen[None]):
    """The shipped lessons. Leaving one comes back here, with the next one chosen."""

    CSS_PATH = "classroom.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "dismiss", "Close", "close"),
        key("enter,space", "play", "Play", "play", "enter", priority=True),
        key("q", "app.quit", "Quit", "quit"),
        *(
            key(str(place + 1), f"play({place})", f"Play the lesson {name}")
            for place, name in enumerate(shipped_lessons())
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.lessons = [read_lesson(path) for path in shipped_lessons().values()]

    def compose(self) -> ComposeResult:
        entries = [
            Content.assemble(
                (f"{number} {spell(self, lesson.title)}\n", "bold"),
                f"  {spell(self, lesson.summary)}",
            )
            for number, lesson in enumerate(self.lessons, start=1)
        ]
        choices = OptionList(*entries, classes="dialog")
        choices.border_title = "Lessons"
        choices.border_subtitle = "your own: popsizer demo FILE.toml"
        yield from (choices, KeyBar())

    def on_option_list_option_selected(self) -> None:
        self.action_play()

    def action_play(self, place: int | None = None) -> None:
        choices = self.query_one(OptionList)
        place = (choices.highlighted or 0) if place is None else place
        choices.highlighted = min(place + 1, len(self.lessons) - 1)
        self.app.push_screen(LessonScreen(LessonRunner(self.lessons[place])))
