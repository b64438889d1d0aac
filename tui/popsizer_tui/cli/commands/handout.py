from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from popsizer.errors import UsageError
from popsizer.job.options import nearest
from popsizer_sessions import catalogue
from popsizer_sessions.errors import SessionError
from popsizer_tui.cli import arguments
from popsizer_tui.cli.commands.demo import trusted_runner
from popsizer_tui.console.output import say
from popsizer_tui.handouts.page import page_path, write_page
lazy from popsizer.classroom.lessons.lesson import shipped_lessons
lazy from popsizer.session.session import Session
lazy from popsizer_tui.handouts.handout import lesson_page, session_page


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="LESSON|FILE.toml|SESSION",
        help="a name from `popsizer demo`, a lesson file, or a saved session",
    )
    parser.add_argument("--out", metavar="FILE.html", help="(default NAME-handout.html)")
    arguments.add_flags(parser, "trust")


def execute(args: Namespace) -> int:
    source, lessons = args.source, shipped_lessons()
    is_lesson = source.lower() in lessons or source.lower().endswith(".toml")
    try:
        found = Path(source) if is_lesson else catalogue.find(source)
    except SessionError as error:
        hint = f"Or did you mean the lesson {nearest(source, lessons)!r}?"
        raise UsageError(f"{error} {hint}") from None
    path = page_path(args.out or f"{found.stem}-handout.html")
    if is_lesson:
        runner = trusted_runner(source, args.trust)
        with closing(runner.slides()) as slides:
            content = lesson_page(runner.lesson, slides)
    else:
        content = session_page(Session.read(found).sizing())
    write_page(path, content)
    say(f"Wrote {path}. Open it in a browser to read or print it.")
    return 0
