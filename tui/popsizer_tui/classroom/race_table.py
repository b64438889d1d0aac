"""A race's table: each method's answer, what it has proven, and its runs."""

import math
from collections.abc import Sequence

from popsizer.chart import round_up
from popsizer.classroom.race import Race
from popsizer.job.methods import METHODS
from popsizer.session.timeline import Frame
from popsizer_tui.classroom.race_charts import MARKERS, TONES
from popsizer_tui.classroom.tally_words import true_size_words
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.lines import Drawing, Line, Piece, pointer
from popsizer_tui.widgets.wording import has_guess, proven_sizes

TICK_BOX_END = 6  # the column
NAME_WIDTH = 4 + max(len(entry.title) for entry in METHODS.values())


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


def race_table(
    race: Race, moments: Sequence[Moment], chosen: str | None, width: int, height: int
) -> Drawing:
    """Every method has a row, so that one that is out of the race can be put back in."""
    frames = {moment.frame.job.goal.method: moment.frame for moment in moments}
    answers = {method: outcome(race, frame) for method, frame in frames.items()}
    proven = {method: proven_sizes(frame) for method, frame in frames.items()}
    # The least widths keep the columns still as the figures change.
    answer_width = max(12, *(len(text) for text, _ in answers.values())) + 2
    proven_width = max(11, *map(len, proven.values())) + 2
    name_end = TICK_BOX_END + NAME_WIDTH
    room = width - name_end - answer_width - proven_width - 7
    longest = round_up(max(100, *(frame.run for frame in frames.values())))
    heading = f"{'':{name_end}}{'answer':{answer_width}}{'proven':{proven_width}}  runs"
    rows: list[Line] = [[(heading, "muted")]]
    for method, entry in METHODS.items():
        name, tone = f"{MARKERS[method]} {entry.title}".ljust(NAME_WIDTH), TONES[method]
        row = [(f"[ ] {name}not in this race", "muted")]
        if frame := frames.get(method):
            row = [
                ("[x] ", "muted"),
                (name, f"bold {tone}"),
                (answers[method][0].ljust(answer_width), answers[method][1]),
                (f"{proven[method]:{proven_width}}{frame.run:>6,} ", ""),
                ("▆" * math.ceil(room * frame.run / longest), tone),
            ]
        rows.append([pointer(method == chosen), *row])
    return f"Methods · {true_size_words(race.true_size)}" if race.is_simulated else "Methods", rows
