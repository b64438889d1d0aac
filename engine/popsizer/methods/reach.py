"""How large a population may be tried. Large ones are expensive, so failures must earn them."""

from popsizer.job.goal import Goal
from popsizer.methods import METHODS
from popsizer.methods.knowledge import Knowledge

FIRST_SIZE = 16  # many GAs crash on tiny populations
REACH = 4


def largest_safe_size(goal: Goal, knowledge: Knowledge) -> int:
    """The largest allowed size that the outcomes so far justify, also for runs done ahead."""
    if goal.prior or METHODS[goal.method].needs_max_size:
        return goal.sizes[-1]
    reach = REACH * knowledge.largest_failed // goal.size_step * goal.size_step
    return max(goal.nearest_size(FIRST_SIZE), min(reach, goal.sizes[-1]))
