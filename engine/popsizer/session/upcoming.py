"""The runs that a session will probably ask for next."""

from collections.abc import Iterator
from itertools import islice

from popsizer.methods.batch import Rollouts
from popsizer.methods.sizer import Sizer
from popsizer.outcome import RunKey
from popsizer.session.session import Session


class ScheduledRuns:
    """The counterpart of `Rollouts` for a session that measures, whose future is certain."""

    def __init__(self, session: Session) -> None:
        self._plan = session.plan
        self._state = session.state

    def is_safe(self, size: int) -> bool:
        return True

    def roll(self, horizon: int) -> Iterator[RunKey]:
        return islice(self._missing_runs(), horizon)

    def _missing_runs(self) -> Iterator[RunKey]:
        plan, taken = self._plan.copy(), self._state.consumed.copy()
        while (size := plan.ask()) is not None:
            if (size, taken[size]) not in self._state.ahead:
                yield size, taken[size]
            taken[size] += 1
            plan.tell(size, True)

    def further_runs(self, batch: list[RunKey]) -> Iterator[RunKey]:
        return iter(())

    def best_batch(self, count: int) -> list[RunKey]:
        return list(self.roll(count))


def upcoming_runs(session: Session, avoid_small: bool) -> Rollouts | ScheduledRuns:
    plan, state = session.plan, session.state
    if not isinstance(plan, Sizer):
        return ScheduledRuns(session)
    # Workers add to `ahead` from other threads, so it is copied in one step.
    ahead = {key: run.success for key, run in state.ahead.copy().items()}
    return Rollouts(plan, state.consumed, ahead, avoid_small)
