"""Where the sizing stands: the answer so far, and how near the method is to deciding."""

from collections.abc import Iterator, Sequence
from itertools import islice

from popsizer.methods.view import Gauge
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, first_that_fits, meter, percent
from popsizer_tui.widgets.wording import likely_sizes, proven_sizes, work_left


class AnswerPanel(Canvas):
    """Its lines come in order of need, and those that don't fit are left out."""

    DEFAULT_CLASSES = "panel"
    DEFAULT_CSS = "AnswerPanel { padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.moment: Moment | None = None

    def show(self, moment: Moment) -> int:
        if moment is self.moment:
            return 0
        self.moment = moment
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if self.moment is None:
            self.set_title("Best guess")
            return ()
        self.set_title(_headline(self.moment.frame))
        return list(islice(filter(None, self._lines(self.moment)), height))

    def _fitting(self, *choices: Line) -> Line:
        return first_that_fits(self.size.width, map(self.spelled, choices))

    def _text(self, *choices: str, tone: str = "") -> Line:
        return self._fitting(*([(text, tone)] for text in choices))

    def _range(self, label: str, sizes: str, tone: str, *notes: str) -> Line:
        line = [(f"{label} ", "muted"), (sizes, f"bold {tone}")]
        return self._fitting(*([*line, (note, "muted")] for note in notes), line, line[1:])

    def _lines(self, moment: Moment) -> Iterator[Line]:
        frame = moment.frame
        sure = percent(1 - frame.job.goal.delta)
        if not moment.guaranteed:
            yield self._range("Unproven", proven_sizes(frame), "primary", ", no guarantee")
        elif frame.interval == (frame.job.goal.sizes[0], None):
            yield self._range("Proven", proven_sizes(frame), "primary")
        else:
            yield self._range("Proven", proven_sizes(frame), "primary", f", {sure} sure")
        yield self._range("Likely", likely_sizes(frame), "secondary")
        if not frame.proves:
            yield from self._gauge(frame.gauges[0])
        if left := work_left(frame):
            yield self._text(left, left.replace("about ", "~"), f"~{frame.runs_left:,} runs left")
        if moment.truth:
            size = moment.truth.size
            yield self._range("True  ", f"{size:,}" if size else "out of range", "success")
        if moment.milestones:
            count = counted(len(moment.milestones), frame.milestone_name)
            latest = f"{count}, the last at run {moment.milestones[-1]:,}"
            yield self._text(latest, count, tone="muted")
        for decision in frame.view.decisions[::-1][: self.size.height]:
            yield self._text(decision[0].upper() + decision[1:], tone="muted")
        if not frame.view.decisions:
            yield from self._latest_runs(moment)

    def _gauge(self, gauge: Gauge) -> Iterator[Line]:
        is_chance = gauge.top == 1 and gauge.low_threshold is None and gauge.threshold < 1
        rule = f", stops past {percent(gauge.threshold)}" if is_chance else ""
        yield self._text(gauge.text + rule, gauge.text, gauge.text.partition(": ")[2])
        thresholds = (each / gauge.top for each in (gauge.threshold, gauge.low_threshold) if each)
        tone = "success" if gauge.value >= gauge.threshold else "primary"
        yield meter(gauge.value / gauge.top, self.size.width, tone, thresholds)

    def _latest_runs(self, moment: Moment) -> Iterator[Line]:
        latest = range(moment.frame.run, 0, -1)[: self.size.height]
        milestones = set(moment.milestones[-self.size.height :])
        for number in latest:
            run = moment.runs[number - 1]
            text = f"{number:,}: size {run.size:,} {'succeeded' if run.success else 'failed'}"
            mark = f", {moment.frame.milestone_name}" if number in milestones else ""
            yield self._text(f"Run {text}{mark}", text, tone="accent" if mark else "muted")


def _headline(frame: Frame) -> str:
    if frame.verdict is None:
        is_blind = frame.proves and frame.likely is None
        return "Best guess" if is_blind else f"Best guess: {frame.estimate:,}"
    if frame.verdict.size is not None:
        return f"Answer: {frame.verdict.size:,}"
    if frame.verdict.status == "out_of_range":
        return "No size found"
    return "Undecided" if frame.estimate < frame.interval[0] else f"Undecided: ~{frame.estimate:,}"
