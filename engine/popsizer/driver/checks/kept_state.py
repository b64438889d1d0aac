"""Finding state that outlives a run, by redoing a run from other state than it began with."""

import math
from itertools import takewhile

from popsizer.driver.checks.changes import ENOUGH_LUCK
from popsizer.driver.checks.patterns import KEEP_NO_STATE, result_of
from popsizer.driver.checks.record import CheckRuns
from popsizer.driver.checks.redo import SavedRuns, describe_difference, keeps_repeating, redo
from popsizer.errors import NotIndependent
from popsizer.outcome import Run

UNLIKELY = 1e-4  # for an honest GA that seeds itself
ROUTINE_RUNS = 3
STREAK = 20
MOST_RUNS = 400  # A lone failure is followed by so many successes in under 0.1% of honest sizings.
TINY_SIZE = 2
ALWAYS_SOLVED = (
    "No run failed or varied. A GA that reads an earlier run's best solution does that too, so "
    "nothing is guaranteed. If it reads none, resume with `deterministic=True`."
)


def check_state(checks: CheckRuns, saved: SavedRuns) -> None:
    """Raises NotIndependent. It also learns whether the GA repeats its runs, for a later resume."""
    record, subject = checks.record, checks.subject
    afresh = subject.can_run_afresh and not subject.runs_in_caller
    # An early run began with as little state as a fresh process has.
    late = saved.runs[len(saved.runs) // 2 :] if afresh else saved.runs
    if saved.are_detailed:  # How often details agree by luck is best known where most runs are.
        size = max((run.size for run in late), key=lambda size: len(saved.at[size]))
        late = [run for run in late if run.size == size]
    target = min(reversed(late), key=saved.chance_of)
    for _ in range(ROUTINE_RUNS):
        # After the first, a run is kept in hand for a resume.
        is_due = checks.left > 1 if record.luck < 1 else checks.left > 0
        if not (is_due and record.repeatable and record.luck > ENOUGH_LUCK):
            return
        if now := redo(checks, saved, target, afresh):
            # A GA with state gives that new result again. One that seeds itself does not.
            if keeps_repeating(checks, saved, now, UNLIKELY, afresh):
                raise _kept_state(target, now, afresh)
            record.repeatable = False


def check_hall_of_fame(checks: CheckRuns, saved: SavedRuns, is_closing: bool) -> None:
    """A best solution that outlives the run makes every run succeed after the first that does.

    Then an early failure now succeeds, and a late success fails in a fresh process.
    """
    record, runs = checks.record, saved.runs
    if sum(run.success for run in runs[-STREAK:]) < STREAK:
        record.doubt = None
        return
    # A sizing then goes down to a size where no run would succeed by itself.
    smallest = saved.at[min(saved.at)][-1]
    # A GA that has not been seen to repeat its runs is checked even if the allowance is spent.
    if not (checks.left or record.doubt or (smallest.success and record.luck == 1)):
        return
    largest = max(run.size for run in runs if run.success)
    early = [run for run in takewhile(lambda run: not run.success, runs) if run.size <= largest]
    if is_closing and smallest.success and checks.subject.can_run_afresh:
        if not record.fresh_succeeds:
            _flip_repeatedly(checks, saved, smallest, failures=0)
    elif record.forgets_success or (not record.repeatable and not is_closing):
        return
    elif early:
        target, later = min(early, key=lambda run: run.size), runs[len(early) :]
        # Each worker has a hall of fame of its own, so with several, some later runs fail too.
        if _has_workers(checks) or smallest.success or all(run.success for run in later):
            _flip_repeatedly(checks, saved, target, len(early))
    elif is_closing and smallest.size <= TINY_SIZE and not checks.session.job.schedule:
        _check_first_run(checks, saved)


def _check_first_run(checks: CheckRuns, saved: SavedRuns) -> None:
    """The very first run succeeded, and it alone began with nothing that an earlier one left."""
    first = saved.runs[0]
    now = redo(checks, saved, first) if checks.left and saved.are_detailed else None
    if now and keeps_repeating(checks, saved, now, UNLIKELY):
        raise _kept_state(first, now, afresh=False)
    is_unclear = saved.chance_of_details(now) > 0.5 if now else not saved.are_detailed
    if is_unclear and all(run.success for run in saved.runs):
        checks.record.doubt = ALWAYS_SOLVED
    else:
        checks.record.forgets_success = True


def _flip_repeatedly(checks: CheckRuns, saved: SavedRuns, target: Run, failures: int) -> None:
    """Run at the target's size while used processes always succeed, and fresh ones fail.

    `failures` came from a fresh state. Once the allowance is spent, ordinary runs carry on.
    """
    latest = (run for run in reversed(saved.runs) if run.size <= target.size)
    successes = len(list(takewhile(lambda run: run.success, latest)))
    record, fresh_ones_fail = checks.record, checks.subject.can_run_afresh
    afresh, details, misses = target.success, 1.0, 0
    done: list[Run] = []
    while checks.left or checks.can_add_run:
        now = checks.redo(target, afresh) if checks.left else checks.add_run(target.size, afresh)
        misses += not (afresh or now.success)
        # One of several workers may just have found no solution yet.
        may_excuse = fresh_ones_fail and _has_workers(checks)
        is_excused = may_excuse and misses <= sum(run.success for run in done)
        is_cleared = (misses and not is_excused) or (afresh and now.success and target.success)
        if is_cleared or now.out_of_time:
            record.fresh_succeeds |= target.success
            record.forgets_success, record.doubt = not done, None
            return
        if done and (now.seed, result_of(now)) == (done[-1].seed, result_of(done[-1])):
            details *= saved.chance_of_details(now)
        done.append(now)
        record.repeatable = False
        failures += not now.success
        successes += now.success and not afresh
        chance = _chance_of_switch(failures, successes) * math.comb(successes + misses, misses)
        if details * chance <= UNLIKELY or len(done) >= MOST_RUNS:
            raise _kept_state(target, done[0], afresh=target.success)
        fresh_ones_fail &= not (afresh and now.success)
        afresh = fresh_ones_fail and failures - misses < successes
    if done:
        record.doubt = _describe_doubt(target, done[0])


def _has_workers(checks: CheckRuns) -> bool:
    return len(set(checks.subject.process_of.values())) > 1


def _chance_of_switch(failures: int, successes: int) -> float:
    """The greatest chance that some given runs all fail, and some others all succeed."""
    rate = successes / (failures + successes)
    return float((1 - rate) ** failures * rate**successes)


def _describe_doubt(target: Run, now: Run) -> str:
    return (
        f"The GA may keep state between runs, so nothing is guaranteed: the latest runs all "
        f"succeeded, and {describe_difference(target, now)}."
    )


def _kept_state(target: Run, now: Run, afresh: bool) -> NotIndependent:
    if now.seed == target.seed:
        found = describe_difference(target, now)
    else:
        found = (
            f"at size {target.size:,}, runs now keep {'succeeding' if now.success else 'failing'}"
        )
    where = " in a fresh process" if afresh else ""
    return NotIndependent(
        f"The GA keeps state between runs: {found}{where}, and further runs rule out chance. "
        f"{KEEP_NO_STATE}"
    )
