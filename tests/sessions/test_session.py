import random
import shutil
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import popsizer
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.job.methods import METHODS
from popsizer.session.listing import describe
from popsizer.session.session import Session
from popsizer.session.timeline import Timeline
from popsizer_sessions import framing
from popsizer_sessions.reader import LogReader

CURVE = {"curve": "logistic:3.8,23.67", "max_size": 200, "tolerance": 5, "seed": 3}


def stepped(job, steps, path=None):
    with Driver(Session(job, path)) as driver:
        for _ in range(steps):
            driver.step()
    return driver.session


@pytest.mark.parametrize("method", METHODS)
def test_resuming_from_any_cut_gives_the_uninterrupted_session(method, tmp_path):
    whole = tmp_path / "whole"
    expected = popsizer.size(method=method, session=whole, **CURVE)
    data, header_end = whole.read_bytes(), LogReader(whole).end
    for length in random.Random(method).sample(range(header_end, len(data)), 5):
        cut = tmp_path / f"cut-{length}"
        cut.write_bytes(data[:length])
        resumed = popsizer.resume(cut)
        assert replace(resumed, session=str(whole), unused_runs=expected.unused_runs) == expected
        assert popsizer.export(cut) == popsizer.export(whole)


@pytest.mark.parametrize("method", METHODS)
def test_a_raised_budget_gives_the_runs_of_one_that_had_it_all_along(method, tmp_path):
    short = popsizer.size(method=method, max_runs=20, session=tmp_path / "short", **CURVE)
    assert (short.status, short.size, short.runs) == ("undecided", None, 20)
    assert "`max_runs`" in short.message
    popsizer.resume(tmp_path / "short", max_runs=50_000)
    popsizer.size(method=method, session=tmp_path / "long", **CURVE)
    assert popsizer.export(tmp_path / "short") == popsizer.export(tmp_path / "long")


def test_another_method_or_tolerance_keeps_the_earlier_runs_and_their_forecasts(tmp_path):
    path = tmp_path / "s"
    popsizer.size(method="garl", session=path, **CURVE)
    for changes, width in (({"method": "certified"}, 10), ({"tolerance": 3}, 6)):
        before = popsizer.export(path)
        result = popsizer.resume(path, **changes)
        assert (result.status, result.method) == ("found", "certified")
        assert result.interval[1] - result.interval[0] <= width
        assert popsizer.export(path)[: len(before)] == before
        assert popsizer.show(path) == result


@pytest.mark.parametrize("change", [{"target": 0.8}, {"delta": 0.1}])
def test_another_target_or_delta_is_a_new_session(change, tmp_path):
    popsizer.size(session=tmp_path / "s", **CURVE)
    before = (tmp_path / "s").read_bytes()
    with pytest.raises(popsizer.UsageError, match="needs a new session"):
        popsizer.resume(tmp_path / "s", **change)
    popsizer.resume(tmp_path / "s")
    assert (tmp_path / "s").read_bytes() == before


def test_the_saved_result_is_what_a_replay_gives(tmp_path):
    popsizer.size(session=tmp_path / "s", **CURVE)
    session = Session.read(tmp_path / "s")
    saved = session.result()
    session.state.saved_result = None
    assert session.result() == saved
    entry = describe(tmp_path / "s")
    assert (entry.state, entry.size, entry.runs) == ("found", saved.size, saved.runs)


@pytest.mark.parametrize("method", METHODS)
def test_any_frame_of_the_timeline_is_the_live_state_at_that_run(method):
    job = Job.from_options(CURVE | {"method": method, "curve": "logistic:9,60", "max_runs": 300})
    live = []
    with Driver(Session(job)) as driver:
        while not live or driver.step():
            sizer = driver.session.replay.sizer
            live.append((sizer.ask(), sizer.interval(), sizer.estimate(), sizer.method.gauges()))
    timeline = Timeline(driver.session.state.history)
    for run in random.Random(1).choices(range(len(live)), k=40):
        frame = timeline.frame(run)
        assert (frame.next_size, frame.interval, frame.estimate, frame.gauges) == live[run]
        assert sum(bar.runs for bar in frame.bars) == run
        assert timeline.trace(run)[-1].run == run


