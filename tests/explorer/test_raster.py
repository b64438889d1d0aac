import math

from hypothesis import given, settings
from hypothesis import strategies as st

from popsizer.chart import Axis, Chart, Curve, Dots, Rule, Spans
from popsizer_tui.widgets.lines import line_width
from popsizer_tui.widgets.raster import Raster

NUMBERS = st.floats() | st.integers(-5, 200)
POINTS = st.lists(st.tuples(NUMBERS, NUMBERS), max_size=5)
AXES = st.builds(Axis, st.none() | NUMBERS, st.none() | NUMBERS, st.booleans(), st.booleans())


def picture(chart, markers, width=45, height=12):
    return [
        "".join(text for text, _ in line) for line in Raster(chart, markers, width, height).lines()
    ]


@settings(max_examples=150)
@given(POINTS, POINTS, NUMBERS, AXES, AXES, st.integers(14, 60), st.integers(3, 20))
def test_any_numbers_give_a_plot_of_the_size_asked_for(path, dots, level, x, y, width, height):
    spans = [(a, b, level) for a, b in dots]
    marks = [Curve("", path), Curve("", path, dotted=True), Dots("", dots), Spans("", spans)]
    chart = Chart([*marks, Rule("", level)], x, y)
    lines = Raster(chart, ["braille", "braille", "o", "|", "-"], width, height).lines()
    assert [line_width(line) for line in lines] == [width] * height


def test_marks_land_on_their_ticks():
    chart = Chart([Spans("", [(10, 0, 1)]), Dots("", [(10, 0.4)])], Axis(1, 100, True), Axis(0, 1))
    *rows, ticks = picture(chart, ["|", "o"])
    row = next(row for row in rows if "o" in row)
    assert row.startswith(" 0.4")
    assert abs(row.index("o") - ticks.index(" 10 ") - 1) <= 1
    assert all(row.count("|") == 1 for row in rows if "o" not in row)


@given(st.floats(0.01, 0.99), st.floats(0, 1), st.integers(4, 40))
def test_a_rule_is_labelled_and_no_dot_is_on_its_wrong_side(level, rate, height):
    chart = Chart([Rule("", level), Dots("", [(1, rate), (2, level)])], Axis(0, 3), Axis(0, 1))
    rows = picture(chart, ["~", "o"], height=height)
    (rule,) = (number for number, row in enumerate(rows) if "~" in row)
    dots = [number for number, row in enumerate(rows) if "o" in row]
    assert rows[rule].lstrip().startswith(f"{level:.3g}")
    assert rule in dots and all((rule - dot) * (rate - level) >= 0 for dot in dots)


def test_a_curve_just_under_a_rule_does_not_hide_it():
    chart = Chart([Rule("", 0.95), Curve("", [(0, 0.94), (1, 0.94)])], y=Axis(0, 1))
    assert any("~" in row and "*" in row for row in picture(chart, ["~", "*"]))


def test_thinning_keeps_a_spike_and_a_nan_is_passed_over():
    points = [(x, 1 if x == 50_001 else math.nan if x == 9 else 0) for x in range(100_000)]
    assert picture(Chart([Curve("", points)]), ["*"])[0].count("*") == 1


def test_a_curve_that_leaves_the_plot_is_cut_and_not_flattened():
    curve = Curve("", [(0, 0), (1, 100), (2, 0)])
    assert picture(Chart([curve], y=Axis(0, 1)), ["*"])[0].count("*") == 2
