"""The form for a new job: the options of `popsizer size`, as far as they apply."""

import asyncio
import json
from pathlib import Path
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Button, Static

from popsizer.errors import PopsizerError, UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.goal import LARGEST_SIZE, PAPER_EPSILON
from popsizer.job.methods import METHODS
from popsizer.job.options import Option, options_of, parse_value, whole
from popsizer.job.subject import KINDS
from popsizer.session.session import Session
from popsizer.subjects import build_subject
from popsizer.subjects.base import Subject
from popsizer.workers.options import WorkerOptions
from popsizer.workers.workers import Workers
from popsizer_tui.screens.form import OptionsForm
from popsizer_tui.screens.trial import TrialScreen
from popsizer_tui.widgets.fields import Choice, form_option
from popsizer_tui.widgets.key_bar import KeyBar, key

TRY_SIZE = 16

KIND = form_option(
    "kind",
    "KIND",
    "a built-in GA, your Python function, your program, a simulated curve, or outcomes that"
    " you type",
    KINDS,
)
MORE = form_option("more_options", "MORE", "all the other settings", ("hidden", "shown"))
SUBJECT = {k: v for k, v in options_of(SubjectSpec).items() if k not in ("manual", "no_size")}
GOAL = options_of(Goal)
RUNNING = [
    form_option("name", "made from the GA's", "what the session is saved as"),
    form_option("seed", "a fresh one", "fixes every run"),
    form_option(
        "workers", "K|auto", "runs to do at once; your own code gets one unless you say more"
    ),
    form_option("scheduler", "slurm|tcp://HOST:PORT", "run on Slurm, or on a Dask cluster"),
    form_option("slurm", "KEY=VALUE ...", "settings of the Slurm jobs")._replace(default=()),
    form_option("try_size", str(TRY_SIZE), "the population size of the trial run"),
]
FIRST_SUBJECT_FIELDS = ("ga", "function", "command", "curve", "problem", "length")
FIRST_GOAL_FIELDS = ("target", "tolerance", "budget", "method", "max_size")
EXPECTED = {
    "ga": "A run succeeds if it finds the problem's best solution.",
    "function": "It is called as f(size, seed). It should return True or False, or a dict:\n"
    '    {"success": True, "evaluations": 1234}',
    "command": "It should print a line like this. For other output, see more options.\n"
    '    {"success": true, "evaluations": 1234}',
    "curve": "No GA is run: each outcome is drawn from this curve, such as logistic:3,25.",
    "manual": "You run the GA yourself, and type y for a success or x for a failure.",
}
SHARED = ("length", "instance", "optimum", "params", "max_evaluations")  # by several kinds
PAPER_PLACEHOLDERS = {"max_size": "needed", "tolerance": f"{PAPER_EPSILON} of max-size"}
FIRST_SUBJECT = {"kind": "ga", "ga": "sga", "problem": "onemax", "length": 50}


def _starting_values(session: Session) -> dict[str, Any]:
    """The subject on screen, unless its files are elsewhere or its code is unapproved."""
    subject = session.job.subject
    if session.needs_approval or Path(subject.directory) != Path.cwd():
        return FIRST_SUBJECT
    # As JSON, text such as "3" stays text when it is read back.
    params = tuple(f"{name}={json.dumps(value)}" for name, value in subject.params)
    return subject.to_options() | {"kind": subject.kind, "params": params}


