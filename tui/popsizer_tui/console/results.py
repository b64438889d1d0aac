"""Results and measurements as a person reads them."""

import shlex
from dataclasses import replace
from pathlib import Path

from popsizer.job.methods import METHODS
from popsizer.job.subject import MANUAL_LABEL
from popsizer.naming import as_flags
from popsizer.session.result import Result
from popsizer.session.session import Session
from popsizer.stats.measurement import Measurement
from popsizer.text import counted, one_line, size_range
from popsizer_sessions.catalogue import name_of
from popsizer_sessions.lock import is_locked
from popsizer_tui.console.output import print_json, say, say_wrapped, table

MOST_BARS_SHOWN = 12


def session_word(path: str | Path) -> str:
    """The session as it is typed in a command."""
    return shlex.quote(name_of(Path(path)))


def _headline(result: Result) -> str:
    if result.size is not None:
        return f"Population size: {result.size}"
    guess = f" Best estimate: {result.estimate}" * result.has_estimate
    return f"No answer: {result.status.replace('_', ' ')}.{guess}"


def _bar_table(result: Result) -> str:
    busiest = sorted(result.bars, key=lambda bar: -bar.runs)[:MOST_BARS_SHOWN]
    rows = [(*bar, f"{bar.successes / bar.runs:.2f}") for bar in sorted(busiest)]
    text = table(("size", "successes", "failures", "rate"), rows)
    if hidden := len(result.bars) - len(busiest):
        text += f"\n(and {counted(hidden, 'bar')} with fewer runs)"
    return text


def _with_flags(result: Result) -> Result:
    return replace(
        result,
        message=as_flags(result.message),
        notes=tuple(map(as_flags, result.notes)),
        error=result.error and as_flags(result.error),
    )


def print_result(result: Result, as_json: bool = False) -> None:
    result = _with_flags(result)
    if as_json:
        print_json(result.to_json())
        return
    promise = f"with {100 * (1 - result.delta):g}% confidence" if result.guaranteed else "unproven"
    cost = "" if result.evaluations is None else f", {result.evaluations:,} evaluations"
    unused = f", {result.unused_runs:,} more done ahead and unused" if result.unused_runs else ""
    facts = {
        "n*": f"{size_range(result.interval)}, {promise}" * (result.status != "not_monotone"),
        "subject": one_line(result.subject),
        "goal": f"success rate {result.target:g}, tolerance {result.tolerance}",
        "method": f"{METHODS[result.method].title}, seed {result.seed}",
        "cost": f"{counted(result.runs, 'run')}{cost}{unused}",
        "session": result.session and name_of(Path(result.session)),
    }
    say(_headline(result))
    for name, fact in facts.items():
        if fact:
            say(f"  {name:<9}{fact}")
    if result.bars:
        say("\n" + _bar_table(result))
    say()
    if result.status != "unfinished":
        say_wrapped(result.message)
    for note in result.notes:
        say_wrapped(f"Note: {note}")
    if result.error:
        say(f"Paused by an error: {result.error}")
    if result.status == "unfinished" and result.session:
        watched = result.subject == MANUAL_LABEL or is_locked(Path(result.session))
        command = "open" if watched else "resume"
        say(f"Carry on with: popsizer {command} {session_word(result.session)}")


def print_measurement(measured: Measurement, as_json: bool = False) -> None:
    measured = replace(measured, notes=tuple(map(as_flags, measured.notes)))
    if as_json:
        print_json(measured.to_json())
        return
    low, high = measured.interval
    say(
        f"Size {measured.size}: {measured.successes:,} of {counted(measured.runs, 'run')} succeeded"
    )
    if measured.rate is not None:
        say(f"  rate         {measured.rate:.3f} (95% Wilson interval {low:.3f} to {high:.3f})")
    if measured.mean_evaluations is not None:
        spread = "" if measured.sd_evaluations is None else f", sd {measured.sd_evaluations:,.1f}"
        say(f"  evaluations  mean {measured.mean_evaluations:,.1f}{spread} over successful runs")
    say(f"  seed         {measured.seed}")
    for note in measured.notes:
        say(f"Note: {note}")


def report(session: Session, as_json: bool) -> None:
    if not session.job.schedule:
        print_result(session.result(), as_json)
    elif len(measurements := session.measurements()) > 1 and as_json:
        print_json([measured.to_json() for measured in measurements])
    else:
        for measured in measurements:
            print_measurement(measured, as_json)
