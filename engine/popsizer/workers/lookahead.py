"""Guessing which runs a plan will ask for next. A guess changes the speed, never the answer.

A copy of the plan is rolled forward, on the outcomes of runs already done ahead and otherwise on
drawn ones. A run is worth more the more rollouts ask for it, and the sooner they do.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from popsizer.methods.evidence.knowledge import Knowledge
from popsizer.methods.reach import largest_safe_size, smallest_safe_size
from popsizer.methods.sizer import Sizer
from popsizer.session.session import Session
from popsizer.session.state import RunKey

FORECAST_WEIGHT = 3  # runs' worth; the rest of a rollout's belief comes from its own draws
MOST_TRUST = 0.7
NEGLIGIBLE = 0.02
FURTHEST = 16  # horizons; bounds the work piled up behind one slow run


class SpeculativeRun(NamedTuple):
    worth: float  # from 0 to 1
    key: RunKey


class Lookahead:
    """The rollouts from one moment of a session. Use it in the thread that drives the session."""

    def __init__(self, session: Session, horizon: int, broken: Collection[RunKey] = ()) -> None:
        """A rollout ends after `horizon` unfinished runs, or at one of the `broken` ones."""
        self._plan = session.plan
        self._consumed = session.state.consumed
        self._known = session.state.ahead.copy()
        self._horizon = horizon
        self._broken = broken
        self._random = random.Random(len(session.runs) + len(self._known))
        self._worth: dict[RunKey, float] = defaultdict(float)
        self._belief = self._learn_all_runs()
        self._safe_sizes = _safe_sizes(session, self._belief)
        self.rollouts = 0

    def _learn_all_runs(self) -> Knowledge | None:
        """Unlike the method, a guess may use the runs that are not consumed yet."""
        if not isinstance(self._plan, Sizer):
            return None
        goal, knowledge = self._plan.goal, self._plan.knowledge.copy()
        for run in self._known.values():
            knowledge.add(run.size, run.success, forecast=goal.target)  # a bet of nothing
        knowledge.change(goal)  # to fit the curve afresh
        return knowledge

    def roll(self) -> None:
        self.rollouts += 1
        for place, key in zip(range(self._horizon), self._unfinished_runs(), strict=False):
            self._worth[key] += 1 - place / self._horizon

    def wishes(
        self, earlier: Iterable[SpeculativeRun] = (), trust: float = 0.0
    ) -> list[SpeculativeRun]:
        """The worthiest first. A few rollouts are noisy, so a recent guess gets a say too."""
        share = min(trust, MOST_TRUST)
        worths = {key: (1 - share) * worth / self.rollouts for key, worth in self._worth.items()}
        for worth, key in earlier:
            if share * worth > NEGLIGIBLE:
                worths[key] = worths.get(key, 0) + share * worth
        wishes = [
            SpeculativeRun(worth, key)
            for key, worth in worths.items()
            if self._safe_sizes is None or key[0] in self._safe_sizes
        ]
        return sorted(wishes, key=lambda wish: -wish.worth)

    def _unfinished_runs(self) -> Iterator[RunKey]:
        plan = self._plan.copy()
        taken, drawn, won = Counter[int](), Counter[int](), Counter[int]()
        for _ in range(FURTHEST * self._horizon):
            if (size := plan.ask()) is None:
                return
            key = size, self._consumed[size] + taken[size]
            taken[size] += 1
            if key in self._broken:
                return
            if key in self._known:
                success = self._known[key].success
            else:
                yield key
                success = self._draw(size, drawn[size], won[size])
                drawn[size] += 1
                won[size] += success
            plan.tell(size, success)

    def _draw(self, size: int, drawn: int, won: int) -> bool:
        if self._belief is None:
            return True
        weight = FORECAST_WEIGHT + sum(self._belief.counts.get(size, ()))
        rate = (weight * self._belief.forecast(size) + won) / (weight + drawn)
        return self._random.random() < rate


def _safe_sizes(session: Session, belief: Knowledge | None) -> range | None:
    """A guess never tries what is costlier, or likelier to crash, than the method has reason to."""
    plan = session.plan
    if not (isinstance(plan, Sizer) and belief):
        return None
    smallest = 1
    if session.job.subject.users_code:
        smallest = min(smallest_safe_size(plan.goal, plan.knowledge.counts), plan.method.ask())
    return range(smallest, largest_safe_size(plan.goal, belief) + 1)
