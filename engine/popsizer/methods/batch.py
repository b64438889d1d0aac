"""Guessing which runs a sizer will ask for next. A guess changes the speed, never the answer.

A rollout is a copy of the sizer that is played forward: on the outcomes of runs already done ahead,
and otherwise on outcomes drawn from the fitted curve.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle, islice, takewhile

from popsizer.job.methods import METHODS
from popsizer.methods.reach import largest_safe_size, smallest_safe_size
from popsizer.outcome import RunKey
lazy from popsizer.methods.sizer import Sizer

FORECAST_WEIGHT = 12  # runs' worth; the rest of a rollout's belief comes from its own draws
LONGEST_ROLLOUT = 16  # horizons; bounds the work piled up behind one missing run
STRETCH_GROWTH = 1.5
WAVE_REACH = 4
ROLLOUTS = 48
LONGEST_HORIZON = 500  # runs; a larger batch is filled up with more runs at the same sizes


class Rollouts:
    """The possible futures of a sizer."""

    def __init__(
        self,
        sizer: Sizer,
        consumed: Mapping[int, int],
        ahead: Mapping[RunKey, bool],
        avoid_small: bool = True,
    ) -> None:
        """`consumed` counts the runs told at each size, and `ahead` holds outcomes not told yet.

        `avoid_small` is for a user's GA, which may crash on a tiny population.
        """
        self._sizer = sizer
        self._consumed = consumed
        self._ahead = ahead
        self._random = random.Random(sizer.knowledge.runs + len(ahead))
        # Unlike the method, a guess may learn from the runs that are not consumed yet.
        goal, self._belief = sizer.goal, sizer.knowledge.copy()
        counts = Counter((size, success) for (size, _), success in ahead.items())
        for size in sorted({size for size, _ in counts}):
            # A forecast at the target bets nothing.
            self._belief.add_block(size, counts[size, True], counts[size, False], goal.target)
        self._belief.change(goal)  # This fits the curve afresh.
        self._next_size = sizer.ask()
        self._stays_at_sizes = METHODS[goal.method].proves
        smallest = smallest_safe_size(goal, self._belief.counts) if avoid_small else 1
        self._safe_sizes = range(smallest, largest_safe_size(goal, self._belief) + 1)

    def is_safe(self, size: int) -> bool:
        """False for a size that is costlier, or likelier to crash, than the runs justify."""
        return size == self._next_size or size in self._safe_sizes

    def roll(self, horizon: int) -> Iterator[RunKey]:
        """The first `horizon` runs that one future asks for and that are not done yet."""
        return islice(self._missing_runs(LONGEST_ROLLOUT * horizon + len(self._ahead)), horizon)

    def _missing_runs(self, steps: int) -> Iterator[RunKey]:
        sizer = self._sizer.copy()
        taken, drawn, won = Counter[int](), Counter[int](), Counter[int]()
        guessed, last = 0, sizer.knowledge.runs + steps
        while sizer.knowledge.runs < last and (size := sizer.ask()):
            # The certified method stays at a size for long, and asking it is what costs time. So
            # the more outcomes a rollout has made up, the less often it asks.
            stretch = 1 + int(STRETCH_GROWTH * guessed) if self._stays_at_sizes else 1
            forecast = sizer.forecast(size)
            for _ in range(stretch):
                key = size, self._consumed.get(size, 0) + taken[size]
                taken[size] += 1
                if (success := self._ahead.get(key)) is None:
                    yield key
                    success = self._draw(size, drawn[size], won[size])
                    guessed += 1
                    drawn[size] += 1
                    won[size] += success
                sizer.tell(size, success, forecast)

    def _draw(self, size: int, drawn: int, won: int) -> bool:
        weight = FORECAST_WEIGHT + sum(self._belief.counts.get(size, ()))
        rate = (weight * self._belief.forecast(size) + won) / (weight + drawn)
        return self._random.random() < rate

    def best_batch(self, count: int) -> list[RunKey]:
        """`count` runs to do at once, the most useful first; fewer only if the budget is short."""
        # A wave costs a wait in a queue, so it reaches further than a worker's guess does.
        largest = max(WAVE_REACH * self._safe_sizes.stop, self._next_size or 0)
        worth: dict[RunKey, float] = defaultdict(float)
        horizon = min(count, LONGEST_HORIZON)
        for _ in range(ROLLOUTS):
            keys = takewhile(lambda key: key[0] <= largest, self.roll(horizon))
            for place, key in enumerate(keys):
                worth[key] += 1 - place / horizon
        batch = sorted(worth, key=lambda key: -worth[key])[:count]
        return batch + list(
            islice(self.further_runs(batch), max(self._room(count) - len(batch), 0))
        )

    def _room(self, count: int) -> int:
        goal, spent = self._sizer.goal, self._sizer.knowledge.spent
        left = spent.runs_left(goal.budget, self._next_size or 1) if goal.budget else count
        return int(min(count, left, goal.max_runs - spent.runs))

    def further_runs(self, batch: list[RunKey]) -> Iterator[RunKey]:
        """More runs at the batch's sizes, in the same proportions, without end."""
        last = dict(sorted(batch))
        for size, _ in cycle(batch):
            last[size] += 1
            if (size, last[size]) not in self._ahead:
                yield size, last[size]


def likely_sizes(sizer: Sizer, waiting: Mapping[int, Sequence[bool]], count: int) -> list[int]:
    """The sizes of up to `count` next runs. `waiting` holds outcomes done ahead, by size."""
    ahead = {
        (size, index): success
        for size, outcomes in waiting.items()
        for index, success in enumerate(outcomes)
    }
    return [size for size, _ in Rollouts(sizer, {}, ahead).best_batch(count)]
