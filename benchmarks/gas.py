"""The built-in GAs beside their peers: CPU time for a run, on one core, warm.

Needs the `peers` extra. The DSMGA-II authors' compiled program is given as a path, and runs from
its own folder, where it keeps the instances that both sides then read.
"""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from popsizer.job.gas import GAS
from popsizer.job.subject import SubjectSpec
from popsizer.subjects.builtin import BuiltinSubject

Batch = Callable[[range], int]  # does a run for each seed, and returns how many succeeded

ROUNDS = 5
SECONDS_A_ROUND = 0.25
GENERATION_CAP = 20
LTGA_SIZES = {25: 55, 50: 65, 100: 95, 200: 115}
DSMGA2_SIZES = {25: 64, 50: 74, 100: 84, 200: 94}  # even, as the authors' program rounds down
# Problem, the authors' number for it, length and size.
INSTANCE_CASES = [("nk", 4, 50, 24), ("spin-glass", 5, 36, 6), ("maxsat", 6, 50, 30)]


def cpu_seconds() -> float:
    """Of this process and its finished children."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


class Timing:
    """Rounds of runs, each with new seeds."""

    def __init__(self, batch: Batch) -> None:
        self.batch, self.seconds, self.successes, self.runs = batch, 0.0, 0, 0
        batch(range(1, 2))
        self.runs_a_round = 1
        while (spent := self._time(range(1, self.runs_a_round + 1))[0]) < SECONDS_A_ROUND / 4:
            self.runs_a_round *= 3
        self.runs_a_round = max(1, round(self.runs_a_round * SECONDS_A_ROUND / spent))

    def _time(self, seeds: range) -> tuple[float, int]:
        start = cpu_seconds()
        successes = self.batch(seeds)
        return cpu_seconds() - start, successes

    def add_round(self) -> None:
        seconds, successes = self._time(range(self.runs + 1, self.runs + 1 + self.runs_a_round))
        self.seconds += seconds
        self.successes += successes
        self.runs += self.runs_a_round

    @property
    def ms(self) -> float:
        return 1000 * self.seconds / self.runs

    def __str__(self) -> str:
        return f"{self.ms:.3g} ms ({self.successes}/{self.runs} succeed)"


def race(case: str, target: float, ours: Batch, peers: dict[str, Batch]) -> None:
    """The sides take turns, so that a busy spell of the machine slows each alike."""
    own, others = Timing(ours), {name: Timing(batch) for name, batch in peers.items()}
    for _ in range(ROUNDS):
        for timing in (own, *others.values()):
            timing.add_round()
    ratio = min(timing.ms for timing in others.values()) / own.ms
    shown = "; ".join(f"{name} {timing}" for name, timing in others.items())
    verdict = "" if ratio >= target else " MISSED"
    print(f"{case}: {ratio:.1f}× (target {target}×){verdict}. popsizer {own}; {shown}", flush=True)


def prepared(**options: Any) -> BuiltinSubject:
    subject = BuiltinSubject(SubjectSpec.from_options(options))
    subject.prepare()
    return subject


def built_in(size: int, **options: Any) -> Batch:
    subject = prepared(**options)
    return lambda seeds: sum(subject.run(size, seed).success for seed in seeds)


def each_seed(run: Callable[[int, int, int], bool], length: int, size: int) -> Batch:
    return lambda seeds: sum(run(length, size, seed) for seed in seeds)


def deap_sga(length: int, size: int, seed: int) -> bool:
    """Individuals are copied as lists: DEAP's default deepcopy is several times slower."""
    from deap import tools

    random.seed(seed)
    population = [[random.getrandbits(1) for _ in range(length)] for _ in range(size)]
    for _ in range(101):
        fitness = list(map(sum, population))
        if max(fitness) == length:
            return True
        if population.count(population[0]) == size:
            break
        entrants = random.sample(range(size), size) + random.sample(range(size), size)
        pairs = zip(entrants[::2], entrants[1::2], strict=True)
        population = [population[max(pair, key=fitness.__getitem__)][:] for pair in pairs]
        for first, second in zip(population[::2], population[1::2], strict=False):
            tools.cxUniform(first, second, 0.5)
    return False


