import math
import sys

import numba
import pytest

from gas_helpers import built_in
from popsizer.errors import RunError
from popsizer.job.gas import GAS


@numba.njit
def zeros(bits):
    if len(bits) == 13:
        raise ValueError("unlucky")
    return len(bits) - bits.sum()


def test_python_and_numba_functions_run_as_the_built_in_problem_does(tmp_path):
    (tmp_path / "mine.py").write_text("def ones(bits):\n    return sum(bits)\n")
    shared = {"ga": "ltga", "length": 300, "shuffle": True}
    expected = built_in(**shared, problem="onemax").run(20, 1)
    assert expected.success
    assert (
        built_in(**shared, problem=f"{tmp_path}/mine.py:ones", optimum=300).run(20, 1) == expected
    )
    minimised = built_in(**shared, problem=zeros, optimum=0, minimize=True).run(20, 1)
    assert minimised == expected._replace(best_fitness=0)


@pytest.mark.parametrize("ga", GAS)
def test_every_call_is_counted_and_the_first_optimum_is_the_last(ga):
    seen = []

    def ones(bits):
        seen.append(bits)
        return bits.sum() + 1e-9

    outcome = built_in(ga=ga, problem=ones, length=20, optimum=20 + 5e-9).run(41, 1)
    assert outcome[:2] == (True, len(seen))
    assert [bits.all() for bits in seen].index(True) == len(seen) - 1


@pytest.mark.parametrize("ga", GAS)
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda: 1 / 0, "ZeroDivisionError"),
        (sys.exit, "SystemExit"),
        (lambda: math.nan, "one number, not nan"),
        (lambda: None, "one number, not None"),
        (lambda: "7", "one number, not '7'"),
    ],
)
def test_a_fault_is_an_error_and_ends_the_run(ga, fault, message):
    calls = []

    def fitness(bits):
        calls.append(bits)
        return fault() if len(calls) == 25 else bits.sum()

    with pytest.raises(RunError, match=message):
        built_in(ga=ga, problem=fitness, length=50, optimum=50).run(10, 1)
    assert len(calls) == 25


def test_an_exception_in_compiled_code_keeps_its_message():
    with pytest.raises(RunError, match="ValueError: unlucky"):
        built_in(ga="sga", problem=zeros, length=13, optimum=13).run(10, 1)


def test_ctrl_c_in_the_function_stays_ctrl_c():
    def fitness(bits):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        built_in(ga="sga", problem=fitness, length=5, optimum=5).run(10, 1)


def test_an_infinite_penalty_is_a_fitness():
    outcome = built_in(ga="ltga", problem=lambda bits: -math.inf, length=5, optimum=5).run(10, 1)
    assert outcome[:4] == (False, 10, 0, None)
