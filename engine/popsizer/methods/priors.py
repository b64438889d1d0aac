"""What the paper's methods believe about a success rate: before any run, and after some."""

lazy from scipy.special.cython_special import betainc

from popsizer.job.goal import Goal


def prior_rate(goal: Goal, size: float) -> float:
    """The prior curve: the goal's logistic, or else a line from (0, 0) to (N, 1)."""
    if size == 0:
        return 0.0
    return goal.prior.rate(size) if goal.prior else size / goal.max_size


def chance_below(target: float, successes: float, failures: float) -> float:
    """P(p < target) under the Beta(τ⁺ + 1, τ⁻ + 1) posterior of Eq. 11."""
    # The scalar form skips numpy's cost for each call.
    return float(betainc["double"](successes + 1.0, failures + 1.0, target))
