"""The standings of a race: one row for each method."""

from collections.abc import Sequence

from popsizer.chart import round_up
from popsizer.classroom.race import Race
from popsizer.job.methods import METHODS
from popsizer.session.timeline import Frame
from popsizer.text import size_range
from popsizer_tui.classroom.charts import method_key
from popsizer_tui.widgets.canvas import Canvas, Line, Piece, line_width

HEADINGS = ("method", "runs", "n* is", "answer")
GAP = 2


def outcome(race: Race, frame: Frame) -> Piece:
    """The guess so far, or the conclusion and whether it is right."""
    verdict = frame.verdict
    if verdict is None:
        return f"about {frame.estimate:,}", "muted"
    words = f"{verdict.size:,}" if verdict.size else verdict.status.replace("_", " ")
    right = race.judge(verdict.status, verdict.size)
    if right is None:
        return words, "bold" if verdict.size else "bold accent"
    return (f"{words} ✓ right", "bold success") if right else (f"{words} ✗ wrong", "bold error")


class Lanes(Canvas):
    DEFAULT_CLASSES = "panel"

    def __init__(self) -> None:
        super().__init__()
        self._race: Race | None = None
        self._frames: Sequence[Frame] = ()

    def show(self, race: Race, frames: Sequence[Frame]) -> None:
        self._race, self._frames = race, frames
        self.styles.height = len(frames) + 3
        self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if (race := self._race) is None:
            return ()
        truth = f"{race.true_size:,}" if race.true_size else "above the ceiling"
        self.set_title("Standings" + f" · the true n* is {truth}" * race.is_simulated)
        rows = [[(heading, "bold muted") for heading in HEADINGS]]
        rows += [self._cells(race, frame) for frame in self._frames]
        # The least widths keep the columns still as the figures change.
        widths = [
            max(least, *(len(text) for text, _ in column))
            for least, column in zip((0, 6, 12, 11), zip(*rows, strict=True), strict=True)
        ]
        lines = []
        for row, frame in zip(rows, [None, *self._frames], strict=True):
            line = [
                ((text.rjust(room) if place == 1 else text.ljust(room)) + " " * GAP, tone)
                for place, ((text, tone), room) in enumerate(zip(row, widths, strict=True))
            ]
            lines.append([*line, *self._track(frame, width - line_width(line))])
        return lines

    def _cells(self, race: Race, frame: Frame) -> list[Piece]:
        method = frame.job.goal.method
        digit, tone = method_key(method)
        return [
            (f"{digit} {METHODS[method].title}", f"bold {tone}"),
            (f"{frame.run:,}", ""),
            (size_range(frame.interval), ""),
            outcome(race, frame),
        ]

    def _track(self, frame: Frame | None, width: int) -> Line:
        if frame is None or width < 2:
            return ()
        longest = round_up(max(100, *(each.run for each in self._frames)))
        done = "━" * round((width - 1) * frame.run / longest)
        return [(done + ("■" if frame.verdict else "▶"), method_key(frame.job.goal.method)[1])]
