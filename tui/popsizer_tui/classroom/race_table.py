"""A race's table: each method's answer, what it has proven, and its runs."""

import math
from collections.abc import Sequence

from popsizer.chart import round_up
from popsizer.classroom.race import Race
from popsizer.job.methods import METHODS
from popsizer.session.timeline import Frame
from popsizer_tui.classroom.race_charts import MARKERS, TONES
from popsizer_tui.classroom.rows import RowsPanel
from popsizer_tui.classroom.tally_words import true_size_words
from popsizer_tui.widgets.lines import Line, Piece
from popsizer_tui.widgets.wording import has_guess, proven_sizes

TICK_BOX_WIDTH = 4
NAME_WIDTH = 2 + max(len(entry.title) for entry in METHODS.values())


def outcome(race: Race, frame: Frame) -> Piece:
    """The guess so far, or the conclusion and whether it is right."""
    verdict = frame.verdict
    if verdict is None:
        return f"about {frame.estimate:,}" if has_guess(frame) else "no guess yet", "muted"
    words = f"{verdict.size:,}" if verdict.size else "none"
    reached = str(verdict.tolerance) if verdict.tolerance else None
    right = race.judge(verdict.status, verdict.size, reached)
    if right is None:
        return words, "bold" if verdict.size else "bold accent"
    return (f"{words} ✓ right", "bold success") if right else (f"{words} ✗ wrong", "bold error")


class RaceTable(RowsPanel):
    """Every method has a row, so that one that is out of the race can be put back in."""

    headings = 1

    def __init__(self) -> None:
        super().__init__()
        self._race: Race | None = None
        self._frames: dict[str, Frame] = {}

    def show(self, race: Race, frames: Sequence[Frame]) -> None:
        self._race, self._frames = race, {frame.job.goal.method: frame for frame in frames}
        self.redraw()

    def rows(self, width: int) -> Sequence[Line]:
        if (race := self._race) is None:
            return ()
        self.set_title(
            f"Methods · {true_size_words(race.true_size)}" if race.is_simulated else "Methods"
        )
        answers = {method: outcome(race, frame) for method, frame in self._frames.items()}
        proven = {method: proven_sizes(frame) for method, frame in self._frames.items()}
        # The least widths keep the columns still as the figures change.
        answer_width = max(12, *(len(text) for text, _ in answers.values())) + 2
        proven_width = max(11, *map(len, proven.values())) + 2
        name_width = TICK_BOX_WIDTH + NAME_WIDTH + 2
        room = width - name_width - answer_width - proven_width - 8
        longest = round_up(max(100, *(frame.run for frame in self._frames.values())))
        heading = f"{'':{name_width}}{'answer':{answer_width}}{'proven':{proven_width}}  runs"
        rows: list[Line] = [[(heading, "muted")]]
        for method, entry in METHODS.items():
            name = f"{MARKERS[method]} {entry.title}".ljust(NAME_WIDTH + 2)
            if (frame := self._frames.get(method)) is None:
                rows.append([(f"[ ] {name}not in this race", "muted")])
                continue
            answer, tone = answers[method]
            bar = "▆" * math.ceil(room * frame.run / longest)
            rows.append(
                [
                    ("[x] ", "muted"),
                    (name, f"bold {TONES[method]}"),
                    (answer.ljust(answer_width), tone),
                    (f"{proven[method]:{proven_width}}{frame.run:>6,} ", ""),
                    (bar, TONES[method]),
                ]
            )
        return rows
