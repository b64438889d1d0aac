"""A worksheet's wording. The sheet and its key are the same page, without and with the answers."""

from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from popsizer.classroom.exercises import (
    BisectionExercise,
    CostExercise,
    GarlChoice,
    HandOverExercise,
    IntervalExercise,
    RatesExercise,
    Worksheet,
)
from popsizer.text import counted
from popsizer_tui.handouts.page import Html, page, table_of_rows, tag

INTRODUCTION = (
    "A genetic algorithm (GA) improves a population of solutions until it succeeds or gives up. "
    "One such try is a run. The size is how many solutions the population holds. Small sizes often "
    "fail and large ones are slow, so we look for the smallest size that succeeds often enough. "
    "You need a calculator. Give rates to three decimals."
)


class Prompt(NamedTuple):
    text: str
    answer: str
    working: str = ""


class Question(NamedTuple):
    title: str
    text: str
    table: list[list[str]]
    prompts: list[Prompt]


def _rounded(value: float, digits: int = 3) -> str:
    """A half rounds up, as students do it, even where the float lies just under it."""
    return str(Decimal(f"{value:.10f}").quantize(Decimal(10) ** -digits, ROUND_HALF_UP))


def _listed(values: Iterable[object]) -> str:
    return ", ".join(map(str, values))


def _rates(given: RatesExercise) -> Question:
    bars = given.bars
    return Question(
        "Success rates",
        "The success rate of a size is the share of its runs that succeed. The target is the rate "
        f"that we want, here {given.target:g}. A GA gave these runs.",
        [
            ["size", *(str(bar.size) for bar in bars)],
            ["runs", *(str(bar.runs) for bar in bars)],
            ["successes", *(str(bar.successes) for bar in bars)],
        ],
        [
            Prompt(
                "What is the success rate at each size?",
                _listed(_rounded(bar.successes / bar.runs) for bar in bars),
                _listed(f"{bar.successes} / {bar.runs}" for bar in bars),
            ),
            Prompt(
                "Going by these runs, which is the smallest size that reaches the target?",
                str(given.smallest_good),
            ),
        ],
    )


def _bisection(given: BisectionExercise) -> Question:
    results = ["passes" if passed else "fails" for passed in given.passed]
    steps = [
        f"{size} {result}, so go {'down' if passed else 'up'}"
        for size, result, passed in zip(given.sizes, results, given.passed, strict=False)
    ]
    return Question(
        "Ten in a row",
        f"A bisection begins with the sizes 0 to {given.max_size}. In each round it tests the "
        "middle of its range. The size passes if ten runs in a row succeed, and the lower half of "
        "the range is kept. Otherwise it fails, and the upper half is kept.",
        [["round", *(str(n) for n in range(1, len(results) + 1))], ["the size", *results]],
        [
            Prompt(
                "Which size does each of these rounds test, and which size is next?",
                _listed(given.sizes),
                "; ".join(steps),
            ),
            Prompt(
                f"A size has a success rate of {given.rate:g}. What is its chance to pass?",
                _rounded(given.chance_to_pass),
                "The rate to the power of ten, as all ten runs must succeed",
            ),
        ],
    )


def _smoothed_rates(choice: GarlChoice) -> str:
    return _listed(f"{_rounded(rate)} at {size}" for size, rate in choice.smoothed.items())


def _sums(given: HandOverExercise) -> Iterable[str]:
    for size in given.choice.smoothed:
        place = [bar.size for bar in given.bars].index(size)
        window = slice(place - 1, place + 2)
        successes = sum(given.priors[window]) + sum(bar.successes for bar in given.bars[window])
        yield f"{successes:.2f} / {sum(1 + bar.runs for bar in given.bars[window])}"


