"""Precise Bisection (Algorithm 2): stay at the middle size until its side of p* is clear."""

import math

from popsizer.digits import digits_for
from popsizer.job.goal import Goal
from popsizer.methods.base import Method, Verdict
from popsizer.methods.bracket import Bracket
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.priors import chance_below
from popsizer.methods.view import Column, Gauge, Posterior, View


def decision_residual(goal: Goal) -> float:
    """δ′ of section 4.1: the error allowed in each of the ⌈lg N⌉ decisions."""
    decisions = max(1, math.ceil(math.log2(goal.max_size)))
    return min(0.5, 2 * (1 - math.pow(1 - goal.delta, 1 / decisions)))


class PreciseBisection(Method):
    milestone = "decision"
    gauge_title = "Chance that the size is too small"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self.residual = decision_residual(goal)
        self.bracket = Bracket.whole(goal)
        self._probe = self.bracket.probe(goal)
        self._decided: dict[int, bool] = {}  # size: whether it is large enough, oldest first
        self._decisions: list[str] = []
        self._just_decided = self._decide_what_is_clear()

    def ask(self) -> int:
        return self._probe

    def tell(self, size: int, success: bool) -> bool:
        self._just_decided = size == self._probe and self._decide_what_is_clear()
        return self._just_decided

    def _counts(self, size: int) -> tuple[int, int]:
        return self.knowledge.counts.get(size, (0, 0))

    def _chance_below(self, size: int) -> float:
        return chance_below(self.goal.target, *self._counts(size))

    def _large_enough(self, size: int) -> bool | None:
        """None while the runs at `size` leave it open."""
        successes, failures = self._counts(size)
        if successes + failures == 0:
            return None
        # With p* near 0 or 1 the flat prior alone passes δ′, so p̂ has to agree with it.
        if successes / (successes + failures) >= self.goal.target:
            return True if self._chance_below(size) < self.residual else None
        return False if self._chance_below(size) > 1 - self.residual else None

    def _decide_what_is_clear(self) -> bool:
        """Runs that another method asked for may settle several sizes at once."""
        before = len(self._decided)
        while self._probe not in self._decided:
            size = self._probe
            large_enough = self._large_enough(size)
            if large_enough is None:
                break
            successes, failures = self._counts(size)
            self._decided[size] = large_enough
            self._decisions.append(
                f"size {size} is {'large enough' if large_enough else 'too small'} "
                f"({successes:,} of {successes + failures:,})"
            )
            self.bracket = self.bracket.cut(size, large_enough)
            self._probe = self.bracket.probe(self.goal)
        return len(self._decided) > before

    def verdict(self) -> Verdict | None:
        if self._probe not in self._decided:
            return None
        if not self._decided[self.bracket.high]:
            return Verdict(
                "out_of_range",
                None,
                f"The largest size misses the target: {self._decisions[-1]}. "
                "Raise `max_size` or lower `target`.",
            )
        answer = self.estimate()
        return Verdict(
            "found",
            answer,
            f"The range {self.bracket} is narrow enough, so the answer is its middle, {answer}.",
        )

    def estimate(self) -> int:
        return self.bracket.middle(self.goal)

    def focus(self) -> int:
        return self._probe

    def reason(self) -> str:
        if verdict := self.verdict():
            return verdict.message
        size = self._probe
        place = "the untried top" if size == self.bracket.high else "the middle"
        if self._just_decided:
            return f"Decided: {self._decisions[-1]}. Next is {size}, {place} of {self.bracket}."
        successes, failures = self._counts(size)
        if successes + failures == 0:
            return (
                f"Next is {size}, {place} of {self.bracket}, until it is clearly too small or not."
            )
        chance, target = self._chance_below(size), self.goal.target
        stay = f"Stay at {size}: after {successes:,} of {successes + failures:,}"
        if not self.residual <= chance <= 1 - self.residual:
            return f"{stay}, the runs and the flat prior point to opposite sides of {target:g}."
        figures = self.residual, chance, 1 - self.residual
        digits = digits_for(lambda low, shown, high: 0 < low < shown < high, *figures)
        low, shown, high = (f"{figure:.{digits - 2}%}" for figure in figures)
        return (
            f"{stay}, the chance that its rate is under {target:g} is {shown}; "
            f"a decision needs under {low} or over {high}."
        )

    def _posterior(self, of_last_decision: bool) -> Posterior:
        size = next(reversed(self._decided)) if of_last_decision else self._probe
        chance = self._chance_below(size)
        return Posterior(size, *self._counts(size), chance, self.residual, self._decided.get(size))

    def gauges(self) -> tuple[Gauge, ...]:
        now = self._posterior(self.verdict() is not None)
        text = f"Size {now.size}: {now.chance_below:.1%} too small"
        return (Gauge("too small", now.chance_below, 1 - self.residual, 1.0, text, self.residual),)

    def view(self) -> View:
        sizes = sorted({*self._decided, self._probe})
        return View(
            sizes=tuple(sizes),
            columns=(
                Column(
                    "P(p<p*)",
                    {size: self._chance_below(size) for size in sizes},
                    ".3f",
                    name="too small",
                ),
            ),
            bracket=self.bracket,
            decisions=tuple(self._decisions),
            why=self._posterior(self._just_decided or self.verdict() is not None),
        )
