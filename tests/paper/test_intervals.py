import subprocess
import sys

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from popsizer.errors import UsageError
from popsizer.stats.intervals import INTERVALS, interval, intervals

STATSMODELS = dict(
    zip(INTERVALS, ["normal", "beta", "agresti_coull", "wilson", "jeffreys"], strict=True)
)


@pytest.mark.parametrize("method", INTERVALS)
@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("runs", [1, 2, 10, 137])
def test_every_count_agrees_with_statsmodels(method, confidence, runs):
    counts = np.arange(runs + 1)
    expected = np.array(proportion_confint(counts, runs, 1 - confidence, STATSMODELS[method]))
    one_by_one = [interval(count, runs, method, confidence) for count in range(runs + 1)]
    assert np.transpose(one_by_one) == pytest.approx(expected, abs=1e-10)
    assert np.array(intervals(counts, runs, method, confidence)) == pytest.approx(
        expected, abs=1e-10
    )


@pytest.mark.parametrize("method", ["wald", "clopper-pearson", "agresti-coull", "wilson"])
def test_no_success_or_no_failure_reaches_the_very_end(method):
    for runs in range(1, 60):
        assert interval(0, runs, method)[0] == 0
        assert interval(runs, runs, method)[1] == 1


def test_no_runs_say_nothing():
    assert {interval(0, 0, method) for method in INTERVALS} == {(0, 1)}


@pytest.mark.parametrize(
    "arguments", [(11, 10), (-1, 10), (1, 2, "exact"), (1, 2, "wald", 95), (1, 2, "wald", np.nan)]
)
def test_nonsense_is_refused(arguments):
    with pytest.raises(UsageError):
        interval(*arguments)


def test_wilson_needs_neither_numpy_nor_scipy():
    code = (
        "import sys; from popsizer.stats.intervals import interval; interval(9, 10);"
        "sys.exit('numpy' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
