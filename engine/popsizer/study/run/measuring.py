"""A cell's measurement: the runs that it still needs, and those that count."""

from collections import Counter
from collections.abc import Sequence

from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session.session import Session


def with_missing_runs(job: Job, session: Session) -> Job:
    """A schedule is taken in order, so the runs that the session holds come first in it."""
    held = +session.state.consumed
    missing = [(size, runs - held[size]) for size, runs in job.schedule if held[size] < runs]
    if missing and missing[0][0] in held:
        missing[0] = missing[0][0], missing[0][1] + held.pop(missing[0][0])
    return job.measuring([*held.items(), *missing])


def first_at_each_size(runs: Sequence[Run], most: int | None) -> list[Run]:
    """A session may hold more runs than today's study asks for."""
    seen, kept = Counter[int](), []
    for run in runs:
        seen[run.size] += 1
        if most is None or seen[run.size] <= most:
            kept.append(run)
    return kept


def advice_after_crash(session: Session, sizing_runs: Sequence[Run]) -> str:
    """Empty unless the measurement had come to a size below all that the sizing tried."""
    size = session.plan.ask()
    if size and size < min((run.size for run in sizing_runs), default=0):
        return f"If the GA can't run with a population of {size}, set min_size. "
    return ""
