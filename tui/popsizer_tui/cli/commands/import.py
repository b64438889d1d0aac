# ruff: noqa: N999  A command's module has the command's name.
from argparse import ArgumentParser, Namespace
from pathlib import Path

from popsizer.elsewhere.importing import ImportCounts, import_files
from popsizer.elsewhere.opening import editing
from popsizer.session.session import Session
from popsizer.text import counted
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import warn
from popsizer_tui.console.results import report


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        metavar="FILE.csv",
        nargs="+",
        type=Path,
        help="columns: size, success and, if known, seed, evaluations; or size, successes, runs",
    )
    parser.add_argument("--session", metavar="PATH", help="add to this session, or start it")
    parser.add_argument("--name", help="the same, for a session in your data folder")
    parser.add_argument(
        "--all-new",
        action="store_true",
        help="count every row that has no seed, even if it looks like one imported before",
    )
    arguments.add_flags(parser, "seed", "json")
    arguments.add_goal(parser)
    arguments.add_subject(parser, "subject, if resume is to carry on from these runs")


def _describe(counts: ImportCounts, session: Session) -> str:
    sentences = [f"Imported {counted(counts.planned + counts.other, 'run')}."]
    if counts.planned and counts.other:
        sentences.append(f"{counts.planned:,} of them had been planned.")
    if counts.repeated:
        sentences.append(f"Skipped {counted(counts.repeated, 'run')} already counted.")
    if counts.not_done:
        sentences.append(f"Skipped {counted(counts.not_done, 'planned run')} with no outcome.")
    if (waiting := len(session.state.ahead)) and session.plan.ask() is not None:
        sentences.append(f"Keeping {counted(waiting, 'run')} that the method may ask for later.")
    return " ".join(sentences)


def execute(args: Namespace) -> int:
    with editing(args.session, args.name, arguments.job_options(args), always_save=True) as session:
        counts = import_files(session, args.files, args.all_new)
    warn(_describe(counts, session))
    report(session, args.json)
    return 0
