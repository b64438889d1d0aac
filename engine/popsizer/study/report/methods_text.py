"""The methods of a study, as prose that a paper can take over, with its citations."""

import platform
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import PurePath

from popsizer import __version__
from popsizer.gas.params import GaParams
from popsizer.job import Goal, SubjectSpec
from popsizer.job.gas import GAS
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of
from popsizer.job.params import param_text
from popsizer.job.subject import KINDS, code_name
from popsizer.problems.trap import TRAP_SIZE
from popsizer.study.analysis.contest import LEVEL
from popsizer.study.analysis.findings import Findings
from popsizer.study.report.document import listing
from popsizer.study.report.overview import grouped
from popsizer.study.report.references import cite
from popsizer.study.report.verdict_text import margin_words
from popsizer.study.spec.cell import Cell, Study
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
GOAL_IN_WORDS = ("method", "target", "delta", "tolerance")
MOST_NAMED = 30


def versions() -> dict[str, str]:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba")}
    return {"popsizer": __version__, "Python": platform.python_version(), **libraries}


def _unique(items: Iterable[object]) -> list[str]:
    return [*dict.fromkeys(one_line(str(item), 400) for item in items)]


def _settings(pairs: Iterable[tuple[str, object]]) -> str:
    """As in ` with tournament 2 or 4 and crossover uniform`."""
    parts = []
    for key, own in grouped(pairs, lambda pair: pair[0]).items():
        values = _unique(f"{v:.12g}" if isinstance(v, float) else param_text(v) for _, v in own)  # type: ignore[arg-type]
        either = listing(values, MOST_NAMED)
        parts.append(f"{key} = {' or '.join(either.rsplit(' and ', 1)) if values[1:] else either}")
    return f", with {'; '.join(parts)}" if parts else ""


def _subject_words(spec: SubjectSpec) -> str:
    if spec.ga:
        words = GA_WORDS.get(spec.ga, GAS[spec.ga].title)
        return f"{words} as implemented in popsizer (version {GAS[spec.ga].version})"
    if spec.function:
        return f"the Python function {one_line(code_name(spec.function)).removeprefix('<python>:')}"
    if spec.command:
        return f"the program run as {one_line(spec.command, 400)}"
    return f"simulated from the success curve {one_line(str(spec.curve), 400)}"


def _params(spec: SubjectSpec) -> list[tuple[str, object]]:
    """With a built-in GA's defaults, which a reader cannot know."""
    defaults = {key: getattr(GaParams(), key) for key in GAS[spec.ga].params} if spec.ga else {}
    return [*(defaults | dict(spec.params)).items()]


def _ga_sentence(family: str, cells: Sequence[Cell], untold: Sequence[str]) -> str:
    specs = [cell.job.subject for cell in cells]
    ways = [*dict.fromkeys(map(_subject_words, specs))]
    if len(ways) > 1 and all(spec.command for spec in specs):
        ways[1:] = [each.removeprefix("the program run ") for each in ways[1:]]
    what = listing(ways, 4)
    pairs: list[tuple[str, object]] = [pair for spec in specs for pair in _params(spec)]
    pairs += [(k, v) for s in specs for k, v in s.to_options().items() if k not in untold]
    pairs += [("population size", cell.size) for cell in cells if cell.size]
    sizeless = ", and has no population size" if all(spec.no_size for spec in specs) else ""
    name = family if family[:2] != family[:2].lower() else f"The GA {family}"
    return f"{name} is {what}{_settings(pairs)}{sizeless}."


def _problem_sentence(family: str, cells: Sequence[Cell]) -> str:
    specs = [cell.job.subject for cell in cells]
    problem = next((spec.problem for spec in specs if spec.problem), "")
    name = one_line(code_name(problem)).removeprefix("<python>:")
    what = PROBLEM_WORDS.get(name, f"the fitness function {name}") if name else family
    words = f"Runs were made on {what}"
    if family.lower() not in what.lower():
        words += f" (called {family} here)"
    lengths = sorted({cell.case.length for cell in cells if cell.case.length})
    if lengths:
        words += f" at length{'s' if lengths[1:] else ''} {listing(lengths, MOST_NAMED)}"
    options = [item for spec in specs for item in spec.to_options().items()]
    if name in ("trap", "cyclic-trap") and "trap_size" not in dict(options):
        options.append(("trap_size", TRAP_SIZE))
    words += _settings(pair for pair in options if pair[0] in OF_THE_PROBLEM)
    by_length = grouped(cells, lambda cell: cell.case.length).values()
    families = [{name for cell in own for name in cell.job.subject.instance} for own in by_length]
    if not any(families):
        return f"{words}." if problem or lengths else ""
    counts = sorted({len(each) for each in families})
    number = counted(counts[0], "instance")
    if counts[1:]:
        number = f"{counts[0]:,} to {counts[-1]:,} instances"
    names = _unique(PurePath(name).name for cell in cells for name in cell.job.subject.instance)
    words += f", on {number}{' of each length' if lengths[1:] else ''} ({listing(names, 10)})."
    if counts[-1] == 1:
        return words
    if any(cell.case.instance for cell in cells):
        return f"{words} Each instance was sized alone."
    return f"{words} Each run drew one of the instances at random."


