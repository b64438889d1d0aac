"""Digests of a Python object: of its source, its helpers' and each value that they can reach."""

import hashlib
import inspect
import marshal
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from numbers import Number
from pathlib import PurePath
from types import FunctionType
from typing import Any

from popsizer.subjects.python.reachable import Reachable, Trail, is_a, is_plain

MOST_NAMES = 500
MOST_NAMED_ITEMS = 20  # of one list or dict; more share the container's digest
LONGEST_PATH = 300


class Definition:
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        digests: dict[Trail, Any] = {}
        whole_at: dict[Trail, Trail] = {}  # the values whose parts get no digests of their own
        whole, texts = hashlib.sha256(), []
        values = Reachable(function)
        for trail, value in values:
            key = whole_at.get(trail[:-1], trail)
            is_large = is_a(value, list, tuple, dict) and len(value) > MOST_NAMED_ITEMS
            if key != trail or is_large or len(digests) >= MOST_NAMES:
                whole_at[trail] = key
            is_own = type(value) is FunctionType and values.is_users(value)
            source = _source(value) if is_own else None
            content = ascii(source).encode() if source else _content(value)
            if content is not None:
                whole.update(ascii((trail, len(content))).encode() + content)
            digest = digests.setdefault(key, hashlib.sha256())
            digest.update(ascii(trail).encode() + (content or _shape(value)))
            if is_own and not source:
                digest.update(value.__code__.co_code + _shape(set(value.__code__.co_consts)))
            if (
                source
                or is_a(value, PurePath)
                or (type(value) is str and value[LONGEST_PATH:] == "")
            ):
                texts.append(source or str(value))
        self.digests = {".".join([name, *k]): each.hexdigest()[:16] for k, each in digests.items()}
        self.text = "\n".join(texts)  # all that could name a file
        self.whole_digest = whole.hexdigest()  # what the first release saved for a plain function


def _source(function: FunctionType) -> str | None:
    with suppress(OSError):  # It may have been typed at a prompt.
        return inspect.getsource(function.__code__)
    return None


def _content(value: Any) -> bytes | None:
    if is_plain(value):
        return marshal.dumps(value, 2)  # Later versions depend on reference counts.
    if is_a(value, Number, Enum, PurePath, range):
        return ascii(value).encode()
    if type(value).__name__ == "ndarray" and not value.dtype.hasobject:
        return ascii(value.shape).encode() + bytes(value.tobytes())
    return ascii(value.__qualname__).encode() if type(value) is FunctionType else None


def _shape(value: Any) -> bytes:
    """What tells apart values that have no content but their parts."""
    if is_a(value, set, frozenset):
        return b"".join(sorted(_content(item) or b"" for item in value))
    if is_a(value, list, tuple, dict):
        return str(len(value)).encode()
    return (value if is_a(value, type) else type(value)).__name__.encode()
