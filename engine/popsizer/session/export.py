"""A session's consumed runs as rows."""

from collections.abc import Iterator
from typing import Any

from popsizer.job.methods import METHODS
from popsizer.outcome import RUN_COLUMNS
from popsizer.session.history import History
from popsizer.session.replay import Replay

EXPLAINING_COLUMNS = ("next_size", "estimate", "low", "high", "smoothed_rate", "hand_over")


def columns(history: History, times: bool = False, explain: bool = False) -> list[str]:
    """Without `times`, the rows depend on the job and its seed alone, and can be compared."""
    names = ["run", *RUN_COLUMNS]
    if times:
        names.append("seconds")
    names.append("forecast")
    if history.job.subject.instance:
        names.append("instance")
    if any(run.imported for run in history.runs):
        names.append("imported")
    return [*names, *EXPLAINING_COLUMNS, "sentence"] if explain else names


def rows(history: History, times: bool = False, explain: bool = False) -> Iterator[dict[str, Any]]:
    names, subject = columns(history, times, explain), history.job.subject
    explanations = _explanations(history) if explain else None
    for number, run in enumerate(history.runs, start=1):
        row = run._asdict()
        row["run"] = number
        row["instance"] = None if run.imported else subject.instance_for(run.seed)
        if explanations:
            row |= next(explanations)
        yield {name: row[name] for name in names}


def _explanations(history: History) -> Iterator[dict[str, Any]]:
    """What the explorer shows just after each run."""
    replay = Replay(history)
    for number, run in enumerate(history.runs, start=1):
        replay.advance(number)
        sizer = replay.sizer
        # A method that proves has no smoothed rate, and its view is slow to make.
        shown = () if METHODS[replay.job.goal.method].proves else sizer.method.view().columns
        smoothed = [column.values for column in shown if column.heading == "p̃"]
        low, high = sizer.interval()
        yield {
            "next_size": sizer.ask(),
            "estimate": sizer.estimate(),
            "low": low,
            "high": high,
            "smoothed_rate": smoothed[0].get(run.size) if smoothed else None,
            "hand_over": replay.last_milestone == number if smoothed else None,
            "sentence": replay.sentence(),
        }
