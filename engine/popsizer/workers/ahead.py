"""Doing a session's runs ahead of its plan, on a pool.

Runs are handed over by size and index, never in order of completion. Each is logged as soon as it
ends. An error is kept until the plan asks for that very run.
"""

import math
import time
from collections import deque
from functools import partial

from popsizer.errors import Interrupted, PopsizerError
from popsizer.outcome import Run, RunKey
from popsizer.session.session import Session
from popsizer.subjects.base import Subject
from popsizer.workers.backend import Backend
from popsizer.workers.lookahead import Lookahead, SpeculativeRun
from popsizer.workers.pool import Pool, Task
from popsizer.workers.runner import Runner

HORIZON = 1.5  # tasks for each slot that a rollout (one simulated future) looks ahead
FIRST_HORIZON = 24  # runs; early on, many short rollouts guess better than a few long ones
FRESH_SHARE = 0.5  # A guess lasts until this share of the slots, or of its reserve, has finished.
MOST_ROLLOUTS = 32
PLANNING_SHARE = 0.01  # of the workers' time
PLANNING_DELAY = 0.06  # of one task's time
RESERVE_SECONDS = 0.2
UNTIMED_RUN = 0.1  # seconds assumed until one has ended
LARGEST_BATCH = 256
RECOUNT_SECONDS = 1.0


