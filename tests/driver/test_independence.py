"""GAs whose runs are not independent are stopped with the cause, and honest ones are not."""

import math
import random
import time
from itertools import combinations, count, permutations
from statistics import fmean
from types import SimpleNamespace

import pytest

import popsizer
from popsizer.driver.checks import ignored_seed, patterns
from popsizer.driver.checks.allowance import Allowance
from popsizer.driver.driver import Driver
from popsizer.errors import NotIndependent
from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session.session import Session
from user_programs import write

COARSE = {"seed": 1, "tolerance": "25%"}
HALL_OF_FAME = """
    import random
    best = []
    def ga(size, seed):
        if random.random() < 1 / (1 + (40 / size) ** 5):
            best.append(size)
        return bool(best)
"""


def play(rng, size, detailed=True):
    success = rng.random() < 1 / (1 + (40 / size) ** 8)
    return (success, size * 10 + rng.randrange(50 * size)) if detailed else success


@pytest.mark.parametrize("detailed", [True, False])
def test_a_fixed_seed_is_stopped_for_good_unless_it_is_meant(detailed, tmp_path):
    def ga(size, seed):
        return play(random.Random(size), size, detailed)

    with pytest.raises(NotIndependent, match=r"ignore its seed.*`deterministic=True`"):
        popsizer.size(ga, seed=1, session=tmp_path / "s")
    stopped = popsizer.show(tmp_path / "s")
    assert (stopped.size, stopped.guaranteed) == (None, False)
    with pytest.raises(NotIndependent):
        popsizer.resume(tmp_path / "s", ga, accept_changes=True)
    assert popsizer.resume(tmp_path / "s", ga, deterministic=True).error is None


@pytest.mark.parametrize(("runs_a_tick", "detailed"), [(2, True), (40, True), (10, False)])
def test_a_seed_from_the_clock_is_stopped(runs_a_tick, detailed, monkeypatch):
    calls = count()
    clock = SimpleNamespace(second=0, perf_counter=time.perf_counter, sleep=lambda _: None)
    clock.time = lambda: clock.second + 0.5
    monkeypatch.setattr("popsizer.workers.runner.time", clock)
    monkeypatch.setattr("popsizer.driver.checks.clock.time", clock)

    def ga(size, seed):
        rng = random.Random(f"{size} {clock.second}")
        clock.second = next(calls) // runs_a_tick
        return play(rng, size, detailed)

    with pytest.raises(NotIndependent, match="the clock"):
        popsizer.size(ga, seed=1)


def test_a_seed_from_the_process_id_shows_in_each_workers_runs():
    process_of = {seed: 100 + seed % 3 for seed in range(1, 61)}
    runs = [
        Run(50, seed, *play(random.Random(process), 50), None, None, False, 0.0)
        for seed, process in process_of.items()
    ]
    with pytest.raises(NotIndependent, match="process id"):
        patterns.check_patterns(runs, process_of, uses_seed=True)


def test_evaluations_that_follow_a_remainder_of_the_seed_do_no_harm():
    def ga(size, seed):
        return play(random.Random(seed), size, detailed=False), seed % 100

    assert all(popsizer.size(ga, seed=seed, tolerance="20%").size for seed in range(1, 4))


def test_a_few_seeds_are_stopped_but_a_remainder_may_serve_as_a_random_number():
    with pytest.raises(NotIndependent, match="only 10 different runs"):
        popsizer.size(lambda size, seed: play(random.Random(f"{size} {seed % 10}"), size), seed=1)
    low, high = popsizer.size(lambda size, seed: seed % 50 < size, **COARSE).interval
    assert low <= 45 <= high


# Each worker finds its solution at once, so that it does not matter which of them gets a run.
QUICK_HALL_OF_FAME = """
    tried = []
    def ga(size, seed):
        tried.append(size)
        return len(tried) > 1
"""


