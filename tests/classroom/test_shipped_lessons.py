"""Each lesson shows what its captions say. Figures are checked against the runs themselves."""

import math
import re
from fractions import Fraction
from statistics import fmean, median, stdev

import pytest
from scipy.stats import binom
from statsmodels.stats.proportion import proportion_confint

from popsizer.classroom.lessons.lesson import find_lesson, shipped_lessons
from popsizer.classroom.lessons.runner import LessonRunner
from popsizer.classroom.lessons.syntax import parse_reference, plain_text, word_pattern
from popsizer.classroom.repeat import size_once
from popsizer.classroom.tally import Tally
from popsizer.classroom.truth import true_size
from popsizer.curves import Logistic

SGA = Logistic(3.80, 23.67)
LONGEST_CAPTION = 4 * 74  # it fits at 80×24, with a row of choices under it
JARGON = re.split(
    r",\s+",
    """GA, run, size, success rate, target, n*, tolerance, δ, α, bar, prior, weight, p̃, p*,
    smoothed rate, hand-over, interval, coverage, bisection, bracket, round, seed, sizing, budget,
    median, GARL, certified method, binomial, greedy, posterior, bias""",
)
EQUATION = re.compile(r"Eq\.|[×√=^]")


def words_of(moment):
    return " ".join(piece for piece in moment.question + moment.caption if isinstance(piece, str))


@pytest.mark.parametrize("name", shipped_lessons())
def test_a_lesson_opens_with_the_problem_defines_its_words_and_ends_with_the_equation(name):
    moments = find_lesson(name).moments
    assert moments[0].heading == "The problem" and moments[0].until is None
    defined = ""
    for moment in moments:
        defined += ", " + ", ".join(moment.defines)
        used = [word for word in JARGON if word_pattern(word).search(words_of(moment))]
        assert [word for word in used if not word_pattern(word).search(defined)] == []
        assert bool(EQUATION.search(words_of(moment))) == (moment is moments[-1])
    assert any(moment.question for moment in moments)
    assert f"test_{name.replace('-', '_')}" in globals()


@pytest.fixture
def play(home, monkeypatch):
    """Returns a lesson's slides by their headings. To be quick, it does only the first repeats."""

    def repeat_here(runner, moment, repeats):
        """Without the processes, which are slow to start and have tests of their own."""
        job = moment.job
        truth = true_size(job.goal, Logistic.parse(job.subject.curve).rate)
        return Tally(job, truth, tuple(size_once(job, index) for index in range(repeats)))

    monkeypatch.setattr(LessonRunner, "_repeat", repeat_here)

    def slides(name, repeats=10):
        lesson = find_lesson(name)
        moments = [each._replace(repeats=each.repeats and repeats) for each in lesson.moments]
        played = list(LessonRunner(lesson._replace(moments=moments), workers=1).slides())
        for slide in played:
            texts = slide.caption, plain_text(slide.question)
            assert slide.reached and "(none)" not in "".join(texts)
            assert max(map(len, texts)) <= LONGEST_CAPTION, slide.caption
            if slide.moment.choices:
                assert slide.next_size == said(slide, "next_size")
                assert slide.next_size in slide.moment.choices
        assert list(home.iterdir()) == []
        return {slide.moment.heading: slide for slide in played}

    return slides


def said(slide, figure):
    return slide.values[parse_reference(figure)]


def outcomes(slide, size):
    return [run.success for run in slide.history.runs if run.size == size]


def test_intervals(play):
    slides = play("intervals")
    ten, coverage, fifty = slides["Ten runs"], slides["Was that bad luck?"], slides["Fifty runs"]
    rate = SGA.rate(35)
    assert said(ten, "true_rate") == rate
    assert outcomes(ten, 35) == [True] * 10 and said(ten, "wald") == (1, 1)
    assert said(ten, "wilson") == pytest.approx(proportion_confint(10, 10, method="wilson"))
    ends = [proportion_confint(k, 10, method="normal") for k in range(11)]
    exact = sum(binom.pmf(k, 10, rate) for k, (low, high) in enumerate(ends) if low <= rate <= high)
    assert said(coverage, "wald_coverage") == pytest.approx(exact) and exact < 0.5
    assert said(coverage, "clopper_pearson_coverage") > said(coverage, "wilson_coverage") > 0.9
    assert proportion_confint(10, 10, method="beta")[0] < said(ten, "wilson")[0]
    low, high = said(fifty, "wilson")
    assert low < 0.9 < high and high - low < 0.5 * (1 - said(ten, "wilson")[0])


def test_bisection_bias(play):
    slides = play("bisection-bias", repeats=49)
    aim = said(slides["What we look for"], "target")
    assert aim**10 == pytest.approx(0.5, abs=0.001)
    first, failure = slides["The first round"], slides["The first failure"]
    assert outcomes(first, 100) == [True] * first.run and first.next_size == 50
    assert outcomes(failure, 50) == [True] * 10 and not outcomes(failure, 25)[-1]
    shallow, steep, equation = slides["Many answers"], slides["Another GA"], slides["The equation"]
    for slide, curve, prefix in ((shallow, SGA, "shallow."), (steep, Logistic(1.23, 7.19), "")):
        mean = fmean(slide.tally.answers)
        exact = said(equation, f"{prefix}expected_size")
        assert mean == pytest.approx(exact, abs=3 * stdev(slide.tally.answers) / 7)
        assert said(steep, f"{prefix}rate_at_mean") == curve.rate(round(mean))
    assert said(shallow, "rate_at_mean") == pytest.approx(aim, abs=0.01)
    assert shallow.tally.wrong > len(shallow.tally.sizings) / 2
    assert said(steep, "shallow.rate_at_mean") - said(steep, "rate_at_mean") > 0.02


