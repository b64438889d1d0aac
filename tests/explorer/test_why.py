import random
import re

import pytest

from explorer_kit import CURVE, GARL
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.outcome import Run
from popsizer.session.history import History
from popsizer.session.session import Session
from popsizer_tui.classroom.lesson_charts import runs_by_size
from popsizer_tui.explorer.charts import PLOTS, Lens
from popsizer_tui.explorer.viewer import Viewer
from popsizer_tui.explorer.why_panel import why
from popsizer_tui.widgets.lines import line_width
from popsizer_tui.widgets.raster import chart_lines


def moment_after(options, outcomes):
    history = History.starting(Job.from_options(options))
    history.runs += [Run(n, 0, won, None, None, None, False, 0, 0.9) for n, won in outcomes]
    return Viewer(history).moment(len(outcomes))


def text_of(lines):
    return ["".join(text for text, _ in line) for line in lines]


def test_the_first_hand_over_is_drawn_with_its_sums_and_distances_to_scale():
    title, lines = why(moment_after(GARL | {"alpha": 0}, [(180, True)]), 76, 8)
    rows = text_of(lines)
    assert title == "Why 170 takes over from 180"
    assert rows[0].split() == ["size", "160", "170", "180", "190"]
    assert "75% prior" in rows[3] and "3.55 / 4 = 0.887" in rows[3]
    assert "3.70 / 4 = 0.925" in rows[4]
    assert re.search("█┃ 0.013 below: nearest", rows[6]) and "0.025 above ┃█" in rows[7]
    assert rows[7].count("█") / rows[6].count("█") == pytest.approx(2, abs=0.1)


def test_a_tie_is_drawn_and_named_as_a_tie():
    moment = moment_after(GARL | {"target": 0.875}, [])
    smaller, larger = text_of(why(moment, 76, 8)[1])[-2:]
    assert "◆ 170" in smaller and "a tie" in smaller and "a tie" in larger
    assert smaller.count("█") == larger.count("█") and "tie" in moment.frame.sentence


@pytest.mark.parametrize(
    "options",
    [
        GARL,
        GARL | {"window": 9, "neighbour_weight": 0.5, "max_size": 10**7, "target": 0.999},
        GARL | {"window": 0, "prior_weight": 0.001, "max_size": 1},
        GARL | {"method": "pb", "max_size": 20},
        GARL | {"method": "pb", "target": 0.01},
        GARL | {"method": "bisection", "bisections": 1},
        GARL | {"method": "bisection", "round_runs": 500, "max_size": 3},
        CURVE,
        CURVE | {"max_size": 3},
    ],
)
def test_any_moment_fits_any_panel(options):
    session, chance = Session(Job.from_options(options | {"max_runs": 60})), random.Random(0)
    with Driver(session) as driver:
        driver.run()
    viewer = Viewer(session.state.history)
    for run in (*range(0, len(session.runs), 7), len(session.runs)):
        moment = viewer.moment(run)
        for _ in range(4):
            width, height = chance.randint(1, 130), chance.randint(1, 35)
            title, lines = why(moment, width, height)
            assert title.startswith("Why") and len(lines) <= height
            assert max(map(line_width, lines)) <= width


def test_a_low_column_of_runs_shows_its_commoner_outcome():
    outcomes = [(20, n == 0) for n in range(10)] + [(60, n > 0) for n in range(10)]
    moment = moment_after(GARL, outcomes + [(100, True)] * 500)
    foot = text_of(chart_lines(runs_by_size(moment), 60, 8))[6]
    assert re.findall("[▓█]", re.sub(r"(.)\1+", r"\1", foot)) == ["▓", "█", "█"]


def test_a_size_that_mostly_succeeds_is_not_drawn_as_failing():
    outcomes = [(50, number % 8 > 0) for number in range(800)]
    chart = PLOTS["sizes"](moment_after(GARL | {"method": "pb"}, outcomes), Lens(columns=40))
    marks = {mark.name: len(mark.points) for mark in chart.marks}
    assert marks["failed"] == 0 and marks["mixed"] > 25
