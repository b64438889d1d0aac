"""How much of the fit's forecast a run bets. Any choice keeps the guarantee; it sets only the cost.

Lost bets must be won back by the final proof, while bets far from its ends win it nothing. So a
run often stakes less than the fit would.
"""

import math

from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.evidence.knowledge import Knowledge

MOST_ODDS = 50  # One lost bet divides the wealth by no more than this.
CAUTION = 0.65  # The boldness falls by this for each 1 of the chance that a claim is false.
PINNED_BOLDNESS = 0.9  # A study starts its proofs early, when the fit may be too sure.
LARGEST_LOG = 30


def doubt(fit: Fit, size: int, large_enough: bool) -> float:
    """The chance that the claim about `size` is false."""
    below = fit.posterior.chance_below(size)
    return 1 - below if large_enough else below


def scaled_forecast(knowledge: Knowledge, size: int, boldness: float) -> float:
    """One that is `boldness` times as far from the target as the fit's, in log-odds."""
    target, fitted = knowledge.goal.target, knowledge.forecast(size)
    target_odds = target / (1 - target)
    log_ratio = boldness * math.log(fitted / (1 - fitted) / target_odds)
    forecast = 1 - 1 / (1 + target_odds * math.exp(min(log_ratio, LARGEST_LOG)))
    # A fit can be sure and wrong, as past a hump, so a size's own runs must earn a bold bet.
    successes, failures = knowledge.counts.get(size, (0, 0))
    least = target / min(4 + 8 * failures, MOST_ODDS)
    most = 1 - (1 - target) / min(2 + 4 * successes, MOST_ODDS)
    return min(max(forecast, least), most)


def cautious_forecast(knowledge: Knowledge, size: int) -> float:
    """For a size that a study chose, in order to prove it too small or large enough."""
    is_high = knowledge.forecast(size) > knowledge.goal.target
    boldness = PINNED_BOLDNESS - CAUTION * doubt(knowledge.fit, size, is_high)
    return scaled_forecast(knowledge, size, boldness)
