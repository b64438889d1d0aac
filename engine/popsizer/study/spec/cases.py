"""From a [[problems]] table to its cases: one for each length and point of its grid."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from popsizer.errors import UsageError
from popsizer.job.options import parse_value, switch
from popsizer.job.params import Params
from popsizer.study.spec.cell import Case
from popsizer.study.spec.instances import LENGTH_MARK, Families, instance_families
from popsizer.study.spec.values import (
    SUBJECT_KEYS,
    Options,
    grid_points,
    is_list,
    listed,
    name_of_code,
    parse_name,
    subject_values,
    with_values,
)
from popsizer.text import one_line

GRID_KEYS = ("trap_size", "optimum")


class ProblemCase(NamedTuple):
    case: Case
    written_case: Case  # without a length that was only read from the instances
    family: str
    varied: Params
    options: Options


def cases_of(given: Options, directory: Path) -> Iterator[ProblemCase]:
    options = dict(given)
    lengths = [_parsed("length", each) for each in _either(options, "length")]
    instances = _either(options, "instance")
    pooled = parse_value("pooled", switch, options.pop("pooled", True))
    problem = problem_name(options)
    family = parse_name(options.pop("name")) if "name" in options else problem or "problem"
    families: Families = {length: [] for length in lengths} or {None: []}
    if repeated := [length for length, count in Counter(lengths).items() if count > 1]:
        raise UsageError(f"lengths lists {repeated[0]} twice.")
    if instances:
        families = instance_families(instances, lengths, problem, directory)
    labels = {} if pooled else _labels(families, apart=bool(lengths))
    axes = {
        key: [_parsed(key, each) for each in listed(key, options[key])]
        for key in GRID_KEYS
        if is_list(options.get(key))
    }
    for varied in grid_points(axes):
        name = with_values(family, varied)
        for length, files in families.items():
            written = length if lengths else None
            own = options | dict(varied) | {"length": written}
            own["optimum"] = _optimum_at(own.get("optimum"), length)
            for group in [files] if pooled or not files else [[file] for file in files]:
                case = Case(name, length, labels[group[0]] if labels else None)
                settings = own | {"instance": group or None}
                yield ProblemCase(case, case._replace(length=written), family, varied, settings)


def problem_name(options: Options) -> str:
    """Of the built-in problem or the fitness function. Empty if there is neither."""
    values = subject_values({"problem": options.get("problem")})
    return name_of_code(values["problem"]) if values else ""


def _parsed(key: str, value: Any) -> Any:
    parsed = parse_value(key, SUBJECT_KEYS[key].parse, value)
    return int(parsed) if parsed == int(parsed) and abs(parsed) < 1e15 else parsed


def _either(options: Options, one: str) -> list[Any]:
    """The values under a key that may be written in the singular or the plural."""
    given = [listed(one + "s", options.pop(key)) for key in (one, one + "s") if key in options]
    if len(given) > 1:
        raise UsageError(f"Give {one} or {one}s, not both.")
    return given[0] if given else []


def _labels(families: Families, apart: bool) -> dict[str, str]:
    """Each instance's name in reports: without its folder, unless two would then be alike.

    With `apart`, each length was written in the study, and its names need not differ from others'.
    """
    groups = list(families.values())
    labels: dict[str, str] = {}
    for files in groups if apart else [[*files for files in groups]]:
        short = len({PurePath(file).name for file in files}) == len(files)
        labels |= {file: one_line(PurePath(file).name if short else file) for file in files}
    return labels


def _optimum_at(optimum: Any, length: int | None) -> Any:
    """The optimum may be a table by length, the length itself or, in Python, a function of it."""
    if not (isinstance(optimum, Mapping) or callable(optimum) or optimum == LENGTH_MARK):
        return optimum
    if length is None:
        raise UsageError("An optimum by length needs a list such as lengths = [50, 100].")
    if not isinstance(optimum, Mapping):
        return optimum(length) if callable(optimum) else length
    by_length = {str(key).strip(): value for key, value in optimum.items()}
    if str(length) not in by_length:
        raise UsageError(
            f"optimum has no value for the length {length}. Write it as {{ {length} = VALUE }}."
        )
    return by_length[str(length)]
