"""Rounding that keeps a sentence true: 0.9502 "over 0.95" must not be printed as 0.950."""

from collections.abc import Callable

MOST_DIGITS = 12


def digits_for(claim: Callable[..., bool], *values: float, least: int = 3) -> int:
    """The fewest decimals at which the rounded `values` still bear out `claim`."""
    for digits in range(least, MOST_DIGITS):
        if claim(*(round(value, digits) for value in values)):
            return digits
    return MOST_DIGITS


def percent_against(chance: float, threshold: float) -> str:
    """A chance as a percentage that lies on its own side of `threshold`."""
    over = chance > threshold
    digits = digits_for(lambda shown: shown > threshold if over else shown < threshold, chance)
    return f"{chance:.{digits - 2 if digits < MOST_DIGITS else 1}%}"