class AheadRunner(Runner):
    def __init__(self, subject: Subject, session: Session, pool: Pool, backend: Backend) -> None:
        super().__init__(subject, session, pool)
        self._backend = backend
        self._queued: deque[SpeculativeRun] = deque()
        self._guessed: list[SpeculativeRun] = []
        self._in_flight: set[RunKey] = set()
        self._tasks = 0  # under way
        self._errors: dict[RunKey, PopsizerError] = {}
        self._fatal: BaseException | None = None  # such as a full disk, or Interrupted once closed
        self._run_seconds: float | None = None
        self._planned_at = -1  # the pool's count of finished tasks
        self._guess_lasts = 1.0  # tasks
        with pool.changed:
            pool.sources.append(self)

    def prepare(self) -> None:
        self._backend.prepare()

    def fetch(self, size: int, index: int) -> Run:
        key = size, index
        if self._fatal:
            raise self._fatal
        if self._backend.quicker_in_caller(self._run_seconds) and not self._under_way(key):
            run = super().fetch(size, index)
            self._time(run)
            return run
        return self.session.state.ahead.get(key) or self._wait_for(key)

    def run_unlogged(self, size: int, seed: int, afresh: bool) -> Run:
        self.pool.borrow_slot(give_up=lambda: self.closed)
        try:
            (result,) = self._backend.do([(size, seed, afresh)])
        finally:
            self.pool.return_slot()
        if isinstance(result, Run):
            return result
        raise result

    def _under_way(self, key: RunKey) -> bool:
        """Clear the speculative queue, and return whether this run has started."""
        with self.pool.changed:
            self._queued.clear()
            return key in self._in_flight or key in self._errors

    def _wait_for(self, key: RunKey) -> Run:
        pool, ahead = self.pool, self.session.state.ahead
        needed = SpeculativeRun(math.inf, key)
        with pool.changed:
            self._queued.appendleft(needed)
            pool.fill()
        while True:
            pool.slots = self._backend.count_slots(pool.slots)
            with pool.changed:
                pool.changed.wait_for(
                    lambda: key in ahead or key in self._errors or self._fatal or self._plan_due(),
                    RECOUNT_SECONDS,
                )
                if error := self._fatal or self._errors.pop(key, None):
                    raise error
                if key in ahead:
                    pool.fill()
                    return ahead[key]
                newly_finished, self._planned_at = pool.finished - self._planned_at, pool.finished
            self._queue([needed, *self._guess(newly_finished)])

    def _plan_due(self) -> bool:
        """Whether the last guess is out of date. That is sooner if a slot lacks work."""
        if self.pool.free > 0 and self.priority() is not None:
            self.pool.fill()
        has_room = self._backend.has_room(self._tasks)
        lacks_work = has_room and (self.pool.free > 0 or self.priority() is None)
        return self.pool.finished - self._planned_at >= (1 if lacks_work else self._guess_lasts)

    def _guess(self, newly_finished: int) -> list[SpeculativeRun]:
        """Guess the next runs. The more tasks have finished, the longer the guess may take."""
        batch, slots = self._batch_size(), self.pool.slots
        task_seconds = batch * (self._run_seconds or UNTIMED_RUN)
        allowance = task_seconds * min(
            PLANNING_DELAY, PLANNING_SHARE * max(newly_finished, self.pool.free)
        )
        deadline = time.perf_counter() + allowance
        # Quick runs on few workers get a longer queue, or each would pay for a guess of its own.
        reserve = min(int(RESERVE_SECONDS / task_seconds), len(self.session.runs) // 32)
        self._guess_lasts = FRESH_SHARE * max(slots, reserve, 2)
        with self.pool.changed:
            broken = set(self._errors)
        horizon = math.ceil(HORIZON * slots * batch)
        if not self.session.job.schedule:
            horizon = min(horizon, FIRST_HORIZON + len(self.session.runs))
        lookahead = Lookahead(self.session, max(horizon, reserve), broken)
        while lookahead.rollouts < (1 if self.session.job.schedule else MOST_ROLLOUTS):
            lookahead.roll()
            if time.perf_counter() > deadline or self.closed:
                break
        stale = min(1.0, newly_finished / slots)
        self._guessed = lookahead.ranked(self._guessed, trust=1 - stale)
        return self._guessed

    def _queue(self, guesses: list[SpeculativeRun]) -> None:
        with self.pool.changed:
            self._queued = deque(guesses)
            self.pool.fill()

    def _batch_size(self) -> int:
        if not self._run_seconds:
            return 1
        # How far a sizing can be guessed grows with the runs that it has.
        guessable = 4 + len(self.session.runs) // self.pool.slots
        largest = LARGEST_BATCH if self.session.job.schedule else min(LARGEST_BATCH, guessable)
        return max(1, min(largest, int(self._backend.batch_seconds / self._run_seconds)))

    def _time(self, run: Run) -> None:
        earlier = self._run_seconds or run.seconds
        self._run_seconds = earlier + 0.1 * (run.seconds - earlier)

    def priority(self) -> float | None:
        while self._queued and not self._is_open(self._queued[0].key):
            self._queued.popleft()
        has_task = self._queued and self._backend.has_room(self._tasks)
        return self._queued[0].worth if has_task else None

    def _is_open(self, key: RunKey) -> bool:
        state = self.session.state
        # In this order, as consuming a run counts it first and then takes it out of `ahead`.
        started = key in self._in_flight or key in self._errors or key in state.ahead
        return not started and key[1] >= state.consumed[key[0]]

    def take_task(self) -> Task:
        keys: list[RunKey] = []
        while len(keys) < self._batch_size() and self.priority() is not None:
            keys.append(self._queued.popleft().key)
            self._in_flight.add(keys[-1])
        self._tasks += 1
        return partial(self._do, keys)

    def _do(self, keys: list[RunKey]) -> None:
        try:
            job = self.session.job
            requests = [(size, job.run_seed(size, index)) for size, index in keys]
            for key, result in zip(keys, self._backend.do(requests), strict=False):
                self._keep(key, result)
            with self.pool.changed:
                if not self._in_flight.isdisjoint(keys):  # cut short, so the rest needs a new plan
                    self._in_flight.difference_update(keys)
                    self._queued.clear()
        except BaseException as error:  # the driver's thread raises it
            with self.pool.changed:
                self._fatal = self._fatal or error
                self._queued.clear()
        finally:
            with self.pool.changed:
                self._tasks -= 1

    def _keep(self, key: RunKey, result: Run | PopsizerError) -> None:
        with self.pool.changed:
            if self.closed:
                return
            if isinstance(result, Run):
                self.session.keep_ahead(key[1], result)
                self._time(result)
            else:
                self._errors[key] = result
            self._in_flight.remove(key)

    def rest(self) -> None:
        with self.pool.changed:
            self._queued.clear()
            self._guessed, self._planned_at = [], -1

    def close(self) -> None:
        with self.pool.changed:
            if not self.closed:
                self.pool.sources.remove(self)
            self.closed, self._fatal = True, Interrupted()
        self._backend.close()
        super().close()
