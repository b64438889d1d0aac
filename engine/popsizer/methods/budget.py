"""How a sizing ends when its budget or its `max_runs` is spent, whatever the method."""

import math

from popsizer.job.budget import Budget
from popsizer.job.goal import Goal, Tolerance
from popsizer.job.methods import DEFAULT_METHOD, METHODS
from popsizer.methods.base import Verdict
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.wording import confidence_words
from popsizer.text import size_range

MARGIN = 1.5  # A run may cost more than expected, so this many must still fit in the budget.


def limit_reached(goal: Goal, knowledge: Knowledge, next_size: int) -> Verdict | None:
    """The verdict if there is no room for a run at `next_size`."""
    spent, budget = knowledge.spent, goal.budget
    if budget and budget.unit == "evaluations" and spent.runs and not spent.counted_sizes:
        message = (
            "The GA reports no evaluations, so a budget of them cannot be kept. Resume with a "
            "`budget` in runs or time, like `budget=300runs`."
        )
        return Verdict("undecided", None, message)
    if budget and spent.runs_left(budget, next_size) < (1 if budget.unit == "runs" else MARGIN):
        return _budget_spent(goal, budget, knowledge)
    if spent.runs < goal.max_runs:
        return None
    other = "a wider `tolerance`" if METHODS[goal.method].proves else f'`method="{DEFAULT_METHOD}"`'
    return Verdict(
        "undecided",
        None,
        f"The limit of {goal.max_runs:,} runs is reached, and the method has no answer. "
        f"Resume with a higher `max_runs` or {other}.",
    )


def _budget_spent(goal: Goal, budget: Budget, knowledge: Knowledge) -> Verdict:
    low, high = interval = knowledge.interval()
    opening = f"The budget of {budget} is spent"
    advice = "resume with a larger `budget`, which counts what the session has spent already."
    if high is None:
        message = f"{opening}, and no size is proven to reach the target yet. To go on, {advice}"
        return Verdict("undecided", None, message)
    # The harmonic mean is the same share away from both ends, but the answer must be likely too.
    lower, upper = knowledge.fit.quantiles([0.25, 0.75])
    size = min(max(goal.nearest_size(2 * low * high / (low + high)), lower), upper)
    share = max((size - low) / low, (high - size) / high)
    reached = Tolerance(math.ceil(1000 * share - 1e-9) / 10, relative=True)
    return Verdict(
        "found",
        size,
        f"{opening}. {confidence_words(goal.delta)}, n* is {size_range(interval)}, "
        f"so {size:,} is within {reached} of it. To narrow that, {advice}",
        tolerance=reached,
    )
