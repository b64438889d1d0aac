"""A simulated curve in place of a real GA, so that its sizing can be repeated at no cost."""

from dataclasses import replace

from popsizer.curves import Logistic
from popsizer.errors import PopsizerError
from popsizer.job import Job, SubjectSpec
from popsizer.session.history import History
from popsizer.session.session import Session
from popsizer.session.state import State
from popsizer.text import counted, one_line
lazy from popsizer.stats.fits import fit_logistic

PILOT_RUNS = 1_000


def fitted_job(session: Session) -> tuple[Job, str]:
    """The session's job on a logistic curve fitted to its bars, and a line that says so."""
    job, runs = session.job, len(session.runs)
    fit = fit_logistic(session.replay.sizer.knowledge.bars())
    if fit is None:
        raise PopsizerError(
            f"Repeats need a curve, and none fits this session's {counted(runs, 'run')}: "
            "it takes successes and failures, with success rising by size."
        )
    curve = Logistic(*(float(f"{value:.4g}") for value in fit))
    label = one_line(job.subject.label, 40)
    return (
        replace(job, subject=SubjectSpec.from_options({"curve": str(curve)})),
        f"Simulated from a curve fitted to {counted(runs, 'run')} of {label}.",
    )


def session_at(history: History, run: int) -> Session:
    """A session in memory that carries on from this run. Its code counts as agreed to."""
    past = history.up_to(run)
    session = Session(past.job)
    session.state = State(past)
    return session


def wants_pilot(session: Session) -> bool:
    """Whether a built-in GA should first do more runs for the fit. Users' code never does."""
    subject = session.job.subject
    if not subject.ga or subject.users_code or len(session.runs) >= PILOT_RUNS:
        return False
    return session.plan.ask() is not None
