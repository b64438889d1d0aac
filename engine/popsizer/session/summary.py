"""A session's state in a few figures: the result, and the smaller record that `list` reads."""

from collections.abc import Sequence
from typing import Any

from popsizer.session.replay import Replay
from popsizer.session.result import Result
from popsizer.session.state import State
from popsizer.text import counted


def summarise(state: State, replay: Replay, remarks: Sequence[str]) -> Result:
    job, sizer = replay.job, replay.sizer
    verdict, bars = sizer.verdict(), sizer.knowledge.bars()
    status = verdict.status if verdict else "unfinished"
    message = verdict.message if verdict else "The method wants more runs."
    hopeless = status == "out_of_range" or (verdict and sizer.interval()[0] > job.goal.max_size)
    if hopeless and job.subject.success and not any(bar.successes for bar in bars):
        message = "No run was read as a success. The cause may be `success` rather than the GA."
    fall = [verdict.fall] if verdict and verdict.fall else []
    runs_left, seconds_left = replay.work_left()
    return Result(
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
        subject=job.subject.label,
        target=job.goal.target,
        delta=job.goal.delta,
        tolerance=str(job.goal.tolerance),
        message=message,
        guaranteed=state.guaranteed and not (verdict and verdict.voids_interval),
        notes=(*remarks, *notes_on(state, replay.out_of_time), *fall),
        out_of_time=replay.out_of_time,
        unused_runs=len(state.ahead),
        runs_left=runs_left,
        seconds_left=seconds_left,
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
    return notes


def progress_fields(state: State, result: Result | None, error: str | None) -> dict[str, Any]:
    """`result` is None for a session that measures."""
    runs = len(state.history.runs)
    fields: dict[str, Any] = {"runs": runs, "failed": error is not None}
    if result is None:
        left = sum(count for _, count in state.history.job.schedule) - runs
        return fields | {"status": "unfinished" if left > 0 else "measured", "runs_left": left}
    kept = ("status", "method", "size", "estimate", "interval", "runs_left")
    return fields | {name: getattr(result, name) for name in kept}