def test_a_fork_leaves_the_original_and_has_no_guarantee_if_rewound(tmp_path):
    original = stepped(Job.from_options(CURVE | {"method": "garl"}), 50, tmp_path / "s")
    before = (tmp_path / "s").read_bytes()
    with Driver(original.fork(20, alpha=0)) as driver:
        driver.run()
    fork = Session.read(driver.session.path)
    assert fork.runs[:20] == original.runs[:20]
    assert fork.job.goal.alpha == 0
    assert not fork.result().guaranteed
    assert original.fork(50, method="certified").result().guaranteed
    assert (tmp_path / "s").read_bytes() == before


def test_manual_outcomes_can_be_undone_across_a_reload(tmp_path):
    with Driver(Session(Job.from_options({"manual": True}), tmp_path / "s")) as driver:
        driver.enter(popsizer.Outcome(False))
        asked = driver.session.plan.ask()
        driver.enter(popsizer.Outcome(True))
        driver.undo()
    reloaded = Session.read(tmp_path / "s")
    assert [run.success for run in reloaded.runs] == [False]
    assert reloaded.plan.ask() == asked


def test_code_named_by_a_session_from_elsewhere_needs_approval(tmp_path, home):
    job = Job.from_options({"command": "echo {size} {seed}", "success": ".", "failure": "no"})
    stepped(job, 1, tmp_path / "s")
    assert not Session.read(tmp_path / "s").needs_approval
    shutil.rmtree(home)
    foreign = Session.read(tmp_path / "s")
    assert foreign.needs_approval
    assert foreign.fork(1).needs_approval
    foreign.approve()
    assert not Session.read(tmp_path / "s").needs_approval


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-5, 2**40) | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


def places(value):
    """Every (container, key) inside a record."""
    if isinstance(value, list | dict):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_a_wrong_value_with_a_good_checksum_is_never_a_traceback(cli, tmp_path, data):
    good, bad, runs = tmp_path / "good", tmp_path / "bad", tmp_path / "runs.csv"
    if not good.exists():
        runs.write_text("size,seed,success\n20,1,0\n30,,1\n")
        popsizer.import_runs(runs, session=good, max_runs=2, **CURVE)
        popsizer.plan(good, 1)
        popsizer.resume(good)
    header, *records = framing.intact_records(good.read_bytes())
    choices = [place for record in (header, *records) for place in places(record)]
    container, key = data.draw(st.sampled_from(choices))
    container[key] = data.draw(VALUES)
    content, link = framing.SIGNATURE + framing.encode(header), framing.FIRST_LINK
    for record in records:
        frames, link = framing.linked_frames(record, link)
        content += frames
    bad.write_bytes(content)
    assert describe(bad).session == str(bad)
    for command in (("show", bad), ("export", bad), ("import", runs, "--session", bad)):
        printed = cli(*command)
        assert printed.status == 0 or printed.err.startswith("popsizer: ")


def test_a_doubt_takes_the_guarantee_away_until_it_is_settled():
    session = stepped(Job.from_options(CURVE), 60)
    proven = session.result()
    session.set_property("doubt", "The GA may ignore its seed.")
    doubted = session.result()
    assert doubted == replace(
        proven, guaranteed=False, notes=(*proven.notes, "The GA may ignore its seed.")
    )
    session.set_property("doubt", None)
    assert proven.guaranteed and session.result() == proven


@pytest.mark.parametrize("others_runs", [0, 3])
def test_a_closed_session_is_reopened_with_what_others_have_added(tmp_path, others_runs):
    job, path = Job.from_options(CURVE), tmp_path / "s"
    session = first = stepped(job, 5, path)
    for _ in range(2):
        with Driver(Session.read(path)) as other:
            for _ in range(others_runs):
                other.step()
        with Driver(session := session.reopened()) as driver:
            driver.step()
    assert (session is first) == (not others_runs)
    expected = [run[:3] for run in stepped(job, 7 + 2 * others_runs).runs]
    assert (
        [run[:3] for run in session.runs]
        == [run[:3] for run in Session.read(path).runs]
        == expected
    )
