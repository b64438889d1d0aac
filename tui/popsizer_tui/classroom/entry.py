"""The explorer's keys for the classroom. Its job carries on, and Esc comes back from each."""

from typing import Any

from popsizer.classroom.fitted import session_at
from popsizer.classroom.race import Race, options_for_all
from popsizer.errors import PopsizerError
from popsizer.job.methods import METHODS
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.screens.notice import notify_error
lazy from popsizer_tui.classroom.picker import LessonPicker
lazy from popsizer_tui.classroom.race import RaceScreen
lazy from popsizer_tui.classroom.repeat import RepeatScreen
lazy from popsizer_tui.classroom.what_if import WhatIf


def open_lessons(explorer: ExplorerScreen, moment: Moment) -> None:
    explorer.app.push_screen(LessonPicker())


def open_race(explorer: ExplorerScreen, moment: Moment) -> None:
    job, workers = moment.frame.job, explorer.player.workers
    if job.subject.manual:
        raise PopsizerError("A race needs a GA that runs by itself.")
    estimate = (moment.truth and moment.truth.size) or moment.frame.estimate
    race = Race(job, list(METHODS), options_for_all(job.goal, estimate), workers)
    explorer.player.when_approved(lambda: explorer.app.push_screen(RaceScreen(race)))


def open_repeat(explorer: ExplorerScreen, moment: Moment) -> None:
    snapshot = explorer.player.snapshot
    explorer.app.push_screen(RepeatScreen(session_at(snapshot.history, snapshot.runs)))


def open_what_if(explorer: ExplorerScreen, moment: Moment) -> None:
    player, is_rewound = explorer.player, explorer.player.cursor is not None

    def fork(changes: dict[str, Any] | None) -> None:
        if changes is None:
            return
        try:
            session = player.session.fork(moment.frame.run, **changes)
        except PopsizerError as error:
            notify_error(explorer, error)
            return
        # The form hides the runs that are done while it is open, so they give no hindsight.
        session.state.guaranteed = player.session.state.guaranteed and not is_rewound
        explorer.app.push_screen(ExplorerScreen(session, player.options, parent=player))

    explorer.app.push_screen(WhatIf(moment.frame, is_rewound), fork)
