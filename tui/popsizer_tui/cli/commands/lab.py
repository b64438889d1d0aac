from argparse import ArgumentParser, Namespace

from popsizer_tui.cli import arguments
lazy from popsizer.session.samples import read_samples
lazy from popsizer_tui.cli.launch import launch
lazy from popsizer_tui.lab.screen import REAL_RUNS, LabScreen


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="SESSION|FILE.csv", help="real runs to start with"
    )
    arguments.add_flags(parser, "ascii")


def execute(args: Namespace) -> int:
    if args.source is None:
        screen, instead = LabScreen(), "`popsizer coverage`"
    else:
        screen, instead = LabScreen(read_samples(args.source), REAL_RUNS), "`popsizer binomiality`"
    return launch(screen, args.ascii, instead)
