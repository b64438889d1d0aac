"""The form for a new job: the options of `popsizer size`, as far as they apply."""

import asyncio
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup, VerticalGroup
from textual.widgets import Button, Static

from popsizer.errors import PopsizerError, UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.goal import LARGEST_SIZE, PAPER_EPSILON
from popsizer.job.methods import METHODS
from popsizer.job.options import Option, options_of, parse_value, text, whole
from popsizer.job.subject import KINDS
from popsizer.naming import flag
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.subjects.base import Subject
from popsizer.workers.options import WorkerOptions
from popsizer.workers.workers import Workers
from popsizer_tui.screens.form import OptionsForm
from popsizer_tui.screens.trial import TrialScreen
from popsizer_tui.widgets.key_bar import KeyBar

TRY_SIZE = 16
WIDE = 110


def _option(name: str, metavar: str, help: str, choices: tuple[str, ...] = ()) -> Option:
    return Option(name, None, text, metavar, help, (), choices)


KIND = _option(
    "kind",
    "KIND",
    "a built-in GA, your Python function, your program, a simulated curve, or outcomes that"
    " you type",
    KINDS,
)
SUBJECT = [KIND, *(each for each in options_of(SubjectSpec).values() if each.name != "manual")]
GOAL = list(options_of(Goal).values())
RUNNING = [
    _option("seed", "a fresh one", "fixes every run"),
    _option("workers", "K|auto", "runs to do at once; your own code gets one unless you say more"),
    _option("try_size", str(TRY_SIZE), "the population size of the trial run"),
]
SHARED = ("length", "instance", "optimum")  # by several kinds of subject
PAPER_PLACEHOLDERS = {"max_size": "needed", "tolerance": f"{PAPER_EPSILON} of max-size"}
FIRST_SUBJECT = {"kind": "ga", "ga": "sga", "problem": "onemax", "length": 50}


def _starting_values(session: Session) -> dict[str, Any]:
    """The subject on screen, unless its files are elsewhere or its code is unapproved."""
    subject = session.job.subject
    if session.needs_approval or Path(subject.directory) != Path.cwd():
        return FIRST_SUBJECT
    return subject.to_options() | {"kind": subject.kind}


class NewJob(OptionsForm[tuple[Session, WorkerOptions]]):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012  Textual's own type
    CSS = """
    NewJob {
        #page { width: 100%; max-width: 160; height: 100%; max-height: 32; }
        #sections { height: 1fr; overflow-y: auto; }
        &.-wide #sections { layout: horizontal; }
        &.-wide #sections > VerticalGroup { width: 1fr; padding-right: 2; }
        &.-wide #sections > #subject { min-width: 60; }
        #subject .heading, &.-wide #goal > .heading:first-child { margin-top: 0; }
        Button { margin-right: 2; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit", "start", priority=True),
        Binding("ctrl+t", "try", "try one run", priority=True),
    ]

    def __init__(self, current: Session, workers: WorkerOptions) -> None:
        values = _starting_values(current) | {"workers": workers.workers}
        super().__init__("New job", [*SUBJECT, *GOAL, *RUNNING], self._read, values)
        self.scheduler = workers.scheduler
        self._kind = str(values["kind"])
        self._put_aside = {"ga": {"length": str(FIRST_SUBJECT["length"])}}

    def compose(self) -> ComposeResult:
        with Container(id="page", classes="dialog") as page:
            page.border_title = self.heading
            with Container(id="sections"):
                with VerticalGroup(id="subject"):
                    yield from self._section("Subject: what to run", SUBJECT)
                with VerticalGroup(id="goal"):
                    yield from self._section("Goal: what to find", GOAL)
                    yield from self._section("Running", RUNNING)
            yield self.hint
            with HorizontalGroup():
                yield Button("Start", "primary", action="screen.start", compact=True)
                yield Button("Try one run", action="screen.try", compact=True)
        yield KeyBar()

    def _section(self, heading: str, options: list[Option]) -> ComposeResult:
        yield Static(heading, classes="heading")
        yield from (self.fields[option.name] for option in options)

    def on_mount(self) -> None:
        self.chosen()

    def chosen(self) -> None:
        self._swap_shared_values(self.fields["kind"].value)
        on_a_grid = METHODS[self.fields["method"].value].needs_max_size
        for name, placeholder in PAPER_PLACEHOLDERS.items():
            self.fields[name].suggest(placeholder if on_a_grid else None)
        for options, chooser in ((SUBJECT, "kind"), (GOAL, "method")):
            for option in options:
                self.fields[option.name].display = option.applies_to(self.fields[chooser].value)
        self.refresh_bindings()
        self.call_next(self.check)

    def _swap_shared_values(self, kind: str) -> None:
        """A length meant for a built-in problem must not reach the user's function."""
        if kind != self._kind:
            controls = {name: self.fields[name].control for name in SHARED}
            self._put_aside[self._kind] = {name: each.value for name, each in controls.items()}
            for name, control in controls.items():
                control.value = self._put_aside.get(kind, {}).get(name, "")
            self._kind = kind

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "submit":
            return not isinstance(self.focused, Button)
        return action != "try" or self.fields["kind"].value != "manual"

    def _read(self, values: dict[str, Any]) -> tuple[Session, WorkerOptions]:
        kind = values.pop("kind")
        if kind == "manual":
            values["manual"] = True
        elif kind not in values:
            raise UsageError(f"Say which {kind} to run, as {flag(kind)} would.", kind)
        self._try_size()
        values.pop("try_size", None)
        workers = WorkerOptions(values.pop("workers", None), self.scheduler)
        Workers(workers.workers)
        return Session.catalogued(Job.from_options(values)), workers

    def _try_size(self) -> int:
        size = self.fields["try_size"].value or TRY_SIZE
        return int(parse_value("try_size", whole(1, LARGEST_SIZE), size))

    async def _checked(self) -> tuple[Subject, tuple[Session, WorkerOptions]] | None:
        """The checks that read files, which are too slow for every keystroke."""
        if answer := self.check():
            try:
                subject = await asyncio.to_thread(build_subject, answer[0].job.subject)
                await asyncio.to_thread(subject.fingerprint)
            except PopsizerError as error:
                self.complain(error)
            else:
                return subject, answer
        self.focus_fault()
        return None

    def action_submit(self) -> None:
        self.call_later(self.action_start)

    async def action_start(self) -> None:
        if (checked := await self._checked()) and self.is_active:
            checked[0].close()
            self.dismiss(checked[1])

    async def action_try(self) -> None:
        if (checked := await self._checked()) and self.is_active:
            subject, (session, _) = checked
            size = self._try_size()
            self.app.push_screen(TrialScreen(subject, size, session.job.run_seed(size, 0)))
