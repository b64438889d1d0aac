import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from textwrap import fill

from popsizer.errors import PopsizerError
from popsizer.text import one_line
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import say, table, warn
lazy from popsizer.classroom.lessons.lesson import Lesson, find_lesson, read_lesson, shipped_lessons
lazy from popsizer.classroom.lessons.runner import LessonRunner
lazy from popsizer.classroom.lessons.syntax import plain_text
lazy from popsizer_tui.classroom.lesson import LessonScreen
lazy from popsizer_tui.cli.launch import launch

LINE_LENGTH = 79


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "lesson", nargs="?", metavar="NAME|FILE.toml", help="leave it out to list the lessons"
    )
    parser.add_argument("--text", action="store_true", help="print the captions, with no screen")
    arguments.add_flags(parser, "trust", "ascii")


def execute(args: Namespace) -> int:
    if args.lesson is None:
        rows = [(name, read_lesson(path).title) for name, path in shipped_lessons().items()]
        say(table(("lesson", "topic"), rows, left=(0, 1)))
        say("\nPlay one with `popsizer demo NAME`, or your own with `popsizer demo FILE.toml`.")
        return 0
    runner = trusted_runner(args.lesson, args.trust)
    if args.text or not sys.stdout.isatty():
        _print_captions(runner)
        return 0
    return launch(LessonScreen(runner), args.ascii, "`popsizer demo --text`")


def trusted_runner(name: str, is_trusted: bool) -> LessonRunner:
    """A lesson that names a command or a function needs the user's consent first."""
    lesson = find_lesson(name)
    if lesson.users_code and not is_trusted:
        _ask_to_trust(lesson)
    return LessonRunner(lesson, approved=True)


def _ask_to_trust(lesson: Lesson) -> None:
    warn(f"This lesson would run, in {one_line(lesson.users_code[0].directory)}:")
    for subject in lesson.users_code:
        warn(f"  {one_line(str(subject.users_code))}")
    if sys.stdin and sys.stdin.isatty():
        warn("Run it? [y/N]")
        if sys.stdin.readline().strip().lower() in ("y", "yes"):
            return
    raise PopsizerError("Nothing was run. If you trust the file, add --trust.")


def _print_captions(runner: LessonRunner) -> None:
    say(runner.lesson.title)
    with closing(runner.slides()) as slides:
        for number, slide in enumerate(slides, start=1):
            moment = slide.moment
            paragraphs = [moment.heading, plain_text(slide.question)]
            if slide.question and moment.choices:
                paragraphs.append(f"Choices: {', '.join(map(str, moment.choices))}")
            paragraphs.append(f"Answer: {slide.caption}" if slide.question else slide.caption)
            say()
            opening = f"{number}. "
            indent = " " * len(opening)
            for paragraph in filter(None, paragraphs):
                say(fill(paragraph, LINE_LENGTH, initial_indent=opening, subsequent_indent=indent))
                opening = indent
