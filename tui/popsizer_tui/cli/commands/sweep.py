from argparse import ArgumentParser, Namespace

from popsizer import UsageError
from popsizer.job import Goal, SubjectSpec
from popsizer.job.options import options_of
from popsizer.naming import flag
from popsizer_tui.cli import arguments
lazy from popsizer.study.report.sweep import run_sweep
lazy from popsizer.study.run.runner import StudyRunner
lazy from popsizer.study.spec.reading import read_study, study_of_one
lazy from popsizer_tui.cli.studies import run_and_print

GOAL_FLAGS = ("target", "min_size", "max_size", "size_step")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "study", nargs="?", metavar="STUDY.toml", help="sweep its cells, instead of one subject"
    )
    parser.add_argument(
        "--sizes",
        metavar="10,20,40|FIRST:LAST:STEP",
        help="default: find n*, then take 12 sizes from 0.3 to 2 times it",
    )
    parser.add_argument("--runs", metavar="R", help="at each size (default 100)")
    parser.add_argument("--out", metavar="DIR", help="save sessions and reports here, to resume")
    arguments.add_flags(parser, "seed", *arguments.WORKERS, "json")
    arguments.add_subject(parser)
    arguments.add_goal(parser, leave_out=options_of(Goal).keys() - GOAL_FLAGS)


def execute(args: Namespace) -> int:
    subject = arguments.given(args, SubjectSpec)
    if args.study and subject:
        raise UsageError(f"Give a study file or {flag(next(iter(subject)))}, not both.")
    settings = {"seed": args.seed, "runs": args.runs, "sizes": args.sizes}
    study = read_study(
        args.study or study_of_one(subject), **settings, **arguments.given(args, Goal)
    )
    with (
        arguments.workers_from(args) as workers,
        StudyRunner(study, workers, args.out) as runner,
    ):
        return run_and_print(runner, run_sweep, args.json)
