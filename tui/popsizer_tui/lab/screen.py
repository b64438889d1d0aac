"""The interval lab's screen: keys change the settings, and the current page is drawn from them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from os.path import expanduser
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Input, Static

from popsizer import PopsizerError
from popsizer.naming import as_fields
from popsizer.session.samples import RunSample, read_samples, session_samples
from popsizer.stats.intervals import INTERVALS
from popsizer.text import one_line
from popsizer_tui.lab import exact_pages, glossary
from popsizer_tui.lab.page import LabPage
from popsizer_tui.lab.real_runs import demo_samples, real_runs_page
from popsizer_tui.lab.settings import LABELS, LabSettings
from popsizer_tui.lab.widgets import Choices, IntervalTable
from popsizer_tui.widgets.ascii import spell
from popsizer_tui.widgets.key_bar import KeyBar
from popsizer_tui.widgets.plot import Plot
lazy from popsizer_tui.explorer.screen import ExplorerScreen

PAGES: tuple[tuple[str, Callable[[LabSettings], LabPage]], ...] = (
    ("Intervals", exact_pages.intervals_page),
    ("Coverage", exact_pages.coverage_page),
    ("Width", exact_pages.width_page),
    ("Runs needed", exact_pages.runs_needed_page),
    ("Real runs", real_runs_page),
)
PAPER_FIGURES, REAL_RUNS = (1, 2), 4
SOURCE = "source"  # what the prompt asks for when that is not a setting


def _following(index: int | None, count: int) -> int | None:
    """The next in the cycle None, 0, 1, …, count - 1, None."""
    following = 0 if index is None else index + 1
    return following if following < count else None


class SamplesLoaded(Message):
    def __init__(self, samples: Sequence[RunSample], error: str = "") -> None:
        super().__init__()
        self.samples, self.error = samples, error


class LabScreen(Screen[None]):
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = ""
    HELP = glossary.HELP
    GLOSSARY = glossary.GLOSSARY
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (19, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("1", "page(0)", "page", key_display="1-5", tooltip="Page: Intervals"),
        *(
            Binding(str(index + 1), f"page({index})", show=False, tooltip=f"Page: {name}")
            for index, (name, _) in enumerate(PAGES[1:], start=1)
        ),
        Binding("r", "run_demo", "run sGA", tooltip="Real runs: fresh ones of the sGA on OneMax"),
        Binding("o", "ask_source", "open", tooltip="Real runs: open a session or a CSV file"),
        Binding(
            "tab,down", "choose(1)", "setting", key_display="↑/↓", tooltip="Choose the next setting"
        ),
        Binding("shift+tab,up", "choose(-1)", show=False, tooltip="Choose the setting before"),
        Binding("right", "step(1)", "change", key_display="←/→", tooltip="Raise the setting"),
        Binding("left", "step(-1)", show=False, tooltip="Lower the setting"),
        Binding(
            "a", "all_five", "all five", tooltip="All five intervals by p, then by n, then one"
        ),
        Binding("enter", "ask_value", "type", tooltip="Type a value for the setting"),
        Binding("i", "next_interval", "interval", tooltip="The next of the five intervals"),
        Binding("z", "zoom", "zoom", tooltip="Each plot alone in turn, then all again"),
        Binding("escape", "cancel", "cancel"),
    ]

    def __init__(self, samples: Sequence[RunSample] = (), page: int = 0) -> None:
        super().__init__()
        self.settings = LabSettings().with_samples(samples)
        self.page_number = page
        self.page = LabPage((), "", ())
        self.chosen_setting = ""
        self.zoomed: int | None = None
        self.asking: str | None = None
        self._demos = 0
        self.redraw_due = False

    def compose(self) -> ComposeResult:
        yield Choices("Interval lab", id="pages")
        yield Choices(id="settings")
        yield IntervalTable(id="table")
        yield Container(*(Plot(id=f"plot-{n}") for n in range(len(INTERVALS))), id="figures")
        yield Static(id="sentence", markup=False)
        yield Input(id="prompt", compact=True, max_length=4096, disabled=True)
        yield KeyBar()

    def on_mount(self) -> None:
        self.draw()

    def draw(self) -> None:
        self.redraw_due = False
        self.page = page = PAGES[self.page_number][1](self.settings)
        names = [(str(number), name) for number, (name, _) in enumerate(PAGES, start=1)]
        self.query_one("#pages", Choices).show(names, self.page_number)
        self._show_settings()
        self._show_panels(page)
        if not self.asking:
            self._say(page.sentence)
        self.refresh_bindings()

    def _show_panels(self, page: LabPage) -> None:
        five = len(page.figures) == len(INTERVALS) and self.zoomed is None
        self.set_class(five, "-five")
        self.set_class(self.page_number == REAL_RUNS, "-side-by-side")
        with_table = page.table if self.zoomed is None else None
        self.set_class(bool(with_table and with_table.essential), "-table-first")
        self.set_class(with_table is not None, "-with-table")
        if page.table:
            self.query_one(IntervalTable).show(page.table, self.settings.method)
        for index, plot in enumerate(self.query(Plot)):
            plot.display = index < len(page.figures) and self.zoomed in (None, index)
            if plot.display:
                plot.show(page.figures[index].chart, page.figures[index].title)

    def _show_settings(self) -> None:
        setting_names = self.page.setting_names
        self.chosen_setting = (
            self.chosen_setting if self.chosen_setting in setting_names else setting_names[0]
        )
        entries = [(LABELS[name], self.settings.text(name)) for name in setting_names]
        self.query_one("#settings", Choices).show(entries, setting_names.index(self.chosen_setting))

    def _say(self, text: str, error: bool = False) -> None:
        sentence = self.query_one("#sentence", Static)
        sentence.update(spell(self, one_line(text)))
        sentence.set_class(error, "error")

    def _change(self, settings: LabSettings) -> None:
        """Redraw after the queued keys are handled, so that a held key builds up no backlog."""
        self.settings = settings
        if not self.redraw_due:
            self.redraw_due = True
            self.set_timer(0.001, self.draw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cancel" or self.asking:
            return action == "cancel" and bool(self.asking)
        if action in ("run_demo", "ask_source"):
            return self.page_number == REAL_RUNS
        return action != "all_five" or self.page_number in PAPER_FIGURES

    def action_page(self, number: int) -> None:
        self.page_number, self.zoomed = number, None
        self.draw()

    def action_choose(self, direction: int) -> None:
        setting_names = self.page.setting_names
        self.chosen_setting = setting_names[
            (setting_names.index(self.chosen_setting) + direction) % len(setting_names)
        ]
        self._show_settings()

    def on_choices_picked(self, picked: Choices.Picked) -> None:
        self.action_cancel()
        if picked.row.id == "pages":
            self.action_page(picked.index)
        else:
            self.action_choose(picked.index - self.page.setting_names.index(self.chosen_setting))

    def action_step(self, direction: int) -> None:
        self._change(self.settings.stepped(self.chosen_setting, direction))

    def action_next_interval(self) -> None:
        self._change(self.settings.stepped("method", 1))

    def action_all_five(self) -> None:
        self.zoomed = None
        self._change(replace(self.settings, compared=_following(self.settings.compared, 2)))

    def action_zoom(self) -> None:
        self.zoomed = _following(self.zoomed, len(self.page.figures))
        self.draw()

    def action_ask_value(self) -> None:
        question = f"Type a value for {LABELS[self.chosen_setting]}, then Enter."
        self._ask(self.chosen_setting, question, self.settings.text(self.chosen_setting))

    def action_ask_source(self) -> None:
        self._ask(SOURCE, "Type a session's name or path, or a CSV file's path, then Enter.", "")

    def _ask(self, name: str | None, question: str, value: str = "") -> None:
        self.asking = name
        self.set_class(name is not None, "-asking")
        self._say(question)
        prompt = self.query_one(Input)
        prompt.disabled, prompt.value = name is None, value
        prompt.select_all()
        self.set_focus(prompt if name else None)
        self.refresh_bindings()

    def action_cancel(self) -> None:
        self._ask(None, self.page.sentence)

    def on_input_submitted(self, typed: Input.Submitted) -> None:
        if self.asking == SOURCE:
            self._say(f"Reading {typed.value} …")
            self._load(partial(read_samples, expanduser(typed.value.strip())))  # noqa: PTH111
        elif self.asking:
            try:
                self._change(self.settings.typed(self.asking, typed.value))
            except ValueError as error:
                self._say(f"The {LABELS[self.asking]} must be {error}.", error=True)
            else:
                self.action_cancel()

    def action_run_demo(self) -> None:
        self._demos += 1
        self._say("Running the sGA on OneMax. The first time, it is compiled …")
        self._load(partial(demo_samples, self._demos))

    @work(thread=True)
    def _load(self, read: Callable[[], list[RunSample]]) -> None:
        try:
            self.post_message(SamplesLoaded(read()))
        except PopsizerError as error:
            self.post_message(SamplesLoaded((), as_fields(str(error))))

    def on_samples_loaded(self, loaded: SamplesLoaded) -> None:
        if loaded.error:
            self._say(loaded.error, error=True)
            return
        self.settings = self.settings.with_samples(loaded.samples)
        self.action_cancel()
        self.draw()


def open_lab(explorer: ExplorerScreen) -> None:
    """Show the lab over the explorer, with its session's runs so far as the real runs."""
    session = explorer.player.session
    explorer.app.push_screen(LabScreen(session_samples(session) if session.runs else ()))
