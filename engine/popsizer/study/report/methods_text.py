"""The methods paragraph: enough to repeat a study, in words that a paper can take over."""

import platform
from collections.abc import Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from popsizer import __version__
from popsizer.job import Goal
from popsizer.job.gas import GAS
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of
from popsizer.study.analysis.cell_result import CellResult
from popsizer.study.analysis.ends import OWN_BRACKET
from popsizer.study.analysis.verdict import LEVEL
from popsizer.text import counted, one_line

IN_THE_TABLES = ("ga", "length")
OF_THE_PROBLEM = ("problem", "instance", "trap_size", "shuffle")
MOST_FILES_NAMED = 12
IN_WORDS = ("method", "target", "delta", "tolerance")


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba")}
    return {"popsizer": __version__, "Python": platform.python_version(), **libraries}


def _settings(options: Mapping[str, Any]) -> str:
    return ", ".join(f"{key} = {one_line(str(value), 400)}" for key, value in options.items())


def _by_ga(cells: Sequence[CellResult], descriptions: Iterable[str]) -> dict[str, str]:
    """Each distinct description, with the GAs that it holds for."""
    gas: dict[str, dict[str, None]] = {}
    for cell, description in zip(cells, descriptions, strict=True):
        gas.setdefault(description, {})[cell.ga] = None
    return {description: ", ".join(names) for description, names in gas.items()}


def _subject_words(cell: CellResult) -> str:
    spec = cell.state.cell.job.subject
    elsewhere = IN_THE_TABLES + OF_THE_PROBLEM
    options = {k: v for k, v in spec.to_options().items() if k not in elsewhere}
    if spec.ga is None:
        return _settings(options)
    built_in = f"the built-in {GAS[spec.ga].title}, version {GAS[spec.ga].version}"
    return f"{built_in}, on {cell.problem} with {_settings(options)}" if options else built_in


def _problem_words(cell: CellResult) -> str:
    """What the tables' name for it leaves out."""
    spec = cell.state.cell.job.subject
    options = {k: v for k, v in spec.to_options().items() if k in OF_THE_PROBLEM}
    files = [PurePath(file).name for file in options.pop("instance", ())]
    if options.get("problem") == cell.problem:
        del options["problem"]
    if files and not cell.instance:
        more = f" and {len(files) - MOST_FILES_NAMED:,} more" * (len(files) > MOST_FILES_NAMED)
        drawn = "one drawn for each run from " * (len(files) > 1)
        options["instance"] = drawn + ", ".join(files[:MOST_FILES_NAMED]) + more
    name = f"{cell.problem} {cell.length}" if files and cell.length else cell.problem
    return f"{name}: {_settings(options)}" if options else ""


def _goal_words(goal: Goal) -> str:
    defaults = {name: option.default for name, option in options_of(Goal).items()}
    changed = {k: v for k, v in goal.to_options().items() if k not in IN_WORDS and v != defaults[k]}
    method = "the certified method" if goal.method == "certified" else METHODS[goal.method].title
    return f"{method} at tolerance {goal.tolerance}" + f" ({_settings(changed)})" * bool(changed)


def setting_words(cells: Sequence[CellResult], seed: int) -> str:
    used = ", ".join(f"{name} {number}" for name, number in versions().items())
    subjects = _by_ga(cells, map(_subject_words, cells))
    named = "; ".join(f"{names}: {words}" for words, names in subjects.items())
    problems = "; ".join(dict.fromkeys(filter(None, map(_problem_words, cells))))
    words = f"The runs were made with {used} and study seed {seed}. The GAs were {named}."
    return words + f" The problems' settings were {problems}." * bool(problems)


def sizing_words(cells: Sequence[CellResult]) -> str:
    goals = _by_ga(cells, (_goal_words(cell.goal) for cell in cells))
    methods = "; ".join(
        words + f" for {names}" * (len(goals) > 1) for words, names in goals.items()
    )
    goal = cells[0].goal
    words = (
        f"The smallest population size n* with a success rate of at least {goal.target:g} was "
        f"found by {methods}, with δ = {goal.delta:g}."
    )
    if any(cell.state.prior for cell in cells):
        words += " Longer problems began from a logistic prior extrapolated from shorter ones."
    if any(cell.goal.method in OWN_BRACKET for cell in cells):
        words += (
            " For GARL and Precise Bisection the interval for n* is the answer ± twice the "
            "tolerance, less any sizes that the runs rule out; it carries no guarantee."
        )
    return words


EXPECTED_WORDS = (
    "Means (± their 95% t margin), standard deviations and medians are over successful runs. "
    "Expected evaluations are all evaluations, those of failed runs included, per success."
)


def comparison_methods(cells: Sequence[CellResult], runs: int, seed: int) -> str:
    measuring = (
        f"Each GA then made {counted(runs, 'run')} with fresh seeds at n* and at each end of its "
        f"interval. {EXPECTED_WORDS} GAs were compared by two-sided Mann-Whitney tests on "
        f"successful runs, with Holm's correction over the whole study, at level {LEVEL:g}. A "
        "winner had to win both at n* (p) and at the least favourable ends of the two intervals "
        "(p, ends), each time with the 95% interval of the ratio of means under 1. Cells whose "
        "measured rate was clearly and materially below the target were left out. "
        "Scaling exponents are least-squares slopes on log-log axes."
    )
    return " ".join([setting_words(cells, seed), sizing_words(cells), *[measuring] * bool(runs)])
