import math
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from popsizer.chart import Axis, Chart, Columns, Curve, Dots, Rule, Spans
from popsizer_tui.widgets.lines import line_width
from popsizer_tui.widgets.raster import Raster

NUMBERS = st.floats() | st.integers(-5, 200)
POINTS = st.lists(st.tuples(NUMBERS, NUMBERS), max_size=5)
ENDS = st.none() | NUMBERS
TICKS = st.lists(st.tuples(NUMBERS, st.text("ab \x1b", max_size=30)), max_size=2)
AXES = st.builds(Axis, ENDS, ENDS, st.booleans(), st.booleans(), st.just(""), TICKS)


def picture(chart, markers, width=45, height=12):
    return [
        "".join(text for text, _ in line) for line in Raster(chart, markers, width, height).lines()
    ]


@settings(max_examples=80)
@given(POINTS, POINTS, NUMBERS, AXES, AXES, st.integers(14, 60), st.integers(3, 20))
def test_any_numbers_give_a_plot_of_the_size_asked_for(path, dots, level, x, y, width, height):
    spans = [(a, b, level) for a, b in dots]
    marks = [Curve("", path), Curve("", path, dotted=True), Dots("", dots), Spans("", spans)]
    chart = Chart([*marks, Columns("", spans), Rule("", level)], x, y)
    lines = Raster(chart, ["hd", "braille", "o", "|", "#", "-"], width, height).lines()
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


@given(st.floats(1, 500), st.floats(1.2, 300), st.integers(5, 40))
def test_a_log_axis_labels_evenly_spaced_rows_with_values_that_fall_in_them(low, ratio, height):
    axis = Axis(low, low * ratio, log=True)
    labels = Raster(Chart(y=axis), [], 40, height).labels
    rows = sorted(labels)
    assert len(rows) > 1 and len({b - a for a, b in pairwise(rows)}) == 1
    steps = height - 2 - (height > 12)
    for row, label in labels.items():
        value = float(label.replace("k", "e3"))
        assert round(math.log(value / low, ratio) * steps) == row


def test_only_marks_that_are_drawn_are_in_view_and_thousands_keep_their_digits():
    marks = [Dots("on", [(1000, 0.5)]), Dots("off", [(1000, 2)]), Dots("none", [])]
    raster = Raster(Chart(marks, Axis(950, 1050), Axis(0, 1)), "ooo", 45, 12)
    assert "1000" in raster.lines()[-1][0][0].split() and raster.names_in_view == {"on"}


def test_an_axis_shows_its_own_ticks_and_a_cell_tells_its_values():
    lengths = [(length, f"L{length}") for length in (25, 50, 100)]
    chart = Chart([Dots("", [(50, 0.5)])], Axis(20, 120, True, ticks=lengths), Axis(0, 1))
    *rows, ticks = picture(chart, ["o"])
    assert ticks.split() == ["L25", "L50", "L100"]
    (row,) = (number for number, text in enumerate(rows) if "o" in text)
    x, y = Raster(chart, ["o"], 45, 12).values_at(rows[row].index("o"), row)
    assert abs(x - 50) < 2 and y == 0.5
