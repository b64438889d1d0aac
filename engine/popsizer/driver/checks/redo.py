"""Doing a saved run again with its seed, and weighing what comes out.

Another result need not mean a fault, as an honest GA may seed itself from the system's entropy.
So each finding comes with the chance that such a GA would give it.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

from popsizer.driver.checks.patterns import all_alike, by_size, grouped, result_of
from popsizer.outcome import Outcome, Run

Redo = Callable[[Run], Run]


@dataclass
class Difference:
    """A saved run, and what its seed gives now."""

    saved: Run
    now: Run
    chance: float  # that an unchanged GA which seeds itself would do as this one did
    times: int = 1  # that it was redone

    def __str__(self) -> str:
        before, now = (Outcome(*result_of(run)) for run in (self.saved, self.now))
        where = f"at size {self.saved.size:,}, seed {self.saved.seed}"
        return f"{where} gave '{before}' and now gives '{now}'"


def reproduces(saved: Run, now: Run) -> bool:
    """A run that came back from a `plan` may lack some figures. Time limits depend on the load."""
    pairs = zip(result_of(saved), result_of(now), strict=True)
    return now.out_of_time or all(before in (None, after) for before, after in pairs)


class SavedRuns:
    def __init__(self, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.at = by_size(runs)
        self.most_run = max(self.at.values(), key=len)
        # Where only the success varies, one run that comes out the same shows little.
        alike = grouped(runs, lambda run: (run.size, run.success))
        self._alike = {key: Counter(map(result_of, here)) for key, here in alike.items()}
        self.are_detailed = not all(map(all_alike, alike.values()))

    def chance_of(self, run: Run, times: int = 1) -> float:
        """Of this result from each of the next independent runs at its size, by Laplace's rule."""
        same = self._alike.get((run.size, run.success), Counter())[result_of(run)]
        return math.prod((same + 1 + k) / (len(self.at[run.size]) + 2 + k) for k in range(times))

    def rarest_first(self) -> list[Run]:
        """The runs that are least likely to come out the same by luck; among equals, the latest."""
        return sorted(self.runs, key=self.chance_of, reverse=True)[::-1]

    def most_sensitive(self) -> list[Run]:
        """The runs that a change is most likely to alter come first: successes at small sizes
        and failures at large ones, in turn. The third is the one that a lower cap would lose."""
        in_order = sorted(self.runs, key=lambda run: run.size)
        successes = [run for run in in_order if run.success]
        failures = [run for run in reversed(in_order) if not run.success]
        chosen = [run for pair in zip_longest(successes, failures) for run in pair if run]
        if successes and self.are_detailed:
            chosen.insert(2, max(successes, key=lambda run: run.evaluations or 0))
        return list(dict.fromkeys(chosen))

    def repeat(self, saved: Run, now: Run, redo: Redo, most: int, enough: float) -> Difference:
        """Redo a run that came out differently, while that could bring the chance to `enough`.

        `now` counts as the first of at most `most` runs.
        """
        done, repeatable = 1, True
        while True:
            flipped = now.success != saved.success
            chances = [
                min(
                    self._chance_of_ties(saved, now, count) if repeatable else 1.0,
                    self._chance_of_flips(saved, count) if flipped else 1.0,
                )
                for count in (done, most)
            ]
            if done >= most or (done > 1 and (chances[0] <= enough or chances[1] > enough)):
                return Difference(saved, now, chances[0], done)
            again = redo(saved)
            done += 1
            if again.success != now.success or again.out_of_time:
                return Difference(saved, now, 1.0, done)
            repeatable = repeatable and result_of(again) == result_of(now)

    def _chance_of_flips(self, saved: Run, count: int) -> float:
        """That `count` given runs all have the other outcome, in a random order of this size's."""
        here = self.at[saved.size]
        others = count + sum(run.success != saved.success for run in here)
        return math.comb(others, count) / math.comb(len(here) + count, count)

    def _chance_of_ties(self, saved: Run, now: Run, count: int) -> float:
        """That `count` given runs all have one result, other than the saved run's."""
        results = Counter(map(result_of, self.at[saved.size]))
        results[result_of(now)] += count
        tied = sum(math.comb(n, count) for each, n in results.items() if each != result_of(saved))
        at_this_size = tied / math.comb(results.total(), count)
        return min(at_this_size, self.chance_of_tie(now.success) ** (count - 1))

    def chance_of_tie(self, success: bool) -> float:
        """That two runs of one size and outcome agree in every detail, judged from all sizes."""
        groups = [each for (_, outcome), each in self._alike.items() if outcome == success]
        ties = sum(math.comb(n, 2) for group in groups for n in group.values())
        pairs = sum(math.comb(group.total(), 2) for group in groups)
        # Likely results tie again more often than the average pair does, hence the factor.
        return min(1.0, 2 * (ties + 1) / (pairs + 1))
