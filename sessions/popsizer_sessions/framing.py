"""The bytes of a log: a signature, then records as msgpack `[crc32, payload]` pairs.

Both numbers in a frame have a fixed width, so intact records can be found again past damage.
That is what tells a torn tail, with nothing after it, from damage in the middle.
"""

import re
import struct
from collections.abc import Iterator
from typing import Any
from zlib import crc32

import msgpack

Record = list[Any]  # its kind, then its fields

SIGNATURE: bytes = msgpack.packb("popsizer session")
FORMAT_VERSION = 1
LARGEST_RECORD = 2**24 - 1

_HEAD = struct.Struct(">2sIcI")
_PAIR_OF_UINT32, _BIN32 = b"\x92\xce", b"\xc6"
_FRAME_START = re.compile(rb"(?=\x92\xce....\xc6\x00)", re.DOTALL)


def encode(record: Record) -> bytes:
    # Paths that are not UTF-8 reach Python as lone surrogates, and must survive the round trip.
    payload: bytes = msgpack.packb(record, unicode_errors="surrogateescape")
    return _HEAD.pack(_PAIR_OF_UINT32, crc32(payload), _BIN32, len(payload)) + payload


def decode(data: bytes, start: int) -> tuple[Record, int] | None:
    """The intact record at `start` and the offset of its end, or None."""
    try:
        opening, checksum, marker, length = _HEAD.unpack_from(data, start)
        end = start + _HEAD.size + length
        if opening != _PAIR_OF_UINT32 or marker != _BIN32 or end > len(data):
            return None
        payload = data[end - length : end]
        if crc32(payload) != checksum:
            return None
        record = msgpack.unpackb(payload, unicode_errors="surrogateescape")
    except (struct.error, ValueError):
        return None
    return (record, end) if type(record) is list and record else None


def intact_records(data: bytes, start: int = 0, backwards: bool = False) -> Iterator[Record]:
    """Every intact record from `start` on, whatever lies between them."""
    starts = [match.start() for match in _FRAME_START.finditer(data, start)]
    for offset in reversed(starts) if backwards else starts:
        if found := decode(data, offset):
            yield found[0]
