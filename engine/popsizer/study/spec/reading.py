"""From a study file, or a dict of the same shape, to validated cells. Nothing is run."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, get_args

from popsizer.errors import UsageError
from popsizer.files import read_toml
from popsizer.job import Goal, SubjectSpec, parse_seed
from popsizer.job.budget import parse_budget
from popsizer.job.goal import LARGEST_SIZE, TOLERANCES
from popsizer.job.options import (
    known_keys,
    nearest,
    number,
    one_of,
    options_of,
    parse_options,
    parse_value,
    switch,
    text,
    whole,
)
from popsizer.study.spec.cell import Cell, CostKind, Study, Until
from popsizer.study.spec.expand import StudyEntry, cross, located
from popsizer.study.spec.pairing import GOAL_KEYS, INHERITED_KEYS
from popsizer.study.spec.values import as_list, is_list

MOST_GAS = 200
MOST_PROBLEMS = 10_000
MOST_MEASUREMENT_RUNS = 1_000_000
MOST_SIZES = 1_000


def parse_sizes(value: Any) -> tuple[int, ...]:
    """A list, or text such as `10,20,40` or `10:100:5`, whose last size is included."""
    size = whole(1, LARGEST_SIZE)
    sizes: set[int] = set()
    try:
        for part in value.replace(",", " ").split() if isinstance(value, str) else as_list(value):
            first, *rest = map(size, part.split(":") if isinstance(part, str) else [part])
            last, step = [*rest, 1][:2] if rest else (first, 1)
            sizes.update(range(first, last + 1, step)[: MOST_SIZES + 1])
            if len(rest) > 2 or last < first or len(sizes) > MOST_SIZES:
                raise ValueError
        if not sizes:
            raise ValueError
    except ValueError:
        raise ValueError(
            f"1 to {MOST_SIZES:,} whole sizes, like 10,20,40 or FIRST:LAST:STEP"
        ) from None
    return tuple(sorted(sizes))


def parse_margin(value: Any) -> float:
    written = str(value).strip()
    try:
        if written.endswith("%"):
            return float(number(0, 1000)(written[:-1]) / 100)
        return float(number(0, 1)(written))
    except ValueError:
        raise ValueError('a share above 0, like "25%"') from None


# The parsers of the top-level keys that become fields of Study.
SETTINGS = {
    "runs": whole(0, MOST_MEASUREMENT_RUNS),
    "seed": parse_seed,
    "warm_start": switch,
    "until": one_of(get_args(Until)),
    "margin": parse_margin,
    "budget": parse_budget,
    "cost": one_of(get_args(CostKind)),
    "baseline": text,
    "sizes": parse_sizes,
}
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
    overrides = _with_settings(known_keys(overrides, STUDY_KEYS))
    parse_options(Goal, {key: value for key, value in overrides.items() if key in GOAL_KEYS})
    if isinstance(source, Mapping):
        return _study(source, overrides, Path())
    path = Path(source)
    table = read_toml(path)
    with located(str(path)):
        return _study(table, overrides, path.parent)


def _with_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with those that are settings parsed."""
    return {k: parse_value(k, SETTINGS[k], v) if k in SETTINGS else v for k, v in values.items()}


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
    values = _with_settings(kept) | dict(overrides)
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
        settings["baseline"] = _baseline(settings["baseline"], cells)
    if settings.get("until") == "verdict" and len({cell.ga for cell in cells}) < 2:
        raise UsageError('until = "verdict" needs two GAs to compare.')
    return Study(tuple(cells), **settings)


def _baseline(written: str, cells: list[Cell]) -> str:
    """The GA that is meant, whatever the spacing, letter case and order of its grid's values."""

    def words(name: str) -> list[str]:
        return sorted(re.findall(r"[^\s(),]+", re.sub(r"\s*=\s*", "=", name.lower())))

    families = {cell.ga: cell.family for cell in cells}
    if written in families:
        return written
    meant = [ga for ga in families if words(ga) == words(written)]
    meant = meant or [ga for ga, family in families.items() if words(family) == words(written)]
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise UsageError(
            f"The baseline {written!r} could be any of {len(meant):,} GAs. "
            f'Name one, as in baseline = "{meant[0]}".'
        )
    names = {ga.lower(): ga for ga in families}
    raise UsageError(
        f"The baseline {written!r:.80} is none of the GAs. "
        f"Did you mean {names[nearest(written, names)]!r}?"
    )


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
