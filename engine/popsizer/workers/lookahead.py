"""Ranking the runs that a session may ask for next, so that idle workers can do them ahead.

A run is worth more the more rollouts ask for it, and the sooner they do.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice, takewhile
from typing import NamedTuple

from popsizer.outcome import RunKey
from popsizer.session.session import Session
from popsizer.session.upcoming import upcoming_runs

MOST_TRUST = 0.7
FEWEST_RANKED = 2  # horizons
NEGLIGIBLE = 0.02


class SpeculativeRun(NamedTuple):
    worth: float  # from 0 to 1
    key: RunKey


class Lookahead:
    """The rollouts from one moment of a session. Use it in the thread that drives the session."""

    def __init__(self, session: Session, horizon: int, broken: Collection[RunKey] = ()) -> None:
        """A rollout ends after `horizon` unfinished runs, or at one of the `broken` ones."""
        self._upcoming = upcoming_runs(session, avoid_small=bool(session.job.subject.users_code))
        self._horizon = horizon
        self._broken = broken
        self._worth: dict[RunKey, float] = defaultdict(float)
        self.rollouts = 0

    def roll(self) -> None:
        self.rollouts += 1
        keys = takewhile(lambda key: key not in self._broken, self._upcoming.roll(self._horizon))
        for place, key in enumerate(keys):
            self._worth[key] += 1 - place / self._horizon

    def ranked(
        self, earlier: Iterable[SpeculativeRun] = (), trust: float = 0.0
    ) -> list[SpeculativeRun]:
        """The worthiest first. A few rollouts are noisy, so an earlier ranking counts too."""
        share = min(trust, MOST_TRUST)
        worths = {key: (1 - share) * worth / self.rollouts for key, worth in self._worth.items()}
        for worth, key in earlier:
            if share * worth > NEGLIGIBLE:
                worths[key] = worths.get(key, 0) + share * worth
        safe = [
            SpeculativeRun(w, key) for key, w in worths.items() if self._upcoming.is_safe(key[0])
        ]
        safe.sort(key=lambda run: -run.worth)
        if self._broken:
            return safe
        # Early on, a few rollouts name too few runs for all the workers.
        further = self._upcoming.further_runs([run.key for run in safe])
        spare = islice(further, max(FEWEST_RANKED * self._horizon - len(safe), 0))
        return safe + [SpeculativeRun(0, key) for key in spare]
