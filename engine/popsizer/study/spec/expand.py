"""Crossing a study's GAs with its problems, to give each cell its job."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from popsizer.errors import UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.goal import TOLERANCES
from popsizer.job.options import nearest, options_of, parse_options
from popsizer.job.subject import KINDS, USERS_CODE
from popsizer.naming import as_keys
from popsizer.study.spec.cases import GRID_KEYS, ProblemCase, cases_of, problem_name
from popsizer.study.spec.cell import Case, Cell
from popsizer.study.spec.instances import LENGTH_MARK
from popsizer.study.spec.values import (
    MOST_CELLS,
    SUBJECT_KEYS,
    TOO_MANY_CELLS,
    Options,
    as_list,
    parse_name,
    subject_values,
)
from popsizer.study.spec.variants import GaVariant, variants_of

# A study's budget is the total for all its cells, so no cell's goal has one.
GOAL_KEYS = {key: option for key, option in options_of(Goal).items() if key != "budget"}
# These may stand at the top, under a problem or under a GA, and the last of those wins.
INHERITED_KEYS = (*GOAL_KEYS, "max_evaluations")
PROBLEM_MARK = "{problem}"
INSTANCE_MARK = re.compile(r"(?<![{$])\{instance\}")
NO_INSTANCE = "none"


class StudyEntry(NamedTuple):
    """One [[gas]] or [[problems]] table."""

    place: str
    options: Options


@contextmanager
def located(place: str) -> Iterator[None]:
    """Say where in the study a mistake is."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"{place}: {as_keys(str(error))}") from None


def cross(
    gas: list[StudyEntry], entries: list[StudyEntry], top: Options, directory: Path
) -> list[Cell]:
    """The cells, by problem and then by GA. `top` holds the study's inherited keys."""
    problems = _problems(entries, directory)
    # Several tables may share a name if each is for other problems.
    variants: dict[str, dict[str, GaVariant]] = {}
    count = 0
    for entry in gas:
        with located(entry.place):
            own = variants_of(entry.options)
            chosen = _chosen_problems(own[0], problems)
            runs_on = [problem for problem in problems if problem.family in chosen]
            on_instances = any(problem.options["instance"] for problem in runs_on)
            for variant in own:
                by_problem = variants.setdefault(variant.name, {})
                if by_problem and (not problems or by_problem.keys() & chosen):
                    raise UsageError(
                        f'Two GAs are called {variant.name!r}. Give each its own name = "...", '
                        'or its own problems = ["..."].'
                    )
                variant = variant._replace(on_instances=on_instances)
                by_problem |= dict.fromkeys(chosen or [""], variant)
        count += len(own) * (len(runs_on) or 1)
        if count > MOST_CELLS:
            raise UsageError(TOO_MANY_CELLS)
    if not problems:
        return [_cell(by_problem[""], None, top, directory) for by_problem in variants.values()]
    return [
        _cell(by_problem[problem.family], problem, top, directory)
        for problem in problems
        for by_problem in variants.values()
        if problem.family in by_problem
    ]


def _problems(entries: list[StudyEntry], directory: Path) -> list[ProblemCase]:
    problems: list[ProblemCase] = []
    for entry in entries:
        with located(entry.place):
            for problem in cases_of(entry.options, directory):
                problems.append(problem)
                if len(problems) > MOST_CELLS:
                    raise UsageError(TOO_MANY_CELLS)
    # Families that differ only in the length read from their files need seeds of their own. The
    # shortest keeps the seeds that it would have alone.
    taken: set[Case] = set()
    for index in sorted(range(len(problems)), key=lambda at: problems[at].case.length or 0):
        if problems[index].written_case in taken:
            problems[index] = problems[index]._replace(written_case=problems[index].case)
        taken.add(problems[index].written_case)
    return problems


def _chosen_problems(ga: GaVariant, problems: list[ProblemCase]) -> set[str]:
    """The names of the problems that this GA runs on."""
    chosen = {problem.family for problem in problems}
    if "problems" in ga.options:
        known = {name.lower(): name for name in chosen}
        wanted = [parse_name(each) for each in as_list(ga.options["problems"])]
        if not wanted or not known:
            raise UsageError("problems must name some of the study's [[problems]].")
        for each in wanted:
            if each.lower() not in known:
                hint = known[nearest(each, known)]
                raise UsageError(f"No problem is called {each!r}. Did you mean {hint!r}?")
        chosen = {each for each in chosen if each.lower() in map(str.lower, wanted)}
    if ga.options.keys() & set(USERS_CODE):
        _check_told_apart(ga, [problem for problem in problems if problem.family in chosen])
    return chosen


def _asks_for(ga: Options, key: str) -> bool:
    """Whether `{key}` is in the GA's command or function, or is the value of a parameter."""
    mark = f"{{{key}}}"
    return mark in str(ga.get("command") or ga.get("function")) or mark in ga["params"].values()


