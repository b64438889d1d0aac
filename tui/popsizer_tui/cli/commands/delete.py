from argparse import ArgumentParser, Namespace

from popsizer_sessions import catalogue
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, say


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sessions",
        metavar="SESSION",
        nargs="+",
        help="a path, or a whole name from `popsizer list`",
    )
    arguments.add_flags(parser, "json")


def execute(args: Namespace) -> int:
    # Deleting can't be undone, so the start of a name is not enough.
    paths = list(dict.fromkeys(catalogue.find(name, by_prefix=False) for name in args.sessions))
    catalogue.delete(*paths)
    if args.json:
        print_json({"deleted": list(map(str, paths))})
    else:
        say("\n".join(f"Deleted {catalogue.name_of(path)}." for path in paths))
    return 0
