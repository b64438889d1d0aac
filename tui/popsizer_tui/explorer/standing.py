"""Where the sizing stands: the answer so far, and how near the method is to deciding."""

from collections.abc import Iterator, Sequence
from itertools import islice

from popsizer.methods.view import Gauge
from popsizer.session.timeline import Frame
from popsizer.text import counted, duration, size_range
from popsizer_tui.explorer.viewer import Moment
from popsizer_tui.widgets.canvas import Canvas
from popsizer_tui.widgets.lines import Line, Piece, first_that_fits

NARROW = 30  # columns
SHORT = 6  # rows, in which the latest runs would only crowd the rest


def meter(gauge: Gauge, width: int) -> Line:
    """A bar filled up to the value, with a stroke at each threshold."""

    def column(value: float) -> int:
        return min(max(round(value / gauge.top * (width - 1)), 0), width - 1)

    filled = column(gauge.value) + (gauge.value > 0)
    cells = ["■"] * filled + ["·"] * (width - filled)
    for threshold in (gauge.threshold, gauge.low_threshold):
        if threshold is not None:
            cells[column(threshold)] = "┃"
    tone = "success" if gauge.value >= gauge.threshold else "primary"
    return [("".join(cells[:filled]), tone), ("".join(cells[filled:]), "muted")]


class Standing(Canvas):
    """Its lines come in order of need, and those that don't fit are left out."""

    DEFAULT_CLASSES = "panel"
    can_focus = True

    def __init__(self) -> None:
        super().__init__()
        self.moment: Moment | None = None
        self.runs_at_once = 1
        self.guaranteed = True

    def show(self, moment: Moment) -> int:
        self.moment = moment
        return self.redraw()

    def draw(self, width: int, height: int) -> Sequence[Line]:
        if self.moment is None:
            self.set_title("Best guess")
            return ()
        frame = self.moment.frame
        self.set_title(_headline(frame))
        self.footnote(self._work_left(frame, width - 4))
        return list(islice(self._lines(self.moment, width, height), height))

    def _fitting(self, width: int, *choices: Line) -> Line:
        return first_that_fits(width, map(self.spelled, choices))

    def _work_left(self, frame: Frame, width: int) -> Line:
        if frame.runs_left is None:
            return ()
        seconds = frame.seconds_left
        wait = "" if seconds is None else f", {duration(seconds / self.runs_at_once)}"
        runs = f"{frame.runs_left:,}"
        texts = (f"about {runs} runs{wait} left", f"~{runs} runs{wait} left", f"~{runs} left")
        return self._fitting(width, *([(text, "")] for text in texts))

    def _lines(self, moment: Moment, width: int, height: int) -> Iterator[Line]:
        frame = moment.frame
        yield self._interval(frame, width)
        for gauge in frame.gauges:
            yield from self._gauge(frame, gauge, width)
        if frame.view.bracket and frame.job.goal.method != "certified":
            yield self._fitting(width, _labelled("Bracket", size_range(frame.view.bracket)))
        if moment.truth:
            size = moment.truth.size
            yield self._fitting(
                width, _labelled("True n*", f"{size:,}" if size else "out of range")
            )
        if moment.milestones and not (frame.view.decisions and height <= SHORT):
            count = counted(len(moment.milestones), frame.milestone_name)
            latest = f"{count}, the last at run {moment.milestones[-1]:,}"
            yield self._fitting(width, [(latest, "muted")], [(count, "muted")])
        for decision in frame.view.decisions[::-1][:height]:
            briefer = (decision, decision.partition(" (")[0], decision.partition(": ")[2])
            yield self._fitting(width, *([(text, "")] for text in briefer))
        if not frame.view.decisions and height > SHORT:
            yield from self._latest_runs(moment, width, height)

    def _interval(self, frame: Frame, width: int) -> Line:
        sizes: Piece = (size_range(frame.interval), "bold primary")
        sure = f"{100 * (1 - frame.job.goal.delta):g}%"
        holds = self.guaranteed and not (frame.verdict and frame.verdict.voids_interval)
        promise = f", with {sure} confidence" if holds else ", with no guarantee"
        brief = f" ({sure})" if holds else " (unproven)"
        # The paper's methods answer well before the runs prove as much.
        apart = holds and frame.job.goal.method != "certified"
        proven = [("Proven so far: n* is ", ""), sizes], [("Proven: n* ", ""), sizes]
        return self._fitting(
            width,
            *([*words, (brief, "muted")] for words in proven if apart),
            [("n* is ", ""), sizes, (promise, "muted")],
            [("n* is ", ""), sizes, (brief, "muted")],
            [("n* ", ""), sizes],
            [sizes],
        )

    def _gauge(self, frame: Frame, gauge: Gauge, width: int) -> Iterator[Line]:
        brief = gauge.text.replace("evidence ", "")
        yield self._fitting(
            width,
            *[_labelled(f"{gauge.name[0].upper()}{gauge.name[1:]},", gauge.text)]
            * (width > NARROW),
            [(gauge.text, "")],
            [(brief, "")],
            [(brief.partition(",")[0][:width], "")],
        )
        yield meter(gauge, width)

    def _latest_runs(self, moment: Moment, width: int, height: int) -> Iterator[Line]:
        milestones = set(moment.milestones[-height:])
        for number in range(moment.frame.run, 0, -1):
            run = moment.runs[number - 1]
            text = f"Run {number:,}: n={run.size:,} {'succeeded' if run.success else 'failed'}"
            cost = "" if run.evaluations is None else f", {run.evaluations:,} evaluations"
            mark = f", {moment.frame.milestone_name}" * (number in milestones)
            tone = "accent" if mark else "muted"
            yield self._fitting(width, *([(text + more, tone)] for more in (cost + mark, mark, "")))


def _labelled(label: str, text: str) -> Line:
    return [(f"{label} ", "muted"), (text, "")]


def _headline(frame: Frame) -> str:
    if frame.verdict is None:
        return f"Best guess: {frame.estimate:,}"
    if frame.verdict.size is not None:
        return f"Answer: {frame.verdict.size:,}"
    status = frame.verdict.status.replace("_", " ").capitalize()
    ruled_out = frame.estimate < frame.interval[0] and not frame.verdict.voids_interval
    return status if ruled_out else f"{status}: ~{frame.estimate:,}"