def _hand_over(given: HandOverExercise) -> Question:
    bars, choice = given.bars, given.choice
    left, last, right = choice.smoothed
    is_hand_over = choice.next_size != last
    return Question(
        "GARL, run by run",
        f"GARL is another way to search. It tries only multiples of {right - last}, called bars. "
        f"Each bar starts with one made-up run, which counts as size / {given.max_size} of a "
        "success. That first guess is the prior. To judge a bar, add up the successes of that bar "
        "and its two neighbours, made-up and real, and divide by all their runs. That is its "
        f"smoothed rate. GARL runs the bar whose smoothed rate is nearest the target of "
        f"{given.target:g}. A change of bar is a hand-over. Its last run was at size {last}, and "
        "these are its counts now.",
        [
            ["size", *(str(bar.size) for bar in bars)],
            ["made-up successes", *(f"{prior:.2f}" for prior in given.priors)],
            ["made-up runs", *("1" for _ in bars)],
            ["real successes", *(str(bar.successes) for bar in bars)],
            ["real runs", *(str(bar.runs) for bar in bars)],
        ],
        [
            Prompt(
                "Which size did GARL run first, when it had only made-up runs?",
                str(given.first_size),
                "The bar whose prior equals the target",
            ),
            Prompt(
                f"What are the smoothed rates of {left}, {last} and {right} now?",
                _listed(map(_rounded, choice.smoothed.values())),
                _listed(_sums(given)),
            ),
            Prompt(
                "Which size is next? Is that a hand-over?",
                f"{choice.next_size}, which is {'a' if is_hand_over else 'no'} hand-over",
                "Its smoothed rate is the nearest to the target",
            ),
            Prompt(
                "Suppose that every run from now on succeeds. How many more runs does it take "
                "until GARL leaves the size that you have just named, and for which size?",
                f"{counted(len(given.later), 'run')}, for size {given.later[-1].next_size}",
                ". ".join(
                    f"After {n}: {_smoothed_rates(step)}" for n, step in enumerate(given.later, 1)
                ),
            ),
        ],
    )


def _interval(given: IntervalExercise) -> Question:
    low, high = given.wald
    is_clear = low > given.target
    return Question(
        "How sure are we?",
        f"At one size, {given.successes} of {given.runs} runs succeed. Luck plays a part, so the "
        "true rate may differ. An interval is a range of rates that could have given these runs. "
        "With p the share of successes in r runs, a rough one (Wald's) is "
        "p ± 1.96 × √(p × (1 − p) / r).",
        [],
        [
            Prompt(
                "What are the two ends of this interval?",
                f"{_rounded(low)} to {_rounded(high)}",
                f"{_rounded((low + high) / 2)} ± {_rounded((high - low) / 2)}",
            ),
            Prompt(
                f"Do the runs show that this size reaches a target of {given.target:g}?",
                "yes" if is_clear else "no",
                "The whole interval is above it" if is_clear else "The interval reaches below it",
            ),
            Prompt(
                "What does the formula give if every run succeeds? Should we believe that?",
                "1 to 1; no",
                "It claims certainty after any number of successes, even one",
            ),
        ],
    )


def _cost(given: CostExercise) -> Question:
    return Question(
        "The cost of a hand-over",
        "GARL leaves a bar for the one on its left after about 3 × (target − prior of the left "
        f"bar) / (true rate − target) runs. It is at size {given.size}, with these figures.",
        [
            ["target", f"{given.target:g}"],
            ["prior of the left bar", f"{given.left_prior:g}"],
            ["true rate", f"{given.rate:g}"],
        ],
        [
            Prompt(
                "How many runs does the formula predict, to one decimal?",
                _rounded(given.predicted, 1),
                f"3 × {given.target - given.left_prior:.2f} / {given.rate - given.target:.2f}",
            )
        ],
    )


def _section(number: int, question: Question, with_answers: bool) -> Html:
    items = []
    for prompt in question.prompts:
        below = [tag("div", class_="blank")]
        if with_answers:
            below = [tag("p", prompt.answer, class_="answer")]
            if prompt.working:
                below.append(tag("p", f"{prompt.working}.", class_="working"))
        items.append(tag("li", prompt.text, *below))
    heading = tag("h2", tag("span", str(number), class_="number"), " ", question.title)
    table = table_of_rows(question.table) if question.table else ""
    body = tag("p", question.text), table, tag("ol", *items)
    return tag("section", heading, *body, class_="exercise")


def worksheet_page(sheet: Worksheet, with_answers: bool) -> str:
    questions = [
        _rates(sheet.rates),
        _bisection(sheet.bisection),
        _hand_over(sheet.hand_over),
        _interval(sheet.interval),
        _cost(sheet.cost),
    ]
    sections = [_section(n, each, with_answers) for n, each in enumerate(questions, start=1)]
    subtitle = f"{'Answer key to worksheet' if with_answers else 'Worksheet'} {sheet.seed}"
    introduction = tag("section", tag("p", INTRODUCTION))
    return page("Finding a population size", subtitle, [introduction, *sections])
