"""The sizes at which a cell could prove an end for n*, and the runs that each proof would take."""

import numpy as np
from scipy.special import rel_entr

from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.evidence.wealth import Evidence
from popsizer.methods.reach import largest_safe_size, smallest_safe_size
from popsizer.stats.cost_curve import Array
from popsizer.study.analysis.state import ProofCosts

DISTANCES = np.geomspace(0.015, 0.8, 16)  # from the crossing, in log size
PLACES = 3  # on the lattice, at least, between the crossing and a size
LEAST_WEALTH = 0.2
MOST_TRIED = 6
ONE_SIGMA = (0.16, 0.5, 0.84)


def outlook_of(knowledge: Knowledge, evidence: Evidence) -> ProofCosts | None:
    """`evidence` is that of the same runs, at the confidence that a verdict needs."""
    goal, fit = knowledge.goal, knowledge.fit
    if fit.fall and knowledge.interval()[1] is None:
        return None  # Success seems to fall with size, and only the method can search a hump.
    posterior = fit.posterior
    lower, crossing, upper = posterior.quantiles(ONE_SIGMA)
    low, high = evidence.interval()
    # Sizes lie on a lattice, so that a proof stays at one size while the crossing wavers.
    strides = 2 ** np.floor(np.log2(DISTANCES / PLACES))
    places = np.round((np.log(crossing) + np.outer([-1, 1], DISTANCES)) / strides) * strides
    tried = sorted(knowledge.counts, key=lambda size: -sum(knowledge.counts[size]))[:MOST_TRIED]
    least = max(low - goal.size_step, smallest_safe_size(goal, knowledge.counts))
    most = high or largest_safe_size(goal, knowledge)
    wanted = np.clip([*np.exp(places.ravel()), *tried, high or crossing], min(least, most), most)
    sizes = sorted({goal.nearest_size(size) for size in wanted.tolist()})
    rates = np.array(fit.rates(sizes))
    for place, size in enumerate(sizes):
        if fit.is_past_hump(size):
            rates[place] = fit.rate(size)
    to_low, to_high = np.array(evidence.missing(sizes))
    # A low end that has its own evidence still waits for the ranges wholly under it to fall, and
    # those fall by successes at a high end.
    is_waiting = bool(((to_low == 0) & np.greater_equal(sizes, low)).any())
    unproven = np.less(sizes, high or np.inf) | is_waiting
    to_high = np.maximum(to_high, LEAST_WEALTH * unproven)
    runs_for_low = _runs(to_low, np.minimum(rates, goal.target), goal.target)
    runs_for_high = _runs(to_high, np.maximum(rates, goal.target), goal.target)
    doubt = float(np.log(upper / lower)) / 2
    return ProofCosts(np.array(sizes, float), rates, runs_for_low, runs_for_high, crossing, doubt)


def _runs(missing: Array, rates: Array, target: float) -> Array:
    """To win the missing log-wealth, by bets on these rates."""
    gains = rel_entr(rates, target) + rel_entr(1 - rates, 1 - target)
    runs = np.where(gains > 0, missing / np.maximum(gains, 1e-15) + 1, np.inf)
    return np.where(missing > 0, runs, 0)
