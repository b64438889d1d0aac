"""The interval lab's screen: keys change the settings, and the current page is drawn from them."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os.path import expanduser
from typing import ClassVar

from textual import work
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container
from textual.screen import Screen

from popsizer import PopsizerError
from popsizer.job.options import text
from popsizer.session.samples import RunSample, read_samples, session_samples
from popsizer.stats.intervals import INTERVALS
from popsizer_tui.lab import exact_pages, glossary
from popsizer_tui.lab.page import LabPage
from popsizer_tui.lab.real_runs import demo_samples, real_runs_page
from popsizer_tui.lab.settings import LABELS, MEANINGS, LabSettings
from popsizer_tui.lab.table import draw_table
from popsizer_tui.widgets.choice_row import ChoiceRow
from popsizer_tui.widgets.fields import form_option
from popsizer_tui.widgets.key_bar import KeyBar, key
from popsizer_tui.widgets.lines import Line
from popsizer_tui.widgets.panel import Panel, show_each
from popsizer_tui.widgets.sentence import Sentence
lazy from popsizer_tui.explorer.screen import ExplorerScreen
lazy from popsizer_tui.explorer.viewer import Moment
lazy from popsizer_tui.screens.form import value_form

PAGES: tuple[tuple[str, Callable[[LabSettings], LabPage]], ...] = (
    ("Intervals", exact_pages.intervals_page),
    ("Coverage", exact_pages.coverage_page),
    ("Width", exact_pages.width_page),
    ("Runs needed", exact_pages.runs_needed_page),
    ("Real runs", real_runs_page),
)
PAPER_FIGURES, REAL_RUNS = (1, 2), 4
SOURCE = form_option("source", "SESSION or FILE.csv", "a session's name, or a file of outcomes")


def _following(index: int | None, count: int) -> int | None:
    """The next in the cycle None, 0, 1, …, count - 1, None."""
    following = 0 if index is None else index + 1
    return following if following < count else None


def _choices(entries: Iterable[tuple[str, str]], chosen: int) -> list[Line]:
    """Brackets make the chosen one show without colour, and in a saved text."""
    return [
        [(f"[{label} {value}]", "bold reverse primary")]
        if place == chosen
        else [(f" {label} ", "muted"), (f"{value} ", "")]
        for place, (label, value) in enumerate(entries)
    ]


class LabScreen(Screen[None]):
    CSS_PATH = "lab.tcss"
    AUTO_FOCUS = ""
    HELP = glossary.HELP
    GLOSSARY = glossary.GLOSSARY
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (19, "-short"), (36, "-tall")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        key("1", "page(0)", "Page: Intervals", "page", "1-5"),
        *(
            key(str(index + 1), f"page({index})", f"Page: {name}")
            for index, (name, _) in enumerate(PAGES[1:], start=1)
        ),
        key("r", "run_demo", "Real runs: fresh ones of the sGA on OneMax", "run sGA"),
        key("o", "ask_source", "Real runs: open a session or a CSV file", "open"),
        key("tab,down", "choose(1)", "Choose the next setting", "setting", "↑/↓"),
        key("shift+tab,up", "choose(-1)", "Choose the setting before"),
        key("right", "step(1)", "Raise the setting", "change", "←/→"),
        key("left", "step(-1)", "Lower the setting"),
        key("a", "all_five", "All five intervals by p, then by n, then one", "all five"),
        key("enter", "ask_value", "Type a value for the setting", "type"),
        key("i", "next_interval", "The next of the five intervals", "interval"),
        key("z", "zoom", "Each plot alone in turn, then all again", "zoom"),
    ]

    def __init__(self, samples: Sequence[RunSample] = (), page: int = 0) -> None:
        super().__init__()
        self.settings = LabSettings().with_samples(samples)
        self.page_number = page
        self.page = LabPage((), "", ())
        self.chosen_setting = ""
        self.zoomed: int | None = None
        self.redraw_due = False
        self.page_row, self.setting_row = ChoiceRow(" Interval lab ", id="pages"), ChoiceRow()
        self.table, self.sentence = Panel(id="table"), Sentence()
        self.plots = [Panel(id=f"plot-{place}") for place in range(len(INTERVALS))]
        self._demos = 0

    def compose(self) -> ComposeResult:
        figures = Container(*self.plots, id="figures")
        yield from (self.page_row, self.setting_row, self.table, figures, self.sentence, KeyBar())

    def on_mount(self) -> None:
        self.draw()

    def draw(self) -> None:
        self.redraw_due = False
        self.page = page = PAGES[self.page_number][1](self.settings)
        names = ((str(number), name) for number, (name, _) in enumerate(PAGES, start=1))
        self.page_row.show(_choices(names, self.page_number), self.page_number)
        self._choose(self.chosen_setting)
        self._show_panels(page)
        self.sentence.show(page.sentence)

    def _show_panels(self, page: LabPage) -> None:
        table = page.table if self.zoomed is None else None
        figures = page.figures if self.zoomed is None else [page.figures[self.zoomed]]
        self.set_class(len(figures) == len(INTERVALS), "-five")
        self.set_class(self.page_number == REAL_RUNS, "-side-by-side")
        self.set_class(bool(table and table.essential), "-table-first")
        self.set_class(table is not None, "-with-table")
        self.table.show(table and partial(draw_table, table, self.settings.method))
        show_each(self.plots, figures)

    def _choose(self, setting: str) -> None:
        """A setting that this page lacks gives way to the page's first."""
        names = self.page.setting_names
        place = names.index(setting) if setting in names else 0
        self.chosen_setting = names[place]
        entries = ((LABELS[name], self.settings.text(name)) for name in names)
        self.setting_row.show(_choices(entries, place), place)

    def _change(self, settings: LabSettings | None) -> None:
        """Redraw after the queued keys are handled, so that a held key builds up no backlog."""
        self.settings = settings or self.settings
        if not self.redraw_due:
            self.redraw_due = True
            self.set_timer(0.001, self.draw)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("run_demo", "ask_source"):
            return self.page_number == REAL_RUNS
        return action != "all_five" or self.page_number in PAPER_FIGURES

    def action_page(self, number: int) -> None:
        self.page_number, self.zoomed = number, None
        self.draw()
        self.refresh_bindings()

    def action_choose(self, direction: int) -> None:
        names = self.page.setting_names
        self._choose(names[(names.index(self.chosen_setting) + direction) % len(names)])

    def on_choice_row_picked(self, picked: ChoiceRow.Picked) -> None:
        if picked.row is self.page_row:
            self.action_page(picked.place)
        else:
            self._choose(self.page.setting_names[picked.place])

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
        name, settings = self.chosen_setting, self.settings
        option = form_option(LABELS[name], "VALUE", MEANINGS[name])
        form = value_form(
            "Type a value", option, partial(settings.typed, name), settings.text(name)
        )
        self.app.push_screen(form, self._change)

    def action_ask_source(self) -> None:
        def chosen(source: str | None) -> None:
            if source:
                read = partial(read_samples, expanduser(source))  # noqa: PTH111
                self._load(f"Reading {source} …", read)

        self.app.push_screen(value_form("Open real runs", SOURCE, text), chosen)

    def action_run_demo(self) -> None:
        self._demos += 1
        news = "Running the sGA on OneMax. The first time, it is compiled …"
        self._load(news, partial(demo_samples, self._demos))

    @work
    async def _load(self, news: str, read: Callable[[], list[RunSample]]) -> None:
        self.sentence.show(news, "muted")
        try:
            samples = await asyncio.to_thread(read)
        except PopsizerError as error:
            self.sentence.show(str(error), "bold error")
        else:
            self._change(self.settings.with_samples(samples))


def open_lab(explorer: ExplorerScreen, moment: Moment) -> None:
    """Show the lab over the explorer, with its session's runs so far as the real runs."""
    session = explorer.player.session
    explorer.app.push_screen(LabScreen(session_samples(session) if session.runs else ()))
