"""The right answer on a known curve."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace

from popsizer.job import Goal, Tolerance

CONCLUSIONS = ("found", "out_of_range")  # the statuses that claim something about n*
MOST_PROBES = 100_000


def true_size(goal: Goal, rate: Callable[[int], float]) -> int | None:
    """n*: the smallest allowed size that reaches the target, or None if none does."""
    sizes = goal.sizes
    # A curve from a file may fall again, so it is walked from the left and not bisected whole.
    stride = len(sizes) // MOST_PROBES + 1
    for start in range(0, len(sizes), stride):
        stretch = sizes[start : start + stride]
        if rate(stretch[-1]) >= goal.target:
            return stretch[bisect_left(stretch, True, key=lambda n: rate(n) >= goal.target)]
    return None


def is_right(goal: Goal, truth: int | None, answer: int | None, reached: str | None = None) -> bool:
    """Whether `answer` is within the tolerance of n*. None stands for "above the ceiling".

    A sizing that ended at its budget claims only the tolerance that it `reached`.
    """
    if reached and reached != str(goal.tolerance):
        goal = replace(goal, tolerance=Tolerance(float(reached.rstrip("%")), reached.endswith("%")))
    if truth is None or answer is None:
        return truth == answer
    return abs(answer - truth) <= goal.slack(truth)
