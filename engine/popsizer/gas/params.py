"""The parameters of the built-in GAs, checked before anything is compiled."""

import re
from typing import Any, NamedTuple

from popsizer.errors import UsageError
from popsizer.job.gas import GAS
from popsizer.job.options import Parser, number, one_of, whole
from popsizer.job.subject import SubjectSpec

CROSSOVERS = ("uniform", "one-point", "two-point")
PER_LENGTH = re.compile(r"(.+)/\s*(?:l|n|length)", re.IGNORECASE)


class GaParams(NamedTuple):
    max_generations: int | None = None
    tournament: int = 2
    crossover: str = "uniform"
    mutation: float = 0.0  # the chance that each bit of a child is flipped


def read_params(spec: SubjectSpec, length: int) -> GaParams:
    """Raises UsageError for a parameter that the GA lacks, or a value that makes no sense."""
    ga = GAS[str(spec.ga)]
    parsers: dict[str, Parser] = {
        "max_generations": whole(1, 10**9),
        "tournament": whole(1, 1000),
        "crossover": one_of(CROSSOVERS),
        "mutation": lambda value: _mutation_rate(value, length),
    }
    taken = (*ga.params, "max_generations")
    values = {"max_generations": spec.max_generations}
    for written, value in spec.params:
        name = written.lower()
        if name not in taken:
            raise UsageError(
                f"{ga.title} has no parameter {written!r:.80}. It has {', '.join(taken)}.", "params"
            )
        if values.get(name) is not None:
            raise UsageError(f"{name} is given twice.", "params")
        try:
            values[name] = parsers[name](value)
        except ValueError as error:
            raise UsageError(f"{name} must be {error}, not {value!r:.80}.", "params") from None
    return GaParams()._replace(**values)  # type: ignore[arg-type]


def _mutation_rate(value: Any, length: int) -> float:
    try:
        if found := PER_LENGTH.fullmatch(str(value).strip()):
            return float(number(0, length, closed=True)(found[1])) / length
        return float(number(0, 1, closed=True)(value))
    except ValueError:
        raise ValueError("a rate from 0 to 1, or a number of flips such as 1/length") from None
