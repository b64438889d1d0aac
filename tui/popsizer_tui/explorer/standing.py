"""Where the sizing stands: the answer so far, and how near the method is to deciding."""

from collections.abc import Iterator
from itertools import islice

from popsizer.methods.view import Gauge
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.lines import Drawing, Line, first_that_fits, line_width, meter, percent
from popsizer_tui.widgets.wording import has_guess, likely_sizes, proven_sizes, work_left


def standing(moment: Moment, width: int, height: int) -> Drawing:
    """The lines come in order of need, and those that don't fit are left out."""
    return _headline(moment.frame), list(islice(_lines(moment, width), height))


def _headline(frame: Frame) -> str:
    if frame.verdict is None:
        return f"Best guess: {frame.estimate:,}" if has_guess(frame) else "Best guess"
    if frame.verdict.size is not None:
        return f"Answer: {frame.verdict.size:,}"
    if frame.verdict.status == "out_of_range":
        return "No size found"
    return "Undecided" if frame.estimate < frame.interval[0] else f"Undecided: ~{frame.estimate:,}"


def _text(width: int, *choices: str, tone: str = "") -> Line:
    return [(first_that_fits(width, *choices), tone)]


def _sizes(width: int, label: str, sizes: str, tone: str, note: str = "") -> Line:
    """In a narrow panel the note is left out first, and then the label."""
    line = [(f"{label} ", "muted"), (sizes, f"bold {tone}"), (note, "muted")]
    return next((each for each in (line, line[:2], line[1:2]) if line_width(each) <= width), ())


def _lines(moment: Moment, width: int) -> Iterator[Line]:
    frame, goal = moment.frame, moment.frame.job.goal
    if moment.guaranteed:
        sure = (
            "" if frame.interval == (goal.sizes[0], None) else f", {percent(1 - goal.delta)} sure"
        )
        yield _sizes(width, "Proven", proven_sizes(frame), "primary", sure)
    else:
        yield _sizes(width, "Unproven", proven_sizes(frame), "primary", ", no guarantee")
    yield _sizes(width, "Likely", likely_sizes(frame), "secondary")
    if not frame.proves:
        yield from _gauge(frame.gauges[0], width)
    if left := work_left(frame):
        yield _text(width, left, left.replace("about ", "~"), f"~{frame.runs_left:,} runs left")
    if truth := moment.truth:
        size = f"{truth.size:,}" if truth.size else "out of range"
        yield _sizes(width, "True  ", size, "success", ", as simulated")
    if moment.milestones:
        count = counted(len(moment.milestones), frame.milestone_name)
        latest = f"{count}, the last at run {moment.milestones[-1]:,}"
        yield _text(width, latest, count, tone="muted")
    for decision in reversed(frame.view.decisions):
        if len(decision) <= width:
            yield [(decision[0].upper() + decision[1:], "muted")]
    if not frame.view.decisions:
        yield from _latest_runs(moment, width)


def _gauge(gauge: Gauge, width: int) -> Iterator[Line]:
    is_chance = gauge.top == 1 and gauge.low_threshold is None and gauge.threshold < 1
    rule = f", stops past {percent(gauge.threshold)}" if is_chance else ""
    yield _text(width, gauge.text + rule, gauge.text, gauge.text.partition(": ")[2])
    thresholds = (each / gauge.top for each in (gauge.threshold, gauge.low_threshold) if each)
    tone = "success" if gauge.value >= gauge.threshold else "primary"
    yield meter(gauge.value / gauge.top, width, tone, thresholds)


def _latest_runs(moment: Moment, width: int) -> Iterator[Line]:
    prefix = "Run " if width >= 34 else ""
    for number in range(moment.frame.run, 0, -1):
        run = moment.runs[number - 1]
        text = f"{prefix}{number:,}: size {run.size:,} {'succeeded' if run.success else 'failed'}"
        mark = f", {moment.frame.milestone_name}" if number in moment.milestones else ""
        yield _text(width, text + mark, text, tone="accent" if mark else "muted")
