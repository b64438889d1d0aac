import math
import tracemalloc

import numpy as np
import pytest
from scipy.stats import binom

from popsizer.errors import UsageError
from popsizer.session.samples import read_samples
from popsizer.stats.binomiality import check_binomiality, default_batch_size
from popsizer.stats.generations import rate_by_generation
from popsizer.stats.intervals import interval


def draw(rates, seed=0):
    return (np.random.default_rng(seed).random(len(rates)) < rates).tolist()


def test_the_p_value_of_a_case_counted_by_hand():
    # 4 successes in 4 batches of 2 fill two batches in C(4, 2) of the C(8, 4) orders.
    result = check_binomiality([True] * 4 + [False] * 4, batch=2)
    assert result.p_value == pytest.approx(2 * math.comb(4, 2) / math.comb(8, 4), abs=0.04)
    assert result.dispersion == pytest.approx((4 / 3) / 0.5)


@pytest.mark.parametrize("rate", [0.03, 0.5])
def test_independent_runs_are_rarely_rejected(rate):
    results = [check_binomiality(draw([rate] * 400, seed), 25) for seed in range(150)]
    assert sum(not result.consistent for result in results) <= 14


@pytest.mark.parametrize(
    ("outcomes", "hint"),
    [
        (draw(np.linspace(0.2, 0.7, 2000)), "drift"),
        (np.repeat(draw([0.3] * 500), 4).tolist(), "repeated seeds"),
        (draw([0.3] * 10, 1) * 200, "cycle"),
    ],
)
def test_dependent_runs_are_caught(outcomes, hint):
    sentence = check_binomiality(outcomes).sentence()
    assert sentence.startswith("Not binomial") and hint in sentence


def test_the_quantiles_are_the_binomials_and_the_batches():
    outcomes = draw([0.13] * 2010)
    result = check_binomiality(outcomes)
    counts = sorted(sum(outcomes[start : start + 50]) for start in range(0, 2000, 50))
    expected = binom.ppf((np.arange(40) + 0.5) / 40, 50, sum(counts) / 2000)
    assert [point[:2] for point in result.quantiles] == list(zip(expected, counts, strict=True))
    assert all(point.low <= point.expected <= point.high for point in result.quantiles)


@pytest.mark.parametrize(
    ("outcomes", "cause"),
    [([], "Too few"), ([True, False] * 9, "Too few"), ([False] * 99, "failed")],
)
def test_no_verdict_without_something_to_test(outcomes, cause):
    assert cause in check_binomiality(outcomes)


def test_the_number_of_batches_is_limited():
    assert 10**7 // default_batch_size(10**7) <= 2000
    with pytest.raises(UsageError, match="Raise `batch`"):
        check_binomiality([True, False] * 3000, batch=2)


def test_rate_by_generation_counts_successes_so_far_over_all_runs():
    assert rate_by_generation({7: 2, 0: 1}, 4, "bayes") == [
        (0, 1, 0.25, *interval(1, 4, "bayes")),
        (7, 3, 0.75, *interval(3, 4, "bayes")),
    ]
    assert rate_by_generation({7: 2, None: 1}, 4) == []


def test_a_files_runs_take_a_few_bytes_each(tmp_path):
    (tmp_path / "runs.csv").write_text("size,success\n" + "20,1\n20,0\n" * 10_000)
    tracemalloc.start()
    (sample,) = read_samples(str(tmp_path / "runs.csv"))
    kept = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert (sample.runs, sample.successes) == (20_000, 10_000)
    assert kept < 10 * sample.runs
