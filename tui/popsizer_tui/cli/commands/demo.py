import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from textwrap import fill
from typing import TYPE_CHECKING

from popsizer.errors import PopsizerError
from popsizer.text import one_line
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import say, table, warn

if TYPE_CHECKING:
    from popsizer.classroom.lessons.lesson import Lesson
    from popsizer.classroom.lessons.runner import LessonRunner

LINE_LENGTH = 79


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "lesson", nargs="?", metavar="NAME|FILE.toml", help="leave it out to list the lessons"
    )
    parser.add_argument("--text", action="store_true", help="print the captions, with no screen")
    parser.add_argument(
        "--trust", action="store_true", help="let the file run the commands or functions it names"
    )
    arguments.add_ascii(parser)


def execute(args: Namespace) -> int:
    # These load numpy, which --help does without.
    from popsizer.classroom.lessons.lesson import find_lesson, read_lesson, shelf
    from popsizer.classroom.lessons.runner import LessonRunner

    if args.lesson is None:
        rows = [(name, read_lesson(path).title) for name, path in shelf().items()]
        say(table(("lesson", "topic"), rows, left=(0, 1)))
        say("\nPlay one with `popsizer demo NAME`, or your own with `popsizer demo FILE.toml`.")
        return 0
    lesson = find_lesson(args.lesson)
    if lesson.users_code and not args.trust:
        _ask_to_trust(lesson)
    performance = LessonRunner(lesson, approved=True)
    if args.text or not sys.stdout.isatty():
        _print_captions(performance)
        return 0
    from popsizer_tui.classroom.lesson import LessonScreen
    from popsizer_tui.cli.launch import launch

    return launch(LessonScreen(performance), args.ascii, "popsizer demo --text").return_code or 0


def _ask_to_trust(lesson: "Lesson") -> None:
    warn(f"This lesson would run, in {one_line(lesson.users_code[0].directory)}:")
    for subject in lesson.users_code:
        warn(f"  {one_line(str(subject.users_code))}")
    if sys.stdin and sys.stdin.isatty():
        warn("Run it? [y/N]")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise PopsizerError("Nothing was run. If you trust the file, add --trust.")


def _print_captions(performance: "LessonRunner") -> None:
    say(performance.lesson.title)
    with closing(performance.scenes()) as scenes:
        for number, scene in enumerate(scenes, start=1):
            say("\n" + fill(f"{number}. {scene.caption}", LINE_LENGTH, subsequent_indent="   "))
