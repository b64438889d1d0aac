"""Crossing a study's GAs with its problems, to give each cell its job."""

import glob
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from popsizer.errors import UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.options import nearest, options_of, parse_options, parse_value, switch, text
from popsizer.job.subject import KINDS, USERS_CODE, code_name
from popsizer.naming import as_keys
from popsizer.study.spec.cell import Case, Cell
from popsizer.text import one_line

MOST_CELLS = 10_000
LONGEST_NAME = 60
GOAL_KEYS = options_of(Goal)
SUBJECT_KEYS = options_of(SubjectSpec)
PROBLEM_MARK = "{problem}"

Options = dict[str, Any]


class Entry(NamedTuple):
    """One [[gas]] or [[problems]] table."""

    place: str
    options: Options


class Problem(NamedTuple):
    case: Case
    options: Options


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where in the study a mistake is."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {as_keys(str(error))}") from None


def as_list(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    several = isinstance(value, Iterable) and not isinstance(value, str | Mapping)
    return list(value) if several else [value]


def cross(gas: list[Entry], entries: list[Entry], goal: Options, directory: Path) -> list[Cell]:
    """The cells, by problem and then by GA."""
    problems: list[Problem] = []
    for entry in entries:
        with located(entry.place):
            problems += _problems(entry.options, directory)
        if len(problems) * len(gas) > MOST_CELLS:
            raise UsageError(f"A study takes at most {MOST_CELLS:,} cells.")
    named: dict[str, tuple[Options, set[str]]] = {}
    for entry in gas:
        with located(entry.place):
            name = _ga_name(entry.options)
            if name in named:
                raise UsageError(f'Two GAs are called {name!r}. Give each its own name = "...".')
            named[name] = entry.options, _chosen_problems(name, entry.options, problems)
    if not problems:
        return [_cell(name, ga, None, goal, directory) for name, (ga, _) in named.items()]
    return [
        _cell(name, ga, problem, goal, directory)
        for problem in problems
        for name, (ga, chosen) in named.items()
        if problem.case.problem in chosen
    ]


def _name(value: Any) -> str:
    name = one_line(parse_value("name", text, value), LONGEST_NAME)
    if not name:
        raise UsageError("The name is blank.")
    return name


def _subject_values(options: Options) -> Options:
    return parse_options(SubjectSpec, {k: v for k, v in options.items() if k in SUBJECT_KEYS})


def _ga_name(options: Options) -> str:
    values = _subject_values(options)
    if not values.keys() & set(KINDS):
        raise UsageError("Say what to run: ga, function, command or curve.")
    if "name" in options:
        return _name(options["name"])
    if "ga" in values:
        return str(values["ga"])
    if "function" in values:
        return _name(code_name(values["function"]).rpartition(":")[2])
    return _name(values.get("command") or values["curve"])


def _problem_name(values: Options) -> str:
    return _name(code_name(values["problem"]).rpartition(":")[2]) if "problem" in values else ""


def _either(options: Options, one: str) -> list[Any]:
    """The values under a key that may be written in the singular or the plural."""
    given = [as_list(options.pop(key)) for key in (one, one + "s") if key in options]
    if len(given) > 1:
        raise UsageError(f"Give {one} or {one}s, not both.")
    if given and not 0 < len(given[0]) <= MOST_CELLS:
        raise UsageError(f"{one}s must list 1 to {MOST_CELLS:,} values.")
    return given[0] if given else []


def _problems(given: Options, directory: Path) -> list[Problem]:
    options = dict(given)
    lengths = [_subject_values({"length": each})["length"] for each in _either(options, "length")]
    instances = _instance_files(_either(options, "instance"), directory)
    pooled = parse_value("pooled", switch, options.pop("pooled", True))
    if instances and len(lengths) > 1:
        raise UsageError("Instances have one length. Give each length its own [[problems]].")
    name = _name(options.pop("name")) if "name" in options else None
    name = name or _problem_name(_subject_values(options)) or "problem"
    if pooled or not instances:
        sets: dict[str | None, list[str]] = {None: instances}
    else:
        short = len({PurePath(file).name for file in instances}) == len(instances)
        sets = {one_line(PurePath(file).name if short else file): [file] for file in instances}
    return [
        Problem(Case(name, length, label), options | {"length": length, "instance": files or None})
        for length in lengths or [None]
        for label, files in sets.items()
    ]


def _instance_files(patterns: list[Any], directory: Path) -> list[str]:
    files: list[str] = []
    for pattern in (parse_value("instance", text, each) for each in patterns):
        found = glob.glob(pattern, root_dir=directory) if "*" in pattern else [pattern]  # noqa: PTH207  may be absolute
        if not found:
            raise UsageError(f"No file matches {pattern!r:.200}.")
        files += sorted(found)
    return list(dict.fromkeys(files))


def _chosen_problems(name: str, ga: Options, problems: list[Problem]) -> set[str]:
    """The names of the problems that this GA runs on."""
    known = {problem.case.problem.lower(): problem.case.problem for problem in problems}
    chosen = {problem.case.problem for problem in problems}
    if "problems" in ga:
        wanted = [_name(each) for each in as_list(ga["problems"])]
        if not wanted or not known:
            raise UsageError("problems must name some of the study's [[problems]].")
        for each in wanted:
            if each.lower() not in known:
                hint = known[nearest(each, known)]
                raise UsageError(f"No problem is called {each!r}. Did you mean {hint!r}?")
        chosen = {each for each in chosen if each.lower() in map(str.lower, wanted)}
    code = ga.get("command") or ga.get("function")
    unseen = {
        _identity(problem): problem.case.problem
        for problem in (problems if code and PROBLEM_MARK not in str(code) else [])
        if problem.case.problem in chosen and not problem.options["instance"]
    }
    if len(unseen) > 1:
        one, other = sorted(unseen.values())[:2]
        raise UsageError(
            f"{name} is given only the length, so it cannot tell {one} from {other}. Put "
            f'{PROBLEM_MARK} in its command or function, or give it problems = ["{one}"].'
        )
    return chosen


def _identity(problem: Problem) -> tuple[object, ...]:
    """Problems that differ only in their name or their goal are the same to a GA."""
    values = _subject_values(problem.options)
    return _problem_name(values) or problem.case.problem, values.get("trap_size")


def _cell(name: str, ga: Options, problem: Problem | None, goal: Options, directory: Path) -> Cell:
    subject = {key: value for key, value in ga.items() if key in SUBJECT_KEYS}
    with located(f"{name} on {problem.case}" if problem else name):
        if problem:
            subject = _on_problem(subject, problem)
        spec = SubjectSpec.from_options(subject, directory)
        job = Job(spec, _goal(goal, problem.options if problem else {}, ga), seed=0)
    case = problem.case if problem else Case(_problem_name(spec.to_options()), spec.length, None)
    shaping = [key for key in ("trap_size", "shuffle") if problem and problem.options.get(key)]
    return Cell(name, case, job, tuple(shaping) if spec.kind in USERS_CODE else ())


def _on_problem(ga: Options, problem: Problem) -> Options:
    """The GA's options, with those of the problem that its kind of subject takes."""
    kind = next(kind for kind in KINDS if kind in ga)
    taken = {
        key: value
        for key, value in problem.options.items()
        if key in SUBJECT_KEYS and value is not None and SUBJECT_KEYS[key].applies_to(kind)
    }
    if kind == "command" and "fitness" not in ga:
        taken = {key: value for key, value in taken.items() if key not in ("optimum", "minimize")}
    if both := sorted(taken.keys() & ga.keys()):
        raise UsageError(f"{both[0]} is set by both the GA and the problem.")
    if kind in ("command", "function") and isinstance(ga[kind], str):
        word = problem.case.problem
        if kind == "command" and PROBLEM_MARK in ga[kind]:
            word = _argument(word)
        taken[kind] = ga[kind].replace(PROBLEM_MARK, word)
    return ga | taken


def _argument(word: str) -> str:
    if not re.fullmatch(r"[\w.+-]+", word):
        raise UsageError(f"{PROBLEM_MARK} takes a name of letters, digits and -, not {word!r}.")
    return word


def _goal(*layers: Options) -> Goal:
    """The study's goal, overridden by the problem's options and then by the GA's."""
    merged: Options = {}
    for layer in layers:
        own = {key: value for key, value in layer.items() if key in GOAL_KEYS}
        if own.keys() & {"tolerance", "epsilon"}:
            merged = {k: v for k, v in merged.items() if k not in ("tolerance", "epsilon")}
        if "method" in own:
            method = parse_options(Goal, own)["method"]
            merged = {k: v for k, v in merged.items() if GOAL_KEYS[k].applies_to(method)}
        merged |= own
    return Goal.from_options(merged)
