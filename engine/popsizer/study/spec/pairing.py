"""One GA on one problem: which of the problem's options reach the GA, and the job that results."""

import re
from pathlib import Path

from popsizer.errors import UsageError
from popsizer.job import Goal, Job, SubjectSpec
from popsizer.job.goal import TOLERANCES
from popsizer.job.options import options_of, parse_options
from popsizer.job.subject import KINDS, USERS_CODE
from popsizer.study.spec.cases import GRID_KEYS, ProblemCase, problem_name
from popsizer.study.spec.cell import Case, Cell
from popsizer.study.spec.instances import LENGTH_MARK
from popsizer.study.spec.values import SUBJECT_KEYS, Options, subject_values
from popsizer.study.spec.variants import GaVariant

# A study's budget is the total for all its cells, so no cell's goal has one.
GOAL_KEYS = {key: option for key, option in options_of(Goal).items() if key != "budget"}
# These may stand at the top, under a problem or under a GA, and the last of those wins.
INHERITED_KEYS = (*GOAL_KEYS, "max_evaluations")
PROBLEM_MARK = "{problem}"
INSTANCE_MARK = re.compile(r"(?<![{$])\{instance\}")
NO_INSTANCE = "none"


def cell_for(ga: GaVariant, problem: ProblemCase | None, top: Options, directory: Path) -> Cell:
    subject = {key: value for key, value in ga.options.items() if key in SUBJECT_KEYS}
    layers = top, problem.options if problem else {}, ga.options
    limits = [layer["max_evaluations"] for layer in layers if "max_evaluations" in layer]
    if limits and "curve" not in subject:
        subject["max_evaluations"] = limits[-1]
    if problem:
        subject = _on_problem(subject, problem)
        if ga.on_instances and "command" in subject and "instance" not in subject:
            # One command serves problems with and without files, its arguments in place.
            subject["command"] = INSTANCE_MARK.sub(NO_INSTANCE, subject["command"])
    spec, settings = SubjectSpec.from_options(subject, directory), _goal_options(*layers)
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
        job=Job(spec, Goal.from_options(settings), seed=0),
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
        name = problem.family
        if kind == "command" and PROBLEM_MARK in ga[kind] and not re.fullmatch(r"[\w.+-]+", name):
            raise UsageError(f"{PROBLEM_MARK} takes a name of letters, digits and -, not {name!r}.")
        taken[kind] = ga[kind].replace(PROBLEM_MARK, name)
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


def _asks_for(ga: Options, key: str) -> bool:
    """Whether `{key}` is in the GA's command or function, or is the value of a parameter."""
    mark = f"{{{key}}}"
    return mark in str(ga.get("command") or ga.get("function")) or mark in ga["params"].values()


def check_told_apart(ga: GaVariant, problems: list[ProblemCase]) -> None:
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
