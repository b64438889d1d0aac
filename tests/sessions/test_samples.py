"""Files that releases wrote, with what those releases read from them. Never regenerate these."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import popsizer
from popsizer.session.session import Session
from popsizer.session.timeline import Timeline
from popsizer_sessions.framing import FORMAT_VERSION

FOLDER = Path(__file__).with_name("samples")
SAMPLES = sorted(FOLDER.glob("*.popsizer"))


def holds(now, then):
    """Later releases may add keys."""
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then, strict=False))
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return now == then


def test_every_format_has_a_sample():
    assert {int(path.name.split("-")[1]) for path in SAMPLES} == set(range(1, FORMAT_VERSION + 1))


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.stem)
def test_a_sample_opens_whole(sample, cli):
    shown = json.loads(sample.with_suffix(".json").read_text())
    assert holds(cli("show", sample, "--json").json, shown)
    exported = cli("export", sample, "--format", "csv").out, sample.with_suffix(".csv").read_text()
    assert holds(*(list(csv.DictReader(text.splitlines())) for text in exported))
    session = Session.read(sample)
    if not session.job.schedule:
        frame = Timeline(session.state.history).frame(shown["runs"])
        assert list(frame.interval) == shown["interval"]
        if shown["method"] != "certified":  # Its answer inside the interval depends on the fit.
            assert (frame.verdict and frame.verdict.size) == shown["size"]


def test_a_sample_can_be_carried_on(tmp_path):
    sample = FOLDER / "format-1-sizing.popsizer"
    copy = shutil.copy(sample, tmp_path)
    low, high = popsizer.resume(copy, tolerance=4, accept_changes=True).interval
    assert high - low <= 8
    earlier = popsizer.export(sample)
    assert popsizer.export(copy)[: len(earlier)] == earlier


def test_a_finished_sample_keeps_its_answer_and_its_bytes(tmp_path):
    for sample in FOLDER.glob("format-*-sizing.popsizer"):
        copy = Path(shutil.copy(sample, tmp_path))
        assert popsizer.resume(copy).interval == popsizer.show(sample).interval
        assert copy.read_bytes() == sample.read_bytes()


def test_the_samples_of_format_2_keep_what_is_new_in_it(tmp_path):
    assert Session.read(FOLDER / "format-2-fork.popsizer").origin.run == 5
    copy = shutil.copy(FOLDER / "format-2-imported.popsizer", tmp_path)
    (tmp_path / "again.csv").write_text("size,successes,runs\n48,20,20\n16,3,10\n")
    runs = Session.read(copy).runs
    assert sum(run.imported for run in runs) == 32
    assert popsizer.import_runs(tmp_path / "again.csv", session=copy).runs == len(runs)
