"""The explorer's keys for the classroom. Esc comes back from each."""

from typing import Any

from popsizer.classroom.fitted import session_at
from popsizer.classroom.race import Race, options_for_all
from popsizer.errors import PopsizerError
from popsizer.job.methods import METHODS
from popsizer.naming import as_fields
from popsizer_tui.classroom.picker import LessonPicker
from popsizer_tui.classroom.race import RaceScreen
from popsizer_tui.classroom.repeat import RepeatScreen
from popsizer_tui.classroom.what_if import WhatIf
from popsizer_tui.explorer.screen import ExplorerScreen
from popsizer_tui.explorer.viewer import Parent


def open_lessons(explorer: ExplorerScreen) -> None:
    explorer.player.step_aside()
    explorer.app.push_screen(LessonPicker())


def open_race(explorer: ExplorerScreen) -> None:
    player = explorer.player
    if explorer.moment is None:
        return
    if player.session.needs_approval:
        player.when_approved(lambda: open_race(explorer))
        return
    job = explorer.moment.frame.job
    try:
        if job.subject.manual:
            raise PopsizerError("A race needs a subject that runs by itself.")
        truth = explorer.moment.truth
        estimate = (truth and truth.size) or explorer.moment.frame.estimate
        race = Race(job, list(METHODS), options_for_all(job.goal, estimate), player.workers)
    except PopsizerError as error:
        explorer.notify(as_fields(str(error)), severity="error", markup=False)
        return
    explorer.make_room()
    explorer.app.push_screen(RaceScreen(race))


def open_repeat(explorer: ExplorerScreen) -> None:
    snapshot = explorer.player.snapshot
    explorer.player.step_aside()
    explorer.app.push_screen(RepeatScreen(session_at(snapshot.history, snapshot.runs)))


def open_what_if(explorer: ExplorerScreen) -> None:
    player = explorer.player
    if explorer.moment is None:
        return
    frame = explorer.moment.frame
    is_rewound = player.cursor is not None
    explorer.make_room()

    def fork(changes: dict[str, Any] | None) -> None:
        if changes is None:
            return
        try:
            session = player.session.fork(frame.run, **changes)
        except PopsizerError as error:
            explorer.notify(as_fields(str(error)), severity="error", markup=False)
        else:
            snapshot = player.snapshot
            parent = Parent(snapshot.history.up_to(snapshot.runs), frame.run)
            explorer.app.push_screen(ExplorerScreen(session, player.options, parent=parent))

    explorer.app.push_screen(WhatIf(frame, is_rewound), fork)
