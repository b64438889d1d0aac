import re
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from popsizer import PopsizerError, UsageError
from popsizer.classroom.lessons.lesson import read_lesson
from popsizer.classroom.lessons.quantities import QUANTITIES
from popsizer.classroom.lessons.runner import MISSED, LessonRunner
from popsizer.classroom.lessons.syntax import fill_in, parse_caption, parse_condition

JOB = '[job]\ncurve = "logistic:3.8,23.67"\nmethod = "garl"\nmax_size = 200\n'
MOMENT = "[[moments]]\n"


@pytest.fixture
def lesson(tmp_path):
    def write(*moments, job=JOB):
        path = tmp_path / "mine.toml"
        path.write_text(job + "".join(f"{MOMENT}{moment}\n" for moment in moments))
        return path

    return write


def captions(path):
    return [slide.caption for slide in LessonRunner(read_lesson(path), workers=1).slides()]


def test_moments_wait_restart_change_and_recall(lesson):
    path = lesson(
        'until = "runs >= 7"\nname = "early"\ncaption = "{runs} {{x}}"',
        'until = "runs >= 3"\ncaption = "{runs}"',
        'change = { method = "pb" }\nuntil = "runs = 9"\ncaption = "{runs} {focus}"',
        'restart = { max_size = 100 }\ncaption = "{runs} {focus} {early.runs} {answer}"',
        'until = "focus > 1000"\ncaption = "never"',
    )
    assert captions(path) == ["7 {x}", "7", "9 100", "0 90 7 (none)", "never" + MISSED]


def test_a_question_comes_before_its_answer_and_a_missed_moment_asks_none(cli, lesson):
    asking = 'ask = "Which bar after {runs}?"\nchoices = [180, 170]\ncaption = "{next_size}"'
    path = lesson(f'until = "runs >= 1"\n{asking}', f'until = "focus > 1000"\n{asking}')
    printed = " ".join(cli("demo", path).out.split())
    assert "1. Which bar after 1? Choices: 170, 180 Answer: 170 2. (none)" in printed


def test_a_file_in_the_first_releases_form_reads_as_it_did(lesson):
    path = lesson(
        'until = "focus <= 100"\ncaption = "Down to {focus}; n* and p* keep their *stars*."',
        'until = "end"\nname = "narrow"\nshow = "sizes"\ncaption = "{answer} {bar_runs(30)}"',
        'restart = { window = 2 }\nrepeats = 2\nshow = "rate"\ncaption = "{narrow.runs} {repeats}"',
    )
    assert captions(path) == ["Down to 100; n* and p* keep their *stars*.", "35 9", "173 2"]


def test_a_file_saved_on_windows_with_capitals_reads_the_same(lesson):
    path = lesson('until = "runs >= 7"\ncaption = "{bar_runs(180)} of {runs}"')
    clean = captions(path)
    typed = path.read_text().replace("until", "Until").replace("runs", "RUNS").replace("job", "Job")
    path.write_bytes(b"\xef\xbb\xbf" + typed.replace("\n", "\r\n").encode())
    assert captions(path) == clean


