"""The explorer: what its keys can do now, and what it asks of the user."""

import asyncio
import threading
from functools import partial
from pkgutil import resolve_name
from typing import ClassVar

from textual.binding import BindingType

from popsizer.driver.background import Snapshot
from popsizer.errors import NotIndependent, PopsizerError, SubjectChanged
from popsizer.job.methods import METHODS
from popsizer.session.session import Session
from popsizer.workers.options import WorkerOptions
from popsizer_tui.app import Popsizer
from popsizer_tui.explorer import guide, keys
from popsizer_tui.explorer.looking import LookingScreen
from popsizer_tui.explorer.player import ApprovalNeeded, Player
from popsizer_tui.screens.notice import Notice, notify_error
from popsizer_tui.widgets.clock import FRAME_SECONDS, SPEEDS
lazy from popsizer_tui.explorer.prompts import ask_for_changes, ask_for_run
lazy from popsizer_tui.screens.browser import Browser
lazy from popsizer_tui.screens.form import RenameForm
lazy from popsizer_tui.screens.new_job import NewJob


class ExplorerScreen(LookingScreen):
    app: Popsizer
    HELP = guide.INTRODUCTION
    GLOSSARY = guide.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = list(keys.BINDINGS)

    def __init__(
        self,
        session: Session,
        workers: WorkerOptions | None = None,
        watch_only: bool = False,
        parent: Player | None = None,
    ) -> None:
        """With `watch_only`, the session can be followed and rewound, but not run or swapped.

        A fork is drawn over its `parent`, which is read from its file if it is not open.
        """
        options = workers or WorkerOptions()
        super().__init__(Player(session.sizing(), options, watch_only, parent, self.post_message))
        self._cold = not session.has_file and not session.job.subject.users_code
        self._reported: Exception | None = None

    def on_mount(self) -> None:
        self.app.players.insert(0, self.player)  # A fork must end before its parent's workers do.

    def on_unmount(self) -> None:
        if self.app.is_running:
            self.app.players.remove(self.player)
            threading.Thread(target=self.player.close).start()
        elif not self.app.hung_up:
            self.player.stop()

    def possible(self) -> dict[str, bool]:
        player, snapshot, dashboard = self.player, self.player.snapshot, self.dashboard
        job, drawn = snapshot.history.job, self.moment is not None
        rewound, own = player.cursor is not None, not player.watch_only
        entering = job.subject.manual and player.may_steer
        last = snapshot.history.runs[snapshot.runs - 1] if snapshot.runs else None
        picked = dashboard.lens.size is not None
        return {
            "play": not player.playing and player.can_advance,
            "replay": not (player.playing or player.can_advance) and snapshot.runs > 0,
            "pause": player.playing,
            "pause_job": rewound and snapshot.playing,
            **dict.fromkeys(("step", "next_milestone"), rewound or player.can_step),
            "to_the_end": player.can_advance,
            **dict.fromkeys(("back", "previous_milestone", "go_to"), player.run > 0),
            **dict.fromkeys(("leap", "ask_for_run"), snapshot.runs > 0),
            "newest": rewound,
            "faster": player.pace != SPEEDS[-1] and player.can_advance,
            "slower": player.pace != SPEEDS[0] and player.can_advance,
            "enter": entering and not (rewound or snapshot.finished),
            "undo": entering and last is not None and not last.imported,
            "certify": player.may_steer and not METHODS[job.goal.method].proves,
            "adjust": player.may_steer,
            "detach": player.can_run and snapshot.path is not None,
            "rename": own and snapshot.path is not None,
            "take_over": snapshot.following and own,
            "show_error": snapshot.error is not None,
            **dict.fromkeys(("present", "next_panel", "pick", "zoom"), drawn),
            "fork": "fork" in dashboard.available,
            "restore": picked or bool(dashboard.presented or dashboard.chosen),
            "last_run_of_size": picked,
            **dict.fromkeys(("new", "browse"), own),
            "visit": own and drawn,
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        name = str(parameters[0]) if action in ("control", "choose") else action
        return self.possible().get(name, True)

    def react(self, snapshot: Snapshot) -> None:
        if self._cold and self.moment:
            self._cold = False
            self.player.engine.warm_up()
        if snapshot.error and not isinstance(snapshot.error, PopsizerError):
            raise snapshot.error
        if snapshot.error is not self._reported and self.is_active:
            self._reported = snapshot.error
            self.action_show_error()

    def on_approval_needed(self, request: ApprovalNeeded) -> None:
        def answered(agreed: bool | None) -> None:
            if agreed:
                self.player.engine.approve()
                request.proceed()

        if self.is_active:
            warning = guide.about_to_run(self.player.session.job.subject)
            self.app.push_screen(Notice("Run this session's code?", warning, "run it"), answered)

    def action_show_error(self) -> None:
        player = self.player
        if (error := player.snapshot.error) is None:
            return
        title, offer = "Paused by an error", "try again" if player.can_run else ""
        text, remedy = str(error), None
        if isinstance(error, SubjectChanged):
            title, offer = "The subject has changed", "mix the runs"
            remedy = player.engine.accept_changes
        elif isinstance(error, NotIndependent) and error.option == "deterministic":
            title, offer = "The runs are all alike", "it is meant to be deterministic"
            remedy = partial(player.engine.change, deterministic=True)
            text += " Here, y does that and carries on."

        def answered(accepted: bool | None) -> None:
            if accepted:
                if remedy:
                    remedy()
                self.action_newest()
                self.action_control("play")

        self.app.push_screen(Notice(title, text, offer), answered)

    def action_detach(self) -> None:
        self.player.when_approved(lambda: self.run_worker(self._run_and_exit()))

    async def _run_and_exit(self) -> None:
        """Run here first, so that a subject that can't start is reported on the screen."""
        player = self.player
        player.to_the_end()
        while not (player.session.is_writer and player.engine.driver.ready):
            if not player.snapshot.playing:
                return
            await asyncio.sleep(FRAME_SECONDS)
        self.app.exit(player)

    def _then(self, control: str, answer: object) -> None:
        if answer is not None:
            self.action_control(control, answer)

    def action_rename(self) -> None:
        session = self.player.session
        self.app.push_screen(RenameForm(session.name or "", session.rename))

    def action_ask_for_run(self) -> None:
        self.app.push_screen(ask_for_run(self.player.snapshot.runs), partial(self._then, "go_to"))

    def action_adjust(self) -> None:
        form = ask_for_changes(self.player.session)
        self.app.push_screen(form, partial(self._then, "carry_on"))

    def action_new(self) -> None:
        self.app.push_screen(NewJob(self.player.session, self.player.options), self._swap)

    def action_browse(self) -> None:
        def opened(session: Session | None) -> None:
            self._swap((session, self.player.options) if session else None)

        self.app.push_screen(Browser(self.player.session), opened)

    async def action_visit(self, place: str) -> None:
        """The job carries on under the other screen, but a replay stops."""
        self.player.clock.stop()
        opener = await asyncio.to_thread(resolve_name, keys.ELSEWHERE[place])
        try:
            if self.is_active:
                opener(self, self.moment)
        except PopsizerError as error:
            notify_error(self, error)

    def _swap(self, chosen: tuple[Session, WorkerOptions] | None) -> None:
        if chosen and self.app.screen_stack:  # the form's answer may come after a quit
            if self.player.pause_with_parents():
                self.notify("The job that was running is paused and saved: o opens it again.")
            self.app.switch_screen(ExplorerScreen(*chosen))
