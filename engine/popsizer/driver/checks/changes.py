"""Finding out whether the GA is still the one that gave a session's runs."""

from dataclasses import replace

from popsizer.driver.checks.inputs import Inputs, environment_digest, touched_since
from popsizer.driver.checks.record import LEAST_ALLOWED, CheckRuns
from popsizer.driver.checks.redo import Difference, SavedRuns, reproduces
from popsizer.errors import SubjectChanged
from popsizer.files import file_digest
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer.text import one_line

# For an unchanged GA that seeds itself. It is generous, as a missed change gives a wrong answer.
UNLIKELY = 0.02
ROUTINE_RUNS = 2  # a success that a worse GA would lose, and a failure that a better one would


def comparable_fingerprint(session: Session, fingerprint: dict[str, str]) -> dict[str, str]:
    """With those entries of the session's that only the first release made."""
    older = {}
    for name, was in (session.state.fingerprint or {}).items():
        if name.startswith("<python>:"):
            older[name] = was  # `Inputs` compares it.
        elif name not in fingerprint and (file := session.job.subject.path(name)).is_file():
            older[name] = file_digest(file)
    return older | fingerprint


def check_unchanged(checks: CheckRuns, inputs: Inputs, saved: SavedRuns) -> None:
    """Raises SubjectChanged."""
    record, changed = checks.record, inputs.changed()
    # Redone runs can clear a doubtful input if they report enough to tell two GAs apart. For a
    # session of the first release, they are all that there is to go by.
    can_be_cleared = all(changed.values()) and (saved.are_detailed or inputs.saved is None)
    if changed and not (record.repeatable and can_be_cleared):
        raise _changed(checks.session, list(changed))
    wanted = LEAST_ALLOWED if changed else _routine_runs(checks)
    if not saved.are_detailed:
        wanted = max(wanted, checks.left // 2)  # A bare success may survive a change by luck.
    if record.repeatable and wanted:
        difference = _redo_sensitive_runs(checks, saved, wanted, inputs)
        changed = inputs.changed()
        if difference and (changed or difference.chance <= UNLIKELY):
            raise _changed(checks.session, list(changed), difference)
        record.repeatable = difference is None


def _routine_runs(checks: CheckRuns) -> int:
    """The allowance holds over all resumes, unless something that the GA could use was touched."""
    record = checks.record
    if checks.left >= ROUTINE_RUNS or record.environment != environment_digest():
        return ROUTINE_RUNS
    return ROUTINE_RUNS if touched_since(record.used_at, checks.session) else max(0, checks.left)


def _redo_sensitive_runs(
    checks: CheckRuns, saved: SavedRuns, wanted: int, inputs: Inputs
) -> Difference | None:
    for done, target in enumerate(saved.most_sensitive()[:wanted]):
        if reproduces(target, now := checks.redo(target)):
            continue
        if inputs.changed():
            return Difference(target, now, 1.0)
        most, luck = max(LEAST_ALLOWED - done, checks.left + 1), checks.record.luck
        if not saved.are_detailed:
            return _follow_up_a_flip(checks, saved, target, now, most)
        found = saved.repeat(target, now, checks.redo, most, UNLIKELY / luck)
        return replace(found, chance=found.chance * luck) if found.chance < 1 else found
    return None


def _follow_up_a_flip(
    checks: CheckRuns, saved: SavedRuns, target: Run, now: Run, most: int
) -> Difference:
    """Repeat the run if that can settle it. If not, try those that luck is least likely to flip."""
    luck = checks.record.luck
    for times in range(min(2, most), most + 1):
        if (chance := luck * saved.chance_of(now, times)) <= UNLIKELY:
            repeats = all(reproduces(now, checks.redo(target)) for _ in range(times - 1))
            return Difference(target, now, chance if repeats else 1.0, times)
    chance = luck * saved.chance_of(now)
    alike = [run for run in saved.rarest_first() if run.success == target.success and run != target]
    for other in alike[::-1][: most - 1]:
        if chance > UNLIKELY:
            chance *= saved.chance_of(checks.redo(other))
    return Difference(target, now, chance)


def _changed(
    session: Session, names: list[str], difference: Difference | None = None
) -> SubjectChanged:
    listed = ", ".join(name.removeprefix("<python>:") for name in names[:3])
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
