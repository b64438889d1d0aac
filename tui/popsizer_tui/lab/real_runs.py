"""The page about real runs: are they binomial, and how soon do they succeed?"""

from popsizer.chart import Axis, Chart, Curve, Dots, Mark, Spans, round_up
from popsizer.driver.driver import Driver
from popsizer.driver.headless import run_to_end
from popsizer.job import Job
from popsizer.session.samples import RunSample, session_samples
from popsizer.session.session import Session
from popsizer.stats.binomiality import Binomiality, check_binomiality
from popsizer.stats.generations import rate_by_generation
from popsizer.stats.intervals import interval
from popsizer.text import counted, one_line
from popsizer.workers.workers import Workers
from popsizer_tui.lab.page import LabPage
from popsizer_tui.lab.settings import LabSettings

DEMO_SUBJECT = {"ga": "sga", "problem": "onemax", "length": 50}
DEMO_SIZE, DEMO_RUNS = 25, 2000
Q_Q, BY_GENERATION = "Q-Q: successes seen, by expected", "Success rate by generation"


def demo_samples(seed: int) -> list[RunSample]:
    """Fresh runs of a built-in GA, at a size where it fails about as often as not."""
    job = Job.from_options(DEMO_SUBJECT | {"seed": seed}).measuring([(DEMO_SIZE, DEMO_RUNS)])
    session = Session(job)
    with Workers() as workers:
        run_to_end(Driver(session, workers))
    return session_samples(session)


def real_runs_page(settings: LabSettings) -> LabPage:
    sample = settings.sample
    if sample is None:
        return LabPage(
            ("method", "confidence"),
            f"Press r to run a simple GA {DEMO_RUNS:,} times, or o to open a session or a CSV "
            "file of outcomes. `popsizer binomiality` makes a session from any GA.",
            [_empty(title, "No runs yet") for title in (Q_Q, BY_GENERATION)],
        )
    check = check_binomiality(sample.sequence, settings.batch)
    low, high = interval(sample.successes, sample.runs, settings.method, settings.confidence)
    sentence = (
        f"{one_line(sample.title, 60)}: {sample.successes:,} of {counted(sample.runs, 'run')}, "
        f"rate {sample.successes / sample.runs:.3f} ({low:.3f} to {high:.3f}). "
        f"{check if isinstance(check, str) else check.sentence()}"
    )
    size = ["size"] if len(settings.samples) > 1 else []
    return LabPage(
        [*size, "batch", "method", "confidence"],
        " ".join([sentence, *sample.notes]),
        [_q_q(check), _by_generation(sample, settings)],
    )


def _empty(title: str, note: str) -> Chart:
    return Chart((), Axis(0, 1), Axis(0, 1), note, title)


def _q_q(check: Binomiality | str) -> Chart:
    if isinstance(check, str):
        return _empty(Q_Q, "Nothing to test")
    points = check.quantiles
    low, high = min(points[0]), max(points[-1])
    axis = Axis(low, high, whole=True)
    marks: list[Mark] = [
        Curve("", [(low, low), (high, high)], "muted", dotted=True),
        Spans(
            "usual range", [(point.expected, point.low, point.high) for point in points], "faint"
        ),
        Dots("batches", [(point.expected, point.observed) for point in points]),
    ]
    return Chart(marks, axis._replace(label="expected"), axis, title=Q_Q)


def _by_generation(sample: RunSample, settings: LabSettings) -> Chart:
    rows = rate_by_generation(
        sample.successes_by_generation, sample.runs, settings.method, settings.confidence
    )
    if not rows:
        note = "The runs give no generations" if sample.successes else "No run succeeded"
        return _empty(BY_GENERATION, note)
    last = sample.last_generation + 1
    before = (0.0, *interval(0, sample.runs, settings.method, settings.confidence))
    # Each level lasts from its own generation to the next one with a success.
    starts = [0, *(row.generation for row in rows)]
    levels = [before, *((row.rate, row.low, row.high) for row in rows)]
    stretches = list(zip(starts, [*starts[1:], last], levels, strict=True))
    rate, low, high = (
        [(x, level[part]) for start, end, level in stretches for x in (start, end)]
        for part in range(3)
    )
    marks = [
        Curve("", low, "accent", dotted=True),
        Curve(f"{settings.title} {settings.level}", high, "accent", dotted=True),
        Curve("rate", rate),
    ]
    y = Axis(0, min(1, round_up(rows[-1].high)))
    return Chart(marks, Axis(0, last, whole=True), y, title=BY_GENERATION)
