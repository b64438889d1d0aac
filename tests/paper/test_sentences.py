"""Every sentence of the paper's methods, read back and checked against the runs themselves."""

import random
import re
from fractions import Fraction
from statistics import fmean

import pytest
from scipy.special import betainc

from paper_methods_kit import tell
from popsizer.curves import Logistic
from popsizer.methods.sizer import Sizer

NUMBER = r"(\d+(?:\.\d+)?)"


def printed_as(value, text):
    return abs(float(text) - value) <= 0.5001 * 10 ** -len(text.partition(".")[2])


def chance_below(sizer, size, prior_weight=0):
    successes, failures = sizer.knowledge.counts.get(size, (0, 0))
    prior = size / sizer.goal.max_size
    a, b = successes + prior_weight * prior + 1, failures + prior_weight * (1 - prior) + 1
    return betainc(a, b, sizer.goal.target) if size else 1


def smoothed_rates(sizer):
    """Eq. 15 in exact fractions."""
    goal, sizes, rates = sizer.goal, sizer.method.sizes, {}
    weight = Fraction(str(goal.prior_weight))
    for place, size in enumerate(sizes):
        window = sizes[max(place - goal.window, 0) : place + goal.window + 1]
        counts = [sizer.knowledge.counts.get(near, (0, 0)) for near in window]
        successes = sum(won for won, _ in counts) + weight * sum(window) / goal.max_size
        rates[size] = successes / (sum(map(sum, counts)) + weight * len(window))
    return rates


class Claims:
    """Calling it with a pattern gives that clause's figures, if the sentence has the clause."""

    def __init__(self):
        self.met = {}

    def read(self, sentence):
        self.sentence, self.unread = sentence, sentence

    def __call__(self, pattern):
        found = re.search(pattern.replace("#", NUMBER), self.sentence)
        self.met[pattern] = self.met.get(pattern, False) or bool(found)
        if found:
            self.unread = self.unread.replace(found[0], "")
            yield found.groups()


def check_garl(says, sizer, before, history):
    rates, target = smoothed_rates(sizer), Fraction(str(sizer.goal.target))
    away = {size: abs(rate - target) for size, rate in rates.items()}
    greedy = min(away, key=away.get)
    shown = dict(re.findall(rf"p̃\((\d+)\)={NUMBER}", says.sentence))
    assert all(printed_as(rates[int(size)], text) for size, text in shown.items())
    seems = {size: abs(Fraction(text) - target) for size, text in shown.items()}
    for old, new in says("Hand-over # → #"):
        assert (int(old), int(new)) == (before, greedy) and old != new
    for first, _, goal, second, _ in says(r"p̃\(#\)=# is now nearer # than p̃\(#\)=#"):
        assert away[int(first)] < away[int(second)] and seems[first] < seems[second]
        assert Fraction(goal) == target
    for first, _, second, _ in says(r"p̃\(#\)=# and p̃\(#\)=# tie, and the smaller size wins"):
        assert away[int(first)] == away[int(second)] and seems[first] == seems[second]
        assert int(first) == greedy < int(second)
    for size, _, _ in says(r"p̃\(#\)=# is the nearest to #"):
        assert int(size) == greedy == before and sorted(away.values())[1] > away[greedy]
    for (size,) in says("so # is next"):
        assert int(size) == sizer.ask() == greedy
    for (size,) in says("next is #, a random step to its neighbour"):
        places = [sizer.method.sizes.index(each) for each in (int(size), greedy)]
        assert int(size) == sizer.ask() and abs(places[0] - places[1]) == 1
    for (size,) in says("next is #, the smallest bar that can run"):
        assert int(size) == sizer.ask() == sizer.method.sizes[1] and greedy == 0
    for () in says("even this largest size seems to fall short"):
        assert greedy == sizer.goal.max_size
        assert chance_below(sizer, greedy, sizer.goal.prior_weight) > 1 - sizer.goal.delta
    ending = "crosses # between sizes # and # with a chance of #%, over the #% .* middle, #"
    for _, low, high, chance, needed, answer in says(ending):
        ends = [chance_below(sizer, int(size), sizer.goal.prior_weight) for size in (low, high)]
        assert printed_as(100 * (ends[0] - ends[1]), chance) and float(chance) > float(needed)
        assert int(answer) == (int(low) + int(high)) // 2 == sizer.verdict().size


