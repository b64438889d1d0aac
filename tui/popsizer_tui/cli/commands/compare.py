from argparse import ArgumentParser, Namespace
from pathlib import Path

from popsizer_tui.cli import arguments


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("study", metavar="STUDY.toml", help="the GAs, the problems and the goal")
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="for sessions and reports; the same command resumes there (default STUDY-results)",
    )
    parser.add_argument("--runs", metavar="R", help="measurement runs, instead of the file's")
    arguments.add_seed(parser)
    arguments.add_workers(parser)
    arguments.add_json(parser)


def execute(args: Namespace) -> int:
    from popsizer.study.comparing import run_comparison
    from popsizer.study.conductor import Conductor
    from popsizer.study.reading import read_study
    from popsizer_tui.study.printing import run_and_print

    study = read_study(args.study, seed=args.seed, runs=args.runs)
    out = args.out or f"{Path(args.study).stem}-results"
    with arguments.workers_from(args) as workers, Conductor(study, workers, out) as conductor:
        return run_and_print(conductor, run_comparison, args.json)
