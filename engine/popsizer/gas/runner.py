"""Runs of one GA on one problem: the Python side of a kernel."""

import math
from functools import partial
from importlib import import_module
from typing import Any

import numpy as np

from popsizer.errors import Interrupted, RunError, UsageError
from popsizer.gas.compiler import KernelResult, load_kernel
from popsizer.gas.landscape import lay_out
from popsizer.gas.memory import holding, memory_for_runs, shortfall
from popsizer.gas.params import CROSSOVERS, read_params
from popsizer.gas.state import RUN, Ending
from popsizer.job.gas import GAS
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.problems.terms import TOLERANCE, Problem

NO_LIMIT = -1
SHUFFLE_SEED = 2018
LARGEST_SIZE = 10**7  # a loop over this many members is short enough not to look for a stop
LITTLE_MEMORY = 10**7  # bytes; runs that need no more are not kept account of


class NoFitness(Exception):
    """The user's function gave the kernel NaN."""


class GaRunner:
    """`stop_flag` is one byte. Setting it ends every run, now and later."""

    def __init__(self, spec: SubjectSpec, problem: Problem, stop_flag: bytearray) -> None:
        entry = GAS[str(spec.ga)]
        ga = import_module(entry.location)
        self._name = f"{entry.title} on {problem.length:,} bits"
        self._bytes_needed = partial(
            ga.bytes_needed, length=problem.length, terms=len(problem.origins)
        )
        if self._bytes_needed(1) > memory_for_runs():
            raise UsageError(f"{self._name} {shortfall(self._bytes_needed(1))}.", "length")
        self._small_sizes: set[int] = set()

        self.positions = np.arange(problem.length)
        if spec.shuffle:
            # numpy never changes this generator's stream, so sessions can carry on.
            np.random.RandomState(SHUFFLE_SEED).shuffle(self.positions)
        self._landscape = lay_out(problem, self.positions)
        self._scale = -problem.scale if spec.minimize else problem.scale
        self._stop_flag = stop_flag
        self._start = np.zeros(1, RUN)
        self._start["best"] = -np.inf
        self._start["goal"] = problem.optimum * self._scale - TOLERANCE * problem.scale
        self._start["max_evaluations"] = spec.max_evaluations or NO_LIMIT
        params = read_params(spec, problem.length)
        self._start["max_generations"] = params.max_generations or ga.MAX_GENERATIONS or NO_LIMIT
        self._start["tournament"] = params.tournament
        self._start["crossover"] = CROSSOVERS.index(params.crossover)
        self._start["mutation"] = params.mutation
        self._start["stop_flag"] = np.frombuffer(stop_flag, np.uint8).ctypes.data
        self._kernel = load_kernel(str(spec.ga), stop_flag)

    def run(self, size: int, seed: int, function: int = 0) -> Outcome:
        """`function` is the address of a fitness function to use in place of the terms."""
        arguments = self._landscape, self._start, size, seed, function
        if size in self._small_sizes:
            ending, evaluations, generations, best = self._kernel(*arguments)
        else:
            ending, evaluations, generations, best = self._run_within_memory(size, arguments)
        if ending == Ending.STOPPED:
            raise Interrupted
        if ending == Ending.NO_FITNESS:
            raise NoFitness
        fitness = best / self._scale if math.isfinite(best) else None
        return Outcome(ending == Ending.OPTIMUM, evaluations, generations, fitness)

    def _run_within_memory(self, size: int, arguments: tuple[Any, ...]) -> KernelResult:
        needed, named = self._bytes_needed(size), f"{self._name} at size {size:,}"
        if needed > memory_for_runs():
            raise RunError(f"{named} {shortfall(needed)}.")
        if not 1 <= size <= LARGEST_SIZE:
            raise RunError(f"A built-in GA takes sizes from 1 to {LARGEST_SIZE:,}, not {size:,}.")
        if needed <= LITTLE_MEMORY:
            self._small_sizes.add(size)
        try:
            with holding(needed, self._stop_flag):
                return self._kernel(*arguments)
        except MemoryError:
            raise RunError(f"{named} was refused {needed / 1e9:,.1f} GB of memory.") from None
