"""Numbers as people and programs write them: 1,200 and 1 200, 0,5 and 1.E-12.

Text is read only if it can mean one thing. Otherwise ValueError quotes it, in words that can follow
the name of a column or an option.
"""

import math
import re
from decimal import Decimal

MINUS_SIGNS = "-\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d"
SIGN = f"[+{re.escape(MINUS_SIGNS)}]"
# Unlike a comma, a point or a plain space, these never stand between two separate numbers.
THOUSANDS_MARKS = "_'\u2019\u00a0\u2007\u2009\u202f\u066c"
EXPONENT = rf"[eEdDqQf]{SIGN}?\d+"  # Fortran also writes D or Q, and Julia f
BARE_EXPONENT = r"[-+][1-9]\d\d"  # Fortran drops the letter to make room: 0.1234-105
MISSING = frozenset(["", "na", "n/a", "nan", "null", "none", "-"])
LONGEST_NUMBER = 1000

_SUCCESS_WORDS = {
    **dict.fromkeys(["1", "1.0", "1,0", "true", "t", "yes", "y", "success", "+"], True),
    **dict.fromkeys(["0", "0.0", "0,0", "false", "f", "no", "n", "failure", "fail", "-"], False),
}
_TO_ASCII = str.maketrans(
    dict.fromkeys(MINUS_SIGNS, "-")
    | dict.fromkeys(THOUSANDS_MARKS, " ")
    | dict.fromkeys("\uff0e\u066b", ".")
)
_ONLY_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(0,\d+|\d+,(\d\d?|\d{4,}))(?![\d.,])")
_ONLY_DECIMAL_POINT = re.compile(r"(?<![\d.,])(0\.\d+|\d+\.(\d\d?|\d{4,}))(?![\d.,])")


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    # India groups its digits as 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?P<mark>[ {thousands}])(?:\d{{3}}(?P=mark))*\d{{3}}"
    indian = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if thousands == "," else ""
    return re.compile(
        rf"(?P<sign>[-+]?)(?=[{decimal}]?\d)(?P<whole>\d*|{grouped}{indian})"
        rf"(?:[{decimal}](?P<part>\d*))?(?P<power>{EXPONENT}|(?<=\d){BARE_EXPONENT})?"
    )


_GRAMMARS = {".": _grammar(".", ","), ",": _grammar(",", ".")}


def readings(text: str) -> dict[str, Decimal]:
    """What the text would mean, for each decimal mark under which it is a number."""
    plain = text.strip().translate(_TO_ASCII)
    if len(plain) > LONGEST_NUMBER:
        return {}
    found = {}
    for decimal, grammar in _GRAMMARS.items():
        if not (match := grammar.fullmatch(plain)):
            continue
        power = match["power"] or "e0"
        is_bare = not power[0].isalpha()
        if len(power) > 8 or (is_bare and (match["part"] is None or len(match["whole"]) > 1)):
            continue
        if match["power"] and not match["whole"].isdigit() and match["whole"]:
            continue  # no one groups the digits before an exponent
        whole = re.sub(r"\D", "", match["whole"])
        exponent = power if is_bare else power[1:]
        found[decimal] = Decimal(f"{match['sign']}0{whole}.{match['part'] or ''}e{exponent}")
    return found


def decimal_mark(text: str) -> str | None:
    """The decimal mark that the numbers in a text show, unless they show both or neither."""
    comma, point = _ONLY_DECIMAL_COMMA.search(text), _ONLY_DECIMAL_POINT.search(text)
    if bool(comma) == bool(point):
        return None
    return "," if comma else "."


def read_number(text: str, decimal: str | None = None) -> float:
    """A number or an infinity. `decimal` is the decimal mark, where that is known.

    With none known, 1.234 has a decimal point, as programs print it, and 1,234 is refused.
    """
    if decimal != "," or "." not in text:
        try:
            if "_" not in text and not math.isnan(value := float(text)):
                return value
        except ValueError:
            pass
    bare = text.strip().translate(_TO_ASCII).lower().replace("∞", "inf")
    if re.fullmatch(r"[-+]?inf(inity)?", bare):
        return float(bare)
    return float(_one_reading(text, decimal))


def read_count(text: str, decimal: str | None = None, rounded: bool = False) -> int:
    """A whole number from 0. Unless `decimal` says otherwise, 1,200 is read and 1.200 is refused.

    A mark before three digits is never taken for a decimal mark, as it may well mean thousands.
    """
    if text.isdecimal() and len(text) < 19:
        return int(text)
    decimal = decimal or "."
    value = _one_reading(text, None if decimal in text else decimal)
    if not (0 <= value < 2**63 and (rounded or value == int(value))):
        raise ValueError(f"{text!r:.60} is not a whole number from 0")
    return round(value)


def read_success(text: str) -> bool:
    success = _SUCCESS_WORDS.get(text.lower())
    if success is None:  # a blank is more likely a crashed run than a failed one
        raise ValueError(f"{text!r:.60} is not 1 or 0, true or false")
    return success


def _one_reading(text: str, decimal: str | None) -> Decimal:
    found = readings(text)
    if decimal in found:
        return found[decimal]
    values = sorted(set(found.values()), key=abs)
    if not values:
        raise ValueError(f"{text!r:.60} is not a number")
    if len(values) > 1:
        small, large = (f"{float(value):g}" for value in values)
        raise ValueError(f"{text!r:.60} may be {small} or {large}")
    return values[0]