def pymoo_sga(length: int, size: int, seed: int) -> bool:
    from pymoo.algorithms.soo.nonconvex.ga import GA
    from pymoo.core.mutation import Mutation
    from pymoo.core.problem import Problem
    from pymoo.core.survival import Survival
    from pymoo.operators.crossover.ux import UniformCrossover
    from pymoo.operators.sampling.rnd import BinaryRandomSampling

    class OneMax(Problem):
        def _evaluate(self, genomes: Any, out: Any, *args: Any, **kwargs: Any) -> None:
            out["F"] = -genomes.sum(axis=1)

    class ChildrenOnly(Survival):
        def _do(self, problem: Any, merged: Any, *args: Any, **kwargs: Any) -> Any:
            return merged[-size:]

    ga = GA(
        pop_size=size,
        sampling=BinaryRandomSampling(),
        crossover=UniformCrossover(prob=1.0),
        mutation=Mutation(prob=0.0),
        survival=ChildrenOnly(),
        eliminate_duplicates=False,
    )
    ga.setup(OneMax(n_var=length, xl=0, xu=1, vtype=bool), termination=("n_gen", 101), seed=seed)
    while ga.has_next():
        ga.next()
        genomes = ga.pop.get("X")
        if genomes.all(axis=1).any():
            return True
        if (genomes == genomes[0]).all():
            break
    return False


def gomea_ltga(length: int, size: int, seed: int) -> bool:
    """With gomea's black-box trap, which is the faster of its two."""
    import gomea

    trap, tree = gomea.fitness.DeceptiveTrapFunctionBBO(length, 5), gomea.linkage.LinkageTree()
    result = gomea.DiscreteGOMEA(
        fitness=trap,
        linkage_model=tree,
        max_number_of_populations=1,
        base_population_size=size,
        random_seed=seed,
    ).run()
    return bool(result["best_obj_val"][-1] == length)


def ask_authors(program: Path, length: int, size: int, problem: int, cap: int, seeds: range) -> str:
    command = (program, length, size, problem, cap, -1, len(seeds), 0, seeds.start)
    return subprocess.check_output(list(map(str, command)), cwd=program.parent, text=True)


def race_dsmga2(program: Path) -> None:
    def authors(*case: int) -> dict[str, Batch]:
        ask = partial(ask_authors, program, *case)
        return {"C++": lambda seeds: len(seeds) - int(ask(seeds).split()[-1])}

    for length, size in DSMGA2_SIZES.items():
        ours = built_in(
            size, ga="dsmga2", problem="trap", length=length, max_generations=GENERATION_CAP
        )
        peer = authors(length, size, 1, GENERATION_CAP)
        race(f"DSMGA-II, trap {length}", 10 if length == 200 else 3, ours, peer)
    for problem, number, length, size in INSTANCE_CASES:
        loading = ask_authors(program, length, size, number, 1, range(1, 2)).splitlines()[0]
        instance = program.parent / loading.removeprefix("Loading: ")
        ours = built_in(size, ga="dsmga2", problem=problem, instance=instance)
        race(f"DSMGA-II, {problem} {instance.name}", 3, ours, authors(length, size, number, 200))


def show_growth() -> None:
    """A steady time for each evaluation means that nothing else grows faster than they do."""
    cases = [(50, 150), (200, 150), (800, 200), (200, 1000), (200, 4000)]
    for ga, entry in GAS.items():
        problem = "onemax" if ga == "sga" else "trap"
        shown = []
        for length, size in cases:
            subject = prepared(ga=ga, problem=problem, length=length)
            costs = []
            for seed in range(1, 4):
                start = cpu_seconds()
                evaluations = subject.run(size, seed).evaluations or 1
                costs.append(1e9 * (cpu_seconds() - start) / evaluations)
            shown.append(f"{length}×{size}: {statistics.median(costs):.0f}")
        print(f"{entry.title}, {problem}, ns an evaluation by length×size: {', '.join(shown)}")


def show_compile_times() -> None:
    for ga, entry in GAS.items():
        code = f"import gas; gas.prepared(ga={ga!r}, problem='onemax', length=5)"
        with tempfile.TemporaryDirectory() as cache:
            seconds = []
            for _ in range(2):
                start = cpu_seconds()
                subprocess.check_call(
                    [sys.executable, "-B", "-c", code],
                    cwd=Path(__file__).parent,
                    env=os.environ | {"NUMBA_CACHE_DIR": cache},
                )
                seconds.append(cpu_seconds() - start)
        print(f"{entry.title} ready in {seconds[0]:.1f} s (target 10 s), then {seconds[1]:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dsmga2", type=Path, metavar="PATH", help="the authors' DSMGA2 program")
    program = parser.parse_args().dsmga2

    peers = {"DEAP": each_seed(deap_sga, 100, 50), "pymoo": each_seed(pymoo_sga, 100, 50)}
    race("sGA, OneMax 100", 500, built_in(50, ga="sga", problem="onemax", length=100), peers)
    for length, size in LTGA_SIZES.items():
        ours = built_in(size, ga="ltga", problem="trap", length=length)
        race(f"LTGA, trap {length}", 12, ours, {"gomea": each_seed(gomea_ltga, length, size)})
    if program:
        race_dsmga2(program.resolve())
    else:
        print("DSMGA-II: not compared, as there is no --dsmga2")
    show_growth()
    show_compile_times()


if __name__ == "__main__":
    main()
