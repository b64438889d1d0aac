"""The user's fitness function, as an address that a built-in GA's kernel can call.

The function gets a new int64 array of 0s and 1s. (Narrower types overflow in `sum(bits)`.) Kernels
maximise, and take NaN to mean that there is no fitness.
"""

import ctypes
import math
from collections.abc import Callable, Generator
from threading import Lock
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from popsizer.errors import RunError
from popsizer.gas.bits import bit_of, words_for
from popsizer.gas.runner import GaRunner, NoFitness
from popsizer.outcome import Outcome
from popsizer.problems.terms import Integers
from popsizer.subjects.python.loading import describe_exception

CALLBACK = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_void_p)


class FitnessFunction:
    def __init__(self, function: Callable[..., Any], runner: GaRunner, minimize: bool) -> None:
        self._function, self._runner = function, runner
        self._sign = -1.0 if minimize else 1.0
        self._compiled = _compile(function, runner.positions, self._sign)
        # Python code need not be safe in threads, and would gain nothing from them.
        self._one_at_a_time = Lock()

    def run(self, size: int, seed: int) -> Outcome:
        if self._compiled is None:
            return self._run_through_python(size, seed)
        try:
            return self._runner.run(size, seed, self._compiled.address)
        except NoFitness:
            self._run_through_python(size, seed)  # to raise the cause, which compiled code loses
            raise RunError("The fitness function raised an exception or gave NaN.") from None

    def _run_through_python(self, size: int, seed: int) -> Outcome:
        errors: list[BaseException] = []
        answers = self._answer(errors)
        next(answers)
        callback = CALLBACK(answers.send)
        address = ctypes.cast(callback, ctypes.c_void_p).value or 0
        try:
            with self._one_at_a_time:
                return self._runner.run(size, seed, address)
        except NoFitness:
            error = errors[0]
        if isinstance(error, RunError | KeyboardInterrupt):
            raise error
        raise RunError(f"The fitness function raised:\n{describe_exception(error)}") from error

    def _answer(self, errors: list[BaseException]) -> Generator[float, int]:
        """Send it a genome's address to get the fitness.

        ctypes swallows an exception that escapes a callback. Ctrl+C can strike a function before
        its `try`, but a generator resumes inside it.
        """
        positions = self._runner.positions
        fitness, size = 0.0, 8 * words_for(len(positions))
        try:
            while True:
                packed = np.frombuffer(ctypes.string_at((yield fitness), size), np.uint8)
                bits = np.unpackbits(packed, bitorder="little")[positions].astype(np.int64)
                fitness = self._sign * _as_fitness(self._function(bits))
        except GeneratorExit:
            raise
        except BaseException as error:
            errors.append(error)
        yield math.nan


def _as_fitness(value: Any) -> float:
    is_number = hasattr(value, "__float__") and not getattr(value, "ndim", 0)
    if not is_number or isinstance(value, str | bytes) or math.isnan(value):
        raise RunError(f"The fitness function must return one number, not {value!r:.80}.")
    return float(value)


def _compile(function: Callable[..., Any], positions: Integers, sign: float) -> Any:
    """A C function that calls a numba function directly, or None to go through Python."""
    if not is_jitted(function):
        return None
    length = len(positions)

    def fitness(genome: Any) -> float:
        bits = np.empty(length, np.int64)
        for bit in range(length):
            bits[bit] = bit_of(genome[positions[bit] >> 6], positions[bit])
        try:
            return sign * float(function(bits))
        except Exception:
            return math.nan

    try:
        return numba.cfunc("float64(CPointer(uint64))")(fitness)
    except numba.NumbaError:
        return None  # the first call from Python says what is wrong
