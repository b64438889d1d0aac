"""The key is checked by working out the printed sheet, with exact fractions."""

import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from statsmodels.stats.proportion import proportion_confint

from popsizer.classroom.exercises import make_worksheet
from popsizer_tui.handouts.worksheet import worksheet_page


def exercises(page):
    return ElementTree.fromstring(page).findall(".//section[@class='exercise']")


def rows(section):
    return {row[0].text: [cell.text for cell in row[1:]] for row in section.iter("tr")}


def numbers(section, heading):
    return [Fraction(cell) for cell in rows(section)[heading]]


def stated(section, before):
    return Fraction(re.search(rf"{before}(\d+(?:\.\d+)?)", "".join(section.itertext()))[1])


def written(*values, digits=3):
    halves_up = (int(Fraction(value) * 10**digits + Fraction(1, 2)) for value in values)
    return ", ".join(f"{value / 10**digits:.{digits}f}" for value in halves_up)


def solve_rates(section):
    counts = zip(numbers(section, "successes"), numbers(section, "runs"), strict=True)
    rates = dict(zip(numbers(section, "size"), (k / n for k, n in counts), strict=True))
    good = [size for size, rate in rates.items() if rate >= stated(section, "here ")]
    return [written(*rates.values()), str(min(good))]


def solve_bisection(section):
    low, high, tested = 0, stated(section, "0 to "), []
    for result in [*rows(section)["the size"], None]:
        tested.append(middle := (low + high) / 2)
        low, high = (low, middle) if result == "passes" else (middle, high)
    return [", ".join(map(str, tested)), written(stated(section, "success rate of ") ** 10)]


def solve_hand_over(section):
    target, last = stated(section, "target of "), stated(section, "was at size ")
    sizes = numbers(section, "size")
    successes, runs = (
        [*map(sum, zip(*(numbers(section, f"{k} {n}") for k in ("made-up", "real")), strict=True))]
        for n in ("successes", "runs")
    )

    def smoothed(size):
        window = slice(sizes.index(size) - 1, sizes.index(size) + 2)
        return sum(successes[window]) / sum(runs[window])

    def nearest():
        return min(sizes[1:-1], key=lambda size: abs(smoothed(size) - target))

    assert numbers(section, "made-up successes") == [n / stated(section, "size / ") for n in sizes]
    now, more = nearest(), 0
    answers = [
        str(target * stated(section, "size / ")),
        written(
            *(smoothed(stated(section, "rates of ") + n * (sizes[1] - sizes[0])) for n in range(3))
        ),
        f"{now}, which is {'no' if now == last else 'a'} hand-over",
    ]
    while nearest() == now:
        successes[sizes.index(now)] += 1
        runs[sizes.index(now)] += 1
        more += 1
    return [*answers, f"{more} {'run' if more == 1 else 'runs'}, for size {nearest()}"]


def solve_interval(section):
    successes, runs = stated(section, "one size, "), stated(section, r"\d of ")
    share = float(successes / runs)
    half = 1.96 * (share * (1 - share) / runs) ** 0.5
    reference = proportion_confint(int(successes), int(runs), method="normal")
    assert (share - half, share + half) == pytest.approx(reference, abs=1e-5)
    ends = f"{written(share - half)} to {written(share + half)}"
    is_clear = share - half > stated(section, "target of ")
    return [ends, "yes" if is_clear else "no", "1 to 1; no"]


def solve_cost(section):
    target, prior, rate = (Fraction(cell) for (cell,) in rows(section).values())
    return [written(3 * (target - prior) / (rate - target), digits=1)]


def test_the_key_agrees_with_working_the_sheet_out():
    solvers = solve_rates, solve_bisection, solve_hand_over, solve_interval, solve_cost
    keys = []
    for seed in range(40):
        sheet, key = (worksheet_page(make_worksheet(seed), shown) for shown in (False, True))
        solved = [solve(each) for solve, each in zip(solvers, exercises(sheet), strict=True)]
        answers = [
            [p.text for p in each.findall(".//p[@class='answer']")] for each in exercises(key)
        ]
        assert answers == solved, seed
        assert 'class="answer"' not in sheet and 'class="working"' not in sheet
        keys.append(answers)
    # Guessing one word must not do for every sheet.
    assert {key[2][2].split()[-2] for key in keys} == {"a", "no"}
    assert {key[3][1] for key in keys} == {"yes", "no"}


def test_the_command_writes_the_same_two_files_for_a_seed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "worksheet-7-key.html" in cli("worksheet", "--seed", 7).out
    cli("worksheet", "--seed", 7, "--out", "again.html")
    cli("worksheet", "--seed", 8)
    pages = {path.stem: path.read_text() for path in tmp_path.iterdir()}
    assert pages["worksheet-7"] == pages["again"] != pages["worksheet-8"]
    assert pages["worksheet-7-key"] == pages["again-key"] != pages["again"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--seed", "x"), "--seed must be"),
        (("--out", "sheet.pdf"), "ends in .html"),
        (("--out", "nowhere/sheet.html"), "no folder"),
    ],
)
def test_bad_flags_write_nothing(cli, tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    printed = cli("worksheet", *flags)
    assert printed.status == 2 and message in printed.err and list(tmp_path.iterdir()) == []
