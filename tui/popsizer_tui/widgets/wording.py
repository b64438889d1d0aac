"""A moment's figures in words that need no paper."""

from popsizer.job import Goal
from popsizer.session.timeline import Frame
from popsizer.text import counted, duration
from popsizer_tui.widgets.lines import percent


def stop_words(goal: Goal) -> str:
    """When the search ends."""
    if goal.only_has_budget:
        return f"budget {goal.budget}"
    return f"to within {goal.tolerance}" + (f" or {goal.budget}" if goal.budget else "")


def goal_words(goal: Goal) -> list[str]:
    """The most important part first."""
    return [
        f"size for {percent(goal.target)} success",
        stop_words(goal),
        f"up to {goal.max_size:,}",
    ]


def range_words(sizes: tuple[int, int | None], smallest: int = 1) -> str:
    low, high = sizes
    if high is None:
        return f"at least {low:,}" if low > smallest else "nothing yet"
    if low == high:
        return f"{low:,}"
    return f"{low:,} to {high:,}" if low > smallest else f"at most {high:,}"


def proven_sizes(frame: Frame) -> str:
    words = range_words(frame.interval, frame.job.goal.sizes[0])
    return words.removesuffix(" yet") if frame.verdict else words


def likely_sizes(frame: Frame) -> str:
    if frame.likely:
        return range_words(frame.likely, 0)
    return "no guess" if frame.verdict else "no guess yet"


def has_guess(frame: Frame) -> bool:
    """Until a run has succeeded, the certified method's estimate is no more than a start."""
    return not frame.proves or frame.likely is not None


def work_left(frame: Frame) -> str:
    """Empty where the method cannot tell."""
    if frame.runs_left is None or not has_guess(frame):
        return ""
    wait = "" if frame.seconds_left is None else f" ({duration(frame.seconds_left)})"
    return f"about {counted(frame.runs_left, 'run')}{wait} left"
