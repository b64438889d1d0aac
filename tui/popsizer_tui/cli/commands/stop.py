from argparse import ArgumentParser, Namespace
from pathlib import Path

from popsizer_sessions.catalogue import STUDY_LOCK, SUFFIX, find, home
from popsizer_sessions.lock import follow_moved, stop_writer
from popsizer_sessions.reader import LogReader
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, say
from popsizer_tui.console.results import session_word


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    arguments.add_flags(parser, "json")


def execute(args: Namespace) -> int:
    # A file that was deleted or renamed while it ran still answers to its old name.
    former = (Path(args.session).absolute(), home() / f"{args.session}{SUFFIX}")
    path = next(filter(None, map(follow_moved, former)), None) or find(args.session)
    is_study = (path / STUDY_LOCK).is_file()
    stopped = stop_writer(path / STUDY_LOCK if is_study else LogReader(path).path)
    if args.json:
        print_json({"session": str(path), "stopped": stopped})
    elif stopped and is_study:
        say("Stopped and saved. To carry on, run the study's command again.")
    elif stopped:
        say(f"Stopped and saved. Carry on with: popsizer resume {session_word(path)}")
    else:
        say(f"That {'study' if is_study else 'session'} is not running.")
    return 0