def setting_paragraph(cells: Sequence[Cell], seed: int) -> str:
    """What was run, on what, and with which software."""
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


def _goal_words(cell: Cell, study: Study) -> str:
    goal = cell.job.goal
    defaults = {name: option.default for name, option in options_of(Goal).items()}
    options = goal.to_options().items()
    changed = [(k, v) for k, v in options if k not in GOAL_IN_WORDS and v != defaults[k]]
    if METHODS[goal.method].proves:
        words = f"a search whose interval for n* is valid after every run{cite('ramdas2023game')}"
    else:
        words = f"{METHODS[goal.method].title}{cite('chen2018fast')}"
    if study.until == "tolerance" and (cell.tolerance_given or not study.budget):
        words += f", to a tolerance of {goal.tolerance}"
    return words + _settings(changed)


def _sizing_sentences(findings: Findings) -> list[str]:
    study = findings.study
    sized = [cell for cell in study.cells if cell.sized]
    if not sized:
        return []
    goal = sized[0].job.goal
    ways = grouped(sized, lambda cell: _goal_words(cell, study))
    methods = [
        f"{words} (for {listing(_unique(cell.family for cell in own))})" if len(ways) > 1 else words
        for words, own in list(ways.items())[:MOST_NAMED]
    ]
    sentences = [
        f"Following the protocol for fair comparison of GAs{cite('chen2018fast')}, each GA was "
        "given the smallest population size n* at which a run succeeds with a probability of at "
        f"least {goal.target:g}.",
        f"This size was found by {'; and by '.join(methods)}, allowing an error probability of "
        f"δ = {goal.delta:g}.",
    ]
    if any(not METHODS[cell.job.goal.method].proves for cell in sized):
        sentences.append("The intervals for n* are those that the runs prove, whatever the method.")
    if any(cell.state.prior for cell in findings.cells):
        sentences.append("The search on a longer problem began where the shorter ones pointed.")
    sentences.append(
        f"The mean {study.cost} at n* were estimated by a power law in the size, fitted to the "
        "runs near n*. Each interval spans that fit's 95% confidence "
        f"sequence{cite('lai1976confidence')}, widened for heavy tails and for misfit, over the "
        "whole interval for n*, and so includes the error in n*."
    )
    return sentences


def _verdict_sentences(findings: Findings) -> list[str]:
    study = findings.study
    if not findings.comparisons:
        return []
    who = f"Each GA was compared with {study.baseline}" if study.baseline else "GAs were compared"
    sentences = [
        f"{who} by the ratio of their mean {study.cost} in successful runs."
        if any(each.measure == "mean" for each in findings.comparisons)
        else f"{who} by the ratio of their costs.",
        "A GA was named the winner only if its highest possible cost was below its rival's lowest. "
        "The risk was divided among all cells and pairs by Bonferroni's rule, so that the chance "
        f"of any false winner in the study is at most {LEVEL:.0%}, however often the results were "
        "looked at. This assumes that success rates do not fall as the size grows.",
    ]
    if any(each.instances for each in findings.comparisons):
        sentences.append(
            "Instances that were sized alone were paired, and the ratio is the geometric mean of "
            "their ratios; it describes these instances, not others of their kind."
        )
    if study.until == "verdict":
        sentences.append(
            "Runs were added until each pair had a winner, was shown to differ by less than "
            f"{margin_words(study)}, or could be taken no further."
        )
    return sentences


def comparison_methods(findings: Findings, seed: int) -> list[str]:
    study, cells = findings.study, findings.cells
    sentences = [*_sizing_sentences(findings), *_verdict_sentences(findings)]
    if any(cell.fixed for cell in cells):
        sentences.append(
            "A GA with a fixed population size, or with none, was not sized. In its comparisons "
            f"both GAs were charged the expected {study.cost} to a success when failed runs are "
            f"restarted{cite('auger2005performance')}."
        )
    if study.budget:
        sentences.append(f"The whole study was limited to a budget of {study.budget}.")
    if any(cell.point for cell in cells):
        sentences.append(
            "Success rates are those of fresh runs at the size reported, with Wilson's "
            f"interval{cite('wilson1927probable')}."
        )
    if findings.scaling:
        sentences.append(
            "Scaling exponents are least-squares slopes on log-log axes, and their intervals span "
            "the slopes of all values within the intervals at each length."
        )
    sentences.append(f"The study took {counted(sum(cell.state.runs for cell in cells), 'run')}.")
    return [setting_paragraph(study.cells, seed), " ".join(sentences)]