@pytest.mark.parametrize(
    ("source", "workers"), [(HALL_OF_FAME, 1), (QUICK_HALL_OF_FAME, 2)], ids="12"
)
def test_a_hall_of_fame_in_a_module_is_stopped(source, workers, tmp_path):
    file = write(tmp_path / "hall.py", source)
    with pytest.raises(NotIndependent, match="keeps state"):
        popsizer.size(f"{file}:ga", workers=workers, **COARSE)


class Cached:
    """Counts only the evaluations that miss its cache."""

    def __init__(self):
        self.seen = set()

    def __call__(self, size, seed):
        before = len(self.seen)
        self.seen.update(random.randrange(10**6) for _ in range(random.randrange(300)))
        return play(random, size, False), len(self.seen) - before


class Counting:
    evaluations = 0

    def __call__(self, size, seed):
        self.evaluations += size
        return play(random, size, False), self.evaluations


class Remembering:
    solved = False

    def __call__(self, size, seed):
        self.solved |= play(random, size, False)
        return self.solved


@pytest.mark.parametrize("kind", [Cached, Counting, Remembering])
def test_state_in_an_object_is_stopped(kind):
    with pytest.raises(NotIndependent, match="keeps state"):
        popsizer.size(kind(), seed=1, tolerance="15%")


class Drifting:
    """Its mutation rate decays, and is never reset."""

    def __init__(self):
        self.rate = 1.0

    def __call__(self, size, seed):
        self.rate *= 0.99
        return play(random, size, False), round(random.gauss(1000, 100) / self.rate)


def test_a_setting_that_drifts_from_run_to_run_is_stopped():
    with pytest.raises(NotIndependent, match="later successes take more evaluations"):
        popsizer.size(Drifting(), seed=1)


def test_a_measurement_has_no_room_to_prove_a_hall_of_fame_and_says_so():
    job = Job.from_options({"function": Remembering(), "seed": 1})
    session = Session(job.measuring([(10, 2), (200, 25)]))
    with Driver(session) as driver:
        driver.run()
    assert len(session.runs) == 27
    assert "may keep state" in session.state.doubt


def test_state_in_a_programs_file_is_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(
        tmp_path / "ga.sh", "[ $1 -gt 50 ] && touch best; [ -f best ] && echo yes $2 || echo no 1"
    )
    reading = {"success": "yes", "failure": "no", "evaluations": r"\d+"}
    with pytest.raises(NotIndependent, match="keeps state"):
        popsizer.size(command="sh ga.sh {size} {seed}", seed=1, **reading)


def test_a_program_that_starts_from_its_checkpoint_gets_no_guarantee(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "ga.sh", "[ -f best ] && echo yes $1 || echo yes $2; touch best")
    reading = {"success": "yes", "failure": "no", "evaluations": r"\d+"}
    result = popsizer.size(command="sh ga.sh {size} {seed}", target=0.7, seed=1, **reading)
    assert not result.guaranteed
    assert "earlier run's best solution" in result.notes[-1]


@pytest.mark.parametrize("detailed", [True, False])
@pytest.mark.parametrize("uses_seed", [True, False])
def test_honest_gas_pass_within_the_allowance_and_checks_are_no_evidence(detailed, uses_seed):
    entropy, calls = iter(range(10**9)), []

    def ga(size, seed):
        calls.append(seed)
        return play(random.Random(seed if uses_seed else next(entropy)), size, detailed)

    for seed in range(2):
        calls.clear()
        result = popsizer.size(ga, seed=seed, tolerance="20%")
        assert result.status == "found"
        assert 1 <= len(calls) - result.runs <= max(3, 0.02 * result.runs)
        assert sum(bar.runs for bar in result.bars) == result.runs


def steep(size, seed):
    return random.Random(seed).random() < 1 / (1 + (100 / size) ** 60)


