"""Compiling one GA's kernel, with a cache on disk where there is room for one."""

import hashlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

import numba
import numpy as np

from popsizer.gas import GAS
from popsizer.gas.landscape import Landscape, lay_out
from popsizer.gas.machine import OPTIONS
from popsizer.gas.state import RUN
from popsizer.problems import onemax

Kernel = Callable[[Landscape, Any, int], None]

_kernels: dict[str, Kernel] = {}
_compiling = Lock()


def load_kernel(ga: str) -> Kernel:
    """A GA's `evolve` as machine code. It does not check the types of its arguments."""
    with _compiling:
        if ga not in _kernels:
            _kernels[ga] = _compile(import_module(GAS[ga].location).evolve)
        return _kernels[ga]


def _compile(evolve: Any) -> Kernel:
    # numba misses an edit to a step in another file, but it names its cache after the function.
    evolve.__qualname__ = f"{evolve.__name__}_{_source_digest()}"
    examples = lay_out(onemax.build(1), np.arange(1)), np.zeros(1, RUN), 1
    signature = tuple(map(numba.typeof, examples))
    kernel: Kernel
    try:
        kernel = numba.njit(evolve, nogil=True, cache=True, **OPTIONS).compile(signature)
    except Exception:  # the cache is read-only, full or damaged; any other error comes again
        kernel = numba.njit(evolve, nogil=True, **OPTIONS).compile(signature)
    return kernel


def _source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]
