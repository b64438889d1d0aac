"""A fork beside its parent: what was changed, and what that did."""

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Rule, round_up
from popsizer.session.records import Origin
from popsizer.session.timeline import Frame
from popsizer.text import counted
from popsizer_tui.explorer.charts import Lens
from popsizer_tui.explorer.viewer import Moment


def fork_plot(moment: Moment, lens: Lens) -> Chart:
    frame, parent = moment.frame, moment.parent
    assert parent, "only a fork has this panel"
    before = [(point.run, point.estimate) for point in parent.trace]
    after = [(point.run, point.estimate) for point in moment.trace]
    shared = [point for point in after if point[0] < parent.forked_at]
    own = shared[-1:] + after[len(shared) :]
    marks: list[Mark] = [
        Rule(f"forked at {parent.forked_at:,}", parent.forked_at, "muted", upright=True),
        Curve("parent", before, "primary"),
        Dots("", before[-1:], "bold primary", "■"),
        Curve("fork", own if frame.run > parent.forked_at else [], "accent"),
        Dots("", after[-1:], "bold accent", "◆"),
    ]
    sizes = [size for _, size in before + after]
    x = Axis(0, round_up(max(frame.run, parent.end.run, 10)), whole=True, label="run")
    y = Axis(min(sizes) / 1.2, max(sizes) * 1.2, log=True, whole=True)
    return Chart(marks, x, y, title="Best guess by run: this fork over its parent")


def _outcome(frame: Frame) -> str:
    runs = counted(frame.run, "run")
    if frame.verdict is None:
        return f"guess {frame.estimate:,} after {runs}"
    return (
        f"answer {frame.verdict.size:,} in {runs}" if frame.verdict.size else f"no answer in {runs}"
    )


def fork_summary(origin: Origin, moment: Moment | None) -> list[str]:
    """One line for the top of the screen, in wordings from the fullest to the briefest."""
    change = f"What if {origin.describe().replace('_', '-')}"
    since = f"{change}, from run {origin.run:,}"
    if moment is None or moment.parent is None:
        return [since, change]
    own, other = _outcome(moment.frame), _outcome(moment.parent.end)
    effect = f"{own}; parent: {other}"
    return [f"{since}: {effect}", f"{change}: {effect}", since, change]


def fork_effect(moment: Moment) -> str:
    """What the change did, once the fork has its verdict."""
    frame, parent = moment.frame, moment.parent
    if parent is None or frame.verdict is None:
        return ""
    end = parent.end
    if end.verdict is None:
        return f"The parent has no answer to compare with yet: it is at run {end.run:,}."
    if not (frame.verdict.size and end.verdict.size):
        return f"The fork gave {_outcome(frame)}, and its parent {_outcome(end)}."
    answer = f"moved the answer from {end.verdict.size:,} to {frame.verdict.size:,}"
    if frame.verdict.size == end.verdict.size:
        answer = f"left the answer at {end.verdict.size:,}"
    runs = counted(abs(frame.run - end.run), "run")
    cost = f"saved {runs}" if frame.run < end.run else f"cost {runs} more"
    return f"The change {answer}, and {'took as many runs' if frame.run == end.run else cost}."