class NewJob(OptionsForm[tuple[Session, WorkerOptions]]):
    """It asks for the GA and the goal. Other options are folded away unless they are set."""

    HELP = (
        "Say which GA to run and what success rate it should reach. A field that is left empty "
        "keeps its default. Ctrl+T does one run and shows how its output was "
        "read, so that you can check your program before you start."
    )
    CSS = """
    NewJob {
        #expected { padding-left: 1; }
        #hint { dock: bottom; margin: 0; padding: 0 1; background: $surface; }
        #buttons { margin: 1; }
        Button { margin-right: 2; }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "submit", "Start the job", "start", priority=True),
        key("ctrl+t", "try", "Try one run of the GA", "try", priority=True),
        key("ctrl+o", "fold", "Show or hide more options", "more", priority=True),
    ]

    def __init__(self, current: Session, workers: WorkerOptions) -> None:
        values = _starting_values(current) | workers._asdict()
        self._first_subject = [KIND, *(SUBJECT[name] for name in FIRST_SUBJECT_FIELDS)]
        self._first_goal = [GOAL[name] for name in FIRST_GOAL_FIELDS]
        first = [*self._first_subject, *self._first_goal, MORE]
        self._folded = [o for o in (*SUBJECT.values(), *GOAL.values(), *RUNNING) if o not in first]
        super().__init__("New job", [*first, *self._folded], self._read, values)
        self._expected = Static(id="expected", markup=False, classes="muted")
        self._kind = str(values["kind"])
        self._put_aside = {"ga": {"length": str(FIRST_SUBJECT["length"])}}

    def compose(self) -> ComposeResult:
        with VerticalScroll(id="page", classes="dialog", can_focus=False) as page:
            page.border_title = self.heading
            yield from self._section("Which GA?", self._first_subject)
            yield self._expected
            yield from self._section("What to find", self._first_goal)
            yield from (self.fields[option.name] for option in (MORE, *self._folded))
            with HorizontalGroup(id="buttons"):
                yield Button("Start", "primary", action="screen.start", compact=True)
                yield Button("Try one run", action="screen.try", compact=True)
            yield self.hint
        yield KeyBar()

    def _section(self, heading: str, options: list[Option]) -> ComposeResult:
        yield Static(heading, classes="heading")
        yield from (self.fields[option.name] for option in options)

    def on_mount(self) -> None:
        self.chosen()

    def _applies(self, option: Option) -> bool:
        return option.applies_to(self.fields["method" if option.name in GOAL else "kind"].value)

    def values(self) -> dict[str, Any]:
        """A field that is folded away still counts."""
        given = {name: f.value for name, f in self.fields.items() if self._applies(f.option)}
        return {k: v for k, v in given.items() if v is not None and k != MORE.name}

    def chosen(self) -> None:
        kind = self.fields["kind"].value
        self._swap_shared_values(kind)
        self._expected.update(EXPECTED[kind])
        on_a_grid = METHODS[self.fields["method"].value].needs_max_size
        for name, placeholder in PAPER_PLACEHOLDERS.items():
            self.fields[name].suggest(placeholder if on_a_grid else None)
        folded = {option.name for option in self._folded}
        folded |= {"length"} if kind != "ga" else set()
        folded |= set() if on_a_grid else {"max_size"}
        if self.fields[MORE.name].value == "shown":
            folded.clear()
        for name, field in self.fields.items():
            is_set = field.is_typed or field.control.value == "yes"
            field.display = self._applies(field.option) and (name not in folded or is_set)
        self.submitted = False
        self.refresh_bindings()
        self.call_next(self.check)

    def action_fold(self) -> None:
        more = self.fields[MORE.name].control
        assert isinstance(more, Choice)
        more.action_move(1)
        self.set_focus(more)

    def focus_fault(self) -> None:
        for field in self.fields.values():
            if field.complaint.display and not field.display and self._applies(field.option):
                field.display = True
                self.hint.update("")
        super().focus_fault()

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
            raise UsageError(f"Say which {kind} to run.", kind)
        self._try_size()
        values.pop("try_size", None)
        count, scheduler, name = (
            values.pop(each, None) for each in ("workers", "scheduler", "name")
        )
        workers = WorkerOptions(count, scheduler, tuple(values.pop("slurm", ())))
        if scheduler is None:  # a cluster's libraries are too slow to load for a keystroke
            Workers(*workers)
        return Session.catalogued(Job.from_options(values), name=name), workers

    def _try_size(self) -> int:
        size = self.fields["try_size"].value or TRY_SIZE
        return int(parse_value("try_size", whole(1, LARGEST_SIZE), size))

    async def _checked(self) -> tuple[Subject, tuple[Session, WorkerOptions]] | None:
        """The checks that read files, which are too slow for every keystroke."""
        self.submitted = True
        if answer := self.check():
            try:
                (await asyncio.to_thread(Workers, *answer[1])).close()
                subject = await asyncio.to_thread(build_subject, answer[0].job.subject)
                await asyncio.to_thread(subject.fingerprint)
            except PopsizerError as error:
                self.complain(error)
            else:
                return subject, answer
        self.focus_fault()
        return None

    def submit(self) -> None:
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
