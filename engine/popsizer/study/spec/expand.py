"""Crossing a study's GAs with its problems, to list its cells."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from popsizer.errors import UsageError
from popsizer.job.options import nearest
from popsizer.job.subject import USERS_CODE
from popsizer.naming import as_keys
from popsizer.study.spec.cases import ProblemCase, cases_of
from popsizer.study.spec.cell import Case, Cell
from popsizer.study.spec.pairing import cell_for, check_told_apart
from popsizer.study.spec.values import MOST_CELLS, TOO_MANY_CELLS, Options, as_list, parse_name
from popsizer.study.spec.variants import GaVariant, variants_of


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
        return [
            _located_cell(by_problem[""], None, top, directory) for by_problem in variants.values()
        ]
    return [
        _located_cell(by_problem[problem.family], problem, top, directory)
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
        check_told_apart(ga, [problem for problem in problems if problem.family in chosen])
    return chosen


def _located_cell(
    ga: GaVariant, problem: ProblemCase | None, top: Options, directory: Path
) -> Cell:
    with located(f"{ga.name} on {problem.case}" if problem else ga.name):
        return cell_for(ga, problem, top, directory)
