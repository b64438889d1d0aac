"""The verdict in a few sentences, however many GAs, lengths and instances there are."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from popsizer.grouping import grouped, unique
from popsizer.study.analysis.findings import Findings
from popsizer.study.analysis.verdict import Comparison, Ranking
from popsizer.study.report.advice_text import advice_paragraphs, is_rough
from popsizer.study.report.overview import Overview
from popsizer.study.report.wording import MOST_NAMES, amount, listing, margin_words, span
from popsizer.study.spec.cell import Case, Study
from popsizer.text import counted

MOST_PAIRS = 3  # on one problem; with more, each length is summed up instead of each pair
MOST_PARAGRAPHS = 10
LONGEST_NAMES = 40  # in characters; a longer list of GAs is given as a count


def verdict_paragraphs(
    findings: Findings, with_time: bool = False, running: bool = False
) -> list[str]:
    """Files leave out the time, so that the same study gives the same report on any machine.

    A study that is still `running` needs no advice on how to go on.
    """
    view, study = Overview(findings), findings.study
    rankings = {ranking.case: ranking for ranking in findings.rankings}
    baseline = study.baseline if len(view.gas) > 2 else None
    paragraphs = []
    for problem, own in grouped(findings.comparisons, lambda each: each.case.problem).items():
        pairs = grouped(own, lambda each: frozenset((each.first, each.second)))
        if len(pairs) <= MOST_PAIRS:
            clearest = sorted(pairs.values(), key=lambda pair: sum(not c.winner for c in pair))
            said = [*_pair(pair, study, baseline) for pair in clearest]
            paragraphs.append(_about(problem, [*said, *_not_compared(own, view)]))
            continue
        alike: dict[tuple[str, ...], list[int | None]] = defaultdict(list)
        for case, met in grouped(own, lambda each: each.case).items():
            alike[tuple(_many(met, rankings.get(case), study))].append(case.length)
        for sentences, lengths in alike.items():
            subject = f"{problem} {listing(filter(None, lengths), 8)}".strip()
            paragraphs.append(_about(subject, sentences))
    if len(paragraphs) > MOST_PARAGRAPHS:
        paragraphs[MOST_PARAGRAPHS:] = [_tally(findings.comparisons)]
    if baseline:
        paragraphs.insert(0, f"Each GA is compared with the baseline, {study.baseline}.")
    paragraphs = [*(paragraphs or [_nothing_compared(view)]), *_unsized(view)]
    cells = findings.cells
    if not (waiting := sum(each.status == "unfinished" for each in cells)):
        paragraphs += advice_paragraphs(findings, with_time)
    elif not running:
        paragraphs.append(
            f"This is what is proven so far: {waiting:,} of {counted(len(cells), 'cell')} had not "
            "finished. The same command carries on."
        )
    return paragraphs


def _about(subject: str, sentences: Sequence[str]) -> str:
    return " ".join([f"On {subject}:", *sentences] if subject else sentences)


def _cost(measure: str, study: Study) -> str:
    return f"expected {study.cost}" if measure == "expected" else study.cost


def _pair(comparisons: Sequence[Comparison], study: Study, baseline: str | None) -> list[str]:
    """One sentence for each way in which two GAs' meetings on a problem ended."""
    endings = grouped(comparisons, lambda each: (each.outcome, each.winner))
    sentences = []
    for (outcome, _), own in endings.items():
        one, cost = own[0], _cost(own[0].measure, study)
        where = _lengths([each.case for each in own], everywhere=len(endings) == 1)
        first, second = ("the baseline" if ga == baseline else ga for ga in (one.first, one.second))
        opening = "The baseline" if one.first == baseline else first
        if outcome == "winner":
            claim = f"{opening} needs fewer {cost} than {second}"
            sentences.append(f"{claim}{where}{_times(own)}.")
        elif outcome == "within_margin":
            claim = f"{opening} and {second} need the same {cost}"
            sentences.append(f"{claim} to within {margin_words(study)}{where}.")
        elif outcome == "open":
            where = where.replace("every", "any")
            claim = f"No winner is proven between {first} and {second}{where}."
            sentences.append(claim if own[1:] else claim + _estimate(one, cost))
    if paired := [each for each in comparisons if each.instances]:
        first, total, cheaper = paired[0].first, 0, 0
        for each in paired:
            instances, first_cheaper = each.instances or 0, each.first_cheaper_on or 0
            total += instances
            cheaper += first_cheaper if each.first == first else instances - first_cheaper
        sentences.append(
            f"The GAs are paired by instance, and {first} seems cheaper on {cheaper:,} of the "
            f"{counted(total, 'instance')}."
        )
    return sentences


def _estimate(comparison: Comparison, cost: str) -> str:
    if not (interval := comparison.ratio_interval):
        return ""
    words = f" {comparison.first} seems to need {span(interval)} times as many {cost}"
    if interval[1] < 1:
        words += ", but a win needs more evidence than one interval"
    return f"{words}."


def _not_compared(comparisons: Sequence[Comparison], view: Overview) -> list[str]:
    """Each cause is given once, however many pairs it keeps out."""
    cases: dict[tuple[str, str], dict[Case, None]] = defaultdict(dict)
    for each in comparisons:
        if each.outcome == "not_compared":
            pair = (view.by_case[each.case][ga] for ga in (each.first, each.second))
            causes = {(c.ga, c.exclusion) for s in pair for c in s.cells if c.exclusion}
            unreported = f"some runs do not report their {view.study.cost}"
            for ga, cause in sorted(causes):
                cases[ga, f"it {cause}"][each.case] = None
            if not causes:
                cases[f"{each.first} against {each.second}", unreported][each.case] = None
    return [
        f"{who} is not compared{_lengths(list(own), everywhere=False)}: {cause}."
        for (who, cause), own in cases.items()
    ]


