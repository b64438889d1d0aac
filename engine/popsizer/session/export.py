"""A session's consumed runs as rows."""

from collections.abc import Iterator
from typing import Any

from popsizer.outcome import RUN_COLUMNS
from popsizer.session.history import History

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
    from popsizer.session.timeline import Timeline  # needs numpy, which a plain export does not

    timeline = Timeline(history)
    for number, run in enumerate(history.runs, start=1):
        frame = timeline.frame(number)
        smoothed = [column.values for column in frame.view.columns if column.heading == "p̃"]
        yield {
            "next_size": frame.next_size,
            "estimate": frame.estimate,
            "low": frame.interval[0],
            "high": frame.interval[1],
            "smoothed_rate": smoothed[0].get(run.size) if smoothed else None,
            "hand_over": frame.is_milestone if smoothed else None,
            "sentence": frame.sentence,
        }
