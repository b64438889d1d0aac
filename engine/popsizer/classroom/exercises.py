"""The numbers of a worksheet, drawn from a seed. The real methods work out the answers.

A draw is thrown away if a student who rounds to three decimals could reach another answer.
"""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from popsizer.curves import Logistic
from popsizer.job import Goal
from popsizer.methods.garl import Garl
from popsizer.methods.garl_grid import handover_cost
from popsizer.methods.priors import prior_rate
from popsizer.methods.sizer import Sizer
from popsizer.outcome import Bar
from popsizer.seeds import derive_seed
from popsizer.stats.intervals import interval

CLEAR_MARGIN = 0.004  # between rates that a student must compare
BARS_EACH_SIDE = 3
MOST_SUCCESSES_TO_HAND_OVER = 4


class RatesExercise(NamedTuple):
    target: float
    bars: tuple[Bar, ...]
    smallest_good: int


class BisectionExercise(NamedTuple):
    max_size: int
    passed: tuple[bool, ...]  # of each round
    sizes: tuple[int, ...]  # of each round, and of the one that comes next
    rate: float
    chance_to_pass: float


class GarlChoice(NamedTuple):
    smoothed: dict[int, float]  # of a bar and its two neighbours
    next_size: int


class HandOverExercise(NamedTuple):
    target: float
    max_size: int
    first_size: int
    bars: tuple[Bar, ...]  # the real runs, with the last run's bar in the middle
    priors: tuple[float, ...]  # of the same bars
    choice: GarlChoice
    later: tuple[GarlChoice, ...]  # after each further success, up to the next hand-over


class IntervalExercise(NamedTuple):
    target: float
    successes: int
    runs: int
    wald: tuple[float, float]


class CostExercise(NamedTuple):
    target: float
    size: int
    rate: float
    left_prior: float
    predicted: float


class Worksheet(NamedTuple):
    seed: int
    rates: RatesExercise
    bisection: BisectionExercise
    hand_over: HandOverExercise
    interval: IntervalExercise
    cost: CostExercise


def _rates(rng: Random) -> RatesExercise | None:
    target, gap = rng.choice((0.8, 0.9)), rng.choice((10, 20, 50))
    sizes = range(gap, 6 * gap, gap)
    curve = Logistic(0.6 * gap, gap * rng.uniform(1.5, 3))
    bars = []
    for size in sizes:
        runs = rng.choice((20, 25, 40, 50))
        successes = sum(rng.random() < curve.rate(size) for _ in range(runs))
        bars.append(Bar(size, successes, runs - successes))
    rates = [bar.successes / bar.runs for bar in bars]
    if rates != sorted(rates) or rates[-1] < target:
        return None
    if any(abs(rate - target) < CLEAR_MARGIN for rate in rates):
        return None
    good = (size for size, rate in zip(sizes, rates, strict=True) if rate > target)
    return RatesExercise(target, tuple(bars), next(good))


def _bisection(rng: Random) -> BisectionExercise | None:
    max_size = rng.choice((160, 240, 320, 400, 480, 640, 800))
    passed = tuple(rng.random() < 0.5 for _ in range(3))
    if len(set(passed)) == 1:
        return None
    goal = Goal.from_options({"method": "bisection", "max_size": max_size, "tolerance": 1})
    sizer = Sizer(goal)
    sizes = [sizer.method.ask()]
    for passes in passed:
        while not sizer.tell(sizes[-1], passes):  # until the round is decided
            pass
        sizes.append(sizer.method.ask())
    rate = rng.choice((0.8, 0.85, 0.88, 0.9, 0.92, 0.95, 0.97))
    return BisectionExercise(max_size, passed, tuple(sizes), rate, rate**goal.round_runs)


def _garl_goal(rng: Random) -> Goal:
    """It has twenty bars, so that the straight prior has only two decimals."""
    target, max_size = rng.choice((0.7, 0.75, 0.8, 0.85)), rng.choice((100, 200, 400, 1000))
    return Goal.from_options({"method": "garl", "target": target, "max_size": max_size, "alpha": 0})


def _clear_choice(garl: Garl, place: int) -> GarlChoice | None:
    """None unless the bar at `place`, or a neighbour, is clearly the nearest to the target."""
    rates = map(garl.smoothed, range(len(garl.sizes)))
    nearest, second, *_ = sorted(abs(rate - garl.goal.target) for rate in rates)
    if second - nearest < CLEAR_MARGIN or abs(garl.greedy - place) > 1:
        return None
    smoothed = {garl.sizes[near]: garl.smoothed(near) for near in range(place - 1, place + 2)}
    return GarlChoice(smoothed, garl.focus())


def _hand_over(rng: Random) -> HandOverExercise | None:
    goal = _garl_goal(rng)
    sizer = Sizer(goal)
    garl = sizer.method
    assert isinstance(garl, Garl)
    first_size = garl.focus()
    for _ in range(rng.randint(2, 8)):
        last = garl.greedy
        sizer.tell(garl.focus(), rng.random() < 0.85)
    if last + BARS_EACH_SIDE >= len(garl.sizes) or not (choice := _clear_choice(garl, last)):
        return None
    sizes = garl.sizes[last - BARS_EACH_SIDE : last + BARS_EACH_SIDE + 1]
    bars = tuple(Bar(size, *sizer.knowledge.counts.get(size, (0, 0))) for size in sizes)
    priors = tuple(prior_rate(goal, size) for size in sizes)
    later, place = [], garl.greedy
    for _ in range(MOST_SUCCESSES_TO_HAND_OVER):
        handed_over = sizer.tell(choice.next_size, True)
        if not (step := _clear_choice(garl, place)):
            return None
        later.append(step)
        if handed_over:
            return HandOverExercise(
                goal.target, goal.max_size, first_size, bars, priors, choice, tuple(later)
            )
    return None


def _interval(rng: Random) -> IntervalExercise | None:
    target, runs = rng.choice((0.7, 0.8)), rng.choice((50, 80, 100, 200))
    successes = round(runs * rng.uniform(target + 0.02, 0.9))
    wald = interval(successes, runs, "wald")
    # The sheet writes 1.96 for 1.95996, which must not change how an end is rounded.
    is_near_half = any(abs(1000 * end % 1 - 0.5) < 0.01 for end in wald)
    if is_near_half or abs(wald[0] - target) < CLEAR_MARGIN:
        return None
    return IntervalExercise(target, successes, runs, wald)


def _cost(rng: Random) -> CostExercise:
    goal = _garl_goal(rng)
    gap = goal.max_size // 20
    size, rate = gap * rng.randint(4, 12), rng.choice((0.9, 0.95, 0.98, 1.0))
    left_prior = prior_rate(goal, size - gap)
    return CostExercise(goal.target, size, rate, left_prior, handover_cost(goal, size, rate))


def make_worksheet(seed: int) -> Worksheet:
    def first_clear[Exercise](draw: Callable[[Random], Exercise | None]) -> Exercise:
        rng = Random(derive_seed(seed, "worksheet", draw.__name__))
        while (exercise := draw(rng)) is None:
            pass
        return exercise

    return Worksheet(
        seed,
        first_clear(_rates),
        first_clear(_bisection),
        first_clear(_hand_over),
        first_clear(_interval),
        first_clear(_cost),
    )
