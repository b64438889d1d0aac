"""Finding state that outlives a run, by redoing a run from other state than it began with."""

import math
from collections.abc import Sequence
from functools import partial
from itertools import count, takewhile

from popsizer.driver.checks.patterns import KEEP_NO_STATE, RunResult, result_of
from popsizer.driver.checks.record import LEAST_ALLOWED, SHARE_ALLOWED, CheckRuns
from popsizer.driver.checks.redo import Difference, SavedRuns, reproduces
from popsizer.errors import NotIndependent
from popsizer.outcome import Run
from popsizer.text import counted

UNLIKELY = 3e-4  # for an honest GA that seeds itself
FAIR_LUCK, SURE_LUCK = 0.2, 1e-3  # chances that the redone runs came out the same by luck
STREAK = 20
MOST_TIMES = 25


def check_state(checks: CheckRuns, saved: SavedRuns) -> None:
    """Raises NotIndependent. It also learns whether the GA repeats its runs, for a later resume."""
    record, subject = checks.record, checks.subject
    check_first_failure(checks, saved.runs)
    # With a hall of fame, a sizing goes down to a size where no run would succeed by itself.
    latest = [*saved.runs[-STREAK:], saved.at[min(saved.at)][-1]]
    is_due = checks.left > 0 or not record.forgets_success
    if is_due and all(run.success for run in latest) and subject.can_run_afresh:
        _redo(checks, saved, saved.most_run[-1], afresh=True)
        record.forgets_success = True
        return
    afresh = subject.can_run_afresh and not subject.runs_in_caller
    # An early run began with as little state as a fresh process has.
    late = set(saved.runs[len(saved.runs) // 2 :] if afresh else saved.runs)
    # One run shows that a GA repeats its details. With only successes to go by, it takes more.
    wanted = 1 if saved.are_detailed else max(1, int(SHARE_ALLOWED * len(saved.runs)))
    if record.luck <= FAIR_LUCK and record.runs >= wanted:
        return
    candidates = [run for run in saved.rarest_first() if run in late]
    targets, luck = [], record.luck
    for run in candidates[: max(0, min(wanted, checks.left)) if record.repeatable else 0]:
        targets.append(run)
        if (luck := luck * saved.chance_of(run)) <= SURE_LUCK:
            break
    # Half of the allowance is kept in hand, to follow up a run that comes out differently.
    with checks.redoing_at_once(targets[: checks.left // 2], afresh):
        for target in targets:
            if record.repeatable and checks.left > 0:
                _redo(checks, saved, target, afresh)


def check_first_failure(checks: CheckRuns, runs: Sequence[Run]) -> None:
    """A hall of fame that outlives the run makes every run succeed after the first that does.

    Where it looks so, an early failure is redone for as long as it now succeeds, yet fails in a
    fresh process.
    """
    if checks.record.forgets_success or sum(run.success for run in runs[-STREAK:]) < STREAK:
        return
    saved = SavedRuns(runs)
    largest = max(run.size for run in runs if run.success)
    early = [r for r in takewhile(lambda run: not run.success, saved.runs) if r.size <= largest]
    if not early:
        return
    target, failures = min(early, key=lambda run: run.size), len(early)
    later = [run.success for run in runs[len(early) :] if run.size <= target.size]
    successes = len(later) if all(later) else 0
    afresh = checks.subject.can_run_afresh
    results: set[RunResult] = set()

    def chance(times: int) -> float:
        """That the failures all come first in a random order, and that the new details agree."""
        failed = failures + (times - 1 if afresh else 0)
        details = saved.chance_of_tie(success=True) ** (times - 1) if len(results) < 2 else 1.0
        return details / math.comb(failed + successes + times, failed)

    for times in count(1):
        if chance(MOST_TIMES) > UNLIKELY:
            return
        if not (now := checks.redo(target)).success:
            if reproduces(target, now):
                checks.record.luck *= saved.chance_of(target)
            break
        results.add(result_of(now))
        if times > 1 and afresh and checks.redo(target, afresh=True).success:
            break
        if times > 1 and chance(times) <= UNLIKELY:
            raise _kept_state(Difference(target, now, chance(times), times))
    checks.record.forgets_success = True


def _redo(checks: CheckRuns, saved: SavedRuns, target: Run, afresh: bool) -> None:
    now = checks.redo(target, afresh)
    if reproduces(target, now):
        checks.record.luck *= saved.chance_of(target)
        return
    if afresh and checks.subject.runs_in_caller and now.success == target.success:
        return  # A copy in another process may order a set differently, and so differ in details.
    # A lost success is strong enough a sign to follow up even if the allowance is spent.
    is_lost = afresh and target.success and not now.success
    most = max(checks.left + 1, LEAST_ALLOWED if is_lost else 1)
    found = saved.repeat(target, now, partial(checks.redo, afresh=afresh), most, UNLIKELY)
    if found.chance <= UNLIKELY:
        raise _kept_state(found, " in a fresh process" if afresh else "")
    checks.record.repeatable = False


def _kept_state(found: Difference, where: str = "") -> NotIndependent:
    return NotIndependent(
        f"The GA keeps state between runs: {found}, {counted(found.times, 'time')} in a "
        f"row{where}. {KEEP_NO_STATE}"
    )
