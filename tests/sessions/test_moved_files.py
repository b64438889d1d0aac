"""A session's file may be renamed, deleted or badly copied, and may lie on a cluster's disk."""

import errno
import fcntl
import os
import shutil
import threading
from pathlib import Path

import pytest

import popsizer
from log_kit import frames_of
from popsizer.driver.driver import Driver
from popsizer.job import Job
from popsizer.session.session import Session
from popsizer_sessions import catalogue, framing, lock
from popsizer_sessions.errors import SessionError
from popsizer_sessions.reader import LogReader
from popsizer_sessions.writer import LogWriter

CURVE = {"curve": "logistic:3.8,23.67", "seed": 3}
FORMAT_1 = Path(__file__).with_name("samples") / "format-1-sizing.popsizer"


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(lock, "POLL_SECONDS", 0.02)


@pytest.fixture
def driver(tmp_path):
    (tmp_path / "work").mkdir()
    with Driver(Session(Job.from_options(CURVE), tmp_path / "work/s.popsizer")) as driver:
        driver.on_stop = driver.close
        for _ in range(10):
            driver.step()
        yield driver


def replace_with_other(path):
    path.with_name("other").write_text("notes")
    path.with_name("other").rename(path)


MISHAPS = {
    "deleted": Path.unlink,
    "folder deleted": lambda path: shutil.rmtree(path.parent, ignore_errors=True),
    "renamed": lambda path: path.rename(path.with_name("t")),
    "moved": lambda path: path.rename(path.parents[1] / "t"),
    "folder renamed": lambda path: path.parent.rename(path.parents[1] / "other"),
    "deleted on NFS": lambda path: path.rename(path.with_name(".nfs0001")),
    "replaced": replace_with_other,
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_no_run_is_lost_and_stop_is_answered(mishap, driver, cli):
    MISHAPS[mishap](driver.session.path)
    for _ in range(10):
        driver.step()
    driver.session.checkpoint()
    path = driver.session.path
    assert not path.name.startswith(".nfs")
    assert path in catalogue.paths()
    assert cli("stop", path, "--json").json["stopped"]
    assert Session.read(path).runs == driver.session.runs
    assert len(driver.session.runs) == 20


@pytest.mark.parametrize("mishap", ["deleted", "moved"])
def test_stop_by_the_old_name_needs_no_further_run(mishap, driver, cli, monkeypatch):
    monkeypatch.setattr(lock, "POLL_SECONDS", 0.5)
    path = driver.session.path
    lock.stop_requested(path)  # The writer's first poll.
    MISHAPS[mishap](path)
    assert cli("stop", path, "--json").json["stopped"]
    assert len(Session.read(driver.session.path).runs) == 10


def test_a_file_that_another_node_deleted_is_written_again(driver, monkeypatch):
    def stale(descriptor, data):
        raise OSError(errno.ESTALE, os.strerror(errno.ESTALE))

    driver.session.path.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(os, "write", stale)
        driver.step()
    assert len(Session.read(driver.session.path).runs) == 11


def test_stop_is_heard_where_missing_names_are_cached(tmp_path, monkeypatch):
    """As on NFS: a name that the writer once found missing stays missing, until it creates it."""
    missing, stopper, polled = set(), threading.current_thread(), threading.Event()

    def cached(call):
        def look(path, *rest, **keywords):
            if threading.current_thread() is not stopper:
                creates = call is real_open and rest[0] & os.O_CREAT
                if not creates and (path in missing or not real_access(path, os.F_OK)):
                    missing.add(path)
                    path = tmp_path / "absent"
                polled.set()
            return call(path, *rest, **keywords)

        return look

    real_open, real_access = os.open, os.access
    for name in ("open", "access", "stat"):
        monkeypatch.setattr(os, name, cached(getattr(os, name)))
    writer = LogWriter.create(tmp_path / "log", lambda: writer.close(), {})
    assert polled.wait(30)
    assert lock.stop_writer(tmp_path / "log")


@pytest.mark.parametrize("code", lock.NO_LOCKS)
def test_a_file_system_with_no_locks_is_named_and_can_be_read(code, tmp_path, cli, monkeypatch):
    def refuse(descriptor, kind):
        raise OSError(code, os.strerror(code))

    old = shutil.copy(FORMAT_1, tmp_path / "old")
    monkeypatch.setattr(fcntl, "flock", refuse)
    new = ("size", "--curve", CURVE["curve"], "--session", tmp_path / "new")
    for command in (new, ("resume", old, "--tolerance", 2), ("stop", old)):
        printed = cli(*command)
        assert printed.status == 1
        assert "has no file locks" in printed.err
    assert cli("show", old).status == 0
    assert list(tmp_path.iterdir()) == [old]


def faulty_copies(frames):
    last = len(frames)
    for start, stop in [(1, 2), (1, last - 2), (5, 9), (last // 2, last - 2), (last - 3, last - 2)]:
        yield frames[:start] + frames[stop:]
        yield frames[:stop] + frames[start:]
    yield frames + frames[-20:]
    yield frames + frames


@pytest.mark.parametrize("version", [1, 2])
def test_repeated_or_missing_records_are_refused(version, tmp_path):
    good = FORMAT_1 if version == 1 else popsizer.size(session=tmp_path / "s", **CURVE).session
    frames = frames_of(Path(good).read_bytes())
    if version == 1:  # Only runs leave a trace in its seeds and counts.
        frames[1:-2] = [frame for frame in frames[1:-2] if b"\xa3run" in frame[:16]]
    copy = tmp_path / "copy"
    copy.write_bytes(framing.SIGNATURE + b"".join(frames))
    assert Session.read(copy).runs == Session.read(good).runs
    for faulty in faulty_copies(frames):
        copy.write_bytes(framing.SIGNATURE + b"".join(faulty))
        with pytest.raises(SessionError, match="repeated or missing"):
            Session.read(copy)


def test_a_format_1_file_is_upgraded_only_by_a_new_record(tmp_path):
    path = Path(shutil.copy(FORMAT_1, tmp_path))
    follower, session = Session.read(path), Session.read(path)
    before, header_end = path.read_bytes(), LogReader(path).end
    session.claim(print)
    assert path.read_bytes() == before
    session.set_property("colour", ["blue", 1])
    session.close()
    assert LogReader(path).header == LogReader(FORMAT_1).header | {"format": 2}
    assert path.read_bytes()[header_end:].startswith(before[header_end:])
    follower.refresh()
    for reader in (follower, Session.read(path)):
        assert reader.state.properties == {"colour": ["blue", 1]}
        assert reader.state.saved_result == Session.read(FORMAT_1).state.saved_result


def test_a_record_in_parts_counts_only_when_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(framing, "LARGEST_RECORD", 100)
    monkeypatch.setattr(framing, "PART", 50)
    path, records = tmp_path / "log", [["small"], ["large", list(range(200))]]
    LogWriter.create(path, print, {}, records).close()
    whole = path.read_bytes()
    assert len(frames_of(whole)) > 5
    assert list(LogReader(path).new_records()) == records
    for length in range(len(whole) - 300, len(whole), 7):
        path.write_bytes(whole[:length])
        reader = LogReader(path)
        assert list(reader.new_records()) == records[:1]
        writer = LogWriter(path, print)
        writer.continue_after(reader)
        writer.append(["next"])
        writer.close()
        assert list(LogReader(path).new_records()) == [["small"], ["next"]]


def test_a_file_that_was_replaced_since_it_was_read_is_not_written_to(tmp_path):
    session = Session.read(shutil.copy(FORMAT_1, tmp_path / "s"))
    shutil.copy(FORMAT_1.with_name("format-1-manual.popsizer"), tmp_path / "s")
    with pytest.raises(SessionError, match="replaced"):
        session.claim(print)
