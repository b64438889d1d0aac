"""Runs of one GA on one problem: the Python side of a kernel."""

from importlib import import_module

import numpy as np

from popsizer.errors import Interrupted
from popsizer.gas import GAS
from popsizer.gas.compiler import load_kernel
from popsizer.gas.landscape import lay_out
from popsizer.gas.state import RUN, Ending
from popsizer.job.subject import SubjectSpec
from popsizer.outcome import Outcome
from popsizer.problems.terms import TOLERANCE, Problem

NO_LIMIT = -1


class Runner:
    """`stop_flag` is one byte. Setting it ends every run, now and later."""

    def __init__(self, spec: SubjectSpec, problem: Problem, stop_flag: bytearray) -> None:
        ga = import_module(GAS[str(spec.ga)].location)
        self._kernel = load_kernel(str(spec.ga))
        self._landscape = lay_out(problem, np.arange(problem.length))
        self._scale = problem.scale
        self._stop_flag = np.frombuffer(stop_flag, np.uint8)
        self._start = np.zeros(1, RUN)
        self._start["best"] = -np.inf
        self._start["goal"] = (problem.optimum - TOLERANCE) * problem.scale
        self._start["max_evaluations"] = spec.max_evaluations or NO_LIMIT
        self._start["max_generations"] = spec.max_generations or ga.MAX_GENERATIONS or NO_LIMIT
        self._start["stop_flag"] = self._stop_flag.ctypes.data

    def run(self, size: int, seed: int) -> Outcome:
        run = self._start.copy()
        run["random"] = seed
        self._kernel(self._landscape, run, size)
        ending, evaluations, generations, best = run.item()[:4]
        if ending == Ending.STOPPED:
            raise Interrupted
        return Outcome(ending == Ending.OPTIMUM, evaluations, generations, best / self._scale)
