"""What follows from GARL's goal alone: its bars, and the predicted cost of a hand-over."""

import math
from bisect import bisect_left

from popsizer.job.goal import Goal
from popsizer.methods.bracket import Bracket
from popsizer.methods.priors import prior_rate


def grid(goal: Goal) -> tuple[int, ...]:
    """Eq. 7: the sizes of the bars, twice the tolerance apart, and the ceiling."""
    first, last = Bracket.whole(goal)
    step, tolerance = goal.size_step, goal.tolerance.amount
    # A pair's middle has to be an allowed size that is still within the tolerance of both ends.
    gap = 2 * tolerance if step == 1 else 2 * step * max(1, tolerance // step)
    places = range(math.ceil((last - first) / gap))
    return tuple(sorted({first + round(place * gap) for place in places} | {last}))


def handover_cost(goal: Goal, size: int, rate: float) -> float:
    """Eq. 16: the runs at the bar `size`, of true `rate`, until the bar on its left takes over.

    Infinite where the rate is not above the target, as the greedy bar then does not move left.
    """
    sizes = grid(goal)
    left = sizes[max(0, bisect_left(sizes, size) - 1)]
    if rate <= goal.target:
        return math.inf
    shortfall = max(0.0, goal.target - prior_rate(goal, left))
    return 3 * goal.prior_weight * shortfall / (rate - goal.target)
