"""Proofs that narrow the interval for its own sake: a first wide one, and those a budget allows.

They are weighed by what they take off ln(high / low), against the runs that they need.
"""

import math
from functools import lru_cache

from popsizer.job.budget import Budget
from popsizer.methods.certified.plan import Step, stride
from popsizer.methods.certified.proofs import EndProof, busiest_sizes, proofs_at, shortest_proof
from popsizer.methods.evidence.forecast import Fit
from popsizer.methods.reach import sizes_to_try

DISTANCES = [0.9 * 0.8**k for k in range(32)]  # from the likeliest n*, as logarithms of the ratio
PLACES = 2.5  # round sizes, at least, between the likeliest n* and one of those
MOST_SIZES = 14  # the most that are weighed on each side
OPEN_WIDTH = 3.0  # what an open high end adds to ln(high / low)

# A detour on the way to a finer goal is worth this many runs for each 1 that it takes off that.
FIRST_PRICE = 2.3  # shortest proofs, for the first high end
PRICE, PRICE_SHARE = 220, 0.12  # for a low end: runs, or else this share of the whole sizing's
HIGH_PREMIUM = 1.5  # A high end moves in few, long steps, so each is worth more.
# A detour may take this share of the runs left: for the first high end, a later one and a low end.
FIRST_SHARE, HIGH_SHARE, LOW_SHARE = 0.21, 0.125, 0.065
# The goal has no use for what a detour wins, but must win back what it loses. So it bets less.
LOW_BOLDNESS, HIGH_BOLDNESS = 0.6, 0.87

# A budget's proofs are planned to take this share of what is left, with and without a high end.
CLOSED_SHARE, OPEN_SHARE = 0.7, 0.92
SHORT_PROOF_BONUS = 0.65  # A short proof mostly ends before its mean, so it can aim higher.
LEAD = 2.3  # times the root of the budget: the runs that go to the low end before the high one
BOLDNESS, HASTE = 0.87, 1.75  # Bets grow once HASTE times a proof's runs no longer fit.


@lru_cache(maxsize=1024)
def _sizes_around(middle: int, size_step: int, side: int) -> list[int]:
    """Round sizes at each of DISTANCES, under `middle` for a side of -1 and over it for 1."""
    sizes = []
    for distance in DISTANCES:
        size = middle * math.exp(side * distance)
        gap = stride(size_step, size * distance / PLACES)
        sizes.append(round(size / gap) * gap)
    return sizes


class Narrowing:
    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self.low, self.high = fit.evidence.interval()
        lower, self.middle, upper = fit.quantiles([0.25, 0.5, 0.75])
        lows, highs = proofs_at(fit, self._sizes(nearest=math.log(upper / lower) / 3))
        # A low end whose bets are won may still wait for successes at a good size.
        won = max((size for size, proof in lows.items() if not proof.lacking), default=0)
        self.won_low = max(self.low, won + fit.goal.size_step)
        self.lows, self.highs = (
            [each for each in proofs.values() if each.lacking and self._gain(each) > 0]
            for proofs in (lows, highs)
        )

    def _sizes(self, nearest: float) -> list[int]:
        """Sizes at growing distances from n* within the interval, and the busiest ones tried."""
        fit, middle = self.fit, self.middle
        count = max(1, sum(distance >= nearest for distance in DISTANCES))
        wanted = busiest_sizes(fit, 0, middle, 3) + busiest_sizes(fit, middle, math.inf, 3)
        for side in (-1, 1):
            sizes = _sizes_around(middle, fit.goal.size_step, side)[:count]
            inside = [size for size in sizes if self.low <= size < (self.high or math.inf)]
            wanted += [sizes[0], *inside[:MOST_SIZES]]
        allowed = sizes_to_try(fit)
        return sorted({min(max(size, allowed[0]), allowed[-1]) for size in wanted})

    def _gain(self, proof: EndProof) -> float:
        """What it would take off ln(high / low)."""
        if proof.large_enough:
            return math.log((self.high or self.middle * math.exp(OPEN_WIDTH)) / proof.size)
        return math.log((proof.size + self.fit.goal.size_step) / self.won_low)

    def detour(self, runs_left: float) -> Step | None:
        """A proof that is worth its runs, on the way to a goal that is `runs_left` away."""
        price = max(PRICE, PRICE_SHARE * (runs_left + self.fit.spent.runs))
        choices = [(self.highs, FIRST_PRICE * shortest_proof(self.fit), FIRST_SHARE)]
        if self.high:
            choices = [
                (self.lows, price, LOW_SHARE),
                (self.highs, HIGH_PREMIUM * price, HIGH_SHARE),
            ]
        worth = {
            proof: price * self._gain(proof) - proof.price * self._extra_share(proof)
            for proofs, price, share in choices
            for proof in proofs
            if proof.runs * self._extra_share(proof) <= share * runs_left
        }
        best = max(worth, key=worth.__getitem__, default=None)
        if best is None or worth[best] <= 0:
            return None
        return best.step(HIGH_BOLDNESS if best.large_enough else LOW_BOLDNESS)

    def _extra_share(self, proof: EndProof) -> float:
        """Lost bets on a high end must be won back anyway, and that is quickest far from n*."""
        if not proof.large_enough:
            return 1
        return math.pow(min(1, self.fit.evidence.threshold / proof.lacking), 1.5)

    def budget_step(self, budget: Budget) -> Step | None:
        """Towards the narrowest pair of ends that the rest of the budget should prove."""
        fit = self.fit
        if self.high and self.won_low > self.low and fit.rate(self.high) > fit.goal.target:
            return Step(self.high, "large enough")
        shares = {
            proof: proof.price / max(fit.spent.runs_left(budget, proof.size), 1)
            for proof in self.lows + self.highs
        }
        pair = self._best_pair(shares)
        if not pair:
            # No proof is expected to fit, so this one is a gamble: mainly short, but worth having.
            useful = shares if self.high else self.highs
            pair = sorted(useful, key=lambda proof: -self._gain(proof) / proof.runs**2)[:1]
        if not pair:
            return None
        # Runs under n* say more about where it is, but what is left at the end suits a low end.
        whole = fit.spent.runs + fit.spent.runs_left(budget, self.middle)
        proof = pair[0] if fit.spent.runs < LEAD * math.sqrt(whole) else pair[-1]
        return proof.step(BOLDNESS * math.sqrt(max(1, HASTE * shares[proof])))

    def _best_pair(self, shares: dict[EndProof, float]) -> list[EndProof]:
        """A low end and a high one, less any that is best left where it is."""
        allowance = CLOSED_SHARE
        if not self.high:
            shortest = min((shares[proof] for proof in self.highs), default=0)
            allowance = OPEN_SHARE + SHORT_PROOF_BONUS * min(shortest, 1)
        best: list[EndProof] = []
        most = 0.0
        for high in [None, *self.highs] if self.high else self.highs:
            room = allowance - (shares[high] if high else 0)
            low = max((each for each in self.lows if shares[each] <= room), default=None)
            pair = [proof for proof in (low, high) if proof]
            if room >= 0 and (gain := sum(map(self._gain, pair))) > most:
                best, most = pair, gain
        return best
