"""The keys that hold for a whole study, and become fields of `Study`."""

import re
from collections.abc import Mapping
from typing import Any, get_args

from popsizer.errors import UsageError
from popsizer.job import parse_seed
from popsizer.job.budget import parse_budget
from popsizer.job.goal import LARGEST_SIZE
from popsizer.job.options import nearest, number, one_of, parse_value, switch, text, whole
from popsizer.study.spec.cell import Cell, CostKind, Until
from popsizer.study.spec.values import as_list

MOST_MEASUREMENT_RUNS = 1_000_000
MOST_SIZES = 1_000


def parse_sizes(value: Any) -> tuple[int, ...]:
    """A list, or text such as `10,20,40` or `10:100:5`, whose last size is included."""
    size = whole(1, LARGEST_SIZE)
    sizes: set[int] = set()
    try:
        for part in value.replace(",", " ").split() if isinstance(value, str) else as_list(value):
            first, *rest = map(size, part.split(":") if isinstance(part, str) else [part])
            last, step = [*rest, 1][:2] if rest else (first, 1)
            sizes.update(range(first, last + 1, step)[: MOST_SIZES + 1])
            if len(rest) > 2 or last < first or len(sizes) > MOST_SIZES:
                raise ValueError
        if not sizes:
            raise ValueError
    except ValueError:
        raise ValueError(
            f"1 to {MOST_SIZES:,} whole sizes, like 10,20,40 or FIRST:LAST:STEP"
        ) from None
    return tuple(sorted(sizes))


def parse_margin(value: Any) -> float:
    written = str(value).strip()
    try:
        if written.endswith("%"):
            return float(number(0, 1000)(written[:-1]) / 100)
        return float(number(0, 1)(written))
    except ValueError:
        raise ValueError('a share above 0, like "25%"') from None


SETTINGS = {
    "runs": whole(0, MOST_MEASUREMENT_RUNS),
    "seed": parse_seed,
    "warm_start": switch,
    "until": one_of(get_args(Until)),
    "margin": parse_margin,
    "budget": parse_budget,
    "cost": one_of(get_args(CostKind)),
    "baseline": text,
    "sizes": parse_sizes,
}


def parse_settings(values: Mapping[str, Any]) -> dict[str, Any]:
    """The values, with those that are settings parsed."""
    return {k: parse_value(k, SETTINGS[k], v) if k in SETTINGS else v for k, v in values.items()}


def find_baseline(written: str, cells: list[Cell]) -> str:
    """The GA that is meant, whatever the spacing, letter case and order of its grid's values."""

    def words(name: str) -> list[str]:
        return sorted(re.findall(r"[^\s(),]+", re.sub(r"\s*=\s*", "=", name.lower())))

    families = {cell.ga: cell.family for cell in cells}
    if written in families:
        return written
    meant = [ga for ga in families if words(ga) == words(written)]
    meant = meant or [ga for ga, family in families.items() if words(family) == words(written)]
    if len(meant) == 1:
        return meant[0]
    if meant:
        raise UsageError(
            f"The baseline {written!r} could be any of {len(meant):,} GAs. "
            f'Name one, as in baseline = "{meant[0]}".'
        )
    names = {ga.lower(): ga for ga in families}
    raise UsageError(
        f"The baseline {written!r:.80} is none of the GAs. "
        f"Did you mean {names[nearest(written, names)]!r}?"
    )
