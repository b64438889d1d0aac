"""Listing a session's next runs, to be done elsewhere."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NotRequired, TypedDict

from popsizer.elsewhere.opening import editing
from popsizer.errors import PopsizerError
from popsizer.job.keywords import FilePath
from popsizer.job.options import parse_value, whole
from popsizer.session.session import Session
from popsizer.session.state import PLANNED
from popsizer.session.upcoming import upcoming_runs
from popsizer_sessions import catalogue
from popsizer_sessions.errors import NoSuchSession

MOST_PLANNED = 100_000


class PlannedRun(TypedDict):
    """One run to do. `instance` is there if the subject has instances."""

    size: int
    seed: int
    instance: NotRequired[str]


def planned_counts(session: Session) -> Counter[int]:
    try:
        pairs = session.state.properties.get(PLANNED, [])
        return Counter({size: whole(1, 10**8)(count) for size, count in pairs})
    except ValueError, TypeError:
        raise PopsizerError(f"{session.path} is damaged: its plans make no sense.") from None


def consume_done_runs(session: Session) -> None:
    """Consume the runs done ahead, for as long as they are the ones that the session asks for."""
    state = session.state
    while (size := session.plan.ask()) and (run := state.ahead.get((size, state.consumed[size]))):
        session.consume(run)


def plan_runs(session: Session, count: int) -> list[PlannedRun]:
    """Up to `count` runs, the most useful first. They stay the same until results come in."""
    consume_done_runs(session)
    if session.plan.ask() is None:
        return []
    job, counts = session.job, planned_counts(session)
    avoid_small = job.subject.manual or bool(job.subject.users_code)
    runs = []
    for size, index in upcoming_runs(session, avoid_small).best_batch(count):
        counts[size] = max(counts[size], index + 1)
        runs.append(run := PlannedRun(size=size, seed=job.run_seed(size, index)))
        if instance := job.subject.instance_for(run["seed"]):
            run["instance"] = instance
    session.set_property(PLANNED, sorted(map(list, counts.items())))
    return runs


def plan_session(
    name: FilePath, count: object, options: Mapping[str, Any]
) -> tuple[Session, list[PlannedRun]]:
    """Only options start a new session, so that a mistyped name does not."""
    checked = parse_value("runs", whole(1, MOST_PLANNED), count)
    if all(value is None for value in options.values()):
        try:
            name = catalogue.find(name)
        except NoSuchSession as error:
            raise NoSuchSession(f"{error} To start one, give its goal: `target=0.9`.") from None
    with editing(name, None, options) as session:
        return session, plan_runs(session, checked)
