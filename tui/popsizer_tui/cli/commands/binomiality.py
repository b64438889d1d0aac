from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any

from popsizer import UsageError
from popsizer.driver.driver import Driver
from popsizer.job import SubjectSpec
from popsizer.job.goal import LARGEST_SIZE, MOST_RUNS
from popsizer.job.options import one_of, parse_value, whole
from popsizer.naming import flag
from popsizer.session.samples import RunSample, read_samples, session_samples
from popsizer.session.session import Session
from popsizer.stats.generations import GenerationRate, rate_by_generation
from popsizer.stats.intervals import INTERVALS, interval
from popsizer.text import counted, one_line
from popsizer_tui.cli import arguments
from popsizer_tui.cli.driving import announce, run_with_progress
from popsizer_tui.console.output import INTERRUPTED, NO_ANSWER, print_json, say, table, warn
from popsizer_tui.console.results import session_word
lazy from popsizer.stats.binomiality import Binomiality, check_batch_size, check_binomiality

DEFAULT_RUNS = 1000
MOST_ROWS_SHOWN = 11
FOR_NEW_RUNS = ("runs", "seed", "workers", "scheduler", "session", "name")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        nargs="?",
        metavar="SESSION|FILE.csv",
        help="runs already done; a file needs the column success, and may have size and "
        "generations. Leave it out to run a subject",
    )
    parser.add_argument("--size", metavar="N", help="population size to run, or to read")
    parser.add_argument("--runs", metavar="R", help=f"how many to run (default {DEFAULT_RUNS})")
    parser.add_argument("--batch", metavar="B", help="runs in each batch (default: 40+ batches)")
    parser.add_argument(
        "--interval", default="wilson", metavar="NAME", help=", ".join(INTERVALS) + " (wilson)"
    )
    arguments.add_flags(parser, "confidence", "seed", *arguments.WORKERS, "session", "name", "json")
    arguments.add_subject(parser)


def execute(args: Namespace) -> int:
    method = parse_value("interval", one_of(INTERVALS), args.interval)
    confidence = arguments.confidence_from(args)
    batch = None if args.batch is None else parse_value("batch", whole(2, MOST_RUNS), args.batch)
    if args.source is None:
        session = _new_session(args)
        if batch:
            check_batch_size(session.job.schedule[0][1], batch)
        if not _run(session, args):
            return INTERRUPTED
        (sample,), source = session_samples(session), str(session.path)
    else:
        sample, source = _saved_sample(args), args.source
    check = check_binomiality(sample.sequence, batch)
    ends = interval(sample.successes, sample.runs, method, confidence)
    generations = rate_by_generation(
        sample.successes_by_generation, sample.runs, method, confidence
    )
    if args.json:
        print_json(
            {"source": source} | _sample_json(sample, ends, generations) | _check_json(check)
        )
    else:
        runs, rate = counted(sample.runs, "run"), sample.successes / sample.runs
        name = f"{100 * confidence:.10g}% {INTERVALS[method].title} interval"
        say(f"{one_line(sample.title)}: {sample.successes:,} of {runs} succeeded")
        say(f"Rate {rate:.4f} ({name} {ends[0]:.4f} to {ends[1]:.4f})\n")
        _print_check(check)
        _print_generations(generations)
        for note in sample.notes:
            say(f"\nNote: {note}")
        say(f"\nFor the plots: popsizer lab {session_word(source)}")
    return NO_ANSWER if isinstance(check, str) else 0


def _new_session(args: Namespace) -> Session:
    if not arguments.given(args, SubjectSpec):
        raise UsageError("Give a session, a CSV file of outcomes, or a subject and its --size.")
    if args.size is None:
        raise UsageError("Give --size: the population size to run.", "size")
    runs = DEFAULT_RUNS if args.runs is None else args.runs
    job = arguments.job_from(args).measuring([(args.size, runs)])
    return Session.catalogued(job, args.session, args.name)


def _run(session: Session, args: Namespace) -> bool:
    with arguments.workers_from(args) as workers:
        driver = Driver(session, workers)
        announce(session)
        finished = run_with_progress(driver)
    if not finished and session.path and session.has_file:
        word = session_word(session.path)
        warn(f"Carry on with: popsizer resume {word} && popsizer binomiality {word}")
    return finished


def _saved_sample(args: Namespace) -> RunSample:
    for name in (*arguments.given(args, SubjectSpec), *FOR_NEW_RUNS):
        if getattr(args, name) is not None:
            raise UsageError(f"{flag(name)} is for new runs, not for those of a file.", name)
    samples = read_samples(args.source)
    sizes = [sample.size for sample in samples]
    if args.size is None:
        if len(sizes) > 1:
            note = f"Of {len(sizes):,} sizes, this has the most runs. --size picks another."
            samples[0].notes.append(note)
        return samples[0]
    size = parse_value("size", whole(1, LARGEST_SIZE), args.size)
    if size not in sizes:
        known = ", ".join(map(str, sorted(filter(None, sizes)))) or "none, as it has no size column"
        raise UsageError(
            f"{args.source} has no runs at size {size}. Its sizes: {known:.200}.", "size"
        )
    return samples[sizes.index(size)]


def _sample_json(
    sample: RunSample, ends: tuple[float, float], generations: Sequence[GenerationRate]
) -> dict[str, Any]:
    return {
        "size": sample.size,
        "runs": sample.runs,
        "successes": sample.successes,
        "rate": sample.successes / sample.runs,
        "interval": ends,
        "generations": [row._asdict() for row in generations],
        "notes": sample.notes,
    }


def _check_json(check: Binomiality | str) -> dict[str, Any]:
    if isinstance(check, str):
        return {"binomial": None, "message": check, "p_value": None, "quantiles": []}
    verdict = {"binomial": check.consistent, "message": check.sentence()}
    return verdict | check._asdict() | {"quantiles": [row._asdict() for row in check.quantiles]}


def _spread[Row](rows: Sequence[Row]) -> list[Row]:
    """Evenly spaced rows, with the first and the last."""
    places = {step * (len(rows) - 1) // (MOST_ROWS_SHOWN - 1) for step in range(MOST_ROWS_SHOWN)}
    return [rows[place] for place in sorted(places)]


def _print_check(check: Binomiality | str) -> None:
    if isinstance(check, str):
        say(check)
        return
    say(f"{check.sentence()}\n\nQ-Q check: successes in a batch, from the fewest to the most")
    rows = [(q.expected, q.observed, f"{q.low} to {q.high}") for q in _spread(check.quantiles)]
    say(table(("binomial", "observed", "usual range"), rows))


def _print_generations(generations: Sequence[GenerationRate]) -> None:
    if generations:
        rows = [(*row[:2], *(f"{rate:.4f}" for rate in row[2:])) for row in _spread(generations)]
        say("\nSuccess rate by generation")
        say(table(GenerationRate._fields, rows))
