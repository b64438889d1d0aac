"""The bytes of a log: a signature, then records in frames, which are msgpack `[crc32, payload]`.

Both numbers in a frame have a fixed width, so intact records can be found again past damage.
That is what tells a torn tail, with nothing after it, from damage in the middle.

From format 2 on, each payload after the header starts with a link: the checksum of the frame before
it. A record that is intact but repeated, missing or out of order breaks that chain.

A record too large for one frame is cut into parts, and counts only once its last part is there.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any, cast
from zlib import crc32

import msgpack

Record = list[Any]  # its kind, then its fields

SIGNATURE: bytes = msgpack.packb("popsizer session")
FORMAT_VERSION = 2
LARGEST_RECORD = 2**24 - 1
PART = 2**23  # bytes
LARGEST_FILE = 2_000_000_000
FIRST_LINK = 0  # not the header's checksum, which changes when a log is upgraded

_HEAD = struct.Struct(">2sIcI")
_PAIR_OF_UINT32, _BIN32 = b"\x92\xce", b"\xc6"
_FRAME_START = re.compile(rb"(?=\x92\xce....\xc6\x00)", re.DOTALL)


def _pack(fields: Record) -> bytes:
    # Paths that are not UTF-8 reach Python as lone surrogates, and must survive the round trip.
    return cast(bytes, msgpack.packb(fields, unicode_errors="surrogateescape"))


def unpack(payload: bytes) -> Any:
    return msgpack.unpackb(payload, unicode_errors="surrogateescape")


def _frame(payload: bytes, checksum: int) -> bytes:
    return _HEAD.pack(_PAIR_OF_UINT32, checksum, _BIN32, len(payload)) + payload


def encode(record: Record) -> bytes:
    """A frame with no link, as for the header, whose format number every release must read."""
    payload = _pack(record)
    return _frame(payload, crc32(payload))


def linked_frames(record: Record, link: int) -> tuple[bytes, int]:
    """A record's bytes, and the link for the record after it."""
    payload = _pack([link, *record])
    if len(payload) <= LARGEST_RECORD:
        checksum = crc32(payload)
        return _frame(payload, checksum), checksum
    frames = []
    for start in range(0, len(payload), PART):
        is_last = start + PART >= len(payload)
        frame, link = linked_frames(["part", payload[start : start + PART], is_last], link)
        frames.append(frame)
    return b"".join(frames), link


def decode(data: bytes, start: int) -> tuple[Record, int | None, int, int] | None:
    """The intact record at `start` with its link, its checksum and its end, or None."""
    try:
        opening, checksum, marker, length = _HEAD.unpack_from(data, start)
        end = start + _HEAD.size + length
        if opening != _PAIR_OF_UINT32 or marker != _BIN32 or end > len(data):
            return None
        payload = data[end - length : end]
        if crc32(payload) != checksum:
            return None
        record = unpack(payload)
    except struct.error, ValueError:
        return None
    if type(record) is not list or not record:
        return None
    link = record.pop(0) if type(record[0]) is int else None
    return (record, link, checksum, end) if record else None


def intact_records(data: bytes, start: int = 0, backwards: bool = False) -> Iterator[Record]:
    """Every intact record from `start` on, whatever lies between them."""
    starts = [match.start() for match in _FRAME_START.finditer(data, start)]
    for offset in reversed(starts) if backwards else starts:
        if found := decode(data, offset):
            yield found[0]
