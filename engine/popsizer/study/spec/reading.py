"""From a study file, or a dict of the same shape, to validated cells. Nothing is run."""

from collections import Counter
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from popsizer.errors import UsageError
from popsizer.files import read_toml
from popsizer.job import Goal, SubjectSpec
from popsizer.job.goal import TOLERANCES
from popsizer.job.options import (
    known_keys,
    options_of,
    parse_options,
)
from popsizer.study.spec.cell import Study
from popsizer.study.spec.expand import StudyEntry, cross, located
from popsizer.study.spec.pairing import GOAL_KEYS, INHERITED_KEYS
from popsizer.study.spec.settings import SETTINGS, find_baseline, parse_settings
from popsizer.study.spec.values import as_list, is_list

MOST_GAS = 200
MOST_PROBLEMS = 10_000


# GAs are comparable only at one target.
STUDY_ONLY = ("target", "delta", *SETTINGS, "gas")
ANYWHERE = [key for key in INHERITED_KEYS if key not in STUDY_ONLY]
STUDY_KEYS = [*STUDY_ONLY, *ANYWHERE, "problems"]
GA_KEYS = [
    *("name", "problems", "size"),
    *(key for key in options_of(SubjectSpec) if key != "manual"),
    *ANYWHERE,
]
PROBLEM_KEYS = [
    *("name", "problem", "length", "lengths", "instance", "instances", "pooled"),
    *("trap_size", "optimum", "minimize", "shuffle", *ANYWHERE),
]
PLACES = (
    (("sizes",), "is a sweep's population sizes and goes at the top; a problem has lengths"),
    (("set",), "is called params, under [[gas]]: params = { KEY = VALUE }"),
    (("tournament", "crossover", "mutation"), "is a parameter: params = { KEY = VALUE }"),
    (("k",), "is called trap_size, under [[problems]]"),
    (STUDY_ONLY, "holds for the whole study: put it above the first [[table]]"),
    (PROBLEM_KEYS, "belongs under [[problems]]"),
    (GA_KEYS, "belongs under each [[gas]]"),
    (("workers", "scheduler", "out"), "is given to the command, not in the study"),
)

type Source = str | Path | Mapping[str, Any]


def read_study(source: Source, **overrides: Any) -> Study:
    """`overrides` replace top-level keys. A file's paths start in its own folder."""
    # They are read first, so that a mistake in one is not blamed on the file.
    overrides = parse_settings(known_keys(overrides, STUDY_KEYS))
    parse_options(Goal, {key: value for key, value in overrides.items() if key in GOAL_KEYS})
    if isinstance(source, Mapping):
        return _study(source, overrides, Path())
    if not isinstance(source, str | PathLike):
        raise UsageError(
            f'A study is a TOML file, or a dict like {{"gas": [...], "problems": [...]}}, '
            f"not {source!r:.80}."
        )
    path = Path(source)
    table = read_toml(path)
    with located(str(path)):
        return _study(table, overrides, path.parent)


def study_of_one(options: Mapping[str, Any]) -> dict[str, Any]:
    """The study whose only cell is the job that these flat options describe."""
    subject_keys = options_of(SubjectSpec)
    values = known_keys(options, [*subject_keys, *GOAL_KEYS, *SETTINGS])
    subject = {key: values.pop(key) for key in subject_keys if key in values}
    spec = SubjectSpec.from_options(subject)  # so that a mistake is named as the flag that it is
    subject["params"] = dict(spec.params)
    return values | {"gas": [subject]}


def _study(table: Mapping[str, Any], overrides: Mapping[str, Any], directory: Path) -> Study:
    replaced = {*overrides, *TOLERANCES} if overrides.keys() & TOLERANCES else overrides
    kept = {k: v for k, v in _placed_keys(table, STUDY_KEYS).items() if k not in replaced}
    values = parse_settings(kept) | dict(overrides)
    gas = _entries(values, "gas", GA_KEYS, MOST_GAS)
    if not gas:
        raise UsageError('A study needs a GA: add [[gas]] and, under it, say ga = "ltga".')
    problems = _entries(values, "problems", PROBLEM_KEYS, MOST_PROBLEMS)
    top = {key: value for key, value in values.items() if key in INHERITED_KEYS}
    cells = cross(gas, problems, top, directory)
    for (ga, case), count in Counter((cell.ga, cell.case) for cell in cells).items():
        if count > 1:
            raise UsageError(
                f"{ga} on {case} is in the study twice. Drop one, or give each problem a name."
            )
    settings = {key: value for key, value in values.items() if key in SETTINGS}
    if "baseline" in settings:
        settings["baseline"] = find_baseline(settings["baseline"], cells)
    if settings.get("until") == "verdict" and len({cell.ga for cell in cells}) < 2:
        raise UsageError('until = "verdict" needs two GAs to compare.')
    return Study(tuple(cells), **settings)


def _entries(
    values: Mapping[str, Any], kind: str, known: Collection[str], most: int
) -> list[StudyEntry]:
    tables = as_list(values.get(kind, []))
    if len(tables) > most:
        raise UsageError(f"A study takes at most {most:,} [[{kind}]], not {len(tables):,}.")
    entries, key = [], "ga" if kind == "gas" else "problem"
    for index, table in enumerate(tables, start=1):
        place = f"[[{kind}]] {index}"
        with located(place):
            if callable(table) and kind == "gas":
                table = {"function": table}
            if not isinstance(table, Mapping):
                raise UsageError(
                    f"It must be a table of options, not {table!r:.80}. Write the line [[{kind}]], "
                    f'and under it {key} = "NAME".'
                )
            options = _placed_keys(table, known)
            if is_list(options.get(key)):
                raise UsageError(f"{key} takes one name. Write a [[{kind}]] table for each.")
            entries.append(StudyEntry(place, options))
    return entries


def _placed_keys(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """A key that belongs elsewhere is not a misspelling of the nearest one here."""
    for key, value in table.items():
        name = str(key).lower().replace("-", "_")
        if name in ("ga", "problem") and any(isinstance(each, Mapping) for each in as_list(value)):
            continue  # a mistyped [[table]]
        for keys, advice in PLACES:
            if name in keys and name not in known:
                raise UsageError(f"{key!r} {advice}.")
    return known_keys(table, known)
