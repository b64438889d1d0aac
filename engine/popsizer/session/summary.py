"""A session's state in a few figures: the result, and the smaller record that `list` reads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from popsizer.methods.wording import without_confidence
from popsizer.session.replay import Replay
from popsizer.session.result import SIMULATED, Result, Status
from popsizer.session.state import State
from popsizer.text import counted


def summarise(state: State, replay: Replay, remarks: Sequence[str]) -> Result:
    job, sizer = replay.job, replay.sizer
    verdict, bars = sizer.verdict(), sizer.knowledge.bars()
    status: Status = verdict.status if verdict else "unfinished"
    message = verdict.message if verdict else "The method wants more runs."
    if verdict and job.subject.success and bars and not any(bar.successes for bar in bars):
        message += " The cause may be the pattern for `success`, not the GA."
    if not state.is_proven:
        message = without_confidence(message, job.goal.delta)
    fall = [verdict.fall] if verdict and verdict.fall else []
    simulated = [SIMULATED] if job.subject.curve else []
    result = Result(
        status=status,
        size=verdict.size if verdict else None,
        estimate=sizer.estimate(),
        interval=sizer.interval(),
        runs=replay.index,
        evaluations=replay.evaluations,
        method=job.goal.method,
        seed=job.seed,
        session=None,
        bars=tuple(bars),
        subject=state.label,
        target=job.goal.target,
        delta=job.goal.delta,
        tolerance=str((verdict and verdict.tolerance) or job.goal.tolerance),
        message=message,
        guaranteed=state.is_proven and status != "out_of_range",
        notes=(*simulated, *remarks, *notes_on(state, replay.out_of_time), *fall),
        out_of_time=replay.out_of_time,
        unused_runs=len(state.ahead),
        budget=job.goal.budget and str(job.goal.budget),
        simulated=bool(simulated),
        seconds=replay.seconds,
        **replay.outlook()._asdict(),
    )
    if state.dependence:
        return _proving_nothing(result, job.goal.sizes[0], state.dependence)
    return result


def _proving_nothing(result: Result, smallest: int, cause: str) -> Result:
    """Runs that are not independent support no answer, even if the method has finished."""
    return replace(
        result,
        status="unfinished",
        size=None,
        interval=(smallest, None),
        message="The runs are not independent, so they prove nothing.",
        error=cause,
        likely=None,
        runs_left=None,
        seconds_left=None,
        progress=None,
    )


def notes_on(state: State, out_of_time: int) -> list[str]:
    """What weakens any figure drawn from these runs."""
    notes = []
    if (budget := state.history.job.subject.time_budget) is not None:
        notes.append(
            f"{counted(out_of_time, 'run')} ran out of the {budget:g} s time budget and count as "
            "failures, so this result depends on the machine and its load."
        )
    if state.mixed:
        notes.append(
            "The subject changed during the session; runs from before and after are mixed."
        )
    if not state.guaranteed:
        notes.append("This is a fork from a rewound point, so its interval carries no guarantee.")
    if state.doubt:
        notes.append(state.doubt)
    return notes


def progress_fields(state: State, result: Result | None, error: str | None) -> dict[str, Any]:
    """`result` is None for a session that measures."""
    runs = len(state.history.runs)
    fields = {"runs": runs, "failed": bool(error or state.dependence)}
    if result is None:
        left = sum(count for _, count in state.history.job.schedule) - runs
        return fields | {"status": "unfinished" if left > 0 else "measured", "runs_left": left}
    kept = ("status", "subject", "method", "size", "estimate", "interval", "likely", "runs_left")
    return fields | {name: getattr(result, name) for name in kept}
