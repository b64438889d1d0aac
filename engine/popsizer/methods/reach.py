"""Which sizes may be tried. Large populations are expensive and many GAs crash on tiny ones."""

from popsizer.job.goal import Goal
from popsizer.job.methods import METHODS
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.knowledge import Knowledge

FIRST_SIZE = 16
REACH = 4


def first_size(goal: Goal) -> int:
    return goal.nearest_size(goal.prior.size_at(goal.target) if goal.prior else FIRST_SIZE)


def size_in_reach(goal: Goal, largest_failed: int, factor: int = REACH) -> int:
    """The largest allowed size within `factor` of one that has failed; a prior lifts the limit."""
    if goal.prior or METHODS[goal.method].needs_max_size:
        return goal.sizes[-1]
    reach = factor * largest_failed // goal.size_step * goal.size_step
    return max(first_size(goal), min(reach, goal.sizes[-1]))


def largest_safe_size(goal: Goal, knowledge: Knowledge) -> int:
    """The largest size for a run done ahead: what the outcomes justify, or else the second."""
    second_size = size_in_reach(goal, first_size(goal), factor=2)
    return max(second_size, size_in_reach(goal, knowledge.largest_failed))


def smallest_safe_size(goal: Goal, counts: dict[int, tuple[int, int]]) -> int:
    """Under the first size, each halving must be earned by a size that looks nearly enough."""
    earned = [
        size / 2 if successes >= max(3, 0.75 * goal.target * (successes + failures)) else size
        for size, (successes, failures) in counts.items()
    ]
    smallest = min(FIRST_SIZE, first_size(goal), *earned)
    return goal.nearest_size(smallest // goal.size_step * goal.size_step)


def sizes_to_try(fit: Fit) -> range:
    """The sizes that are safe to run, and at which a run can still narrow the interval."""
    goal, (low, high) = fit.goal, fit.evidence.interval()
    last = max(high - goal.size_step, low) if high else goal.sizes[-1]
    failed = max((bar.size for bar in fit.bars if bar.failures), default=0)
    # Long strides save few runs, cost evaluations and jump over humps.
    has_succeeded = bool(fit.bars and fit.bars[-1].successes)
    reach = size_in_reach(goal, failed, REACH if has_succeeded else 2)
    least = min(max(low, smallest_safe_size(goal, fit.counts)), last)
    return range(least, max(min(last, reach), least) + 1, goal.size_step)