def _lengths(cases: Sequence[Case], everywhere: bool) -> str:
    lengths = sorted(case.length for case in cases if case.length)
    if len(lengths) < 2:
        return f" at length {lengths[0]}" if lengths else ""
    if everywhere and len(lengths) > 2:
        return f" at every length from {lengths[0]} to {lengths[-1]}"
    return f" at lengths {listing(lengths, 8)}"


def _times(comparisons: Sequence[Comparison]) -> str:
    """For a winner. A rough estimate would be read as a fact, so its upper bound is given."""
    ratios = [each.ratio or 0 for each in comparisons]
    intervals = [each.ratio_interval for each in comparisons if each.ratio_interval]
    if len(intervals) < len(ratios):
        return ""
    if any(map(is_rough, comparisons)):
        return f": at most {amount(max(high for _, high in intervals))} times as many"
    if ratios[1:]:
        return f": about {span((min(ratios), max(ratios)))} times as many"
    return f": {amount(ratios[0])} times as many ({span(intervals[0])})"


def _many(comparisons: Sequence[Comparison], ranking: Ranking | None, study: Study) -> list[str]:
    """How all others fare against the baseline or, without one, against the cheapest."""
    if ranking is None:
        return ["Too few GAs have a cost to be compared."]
    best = ranking.places[0].summary.ga
    reference = study.baseline or best
    others: dict[str, list[str]] = defaultdict(list)
    cost = _cost(ranking.measure, study)
    for each in comparisons:
        if reference in (each.first, each.second):
            other = each.second if each.first == reference else each.first
            others["loser" if each.winner == reference else each.outcome].append(other)
    if not study.baseline and others.keys() == {"loser"}:
        claim = f"{best} needs fewer {cost} than each of the {len(others['loser']):,} other GAs."
        return [claim, *_other_wins(comparisons, ranking)]
    sentences = [] if study.baseline else [f"{best} has the lowest estimate."]
    if not study.baseline and others.keys() == {"loser", "not_compared"}:
        sentences = [f"{best} needs fewer {cost} than {listing(others.pop('loser'), MOST_NAMES)}."]
    it = "the baseline" if study.baseline else "it"
    wording = {
        "winner": f"{{need}} fewer {cost} than {it}",
        "loser": "{need} more" if "winner" in others else f"{{need}} more {cost} than {it}",
        "within_margin": f"{{be}} within {margin_words(study)} of {it}",
        "open": f"{{be}} not proven to differ from {it}",
        "not_compared": "{be} not compared",
    }
    for ending, words in wording.items():
        if names := others.get(ending):
            who = listing(names)
            if len(names) > 2 and len(who) > LONGEST_NAMES:
                who = f"{len(names):,} GAs"
            need, be = ("need", "are") if names[1:] else ("needs", "is")
            sentences.append(f"{who} {words.format(need=need, be=be)}.")
    if study.baseline and len(others.get("winner", ())) > 1:
        sentences.append(f"The lowest estimate is that of {best}.")
    return sentences if study.baseline else [*sentences, *_other_wins(comparisons, ranking)]


def _other_wins(comparisons: Sequence[Comparison], ranking: Ranking) -> list[str]:
    """The reader's own GA may not be the cheapest, so a short ranking is told in full."""
    _, *rest = (place.summary.ga for place in ranking.places)
    won = grouped(comparisons, lambda each: each.winner)
    winners = sorted((ga for ga in rest if ga in won), key=lambda ga: -len(won[ga]))
    if not winners or len(rest) >= MOST_NAMES:
        return []
    wins = "; ".join(f"{ga} beats {listing(each.second for each in won[ga])}" for ga in winners)
    if any(each.measure != ranking.measure for ga in winners for each in won[ga]):
        return [f"Also, {wins} (two sized GAs are compared on their successful runs)."]
    return [f"Also, {wins}."]


def _tally(comparisons: Sequence[Comparison]) -> str:
    wins = Counter(each.winner for each in comparisons if each.winner)
    parts = [f"{ga} wins {count:,}" for ga, count in wins.most_common()]
    words = f"The tables have the other cases. Of all {len(comparisons):,} comparisons, "
    return f"{words}{listing(parts, MOST_NAMES) or 'none has a winner'}."


def _nothing_compared(view: Overview) -> str:
    if len(view.gas) == 1:
        return "The study has one GA, so there is nothing to compare."
    return "No two GAs share a problem and a length, so none are compared."


def _unsized(view: Overview) -> list[str]:
    unsized = [cell for cell in view.study.cells if not cell.sized]
    kinds = {
        "no population size": unique(cell.ga for cell in unsized if not cell.size),
        "a fixed population size": unique(cell.ga for cell in unsized if cell.size),
    }
    said = [
        f"{listing(names, MOST_NAMES)} {'have' if len(names) > 1 else 'has'} {kind}"
        for kind, names in kinds.items()
        if names
    ]
    if not said:
        return []
    return [
        f"{', and '.join(said)}. Such a GA is measured as it is, and compared on the expected "
        f"{view.study.cost} to a success, with failed runs counted."
    ]
