"""Compiling one GA's kernel, with a cache on disk where there is room for one."""

import hashlib
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from threading import Lock, get_ident
from typing import Any

import numba
import numpy as np
from numba.core import event
from numba.core.registry import cpu_target

from popsizer.errors import Interrupted
from popsizer.gas.intrinsics import OPTIONS
from popsizer.gas.landscape import Landscape, lay_out
from popsizer.gas.state import RUN
from popsizer.job.gas import GAS
from popsizer.problems import onemax

KernelResult = tuple[int, int, int, float]  # ending, evaluations, generations, best fitness
Kernel = Callable[[Landscape, Any, int, int, int], KernelResult]

_kernels: dict[str, Kernel] = {}
_compiling = Lock()


class _Abandoned(BaseException):
    """Not an Exception, which numba would take for a type error."""


class _StopListener(event.Listener):  # type: ignore[misc]
    """Ends this thread's compilation between two passes, once the flag is set."""

    def __init__(self, stop_flag: bytearray) -> None:
        self._stop_flag, self._thread = stop_flag, get_ident()

    def on_start(self, _: Any) -> None:
        if self._stop_flag[0] and get_ident() == self._thread:
            raise _Abandoned

    def on_end(self, _: Any) -> None:
        """numba needs both methods."""


def load_kernel(ga: str, stop_flag: bytearray) -> Kernel:
    """One run of a GA, as machine code. It does not check the types of its arguments."""
    with _compiling, event.install_listener("numba:run_pass", _StopListener(stop_flag)):
        if ga not in _kernels:
            try:
                _kernels[ga] = _compile(import_module(GAS[ga].location).evolve)
            except _Abandoned:
                raise Interrupted from None
        return _kernels[ga]


def _compile(evolve: Any) -> Kernel:
    def one_run(
        landscape: Landscape, start: Any, size: int, seed: int, function: int
    ) -> KernelResult:
        runs = start.copy()
        runs[0].random, runs[0].function = seed, function
        evolve(landscape, runs[0], size)
        # Read through views: a record would let the array be freed before its fields are read.
        return runs.ending[0], runs.evaluations[0], runs.generations[0], runs.best[0]

    # numba's cache misses an edit to a step in another file, and can hand one kind of CPU the code
    # of another that shares its home. It names its files after the function, so the name has both.
    one_run.__qualname__ = f"{evolve.__module__}_{_build_digest()}"
    examples = lay_out(onemax.build(1), np.arange(1)), np.zeros(1, RUN), 1, 1, 0
    signature = tuple(map(numba.typeof, examples))
    kernel: Kernel
    try:
        kernel = numba.njit(one_run, nogil=True, cache=True, **OPTIONS).compile(signature)
    except Exception:  # the cache is read-only, full or damaged; any other error comes again
        kernel = numba.njit(one_run, nogil=True, **OPTIONS).compile(signature)
    return kernel


def _build_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    cpu = cpu_target.target_context.codegen().magic_tuple()
    content = b"".join([*map(Path.read_bytes, sources), repr((cpu, numba.__version__)).encode()])
    return hashlib.sha256(content).hexdigest()[:12]
