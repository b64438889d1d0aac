import errno
import os
import random
import subprocess
import sys
import threading
from bisect import bisect_right
from itertools import accumulate

import msgpack
import pytest

from log_kit import frames_of
from popsizer_sessions import catalogue, framing, lock
from popsizer_sessions.errors import SessionBusy, SessionError
from popsizer_sessions.reader import LogReader
from popsizer_sessions.writer import LogWriter

RECORDS = [["run", number, number / 7, None, "é"] for number in range(12)]


def ignore():
    pass


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log"
    LogWriter.create(path, ignore, {"name": "test"}, RECORDS).close()
    return path


def read(path):
    return list(LogReader(path).new_records())


def reopened(path, on_stop=ignore):
    writer, reader = LogWriter(path, on_stop), LogReader(path)
    list(reader.new_records())
    writer.continue_after(reader)
    return writer


def test_a_plain_msgpack_reader_can_read_it(log):
    with log.open("rb") as file:
        signature, *frames = msgpack.Unpacker(file)
    assert signature == "popsizer session"
    header, *records = [msgpack.unpackb(payload) for _, payload in frames]
    assert header == ["header", {"format": 2, "name": "test"}]
    links = [0, *(checksum for checksum, _ in frames[1:])]
    assert records == [[link, *record] for link, record in zip(links, RECORDS, strict=False)]


def test_cut_at_every_byte_it_gives_the_whole_records_before_the_cut(log):
    whole, header_end = log.read_bytes(), LogReader(log).end
    ends = list(accumulate(map(len, frames_of(whole)), initial=len(framing.SIGNATURE)))[2:]
    for length in range(len(whole)):
        log.write_bytes(whole[:length])
        if length < header_end:
            with pytest.raises(SessionError):
                read(log)
        else:
            assert read(log) == RECORDS[: bisect_right(ends, length)]


def test_no_flipped_bit_is_misread(log):
    whole = log.read_bytes()
    last_record = len(whole) - len(frames_of(whole)[-1])
    draws = random.Random(1)
    for place in range(len(whole)):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << draws.randrange(8)
        log.write_bytes(flipped)
        if place >= last_record:
            assert read(log) == RECORDS[:-1]
        else:
            with pytest.raises(SessionError, match=r"damaged|not a popsizer session"):
                read(log)
        assert log.read_bytes() == flipped


@pytest.mark.parametrize("tail", [framing.encode(["run", 1])[:-2], bytes(4096), b"junk"])
def test_a_torn_tail_is_set_aside_before_appending(log, tail):
    log.write_bytes(log.read_bytes() + tail)
    reader = LogReader(log)
    assert list(reader.new_records()) == RECORDS
    writer = LogWriter(log, ignore)
    writer.continue_after(reader)
    writer.append(["more"])
    writer.close()
    assert read(log) == [*RECORDS, ["more"]]
    assert log.with_name("log.torn").read_bytes() == tail


def test_a_reader_follows_a_record_written_in_two_parts(log):
    reader = LogReader(log)
    list(reader.new_records())
    frame, _ = framing.linked_frames(["late"], reader.checksum)
    seen = []
    for part in (frame[:7], frame[7:]):
        with log.open("ab") as file:
            file.write(part)
        seen.append(list(reader.new_records()))
    assert seen == [[], [["late"]]]


def test_the_newest_record_of_a_kind_is_found_from_the_end(tmp_path):
    records = [["mark", 1], ["mark", 2], *RECORDS * 300]
    LogWriter.create(tmp_path / "log", ignore, {}, records).close()
    assert LogReader(tmp_path / "log").newest("mark") == ["mark", 2]
    assert LogReader(tmp_path / "log").newest("absent") is None


def test_foreign_files_and_newer_formats_are_named(tmp_path):
    path = tmp_path / "log"
    for content in (b"", b"size,rate\n", msgpack.packb({"a": 1})):
        path.write_bytes(content)
        with pytest.raises(SessionError, match="not a popsizer session"):
            LogReader(path)
    path.write_bytes(framing.SIGNATURE + framing.encode(["header", {"format": 99}]))
    with pytest.raises(SessionError, match=r"format 99.*newer"):
        LogReader(path)
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SessionError, match="not a file"):
        LogReader(tmp_path / "pipe")


def test_an_existing_file_is_never_overwritten(log):
    before = log.read_bytes()
    with pytest.raises(SessionError, match="already exists"):
        LogWriter.create(log, ignore, {})
    assert log.read_bytes() == before


def test_one_writer_at_a_time_who_can_be_asked_to_stop(log):
    asked = threading.Event()
    writer = LogWriter(log, lambda: (asked.set(), writer.close()))
    with pytest.raises(SessionBusy):
        LogWriter(log, ignore)
    assert lock.stop_writer(log)
    assert asked.is_set()
    assert not lock.stop_writer(log)
    assert [path.name for path in log.parent.iterdir()] == ["log"]


def test_a_full_disk_loses_no_record(log, monkeypatch):
    writer, real_write, room = reopened(log), os.write, [5]

    def cramped_write(descriptor, data):
        if not room[0]:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        written = real_write(descriptor, data[: room[0]])
        room[0] -= written
        return written

    with monkeypatch.context() as patch:
        patch.setattr(os, "write", cramped_write)
        with pytest.raises(SessionError, match="No space left"):
            writer.append(["first"])
    assert not writer.saved
    assert read(log) == RECORDS
    writer.append(["second"])
    writer.close()
    assert read(log) == [*RECORDS, ["first"], ["second"]]


def test_a_kill_while_a_log_is_created_leaves_its_name_free(tmp_path):
    script = (
        "import os, pathlib, sys; from popsizer_sessions.writer import LogWriter\n"
        "os.rename = lambda *paths: os._exit(9)\n"
        "LogWriter.create(pathlib.Path(sys.argv[1]), print, {}, [['earlier']] * 99)"
    )
    path = tmp_path / "log"
    assert subprocess.run([sys.executable, "-c", script, path]).returncode == 9
    LogWriter.create(path, ignore, {}, RECORDS).close()
    assert (read(path), list(tmp_path.iterdir())) == (RECORDS, [path])


def test_sessions_are_found_by_name_wherever_they_live(log, home):
    inside = catalogue.new_path("sGA · ../../one max")
    assert inside.parent == home
    inside.touch()
    catalogue.register(log)
    assert set(catalogue.paths()) == {inside, log}
    assert [catalogue.find(catalogue.name_of(path)) for path in (inside, log)] == [inside, log]
    log.unlink()
    assert catalogue.paths() == [inside]
    with pytest.raises(SessionError, match="no session"):
        catalogue.find("absent")
