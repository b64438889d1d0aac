"""GARL (Algorithms 3 and 4): run the bar whose smoothed rate is closest to the target.

Bars are handled by their place on the grid. Place 0 is the paper's size 0, known to be too small
and never run. Runs at sizes between the bars steer, through p̃, but never count in TERM.
"""

import math
from bisect import bisect_left, insort
from itertools import pairwise

from popsizer.digits import digits_for, percent_against
from popsizer.job.goal import Goal
from popsizer.methods.base import Method, Verdict
from popsizer.methods.bracket import Bracket
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.garl_grid import grid
from popsizer.methods.priors import chance_below, prior_rate
from popsizer.methods.view import (
    Column,
    Crossing,
    Gauge,
    PooledBar,
    RateCurve,
    SmoothedRate,
    Smoothing,
    View,
)
from popsizer.seeds import derive_uniform

TIE = 1e-10  # Distances that agree this far differ only by rounding, and are a tie.


class Garl(Method):
    milestone = "hand-over"
    gauge_title = "Termination probability"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self.sizes = grid(goal)
        self.prior = tuple(prior_rate(goal, size) for size in self.sizes)
        self._kernel = tuple(goal.neighbour_weight**away for away in range(goal.window + 1))
        # Eq. 15's numerator and denominator, and the bars by distance of p̃ from the target.
        self._successes = [0.0] * len(self.sizes)
        self._runs = [0.0] * len(self.sizes)
        self._smallest_success = math.inf
        self._install_prior_and_earlier_runs()
        self._ranks = [(self._distance(self.smoothed(n)), n) for n in range(len(self.sizes))]
        self._ranking = sorted(self._ranks)
        self._last = self.greedy  # the bar whose pairs TERM looks at
        self._handed_from: int | None = None

    def _install_prior_and_earlier_runs(self) -> None:
        weight = self.goal.prior_weight
        counts = [(place, weight * rate, weight) for place, rate in enumerate(self.prior)]
        for size, successes, failures in self.knowledge.bars():
            counts.append((self._nearest_place(size), successes, successes + failures))
            if successes:
                self._smallest_success = min(self._smallest_success, size)
        for place, successful, runs in counts:
            for near in self._window(place):
                share = self._kernel[abs(near - place)]
                self._successes[near] += share * successful
                self._runs[near] += share * runs

    def _nearest_place(self, size: int) -> int:
        place = bisect_left(self.sizes, size, 1, len(self.sizes) - 1)
        return place - (size - self.sizes[place - 1] < self.sizes[place] - size)

    def _window(self, place: int) -> range:
        reach = self.goal.window
        return range(max(0, place - reach), min(len(self.sizes), place + reach + 1))

    def _distance(self, rate: float) -> int:
        """From the target, counted in TIEs."""
        return round(abs(rate - self.goal.target) / TIE)

    def smoothed(self, place: int) -> float:
        """p̃ of Eq. 15."""
        return self._successes[place] / self._runs[place]

    @property
    def greedy(self) -> int:
        """The place of the bar whose p̃ is closest to the target; the smaller one on a tie."""
        return self._ranking[0][1]

    def _next_place(self) -> int:
        """Eq. 13. A step that would leave the grid stays on its end bar."""
        draw = derive_uniform(self.seed, "alpha", self.knowledge.runs)
        step = -1 if draw < self.goal.alpha else int(draw < 2 * self.goal.alpha)
        return min(max(self.greedy + step, 1), len(self.sizes) - 1)

    def ask(self) -> int:
        return self.sizes[self._next_place()]

    def tell(self, size: int, success: bool) -> bool:
        place, before, ranking = self._nearest_place(size), self.greedy, self._ranking
        successes, runs, ranks = self._successes, self._runs, self._ranks
        for near in self._window(place):
            share = self._kernel[abs(near - place)]
            successes[near] += share * success
            runs[near] += share
            del ranking[bisect_left(ranking, ranks[near])]
            ranks[near] = self._distance(successes[near] / runs[near]), near
            insort(ranking, ranks[near])
        if success and size < self._smallest_success:
            self._smallest_success = size
        self._last = place
        self._handed_from = None if self.greedy == before else before
        return self._handed_from is not None

    def _chance_below(self, place: int) -> float:
        if place == 0:
            return 1.0
        successes, failures = self.knowledge.counts.get(self.sizes[place], (0, 0))
        weight, rate = self.goal.prior_weight, self.prior[place]
        return chance_below(
            self.goal.target, successes + weight * rate, failures + weight * (1 - rate)
        )

    def _stop_chances(self, first: int, last: int) -> dict[Bracket, float]:
        """Eq. 12 for each adjacent pair of the places from `first` to `last`."""
        places = range(max(0, first), min(len(self.sizes), last + 1))
        ends = [(self.sizes[place], self._chance_below(place)) for place in places]
        return {
            Bracket(low, high): max(0.0, low_below - high_below)
            for (low, low_below), (high, high_below) in pairwise(ends)
        }

    def _best_pair(self, place: int) -> tuple[Bracket, float]:
        """Of the two pairs that a bar belongs to, the one more likely to hold the target."""
        return max(self._stop_chances(place - 1, place + 1).items(), key=lambda pair: pair[1])

    def verdict(self) -> Verdict | None:
        pair, chance = self._best_pair(self._last)
        needed = 1 - self.goal.delta
        # A heavy prior can pass TERM on its own, even for a GA that has never succeeded.
        if chance <= needed or self._smallest_success > pair.high:
            return None
        answer = pair.middle(self.goal)
        return Verdict(
            "found",
            answer,
            f"The rate crosses {self.goal.target:g} between sizes {pair.low} and {pair.high} with "
            f"a chance of {percent_against(chance, needed)}, over the {100 * needed:g}% needed, "
            f"so the answer is their middle, {answer}.",
        )

    def estimate(self) -> int:
        return self._best_pair(self.greedy)[0].middle(self.goal)

    def focus(self) -> int:
        return self.sizes[self.greedy]

    def _smoothed_rate(self, place: int) -> SmoothedRate:
        window, weight = self._window(place), self.goal.prior_weight
        shares = {near: weight * self._kernel[abs(near - place)] for near in window}
        return SmoothedRate(
            self.sizes[place],
            (self.sizes[window[0]], self.sizes[window[-1]]),
            self._successes[place],
            self._runs[place],
            sum(share * self.prior[near] for near, share in shares.items()),
            sum(shares.values()),
        )

    def _smoothing(self) -> Smoothing:
        rival = self._ranking[1][1] if self._handed_from is None else self._handed_from
        places = sorted({*self._window(self.greedy), *self._window(rival)})
        real = {place: [0, 0] for place in places}
        for size, successes, failures in self.knowledge.bars():
            if counts := real.get(self._nearest_place(size)):
                counts[0] += successes
                counts[1] += successes + failures
        weight = self.goal.prior_weight
        bars = tuple(
            PooledBar(self.sizes[place], successes, runs, weight * self.prior[place], weight)
            for place, (successes, runs) in real.items()
        )
        rates = self.smoothed(self.greedy), self.smoothed(rival)
        tied = self._distance(rates[0]) == self._distance(rates[1])

        def agrees(first: float, second: float) -> bool:
            gap = self._distance(second) - self._distance(first)
            return gap == 0 if tied else gap > 0

        sums = self._smoothed_rate(self.greedy), self._smoothed_rate(rival)
        return Smoothing(bars, *sums, tied, digits_for(agrees, *rates))

    def _crossing(self) -> Crossing:
        pair, _ = self._best_pair(self._last)
        low, high = (self._chance_below(self.sizes.index(size)) for size in pair)
        return Crossing(pair.low, pair.high, low, high)

    def _ceiling_looks_too_low(self) -> bool:
        """Only a hint, as the paper gives GARL no way to end without an answer."""
        top = len(self.sizes) - 1
        if self.greedy != top or self._handed_from is not None:
            return False
        runs = sum(self.knowledge.counts.get(self.sizes[top], ()))
        return runs > 0 and self._chance_below(top) > 1 - self.goal.delta

    def _choice(self) -> str:
        """Why the greedy bar is what it is."""
        why, target = self._smoothing(), self.goal.target
        greedy, rival = (
            f"p̃({each.size})={each.rate:.{why.digits}f}" for each in (why.greedy, why.rival)
        )
        if why.tied:
            choice = f"smoothed rates {greedy} and {rival} tie, and the smaller size wins a tie"
        elif self._handed_from is not None:
            choice = f"smoothed rate {greedy} is now nearer {target:g} than {rival}"
        else:
            choice = f"smoothed rate {greedy} is the nearest to {target:g}"
        if self._handed_from is None:
            return f"The {choice}"
        return f"Hand-over {why.rival.size} → {why.greedy.size}: {choice}"

    def reason(self) -> str:
        if verdict := self.verdict():
            return verdict.message
        greedy, upcoming, choice = self.greedy, self._next_place(), self._choice()
        if upcoming == greedy and self._ceiling_looks_too_low():
            return f"{choice}, but even this largest size seems to fall short. Raise `max_size`?"
        if upcoming == greedy:
            return f"{choice}, so {self.sizes[upcoming]} is next."
        why = "a random step to its neighbour" if greedy else "the smallest bar that can run"
        return f"{choice}; next is {self.sizes[upcoming]}, {why}."

    def gauges(self) -> tuple[Gauge, ...]:
        places = (self.greedy, self._last)
        pair, chance = max(map(self._best_pair, places), key=lambda best: best[1])
        needed = 1 - self.goal.delta
        text = f"{pair.low} to {pair.high}: {percent_against(chance, needed)} sure"
        return (Gauge("how sure it is", chance, needed, 1.0, text),)

    def view(self) -> View:
        smoothed = {size: self.smoothed(place) for place, size in enumerate(self.sizes)}
        prior = dict(zip(self.sizes, self.prior, strict=True))
        stops = {pair.low: p for pair, p in self._stop_chances(0, len(self.sizes)).items()}
        return View(
            sizes=self.sizes,
            columns=(
                Column("p̃", smoothed, ".3f", name="smoothed"),
                Column("chance", stops, name="stop"),
                Column("rate", prior, minor=True, name="prior"),
            ),
            curves=(
                RateCurve("smoothed p̃", tuple(smoothed.items())),
                RateCurve("prior", tuple(prior.items())),
            ),
            why=self._crossing() if self.verdict() else self._smoothing(),
        )
