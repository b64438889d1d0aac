"""Runs in IOHprofiler's format, which IOHanalyzer and iohinspector read.

That format holds a run's progress, and a session holds only its end. So each run has two points:
evaluation 1, with a fitness worse than any that was seen, and its last evaluation, with its best
fitness. The time to the optimum is then exact. The time to a lesser fitness is an upper bound.
"""

import json
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from popsizer import __version__
from popsizer.errors import PopsizerError
from popsizer.grouping import grouped
from popsizer.job.subject import SubjectSpec, code_name
from popsizer.outcome import Run
from popsizer.session.session import Session
from popsizer_sessions.errors import explained

COLUMNS = ["evaluations", "raw_y"]


class RunSet(NamedTuple):
    """The runs of one algorithm on one problem at one length."""

    algorithm: str
    problem: str
    length: int | None
    subject: SubjectSpec
    runs: Sequence[Run]


def session_run_sets(session: Session) -> list[RunSet]:
    """A GA behaves differently at each size, so each size is an algorithm of its own."""
    subject = session.job.subject
    by_size = grouped(session.runs, lambda run: run.size)
    label, problem = session.state.label, code_name(subject.problem or "problem")
    return [
        RunSet(f"{label}, size {size}", problem, subject.length, subject, by_size[size])
        for size in sorted(by_size)
    ]


def write_ioh(folder: Path, run_sets: Sequence[RunSet]) -> None:
    """Make `folder`, with a subfolder for each algorithm."""
    for each in run_sets:
        if any(run.evaluations is None for run in each.runs):
            raise PopsizerError(
                f"IOHprofiler's format counts evaluations, and {each.algorithm} reports none."
            )
    if not run_sets:
        raise PopsizerError("There are no runs to export.")
    numbers: dict[str, int] = {}  # names are the user's text, so files are named by number
    with explained("write", folder):
        if folder.exists() and any(folder.iterdir()):
            raise PopsizerError(f"{folder} is not empty. Give a new folder as `out`.")
        problems = grouped(run_sets, lambda each: each.problem).values()
        for problem_id, sets in enumerate(problems, start=1):
            scale = _FitnessScale.of(sets)
            for algorithm, own in grouped(sets, lambda each: each.algorithm).items():
                number = numbers.setdefault(algorithm, len(numbers) + 1)
                _write_problem(folder / f"algorithm-{number}", problem_id, own, scale)


class _FitnessScale(NamedTuple):
    reported: bool  # if any run has no best fitness, a success counts as 1 and a failure as 0
    maximized: bool
    start: float

    @classmethod
    def of(cls, sets: Sequence[RunSet]) -> _FitnessScale:
        values: dict[bool, list[float]] = {True: [], False: []}
        for run in (*each.runs for each in sets):
            if run.best_fitness is None:
                return cls(False, True, 0)
            values[run.success].append(run.best_fitness)
        # A GA that judges its own success never says which way is better, but its runs do.
        means = [statistics.fmean(each) for each in values.values() if each]
        if any(each.subject.minimize for each in sets) or means[0] < means[-1]:
            return cls(True, False, max(values[True] + values[False]) + 1)
        return cls(True, True, min(values[True] + values[False]) - 1)

    def value(self, run: Run) -> float:
        return float(run.best_fitness or 0) if self.reported else float(run.success)


def _write_problem(
    folder: Path, problem_id: int, sets: Sequence[RunSet], scale: _FitnessScale
) -> None:
    (folder / f"data_f{problem_id}").mkdir(parents=True)
    scenarios = []
    for number, each in enumerate(sets, start=1):
        length = each.length or 1
        path = f"data_f{problem_id}/IOHprofiler_f{problem_id}_DIM{length}_{number}.dat"
        (folder / path).write_text("".join(_progress(run, scale) for run in each.runs))
        runs = [_summary(each.subject, run, scale) for run in each.runs]
        scenarios.append({"dimension": length, "path": path, "runs": runs})
    sizes = sorted({run.size for each in sets for run in each.runs})
    description = {
        "version": f"popsizer {__version__}",
        "suite": "unknown_suite",
        "function_id": problem_id,
        "function_name": sets[0].problem,
        "maximization": scale.maximized,
        "algorithm": {"name": sets[0].algorithm, "info": f"population sizes {sizes}"},
        "attributes": COLUMNS,
        "scenarios": scenarios,
    }
    (folder / f"IOHprofiler_f{problem_id}.json").write_text(json.dumps(description))


def _progress(run: Run, scale: _FitnessScale) -> str:
    points = {1: scale.start, max(run.evaluations or 1, 1): scale.value(run)}
    return "".join([" ".join(COLUMNS), "\n", *(f"{x} {y!r}\n" for x, y in points.items())])


def _summary(subject: SubjectSpec, run: Run, scale: _FitnessScale) -> dict[str, Any]:
    instance = subject.instance_for(run.seed)
    return {
        "instance": subject.instance.index(instance) + 1 if instance else 1,
        "evals": run.evaluations,
        "best": {"evals": run.evaluations, "y": scale.value(run), "x": []},
    }
