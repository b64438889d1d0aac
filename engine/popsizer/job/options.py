"""Options declared once, as dataclass fields, for flags, form, study file, Python and header.

A parser takes what a person typed or what a program passed, and raises ValueError with the
words that follow "must be".
"""

import dataclasses
import math
import os
import re
from collections.abc import Callable, Collection, Mapping
from difflib import get_close_matches
from functools import cache
from numbers import Real
from typing import Any, NamedTuple

from popsizer.errors import UsageError
from popsizer.job.gas import GAS

type Parser = Callable[[Any], Any]
LONGEST_TEXT = 100_000
# What people mean by options that do not exist: the option that must exist there, and the advice.
MEANT = {
    "runs": ("budget", 'To limit the runs, give a budget, as in `budget="300runs"`.'),
    "confidence": ("delta", "For 95% confidence, give `delta=0.05`."),
    **dict.fromkeys(
        ["size", "population", "population_size", "pop_size"],
        ("tolerance", "This finds the size. To measure one that you give, use popsizer's run."),
    ),
    **dict.fromkeys(
        [*ga.params for ga in GAS.values()],
        ("params", "It is a parameter of the GA, so it goes in `params`."),
    ),
}


class Option(NamedTuple):
    name: str
    default: Any
    parse: Parser
    metavar: str  # empty for a switch
    help: str
    kinds: tuple[str, ...]  # the methods or kinds of subject that take it; empty for all
    choices: tuple[str, ...]

    def applies_to(self, kind: str) -> bool:
        return not self.kinds or kind in self.kinds


def option(
    default: Any,
    parse: Parser,
    metavar: str,
    help: str,
    kinds: tuple[str, ...] = (),
    choices: Collection[str] = (),
) -> Any:
    """Declare a dataclass field as an option."""
    details = (parse, metavar, help, kinds, tuple(choices))
    return dataclasses.field(default=default, metadata={"option": details})


@cache
def options_of(described: type) -> Mapping[str, Option]:
    return {
        field.name: Option(field.name, field.default, *field.metadata["option"])
        for field in dataclasses.fields(described)
        if "option" in field.metadata
    }


def nearest(word: str, known: Collection[str]) -> str:
    return get_close_matches(word[:100].lower(), list(known), n=1, cutoff=0)[0]


def meant_by(name: str, known: Collection[str]) -> str:
    """Advice on an option that is not `known` and is no misspelling either; else empty."""
    needed, advice = MEANT.get(name, ("", ""))
    return advice if needed in known and name not in known else ""


def known_keys(given: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    """Spell each key as `known` does, and drop those left unset. A mistyped key is refused."""
    spelled: dict[str, Any] = {}
    for key, value in given.items():
        name = str(key).strip().lower().replace("-", "_")
        if name not in known:
            advice = meant_by(name, known) or f"Did you mean {nearest(name, known)!r}?"
            raise UsageError(f"Unknown option {key!r:.80}. {advice}")
        if name in spelled:
            raise UsageError(f"The option {name!r} is given twice.", name)
        if value is not None:
            spelled[name] = value
    return spelled


def parse_value(name: str, parse: Parser, value: Any) -> Any:
    try:
        return parse(value)
    except ValueError as error:
        message = f"`{name}` must be {error}, not {value!r:.80}.{_without_commas(parse, value)}"
        raise UsageError(message, name) from None


def _without_commas(parse: Parser, value: Any) -> str:
    """Advice for a number such as 1,000 or 0,9, if its commas are all that is wrong with it."""
    if not (isinstance(value, str) and re.search(r"\d,\d", value)):
        return ""
    plain = re.sub(r"(?<=\d)(?<!\b0),(?=\d{3}(?!\d))", "", value).replace(",", ".")
    try:
        parse(plain)
    except ValueError:
        return ""
    return f" Write it with no commas, as {plain:.80}."


def parse_options(described: type, given: Mapping[str, Any]) -> dict[str, Any]:
    declared = options_of(described)
    return {
        name: parse_value(name, declared[name].parse, value)
        for name, value in known_keys(given, declared).items()
    }


def refuse_unused(described: type, given: Collection[str], kind: str, naming: str) -> None:
    """An option that would do nothing is a mistake. `naming` formats a kind for the message."""
    for name, declared in options_of(described).items():
        if name in given and not declared.applies_to(kind):
            takers = " or ".join(naming.format(taker) for taker in declared.kinds)
            raise UsageError(f"`{name}` goes with {takers}, not {naming.format(kind)}.", name)


def _as_float(value: Any) -> float:
    """NaN where `value` is no number, so that every range check refuses it."""
    if isinstance(value, bool) or not isinstance(value, str | Real):
        return math.nan
    try:
        return float(value)
    except ValueError, OverflowError:
        return math.nan


def number(low: float = -math.inf, high: float = math.inf, closed: bool = False) -> Parser:
    """A finite number between the bounds, which are allowed only if `closed`."""
    if closed:
        wanted = f"a number from {low:g} to {high:g}"
    elif high < math.inf:
        wanted = f"a number above {low:g} and below {high:g}"
    else:
        wanted = f"a number above {low:g}" if low > -math.inf else "a finite number"

    def parse(value: Any) -> float:
        parsed = _as_float(value)
        if not (low <= parsed <= high if closed else low < parsed < high):
            raise ValueError(wanted)
        return parsed

    return parse


def probability(high: float = 1, example: float = 0.95) -> Parser:
    """Above 0 and below `high`, as a number or a percentage."""

    def parse(value: Any) -> float:
        written = str(value).strip()
        parsed = _as_float(value)
        if written.endswith("%"):
            parsed = round(_as_float(written[:-1]) / 100, 15)
        if not 0 < parsed < high:
            raise ValueError(f"a number above 0 and below {high:g}, like {example:g}")
        return parsed

    return parse


def whole(low: int, high: int) -> Parser:
    def parse(value: Any) -> int:
        parsed = _as_float(value)
        if parsed.is_integer():
            # A float holds whole numbers exactly only up to 2⁵³, and seeds go further.
            digits = str(value).strip()
            exact = int(digits) if digits.isdecimal() else int(parsed)
            if low <= exact <= high:
                return exact
        raise ValueError(f"a whole number from {low:,} to {high:,}")

    return parse


def text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str) or not value or "\0" in value or len(value) > LONGEST_TEXT:
        raise ValueError(f"text of 1 to {LONGEST_TEXT:,} characters")
    return value


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("true or false")
    return value


def bare_name(value: Any) -> str:
    """Without letter case, spaces and dashes, so that One-Max is onemax."""
    return re.sub(r"[\s_-]", "", str(value).lower())


def one_of(choices: Collection[str]) -> Parser:
    names = {bare_name(choice): choice for choice in choices}

    def parse(value: Any) -> str:
        if bare_name(value) not in names:
            raise ValueError("one of " + ", ".join(choices))
        return names[bare_name(value)]

    return parse
