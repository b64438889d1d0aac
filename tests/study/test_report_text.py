"""What a comparison's report says and shows, for each kind of study."""

import random
import re
from itertools import pairwise

import pytest

from popsizer import compare
from popsizer.chart import Dots
from popsizer.study.report.charts import figures_of
from popsizer.study.report.document import Table
from popsizer.study.report.setting_text import setting_paragraph
from popsizer.study.spec.reading import read_study
from study_kit import simulated, study_of

QUICK = {"until": "verdict", "runs": 0, "target": 0.7}  # A low target takes fewer runs to prove.


def tables_of(result):
    blocks = (block for section in result.sections() for block in section.blocks)
    return {block.name: block for block in blocks if isinstance(block, Table)}


def tuned(size, seed, length, factor, kind):
    """A step from failure to success keeps the sizings short."""
    cost = factor * {"a": 1, "b": 2, "c": 4}[kind] * size * length
    return size > length, round(cost * random.Random(seed).lognormvariate(0, 0.05))


@pytest.fixture(scope="module")
def grid():
    ga = {"name": "T", "function": tuned, "params": {"factor": [1, 8, 64, 512], "kind": [*"abc"]}}
    study = study_of([10, 20]) | {"gas": [ga], "baseline": "T (factor=8, kind=a)"}
    return compare(study, **QUICK)


def test_the_report_opens_with_the_verdict_the_winners_and_the_scaling():
    result = compare(study_of([25, 100], slow=simulated(4), fast=simulated()), **QUICK)
    verdict, *_, table, figure = result.sections()[0].blocks
    assert verdict.startswith("On toy: fast needs fewer evaluations than slow at lengths 25")
    assert table.headings == ["problem", "length", "slow", "fast"]
    assert [[value.winner for value in row[2:]] for row in table.rows] == [[False, True]] * 2
    assert figure.name == "evaluations-1-toy"
    assert result.to_markdown().startswith(f"# Comparison of GAs\n\n## Verdict\n\n{verdict}")


def test_a_grid_has_parameter_columns_a_ranking_and_a_plot_for_each_parameter(grid):
    table = tables_of(grid)["grid"]
    assert table.headings == ["GA", "factor", "kind", "toy 10", "toy 20"]
    assert [row[1] + row[2] for row in table.rows[:5]] == ["1a", "1b", "1c", "8a", "8b"]
    assert [row[3].winner for row in table.rows] == [True] * 3 + [False] * 9
    assert "3 GAs need fewer evaluations than the baseline. 8 GAs need more." in grid.verdict
    assert len(grid.comparisons) == 22 and len(tables_of(grid)["ranking"].rows) == 24
    plots = [each.chart for each in figures_of(grid.findings) if each.kind == "grid"]
    assert [(chart.x.label, len(chart.x.ticks)) for chart in plots[:2]] == [
        ("factor", 4),
        ("kind", 3),
    ]
    assert {"factor": 1, "kind": "a"}.items() <= grid.rows()[0].items()


def test_one_mark_means_one_series_in_all_figures(grid):
    meanings = {
        (mark.marker, re.sub(r": -?[\d.]+$", "", mark.name))
        for figure in figures_of(grid.findings)
        for mark in figure.chart.marks
        if isinstance(mark, Dots)
    }
    assert len(meanings) == len(dict(meanings)) == 12 + 3 + 4


def test_twelve_series_stay_apart_in_one_column_without_colour(grid):
    drawing = pytest.importorskip("popsizer.study.report.drawing")
    figure = drawing.draw(figures_of(grid.findings)[0].chart)
    (axes,), (legend,) = figure.axes, figure.legends
    assert figure.get_figwidth() <= 3.35 and not axes.get_title()
    looks = {(key.get_marker(), key.get_markerfacecolor() == "white") for key in legend.get_lines()}
    assert len(looks) == len(legend.get_texts()) == 12
    bars = [line for line in axes.lines if list(line.get_xdata()[:2]) == [10, 10]]
    places = [line.get_transform().transform((10, 1))[0] * 72 / figure.dpi for line in bars]
    assert len(places) == 12 and min(b - a for a, b in pairwise(places)) > 2


