import random

import pytest

from explorer_kit import showing
from popsizer.session.samples import RunSample
from popsizer.stats.coverage import RATES, by_rate
from popsizer_tui.lab.screen import PAGES, LabScreen
from popsizer_tui.lab.settings import LabSettings


def sample(size, marks, label="my GA"):
    runs = RunSample(label, size)
    for mark in marks:
        runs.add(mark == "+", 3)
    return runs


async def test_typed_and_stepped_values_give_the_five_intervals():
    async with showing(LabScreen()) as user:
        await user.press("down", "enter", "1", "0", "enter", "up", "right", "right")
        await user.sees("95% intervals for 9 of 10", "0.5958 0.9821 0.3863", "0.6187 0.9890")
        await user.press("enter", "1", "1", "enter")
        await user.sees("must be a whole number from 0 to 10")
        await user.press("escape")
        await user.sees("Wilson gives 0.5958 to 0.9821")


async def test_both_figures_of_the_paper_fit_a_projector():
    async with showing(screen := LabScreen()) as user:
        await user.press("2")
        await user.sees("Coverage by p, at n = 50", "Coverage by n, at p = 0.13")
        by_p, by_n = (dict(chart.marks[-1].points) for chart in screen.page.figures)
        assert (len(by_p), list(by_n)) == (2001, list(range(5, 101)))
        assert by_p[0.13] == pytest.approx(by_n[50]) == pytest.approx(0.9678, abs=5e-5)
        await user.press("3", "a")
        await user.sees("Wald", "Clopper-Pearson", "Agresti-Coull", "Bayes")
        wald = dict(screen.page.figures[0].marks[-1].points)
        assert wald[0.13] == pytest.approx(0.1811, abs=5e-5)
        await user.press("z")
        await user.until(lambda: "Bayes" not in user.text)
        await user.press("4")
        await user.sees("Wilson's 95% interval needs 173 runs")


async def test_real_runs_from_a_file_and_of_the_built_in_ga(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[b].csv").write_text("success,generations\n" + "1,4\n" * 50 + "0,\n" * 50)
    async with showing(screen := LabScreen()) as user:
        await user.press("5")
        await user.sees("No runs yet")
        for name, words in (("a.csv", "Cannot read a.csv"), ("[b].csv", "[b].csv: 50 of 100 runs")):
            await user.press("o")
            await user.fill(source=name)
            await user.press("enter")
            await user.sees(words)
        await user.sees("Not binomial")
        await user.press("r")
        await user.sees("of 2,000 runs", "Consistent with a binomial")
        rates = [rate for _, rate in screen.page.figures[1].marks[-1].points]
        assert rates == sorted(rates) and rates[-1] == screen.settings.sample.successes / 2000


@pytest.mark.parametrize("size", [(120, 40), (20, 6)])
async def test_every_page_draws_in_ascii_at_any_size(size):
    samples = [sample(20, "+--+-" * 9, "π\x1b[2J"), sample(10, "---")]
    async with showing(screen := LabScreen(samples), size, ascii_only=True) as user:
        for keys in ("1", "2", "3a", "4", "5", ["up", "up", "left"]):
            await user.press(*keys)
            await user.until(lambda: not screen.redraw_due)
            assert user.text.isascii() and "\x1b" not in user.text
        assert screen.page.figures


def test_pages_hold_at_the_ends_of_every_setting():
    ends = {
        "runs": ["1", "2", "300"],
        "successes": ["0", "1"],
        "rate": ["0", "1e-9", "0.5", "1"],
        "width": ["0.1", "0.5"],
        "confidence": ["0.5", "0.9999"],
        "method": ["wald", "Bayes"],
    }
    draw = random.Random(1)
    for _ in range(8):
        settings = LabSettings().with_samples([sample(5, draw.choice(["+", "-" * 30, "+-" * 30]))])
        for name, values in ends.items():
            settings = settings.typed(name, draw.choice(values))
        pages = [build(settings) for _, build in PAGES]
        assert not any("nan" in page.sentence for page in pages)
        assert all(page.table.axis[0] < page.table.axis[1] for page in pages if page.table)
        exact = by_rate(settings.runs, settings.rate, settings.confidence)[settings.method]
        assert pages[1].table.cells[settings.method][0] == f"{exact.coverage[0]:.4f}"


@pytest.mark.parametrize("runs", [4, 50, 333])  # With one run, rounding decides at p = 0.975.
def test_the_mirrored_half_of_a_curve_equals_its_own_sums(runs):
    charts = PAGES[1][1](LabSettings(runs=runs, compared=0)).figures
    for chart, exact in zip(charts, by_rate(runs, RATES).values(), strict=True):
        assert [y for _, y in chart.marks[-1].points] == pytest.approx(exact.coverage, abs=1e-9)


def test_steps_stop_at_the_ends_and_keep_k_within_n():
    settings = LabSettings(runs=2, successes=2).stepped("runs", -1).stepped("runs", -1)
    assert (settings.runs, settings.successes) == (1, 1)
    assert LabSettings(rate=0.135).stepped("rate", 1).rate == 0.14
    assert LabSettings(method="bayes").stepped("method", 1).method == "wald"
    two_sizes = LabSettings().with_samples([sample(20, "+-" * 500), sample(10, "+-" * 20)])
    assert (two_sizes.size, two_sizes.batch) == (20, 25)
    smaller = two_sizes.stepped("size", -1)
    assert (smaller.sample.runs, smaller.batch) == (40, 5)


def test_without_a_terminal_it_points_to_the_commands(cli):
    status, _, err = cli("lab")
    assert status == 2 and "popsizer coverage" in err


async def test_a_click_picks_a_page_and_a_narrow_row_keeps_the_choice_in_view():
    async with showing(LabScreen(), (40, 20)) as user:
        await user.click("2 Cov")
        await user.press("up")
        await user.sees("[2 Coverage]", "[confidence 0.95]")
