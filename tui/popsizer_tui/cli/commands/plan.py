import sys
from argparse import ArgumentParser, Namespace

from popsizer.elsewhere.planning import plan_session
from popsizer.job import Goal
from popsizer.sheets import write_csv
from popsizer.text import counted
from popsizer_tui.cli import arguments
from popsizer_tui.console.output import print_json, warn
from popsizer_tui.console.results import session_word


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_saved_session(parser)
    parser.add_argument("--runs", metavar="K", default=100, help="runs to list (default 100)")
    arguments.add_flags(parser, "seed", "json")
    arguments.add_options(parser, "goal, to start a session or to change its goal", Goal)
    arguments.add_subject(parser, "subject, if resume is to carry on too")


def execute(args: Namespace) -> int:
    session, runs = plan_session(args.session, args.runs, arguments.job_options(args))
    if args.json:
        print_json(runs)
    else:
        write_csv(sys.stdout, runs, ["size", "seed"])
    word = session_word(session.path or args.session)
    if runs:
        warn(
            f"Planned {counted(len(runs), 'run')}. Add a column `success` to their rows, then: "
            f"popsizer import RESULTS.csv --session {word}"
        )
    else:
        warn(f"The session needs no more runs. Its result: popsizer show {word}")
    return 0
