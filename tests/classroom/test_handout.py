import re
from xml.etree import ElementTree

import pytest

import popsizer
from popsizer.classroom import DEMO_JOB
from popsizer.classroom.lessons.lesson import PANELS, find_lesson

JOB = '[job]\ncurve = "logistic:3.8,23.67"\nmethod = "garl"\nmax_size = 200\n'


@pytest.fixture
def handout(cli, tmp_path, monkeypatch):
    """Makes a handout, checks that it stands alone, and returns its root element."""
    monkeypatch.chdir(tmp_path)

    def make(source):
        printed = cli("handout", source)
        assert printed.status == 0, printed.err
        (path,) = tmp_path.glob("*-handout.html")
        assert path.name in printed.out
        root = ElementTree.fromstring(path.read_text())
        for element in root.iter():
            assert element.tag not in ("script", "link", "img")
            assert not {"src", "href"} & set(element.attrib)
            assert not re.search(r"\b(nan|inf)\b|url\(", " ".join(element.attrib.values()))
        return root

    return make


def text(element):
    return " ".join("".join(element.itertext()).split())


def test_a_lesson_has_a_picture_for_each_slide_and_folds_its_answers_away(handout):
    sections = handout("hand-overs").findall(".//section")
    assert len(sections) == len(find_lesson("hand-overs").moments)
    assert all(section.find("figure") is not None for section in sections)
    first_run = next(section for section in sections if "Run 1," in text(section))
    answer = first_run.find("details")
    assert "So 170 takes over" in text(answer)
    first_run.remove(answer)
    assert "Which size is next?" in text(first_run) and "0.88" not in text(first_run)


def test_every_picture_can_be_drawn_and_a_teachers_text_stays_text(handout, tmp_path):
    trick = "</p><script>alert(1)</script> & co"
    shown = [name for name, needs in PANELS.items() if "repeats" not in needs]
    moments = [f'show = "{name}"' for name in shown]
    moments += ['until = "runs >= 150"', *moments, "repeats = 2"]
    tables = "".join(f'[[moments]]\n{each}\ncaption = "{trick}"\n' for each in moments)
    (tmp_path / "mine.toml").write_text(f'title = "{trick}"\n{JOB}{tables}')
    root = handout("mine.toml")
    assert root.find(".//h1").text == root.find(".//section/p").text == trick
    assert len(root.findall(".//figure")) == len(moments) + 1


def test_a_session_gives_its_answer_its_counts_and_its_decisions(handout, tmp_path):
    result = popsizer.size(**DEMO_JOB, seed=1, session=tmp_path / "mine")
    root = handout("mine")
    assert f"population size of {result.size}" in text(root) and "Hand-over" in text(root)
    counts = [tuple(int(cell.text) for cell in row[:3]) for row in root.find(".//tbody")]
    assert counts == list(result.bars)


def test_what_is_no_lesson_or_sizing_is_refused(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lesson = tmp_path / "mine.toml"
    written = (
        '[job]\ncommand = "touch ran {size} {seed}"\n[[moments]]\nuntil = "end"\ncaption = "x"'
    )
    lesson.write_text(written)
    assert "the lesson 'hand-overs'" in cli("handout", "handover").err
    assert "--trust" in cli("handout", lesson).err
    assert "ends in .html" in cli("handout", lesson, "--out", lesson).err
    assert list(tmp_path.iterdir()) == [lesson] and lesson.read_text() == written
