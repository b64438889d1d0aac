from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from popsizer_tui.cli import arguments

if TYPE_CHECKING:
    from popsizer.study.run.runner import StudyRunner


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
    parser.add_argument("--screen", action="store_true", help="watch the cells in the explorer")
    arguments.add_ascii(parser)


def execute(args: Namespace) -> int:
    from popsizer.study.report.comparison import run_comparison
    from popsizer.study.run.runner import StudyRunner
    from popsizer.study.spec.reading import read_study
    from popsizer_tui.cli.studies import run_and_print
    from popsizer_tui.study.running import default_folder

    study = read_study(args.study, seed=args.seed, runs=args.runs)
    workers = arguments.workers_from(args)
    conductor = StudyRunner(study, workers, args.out or default_folder(args.study))
    with workers, conductor:
        if args.screen:
            return _watch(conductor, args)
        return run_and_print(conductor, run_comparison, args.json)


def _watch(conductor: "StudyRunner", args: Namespace) -> int:
    from popsizer_tui.cli.launch import launch
    from popsizer_tui.cli.studies import conclude, interrupted
    from popsizer_tui.study.running import RunningStudy
    from popsizer_tui.study.screen import StudyScreen

    study = RunningStudy(Path(args.study).name, conductor)
    launch(StudyScreen(study), args.ascii, "popsizer compare` without `--screen")
    if study.error:
        raise study.error
    return conclude(study.result, args.json) if study.result else interrupted(conductor)