def test_instances_sized_alone_get_one_summary_and_one_verdict():
    def on_instances(factor):
        return lambda size, seed, length, instance: tuned(size, seed, 9 + instance, factor, "a")

    study = study_of([10], a=on_instances(1), b=on_instances(5))
    study["problems"][0] |= {"instances": range(1, 8), "pooled": False}
    result = compare(study, **QUICK)
    assert "a needs fewer evaluations than b" in result.verdict
    assert "cheaper on 7 of the 7 instances" in result.verdict
    table = tables_of(result)["instances"]
    assert table.headings[-4:] == ["mean", "median", "sd", "range"]
    assert max(len(each.rows) for each in tables_of(result).values()) == 4


def test_a_rival_with_no_size_is_said_to_be_compared_on_the_expected_cost():
    def rival(size, seed, length):
        chance = random.Random(seed)
        return size is None and chance.random() < 0.5, chance.randint(4000, 5000)

    study = study_of(sized=simulated(), P3=rival)
    study["gas"][1]["size"] = "none"
    result = compare(study)
    assert "sized needs fewer expected evaluations than P3" in result.verdict
    assert "P3 has no population size" in result.verdict
    value = tables_of(result)["costs"].rows[0][-1]
    assert value.marks == "†" and 6500 < int(value.text.replace(",", "")) < 13_000
    assert "(Auger and Hansen, 2005)" in result.methods
    assert {row["size"] for row in result.rows("runs") if row["ga"] == "P3"} == {None}


def test_another_cost_is_named_everywhere():
    result = compare(
        study_of([25, 50], a=simulated(), b=simulated()), cost="seconds", runs=5, target=0.7
    )
    assert "evaluations" not in result.to_markdown()
    assert figures_of(result.findings)[0].name == "seconds-1-toy"
    assert result.rows("runs")[0]["seconds"] > 0


def test_a_short_ranking_is_told_in_full_and_once_for_lengths_that_agree():
    def costing(factor):
        return lambda size, seed, length: tuned(size, seed, length, factor, "a")

    gas = {name: costing(8**power) for power, name in enumerate("abcd")}
    assert compare(study_of([10, 20], **gas), **QUICK).verdict.startswith(
        "On toy 10 and 20: a needs fewer evaluations than each of the 3 other GAs. "
        "Also, b beats c and d; c beats d."
    )


def test_the_methods_give_a_shared_limit_once_and_no_patterns():
    program = {"command": "./ga {problem} {length} {size}", "success": "YES", "failure": "NO"}
    problems = [{"problem": name, "length": 10} for name in ("trap", "onemax")]
    study = {"max_evaluations": 5000, "gas": [program | {"name": "Mine"}, {"ga": "sga"}]}
    words = setting_paragraph(read_study(study | {"problems": problems}).cells, seed=1)
    assert "run as ./ga trap {length} {size} and as ./ga onemax {length} {size}." in words
    assert "within 5,000 evaluations" in words and not re.search("max_evaluations|YES", words)


def test_pairs_say_which_cost_they_compare_where_that_differs():
    def costing(factor):
        return lambda size, seed, length: tuned(size or 11, seed, length, factor, "a")

    study = study_of([10], a=costing(1), b=costing(8), c=costing(64))
    study["gas"][2]["size"] = "none"
    study["gas"] += study_of([10], d=costing(512))["gas"]
    result = compare(study, **QUICK)
    assert "c beats d (two sized GAs are compared on their successful runs)." in result.verdict
    tables = tables_of(result)
    column = tables["pairs"].headings.index("cost")
    for row in tables["pairs"].rows:
        assert row[column] == ("expected" if "c" in row else "mean")
    assert "Two sized GAs are compared on their successful runs" in tables["costs"].caption
    assert "expected evaluations" in tables["ranking"].headings


def test_a_study_that_compares_nothing_says_why_and_claims_no_verdict():
    study = study_of(
        [10],
        mute=lambda size, seed, length: random.Random(seed).random() < size / 30,
        lost=lambda size, seed, length: (False, random.Random(seed).randrange(1, 999)),
    )
    study["gas"][1]["size"] = "none"
    result = compare(study, **QUICK)
    assert "No run succeeded for lost on toy 10." in result.verdict
    assert "a GA must report its evaluations" in result.verdict
    assert "stopped at its verdict" not in result.verdict
