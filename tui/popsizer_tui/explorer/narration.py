"""The sentence under the panels: what has happened, and what the user can do about it."""

from collections.abc import Mapping

from popsizer.outcome import Bar
from popsizer.session.timeline import Frame
from popsizer.stats.intervals import INTERVALS
from popsizer.text import counted, one_line
from popsizer_tui.explorer.charts import Lens, bar_interval
from popsizer_tui.explorer.fork import fork_effect
from popsizer_tui.explorer.player import Player
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.lines import Piece, percent


def narration(moment: Moment, lens: Lens, player: Player, possible: Mapping[str, bool]) -> Piece:
    """`possible` tells which of the explorer's actions would do something now."""
    frame, snapshot = moment.frame, player.snapshot
    if bar := next((bar for bar in frame.bars if bar.size == lens.size), None):
        return _about(bar, lens.interval), "primary"
    if player.cursor is None:
        if snapshot.error:
            return f"Paused: {one_line(str(snapshot.error), 150)} (! shows it all)", "bold error"
        if delay := player.delay:
            return delay, "bold accent"
    if frame.verdict:
        notes = snapshot.result.notes if snapshot.result else ()
        parts = [frame.sentence, *notes, fork_effect(moment) or _way_on(moment, possible)]
        return " ".join(
            filter(None, parts)
        ), "bold success" if frame.verdict.size else "bold accent"
    text = frame.sentence if frame.run else _purpose(frame)
    if possible["enter"] and frame.next_size:
        text += f" Run your GA at size {frame.next_size:,}: y if it succeeds, x if not."
        if frame.last and frame.last.imported:
            text += " Or press a to name your GA, and popsizer runs it."
    elif possible["play"] and frame.run == 0:
        text += " Press space to play, → for one run, l for lessons or ? for help."
    elif possible["play"] and moment.parent and frame.run == moment.parent.forked_at:
        text += " Press space to see what the change does."
    return text, "accent" if frame.is_milestone else ""


def _purpose(frame: Frame) -> str:
    subject = "simulated GA" if frame.job.subject.curve else "GA"
    return (
        f"popsizer finds the smallest population size at which this {subject} succeeds in "
        f"{percent(frame.job.goal.target)} of its runs, by trying one size after another."
    )


def _way_on(moment: Moment, possible: Mapping[str, bool]) -> str:
    frame = moment.frame
    if possible["certify"] and moment.guaranteed and frame.interval[0] <= frame.job.goal.max_size:
        return "Press c to carry on to a guaranteed answer."
    return "Press a to carry on with another goal." if possible["adjust"] else ""


def _about(bar: Bar, interval: str) -> str:
    if not bar.runs:
        return f"Size {bar.size:,} has had no runs yet. Esc lets go of it."
    low, high = bar_interval(bar.successes, bar.runs, interval)
    return (
        f"Size {bar.size:,}: {bar.successes:,} of {counted(bar.runs, 'run')} succeeded, a rate of "
        f"{bar.successes / bar.runs:.2f}. Its true rate is probably {low:.2f} to {high:.2f} "
        f"({INTERVALS[interval].title} interval). Enter goes to its last run."
    )
