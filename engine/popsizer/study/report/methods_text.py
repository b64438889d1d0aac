"""How a comparison's sizes and winners were found, as prose for a paper, with its citations."""

from popsizer.grouping import grouped, unique
from popsizer.job import Goal
from popsizer.job.methods import METHODS
from popsizer.job.options import options_of
from popsizer.study.analysis.contest import LEVEL
from popsizer.study.analysis.findings import Findings
from popsizer.study.report.references import cite
from popsizer.study.report.setting_text import MOST_NAMED, setting_paragraph, settings_words
from popsizer.study.report.wording import listing, margin_words
from popsizer.study.spec.cell import Cell, Study
from popsizer.text import counted

GOAL_IN_WORDS = ("method", "target", "delta", "tolerance")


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
    return words + settings_words(changed)


def _sizing_sentences(findings: Findings) -> list[str]:
    study = findings.study
    sized = [cell for cell in study.cells if cell.sized]
    if not sized:
        return []
    goal = sized[0].job.goal
    ways = grouped(sized, lambda cell: _goal_words(cell, study))
    methods = [
        f"{words} (for {listing(unique(cell.family for cell in own))})" if len(ways) > 1 else words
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
