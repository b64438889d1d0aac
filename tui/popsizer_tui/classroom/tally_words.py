"""The figures of repeated sizings in words, for the screen and the command alike."""

import math

from popsizer.classroom.tally import Tally
from popsizer_tui.widgets.lines import percent


def true_size_words(true_size: int | None) -> str:
    if true_size is None:
        return "no allowed size reaches the target"
    return f"the true size n* is {true_size:,}"


def runs_words(tally: Tally) -> str:
    if (runs := tally.runs) is None:
        return ""
    # A sizing that ended undecided needed more runs than it had, so such figures get a "+".
    spent = (sizing.runs for sizing in tally.sizings if sizing.status == "undecided")
    cut = min(spent, default=math.inf)
    middle, p90, p99, most = (f"{n:,.0f}+" if n >= cut else f"{n:,.0f}" for n in runs[1:])
    mean = f"{runs.mean:,.0f}+" if cut < math.inf else f"{runs.mean:,.0f}"
    return f"median {middle}, mean {mean}; 90% within {p90}, 99% within {p99}, most {most}"


def answer_words(tally: Tally) -> str:
    if not tally.answers:
        return ""
    low, high = min(tally.answers), max(tally.answers)
    if low == high:
        return f"always {low:,}"
    return f"mean {tally.mean_answer:,.1f}, from {low:,} to {high:,}"


def unfinished_words(tally: Tally) -> str:
    return f"{tally.unfinished:,} undecided: neither right nor wrong" if tally.unfinished else ""


def error_words(tally: Tally) -> str:
    """The share of wrong answers, beside the share that the goal allows."""
    if tally.error_rate is None:
        return "no sizing has reached a conclusion"
    low, high = tally.error_interval
    return (
        f"{tally.wrong:,} of {tally.concluded:,} wrong: {tally.error_rate:.1%} "
        f"(95% interval {low:.1%} to {high:.1%}); {percent(tally.job.goal.delta)} allowed"
    )
