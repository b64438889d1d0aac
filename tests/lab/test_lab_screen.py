import random
from contextlib import asynccontextmanager

import pytest

from popsizer.session.samples import RunSample
from popsizer.stats.coverage import by_rate
from popsizer_tui.app import Popsizer
from popsizer_tui.lab.screen import PAGES, LabScreen
from popsizer_tui.lab.settings import LabSettings
from popsizer_tui.screenshot import as_text


@asynccontextmanager
async def lab(size=(80, 24), samples=(), ascii_only=False):
    """Gives the screen, and a function that presses keys and returns the text shown."""
    screen = LabScreen(samples)
    app = Popsizer(screen, ascii_only)
    async with app.run_test(size=size) as pilot:

        async def press(*keys):
            await pilot.press(*keys)
            await app.workers.wait_for_complete()
            await pilot.pause()
            while screen.redraw_due:
                await pilot.pause(0.01)
            await pilot.pause()
            return as_text(app)

        yield screen, press


def sample(size, marks, label="my GA"):
    runs = RunSample(label, size)
    for mark in marks:
        runs.add(mark == "+", 3)
    return runs


async def test_typed_and_stepped_values_give_the_five_intervals():
    async with lab() as (_, press):
        text = await press("down", "enter", "1", "0", "enter", "up", "right", "right")
        assert "95% intervals for 9 of 10" in text
        assert "0.5958  0.9821  0.3863" in text and "0.6187  0.9890" in text
        assert "must be a whole number from 0 to 10" in await press("enter", "1", "1", "enter")
        assert "Wilson gives 0.5958 to 0.9821" in await press("escape")


async def test_both_figures_of_the_paper_fit_a_projector():
    async with lab() as (screen, press):
        text = await press("2")
        assert "Coverage by p, at n = 50" in text and "Coverage by n, at p = 0.13" in text
        by_p, by_n = (dict(figure.chart.marks[-1].points) for figure in screen.page.figures)
        assert (len(by_p), list(by_n)) == (2001, list(range(5, 101)))
        assert by_p[0.13] == pytest.approx(by_n[50]) == pytest.approx(0.9678, abs=5e-5)
        text = await press("3", "a")
        assert all(name in text for name in ("Wald", "Clopper-Pearson", "Agresti-Coull", "Bayes"))
        wald = dict(screen.page.figures[0].chart.marks[-1].points)
        assert wald[0.13] == pytest.approx(0.1811, abs=5e-5)
        assert "Bayes" not in await press("z")
        assert "Wilson's 95% interval needs 173 runs" in await press("4")


async def test_real_runs_from_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[b].csv").write_text("success,generations\n" + "1,4\n" * 50 + "0,\n" * 50)
    async with lab() as (_, press):
        assert "No runs yet" in await press("5")
        assert "Cannot read a.csv" in await press("o", *"a.csv", "enter")
        text = await press("escape", "o", *"[b].csv", "enter")
        assert "[b].csv: 50 of 100 runs" in text and "Not binomial" in text


async def test_real_runs_of_the_built_in_ga():
    async with lab() as (screen, press):
        text = await press("5", "r")
        assert "of 2,000 runs" in text and "Consistent with a binomial" in text
        rates = [rate for _, rate in screen.page.figures[1].chart.marks[-1].points]
        assert rates == sorted(rates) and rates[-1] == screen.settings.sample.successes / 2000


@pytest.mark.parametrize("size", [(120, 40), (20, 6)])
async def test_every_page_draws_in_ascii_at_any_size(size):
    samples = [sample(20, "+--+-" * 9, "π\x1b[2J"), sample(10, "---")]
    async with lab(size, samples, ascii_only=True) as (screen, press):
        for keys in ("1", "2", "3a", "4", "5", ["up", "up", "left"]):
            text = await press(*keys)
            assert text.isascii() and "\x1b" not in text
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
    screen = LabScreen()
    app = Popsizer(screen)
    async with app.run_test(size=(40, 20)) as pilot:
        await pilot.click("#pages", offset=(30, 0))
        await pilot.press("up")
        await pilot.pause()
        assert "[2 Coverage]" in as_text(app) and "[confidence 0.95]" in as_text(app)
