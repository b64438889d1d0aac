from argparse import ArgumentParser, Namespace

from popsizer_sessions import catalogue
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, say


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    parser.add_argument("name", metavar="NAME", help="the new name; the file stays in its folder")
    arguments.add_flags(parser, "json")


def execute(args: Namespace) -> int:
    old = catalogue.find(args.session)
    new = catalogue.rename(old, args.name)
    if args.json:
        print_json({"name": catalogue.name_of(new), "session": str(new)})
    else:
        say(f"Renamed {catalogue.name_of(old)} to {catalogue.name_of(new)}.")
    return 0