def check_next_size(says, sizer):
    for size, low, high in says("Next is #, the middle of #–#"):
        assert int(size) == sizer.ask() == (int(low) + int(high)) // 2
    for size, _, high in says("Next is #, the untried top of #–#"):
        assert int(size) == sizer.ask() == int(high) == sizer.goal.max_size


def check_pb(says, sizer, before, history):
    check_next_size(says, sizer)
    goal, counts = sizer.goal, sizer.knowledge.counts
    for size, side, won, runs in says(r"size # is (too small|large enough) \(# of #\)"):
        assert counts[int(size)] == (int(won), int(runs) - int(won))
        below = chance_below(sizer, int(size))
        assert (1 - below if side == "too small" else below) < sizer.method.residual
    for size, won, runs in says("Stay at #: after # of #"):
        assert int(size) == sizer.ask() and counts[int(size)] == (int(won), int(runs) - int(won))
    for _, chance, low, high in says("is under # is #%; a decision needs under #% or over #%"):
        assert printed_as(100 * chance_below(sizer, sizer.ask()), chance)
        assert printed_as(100 * sizer.method.residual, low)
        assert 0 < float(low) < float(chance) < float(high)
    for _ in says("the runs and the flat prior point to opposite sides of #"):
        won, lost = counts[sizer.ask()]
        assert (won / (won + lost) < goal.target) == (chance_below(sizer, sizer.ask()) < 0.5)
    for low, high, answer in says("range #–# is narrow enough, so the answer is its middle, #"):
        assert int(high) - int(low) <= goal.tolerance.amount
        assert int(answer) == (int(low) + int(high)) // 2 == sizer.verdict().size
    for () in says("The largest size misses the target"):
        assert f"size {goal.max_size} is too small" in says.sentence


def check_bisection(says, sizer, before, history):
    check_next_size(says, sizer)
    goal, results = sizer.goal, sizer.method.results
    rule = str(goal.round_threshold + 1), str(goal.round_runs)
    for size, won, runs, *stated in says("Stay at #: # of # have succeeded .* passes with # of #"):
        this_round = history[-int(runs) :]
        assert {n for n, _ in this_round} == {int(size), sizer.ask()} and tuple(stated) == rule
        assert sum(success for _, success in this_round) == int(won) < int(rule[0])
    for stated in says("it passes if # of # runs succeed"):
        assert stated == rule
    for size, *stated in says("Size # passed, as it reached # of #"):
        assert history[-1] == (int(size), True) and tuple(stated) == rule
    for size, *stated in says("Size # failed, as it cannot reach # of #"):
        assert history[-1] == (int(size), False) and tuple(stated) == rule
    for number, answer, size in says("Bisection # gave #; a new one starts at #"):
        assert (int(number), int(answer), int(size)) == (len(results), results[-1], sizer.ask())
    for count, mean, *stated in says("The mean of # bisections is #. They asked for # of #"):
        assert int(count) == goal.bisections and printed_as(fmean(results), mean)
        assert tuple(stated) == rule
    for number, size, *stated in says("In bisection # no size up to # succeeded in # of #"):
        assert (int(number), int(size)) == (len(results) + 1, goal.max_size)
        assert tuple(stated) == rule


CHECKS = {"garl": check_garl, "pb": check_pb, "bisection": check_bisection}


def random_options(method, chance):
    options = {"max_size": 60, "tolerance": 5, "target": chance.choice([0.5, 0.75, 0.9, 0.999])}
    if method == "garl":
        options |= {"window": chance.choice([0, 1, 1, 2]), "prior_weight": chance.choice([0.5, 1])}
    if method == "bisection":
        options |= {"round_runs": 4, "round_threshold": chance.choice([2, 3]), "bisections": 2}
    return options


@pytest.mark.parametrize("method", CHECKS)
def test_every_kind_of_sentence_agrees_with_the_runs(method):
    says, chance = Claims(), random.Random(1)
    for seed in range(30):
        sizer, history = Sizer(method=method, seed=seed, **random_options(method, chance)), []
        curve = Logistic(3, chance.choice([-20, 15, 30, 90]))
        before = sizer.method.focus()
        for _ in range(90):
            says.read(sizer.method.reason())
            CHECKS[method](says, sizer, before, history)
            assert not re.search(r"\d", says.unread), says.sentence
            if (size := sizer.ask()) is None:
                break
            before = sizer.method.focus()
            history.append((size, chance.random() < curve.rate(size)))
            tell(sizer, size, "+" if history[-1][1] else "-")
    assert [pattern for pattern, met in says.met.items() if not met] == []
