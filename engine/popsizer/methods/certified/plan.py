"""What the certified method does next, and which sizes can share one answer."""

import math
from typing import Literal, NamedTuple

from popsizer.job.goal import Goal


class Step(NamedTuple):
    """Runs at one size, until the curve is fitted again."""

    size: int
    # It locates n*, proves this size too small or large enough, or looks for a missed good size.
    purpose: Literal["locate", "too small", "large enough", "check"]
    boldness: float = 1  # the share of the fit's bet that is made, in log-odds
    lacking: float = 0  # the log wealth that a low end needs, where that is known
    trusts_fit: bool = True  # False leaves the bet to the size's own runs


def highest_answer(goal: Goal, low: int) -> int:
    """The largest multiple of the size step that is within the tolerance of n* = `low`."""
    return low + int(goal.slack(low) // goal.size_step) * goal.size_step


def lowest_answer(goal: Goal, high: int) -> int:
    return high - int(goal.slack(high) // goal.size_step) * goal.size_step


def window_top(goal: Goal, low: int) -> int:
    """The largest n* that shares an answer with all those from `low` up to it."""
    answer, step = highest_answer(goal, low), goal.size_step
    if not goal.tolerance.relative:
        return highest_answer(goal, answer)
    top = max(int(answer / (1 - goal.tolerance.amount / 100)) // step, answer // step) * step + step
    while lowest_answer(goal, top) > answer:
        top -= step
    return top


def window_bottom(goal: Goal, high: int) -> int:
    """The smallest n* that shares an answer with all those from it up to `high`."""
    answer, step = lowest_answer(goal, high), goal.size_step
    if not goal.tolerance.relative:
        return lowest_answer(goal, answer)
    bottom = int(min(answer / (1 + goal.tolerance.amount / 100), answer - step)) // step * step
    while highest_answer(goal, bottom) < answer:
        bottom += step
    return bottom


def stride(size_step: int, spacing: float) -> int:
    """A power of two of size steps. Sizes on such a lattice recur, so runs done ahead get used."""
    return size_step << max(0, int(math.log2(max(spacing, 1) / size_step)))