def test_a_steep_ga_is_cleared_by_ordinary_runs_that_a_resume_repeats(tmp_path):
    options, calls = {"seed": 2, "tolerance": "50%"}, []
    whole = popsizer.size(lambda *run: calls.append(run) or steep(*run), **options)
    assert whole.guaranteed
    assert len(calls) - whole.runs <= 3
    assert any(bar.successes and bar.failures for bar in whole.bars)
    unchecked = popsizer.size(steep, deterministic=True, **options)
    assert not any(bar.successes and bar.failures for bar in unchecked.bars)

    def interrupted(size, seed):
        if (size, seed) in stops:
            stops.remove((size, seed))
            raise KeyboardInterrupt
        return steep(size, seed)

    stops = {next(run for run in calls if run[0] not in [bar.size for bar in unchecked.bars])}
    with pytest.raises(KeyboardInterrupt):
        popsizer.size(interrupted, session=tmp_path / "s", **options)
    assert not popsizer.show(tmp_path / "s").guaranteed
    assert popsizer.resume(tmp_path / "s", interrupted).bars == whole.bars


def test_a_fixed_seed_is_stopped_at_a_coarse_step_or_else_gets_no_guarantee(tmp_path):
    def ga(size, seed):
        return random.Random(42).random() < size / 150

    with pytest.raises(NotIndependent, match="failure at 90 and always a success at 100"):
        popsizer.size(ga, size_step=10, seed=1)
    result = popsizer.size(ga, size_step=50, seed=1, session=tmp_path / "s")
    assert (result.status, result.guaranteed) == ("found", False)
    assert "ignores its seed" in result.notes[-1]
    assert popsizer.resume(tmp_path / "s", ga, deterministic=True).guaranteed


def test_runs_in_doubt_keep_within_a_budget():
    result = popsizer.size(lambda size, seed: size >= 70, budget="25runs", seed=1)
    assert (result.runs, result.guaranteed) == (25, False)


def test_sessions_that_share_an_allowance_take_three_runs_between_them():
    allowance, calls = Allowance(), []
    for seed in range(5):
        job = Job.from_options({"function": lambda *run: calls.append(run) or True, "seed": seed})
        with Driver(Session(job.measuring([(5, 25)])), allowance=allowance) as driver:
            driver.run()
    assert 1 <= len(calls) - 125 <= 3


@pytest.mark.parametrize(
    ("failures", "successes", "ratio"), [(5, 5, 1), (3, 40, 1.05), (9, 2, 1.2)]
)
def test_no_allowed_curve_makes_an_edge_likelier_than_is_claimed(failures, successes, ratio):
    rates = [[1 / (1 + (n / 1e3 / x) ** 32) for x in (1, ratio)] for n in range(700, 1500)]
    greatest = max((1 - low) ** failures * high**successes for low, high in rates)
    assert ignored_seed.chance_of_edge(failures, successes, ratio) == pytest.approx(greatest, 0.02)


@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_leaving_a_size_at_its_second_failure_wins_no_bet_on_streaks(rate):
    """The exact mean wealth, over every way that the runs can go."""
    mean = 0
    for first, second in combinations(range(60), 2):
        outcomes = [place not in (first, second) for place in range(second + 1)]
        evidence = patterns.evidence_of_streaks(outcomes, [0.6] * len(outcomes))
        mean += rate ** (second - 1) * (1 - rate) ** 2 * math.exp(evidence)
    assert 0.1 < mean <= 1


@pytest.mark.parametrize("values", [(0, 0, 0, 1, 1, 1), (0, 0, 1, 1, 2, 3), (0, 0, 0, 0, 0, 1)])
def test_the_bets_on_order_are_fair(values, monkeypatch):
    """Over every order of the same results, the mean wealth is at most 1."""
    monkeypatch.setattr(patterns, "STAKES", (0.6,))
    orders = [
        [Run(5, seed, True, value, None, None, False, 0.1) for seed, value in enumerate(order)]
        for order in permutations(values)
    ]
    assert fmean(
        math.exp(patterns._evidence_of_repeats([runs])) for runs in orders
    ) == pytest.approx(1)
    seeded = [[(run.seed, run.evaluations) for run in runs] for runs in orders]
    by_remainder = (patterns.evidence_of_cause([runs], lambda seed: seed % 3) for runs in seeded)
    assert fmean(patterns._trend([runs]) ** 2 for runs in orders) <= 1
    assert fmean(map(math.exp, by_remainder)) <= 1 + 1e-9
