from argparse import ArgumentParser, Namespace
from pathlib import Path

from popsizer_tui.cli import arguments
lazy from popsizer.study.report.comparison import run_comparison
lazy from popsizer.study.run.runner import StudyRunner
lazy from popsizer.study.spec.reading import read_study
lazy from popsizer_tui.cli.launch import launch
lazy from popsizer_tui.cli.studies import conclude, interrupted, run_and_print
lazy from popsizer_tui.study.running import RunningStudy, default_folder
lazy from popsizer_tui.study.screen import StudyScreen

KEYS = {
    "until": ("tolerance|verdict", "size every cell to the tolerance, or stop at each verdict"),
    "margin": ("25%", "a difference too small to matter"),
    "budget": ("300runs|8h|2e9evals", "the total for all cells"),
    "target": ("P", "success rate that each GA must reach"),
    "tolerance": ("5|10%", "how far a size may be from n*"),
    "cost": ("evaluations|generations|seconds", "what to compare"),
    "baseline": ("NAME", "compare every GA with this one only"),
    "runs": ("R", "measurement runs at each cell's size"),
}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study", metavar="STUDY.toml", help="a file that lists the GAs and the problems"
    )
    parser.add_argument(
        "--out",
        metavar="DIR",
        help="for sessions and reports; the same command resumes there (default STUDY-results)",
    )
    keys = parser.add_argument_group("instead of the file's keys")
    for name, (metavar, meaning) in KEYS.items():
        keys.add_argument(f"--{name}", metavar=metavar, help=meaning)
    arguments.add_flags(parser, "seed", *arguments.WORKERS, "json")
    parser.add_argument("--screen", action="store_true", help="watch the cells in the explorer")
    arguments.add_flags(parser, "ascii")


def execute(args: Namespace) -> int:
    study = read_study(args.study, seed=args.seed, **{key: vars(args)[key] for key in KEYS})
    workers = arguments.workers_from(args)
    runner = StudyRunner(study, workers, args.out or default_folder(args.study))
    with workers, runner:
        if args.screen:
            return _watch(runner, args)
        return run_and_print(runner, run_comparison, args.json)


def _watch(runner: StudyRunner, args: Namespace) -> int:
    flags = ["compare", args.study, *arguments.worker_options(args).flags()]
    flags += [f"--{key}={value}" for key in KEYS if (value := vars(args)[key]) is not None]
    study = RunningStudy(Path(args.study).name, runner, flags)
    launch(StudyScreen(study), args.ascii, "`popsizer compare` without --screen")
    if study.detached:
        return 0
    if study.error:
        raise study.error
    return conclude(study.result, args.json) if study.result else interrupted(runner)
