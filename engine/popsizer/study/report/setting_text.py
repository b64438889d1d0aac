"""What a study ran, on what and with which software, as prose for a paper."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import PurePath
from typing import Any

from popsizer import __version__
from popsizer.gas.params import GaParams
from popsizer.grouping import grouped, unique
from popsizer.job import SubjectSpec
from popsizer.job.gas import GAS
from popsizer.job.params import param_text
from popsizer.job.subject import KINDS, PYTHON_OBJECT, Code, code_name
from popsizer.problems.trap import TRAP_SIZE
from popsizer.study.report.references import cite
from popsizer.study.report.wording import listing
from popsizer.study.spec.cell import Cell
from popsizer.text import counted, one_line

GA_WORDS = {
    "sga": "the simple genetic algorithm",
    "ltga": f"the linkage tree genetic algorithm{cite('thierens2011optimal')}",
    "dsmga2": f"the dependency structure matrix GA II{cite('hsu2015optimization')}",
}
PROBLEM_WORDS = {
    "onemax": "OneMax",
    "trap": f"concatenated deceptive traps{cite('deb1994sufficient')}",
    "folded-trap": f"folded traps{cite('hsu2015optimization')}",
    "cyclic-trap": f"cyclic traps{cite('hsu2015optimization')}",
    "nk": "NK landscapes",
    "spin-glass": "Ising spin glasses",
    "maxsat": "MAX-SAT",
}
OF_THE_PROBLEM = ("trap_size", "shuffle", "optimum", "minimize")
TOLD_ELSEWHERE = (*KINDS, *OF_THE_PROBLEM, "problem", "length", "instance", "params", "no_size")
# How a program's output was read is of no use to a paper's reader.
OF_THE_OUTPUT = ("success", "failure", "otherwise_failure", "fitness", "evaluations", "read")
MOST_NAMED = 30
LONGEST_TEXT = 400


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba")}
    return {"popsizer": __version__, "Python": platform.python_version(), **libraries}


def settings_words(pairs: Iterable[tuple[str, Any]]) -> str:
    """As in `, with tournament = 2 or 4; crossover = uniform`."""
    parts = []
    for key, own in grouped(pairs, lambda pair: pair[0]).items():
        texts = (f"{v:.12g}" if isinstance(v, float) else param_text(v) for _, v in own)
        values = unique(one_line(text, LONGEST_TEXT) for text in texts)
        parts.append(f"{key} = {listing(values, MOST_NAMED, 'or')}")
    return f", with {'; '.join(parts)}" if parts else ""


def _code_words(code: Code) -> str:
    return one_line(code_name(code)).removeprefix(PYTHON_OBJECT)


def _subject_words(spec: SubjectSpec) -> str:
    if spec.ga:
        words = GA_WORDS.get(spec.ga, GAS[spec.ga].title)
        return f"{words} as implemented in popsizer (version {GAS[spec.ga].version})"
    if spec.function:
        return f"the Python function {_code_words(spec.function)}"
    if spec.command:
        return f"the program run as {one_line(spec.command, LONGEST_TEXT)}"
    return f"simulated from the success curve {one_line(str(spec.curve), LONGEST_TEXT)}"


def _params(spec: SubjectSpec) -> list[tuple[str, object]]:
    """With a built-in GA's defaults, which a reader cannot know."""
    if not spec.ga:
        return list(spec.params)
    defaults = {key: getattr(GaParams(), key) for key in GAS[spec.ga].params}
    given = {name.lower(): value for name, value in spec.params}
    return [*(defaults | given).items()]


def _ga_sentence(family: str, cells: Sequence[Cell], untold: Sequence[str]) -> str:
    specs = [cell.job.subject for cell in cells]
    ways = unique(map(_subject_words, specs))
    if len(ways) > 1 and all(spec.command for spec in specs):
        ways[1:] = [each.removeprefix("the program run ") for each in ways[1:]]
    what = listing(ways, 4)
    pairs = [*_params(spec) for spec in specs]
    pairs += [(k, v) for s in specs for k, v in s.to_options().items() if k not in untold]
    pairs += [("population size", cell.size) for cell in cells if cell.size]
    sizeless = ", and has no population size" if all(spec.no_size for spec in specs) else ""
    # A sentence may start with a name only if that has a capital.
    name = family if family[:2] != family[:2].lower() else f"The GA {family}"
    return f"{name} is {what}{settings_words(pairs)}{sizeless}."


def _problem_sentence(family: str, cells: Sequence[Cell]) -> str:
    specs = [cell.job.subject for cell in cells]
    problem = next((spec.problem for spec in specs if spec.problem), "")
    name = _code_words(problem)
    what = PROBLEM_WORDS.get(name, f"the fitness function {name}") if name else family
    words = f"Runs were made on {what}"
    if family.lower() not in what.lower():
        words += f" (called {family} here)"
    lengths = sorted({cell.case.length for cell in cells if cell.case.length})
    if lengths:
        words += f" at length{'s' if lengths[1:] else ''} {listing(lengths, MOST_NAMED)}"
    options = [*spec.to_options().items() for spec in specs]
    if name in ("trap", "cyclic-trap") and "trap_size" not in dict(options):
        options.append(("trap_size", TRAP_SIZE))
    words += settings_words(pair for pair in options if pair[0] in OF_THE_PROBLEM)
    if any(spec.instance for spec in specs):
        return words + _instance_words(cells, " of each length" if len(lengths) > 1 else "")
    return f"{words}." if problem or lengths else ""


def _instance_words(cells: Sequence[Cell], of_each: str) -> str:
    by_length = grouped(cells, lambda cell: cell.case.length).values()
    counts = [len({*cell.job.subject.instance for cell in own}) for own in by_length]
    fewest, most = min(counts), max(counts)
    number = counted(most, "instance") if fewest == most else f"{fewest:,} to {most:,} instances"
    files = unique(*cell.job.subject.instance for cell in cells)
    names = unique(one_line(PurePath(file).name, LONGEST_TEXT) for file in files)
    words = f", on {number}{of_each} ({listing(names, 10)})."
    if most == 1:
        return words
    if any(cell.case.instance for cell in cells):
        return f"{words} Each instance was sized alone."
    return f"{words} Each run drew one of the instances at random."


def setting_paragraph(cells: Sequence[Cell], seed: int) -> str:
    gas = grouped(cells, lambda cell: cell.family).items()
    problems = grouped(cells, lambda cell: cell.problem_family).items()
    limit, *other_limits = {cell.job.subject.max_evaluations for cell in cells}
    untold = [*TOLD_ELSEWHERE, *OF_THE_OUTPUT, *([] if other_limits else ["max_evaluations"])]
    sentences = [_ga_sentence(family, own, untold) for family, own in list(gas)[:MOST_NAMED]]
    sentences += [_problem_sentence(*each) for each in list(problems)[:MOST_NAMED] if each[0]]
    if max(len(gas), len(problems)) > MOST_NAMED:
        sentences.append("The study file describes the other GAs and problems.")
    if limit and not other_limits:
        sentences.append(f"A run succeeded only if it did so within {limit:,} evaluations.")
    used = listing(f"{name} {number}" for name, number in versions().items())
    sentences.append(f"The software was {used}, and the study had the seed {seed}.")
    return " ".join(filter(None, sentences))