@pytest.mark.parametrize(
    ("moment", "message"),
    [
        ('until = "end"', "needs a caption"),
        ("caption = 3", "must be text"),
        ('captoin = "x"', "Did you mean 'caption'"),
        ('caption = "{rnus}"', "Did you mean 'runs'"),
        ('caption = "{runs(3)}"', "takes no size"),
        ('caption = "{runs.__class__}"', "is not a figure"),
        ('caption = "{runs:>999999999}"', "is not a figure"),
        ('caption = "a { b"', "lone {"),
        ('caption = "{later.runs}"', "No earlier moment"),
        ('caption = "{wrong}"', "needs a moment with repeats"),
        ('caption = "{expected_size}"', "needs the method bisection"),
        ('caption = "x"\nuntil = "soon"', "milestone, end or a comparison"),
        ('caption = "x"\nuntil = "wilson > 1"', "cannot wait"),
        ('caption = "x"\nshow = "pie"', "must be one of rate"),
        ('caption = "x"\nrepeats = 1e9', "1 to 100,000"),
        ('caption = "x"\nrestart = 1', "must be a table"),
        ('caption = "x"\nrestart = { alpha = 2 }', "alpha must be"),
        ('caption = "x"\nrestart = { manual = true }', "manual outcomes"),
        ('caption = "x"\nrestart = { command = "x {size}" }\nrepeats = 5', "with a curve"),
        ('caption = "x"\nrestart = { curve = "logistic:0,1" }', "curve must be"),
        ('caption = "x"\nchoices = [1, 2]', "needs a question"),
        ('caption = "x"\nask = "?"\nchoices = [1, 1]', "2 to 4 different sizes"),
        ('caption = "x"\nask = "?"\nchoices = [[1], true]', "2 to 4 different sizes"),
        ('caption = "x"\nask = "Is it {next_size}?"', "give the answer away"),
        ('caption = "x"\nask = "{bar_runs} so far?"', "as in bar_runs(30)"),
        ('caption = "x"\ndefines = ["bar"]', "does not have that word"),
        ('caption = "x"\ndefines = [1]', "must list words"),
        ('caption = "x"\nshow = "costs"', "needs a moment with repeats"),
        ('caption = "x"\nchange = { target = 0.5 }', "needs a new session"),
    ],
)
def test_a_mistake_is_named_with_its_moment(cli, lesson, moment, message):
    printed = cli("demo", lesson('caption = "fine"', moment))
    assert printed.status == 2 and printed.out == ""
    assert "mine.toml, moment 2: " in printed.err and message in printed.err


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs 1 to 200"),
        ("title = ", "not valid TOML"),
        ("x = " + "[" * 5000, "nested far too deeply"),
        ("#" * 1_000_001, "larger than the limit"),
        (MOMENT + 'caption = "x"', "needs a [job]"),
    ],
    ids=range(5),
)
def test_a_file_that_is_no_lesson_is_refused(cli, lesson, content, message):
    printed = cli("demo", lesson(job=content))
    assert printed.status in (1, 2) and message in printed.err


def test_code_in_a_lesson_runs_only_once_it_is_trusted(cli, lesson, tmp_path, home):
    (tmp_path / "ga.py").write_text("open('ran', 'w')\nprint('{\"success\": true}')")
    command = f"'{sys.executable} ga.py {{size}} {{seed}}'"
    path = lesson(
        'caption = "harmless"',
        f'restart = {{ command = {command} }}\nuntil = "runs >= 1"\ncaption = "{{runs}} run"',
    )
    refused = cli("demo", path)
    assert refused.status == 1 and "ga.py" in refused.err and "--trust" in refused.err
    with pytest.raises(PopsizerError, match="would run"):
        LessonRunner(read_lesson(path))
    assert not (tmp_path / "ran").exists()
    assert "2. 1 run" in cli("demo", path, "--trust").out and (tmp_path / "ran").exists()
    assert list(home.iterdir()) == []


def test_a_curve_is_found_beside_the_lesson_and_text_stays_text(cli, lesson, tmp_path):
    (tmp_path / "curve.csv").write_text("size,rate\n0,0\n100,1\n")
    path = lesson(r'caption = "[b]\u001b[2J {true_size}"', job='[job]\ncurve = "curve.csv"\n')
    assert "1. [b]?[2J 90" in cli("demo", path).out


def test_demo_lists_the_lessons_and_suggests_one(cli):
    assert "hand-overs" in cli("demo").out
    assert "Did you mean 'hand-overs'" in cli("demo", "handover").err


@given(st.text(alphabet="{}runs.()0 <=e_\x1b", max_size=20))
def test_any_text_is_understood_or_refused(text):
    for parse in (parse_condition, parse_caption):
        try:
            parse(text)
        except UsageError as error:
            assert "\x1b" not in str(error)
    escaped = text.replace("{", "{{").replace("}", "}}")
    shown = "".join(piece for piece, _ in fill_in(parse_caption(escaped), {}))
    assert shown == " ".join(text.replace("\x1b", "?").split())


def test_the_manual_names_every_figure_and_its_example_plays(lesson):
    manual = (Path(__file__).parents[2] / "docs" / "classroom.md").read_text()
    assert [
        name for name in QUANTITIES if f"`{name.removesuffix('_coverage')}`" not in manual
    ] == []
    example = re.search(r"```toml\n(.*?)```", manual, re.DOTALL)[1]
    assert not any(MISSED in text or "(none)" in text for text in captions(lesson(job=example)))
