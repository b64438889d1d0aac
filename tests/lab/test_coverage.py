import numpy as np
import pytest
from scipy.stats import binom

from popsizer.errors import UsageError
from popsizer.stats.coverage import by_rate, by_runs, runs_needed
from popsizer.stats.intervals import INTERVALS, intervals


def full_sums(runs, rates, method, confidence=0.95):
    counts, rates = np.arange(runs + 1), np.array(rates)[:, None]
    low, high = intervals(counts, runs, method, confidence)
    chances = binom.pmf(counts, runs, rates)
    return (chances * ((low <= rates) & (rates <= high))).sum(axis=1), chances @ (high - low)


def test_the_papers_setting():
    results = by_rate(50, 0.13)
    assert [round(r.coverage[0], 4) for r in results.values()] == [
        0.8943, 0.9678, 0.9678, 0.9678, 0.9419
    ]  # fmt: skip
    assert [round(r.width[0], 4) for r in results.values()] == [
        0.1811, 0.1997, 0.1912, 0.1839, 0.1810
    ]  # fmt: skip


@pytest.mark.parametrize("runs", [1, 2, 7, 50, 1000])
@pytest.mark.parametrize("confidence", [0.3, 0.95, 0.9999])
def test_curves_equal_the_sums_over_every_count(runs, confidence):
    rates = [0, 1e-9, *np.random.default_rng(runs).random(40), 0.5, 1 - 1e-9, 1]
    for method, result in by_rate(runs, rates, confidence).items():
        expected = np.array(full_sums(runs, rates, method, confidence))
        assert np.array(result) == pytest.approx(expected, abs=1e-10), method


@pytest.mark.parametrize("rate", [0, 1e-4, 0.13, 0.999, 1])
def test_a_single_rate_with_many_runs(rate):
    for method, result in by_rate(5000, rate).items():
        expected = np.array(full_sums(5000, [rate], method))
        assert np.array(result) == pytest.approx(expected, abs=1e-9), method


@pytest.mark.parametrize("rate", [0, 0.13, 0.5, 1])
def test_curves_by_runs_equal_the_sums_over_every_count(rate):
    for method, result in by_runs([1, 7, 900], rate).items():
        expected = np.hstack([full_sums(runs, [rate], method) for runs in (1, 7, 900)])
        assert np.array(result) == pytest.approx(expected, abs=1e-10), method


def test_the_papers_findings():
    results = by_rate(50, np.linspace(0, 1, 2001))
    assert results["clopper-pearson"].coverage.min() >= 0.95
    assert results["wald"].coverage.mean() < 0.91
    assert max(results, key=lambda method: results[method].width[1000]) == "clopper-pearson"
    assert results["wilson"].width.argmax() == 1000
    against_runs = by_runs(range(5, 101), 0.13)["wilson"]
    assert np.diff(against_runs.coverage).min() < -0.02  # one more run can cover worse
    assert np.diff(against_runs.width).max() < 0


@pytest.mark.parametrize("method", INTERVALS)
@pytest.mark.parametrize(("width", "rate"), [(0.1, 0.13), (0.25, 0.9), (0.3, 0.5)])
def test_runs_needed_is_the_first_count_that_stays_narrow(method, width, rate):
    widths = {runs: full_sums(runs, [rate], method)[1][0] for runs in range(1, 220)}
    too_wide = max((runs for runs in widths if widths[runs] > width), default=0)
    assert runs_needed(width, rate, method) == too_wide + 1


def test_a_width_out_of_reach_has_no_count():
    assert runs_needed(0.001, 0.5) is None


@pytest.mark.parametrize("arguments", [(0, 0.5), (10**7, 0.5), (5, 1.1), (5, np.nan), (5, 0.5, 1)])
def test_nonsense_is_refused(arguments):
    with pytest.raises(UsageError):
        by_rate(*arguments)
