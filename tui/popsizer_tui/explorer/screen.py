"""The explorer's keys, and what it asks of the user."""

import asyncio
import threading
from functools import partial
from pkgutil import resolve_name
from typing import Any, ClassVar

from textual.binding import BindingType

from popsizer.driver.background import Snapshot
from popsizer.errors import PopsizerError, SubjectChanged
from popsizer.session.session import Session
from popsizer.stats.intervals import INTERVALS
from popsizer.text import one_line
from popsizer.workers.options import WorkerOptions
from popsizer_tui.app import Popsizer
from popsizer_tui.explorer import guide, keys
from popsizer_tui.explorer.header import Header
from popsizer_tui.explorer.player import SPEEDS, Player
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.explorer.watching import WatchingScreen
from popsizer_tui.screens.notice import Notice


class ExplorerScreen(WatchingScreen):
    app: Popsizer
    HELP = guide.INTRODUCTION
    GLOSSARY = guide.GLOSSARY
    BINDINGS: ClassVar[list[BindingType]] = list(keys.BINDINGS)

    def __init__(
        self, session: Session, workers: WorkerOptions | None = None, watch_only: bool = False
    ) -> None:
        """With `watch_only`, the session can be followed and rewound, but not run or swapped."""
        super().__init__(Player(session.sizing(), workers or WorkerOptions(), watch_only))
        self.dashboard.standing.guaranteed = session.state.guaranteed
        self._cold = not session.has_file and not session.job.subject.users_code
        self._reported: Exception | None = None
        self._offered: dict[str, bool] = {}

    def on_mount(self) -> None:
        self.app.players.append(self.player)

    def on_unmount(self) -> None:
        if self.app.is_running:
            self.app.players.remove(self.player)
            threading.Thread(target=self.player.close).start()
        elif not self.app.hung_up:
            self.player.stop()

    def _possible(self) -> dict[str, bool]:
        """Whether each action, or control of the player, would do something now."""
        player, snapshot = self.player, self.player.snapshot
        job = snapshot.history.job
        rewound, own = player.cursor is not None, not player.watch_only
        entering = job.subject.manual and player.may_steer
        return {
            "play": not player.playing and player.can_advance,
            "replay": not (player.playing or player.can_advance) and snapshot.runs > 0,
            "pause": player.playing,
            **dict.fromkeys(("step", "next_milestone", "to_the_end"), player.can_advance),
            **dict.fromkeys(("back", "previous_milestone", "go_to"), player.run > 0),
            **dict.fromkeys(("leap", "ask_for_run"), snapshot.runs > 0),
            "newest": rewound,
            "faster": player.pace != SPEEDS[-1] and player.can_advance,
            "slower": player.pace != SPEEDS[0] and player.can_advance,
            "enter": entering and not (rewound or snapshot.finished),
            "undo": entering and snapshot.runs > 0,
            "certify": player.may_steer and job.goal.method != "certified",
            "adjust": player.may_steer,
            "detach": player.can_run and snapshot.path is not None,
            "take_over": snapshot.following and own,
            "show_error": snapshot.error is not None,
            **dict.fromkeys(("plot", "maximise"), self.moment is not None),
            "restore": self.dashboard.maximised is not None,
            "scroll_bars": self.dashboard.bars.overflows,
            **dict.fromkeys(("new", "browse"), own),
            "visit": own and self.moment is not None,
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self._possible().get(str(parameters[0]) if action == "control" else action, True)

    def offer_keys(self) -> None:
        if (offered := self._possible()) != self._offered:
            self._offered = offered
            self.refresh_bindings()

    def narrate(self, moment: Moment, snapshot: Snapshot) -> tuple[str, str]:
        text, tone = super().narrate(moment, snapshot)
        frame, possible = moment.frame, self._possible()
        if snapshot.error and self.player.cursor is None:
            return f"Paused: {one_line(str(snapshot.error), 150)} (! shows it all)", "bold error"
        if possible["enter"] and frame.next_size:
            return (
                f"{text} Run your GA at size {frame.next_size:,}: y if it succeeds, x if not.",
                tone,
            )
        if frame.run == 0 and possible["play"]:
            return f"{text} Press space to play, → for one run, l for lessons or ? for help.", tone
        if frame.verdict and snapshot.result:
            text = " ".join([text, *snapshot.result.notes])
        if frame.verdict and possible["certify"] and frame.interval[0] <= frame.job.goal.max_size:
            return f"{text} Press c to carry on to a guaranteed answer.", tone
        if frame.verdict and possible["adjust"]:
            return f"{text} Press a to carry on with another goal.", tone
        return text, tone

    def react(self, snapshot: Snapshot) -> None:
        player = self.player
        self.dashboard.standing.runs_at_once = player.workers.count_for(player.session.job.subject)
        self.offer_keys()
        if self._cold and self.moment:
            self._cold = False
            player.engine.warm_up()
        if snapshot.error and not isinstance(snapshot.error, PopsizerError):
            raise snapshot.error
        if snapshot.error is not self._reported and self.is_active:
            self._reported = snapshot.error
            self.action_show_error()
        if player.unapproved and self.is_active:
            self._ask_for_approval()
        if player.detach_wanted and player.session.is_writer and player.engine.driver.ready:
            self.app.exit(player)

    def _ask_for_approval(self) -> None:
        player = self.player
        running, player.unapproved = player.unapproved, None

        def answered(agreed: bool | None) -> None:
            if agreed and running:
                player.engine.approve()
                running()

        warning = guide.about_to_run(player.session.job.subject)
        self.app.push_screen(Notice("Run this session's code?", warning, "run it"), answered)

    def action_show_error(self) -> None:
        player = self.player
        if (error := player.snapshot.error) is None:
            return
        player.detach_wanted = False
        changed = isinstance(error, SubjectChanged)

        def answered(accepted: bool | None) -> None:
            if accepted:
                if changed:
                    player.engine.accept_changes()
                self.action_control("play")

        title = "The subject has changed" if changed else "Paused by an error"
        offer = "mix the runs" if changed else "try again" * player.can_run
        self.app.push_screen(Notice(title, str(error), offer), answered)

    def action_control(self, name: str, *arguments: Any) -> None:
        getattr(self.player, name)(*arguments)
        self.hurry()

    def action_newest(self) -> None:
        self.action_control("go_to", self.player.snapshot.runs)

    def on_header_jump(self, jump: Header.Jump) -> None:
        self.action_control("go_to", jump.run)

    def action_plot(self, number: int) -> None:
        self.dashboard.choose_plot(self.dashboard.numbered[number - 1])
        self.hurry()

    def action_maximise(self) -> None:
        dashboard = self.dashboard
        dashboard.maximise(None if dashboard.maximised else self.focused or dashboard.bars)
        self.hurry()

    def action_restore(self) -> None:
        self.action_maximise()

    def action_scroll_bars(self, rows: int) -> None:
        self.dashboard.bars.move(rows)

    def action_next_interval(self) -> None:
        names = list(INTERVALS)
        self.look(interval=names[(names.index(self.dashboard.lens.interval) + 1) % len(names)])

    def action_zoom(self) -> None:
        self.look(zoomed=not self.dashboard.lens.zoomed)

    def _then(self, control: str, answer: object) -> None:
        if answer is not None:
            self.action_control(control, answer)

    def action_ask_for_run(self) -> None:
        from popsizer_tui.explorer.prompts import ask_for_run

        self.app.push_screen(ask_for_run(self.player.snapshot.runs), partial(self._then, "go_to"))

    def action_adjust(self) -> None:
        from popsizer_tui.explorer.prompts import ask_for_changes

        form = ask_for_changes(self.player.session.job)
        self.app.push_screen(form, partial(self._then, "carry_on"))

    def action_new(self) -> None:
        from popsizer_tui.screens.new_job import NewJob

        self.app.push_screen(NewJob(self.player.session, self.player.options), self._swap)

    def action_browse(self) -> None:
        from popsizer_tui.screens.browser import Browser

        def opened(session: Session | None) -> None:
            self._swap((session, self.player.options) if session else None)

        self.app.push_screen(Browser(self.player.session), opened)

    async def action_visit(self, place: str) -> None:
        opener = await asyncio.to_thread(resolve_name, keys.ELSEWHERE[place])
        if self.is_active:
            opener(self)

    def make_room(self) -> None:
        """For a screen that runs GAs of its own, which may not be safe beside this job's."""
        if self.player.snapshot.playing:
            self.notify("The job is paused. When you are back, space plays on.")
        self.player.pause()

    def _swap(self, chosen: tuple[Session, WorkerOptions] | None) -> None:
        if chosen and self.app.screen_stack:  # the form's answer may come after a quit
            if self.player.snapshot.playing:
                self.notify("The job that was running is paused and saved: o opens it again.")
            self.app.switch_screen(ExplorerScreen(*chosen))
