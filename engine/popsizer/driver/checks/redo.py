"""Doing a saved run again with its seed, and weighing what comes out.

Another result need not mean a fault, as an honest GA may seed itself from the system's entropy.
It is a fault once the GA has repeated so many results that luck can't explain them.
"""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from popsizer.driver.checks.patterns import all_alike, by_size, result_of
from popsizer.driver.checks.record import CheckRuns
from popsizer.grouping import grouped
from popsizer.outcome import Outcome, Run
from popsizer.session.session import Session

FIT_WEIGHT = 20  # runs


class SavedRuns:
    """A session's runs, and how likely a GA that seeds itself is to give each result again."""

    def __init__(self, session: Session, runs: Sequence[Run]) -> None:
        self.runs = runs
        self.at = by_size(runs)
        self._rates = {size: _success_rate(session, here) for size, here in self.at.items()}
        alike = grouped(runs, lambda run: (run.size, run.success))
        self._results = {key: Counter(map(result_of, here)) for key, here in alike.items()}
        self._ties = {success: self._chance_of_tie(success) for success in (False, True)}
        # Where only the success varies, one run that comes out the same shows little.
        self.are_detailed = not all(map(all_alike, alike.values()))

    def _chance_of_tie(self, success: bool) -> float:
        """That two runs of one size and outcome agree in every detail, judged from all sizes."""
        groups = [each for (_, outcome), each in self._results.items() if outcome == success]
        ties = sum(math.comb(n, 2) for group in groups for n in group.values())
        pairs = sum(math.comb(group.total(), 2) for group in groups)
        # Likely results tie again more often than the average pair does, hence the factor.
        return min(1.0, 2 * (ties + 1) / (pairs + 1))

    def chance_of_details(self, run: Run) -> float:
        """That another run of this size and outcome has its evaluations and fitness too."""
        results = self._results.get((run.size, run.success), Counter())
        same = results[result_of(run)]
        return max(self._ties[run.success], same / results.total() if same > 1 else 0)

    def chance_of(self, run: Run) -> float:
        rate = self._rates[run.size]
        return (rate if run.success else 1 - rate) * self.chance_of_details(run)

    def most_sensitive(self) -> list[Run]:
        """The runs that a change is most likely to alter come first: successes at small sizes
        and failures at large ones, in turn. The fourth is the one that a lower cap would lose."""
        in_order = sorted(self.runs, key=lambda run: run.size)
        successes = [run for run in in_order if run.success]
        failures = [run for run in reversed(in_order) if not run.success]
        chosen = [run for pair in zip_longest(successes, failures) for run in pair if run]
        if successes and self.are_detailed:
            chosen.insert(3, max(successes, key=lambda run: run.evaluations or 0))
        return list(dict.fromkeys(chosen))


def _success_rate(session: Session, here: Sequence[Run]) -> float:
    """The fitted rate, drawn towards the size's own runs, as the fit may be too sure."""
    fitted, weight = 0.5, 2
    if not session.job.schedule:
        fitted, weight = session.replay.sizer.knowledge.forecast(here[0].size), FIT_WEIGHT
    rate = (sum(run.success for run in here) + weight * fitted) / (len(here) + weight)
    return min(max(rate, 0.02), 0.98)


def reproduces(saved: Run, now: Run) -> bool:
    """A run that came back from a `plan` may lack some figures. Time limits depend on the load."""
    pairs = zip(result_of(saved), result_of(now), strict=True)
    return now.out_of_time or all(before in (None, after) for before, after in pairs)


def redo(checks: CheckRuns, saved: SavedRuns, run: Run, afresh: bool = False) -> Run | None:
    """What the run's seed gives now, if that is another result. If not, luck explains less."""
    now = checks.redo(run, afresh)
    if not reproduces(run, now):
        return now
    if not now.out_of_time:
        checks.record.luck *= saved.chance_of(run)
    return None


def repeats(checks: CheckRuns, saved: SavedRuns, run: Run, afresh: bool = False) -> bool:
    return redo(checks, saved, run, afresh) is None


def keeps_repeating(
    checks: CheckRuns, saved: SavedRuns, run: Run, chance: float, afresh: bool = False
) -> bool:
    """Whether the run repeats until luck would do so with at most this chance.

    No run is spent on that if the allowance is too small for it.
    """
    each = saved.chance_of(run)
    needed = math.ceil(math.log(min(chance, 1)) / math.log(each))
    return needed <= checks.left and all(repeats(checks, saved, run, afresh) for _ in range(needed))


def describe_difference(saved: Run, now: Run) -> str:
    before, after = (Outcome(*result_of(run)) for run in (saved, now))
    return f"at size {saved.size:,}, seed {saved.seed} gave '{before}' and now gives '{after}'"
