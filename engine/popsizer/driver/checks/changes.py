"""Finding out whether the GA is still the one that gave a session's runs."""

from popsizer.driver.checks.allowance import LEAST_ALLOWED
from popsizer.driver.checks.inputs import Inputs, environment_digest, touched_since
from popsizer.driver.checks.record import CheckRuns
from popsizer.driver.checks.redo import (
    SavedRuns,
    describe_difference,
    keeps_repeating,
    redo,
    repeats,
)
from popsizer.errors import SubjectChanged
from popsizer.files import file_digest
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.subjects.base import PYTHON_OBJECT
from popsizer.text import one_line

# Once luck explains the repeated results no better than this, one new result shows a change.
ENOUGH_LUCK = 0.004
ROUTINE_RUNS = 2  # a success that a worse GA would lose, and a failure that a better one would
MOST_RUNS = 6


def comparable_fingerprint(session: Session, fingerprint: dict[str, str]) -> dict[str, str]:
    """With those entries of the session's that only the first release made."""
    older = {}
    for name, was in (session.state.fingerprint or {}).items():
        if name.startswith(PYTHON_OBJECT):
            older[name] = was  # `Inputs` compares it.
        elif name not in fingerprint and (file := session.job.subject.path(name)).is_file():
            older[name] = file_digest(file)
    return older | fingerprint


def check_unchanged(checks: CheckRuns, inputs: Inputs, saved: SavedRuns) -> None:
    """Raises SubjectChanged."""
    session, record, changed = checks.session, checks.record, inputs.changed()
    # Redone runs can clear a doubtful input if they report enough to tell two GAs apart. For a
    # session of the first release, they are all that there is to go by.
    can_be_cleared = all(changed.values()) and (saved.are_detailed or inputs.saved is None)
    if changed and not (record.repeatable and can_be_cleared):
        raise _changed(session, list(changed))
    if not record.repeatable:
        return
    wanted = ROUTINE_RUNS
    if (
        changed
        or record.environment != environment_digest()
        or touched_since(record.used_at, session)
    ):
        checks.renew()
        wanted = max(LEAST_ALLOWED, min(checks.left // 2, MOST_RUNS))
    for target in saved.most_sensitive()[: min(wanted, checks.left)]:
        if now := redo(checks, saved, target):
            changed = inputs.changed()  # without the files that this very run wrote
            if changed or _is_no_luck(checks, saved, now):
                raise _changed(session, list(changed), describe_difference(target, now))
            record.repeatable = False
            return


def _is_no_luck(checks: CheckRuns, saved: SavedRuns, now: Run) -> bool:
    """Whether the GA repeats its runs, so that a new result must come from a change."""
    record = checks.record
    if saved.are_detailed and checks.left and not repeats(checks, saved, now):
        return False
    if record.luck <= ENOUGH_LUCK:
        return True
    witness = now if saved.are_detailed else _best_witness(checks, saved, now.success)
    return keeps_repeating(checks, saved, witness, ENOUGH_LUCK / record.luck)


def _best_witness(checks: CheckRuns, saved: SavedRuns, success: bool) -> Run:
    """A run that the change would give this outcome, which luck rarely would.

    A GA that got better still succeeds where it did, and one that got worse still fails. Failing
    that, the run nearest to those is the likeliest to have flipped.
    """

    def merit(run: Run) -> tuple[bool, bool, float]:
        chance = saved.chance_of(run._replace(success=success))
        is_enough = checks.record.luck * chance**checks.left <= ENOUGH_LUCK
        return is_enough, run.success == success, -chance if run.success == success else chance

    return max(saved.runs, key=merit)._replace(success=success)


def _changed(session: Session, names: list[str], difference: str = "") -> SubjectChanged:
    listed = ", ".join(name.removeprefix(PYTHON_OBJECT) for name in names[:3])
    cause = f"{one_line(listed, 200)} changed since this session began"
    if not names:
        cause = (
            f"The GA has changed since this session began: {difference}. A file or a library that "
            "it uses has changed, or it keeps state between runs"
        )
    return SubjectChanged(
        f"{cause}, so new runs may not be comparable with the {len(session.runs):,} that the "
        "session has. Start a new session or, if the change leaves those outcomes valid, resume "
        "with `accept_changes=True`."
    )
