"""Digests of a Python object: of its source, its helpers' and each value that they can reach."""

import hashlib
import inspect
import marshal
import re
from collections.abc import Callable
from contextlib import suppress
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from types import FunctionType, MethodType
from typing import Any

from popsizer.subjects.base import DOUBTFUL, FOR_THIS_PYTHON
from popsizer.subjects.python.origin import INSTALLED, Origins
from popsizer.subjects.python.reachable import Trail, is_plain, reachable

MOST_NAMES = 500
MOST_NAMED_ITEMS = 20  # of one list or dict; more share the container's digest
LONGEST_PATH = 300
ATTRIBUTE_READ = re.compile(r"\.(\w+)\b(?! *=[^=])")
MUTABLE = ("list", "dict", "ndarray")
# Any part of these may be read.
CONTAINERS = (FunctionType, MethodType, partial, list, tuple, dict, frozendict)


class Definition:
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        origins = Origins(function)
        values = dict(reachable(function, origins))
        own = [v for v in values.values() if type(v) is FunctionType and origins.is_users(v)]
        sources = {each: _source(each) for each in own}
        paths = [str(v) for v in values.values() if is_a(v, str, PurePath)]
        # This is all the text that could name a file.
        self.text = "\n".join([*sources.values(), *(p for p in paths if len(p) <= LONGEST_PATH)])

        digests: dict[Trail, Any] = {}
        shared: dict[Trail, Trail] = {}  # the values whose parts get no digests of their own
        generated: set[Trail] = set()  # the digests that cover code with no file of the user's
        whole = hashlib.sha256()
        for trail, value in values.items():
            key = shared.get(trail[:-1], trail)
            is_large = is_a(value, list, tuple, dict) and len(value) > MOST_NAMED_ITEMS
            if key != trail or is_large or len(digests) >= MOST_NAMES:
                shared[trail] = key
            source = sources.get(value) if type(value) is FunctionType else None
            content = ascii(source).encode() if source else _content(value)
            if content is not None:
                whole.update(ascii((trail, len(content))).encode() + content)
            digest = digests.setdefault(key, hashlib.sha256())
            digest.update(ascii(trail).encode() + (content or _shape(value)))
            is_written = source and not value.__code__.co_filename.startswith(("<", *INSTALLED))
            is_hidden_member = (
                trail and trail[-1].startswith("_") and is_a(values[trail[:-1]], type)
            )
            if not is_written and (source is not None or (is_hidden_member and callable(value))):
                generated.add(key)
            if source == "":
                digest.update(value.__code__.co_code + _shape(set(value.__code__.co_consts)))
        # The first release saved this, but left out values that the code writes or never reads.
        owners = {id(values[trail[:-1]]) for trail in values if trail}
        is_simple = owners <= set(map(id, own)) and not (
            any(type(value).__name__ in MUTABLE for value in values.values())
            or re.search(r"\b(global|nonlocal) ", self.text)
        )
        self.whole_digest = ("" if is_simple else DOUBTFUL) + whole.hexdigest()

        read = {"class", *ATTRIBUTE_READ.findall(self.text)}
        read.update(name for each in own if not sources[each] for name in each.__code__.co_names)
        self.digests: dict[str, str] = {}
        for key, digest in digests.items():
            steps = ((values[key[:end]], key[end]) for end in range(len(key)))
            is_read = all(is_a(owner, *CONTAINERS) or part in read for owner, part in steps)
            mark = "" if is_read or callable(values[key]) else DOUBTFUL
            ending = FOR_THIS_PYTHON if key in generated else ""
            self.digests[".".join([name, *key])] = mark + digest.hexdigest()[:16] + ending


def is_a(value: object, *kinds: type) -> bool:
    """`isinstance` would ask the object, and a proxy may answer anything."""
    return issubclass(type(value), kinds)


def _source(function: FunctionType) -> str:
    with suppress(OSError):  # It may have been typed at a prompt.
        return inspect.getsource(function.__code__)
    return ""


def _content(value: Any) -> bytes | None:
    if is_plain(value):
        return marshal.dumps(value, 2)  # Later versions depend on reference counts.
    if is_a(value, Number, Enum, PurePath, range, sentinel):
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
