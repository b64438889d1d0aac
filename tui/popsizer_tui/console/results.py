"""Results and measurements as a person reads them."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from popsizer.job.goal import FINEST_TOLERANCE
from popsizer.job.methods import METHODS
from popsizer.job.subject import IMPORTED_LABEL, MANUAL_LABEL
from popsizer.naming import as_flags
from popsizer.session.result import SIMULATED, Result
from popsizer.session.session import Session
from popsizer.stats.measurement import Measurement
from popsizer.text import counted, duration, one_line, size_range
from popsizer_sessions.catalogue import name_of
from popsizer_sessions.lock import is_locked
from popsizer_tui.console.output import print_json, say, say_facts, say_wrapped, table

MOST_BARS_SHOWN = 12


def session_word(path: str | Path) -> str:
    """The session as it is typed in a command."""
    return shlex.quote(name_of(Path(path)))


def _headline(result: Result) -> str:
    if result.size is not None:
        return f"Population size: {result.size}"
    guess = f" Best estimate: {result.estimate}" if result.has_estimate else ""
    return f"No answer: {result.status.replace('_', ' ')}.{guess}"


def _proven(result: Result) -> str:
    if result.interval[1] is None or result.status == "not_monotone":
        return "nothing is proven yet" if result.status == "unfinished" else "nothing is proven"
    promise = f"with {100 * (1 - result.delta):g}% confidence" if result.guaranteed else "unproven"
    return f"{size_range(result.interval)}, {promise}"


def _goal(result: Result) -> str:
    parts = [f"success rate {result.target:g}"]
    if not (result.budget and result.tolerance == str(FINEST_TOLERANCE)):
        parts.append(f"tolerance {result.tolerance}")
    if result.budget:
        parts.append(f"budget {result.budget}")
    return ", ".join(parts)


def _work_left(result: Result) -> str | None:
    if not result.runs_left:
        return None
    seconds = result.seconds_left
    wait = "" if seconds is None else f" ({duration(seconds)} on one worker)"
    return f"about {counted(result.runs_left, 'run')}{wait}"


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
    cost = "" if result.evaluations is None else f", {result.evaluations:,} evaluations"
    unused = f", {result.unused_runs:,} more done ahead and unused" if result.unused_runs else ""
    facts = {
        "n*": _proven(result),
        "likely": result.likely and f"{size_range(result.likely)}, by a fitted curve",
        "subject": one_line(result.subject),
        "goal": _goal(result),
        "method": f"{METHODS[result.method].title}, seed {result.seed}",
        "cost": f"{counted(result.runs, 'run')}{cost}{unused}",
        "left": _work_left(result),
        "session": result.session and name_of(Path(result.session)),
    }
    say_facts(_headline(result), facts)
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
        name = session_word(result.session)
        if result.subject in (IMPORTED_LABEL, MANUAL_LABEL):
            say(f"Carry on with your GA: popsizer resume {name} --command 'PROG {{size}} {{seed}}'")
            say(f"Or list runs to do elsewhere: popsizer plan {name} --runs 100")
            say(f"Or type outcomes in: popsizer open {name}")
        else:
            command = "open" if is_locked(Path(result.session)) else "resume"
            say(f"Carry on with: popsizer {command} {name}")


def _measurement_json(measured: Measurement, simulated: bool) -> dict[str, Any]:
    notes = tuple(map(as_flags, measured.notes))
    return replace(measured, notes=notes).to_json() | {"simulated": simulated}


def _print_measurement(measured: Measurement) -> None:
    low, high = measured.interval
    facts = {"rate": "", "evaluations": "", "seed": str(measured.seed)}
    if measured.rate is not None:
        facts["rate"] = f"{measured.rate:.3f} (95% Wilson interval {low:.3f} to {high:.3f})"
    if measured.mean_evaluations is not None:
        spread = "" if measured.sd_evaluations is None else f", sd {measured.sd_evaluations:,.1f}"
        facts["evaluations"] = f"mean {measured.mean_evaluations:,.1f}{spread} over successful runs"
    runs = counted(measured.runs, "run")
    say_facts(f"Size {measured.size}: {measured.successes:,} of {runs} succeeded", facts)
    for note in measured.notes:
        say(f"Note: {as_flags(note)}")


def report(session: Session, as_json: bool) -> None:
    simulated = bool(session.job.subject.curve)
    if not session.job.schedule:
        print_result(session.result(), as_json)
    elif as_json:
        each = [_measurement_json(measured, simulated) for measured in session.measurements()]
        print_json(each if len(each) > 1 else each[0])
    else:
        for measured in session.measurements():
            _print_measurement(measured)
        if simulated:
            say(f"Note: {SIMULATED}")
