"""What the user can set in the lab, and how a key or a typed value changes it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from popsizer.job.options import Parser, number, one_of, whole
from popsizer.session.samples import RunSample
from popsizer.stats.binomiality import default_batch_size, usable_batch_sizes
from popsizer.stats.intervals import INTERVALS
from popsizer_tui.widgets.lines import percent

MOST_RUNS = 10_000
LABELS = {
    "successes": "successes k",
    "runs": "runs n",
    "rate": "true rate p",
    "width": "wanted width",
    "confidence": "confidence",
    "method": "interval",
    "size": "size",
    "batch": "batch",
}
MEANINGS = {
    "successes": "how many of the runs succeeded",
    "runs": "how many times the GA was run",
    "rate": "the share of runs that would succeed in the long run",
    "width": "how wide the interval may be, from its low end to its high end",
    "confidence": "how often the interval should hold the true rate",
    "method": f"one of {', '.join(INTERVALS)}",
    "size": "the population size whose runs are checked",
    "batch": "how many runs go into each batch",
}
_STEPS: dict[str, Sequence[Any]] = {
    "runs": (*range(1, 100), *range(100, 1000, 25), *range(1000, MOST_RUNS + 1, 500)),
    "rate": [step / 100 for step in range(101)],
    "width": [step / 100 for step in range(1, 51)],
    "confidence": (0.5, 0.8, 0.9, 0.95, 0.99, 0.999),
}
_PARSERS: dict[str, Parser] = {
    "runs": whole(1, MOST_RUNS),
    "rate": number(0, 1, closed=True),
    "width": number(0.01, 0.5, closed=True),
    "confidence": number(0.5, 0.9999, closed=True),
    "method": one_of(INTERVALS),
}


@dataclass(frozen=True)
class LabSettings:
    """The defaults are those of the 2010 paper's figures."""

    successes: int = 7
    runs: int = 50
    rate: float = 0.13
    width: float = 0.1
    confidence: float = 0.95
    method: str = "wilson"
    compared: int | None = None  # the half of a figure that is shown for all five intervals
    samples: tuple[RunSample, ...] = ()
    size: int | None = None
    batch: int = 0

    @property
    def sample(self) -> RunSample | None:
        return next((sample for sample in self.samples if sample.size == self.size), None)

    @property
    def title(self) -> str:
        return INTERVALS[self.method].title

    @property
    def level(self) -> str:
        return percent(self.confidence)

    def with_samples(self, samples: Sequence[RunSample]) -> Self:
        if not samples:
            return self
        return replace(self, samples=tuple(samples))._with("size", samples[0].size)

    def text(self, name: str) -> str:
        return self.title if name == "method" else f"{getattr(self, name):.9g}"

    def stepped(self, name: str, direction: int) -> Self:
        """With the next value up or down. The intervals go round; numbers stop at their ends."""
        value = getattr(self, name)
        if name == "method":
            methods = list(INTERVALS)
            return self._with(name, methods[(methods.index(value) + direction) % len(methods)])
        beyond = (stop for stop in self._steps(name) if (stop - value) * direction > 0)
        return self._with(name, min(beyond, key=lambda stop: abs(stop - value), default=value))

    def typed(self, name: str, text: str) -> Self:
        """With a typed value, or ValueError with the words that follow "must be"."""
        if name in _PARSERS:
            return self._with(name, _PARSERS[name](text))
        if name == "successes":
            return self._with(name, whole(0, self.runs)(text))
        return self._with(name, int(one_of([str(stop) for stop in self._steps(name)])(text)))

    def _steps(self, name: str) -> Sequence[Any]:
        if name == "successes":
            return range(self.runs + 1)
        if name == "size":
            return sorted(sample.size for sample in self.samples if sample.size is not None)
        if name == "batch" and self.sample:
            return usable_batch_sizes(self.sample.runs)
        return _STEPS[name]

    def _with(self, name: str, value: Any) -> Self:
        changed = replace(self, **{name: value})
        if name == "size" and changed.sample:
            return replace(changed, batch=default_batch_size(changed.sample.runs))
        return replace(changed, successes=min(changed.successes, changed.runs))
