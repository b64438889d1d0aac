from argparse import ArgumentParser, Namespace

from popsizer_tui.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", nargs="?", metavar="SESSION|FILE.csv", help="real runs to start with"
    )
    arguments.add_flags(parser, "ascii")


def execute(args: Namespace) -> int:
    from popsizer.session.samples import read_samples
    from popsizer_tui.cli.launch import launch
    from popsizer_tui.lab.screen import REAL_RUNS, LabScreen

    if args.source is None:
        screen, instead = LabScreen(), "`popsizer coverage`"
    else:
        screen, instead = LabScreen(read_samples(args.source), REAL_RUNS), "`popsizer binomiality`"
    return launch(screen, args.ascii, instead)
