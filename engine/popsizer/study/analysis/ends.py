"""The ends of a cell's interval for n*, and the sizes to measure on account of them."""

from collections.abc import Mapping

from popsizer.job import Goal
from popsizer.study.analysis.point import FEWEST_SUCCESSES, Point, points_of
from popsizer.study.run.work import CellState

# These methods claim an answer within the tolerance, and stop before the evidence can close in.
OWN_BRACKET = ("garl", "pb")
OWN_MARGIN = 2  # tolerances, as they miss by one too often to keep false winners rare


def ends_of(state: CellState) -> tuple[int, int | None] | None:
    """The smallest and the largest size that n* may be, if the sizing found an answer."""
    sizing, goal = state.sizing, state.cell.job.goal
    if sizing is None or sizing.size is None:
        return None
    low, high = sizing.interval
    if sizing.method in OWN_BRACKET:
        slack = OWN_MARGIN * goal.slack(sizing.size)
        inner_low = max(low, goal.nearest_size(sizing.size - slack))
        inner_high = min(high or goal.max_size, goal.nearest_size(sizing.size + slack))
        if inner_low <= inner_high:
            return inner_low, inner_high
    return low, high


def low_end_search(low: int, answer: int, goal: Goal, points: Mapping[int, Point]) -> list[int]:
    """The sizes to measure for the low end. The last stands for it.

    On a steep curve the low end may hardly ever succeed, which rules it out but leaves nothing to
    compare. Bisection then finds a size that does succeed and is still no larger than n*.
    """

    def too_small(size: int) -> bool:
        return points[size].rate_interval[1] < goal.target

    def barren(size: int) -> bool:
        return too_small(size) and points[size].successes < FEWEST_SUCCESSES

    tried, high = [low], answer
    if not (low < high and low in points and barren(low)) or too_small(high):
        return tried
    while low < (middle := goal.nearest_size((low + high) / 2)) < high:
        tried.append(middle)
        if middle not in points or (too_small(middle) and not barren(middle)):
            return tried
        low, high = (middle, high) if barren(middle) else (low, middle)
    return [*tried, high]


def sizes_to_compare(state: CellState) -> list[int]:
    """The answer and both ends. The low end is last, as only there a GA may be unable to run."""
    ends, answer = ends_of(state), state.sizing and state.sizing.size
    if not (ends and answer):
        return []
    lows = low_end_search(ends[0], answer, state.cell.job.goal, points_of(state.measured))
    return list(dict.fromkeys([answer, ends[1] or answer, *lows]))
