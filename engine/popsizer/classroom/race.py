"""Several methods on one subject, in step. Run j at size n is done once and serves them all."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, NamedTuple, Self

from popsizer.classroom.truth import CONCLUSIONS, is_right, true_size
from popsizer.driver.driver import Driver
from popsizer.errors import UsageError
from popsizer.job import Goal, Job
from popsizer.job.methods import METHODS
from popsizer.job.options import one_of, options_of, parse_value
from popsizer.outcome import Run, RunKey
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.subjects.curve import CurveSubject
from popsizer.workers.workers import Workers

PAPER_CEILING = 200
HEADROOM = 4  # a ceiling made up for the paper's methods is this many times the estimate


class RaceResult(NamedTuple):
    result: Result
    right: bool | None  # None without a conclusion, or where the true curve is unknown


def parse_methods(names: Sequence[str]) -> list[str]:
    """Two or more different methods, written apart or with commas between them."""
    words = " ".join(names).replace(",", " ").split()
    methods = [parse_value("methods", one_of(METHODS), word) for word in words]
    if len(methods) < 2 or len(set(methods)) < len(methods):
        raise UsageError(f"A race takes 2 to {len(METHODS)} different methods.", "methods")
    return methods


def refuse_untaken(methods: Sequence[str], options: Mapping[str, Any]) -> None:
    for name in options:
        if not any(options_of(Goal)[name].applies_to(method) for method in methods):
            raise UsageError(f"No method in this race takes `{name}`.", name)


def goal_for(method: str, options: Mapping[str, Any]) -> Goal:
    """The method's goal, made from those of the options that it takes."""
    taken = {k: v for k, v in options.items() if options_of(Goal)[k].applies_to(method)}
    return Goal.from_options(taken | {"method": method})


def rival_goals(methods: Sequence[str], options: Mapping[str, Any]) -> list[Goal]:
    """A goal for each method, all with one tolerance."""
    # The paper's methods have the stricter needs, so one of them sets it.
    leader = goal_for(max(methods, key=lambda method: METHODS[method].needs_max_size), options)
    shared = {**options, "epsilon": None, "tolerance": str(leader.tolerance)}
    return [goal_for(method, shared) for method in methods]


def options_for_all(goal: Goal, estimate: int) -> dict[str, Any]:
    """The goal's options, with a ceiling and an absolute tolerance that every method can use."""
    options = goal.to_options()
    del options["method"]
    if not METHODS[goal.method].needs_max_size:
        options["max_size"] = min(goal.max_size, max(PAPER_CEILING, HEADROOM * estimate))
        if goal.only_has_budget:
            goal = replace(goal, tolerance=Goal.tolerance)
        if goal.tolerance.relative:
            options["tolerance"] = round(goal.slack(estimate))
    return options


class Race:
    """One thread steps it; any may read the sessions' histories, or call `interrupt`."""

    def __init__(
        self, job: Job, methods: Sequence[str], options: Mapping[str, Any], workers: Workers
    ) -> None:
        """`job` gives the subject and the seed, and `options` the rest of each goal."""
        goals = rival_goals(methods, options)
        self.methods, self.options = methods, options
        self.sessions = [Session(replace(job, goal=goal)) for goal in goals]
        self.job = self.sessions[0].job
        self.workers = workers
        self.is_simulated = job.subject.curve is not None
        self.true_size = (
            true_size(goals[0], CurveSubject(job.subject).rate) if self.is_simulated else None
        )
        self._drivers = [Driver(session, workers) for session in self.sessions]
        self._done: dict[RunKey, Run] = {}

    @property
    def distinct_runs(self) -> int:
        return len(self._done)

    def step(self) -> bool:
        """Give one run to each method that wants one. False once none does."""
        stepped = [self._step(driver) for driver in self._drivers]
        return any(stepped)

    def run(self) -> None:
        while self.step():
            pass

    def _step(self, driver: Driver) -> bool:
        session = driver.session
        if (size := session.plan.ask()) is None:
            return False
        index = session.state.consumed[size]
        if run := self._done.get((size, index)):
            session.keep_ahead(index, run)
        driver.step()
        self._done[size, index] = session.runs[-1]._replace(forecast=None)
        return True

    def judge(self, status: str, answer: int | None, reached: str | None) -> bool | None:
        """Whether a conclusion is right, where that can be known."""
        if not self.is_simulated or status not in CONCLUSIONS:
            return None
        return is_right(self.job.goal, self.true_size, answer, reached)

    def standings(self) -> list[RaceResult]:
        """Results with an answer first, then by runs. Don't call it while a thread steps."""
        results = [session.result() for session in self.sessions]
        results.sort(key=lambda result: (result.size is None, result.runs))
        return [
            RaceResult(result, self.judge(result.status, result.size, result.tolerance))
            for result in results
        ]

    def interrupt(self) -> None:
        for driver in self._drivers:
            driver.interrupt()

    def close(self) -> None:
        with ExitStack() as stack:
            for driver in self._drivers:
                stack.enter_context(driver)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