def test_stall(play):
    slides = play("stall")
    goal, arrival, stuck = slides["What we look for"], slides["Closing in"], slides["Stuck"]
    assert arrival.run < 100 and said(arrival, "true_rate") == pytest.approx(0.9, abs=0.002)
    assert all(outcomes(arrival, 50)) and arrival.history.runs[-1].size == 25
    assert abs(arrival.next_size - said(goal, "true_size")) <= said(goal, "tolerance")
    assert 0.1 < said(stuck, "gauge") < 0.9 < said(stuck, "threshold")
    end, cured, usual = slides["No answer"], slides["A way out"], slides["Was that luck?"]
    assert end.run == end.moment.job.goal.max_runs
    assert len(outcomes(end, 37)) == said(end, "bar_runs") > 0.95 * end.run
    assert said(cured, "answer") and cured.run < end.run / 2
    assert cured.moment.job.goal.tolerance == end.moment.job.goal.tolerance
    runs = [sizing.runs for sizing in usual.tally.sizings]
    assert said(usual, "median_runs") == median(runs) < said(usual, "most_runs") < end.run


def smoothed(slide, size):
    """Eq. 15 for the straight prior, from the runs themselves."""
    window = (size - 10, size, size + 10)
    real = [success for near in window for success in outcomes(slide, near)]
    return (Fraction(sum(window), 200) + sum(real)) / (3 + len(real))


def test_hand_overs(play):
    slides = play("hand-overs")
    steps = [slides[name] for name in ("Before any run", "Run 1", "Run 2", "Run 3")]
    assert [(slide.run, slide.next_size) for slide in steps] == list(
        enumerate((180, 170, 170, 160))
    )
    for slide in steps:
        distances = {n: abs(smoothed(slide, n) - Fraction(9, 10)) for n in range(10, 200, 10)}
        assert slide.next_size == min(distances, key=distances.get)
        for (_, figure, size), value in slide.values.items():
            size = size or slide.next_size
            exact = {"smoothed": smoothed(slide, size), "distance": distances[size]}
            assert value == pytest.approx(exact.get(figure, value))
    assert all(run.success for run in steps[-1].history.runs)
    assert smoothed(steps[2], 160) < 0.9 < smoothed(steps[2], 170)
    assert smoothed(steps[3], 160) < 0.9 < smoothed(steps[3], 170)
    arrival, end, equation = slides["Arriving"], slides["The answer"], slides["The equation"]
    assert [stay.size for stay, _ in equation.descent] == list(range(180, 30, -10))
    for stay, predicted in equation.descent:
        assert stay.runs == len(outcomes(arrival, stay.size))
        equation_16 = 3 * (0.9 - (stay.size - 10) / 200) / (SGA.rate(stay.size) - 0.9)
        assert predicted == pytest.approx(equation_16)
        assert 0.6 * predicted < stay.runs < predicted
    costs = [stay.runs for stay, _ in equation.descent if stay.size > 100]
    assert costs == sorted(set(costs))
    assert said(equation, "descent.predicted_descent") == sum(c for _, c in equation.descent)
    assert SGA.rate(30) < 0.9 < SGA.rate(40)
    assert {run.size for run in end.history.runs[arrival.run :]} == {30, 40}
    assert said(end, "answer") == 35


def test_priors(play):
    slides = play("priors")
    linear, good = slides["What a weak guess costs"], slides["What it saves"]
    wrong, repeated = slides["Sure, and wrong"], slides["Was that bad luck?"]
    truth = math.ceil(SGA.size_at(0.9))
    assert abs(slides["A strong, good guess"].next_size - truth) < 10
    assert said(good, "answer") == said(linear, "answer") and good.run < linear.run / 2
    assert said(wrong, "true_size") == truth
    assert said(wrong, "answer") - truth > 5 and said(wrong, "gauge") > 0.95
    assert min(run.size for run in wrong.history.runs) > truth + 10
    assert said(repeated, "wrong") > 0.9 * said(repeated, "repeats")


def test_blind_spot(play):
    slides = play("blind-spot")
    goal, end, cured = slides["What we look for"], slides["The blind spot"], slides["The cure"]
    assert 0 < said(goal, "true_rate(40)") - 0.9 < 0.9 - said(goal, "true_rate(30)")
    assert slides["After 200 runs"].next_size == slides["After 200 runs"].history.runs[-1].size
    assert outcomes(end, 30) == [] and len(outcomes(end, 40)) > 0.99 * end.run
    assert end.run == end.moment.job.goal.max_runs and said(end, "gauge") < said(end, "threshold")
    assert outcomes(cured, 30) and said(cured, "answer") == 35 and cured.run < end.run / 4
    assert said(slides["Was that luck?"], "unfinished") >= 8
    assert said(slides["With the cure"], "unfinished") == 0
    assert said(slides["A second cure"], "unfinished") == 0


def test_certified(play):
    slides = play("certified")
    (run,) = slides["The first run"].history.runs
    assert not run.success and slides["The first run"].next_size > run.size
    narrowing = [slides[n] for n in ("A rough answer", "Asking for more", "The price of precision")]
    lows, highs = ([said(slide, end) for slide in narrowing] for end in ("low", "high"))
    assert lows == sorted(lows) and highs == sorted(highs, reverse=True)
    rough, _, fine = narrowing
    answer, tolerance = said(rough, "answer"), said(rough, "tolerance")
    assert answer - tolerance <= lows[0] and highs[0] <= answer + tolerance
    assert fine.history.runs[: rough.run] == rough.history.runs and fine.run > 2 * rough.run
    assert lows[-1] <= said(fine, "true_size") <= highs[-1]
    repeated = slides["Does the promise hold?"]
    assert said(repeated, "wrong") <= said(repeated, "delta") * said(repeated, "repeats")
