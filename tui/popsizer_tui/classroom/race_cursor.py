"""Stepping a race for its screen, a frame's worth at a time."""

import time

from popsizer.classroom.race import Race
from popsizer_tui.explorer.viewer import Moment, Viewer

FRAME_SECONDS = 0.15


class RaceCursor:
    """Steps a race as far as the screen wants to look. Only one thread may call it."""

    def __init__(self, race: Race) -> None:
        self.race = race
        self.length = 0  # the runs of the method that has had most
        self.is_over = False
        self._viewers: list[Viewer] = []

    def look(self, run: int) -> list[Moment]:
        """Each method after `run` runs, or after as many as a frame's time allows."""
        deadline = time.monotonic() + FRAME_SECONDS
        while self.length < run and not self.is_over and time.monotonic() < deadline:
            if self.race.step():
                self.length += 1
            else:
                self.is_over = True
        self._viewers = self._viewers or [Viewer(each.state.history) for each in self.race.sessions]
        return [
            viewer.moment(min(run, len(viewer.timeline.history.runs))) for viewer in self._viewers
        ]