def _check_told_apart(ga: GaVariant, problems: list[ProblemCase]) -> None:
    """The user's own code would run the same on two problems unless it is told which is which."""
    told_name, told_size = (_asks_for(ga.options, key) for key in ("problem", "trap_size"))
    first: dict[str, ProblemCase] = {}
    for problem in problems:
        if problem.options["instance"]:
            continue
        earlier = first.setdefault(problem.family if told_name else "", problem)
        one, other = sorted((earlier.case.problem, problem.case.problem))
        if one == other:
            continue
        if len({problem_name(each.options) or each.family for each in (earlier, problem)}) > 1:
            advice = f"Put {PROBLEM_MARK} in its command or function"
        elif earlier.options.get("trap_size") != problem.options.get("trap_size") and not told_size:
            advice = 'Put {trap_size} in its command or give it params = { k = "{trap_size}" }'
        else:
            continue
        if earlier.family != problem.family:
            advice += f', or give it problems = ["{min(earlier.family, problem.family)}"]'
        raise UsageError(
            f"{ga.family} is given only the length, so it cannot tell {one} from {other}. {advice}."
        )


def _cell(ga: GaVariant, problem: ProblemCase | None, top: Options, directory: Path) -> Cell:
    subject = {key: value for key, value in ga.options.items() if key in SUBJECT_KEYS}
    layers = top, problem.options if problem else {}, ga.options
    limits = [layer["max_evaluations"] for layer in layers if "max_evaluations" in layer]
    if limits and "curve" not in subject:
        subject["max_evaluations"] = limits[-1]
    with located(f"{ga.name} on {problem.case}" if problem else ga.name):
        if problem:
            subject = _on_problem(subject, problem)
            if ga.on_instances and "command" in subject and "instance" not in subject:
                # One command serves problems with and without files, its arguments in place.
                subject["command"] = INSTANCE_MARK.sub(NO_INSTANCE, subject["command"])
        spec = SubjectSpec.from_options(subject, directory)
        settings = _goal_options(*layers)
        job = Job(spec, Goal.from_options(settings), seed=0)
    if problem is None:
        case = Case(problem_name(subject), spec.length, None)
        problem = ProblemCase(case, case, case.problem, (), {})
    unseen = tuple(
        key
        for key in ("trap_size", "shuffle")
        if spec.kind in USERS_CODE and problem.options.get(key) and not _asks_for(ga.options, key)
    )
    return Cell(
        ga=ga.name,
        case=problem.case,
        job=job,
        family=ga.family,
        problem_family=problem.family,
        written_case=problem.written_case,
        varied=ga.varied,
        problem_varied=problem.varied,
        size=ga.size,
        tolerance_given=bool(settings.keys() & TOLERANCES),
        unseen=unseen,
    )


def _on_problem(ga: Options, problem: ProblemCase) -> Options:
    """The GA's options, with those of the problem that its kind of subject takes."""
    kind = next(kind for kind in KINDS if kind in ga)
    taken = {
        key: value
        for key, value in problem.options.items()
        if key in SUBJECT_KEYS and value is not None and SUBJECT_KEYS[key].applies_to(kind)
        if key not in INHERITED_KEYS
    }
    if kind == "command" and "fitness" not in ga:
        taken = {key: value for key, value in taken.items() if key not in ("optimum", "minimize")}
    if both := sorted(taken.keys() & ga.keys()):
        raise UsageError(f"{both[0]} is set by both the GA and the problem.")
    if kind in USERS_CODE and isinstance(ga[kind], str):
        word = problem.family
        if kind == "command" and PROBLEM_MARK in ga[kind]:
            word = _argument(word)
        taken[kind] = ga[kind].replace(PROBLEM_MARK, word)
        if LENGTH_MARK in ga[kind] and "length" not in ga:
            taken["length"] = problem.case.length
    return ga | taken | {"params": _params_on(ga, problem)}


def _params_on(ga: Options, problem: ProblemCase) -> Options:
    """The GA's parameters, with the problem's values where it asks for them by name."""
    params = dict(ga["params"])
    for key in ("problem", *GRID_KEYS):
        mark = f"{{{key}}}"
        if key != "problem" and mark in str(ga.get("command")):
            params.setdefault(key, mark)
        if mark not in params.values():
            continue
        value = problem.family if key == "problem" else problem.options.get(key)
        if value is None:
            raise UsageError(f"The GA asks for {mark}, but the problem gives no {key}.")
        if key != "problem":
            subject_values({key: value})  # to refuse it under its own name
        params = {name: value if given == mark else given for name, given in params.items()}
    return params


def _argument(word: str) -> str:
    if not re.fullmatch(r"[\w.+-]+", word):
        raise UsageError(f"{PROBLEM_MARK} takes a name of letters, digits and -, not {word!r}.")
    return word


def _goal_options(*layers: Options) -> Options:
    """The study's goal, overridden by the problem's options and then by the GA's."""
    merged: Options = {}
    for layer in layers:
        own = {key: value for key, value in layer.items() if key in GOAL_KEYS}
        if own.keys() & TOLERANCES:
            merged = {k: v for k, v in merged.items() if k not in TOLERANCES}
        if "method" in own:
            method = parse_options(Goal, own)["method"]
            merged = {k: v for k, v in merged.items() if GOAL_KEYS[k].applies_to(method)}
        merged |= own
    return merged
