"""The flags that several commands share, generated from the job's own description."""

from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from typing import Any
lazy import logging

from popsizer.grouping import grouped
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.options import Option, options_of, parse_value, probability
from popsizer.job.subject import KINDS
from popsizer.naming import as_flags, flag
from popsizer.workers.options import WorkerOptions
lazy from popsizer.workers.workers import Workers

SHARED_FLAGS: dict[str, dict[str, Any]] = {
    "seed": {"metavar": "S", "help": "fixes every run (default: a fresh one)"},
    "workers": {
        "metavar": "K|auto",
        "help": "runs to do at once (default: 1 for your own code, else auto)",
    },
    "scheduler": {
        "metavar": "slurm|ADDRESS",
        "help": "start the workers as Slurm jobs, or use those of this Dask scheduler",
    },
    "slurm": {
        "metavar": "KEY=VALUE",
        "action": "append",
        "help": "a setting of the Slurm jobs, such as walltime=04:00:00, cores=8 or partition=long",
    },
    "session": {"metavar": "PATH", "help": "save here, not in your data folder"},
    "name": {"help": "the session's name in `popsizer list`"},
    "confidence": {"metavar": "C", "default": 0.95, "help": "level (default 0.95)"},
    "detach": {"action": "store_true", "help": "leave it running in the background"},
    "json": {"action": "store_true", "help": "print the result as JSON"},
    "ascii": {"action": "store_true", "help": "draw with ASCII characters only"},
    "trust": {
        "action": "store_true",
        "help": "let the file run the commands or functions it names",
    },
}
WORKERS = ("workers", "scheduler", "slurm")


def add_flags(parser: ArgumentParser, *names: str) -> None:
    for name in names:
        parser.add_argument(f"--{name}", **SHARED_FLAGS[name])


def _help(option: Option, show_default: bool) -> str:
    words = as_flags(option.help)
    if option.choices:
        words += ": " + ", ".join(option.choices)
    if show_default and option.metavar and option.default not in (None, ()):
        words += f" (default {option.default})"
    return words.replace("%", "%%")


def _settings(option: Option) -> dict[str, Any]:
    if not option.metavar:
        return {"action": "store_true"}
    if option.name == "params":
        return {"metavar": option.metavar, "action": "append"}
    if option.name == "instance":  # Each use may bring several files, so that a wildcard works.
        return {"metavar": option.metavar, "action": "extend", "nargs": "+"}
    return {"metavar": option.metavar}


def _heading(option: Option, title: str) -> str:
    """The help lists options together that go with the same kinds of subject, or methods."""
    if not option.kinds or option.name in KINDS:
        return title
    if option.kinds[0] in KINDS:
        return "with " + " or ".join(map(flag, option.kinds))
    return "with --method " + " or ".join(option.kinds)


def add_options(
    parser: ArgumentParser,
    title: str,
    described: type,
    leave_out: Collection[str] = (),
    show_defaults: bool = True,
) -> None:
    """Flags that are left out parse as None, so that the job's own defaults apply."""
    options = (each for each in options_of(described).values() if each.name not in leave_out)
    for heading, own in grouped(options, lambda option: _heading(option, title)).items():
        group = parser.add_argument_group(heading)
        for option in own:
            name, words = option.name, _help(option, show_defaults)
            group.add_argument(flag(name), dest=name, default=None, help=words, **_settings(option))


def add_subject(parser: ArgumentParser, title: str = "subject (give one)") -> None:
    add_options(parser, title, SubjectSpec, leave_out=("manual",))


def add_goal(parser: ArgumentParser, leave_out: Collection[str] = ()) -> None:
    add_options(parser, "goal", Goal, leave_out)


def add_saved_session(parser: ArgumentParser) -> None:
    parser.add_argument("session", metavar="SESSION", help="a path, or a name from `popsizer list`")


def given(args: Namespace, *described: type) -> dict[str, Any]:
    """The options of these classes that the command line set."""
    names = [name for each in described for name in options_of(each)]
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def job_options(args: Namespace) -> dict[str, Any]:
    return given(args, SubjectSpec, Goal) | {"seed": args.seed}


def job_from(args: Namespace) -> Job:
    return Job.from_options(job_options(args))


def confidence_from(args: Namespace) -> float:
    return float(parse_value("confidence", probability(), args.confidence))


def worker_options(args: Namespace) -> WorkerOptions:
    if args.scheduler:
        logging.disable()  # Dask logs a traceback for what popsizer then says in one message
    return WorkerOptions(args.workers, args.scheduler, tuple(args.slurm or ()))


def workers_from(args: Namespace) -> Workers:
    return Workers(*worker_options(args))
