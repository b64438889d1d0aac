"""Mean of Bisection (Algorithm 1): the customary method, which the paper shows to be biased.

It never looks at the target: the rate that it aims at follows from m, k and the curve.
"""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from popsizer.job.goal import Goal
from popsizer.methods.base import Method, Verdict
from popsizer.methods.bracket import Bracket
from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.priors import chance_below
from popsizer.methods.view import Gauge, RoundState, View
from popsizer.seeds import derive_uniform


class Expectation(NamedTuple):
    size: float
    rate: float


def expected_bisection(goal: Goal, rate: Callable[[int], float]) -> Expectation:
    """Eq. 1: the exact mean of one bisection's result, and of the success rate there.

    As in the paper, the ceiling is taken on trust.
    """
    needed = goal.round_threshold + 1

    def expect(bracket: Bracket) -> Expectation:
        size = bracket.middle(goal)
        if bracket.is_narrow(goal):
            return Expectation(size, rate(size))
        # Eq. 2: a binomial tail is an incomplete beta function.
        passes = chance_below(rate(size), needed - 1, goal.round_runs - needed)
        lower, upper = expect(bracket.cut(size, True)), expect(bracket.cut(size, False))
        return Expectation(
            passes * lower.size + (1 - passes) * upper.size,
            passes * lower.rate + (1 - passes) * upper.rate,
        )

    return expect(Bracket.whole(goal))


class Round(NamedTuple):
    size: int
    successes: int = 0
    failures: int = 0


class MeanBisection(Method):
    milestone = "decision"
    gauge_title = "Successes in the round"

    def __init__(self, goal: Goal, seed: int, knowledge: Knowledge) -> None:
        super().__init__(goal, seed, knowledge)
        self.needed = goal.round_threshold + 1
        self.results: list[int] = []
        self.bracket = Bracket.whole(goal)
        self.round = Round(self.bracket.probe(goal))
        self._ended: Round | None = None  # the round that the last run decided
        self._ceiling_failed = False
        self._decisions: list[str] = []
        # A run counts in one round only. Those at other sizes wait here for a round at theirs.
        self._unused = dict(knowledge.counts)
        self._used = 0
        self._use_waiting_runs()

    def ask(self) -> int:
        return self.round.size

    def tell(self, size: int, success: bool) -> bool:
        successes, failures = self._unused.get(size, (0, 0))
        self._unused[size] = (successes + success, failures + (not success))
        self._ended = None
        self._use_waiting_runs()
        return self._ended is not None

    def _is_over(self) -> bool:
        return self._ceiling_failed or len(self.results) == self.goal.bisections

    def _use_waiting_runs(self) -> None:
        while any(self._unused.get(self.round.size, ())) and not self._is_over():
            size, successes, failures = self.round
            success = self._take_waiting_run(size)
            self.round = Round(size, successes + success, failures + (not success))
            if self.round.successes == self.needed:
                self._end_round(passed=True)
            elif self.round.failures > self.goal.round_runs - self.needed:
                self._end_round(passed=False)

    def _take_waiting_run(self, size: int) -> bool:
        """Only counts are kept, so runs come in random order: as good as their own."""
        successes, failures = self._unused[size]
        success = successes > 0
        if successes and failures:
            draw = derive_uniform(self.seed, "bisection", self._used)
            success = draw * (successes + failures) < successes
        self._unused[size] = (successes - success, failures - (not success))
        self._used += 1
        return success

    def _end_round(self, passed: bool) -> None:
        self._ended = self.round
        size, ceiling = self.round.size, self.goal.sizes[-1]
        if size == ceiling and not passed:
            self._ceiling_failed = True
            return
        self.bracket = self.bracket.cut(size, passed)
        if self.bracket.is_narrow(self.goal) and (passed or self.bracket.high < ceiling):
            self.results.append(self.bracket.middle(self.goal))
            self._decisions.append(f"Bisection {len(self.results)} gave {self.results[-1]}")
            if self._is_over():
                return
            self.bracket = Bracket.whole(self.goal)
        self.round = Round(self.bracket.probe(self.goal))

    def verdict(self) -> Verdict | None:
        if not self._is_over():
            return None
        rule = f"{self.needed} of {self.goal.round_runs}"
        if self._ceiling_failed:
            return Verdict(
                "out_of_range",
                None,
                f"In bisection {len(self.results) + 1} no size up to {self.round.size} succeeded "
                f"in {rule} runs, so there is no mean to take. Raise `max_size`.",
            )
        return Verdict(
            "found",
            self.estimate(),
            f"The mean of {len(self.results)} bisections is {fmean(self.results):.1f}. They asked "
            f"for {rule} successes, which does not aim at the target rate.",
        )

    def estimate(self) -> int:
        if self.results:
            return self.goal.nearest_size(fmean(self.results))
        return self.bracket.middle(self.goal)

    def focus(self) -> int:
        return self.round.size

    def _passed(self) -> bool | None:
        """None unless the last run ended a round."""
        return None if self._ended is None else self._ended.successes == self.needed

    def reason(self) -> str:
        if verdict := self.verdict():
            return verdict.message
        size, successes, failures = self.round
        rule = f"{self.needed} of {self.goal.round_runs}"
        if successes + failures:
            return (
                f"Stay at {size}: {successes} of {successes + failures} have succeeded "
                f"in this round, and it passes with {rule}."
            )
        place = "the untried top" if size == self.bracket.high else "the middle"
        upcoming = f"Next is {size}, {place} of {self.bracket}"
        if not self._ended:
            return f"{upcoming}; it passes if {rule} runs succeed."
        result = "passed, as it reached" if self._passed() else "failed, as it cannot reach"
        ended = f"Size {self._ended.size} {result} {rule}"
        if self.bracket == Bracket.whole(self.goal):
            return f"{ended}. {self._decisions[-1]}; a new one starts at {size}."
        return f"{ended}. {upcoming}."

    def gauges(self) -> tuple[Gauge, ...]:
        size, successes, _ = self.round
        text = f"Round at {size}: {successes} of {self.needed} needed"
        return (Gauge("successes", successes, self.needed, self.goal.round_runs, text),)

    def view(self) -> View:
        return View(
            sizes=(self.round.size,),
            bracket=self.bracket,
            decisions=tuple(self._decisions),
            why=RoundState(*(self._ended or self.round), self._passed(), tuple(self.results)),
        )

    def runs_left(self) -> int | None:
        done = len(self.results)
        return max(0, self._used * (self.goal.bisections - done) // done) if done else None
