import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Timer

import pytest

from gas_helpers import built_in
from popsizer.errors import Interrupted, RunError, UsageError
from popsizer.gas import memory
from popsizer.job.gas import GAS
from popsizer.outcome import Run


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"problem": "trap"}, "needs `length`"),
        ({"problem": "trap", "length": 52}, "multiple of 5 .* 50 or 55, not 52"),
        ({"problem": "trap", "length": 3, "trap_size": 4}, "such as 4, not 3"),
        ({"problem": "cyclic-trap", "length": 25}, "multiple of 4"),
        ({"problem": "folded-trap", "length": 25}, "multiple of 6"),
        ({"problem": "folded-trap", "length": 6, "trap_size": 6}, "`trap_size` does not go"),
        ({"problem": "onemax", "length": 5, "instance": "a"}, "`instance` does not go"),
        ({"problem": "onemax", "length": 5, "minimize": True}, "`minimize` does not go"),
        ({"problem": "onemax", "length": 5, "optimum": 6}, "from 0 to 5"),
        ({"problem": "nk", "length": 5}, "needs `instance`"),
        ({"problem": "mine.py:f", "length": 5}, "needs `optimum`"),
    ],
)
def test_options_that_make_no_sense_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        built_in(ga="sga", **options)


def test_checking_a_job_loads_neither_numba_nor_the_users_file(tmp_path):
    (tmp_path / "mine.py").write_text("raise SystemExit(3)")
    code = """
import sys
from popsizer.job.subject import SubjectSpec
from popsizer.subjects import build_subject
for problem in ("trap", "mine.py:f"):
    options = dict(ga="ltga", problem=problem, length=5, optimum=1)
    print(list(build_subject(SubjectSpec.from_options(options)).fingerprint())[-1])
print("numba" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["the built-in trap", "mine.py", "False"]


@pytest.mark.parametrize("ga", GAS)
class TestEachGa:
    @pytest.mark.parametrize("length", [1, 2, 3, 63, 64, 65])
    def test_tiny_and_odd_sizes_run(self, ga, length):
        subject = built_in(ga=ga, problem="onemax", length=length)
        for size in (1, 2, 3, 65):
            outcome = subject.run(size, 1)
            assert outcome.success == (outcome.best_fitness == length)
            assert 0 <= outcome.best_fitness <= length
        assert outcome.success

    def test_the_budget_is_exact(self, ga):
        options = {"ga": ga, "problem": "trap", "length": 14, "trap_size": 2}
        free = built_in(**options).run(101, 1)
        assert free.success
        assert built_in(**options, max_evaluations=free.evaluations).run(101, 1) == free
        for budget in (1, free.evaluations - 1):
            outcome = built_in(**options, max_evaluations=budget).run(101, 1)
            assert outcome[:2] == (False, budget)

    def test_generations_are_capped(self, ga):
        outcome = built_in(ga=ga, problem="trap", length=200, max_generations=2).run(20, 1)
        assert (outcome.success, outcome.generations) == (False, 2)

    def test_threads_do_not_disturb_each_other(self, ga):
        subject, seeds = built_in(ga=ga, problem="trap", length=40), range(1, 60)
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda seed: subject.run(30, seed), seeds))
        assert together == [subject.run(30, seed) for seed in seeds]

    def test_close_interrupts_a_huge_run(self, ga):
        subject = built_in(ga=ga, problem="folded-trap", length=1800)
        subject.prepare()
        Timer(0.1, subject.close).start()
        for _ in range(2):
            with pytest.raises(Interrupted):
                subject.run(100_000, 1)

    def test_a_size_that_cannot_fit_is_an_error(self, ga):
        with pytest.raises(RunError, match=r"size 100,000,000 needs .* GB of memory"):
            built_in(ga=ga, problem="onemax", length=5000 if ga != "sga" else 10**5).run(10**8, 1)


def test_a_length_that_cannot_fit_is_refused_before_any_run():
    with pytest.raises(UsageError, match="LTGA on 2,000,000 bits needs"):
        built_in(ga="ltga", problem="onemax", length=2_000_000).prepare()


def test_a_run_waits_while_others_hold_the_memory():
    subject = built_in(ga="sga", problem="onemax", length=5)
    subject.prepare()
    with memory.holding(memory.memory_for_runs(), bytearray(1)):
        Timer(0.05, subject.close).start()
        with pytest.raises(Interrupted):
            subject.run(5, 1)


@pytest.fixture
def formulas(tmp_path):
    """The first can be satisfied. Of the second's four clauses, three can."""
    (tmp_path / "a.cnf").write_text("p cnf 2 2\n1 0\n-2 0\n")
    (tmp_path / "b.cnf").write_text("p cnf 70 4\n70 0\n-70 0\n1 0\n2 0\n")
    return [str(tmp_path / "a.cnf"), str(tmp_path / "b.cnf")]


def runs_of(subject):
    return [Run(50, seed, *subject.run(50, seed), 0.0) for seed in range(1, 61)]


def test_each_run_draws_an_instance(formulas):
    subject = built_in(ga="sga", problem="maxsat", instance=formulas)
    runs = runs_of(subject)
    seen = {(subject.spec.instance_for(run.seed), run.success, run.best_fitness) for run in runs}
    assert seen == {(formulas[0], True, 2), (formulas[1], False, 3)}
    lengths, optimum = subject.remarks(runs)
    assert "to 70 bits" in lengths
    assert "b.cnf, 4; the best was 3" in optimum


def test_an_optimum_can_be_lowered_but_not_mistaken(formulas):
    options = {"ga": "sga", "problem": "maxsat", "instance": formulas[1]}
    subject = built_in(**options, optimum=3)
    assert all(run.success for run in runs_of(subject))
    assert not subject.remarks(runs_of(subject))
    subject = built_in(**options, optimum=2)
    assert "beats the optimum" in subject.remarks(runs_of(subject))[0]
    for unsatisfied in (-1, 1):
        with pytest.raises(UsageError, match="number of satisfied clauses"):
            built_in(**options, optimum=unsatisfied)
    with pytest.raises(UsageError, match="has 70 bits"):
        built_in(**options, length=71)
