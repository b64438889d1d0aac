"""A moment's figures in words that need no paper."""

from popsizer.session.timeline import Frame
from popsizer.text import counted, duration


def range_words(sizes: tuple[int, int | None], smallest: int = 1) -> str:
    low, high = sizes
    if high is None:
        return f"at least {low:,}" if low > smallest else "nothing yet"
    if low == high:
        return f"{low:,}"
    return f"{low:,} to {high:,}" if low > smallest else f"at most {high:,}"


def proven_sizes(frame: Frame) -> str:
    return range_words(frame.interval, frame.job.goal.sizes[0])


def likely_sizes(frame: Frame) -> str:
    return range_words(frame.likely, 0) if frame.likely else "no guess yet"


def work_left(frame: Frame) -> str:
    """Empty where the method cannot tell."""
    if frame.runs_left is None or (frame.proves and frame.likely is None):
        return ""
    wait = "" if frame.seconds_left is None else f" ({duration(frame.seconds_left)})"
    return f"about {counted(frame.runs_left, 'run')}{wait} left"
