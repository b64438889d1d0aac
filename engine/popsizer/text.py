"""Users' text, made harmless for where it is going, and the wording of figures."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey. Newlines and tabs stay."""
    return _CONTROL.sub("?", text)


def one_line(text: str, width: int | None = None) -> str:
    line = " ".join(printable(text).split())
    return line if width is None or len(line) <= width else line[: max(width - 3, 0)] + "..."


def csv_cell(value: object) -> object:
    """A value for a CSV writer: text that no spreadsheet takes for a formula, truth as 1 or 0."""
    if isinstance(value, str):
        is_formula = value.lstrip().startswith(("=", "+", "-", "@"))
        return printable(f"'{value}" if is_formula else value)
    return int(value) if isinstance(value, bool) else value


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(seconds: float) -> str:
    """A rough span of time, such as `40 s` or `3 h`."""
    for unit, length in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(seconds, 1):.0f} s"


def size_range(interval: tuple[int, int | None]) -> str:
    """The interval for n* in words."""
    low, high = interval
    if high is None:
        return f"{low:,} or more"
    return f"{low:,}" if low == high else f"{low:,} to {high:,}"
